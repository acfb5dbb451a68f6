"""A mesh after an edit, with where each piece came from, so that all that the old mesh held can be carried over."""

from dataclasses import dataclass, replace

import numpy as np

from .data import Mesh
from .polygons import outlines
from .skeleton import WEIGHT_STEPS

KEPT, SPLIT, NEW = range(3)  # A face is one of the old mesh's, a piece of one, or surface that the edit made.
_ON_EDGE = 1e-5


@dataclass(frozen=True)
class Edited(Mesh):
    """Each face has its `kinds` (F,) and the old face that it takes after in `origins` (F,). Each of its corners is the
    mix of that face's corners that `shares` (F, 3, 3) gives.

    The first vertices are the old ones numbered in `kept` (K,), in their order. Each later one is a mix of old ones:
    `links` (L, 2) pair it with them, in its order, by the `weights` (L,). `colour` is the drawn sRGB of an added part.
    """

    kinds: np.ndarray
    origins: np.ndarray
    shares: np.ndarray
    kept: np.ndarray
    links: np.ndarray
    weights: np.ndarray
    colour: np.ndarray | None = None

    @property
    def new_vertices(self) -> np.ndarray:
        """The numbers of those on the surface that the edit made: an added part's vertex group."""
        return np.unique(self.faces[self.kinds == NEW])

    @property
    def nearest(self) -> np.ndarray:
        """(V,) the old vertex that has the largest share in each, for values that cannot be mixed."""
        order = np.lexsort((-self.weights, self.links[:, 0]))
        return np.r_[self.kept, self.links[order[np.diff(self.links[:, 0], prepend=-1) > 0], 1]]

    def moved(self, before: np.ndarray) -> np.ndarray:
        """(V,) whether each vertex is new, or is no longer where it was `before`."""
        count = len(self.kept)
        return np.r_[(self.vertices[:count] != before[self.kept]).any(1), np.ones(len(self.vertices) - count, bool)]

    def skin(self, bones: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the old vertices' (V, N) bones and weights. A later vertex has its N strongest, which sum to 1."""
        linked, count = self.links[:, 1], bones.shape[1]
        used, column = np.unique(bones[linked], return_inverse=True)
        table = np.zeros((len(self.vertices) - len(self.kept), max(len(used), count)))
        rows = self.links[:, :1] - len(self.kept)
        np.add.at(table, (rows, column.reshape(-1, count)), weights[linked] * self.weights[:, None])
        strongest = np.argsort(-table, axis=1)[:, :count]
        later = np.take_along_axis(table, strongest, 1)
        later = (later / later.sum(1, keepdims=True).clip(1e-30) * WEIGHT_STEPS).round() / WEIGHT_STEPS
        later[:, 0] += 1 - later.sum(1)
        chosen = np.resize(used, table.shape[1])[strongest] * (later > 0)
        return np.vstack([bones[self.kept], chosen]), np.vstack([weights[self.kept], later]).astype(weights.dtype)

    def at_vertices(self, values: np.ndarray) -> np.ndarray:
        """(V, ...) from values at the old vertices, such as colours or a column of weights for each bone."""
        return np.concatenate([values[self.kept], self.mixed(values[self.links[:, 1]])])

    def mixed(self, linked: np.ndarray) -> np.ndarray:
        """(V - K, ...) for the later vertices, from (L, ...) values at their links."""
        starts = np.flatnonzero(np.diff(self.links[:, 0], prepend=-1))
        sums = np.add.reduceat((linked.T * self.weights).T, starts) if len(starts) else linked
        return _as(sums, linked.dtype)

    def at_corners(self, values: np.ndarray) -> np.ndarray:
        """(F, 3, D) from values at the corners of the old faces, such as UVs."""
        found, changed = values[self.origins], self.kinds != KEPT
        found[changed] = _as(self.shares[changed] @ found[changed].astype(float), values.dtype)
        return found

    def edge_origins(self) -> np.ndarray:
        """(F, 3) the old corner that begins the edge on which each edge lies, or -1."""
        found, changed = 3 * self.origins[:, None] + np.arange(3), np.flatnonzero(self.kinds != KEPT)
        away = self.shares[changed] + self.shares[changed][:, [1, 2, 0]]
        on_edge = (away.min(2) < _ON_EDGE) & (self.kinds[changed] == SPLIT)[:, None]
        found[changed] = np.where(on_edge, 3 * self.origins[changed, None] + (away.argmin(2) + 1) % 3, -1)
        return found

    def regrouped(self, polygons: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which of the old mesh's polygons are whole, as (P,) bool, and the `outlines` of all the other faces.

        `polygons` is the number of each old face's. A new vertex between only two polygons is where the edit crossed
        a diagonal, and is left out of both.
        """
        sizes = np.bincount(polygons)
        whole = np.bincount(polygons[self.origins[self.kinds == KEPT]], minlength=len(sizes)) == sizes
        rest = np.flatnonzero((self.kinds != KEPT) | ~whole[polygons[self.origins]])
        numbers = None if self.polygons is None or not len(rest) else self.polygons[rest]
        corners, counts = outlines(replace(self, faces=self.faces[rest], polygons=numbers))
        corners, owner = 3 * rest[corners // 3] + corners % 3, np.arange(len(counts)).repeat(counts)
        vertex = self.faces.ravel()[corners]
        needed = (np.bincount(vertex)[vertex] != 2) | (vertex < len(self.kept))
        needed |= np.isin(vertex, vertex[np.bincount(owner, needed)[owner] < 3])
        return whole, corners[needed], np.bincount(owner[needed], minlength=len(counts))


def _as(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    return (values if dtype.kind == "f" else values.round()).astype(dtype)
