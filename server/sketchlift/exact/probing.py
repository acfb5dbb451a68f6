"""A few points that stand for the soft solid's surface."""

import numpy as np

from ..geometry.vectors import unit
from ..geometry.volume import Volume
from ..wire.data import PointCloud

_PROBES = 1200
_CORNERS = np.array(list(np.ndindex(2, 2, 2))) * 2 - 1.0


def probes_of(cloud: PointCloud, solid: Volume) -> PointCloud:
    """Evenly spread by area, from the `cloud` that has a point wherever an edge of the solid's grid crosses zero."""
    areas = np.cumsum(1 / np.abs(cloud.normals).sum(1).clip(1))
    points = cloud.points[np.unique(areas.searchsorted(np.linspace(0, areas[-1], _PROBES)))].astype(float)
    # A normal over one voxel is free of the grid's steps. Any wider, it would reach through a thin plate, and lean.
    return PointCloud(points, unit(-solid.at(points[:, None] + 0.5 * solid.voxel * _CORNERS) @ _CORNERS))
