"""How a mesh's faces are joined. Corner 3f + k begins the edge to face f's next corner."""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from ..wire.data import Mesh


def touching(faces: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The faces that have any of the vertices that the (V,) bool has `chosen`."""
    a, b, c = chosen.take(faces).T
    return faces.compress(a | b | c, 0)


def half_edges(mesh: Mesh) -> csr_matrix:
    """(V, V): for each edge from a row's vertex to a column's, 1 + the index in `faces.ravel()` where it starts."""
    ends = mesh.faces.ravel(), mesh.faces[:, [1, 2, 0]].ravel()
    return csr_matrix((np.arange(1, mesh.faces.size + 1, dtype=np.int32), ends), (len(mesh.vertices),) * 2)


def faces_across(edges: csr_matrix) -> np.ndarray:
    """(F, 3) the face beyond each edge, from a closed mesh's `half_edges`."""
    # The transpose has the same pattern, and holds each edge's twin.
    across = np.empty(edges.nnz, np.int32)
    across[edges.data - 1] = (edges.tocsc().data - 1) // 3
    return across.reshape(-1, 3)


def unpaired(edges: csr_matrix, mesh: Mesh) -> np.ndarray:
    """The vertices of edges that are not used exactly once each way. `edges` are the mesh's `half_edges`."""
    if edges.nnz == mesh.faces.size and np.array_equal(edges.indices, edges.tocsc().indices):
        return np.zeros(0, int)
    uses = csr_matrix((np.ones(mesh.faces.size), (mesh.faces.ravel(), mesh.faces[:, [1, 2, 0]].ravel())), edges.shape)
    return np.unique(((uses > 1) + (uses != uses.T)).nonzero())


def opposite(faces: np.ndarray) -> np.ndarray:
    """(3F,) the corner that begins the same edge in the other face, or the corner itself at a border."""
    tails, heads = faces.ravel().astype(np.int64), faces[:, [1, 2, 0]].ravel().astype(np.int64)
    keys = np.minimum(tails, heads) << 32 | np.maximum(tails, heads)
    order, other = np.argsort(keys), np.arange(len(keys))
    pairs = np.flatnonzero(np.diff(keys[order]) == 0)
    other[order[pairs]], other[order[pairs + 1]] = order[pairs + 1], order[pairs]
    return other


def groups(links: np.ndarray) -> np.ndarray:
    """(N,) a number for each connected group of N things, of which each is linked to the (N, K) others."""
    count, each = links.shape
    graph = csr_matrix((np.ones(links.size), links.ravel(), np.arange(0, links.size + 1, each)), (count, count))
    return connected_components(graph, directed=False)[1]


def pieces_of(cells: np.ndarray, count: int) -> np.ndarray:
    """(count,) a number for each group of vertices that (N, 2) edges or (N, 3) faces connect."""
    links = cells[:, :-1].ravel(), cells[:, 1:].ravel()
    return connected_components(csr_matrix((np.ones(len(links[0])), links), (count, count)), directed=False)[1]


def discs(faces: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """A group that has a hole is split. Each disc grows by triangles that bring it a new vertex, so it never closes."""
    corners = np.bincount(np.unique(numbers[:, None].astype(np.int64) << 32 | faces) >> 32)
    polygons, count = numbers.astype(np.int32), len(corners)
    for group in np.flatnonzero(corners != np.bincount(numbers) + 2):
        members = dict(zip(np.flatnonzero(numbers == group).tolist(), faces[numbers == group].tolist()))
        beyond = {(t[k], t[k - 1]): (face, t[k - 2]) for face, t in members.items() for k in range(3)}
        while members:
            face, (a, b, c) = members.popitem()
            polygons[face], used, rim = count, {a, b, c}, [(a, b), (b, c), (c, a)]
            for start, stop in rim:
                face, apex = beyond.get((start, stop), (-1, -1))
                if face in members and apex not in used:
                    del members[face]
                    polygons[face] = count
                    used.add(apex)
                    rim += [(start, apex), (apex, stop)]
            count += 1
    return np.unique(polygons, return_inverse=True)[1].astype(np.int32)
