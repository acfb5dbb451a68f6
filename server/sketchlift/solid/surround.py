"""The second pass: the solid's depth, normal and mask maps from the drawn view and the views around it."""

from dataclasses import dataclass

import numpy as np

from ..wire.data import PointCloud


@dataclass(frozen=True)
class ViewMaps:
    """One orthographic view. Pixel [row, column] lies at `corner + pixel * (column, row)` in the camera's frame.

    `camera` (3, 3) has the view's right, up and back as rows. `depth` (R, C) grows toward the camera, `normal`
    (R, C, 3) is in the canvas frame, and both hold only where the bool `mask` (R, C) is set.
    """

    camera: np.ndarray
    corner: np.ndarray
    pixel: float
    depth: np.ndarray
    normal: np.ndarray
    mask: np.ndarray


def view_of(surface: PointCloud, camera: np.ndarray, pixel: float, facing: float = 0.5) -> ViewMaps:
    """Render surface points that lie about a pixel apart, leaving out those whose cosine to the view is below `facing`.

    Depth is poor where a surface is seen edge on, and another view sees it better.
    """
    toward = np.flatnonzero(surface.normals @ camera[2] > facing)
    x, y, z = camera @ surface.points.take(toward, 0).T
    corner = np.array([x.min(initial=0), y.min(initial=0)])
    column, row = (x - corner[0]) / pixel, (y - corner[1]) / pixel
    columns, rows = (column + 0.5).astype(np.int64), (row + 0.5).astype(np.int64)
    shape = (rows.max(initial=0) + 1, columns.max(initial=0) + 1)

    # One integer holds a point's depth above its index, so that the largest in a pixel names the nearest point.
    nearest = np.full(shape[0] * shape[1], -1)
    np.maximum.at(nearest, rows * shape[1] + columns, ((z + 8) * 4096).astype(np.int64) << 32 | np.arange(len(z)))
    mask = nearest.reshape(shape) >= 0
    pixels = np.flatnonzero(mask)
    seen = nearest[pixels] & 0xFFFFFFFF
    depth, normal = np.zeros(shape, np.float32), np.zeros((*shape, 3), np.float32)
    normal.reshape(-1, 3)[pixels] = normals = surface.normals.take(toward[seen], 0)
    nx, ny, nz = camera @ normals.T
    # From the point to the pixel's centre, along the tangent plane.
    depth.ravel()[pixels] = z[seen] + pixel * (nx * (column - columns)[seen] + ny * (row - rows)[seen]) / nz
    return ViewMaps(camera, corner, pixel, depth, normal, mask)
