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
        seen = np.flatnonzero(view.mask)
        rows, columns = np.divmod(seen, view.mask.shape[1])
        x, y = view.corner[0] + view.pixel * columns, view.corner[1] + view.pixel * rows
        local, normals = np.column_stack([x, y, view.depth.take(seen)]), view.normal.reshape(-1, 3).take(seen, 0)
        sightings.append((local @ view.camera, normals, (normals @ view.camera[2]) ** 2))
    points, normals, weights = map(np.concatenate, zip(*sightings))
    cells = np.floor(points / voxel).astype(np.int64) @ [1 << 40, 1 << 20, 1]
    cell, weights = np.unique(cells, return_inverse=True)[1], weights[:, None]
    return PointCloud(summed(cell, points * weights) / summed(cell, weights), unit(summed(cell, normals * weights)))
