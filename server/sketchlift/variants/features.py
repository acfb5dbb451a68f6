"""A deformation as features that no rigid motion changes, and the solve back from them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_matrix, diags, identity
from scipy.sparse.linalg import splu


@dataclass(frozen=True)
class Features:
    """With each vertex's gradient split as T = R S: `turns` (E,) are the angles of Ri' Rj, and `scales` (V, 2, 2) S."""

    turns: np.ndarray
    scales: np.ndarray

    def times(self, amount: float) -> "Features":
        return Features(amount * self.turns, np.eye(2) + amount * (self.scales - np.eye(2)))


def rotations(angles: np.ndarray) -> np.ndarray:
    """(N, 2, 2)."""
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, -sin, sin, cos], -1).reshape(-1, 2, 2)


def polar(gradients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N, 2, 2) matrices as (N,) angles and (N, 2, 2) symmetric scales."""
    angles = np.arctan2(gradients[:, 1, 0] - gradients[:, 0, 1], gradients[:, 0, 0] + gradients[:, 1, 1])
    return angles, rotations(-angles) @ gradients


class Deformer:
    """The operators of one triangle mesh at rest. `edges` (E, 2) have cotangent `weights` (E,)."""

    def __init__(self, vertices: np.ndarray, triangles: np.ndarray) -> None:
        self.rest, self.triangles = vertices, triangles
        start, end, apex = (np.roll(triangles, -k, 1).ravel() for k in range(3))
        a, b = vertices[start] - vertices[apex], vertices[end] - vertices[apex]
        cotangents = (a * b).sum(1) / np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])
        keys, edge = np.unique(np.minimum(start, end) * len(vertices) + np.maximum(start, end), return_inverse=True)
        self.edges, self.weights = np.stack(np.divmod(keys, len(vertices)), 1), np.bincount(edge, cotangents / 2)

        layout = (np.repeat(np.arange(len(keys)), 2), self.edges.ravel())
        self._along = coo_matrix((np.tile([-1.0, 1], len(keys)), layout)).tocsr()
        self._gather = (self._along.T @ diags(self.weights)).tocsr()
        self._around = abs(self._gather)
        self._spans = self._along @ vertices
        self._inverse_spread = np.linalg.inv(self._outer_sums(self._spans))
        # The slight pull toward zero settles the one thing that differences leave open: a constant.
        self._solve = splu((self._gather @ self._along + 1e-9 * identity(len(vertices))).tocsc()).solve

    def gradients(self, moved: np.ndarray) -> np.ndarray:
        """(V, 2, 2): at each vertex, the T that minimises the weighted sum of |e' - T e|² over its edges."""
        return self._outer_sums(self._along @ moved) @ self._inverse_spread

    def angles(self, moved: np.ndarray) -> np.ndarray:
        """(V,) how far each vertex's neighbourhood has turned."""
        return polar(self.gradients(moved))[0]

    def features(self, moved: np.ndarray) -> Features:
        angles, scales = polar(self.gradients(moved))
        return Features((self._along @ angles + np.pi) % (2 * np.pi) - np.pi, scales)

    def positions(self, features: Features, still: np.ndarray) -> np.ndarray:
        """(V, 2) vertices with these features. On average, the (V,) `still` ones neither turn nor move."""
        angles = self._solve(self._gather @ features.turns)
        moved = self.following(rotations(angles - np.average(angles, weights=still)) @ features.scales)
        return moved + np.average(self.rest - moved, 0, still)

    def following(self, gradients: np.ndarray) -> np.ndarray:
        """(V, 2) vertices whose edges best follow the (V, 2, 2) gradients at their two ends."""
        changes = np.einsum("eij,ej->ei", gradients[self.edges].mean(1), self._spans) - self._spans
        return self.rest + self._solve(self._gather @ changes)

    def areas(self, moved: np.ndarray) -> np.ndarray:
        """(T,) signed: a flipped triangle's is negative."""
        return np.linalg.det(moved[self.triangles[:, 1:]] - moved[self.triangles[:, :1]]) / 2

    def blurred(self, values: np.ndarray) -> np.ndarray:
        """(V, C) values, each mixed with its neighbours'."""
        return self._around @ (abs(self._along) @ values) / (2 * self._around.sum(1).A)

    def _outer_sums(self, spans: np.ndarray) -> np.ndarray:
        return (self._around @ (spans[:, :, None] * self._spans[:, None]).reshape(-1, 4)).reshape(-1, 2, 2)
