"""Turning the network's camera to suit the soft surface, where the drawing's lines do not give one."""

import numpy as np
from scipy.spatial.transform import Rotation

from ..wire.data import PointCloud
from .turning import hub_of

_ROUND = 0.6  # The share of a surface whose normals must pass through one axis for it to be turned about that.
_SQUARISH = 0.3  # How strongly the walls must agree on four directions.
_TILT_DOUBT, _NOISE = 0.15, 0.004


def aligned(camera: np.ndarray, surface: PointCloud) -> tuple[np.ndarray, bool]:
    """The (3, 3) camera, and whether the surface is turned about its upright.

    A turned thing gives its own upright, by Pottmann and Randrup's fit. Any other gives the way that its walls face.
    """
    tilted = camera
    for reach in (0.2, 0.12, 0.08):
        points, normals = surface.points @ tilted, surface.normals @ tilted
        centre, misses = hub_of(points[:, [0, 2]], normals[:, [0, 2]])
        points -= [centre[0], np.median(points[:, 1]), centre[1]]
        moments = np.cross(points, normals) / (np.hypot(points[:, :1], points[:, 2:]) + 0.2)
        slopes = np.column_stack([moments[:, [0, 2]], normals[:, [0, 2]]])
        weighted = slopes.T / (1 + (misses / reach) ** 2) ** 2 / len(misses) / _NOISE**2 / 10
        x, z = -np.linalg.solve(weighted @ slopes + np.eye(4) / _TILT_DOUBT**2, weighted @ moments[:, 1])[:2]
        tilted = tilted @ Rotation.from_rotvec([z, 0, -x]).as_matrix()
    walls = np.hypot(normals[:, 0], normals[:, 2]) > 0.3
    if walls.sum() > 20 and np.mean(np.abs(misses[walls]) < 0.15) > _ROUND:
        return tilted, True
    flat = (surface.normals @ camera) @ [1j, 0, 1]
    fourfold = (flat**4 / (np.abs(flat) ** 2 + 1e-9)).sum() / ((np.abs(flat) ** 2).sum() + 1e-9)
    yaw = np.angle(fourfold) / 4 * (abs(fourfold) > _SQUARISH)
    return camera @ Rotation.from_rotvec([0, yaw, 0]).as_matrix(), False
