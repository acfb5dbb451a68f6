"""View maps to one evenly spread, oriented point cloud."""

from collections.abc import Sequence

import numpy as np

from ..geometry.vectors import summed, unit
from ..solid.surround import ViewMaps
from ..wire.data import PointCloud


def fuse(views: Sequence[ViewMaps], voxel: float) -> PointCloud:
    """Every masked pixel is a point. Those in one voxel are averaged, a face-on sighting counting for most."""
    sightings = []
    for view in views:
        seen, turn = np.flatnonzero(view.mask), view.camera.astype(np.float32)
        rows = seen // view.mask.shape[1]
        x, y = np.array([seen - rows * view.mask.shape[1], rows], np.float32) * view.pixel + view.corner[:, None]
        normals = view.normal.reshape(-1, 3).take(seen, 0)
        sightings.append((turn.T @ np.stack([x, y, view.depth.take(seen)]), normals.T, (normals @ turn[2]) ** 2))
    points, normals, weights = (np.concatenate(each, -1) for each in zip(*sightings))
    cell = _numbered(np.floor(points / voxel).astype(np.intp))
    sums = [summed(cell, (each * weights).T) for each in (points, normals)]
    return PointCloud(sums[0] / np.bincount(cell, weights)[:, None], unit(sums[1]))


def _numbered(cells: np.ndarray) -> np.ndarray:
    """(N,) a number from 0 for each of the distinct (3, N) cells. A table is quicker than sorting them."""
    cells = cells - cells.min(1, keepdims=True, initial=0)
    shape = cells.max(1, initial=0) + 1
    flat, numbers = (cells[0] * shape[1] + cells[1]) * shape[2] + cells[2], np.empty(shape.prod(), np.int32)
    numbers[flat] = np.arange(len(flat))
    chosen = numbers.take(flat)  # One point stands for each cell.
    return np.cumsum(chosen == np.arange(len(flat))).take(chosen) - 1
