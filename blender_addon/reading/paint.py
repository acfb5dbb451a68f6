"""How a Grease Pencil layer's strokes are coloured."""

from dataclasses import dataclass

import bpy
import numpy as np

from ..arrays import following, read_or
from ..link import strokes
from ..versions import FILLS_BY_MATERIAL

# The colour of a new sketch, which shows on both the viewport and the mesh. It counts as black.
PEN = (1, 0.3, 0.03, 1)


@dataclass(frozen=True)
class Palette:
    """A row for each material, and a last one for strokes that have none. Its fields are as a Paint's.

    A `holdout` fill shows what is behind the drawing.
    """

    lines: np.ndarray
    fills: np.ndarray
    ramps: np.ndarray
    gradients: np.ndarray
    shown: np.ndarray
    holdout: np.ndarray


def palette_of(slots: bpy.types.bpy_prop_collection) -> Palette:
    count = len(slots) + 1
    lines, fills = np.tile(np.array([0, 0, 0, 1], np.float32), (count, 1)), np.zeros((count, 2, 4))
    ramps, gradients, shown = np.zeros((count, 2, 3)), np.zeros(count, np.int32), np.ones(count, bool)
    holdout = np.zeros(count, bool)
    for k, slot in enumerate(slots):
        if not (style := slot.material and slot.material.grease_pencil):
            continue
        lines[k], fills[k], shown[k] = style.color, style.fill_color, not style.hide
        holdout[k] = style.use_fill_holdout
        lines[k, :3] *= not np.allclose(style.color, PEN)
        if style.fill_style == "GRADIENT":
            ends = np.array([style.fill_color, style.mix_color])[:: -1 if style.flip else 1]
            fills[k] = ends + style.mix_factor * (np.array(style.fill_color) - ends) * [1, 1, 1, 0]
            gradients[k] = strokes.GRADIENTS.index(style.gradient_type.lower())
            linear = _turns(np.array([-style.texture_angle]))[0] / _nonzero(np.array(style.texture_scale))[:, None]
            ramps[k] = np.column_stack([linear, linear @ style.texture_offset + 0.5])
        if FILLS_BY_MATERIAL:
            lines[k, 3] *= style.show_stroke
            fills[k, :, 3] *= style.show_fill
    return Palette(lines, fills, ramps, gradients, shown, holdout)


def mixed(colours: np.ndarray, over: np.ndarray) -> None:
    """Moves (..., 4) colours toward others, by the alpha of those."""
    colours[..., :3] += (over[..., :3] - colours[..., :3]) * over[..., 3:]


def ramps_of(
    drawing: bpy.types.GreasePencilDrawing, starts: np.ndarray, counts: np.ndarray, ramps: np.ndarray
) -> np.ndarray:
    """(S, 2, 4) maps from the layer's space to each gradient's, given the (S, 2, 3) `ramps` of the strokes' materials.

    A stroke's texture space starts at its first point and runs along its first segment.
    """
    found = np.zeros((len(starts), 2, 4))
    graded = np.flatnonzero(ramps.any((1, 2)) & (counts > 2))
    if not len(graded):
        return found
    positions = read_or(drawing, "position", np.zeros((0, 3))).astype(float)
    turns = _turns(read_or(drawing, "uv_rotation", np.zeros(len(starts))))
    shifts = read_or(drawing, "uv_translation", np.zeros((len(starts), 2)))
    scales = _nonzero(read_or(drawing, "uv_scale", np.ones((len(starts), 2))))
    normals = np.add.reduceat(np.cross(positions, positions[following(starts, counts)]), starts)[graded]
    origins = positions[starts[graded]]
    along = positions[starts[graded] + 1] - origins
    axes = np.stack([along, np.cross(normals, along)], 1)
    axes /= np.linalg.norm(axes, axis=2, keepdims=True) + 1e-30
    own = (turns / scales[:, :, None])[graded] @ np.concatenate([axes, -axes @ origins[..., None]], 2)
    own[..., 3] += shifts[graded]
    found[graded] = ramps[graded, :, :2] @ own
    found[graded, :, 3] += ramps[graded, :, 2]
    return found


def _turns(angles: np.ndarray) -> np.ndarray:
    """(N, 2, 2) anticlockwise."""
    return np.stack([np.cos(angles), -np.sin(angles), np.sin(angles), np.cos(angles)], 1).reshape(-1, 2, 2)


def _nonzero(scales: np.ndarray) -> np.ndarray:
    return np.where(scales == 0, 1e-9, scales)
