"""A smooth warp of space. The two sides of a thin plate move as one under it, so they do not cut each other."""

from dataclasses import dataclass, replace

import numpy as np
import torch
import torch.nn.functional as F

from ..geometry.frames import pixel_centres
from ..geometry.planes import resized
from ..geometry.vectors import corners
from ..solid.first_pass import FirstPass
from ..views.network import MAP_SIZE

_CELL = 0.08  # On the canvas.
_SPOTS = np.stack(np.meshgrid(*2 * [pixel_centres(MAP_SIZE // 2)]), -1)


@dataclass(frozen=True)
class Warp:
    """(3, Z, Y, X) `moves` on a grid whose first corner is `low`."""

    moves: np.ndarray
    low: np.ndarray

    def at(self, points: np.ndarray) -> np.ndarray:
        """The moves of (..., 3) points."""
        where = (points - self.low) * (2 / _CELL / (np.array(self.moves.shape[:0:-1], np.float32) - 1)) - 1
        grids = torch.from_numpy(self.moves)[None], torch.from_numpy(where).float().view(1, 1, 1, -1, 3)
        return (
            F.grid_sample(*grids, padding_mode="border", align_corners=True).view(3, -1).T.numpy().reshape(points.shape)
        )

    def followed(self, first: FirstPass) -> FirstPass:
        """With its visible layer at the new depths."""
        front, back = (
            depth + resized(self.at(np.dstack([_SPOTS, depth[::2, ::2]]))[..., 2], MAP_SIZE)
            for depth in (first.visible.front, first.visible.back)
        )
        return replace(first, visible=replace(first.visible, front=front, back=back))


def warp_through(points: np.ndarray, moves: np.ndarray, weights: np.ndarray) -> Warp:
    """The weighted mean of the (N, 3) moves near each place."""
    low = corners(points)[0] - np.float32(2 * _CELL)
    cells = np.rint((points - low) / _CELL).astype(np.intp).T[::-1]
    shape = cells.max(1) + 3
    flat = np.ravel_multi_index(cells, shape)
    sums = np.concatenate([np.bincount(flat, each * weights, shape.prod()) for each in (*moves.T, 1)], dtype=np.float32)
    for stride in (1, shape[2], shape[1] * shape[2]):  # The margins are empty, so rows may run on into each other.
        sums[stride:-stride] += 0.45 * (sums[: -2 * stride] + sums[2 * stride :])
    grids = sums.reshape(4, *shape)
    return Warp(grids[:3] / (grids[3] + 1e-6), low)
