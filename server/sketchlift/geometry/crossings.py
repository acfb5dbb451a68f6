"""Where a closed mesh cuts itself."""

from functools import reduce

import numpy as np

from .triangles import counted
from .vectors import dots, face_crosses

_TOUCH = 1e-7  # As a share of an edge's length.
_COLUMN = 1.5  # Its width, against that of a usual triangle.


def crossing(vertices: np.ndarray, faces: np.ndarray, among: np.ndarray) -> np.ndarray:
    """(N, 2) pairs of faces, out of those numbered in `among`, of which one has an edge through the other."""
    if not len(among):
        return np.zeros((0, 2), int)
    corners = vertices.take(faces.take(among, 0).T, 0).astype(float)  # (3, F, 3)
    first, second = _overlapping_boxes(corners)
    normals = face_crosses(corners.reshape(-1, 3), np.arange(3 * len(among)).reshape(3, -1).T)
    levels = dots(normals, corners[0])
    for _ in range(2):  # Each must have corners on both sides of the other's plane.
        normal, level = normals.take(second, 0), levels.take(second)
        heights = [dots(corner.take(first, 0), normal) - level for corner in corners]
        low, high = reduce(np.minimum, heights), reduce(np.maximum, heights)
        both = np.minimum(-low, high) > _TOUCH * np.maximum(-low, high) + 1e-14
        first, second = second.compress(both), first.compress(both)
    pairs = corners.take([np.r_[first, second], np.r_[second, first]], 1)
    cut = _pierces(*pairs.transpose(1, 3, 0, 2)).reshape(2, -1).any(0)
    return np.column_stack([among[first[cut]], among[second[cut]]])


def _overlapping_boxes(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of the (3, F, 3) triangles, by sweeping along z through each column of a grid."""
    low, high = corners.min(0).T.copy(), corners.max(0).T.copy()
    side = _COLUMN * np.sqrt(np.square(high - low)[:2].mean()) + 1e-4 * (high.max() - low.min()) + 1e-30
    least, most = (((each[:2] - low[:2].min(1, keepdims=True)) / side).astype(np.intp) for each in (low, high))
    wide, deep = most - least + 1
    face, step = counted(wide * deep)
    right, up = np.divmod(step, deep.take(face))
    column = (least[0].take(face) + right) * (most[1].max() + 1) + least[1].take(face) + up
    base = column * (1.1 * (high[2].max() - low[2].min()) + side)  # So that the columns lie end to end on one line.
    order = np.argsort(starts := base + low[2].take(face))
    stops = starts.take(order).searchsorted((base + high[2].take(face)).take(order))
    first, ahead = counted((stops - np.arange(1, len(stops) + 1)).clip(0))
    second = first + ahead + 1
    # Two boxes may share several columns. They are paired in the one where their overlap begins.
    begins = ((right == 0) + 2 * (up == 0)).astype(np.uint8).take(order)
    once, face = np.flatnonzero(begins.take(first) | begins.take(second) == 3), face.take(order)
    first, second = face.take(first.take(once)), face.take(second.take(once))
    for lows, highs in zip(low[:2], high):
        meet = np.flatnonzero((lows.take(first) < highs.take(second)) & (lows.take(second) < highs.take(first)))
        first, second = first.take(meet), second.take(meet)
    return first, second


def _pierces(triangles: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether an edge of each triangle passes through the other, by Möller and Trumbore's test.

    Both are (axis, corner, N).
    """
    along, offset = triangles[:, [1, 2, 0]] - triangles, triangles - others[:, :1]
    u_edge, v_edge = others[:, 1:2] - others[:, :1], others[:, 2:] - others[:, :1]
    p, q = np.cross(along, v_edge, axis=0), np.cross(offset, u_edge, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        u, v, t = np.stack([offset * p, along * q, v_edge * q]).sum(1) / (u_edge * p).sum(0)
        return ((u > 0) & (v > 0) & (u + v < 1) & (t > _TOUCH) & (t < 1 - _TOUCH)).any(0)
