"""Reading Grease Pencil strokes and annotations, as they show."""

from dataclasses import dataclass, fields

import bpy
import numpy as np

from ..arrays import moved, ranges, read, read_or
from ..versions import FILLS_BY_MATERIAL

# The colour of a new sketch, which shows on both the viewport and the mesh. It counts as black.
PEN = (1, 0.3, 0.03, 1)
_BEZIER = 2
_BEZIER_STEPS = 12


@dataclass(frozen=True)
class Ink:
    """Strokes end to end: `points` (N, 3) in the world, of which each stroke takes its share in `counts` (S,).

    `lines` and `fills` (S, 4) are linear colours, with no alpha where a stroke has no line or no fill.
    """

    points: np.ndarray
    counts: np.ndarray
    radii: np.ndarray
    lines: np.ndarray
    fills: np.ndarray


def joined(inks: list[Ink]) -> Ink:
    return Ink(*(np.concatenate([getattr(ink, field.name) for ink in inks]) for field in fields(Ink)))


def pencil_layers(sketch: bpy.types.Object, selected_only: bool) -> dict[str, Ink]:
    """The layers that have strokes at the current frame, lowest first, with modifiers applied."""
    evaluated = sketch.evaluated_get(bpy.context.evaluated_depsgraph_get())
    layers: dict[str, Ink] = {}
    for layer in evaluated.data.layers:
        frame = layer.current_frame()
        # 4.3 keeps hidden layers in evaluated data.
        if frame is None or _hidden(sketch.data.layers.get(layer.name)) or not len(frame.drawing.strokes):
            continue
        ink = _ink(frame.drawing, _to_world(layer, evaluated), evaluated.material_slots, selected_only)
        if len(ink.counts):
            name = layer.name or "Layer"
            layers[name] = joined([layers[name], ink]) if name in layers else ink
    return layers


def annotation_layers(annotation: bpy.types.ID) -> dict[str, Ink]:
    layers = {}
    for layer in annotation.layers:
        if layer.annotation_hide or layer.is_ruler or not layer.active_frame:
            continue
        strokes = [stroke.points for stroke in layer.active_frame.strokes if len(stroke.points)]
        lines = [np.empty((len(points), 3), np.float32) for points in strokes]
        for points, line in zip(strokes, lines):
            points.foreach_get("co", line.ravel())
        if lines:
            counts, none = np.array([len(line) for line in lines]), np.zeros((len(lines), 4))
            layers[layer.info] = Ink(np.concatenate(lines).astype(float), counts, none[:, 0], none, none)
    return layers


def _hidden(node: "bpy.types.GreasePencilLayer | None") -> bool:
    """A layer in a hidden group does not itself say that it is hidden."""
    return node is not None and (node.hide or _hidden(getattr(node, "parent_group", None)))


def _to_world(layer: bpy.types.GreasePencilLayer, sketch: bpy.types.Object) -> np.ndarray:
    if not layer.parent:
        return np.array(sketch.matrix_world @ layer.matrix_local)
    bone = layer.parent.pose.bones.get(layer.parent_bone) if layer.parent.pose else None
    holder = layer.parent.matrix_world @ bone.matrix if bone else layer.parent.matrix_world
    return np.array(holder @ layer.matrix_parent_inverse @ layer.matrix_local)


def _ink(
    drawing: bpy.types.GreasePencilDrawing,
    to_world: np.ndarray,
    slots: bpy.types.bpy_prop_collection,
    selected_only: bool,
) -> Ink:
    offsets = np.empty(len(drawing.curve_offsets), np.int32)
    drawing.curve_offsets.foreach_get("value", offsets)
    starts, counts = offsets[:-1], np.diff(offsets)

    def by_stroke(name: str, default: float | tuple[float, ...]) -> np.ndarray:
        """An attribute of strokes, or the mean of one of points."""
        values = read_or(drawing, name, np.broadcast_to(default, (len(counts), *np.shape(default))))
        return values if len(values) == len(counts) else (np.add.reduceat(values, starts, dtype=float).T / counts).T

    material = by_stroke("material_index", 0).clip(0, len(slots))
    lines, fills, shown = (each[material] for each in _palette(slots))
    for colours, painted in ((lines, by_stroke("vertex_color", (0,) * 4)), (fills, by_stroke("fill_color", (0,) * 4))):
        colours[:, :3] += (painted[:, :3] - colours[:, :3]) * painted[:, 3:]
    if not FILLS_BY_MATERIAL:
        lines[:, 3] *= by_stroke("hide_stroke", 0) == 0
        fills[:, 3] *= by_stroke("fill_id", 0) != 0
    radii = by_stroke("radius", 0.01) * np.cbrt(abs(np.linalg.det(to_world)))
    wanted = shown & (by_stroke(".selection", 1) > 0) if selected_only else shown

    # A fill has an edge from its last point to its first, whether or not its stroke is cyclic.
    cyclic = by_stroke("cyclic", 0) > 0
    closed, bezier = cyclic | (fills[:, 3] > 0), by_stroke("curve_type", 0) == _BEZIER
    starts, counts, closed, bezier, cyclic = (each[wanted] for each in (starts, counts, closed, bezier, cyclic))
    index, last = ranges(starts, counts + closed), np.cumsum(counts + closed) - 1
    index[last[closed]] = starts[closed]
    points, counts = read_or(drawing, "position", np.zeros((0, 3)))[index], counts + closed
    left, right = read(drawing, "handle_left"), read(drawing, "handle_right")
    if bezier.any() and left is not None and right is not None:
        curved = np.repeat(bezier, counts)
        curved[last] = curved[last[closed & ~cyclic] - 1] = False
        points, steps = _along_curves(points, left[index], right[index], curved)
        counts = np.add.reduceat(steps, last + 1 - counts)
    return Ink(moved(points, to_world), counts, radii[wanted], lines[wanted], fills[wanted])


def _palette(slots: bpy.types.bpy_prop_collection) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each material's line colour and fill colour, and whether it shows. The last row is for strokes that have none."""
    count = len(slots) + 1
    lines, fills, shown = np.tile([0.0, 0, 0, 1], (count, 1)), np.zeros((count, 4)), np.ones(count, bool)
    for k, slot in enumerate(slots):
        if style := slot.material and slot.material.grease_pencil:
            lines[k], fills[k], shown[k] = style.color, style.fill_color, not style.hide
            lines[k, :3] *= not np.allclose(style.color, PEN)
            if FILLS_BY_MATERIAL:
                lines[k, 3] *= style.show_stroke
                fills[k, 3] *= style.show_fill
    return lines, fills, shown


def _along_curves(
    points: np.ndarray, left: np.ndarray, right: np.ndarray, curved: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Points on the Bezier segments that start at the `curved` points; and how many each point has become."""
    steps = np.where(curved, min(_BEZIER_STEPS, 60_000 // len(points) + 1), 1)
    here = np.repeat(np.arange(len(points)), steps)
    following, t = (here + 1) % len(points), (ranges(0 * steps, steps) / steps[here])[:, None].astype(np.float32)
    s = 1 - t
    return s * s * (s * points[here] + 3 * t * right[here]) + t * t * (
        3 * s * left[following] + t * points[following]
    ), steps
