"""View maps to one evenly spread, oriented point cloud."""

from collections.abc import Sequence

import numpy as np

from ..geometry.vectors import unit
from ..solid.surround import ViewMaps
from ..wire.data import PointCloud


def fuse(views: Sequence[ViewMaps], voxel: float) -> PointCloud:
    """Every masked pixel is a point. Those in one voxel are averaged, a face-on sighting counting for most."""
    sightings = []
    for view in views:
        local = np.column_stack([view.corner + view.pixel * np.argwhere(view.mask)[:, ::-1], view.depth[view.mask]])
        normals = view.normal[view.mask]
        sightings.append((local @ view.camera, normals, (normals @ view.camera[2]) ** 2))
    points, normals, weights = map(np.concatenate, zip(*sightings))
    cells = np.floor(points / voxel).astype(np.int64) @ [1 << 40, 1 << 20, 1]
    cell = np.unique(cells, return_inverse=True)[1]

    def mean(values: np.ndarray) -> np.ndarray:
        return (
            np.stack([np.bincount(cell, axis * weights) for axis in values.T], 1) / np.bincount(cell, weights)[:, None]
        )

    return PointCloud(mean(points), unit(mean(normals)))
