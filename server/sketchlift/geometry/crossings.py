"""Where a closed mesh cuts itself."""

from functools import reduce

import numpy as np
from scipy.spatial import cKDTree

from .vectors import dots, face_crosses

_TOUCH = 1e-7  # As a share of an edge's length.


def crossing(vertices: np.ndarray, faces: np.ndarray, among: np.ndarray) -> np.ndarray:
    """(N, 2) pairs of faces, out of those numbered in `among`, of which one has an edge through the other."""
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
    """Pairs of the (3, F, 3) triangles. Each size searches by itself, so that a few long ones cost little."""
    low, high = corners.min(0), corners.max(0)
    centres, sizes = (low + high) / 2, reduce(np.maximum, (high - low).T)
    rank = np.ceil(np.log2((sizes / (np.percentile(sizes, 85) if len(sizes) else 1)).clip(1)))
    groups = [np.flatnonzero(rank == each) for each in np.unique(rank)]
    trees = [cKDTree(centres[group], balanced_tree=False, compact_nodes=False) for group in groups]
    found = [np.zeros((2, 0), int)]
    for k, (group, tree) in enumerate(zip(groups, trees)):
        found.append(group.take(tree.query_pairs(sizes[group].max(), np.inf, output_type="ndarray").T))
        for other, others in zip(groups[:k], trees):
            reach = (sizes[group].max() + sizes[other].max()) / 2
            near = tree.sparse_distance_matrix(others, reach, np.inf, output_type="ndarray")
            found.append(np.stack([group.take(near["i"]), other.take(near["j"])]))
    first, second = np.concatenate(found, 1)
    for lows, highs in zip(low.T.copy(), high.T.copy()):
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
