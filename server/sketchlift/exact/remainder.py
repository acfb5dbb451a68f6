"""The soft parts that a model lacks, as a mesh that reaches a little way into it."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..geometry.planes import grown
from ..geometry.volume import BAND, Volume
from ..sketch.intent import Mark
from ..solid.first_pass import FirstPass
from ..solid.marking import marked
from ..surface.contour import contoured
from ..surface.drawn import DrawnSide
from ..surface.fairing import faired
from ..surface.other_sides import engraved_all_round
from ..surface.untangling import untangled
from ..wire.data import Mesh
from .evidence import grown_cells
from .overlay import Overlay

_SKIN = 0.07  # Hidden solid that is this near to the model is the soft surface's error.
_SHEET = 0.045  # A piece that stands out from the model by less than this, on average, is only a patch on it.
_LIMB = 0.25  # One that is wholly hidden stays if it stands out by this much, as a far leg does.
_CRUMB, _PATCH = 5e-5, 2e-3  # The volume of the least piece that is kept, and of the least patch that matters.


def remainder_of(
    overlay: Overlay, first: FirstPass, ink: np.ndarray, marks: list[Mark], quick: bool
) -> tuple[Mesh | None, bool]:
    """In the canvas frame; and whether a part was left out for being no more than a patch on the model."""
    solid, is_patched = _field(overlay)
    if solid is None or (solid.values > 0).sum() * solid.voxel**3 < _CRUMB:
        return None, is_patched
    field = marked(replace(first, solid=solid), marks)
    contour, drawn = contoured(field.solid), DrawnSide(ink, field)
    voxel = field.solid.voxel
    smooth = faired(contour, "quick") if quick else engraved_all_round(drawn, faired(contour, "crisp", drawn))
    mesh = untangled(smooth, contour)
    vertices = mesh.vertices.astype(float)
    vertices[:, 2] += ndimage.map_coordinates(overlay.shift, (vertices - overlay.soft.origin).T[:2] / voxel, order=1)
    return Mesh(vertices, mesh.faces), is_patched


def _field(overlay: Overlay) -> tuple[Volume | None, bool]:
    soft, crossings = overlay.soft, overlay.crossings
    levels = (crossings.z - overlay.shift.ravel()[crossings.column] - soft.origin[2]) / soft.voxel
    steps = np.zeros(soft.values.shape, np.int8)
    at = crossings.column, np.ceil(levels).astype(int).clip(0, steps.shape[2] - 1)
    np.add.at(steps.reshape(-1, steps.shape[2]), at, crossings.way)
    model = steps.cumsum(2, dtype=np.int8) > 0
    # Where the drawing shows the model, nothing is in front of it.
    in_front = ~np.logical_or.accumulate(model[..., ::-1], 2)[..., ::-1]
    parts, beside = overlay.parts[..., None] & in_front, grown(overlay.parts, 5) & ~overlay.covered
    allowed = (soft.values > 0) & ~model & (~in_front | (beside | grown(overlay.parts, 3))[..., None])
    shells = [model]
    for _ in range(int(np.ceil(_SKIN / soft.voxel))):
        shells.append(grown_cells(shells[-1]))

    core = allowed & (parts | ~shells[-1]) & ~shells[1]
    labels, count = ndimage.label(core, np.ones((3, 3, 3)))
    shown, sizes = (np.bincount(labels[each], minlength=count + 1) for each in (core & parts, core))
    feet = np.bincount(labels[core & (shells[2] | ~parts & grown_cells(shells[-1]))], minlength=count + 1)
    drawn = shown * soft.voxel**3 > _CRUMB
    lengths = sizes * soft.voxel / feet.clip(1)  # How far each piece stands out, on average.
    patches = drawn & (lengths < _SHEET)
    wanted = (drawn & ~patches) | ((lengths > _LIMB) & (feet > 0) & (sizes * soft.voxel**3 < _LIMB**3))
    is_patched = bool(shown[patches].sum() * soft.voxel**3 > _PATCH)
    if not (drawn & ~patches).any():
        return None, is_patched
    kept = _joining(wanted[labels], shells, allowed)
    spans = (np.flatnonzero(kept.any(tuple({0, 1, 2} - {axis}))) for axis in range(3))
    box = tuple(slice(max(span[0] - 4, 0), span[-1] + 5) for span in spans)
    origin = soft.origin + soft.voxel * np.array([each.start for each in box])
    return Volume(_cut_out(soft.values[box], kept[box], model[box]), origin, soft.voxel).sealed(-BAND), is_patched


def _cut_out(values: np.ndarray, kept: np.ndarray, model: np.ndarray) -> np.ndarray:
    """What is `kept`, and a voxel further into the `model`. A cut is smoothed, since it follows the grid's steps."""
    within, lost = grown_cells(kept) & model, (values > 0) & ~kept & ~model
    values = np.where(within, np.float32(1.5), np.where(lost | model, np.float32(-1), values))
    values[~grown_cells(kept | within, 2)] = -BAND
    return np.where(grown_cells(lost), (values + 3 * ndimage.uniform_filter(values, 3)) / 4, values)


def _joining(core: np.ndarray, shells: list[np.ndarray], allowed: np.ndarray) -> np.ndarray:
    """The core run on toward the model, through one after another of the shells around that."""
    kept = core.copy()
    for inner, outer in zip(shells[-2::-1], shells[:0:-1]):
        kept |= grown_cells(kept & ~outer) & outer & ~inner & allowed
    return kept
