"""An orthographic, two-sided triangle rasteriser that keeps every surface along each ray.

Vertices are in the canvas frame (see sketchlift.frames).
"""

from typing import NamedTuple

import numpy as np
from numba import njit

MISS = -1e9
_MOST_LAYERS = 16


class Fragments(NamedTuple):
    """For each pixel, the number of surfaces that its ray `hits` and, nearest first, their `z` and their `face`."""

    hits: np.ndarray
    z: np.ndarray
    face: np.ndarray


@njit(cache=True, fastmath=True)
def _scan(vertices: np.ndarray, faces: np.ndarray, count: np.ndarray, z: np.ndarray, face: np.ndarray) -> None:
    size, layers = z.shape[1], z.shape[0]
    half = size / 2
    for f in range(len(faces)):
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        if vertices[a, 1] > vertices[b, 1]:
            a, b = b, a
        if vertices[b, 1] > vertices[c, 1]:
            b, c = c, b
        if vertices[a, 1] > vertices[b, 1]:
            a, b = b, a
        ax, ay, az = (vertices[a, 0] + 1) * half - 0.5, (vertices[a, 1] + 1) * half - 0.5, vertices[a, 2]
        bx, by, bz = (vertices[b, 0] + 1) * half - 0.5, (vertices[b, 1] + 1) * half - 0.5, vertices[b, 2]
        cx, cy, cz = (vertices[c, 0] + 1) * half - 0.5, (vertices[c, 1] + 1) * half - 0.5, vertices[c, 2]
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if abs(area) < 1e-7:
            continue
        per_x = ((bz - az) * (cy - ay) - (cz - az) * (by - ay)) / area
        per_y = ((cz - az) * (bx - ax) - (bz - az) * (cx - ax)) / area
        for row in range(max(int(np.ceil(ay)), 0), min(int(np.ceil(cy)), size)):
            long = ax + (cx - ax) * (row - ay) / (cy - ay)
            short = ax + (bx - ax) * (row - ay) / (by - ay) if row < by else bx + (cx - bx) * (row - by) / (cy - by)
            for column in range(max(int(np.ceil(min(long, short))), 0), min(int(np.ceil(max(long, short))), size)):
                depth = az + per_x * (column - ax) + per_y * (row - ay)
                slot = count[row, column]
                if slot < layers:
                    count[row, column] += 1
                else:
                    # Full: the last slot keeps the farthest surface (or the nearest, if it is the only slot).
                    slot = layers - 1
                    if layers > 1 and depth >= z[slot, row, column]:
                        slot -= 1
                    if (layers == 1 or slot < layers - 1) and depth <= z[slot, row, column]:
                        continue
                while slot > 0 and z[slot - 1, row, column] < depth:
                    z[slot, row, column] = z[slot - 1, row, column]
                    face[slot, row, column] = face[slot - 1, row, column]
                    slot -= 1
                z[slot, row, column], face[slot, row, column] = depth, f


def render(vertices: np.ndarray, faces: np.ndarray, size: int, layers: int = _MOST_LAYERS) -> Fragments:
    """`z` and `face` are (layers, size, size). Where a ray meets nothing, layer 0 holds MISS and -1."""
    out = Fragments(
        np.zeros((size, size), np.int8),
        np.empty((layers, size, size), np.float32),
        np.empty((layers, size, size), np.int32),
    )
    out.z[0], out.face[0] = MISS, -1
    _scan(np.ascontiguousarray(vertices, float), np.ascontiguousarray(faces, np.int32), *out)
    return out


@njit(cache=True, fastmath=True)
def face_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(F, 3) unit normals, each turned toward the viewer."""
    normals = np.empty((len(faces), 3), np.float32)
    for f in range(len(faces)):
        a, b, c = vertices[faces[f, 0]], vertices[faces[f, 1]], vertices[faces[f, 2]]
        x = (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])
        y = (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])
        z = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        scale = (1 if z > 0 else -1) / (np.sqrt(x * x + y * y + z * z) + 1e-20)
        normals[f, 0], normals[f, 1], normals[f, 2] = x * scale, y * scale, z * scale
    return normals


@njit(cache=True, fastmath=True)
def hidden_from_all(points: np.ndarray, cameras: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """(N,) bool: which points lie behind the (V, size, size) height map of every camera. That is the solid."""
    size = heights.shape[1]
    hidden = np.ones(len(points), np.bool_)
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        for v in range(len(cameras)):
            m = cameras[v]
            column = min(max(int((m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + 1) * size / 2), 0), size - 1)
            row = min(max(int((m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + 1) * size / 2), 0), size - 1)
            if m[2, 0] * x + m[2, 1] * y + m[2, 2] * z > heights[v, row, column]:
                hidden[i] = False
                break
    return hidden
