"""An exact mesh's point cloud. The one that its forms were fitted to lies on the soft solid, and not on it."""

import numpy as np

from ..geometry.vectors import dots, face_crosses, unit
from ..wire.data import Mesh, PointCloud

_PER_SQUARE = 1.3  # Points to a voxel's face, as in a fused cloud.
_R2 = np.array([0.7548776662, 0.5698402910])  # The steps of Roberts's low-discrepancy sequence.


def cloud_on(mesh: Mesh, voxel: float) -> PointCloud:
    """Evenly spread points, about a `voxel` apart."""
    crosses = face_crosses(mesh.vertices, mesh.faces)
    shares = np.cumsum(np.sqrt(dots(crosses, crosses))) * (_PER_SQUARE / 2 / voxel**2)
    number = np.arange(int(shares[-1]))
    face = np.searchsorted(shares, number + 0.5)
    along, across = (number * _R2[:, None] % 1)[..., None]
    a, b, c = mesh.vertices[mesh.faces[face].T]
    return PointCloud(a + np.sqrt(along) * (b - a + across * (c - b)), unit(crosses[face]))
