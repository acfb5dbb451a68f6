"""Poisson grows over narrow slits, and tears thin walls and necks. The drawing says which holes are real."""

from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from ..geometry.planes import grown
from ..geometry.topology import pieces_of
from ..geometry.volume import Volume
from ..solid.joining import joined

_RADIUS = 2  # In voxels.


def mended(field: Volume, solid: Volume) -> Volume:
    """The Poisson `field` of the `solid`, with the same holes open in the drawn view, and small hidden ones closed."""
    shadow = solid.values.max(2)
    ticks = [(field.origin[k] - solid.origin[k]) / solid.voxel + np.arange(field.values.shape[k]) for k in (0, 1)]
    shadow = ndimage.map_coordinates(shadow, np.meshgrid(*ticks, indexing="ij"), order=1, mode="nearest")
    # The field rises to about its greatest within two voxels of the surface.
    most = np.where(shadow < 1, shadow * (field.values.max() / 2), np.inf).astype(np.float32)
    return _plugged(joined(replace(field, values=np.minimum(field.values, most[..., None])), neck=0))


def _plugged(volume: Volume) -> Volume:
    """Of what a morphological closing would add behind the drawn side, only the pieces that part two spaces."""
    inside = np.pad(volume.values > 0, _RADIUS)
    strides = np.array(inside.strides)
    cells, solid = np.flatnonzero(~(_dilated(~_dilated(inside)) | inside)), inside.ravel()
    # Only what has solid before it is hidden: a run of solid then ends further along its column.
    ends = np.append(np.flatnonzero(solid[:-1] > solid[1:]), len(solid))
    cells = cells[ends[ends.searchsorted(cells)] // inside.shape[2] == cells // inside.shape[2]]
    if not len(cells):
        return volume
    filled = solid.copy()
    filled[cells] = True
    beside = cells[:, None] + np.r_[strides, -strides]
    plug, way = np.nonzero(~filled[beside])
    air, touched = np.unique(beside[plug, way], return_inverse=True)
    pieces = _components(cells, strides)
    meetings = np.unique(pieces[plug] * len(air) + _components(air, strides)[touched]) // max(len(air), 1)
    cells = cells[np.bincount(meetings, minlength=pieces.max() + 1)[pieces] > 1]
    values = volume.values.copy()
    values[tuple(np.array(np.unravel_index(cells, inside.shape)) - _RADIUS)] = 0.2 * values.max()
    return replace(volume, values=values)


def _dilated(solid: np.ndarray) -> np.ndarray:
    """By a cube. The margin is the same all round, so the grid can be treated as one tall picture."""
    side = 2 * _RADIUS + 1
    planes = grown(solid.reshape(-1, solid.shape[2]), side).reshape(len(solid), -1)
    return cv2.dilate(planes.view(np.uint8), np.ones((side, 1), np.uint8)).view(bool).reshape(solid.shape)


def _components(cells: np.ndarray, strides: np.ndarray) -> np.ndarray:
    """A number for each of the sorted flat indices, shared by those that are joined through faces, edges or corners."""
    neighbours = cells[:, None] + (np.array(list(np.ndindex(3, 3, 3))[14:]) - 1) @ strides
    found = np.searchsorted(cells, neighbours).clip(max=len(cells) - 1)
    own, way = np.nonzero(cells[found] == neighbours)
    return pieces_of(np.column_stack([own, found[own, way]]), len(cells)).astype(np.int64)
