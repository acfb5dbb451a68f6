"""The first, quick part of making a mesh lighter.

`fast_simplification` is ten times as quick as decimation.py, but it may pinch or fold a surface. So its collapses are
taken as a proposal, and those around a pinch are undone.
"""

from collections.abc import Callable

import fast_simplification
import numpy as np

from ..geometry.crossings import crossing
from ..geometry.topology import groups, opposite
from ..geometry.vectors import dots, face_crosses, summed, unit
from ..solid.mirror import Mirror
from ..wire.data import Mesh

Watch = Callable[[np.ndarray, np.ndarray], np.ndarray]  # From vertices and faces, those faces that must not cross.

_MOST_REPAIRS = 12
CLEAR = 1e-3  # Of the mirror, on the canvas.
_FOLD = -0.8  # The cosine between two faces that lie back to back.


class Roughing:
    """Toward so many faces. The mesh is closed, but for a `seam` (V,) of vertices in the `mirror` below it."""

    def __init__(self, mesh: Mesh, seam: np.ndarray, mirror: Mirror | None, count: int) -> None:
        self._mesh, self._seam, self._root = mesh, seam, np.arange(len(seam))
        self._places = mesh.vertices.astype(float)
        if len(mesh.faces) <= count:
            return
        vertices, _, collapses = fast_simplification.simplify(
            self._places, mesh.faces, target_count=count, return_collapses=True
        )
        root = self._root.copy()
        root[collapses[:, 1]] = collapses[:, 0]
        while (root != (above := root.take(root))).any():
            root = above
        a, b, c = merged = root.take(mesh.faces.T)
        left = np.flatnonzero((a != b) & (b != c) & (c != a))
        used, faces = np.unique(merged.T[left], return_inverse=True)
        if len(used) == len(vertices):
            vertices = _unfolded(vertices, faces.reshape(-1, 3), face_crosses(mesh.vertices, mesh.faces[left]))
            if mirror:
                heights = mirror.height(vertices)
                vertices += np.where(seam[used], -heights, (CLEAR - heights).clip(0))[:, None] * mirror.normal
            self._root, self._places[used] = root, vertices

    def result(self, watched: Watch) -> tuple[Mesh, np.ndarray]:
        """With its seam. At worst it is the mesh itself."""
        mesh, own = self._mesh, np.arange(len(self._seam))
        for _ in range(_MOST_REPAIRS):
            merged = np.bincount(self._root, minlength=len(own))
            roots = np.flatnonzero(merged)
            faces = proper((np.cumsum(merged > 0, dtype=np.int32) - 1).take(self._root).take(mesh.faces))
            vertices = np.where(merged[roots, None] > 1, self._places[roots], mesh.vertices[roots])
            guilty = np.zeros(len(own), bool)
            guilty[roots] = _faults(vertices, faces, self._seam[roots], watched)
            if guilty.any() and not (guilty & (merged > 1)).any():  # Then their neighbours are to blame.
                guilty[self._root[mesh.faces[guilty[mesh.faces].any(1)]]] = True
            guilty &= merged > 1
            if not guilty.any():
                return Mesh(vertices, faces), self._seam[roots]
            self._root = np.where(guilty.take(self._root), own, self._root)
        return mesh, self._seam


def proper(faces: np.ndarray) -> np.ndarray:
    """Those that have three different corners."""
    a, b, c = faces.T
    return faces.compress((a != b) & (b != c) & (c != a), 0)


def _unfolded(vertices: np.ndarray, faces: np.ndarray, outward: np.ndarray) -> np.ndarray:
    """The corners of a face that has been turned from (F, 3) `outward` onto its neighbour move toward their middles."""
    beside = opposite(faces) // 3
    for _ in range(4):
        normals = unit(face_crosses(vertices, faces))
        folded = (dots(normals.repeat(3, 0), normals.take(beside, 0)) < _FOLD).reshape(-1, 3).any(1)
        if not len(moving := np.unique(faces[folded & (dots(normals, outward) < 0)])):
            break
        around = summed(faces.ravel(), vertices[faces[:, [1, 2, 0]].ravel()]) / np.bincount(faces.ravel())[:, None]
        vertices[moving] = (vertices[moving] + around[moving]) / 2
    return vertices


def _faults(vertices: np.ndarray, faces: np.ndarray, seam: np.ndarray, watched: Watch) -> np.ndarray:
    """(V,) bool: where the surface is pinched, torn or cut."""
    tails, heads, other = faces.ravel(), faces[:, [1, 2, 0]].ravel(), opposite(faces)
    own = np.arange(len(other))
    border = other == own
    bad = (other[other] != own) | (border != (seam[tails] & seam[heads])) | (~border & (tails[other] != heads))
    # The corners at a sound vertex make one fan.
    fan = groups(np.where(border, own, other - other % 3 + (other + 1) % 3)[:, None])
    vertex_of = np.zeros(fan.max(initial=-1) + 1, int)
    vertex_of[fan] = tails
    faults = np.bincount(vertex_of, minlength=len(vertices)) != 1
    faults[faces[np.flatnonzero(bad) // 3]] = True
    if len(among := watched(vertices, faces)):
        faults[faces[crossing(vertices, faces, among)]] = True
    return faults
