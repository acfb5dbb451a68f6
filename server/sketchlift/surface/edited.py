"""A point cloud that comes back from an artist, who may have moved, deleted or duplicated points."""

import numpy as np
from scipy.spatial import cKDTree

from ..geometry.frames import FILL, similarity
from ..geometry.vectors import corners, unit
from ..wire.data import MOST_POINTS, PointCloud
from ..wire.errors import InputError

_FEWEST = 50


def as_canvas_cloud(cloud: PointCloud) -> tuple[PointCloud, np.ndarray, float]:
    """The cloud at the canvas's scale, the (4, 4) way back, and the finest voxel that its density can fill."""
    points, normals = cloud.points.astype(float), cloud.normals.astype(float)
    if points.shape[1:] != (3,) or normals.shape != points.shape:
        raise InputError("A point cloud needs points and normals, each of shape (N, 3).")
    if not _FEWEST <= len(points) <= MOST_POINTS:
        raise InputError(f"A point cloud needs between {_FEWEST} and {MOST_POINTS:,} points.")
    if not (np.abs(points) < 1e30).all() or not (np.abs(normals) < 1e30).all():
        raise InputError("The point cloud has values that are not finite numbers.")
    low, high = corners(points)
    if (high - low).max() < 1e-30 or not normals.any():
        raise InputError("The point cloud has no extent, or no normals.")
    centre, scale = (low + high) / 2, (high - low).max() / (2 * FILL)
    points = (points - centre) / scale
    reach = np.median(cKDTree(points, balanced_tree=False).query(points[:: len(points) // 500 + 1], [9])[0])
    return PointCloud(points, unit(normals)), similarity(np.eye(3) * scale, centre), min(0.55 * reach, 0.2)
