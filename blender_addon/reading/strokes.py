"""Reading Grease Pencil strokes and annotations, as they show."""

import zlib
from dataclasses import dataclass, fields

import bpy
import numpy as np

from ..arrays import moved, read_or
from ..versions import FILLS_BY_MATERIAL
from .curves import polylines

# The colour of a new sketch, which shows on both the viewport and the mesh. It counts as black.
PEN = (1, 0.3, 0.03, 1)
EDGE_ON = "sketchlift_edge_on"  # An attribute of strokes.


@dataclass(frozen=True)
class Ink:
    """Strokes end to end: `points` (N, 3) in the world, of which each stroke takes its share in `counts` (S,).

    `lines` and `fills` (S, 4) are linear colours, with no alpha where a stroke has no line or no fill. `marks` (S,)
    tell strokes apart for as long as they are unchanged, and `selected` and `edge_on` (S,) are bool.
    """

    points: np.ndarray
    counts: np.ndarray
    radii: np.ndarray
    lines: np.ndarray
    fills: np.ndarray
    marks: np.ndarray
    selected: np.ndarray
    edge_on: np.ndarray

    def taken(self, strokes: np.ndarray) -> "Ink":
        """Those that an (S,) bool array picks."""
        if strokes.all():
            return self
        rest = (getattr(self, field.name)[strokes] for field in fields(Ink)[1:])
        return Ink(self.points[strokes.repeat(self.counts)], *rest)


def joined(inks: list[Ink]) -> Ink:
    return Ink(*(np.concatenate([getattr(ink, field.name) for ink in inks]) for field in fields(Ink)))


def pencil_layers(sketch: bpy.types.Object) -> dict[str, Ink]:
    """The layers that show strokes at the current frame, lowest first, with modifiers applied."""
    evaluated = sketch.evaluated_get(bpy.context.evaluated_depsgraph_get())
    layers: dict[str, Ink] = {}
    for layer in evaluated.data.layers:
        frame = layer.current_frame()
        # 4.3 keeps hidden layers in evaluated data.
        hidden = _hidden(sketch.data.layers.get(layer.name)) or not layer.opacity
        if frame is None or hidden or not len(frame.drawing.strokes):
            continue
        ink = _ink(frame.drawing, layer_to_world(layer, evaluated), evaluated.material_slots, layer.name)
        if len(ink.counts):
            name = layer.name or "Layer"
            layers[name] = joined([layers[name], ink]) if name in layers else ink
    return layers


def annotation_layers(annotation: bpy.types.ID) -> dict[str, Ink]:
    layers = {}
    for layer in annotation.layers:
        if layer.annotation_hide or layer.is_ruler or not (layer.annotation_opacity and layer.active_frame):
            continue
        strokes = [stroke.points for stroke in layer.active_frame.strokes if len(stroke.points)]
        lines = [np.empty((len(points), 3), np.float32) for points in strokes]
        for points, line in zip(strokes, lines):
            points.foreach_get("co", line.ravel())
        if lines:
            counts, none = np.array([len(line) for line in lines]), np.zeros((len(lines), 4))
            points, marks = np.concatenate(lines).astype(float), np.zeros(len(lines), np.uint32)
            layers[layer.info] = Ink(points, counts, none[:, 0], none, none, marks, counts > 0, counts < 0)
    return layers


def spans_of(drawing: bpy.types.GreasePencilDrawing) -> tuple[np.ndarray, np.ndarray]:
    """(S,) each stroke's first point, and its number of points. The drawing must have strokes."""
    offsets = np.empty(len(drawing.curve_offsets), np.int32)
    drawing.curve_offsets.foreach_get("value", offsets)
    return offsets[:-1], np.diff(offsets)


def marks_of(drawing: bpy.types.GreasePencilDrawing, starts: np.ndarray) -> np.ndarray:
    """(S,) a checksum of each stroke's points in its layer. Blender gives a stroke no lasting name."""
    x, y, z = read_or(drawing, "position", np.zeros((0, 3), np.float32)).view(np.uint32).T
    mixed = np.zeros_like(x)
    for bits in (x, y, z):
        mixed = (mixed ^ bits) * np.uint32(0x9E3779B1)
        mixed ^= mixed >> 15
    return np.add.reduceat(mixed, starts, dtype=np.uint32)


def _hidden(node: "bpy.types.GreasePencilLayer | None") -> bool:
    """A layer in a hidden group does not itself say that it is hidden."""
    return node is not None and (node.hide or _hidden(getattr(node, "parent_group", None)))


def layer_to_world(layer: bpy.types.GreasePencilLayer, sketch: bpy.types.Object) -> np.ndarray:
    if not layer.parent:
        return np.array(sketch.matrix_world @ layer.matrix_local)
    bone = layer.parent.pose.bones.get(layer.parent_bone) if layer.parent.pose else None
    holder = layer.parent.matrix_world @ bone.matrix if bone else layer.parent.matrix_world
    return np.array(holder @ layer.matrix_parent_inverse @ layer.matrix_local)


def _ink(
    drawing: bpy.types.GreasePencilDrawing,
    to_world: np.ndarray,
    slots: bpy.types.bpy_prop_collection,
    layer: str,
) -> Ink:
    starts, counts = spans_of(drawing)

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
    fills[:, 3] *= by_stroke("fill_opacity", 1) > 0
    radii, filled = by_stroke("radius", 0.01), fills[:, 3] > 0
    # A script that adds strokes leaves them with neither opacity nor radius, and means them to count.
    opaque = (read_or(drawing, "opacity", np.ones(counts.sum())) > 0) | (radii == 0).repeat(counts)
    lines[:, 3] *= np.logical_or.reduceat(opaque, starts)
    seen = ((lines[:, 3] > 0).repeat(counts) & opaque | filled.repeat(counts)) & shown.repeat(counts)

    points, totals, controls = polylines(drawing, starts, counts, filled)
    seen = seen[controls]
    stroke, runs = _runs(seen, totals)
    return Ink(
        moved(points if seen.all() else points[seen], to_world),
        runs,
        radii[stroke] * np.cbrt(abs(np.linalg.det(to_world))),
        lines[stroke],
        fills[stroke],
        marks_of(drawing, starts)[stroke] ^ np.uint32(zlib.crc32(layer.encode())),
        by_stroke(".selection", 1)[stroke] > 0,
        by_stroke(EDGE_ON, 0)[stroke] > 0,
    )


def _runs(seen: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stroke and the length of each unbroken run of points that are `seen`."""
    starts, begins = np.cumsum(counts) - counts, np.r_[True, seen[1:] != seen[:-1]]
    begins[starts] = True
    firsts = np.flatnonzero(begins)
    return np.searchsorted(starts, firsts, "right")[seen[firsts]] - 1, np.diff(firsts, append=len(seen))[seen[firsts]]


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
