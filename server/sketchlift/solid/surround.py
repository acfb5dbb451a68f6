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
    turn = camera.astype(surface.points.dtype)
    toward = np.flatnonzero(surface.normals @ turn[2] > facing)
    x, y, z = turn @ surface.points.take(toward, 0).T
    corner = np.array([x.min(initial=0), y.min(initial=0)])
    column, row = (x - corner[0]) / pixel, (y - corner[1]) / pixel
    columns, rows = np.rint(column), np.rint(row)
    shape = (int(rows.max(initial=0)) + 1, int(columns.max(initial=0)) + 1)

    # One integer holds a point's depth above its index, so that the largest in a pixel names the nearest point.
    nearest, keys = np.full(shape[0] * shape[1], -1), ((z + 8) * 4096).astype(np.int64) << 32 | np.arange(len(z))
    np.maximum.at(nearest, (rows * shape[1] + columns).astype(np.intp), keys)
    mask, seen = nearest.reshape(shape) >= 0, nearest.astype(np.int32)
    normals = surface.normals.take(toward, 0)
    nx, ny, nz = turn @ normals.T
    # From the point to the pixel's centre, along the tangent plane.
    z += pixel * (nx * (column - columns) + ny * (row - rows)) / nz
    depth, normal = np.append(z, z.dtype.type(0)).take(seen), np.concatenate([normals, 0 * turn[:1]]).take(seen, 0)
    return ViewMaps(camera, corner, pixel, depth.reshape(shape), normal.reshape(*shape, 3), mask)
