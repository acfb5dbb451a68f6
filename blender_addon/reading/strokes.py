"""Reading Grease Pencil strokes and annotations, as they show."""

import zlib
from dataclasses import dataclass, fields

import bpy
import numpy as np

from ..arrays import moved, read, read_or
from ..link import strokes as wire
from ..link import vocabulary
from ..versions import FILLS_BY_MATERIAL
from .curves import polylines
from .intent import HOLE, MEANING, inner_rims, surface_of
from .paint import Palette, mixed, palette_of, ramps_of

EDGE_ON = "sketchlift_edge_on"  # An attribute of strokes.


@dataclass(frozen=True)
class Ink:
    """Strokes end to end: `points` (N, 3) in the world, of which each stroke takes its share in `counts` (S,).

    From `radii` to `blends` they are as a Paint's, but for `ramps` (S, 2, 4), which start in the world. `marks` (S,)
    tell strokes apart for as long as they are unchanged, and `selected` and `edge_on` (S,) are bool.
    `meanings` and `surfaces` (S,) are as those of Strokes.
    """

    points: np.ndarray
    radii: np.ndarray
    lines: np.ndarray
    counts: np.ndarray
    fills: np.ndarray
    ramps: np.ndarray
    gradients: np.ndarray
    blends: np.ndarray
    marks: np.ndarray
    selected: np.ndarray
    edge_on: np.ndarray
    meanings: np.ndarray
    surfaces: np.ndarray

    def taken(self, strokes: np.ndarray) -> "Ink":
        """Those that an (S,) bool array picks."""
        if strokes.all():
            return self
        rest = (getattr(self, field.name)[strokes] for field in fields(Ink)[3:])
        points = np.flatnonzero(strokes.repeat(self.counts))
        return Ink(*(each.take(points, 0) for each in (self.points, self.radii, self.lines)), *rest)


def joined(inks: list[Ink]) -> Ink:
    if len(inks) == 1:
        return inks[0]
    return Ink(*(np.concatenate([getattr(ink, field.name) for ink in inks]) for field in fields(Ink)))


def pencil_layers(sketch: bpy.types.Object) -> dict[str, Ink]:
    """The layers that show strokes at the current frame, lowest first, with modifiers applied."""
    evaluated = sketch.evaluated_get(bpy.context.evaluated_depsgraph_get())
    layers: dict[str, Ink] = {}
    palette = palette_of(evaluated.material_slots)
    for layer in evaluated.data.layers:
        frame = layer.current_frame()
        # 4.3 keeps hidden layers in evaluated data.
        hidden = _hidden(sketch.data.layers.get(layer.name)) or not layer.opacity
        if frame is None or hidden or not len(frame.drawing.strokes):
            continue
        ink = _ink(frame.drawing, layer_to_world(layer, evaluated), palette, layer, surface_of(sketch.data, layer.name))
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
            counts = np.array([len(line) for line in lines])
            points, marks = np.concatenate(lines).astype(float), np.zeros(len(lines), np.uint32)
            pen, ramps = wire.Paint.plain(counts), np.zeros((len(lines), 2, 4))
            layers[layer.info] = Ink(
                points,
                pen.radii,
                pen.lines,
                counts,
                pen.fills,
                ramps,
                pen.gradients,
                pen.blends,
                marks,
                counts > 0,
                counts < 0,
                *np.zeros((2, len(lines)), np.int32),
            )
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
    palette: Palette,
    layer: bpy.types.GreasePencilLayer,
    surface: int,
) -> Ink:
    starts, counts = spans_of(drawing)

    def by_stroke(name: str, default: float | tuple[float, ...]) -> np.ndarray:
        """An attribute of strokes, or the mean of one of points."""
        values = read_or(drawing, name, np.broadcast_to(default, (len(counts), *np.shape(default))))
        return values if len(values) == len(counts) else (np.add.reduceat(values, starts, dtype=float).T / counts).T

    material, count = by_stroke("material_index", 0).clip(0, len(palette.shown) - 1), counts.sum()
    lines, fills = palette.lines[material], palette.fills[material]
    if not FILLS_BY_MATERIAL:
        lines[:, 3] *= by_stroke("hide_stroke", 0) == 0
        fills[..., 3] *= by_stroke("fill_id", 0)[:, None] != 0
    lines, radii = lines.repeat(counts, 0), read_or(drawing, "radius", np.full(count, 0.01, np.float32))
    mixed(fills, by_stroke("fill_color", (0,) * 4)[:, None])
    if (painted := read(drawing, "vertex_color")) is not None:
        mixed(lines, painted)
    if layer.tint_factor:
        for colours in (lines, fills):
            mixed(colours, np.array([*layer.tint_color, layer.tint_factor]))
    # A script that adds strokes leaves them with neither opacity nor radius, and means them to count.
    opacity, scripted = read_or(drawing, "opacity", np.ones(count, np.float32)), by_stroke("radius", 0.01) == 0
    lines[:, 3] *= np.where(scripted.repeat(counts) & (opacity == 0), 1, opacity.clip(0, 1)) * layer.opacity
    fills[..., 3] *= by_stroke("fill_opacity", 1).clip(0, 1)[:, None] * layer.opacity
    filled = fills[..., 3].any(1)
    seen = ((lines[:, 3] > 0) | filled.repeat(counts)) & palette.shown[material].repeat(counts)
    holes, meanings = filled & palette.holdout[material], by_stroke(MEANING, 0).astype(np.int32)
    if not FILLS_BY_MATERIAL:
        holes |= filled & inner_rims(
            read_or(drawing, "position", np.zeros((0, 3))), starts, counts, by_stroke("fill_id", 0)
        )
    fills[holes] = 0
    meanings = np.where((meanings > 0) & (meanings < len(vocabulary.MEANINGS)), meanings, HOLE * holes)

    points, totals, controls = polylines(drawing, starts, counts, filled)
    seen = seen[controls]
    stroke, runs = _runs(seen, totals)
    if not seen.all():
        points, controls = points[seen], controls[seen]
    return Ink(
        moved(points, to_world),
        radii.take(controls) * np.float32(np.cbrt(abs(np.linalg.det(to_world)))),
        lines.take(controls, 0),
        runs,
        fills[stroke],
        ramps_of(drawing, starts, counts, palette.ramps[material])[stroke] @ np.linalg.pinv(to_world),
        palette.gradients[material[stroke]],
        np.full(len(stroke), wire.BLENDS.index(layer.blend_mode.lower())),
        marks_of(drawing, starts)[stroke] ^ np.uint32(zlib.crc32(layer.name.encode())),
        by_stroke(".selection", 1)[stroke] > 0,
        by_stroke(EDGE_ON, 0)[stroke] > 0,
        meanings[stroke],
        np.full(len(stroke), surface, np.int32),
    )


def _runs(seen: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stroke and the length of each unbroken run of points that are `seen`."""
    starts, begins = np.cumsum(counts) - counts, np.r_[True, seen[1:] != seen[:-1]]
    begins[starts] = True
    firsts = np.flatnonzero(begins)
    return np.searchsorted(starts, firsts, "right")[seen[firsts]] - 1, np.diff(firsts, append=len(seen))[seen[firsts]]
