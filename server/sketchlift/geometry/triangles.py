"""Rasterising triangles, by rows. Coordinates are in pixels, whose centres are whole numbers."""

from dataclasses import dataclass

import numpy as np

from .frames import to_pixels

NOTHING = np.float32(-9)  # The depth where a ray meets no surface.


def counted(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For so many items of each group, end to end: the item's group, and its place in that group."""
    group = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    return group, np.arange(len(group), dtype=np.int32) - (np.cumsum(counts, dtype=np.int32) - counts).repeat(counts)


def spans(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Where each row crosses the triangles, whose corners are (3, F): the face, the row, and the left and right end."""
    (ax, bx, cx), (ay, by, cy) = x, y
    for _ in range(2):  # Sort the corners by height.
        swap = ay > by
        ax, bx, ay, by = np.where(swap, bx, ax), np.where(swap, ax, bx), np.minimum(ay, by), np.maximum(ay, by)
        swap = by > cy
        bx, cx, by, cy = np.where(swap, cx, bx), np.where(swap, bx, cx), np.minimum(by, cy), np.maximum(by, cy)
    first = np.ceil(ay).astype(np.int32)
    face, row = counted(np.ceil(cy).astype(np.int32) - first)
    row += first.take(face)
    ax, bx, cx, ay, by, cy = (each.take(face) for each in (ax, bx, cx, ay, by, cy))
    height = row.astype(ay.dtype)
    lower = height < by
    px, py, qx, qy = (np.where(lower, *pair) for pair in ((ax, bx), (ay, by), (bx, cx), (by, cy)))
    long, short = ax + (cx - ax) * ((height - ay) / (cy - ay)), px + (qx - px) * ((height - py) / (qy - py))
    return face, row, np.minimum(long, short), np.maximum(long, short)


@dataclass(frozen=True)
class Fragments:
    """Each `pixel` of a triangle, as a flat index, the `face`, and the (2, N) `shares` of its last two corners."""

    pixel: np.ndarray
    face: np.ndarray
    shares: np.ndarray

    def blend(self, values: np.ndarray) -> np.ndarray:
        """(..., N) from the (..., 3, F) values at the faces' corners."""
        a, b, c = np.moveaxis(values, -2, 0)
        first, toward_b, toward_c = (each.take(self.face, -1) for each in (a, b - a, c - a))
        return first + toward_b * self.shares[0] + toward_c * self.shares[1]


def covered(x: np.ndarray, y: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The face, the row and the column of each pixel of triangles with (3, F) float32 corners, on a square raster."""
    face, row, left, right = spans(x, y)
    left, right = (np.ceil(end).clip(0, size).astype(np.int32) for end in (left, right))
    span, column = counted((right - left) * ((row >= 0) & (row < size)))
    return face.take(span), row.take(span), column + left.take(span)


def fragments(x: np.ndarray, y: np.ndarray, size: int) -> Fragments:
    face, row, column = covered(x, y, size)
    (ux, vx), (uy, vy) = x[1:] - x[0], y[1:] - y[0]
    area = ux * vy - vx * uy
    inverse = np.stack([vy, -vx, -uy, ux]) / np.where(area == 0, 1, area)
    dx, dy = column.astype(np.float32) - x[0].take(face), row.astype(np.float32) - y[0].take(face)
    shares = inverse[::2].take(face, 1) * dx + inverse[1::2].take(face, 1) * dy
    return Fragments(row * size + column, face, shares.clip(0, 1))


def depths(vertices: np.ndarray, faces: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """(size, size) the z at which a ray from the viewer first enters a mesh on the canvas, and first leaves it."""
    x, y, z = np.ascontiguousarray(vertices.T, np.float32).take(faces.T, 1)
    hits = fragments(to_pixels(x, size), to_pixels(y, size), size)
    leaving = (x[1] - x[0]) * (y[2] - y[0]) < (x[2] - x[0]) * (y[1] - y[0])
    found = np.full(2 * size * size, NOTHING)
    np.maximum.at(found, hits.pixel + size * size * leaving.take(hits.face), hits.blend(z))
    front, back = found.reshape(2, size, size)
    return front, back
