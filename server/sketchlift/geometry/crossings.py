"""Where a closed mesh cuts itself."""

import numpy as np
from scipy.spatial import cKDTree

from .vectors import dots, face_crosses

_TOUCH = 1e-7  # As a share of an edge's length.


def crossing(vertices: np.ndarray, faces: np.ndarray, among: np.ndarray) -> np.ndarray:
    """(N, 2) pairs of faces, out of those numbered in `among`, of which one has an edge through the other."""
    corners = vertices.take(faces[among], 0).astype(float)
    first, second = _overlapping_boxes(corners).T
    normals = face_crosses(vertices.astype(float), faces[among])
    levels = dots(normals, corners[:, 0])
    for _ in range(2):  # Each must have corners on both sides of the other's plane.
        heights = np.einsum("nij,nj->in", corners.take(first, 0), normals.take(second, 0)) - levels[second]
        slack = _TOUCH * np.abs(heights).max(0, initial=0) + 1e-14
        both = (heights.min(0, initial=np.inf) < -slack) & (heights.max(0, initial=-np.inf) > slack)
        first, second = second[both], first[both]
    cut = _pierces(corners[first], corners[second]) | _pierces(corners[second], corners[first])
    return np.column_stack([among[first[cut]], among[second[cut]]])


def _overlapping_boxes(corners: np.ndarray) -> np.ndarray:
    """(N, 2) pairs of the (F, 3, 3) triangles. Each size searches by itself, so that a few long ones cost little."""
    a, b, c = corners.transpose(1, 0, 2)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    centres, sizes = (low + high) / 2, np.maximum.reduce((high - low).T)
    rank = np.ceil(np.log2((sizes / (np.percentile(sizes, 85) if len(sizes) else 1)).clip(1)))
    groups = [np.flatnonzero(rank == each) for each in np.unique(rank)]
    trees = [cKDTree(centres[group], balanced_tree=False, compact_nodes=False) for group in groups]
    found = [np.zeros((0, 2), int)]
    for k, (group, tree) in enumerate(zip(groups, trees)):
        found.append(group[tree.query_pairs(sizes[group].max(), np.inf, output_type="ndarray")])
        for other, others in zip(groups[:k], trees):
            reach = (sizes[group].max() + sizes[other].max()) / 2
            near = tree.sparse_distance_matrix(others, reach, np.inf, output_type="ndarray")
            found.append(np.column_stack([group[near["i"]], other[near["j"]]]))
    first, second = np.concatenate(found).T
    for lows, highs in zip(low.T, high.T):
        meet = (lows[first] < highs[second]) & (lows[second] < highs[first])
        first, second = first[meet], second[meet]
    return np.column_stack([first, second])


def _pierces(triangles: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether an edge of each triangle passes through the other, by Möller and Trumbore's test."""
    along, offset = np.roll(triangles, -1, 1) - triangles, triangles - others[:, :1]
    u_edge, v_edge = others[:, 1:2] - others[:, :1], others[:, 2:] - others[:, :1]
    p, q = np.cross(along, v_edge), np.cross(offset, u_edge)
    with np.errstate(divide="ignore", invalid="ignore"):
        u, v, t = ((a * b).sum(2) / (u_edge * p).sum(2) for a, b in [(offset, p), (along, q), (v_edge, q)])
        return ((u > 0) & (v > 0) & (u + v < 1) & (t > _TOUCH) & (t < 1 - _TOUCH)).any(1)
