"""Sketches of a drawing's side, back and top. Each starts as the mesh looks from there."""

import bpy
import numpy as np

from ..arrays import bounds, moved
from ..link import data
from ..reading.capture import Capture, capture, shape_digest, strokes_of_side
from ..reading.page import View
from ..scene import selections, sketches
from ..scene.links import find, side_of
from ..steps import Pause, Routine
from .asking import ask
from .building import reporter, request_for
from .commands import commit

_GAP = 0.15


def side_sketch(source: bpy.types.ID, view: View | None, name: str) -> Routine[str]:
    options = bpy.context.scene.sketchlift.options()
    (main,) = yield from capture(source, view, whole=True)
    if side := side_of(find(main.source), main.selection, name):
        sketches.start_drawing(side)
        return f"Redraw this {name} view, or hide it to do without it."
    drawings = yield from ask(request_for("redraw", main, options), reporter(0, 1))
    yield from commit()

    views = dict(zip(data.OTHER_SIDES, drawings.each))
    right, up = main.to_world[:3, 0], main.to_world[:3, 1]
    scale = float(np.linalg.norm(up))
    normal = np.cross(right, up) / np.linalg.norm(np.cross(right, up))
    axes = np.column_stack([np.cross(up / scale, normal), up / scale, normal])
    origin = moved(np.array([[*_place(main, views, name), 0]]), main.to_world)[0]
    side = sketches.add_sketch(f"{main.name} {name.title()}", axes, origin, find(main.source))
    side.sketchlift.shows = name
    selections.store(side.sketchlift, main.selection)
    box = bounds(views[name].points)
    points = (views[name].points - box.mean(0) * [1, name == "top"]) * scale
    sketches.draw_on(side, data.Strokes(points, views[name].counts), 0.003 * scale * np.ptp(box, axis=0).max())
    bpy.context.view_layer.update()
    side.sketchlift.digest = shape_digest(laid) if (laid := strokes_of_side(side)) else ""
    uid = side.session_uid
    yield Pause.BRACING  # Blender loads its brushes on first entering Draw mode.
    sketches.start_drawing(find(uid))
    return f"Redraw this {name} view, and the mesh follows it too."


def _place(main: Capture, views: dict[str, data.Strokes], name: str) -> tuple[float, float]:
    """In the main drawing's sketch frame: the top above it, and the side and then the back to its left.

    Results that must not overwrite others go to its right.
    """
    points = main.drawing.points if isinstance(main.drawing, data.Strokes) else np.full((1, 2), -0.5)
    left, top = points.min(0) * [1, -1]
    sizes = {name: np.ptp(each.points, axis=0) for name, each in views.items()}
    gap = _GAP * sizes["side"].max()
    if name == "top":
        return bounds(views["top"].points).mean(0)[0], top + gap + sizes["top"][1] / 2
    return left - gap - sizes[name][0] / 2 - (name == "back") * (sizes["side"][0] + 2 * gap), 0
