"""Strokes made on a page that is seen edge-on. The pen's ray meets it far away, so they are not what the artist saw."""

import bpy
import numpy as np

from ..arrays import moved, read_or, write
from .page import View
from .strokes import EDGE_ON, Ink, layer_to_world, marks_of, spans_of

_MOST_STRETCH = 4  # Of a stroke on the page, against the screen: a page turned by about 75 degrees.
_LOCKED_AXES = {"AXIS_X": 0, "AXIS_Y": 1, "AXIS_Z": 2, "CURSOR": 2}


class Watch:
    """Flags such strokes as they are drawn, with an attribute that is saved with them and outlasts modifiers."""

    def __init__(self) -> None:
        self._known: set[int] | None = None
        # A stroke's undo step is made before it is flagged, so undoing the next one takes the flag away.
        self._noticed: set[int] = set()

    def look(self, sketch: bpy.types.Object, drawn_from: View | None) -> None:
        """After any change to a sketch. If the pen made the change, it was `drawn_from` that view."""
        frames = [(layer, layer.current_frame()) for layer in sketch.data.layers if sketch.data.is_editable]
        drawings = [(layer, frame.drawing) for layer, frame in frames if frame and len(frame.drawing.strokes)]
        marks = [marks_of(drawing, spans_of(drawing)[0]) for _, drawing in drawings]
        known, self._known = self._known, {mark for each in marks for mark in each.tolist()}
        for (layer, drawing), own in zip(drawings, marks):
            # An eraser makes new strokes too, but out of old ones.
            if drawn_from and known is not None and known < self._known:
                stretched = _stretched(drawing, layer_to_world(layer, sketch), drawn_from)
                self._noticed |= set(own[stretched].tolist()) - known
            noticed = np.isin(own, list(self._noticed))
            flagged = read_or(drawing, EDGE_ON, np.zeros_like(noticed))
            if (noticed & ~flagged).any():
                write(drawing, EDGE_ON, "BOOLEAN", noticed | flagged, "CURVE")
                sketch.data.update_tag()


def _stretched(drawing: bpy.types.GreasePencilDrawing, to_world: np.ndarray, view: View) -> np.ndarray:
    """(S,) whether the view grazes, anywhere along each stroke, the page that the pen is now held to."""
    scene, (starts, _) = bpy.context.scene, spans_of(drawing)
    lock, placement = scene.tool_settings.gpencil_sculpt.lock_axis, scene.tool_settings.gpencil_stroke_placement_view3d
    if lock not in _LOCKED_AXES or placement not in ("ORIGIN", "CURSOR"):
        return np.zeros(len(starts), bool)
    normal = (np.array(scene.cursor.matrix) if lock == "CURSOR" else to_world)[:3, _LOCKED_AXES[lock]]
    points = moved(read_or(drawing, "position", np.zeros((0, 3))), to_world)
    rays = points - view.to_world[:3, 3] if view.perspective else np.broadcast_to(view.to_world[:3, 2], points.shape)
    squarely = np.abs(np.einsum("nj,j->n", rays, normal)) / np.linalg.norm(normal)
    return np.logical_or.reduceat(np.linalg.norm(rays, axis=1) > _MOST_STRETCH * squarely, starts)


def drawn_edge_on(ink: Ink, view: View | None) -> np.ndarray:
    """(S,) the strokes to leave out, which are never all. `view` is the one that the sketch is read from."""
    out = ink.edge_on.copy() if not ink.edge_on.all() else np.zeros_like(ink.edge_on)
    out[~out] = _runaways(ink.taken(~out), view)
    return out


def _runaways(ink: Ink, view: View | None) -> np.ndarray:
    """For strokes that nobody saw being drawn: those that dwarf all the shorter ones, and that no view could hold."""
    starts = np.cumsum(ink.counts) - ink.counts
    low, high = np.minimum.reduceat(ink.points, starts), np.maximum.reduceat(ink.points, starts)
    lengths = np.linalg.norm(high - low, axis=1)
    order = np.argsort(lengths)
    sizes = np.linalg.norm(np.maximum.accumulate(high[order]) - np.minimum.accumulate(low[order]), axis=1)
    # A few dots are dwarfed by any drawing.
    enough = np.cumsum(ink.counts[order]) >= len(ink.points) / 4
    for rank in np.flatnonzero(enough[:-1] & (sizes[:-1] > 0) & (lengths[order[1:]] > 3 * sizes[:-1])):
        stroke, middle = order[rank + 1], (low + high)[order[rank]] / 2
        if view and lengths[stroke] < 2 * np.linalg.norm(view.to_world[:3, 3] - middle):
            continue
        points = ink.points[starts[stroke] :][: ink.counts[stroke]]
        if lengths[stroke] > 50 * sizes[rank] or (view and _runs_to_the_horizon(points)):
            return lengths >= lengths[stroke]
    return np.zeros(len(lengths), bool)


def _runs_to_the_horizon(points: np.ndarray) -> bool:
    """Such a stroke is a sliver, and its steps grow with the square of their distance."""
    steps, spreads = np.linalg.norm(np.diff(points, axis=0), axis=1), np.linalg.eigvalsh(np.cov(points.T))
    return bool(spreads[1] < spreads[2] / 9 and steps.max() > 5 * np.median(steps))
