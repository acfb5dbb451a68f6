"""How a mesh's faces are joined."""

import numpy as np
from scipy.sparse import csr_matrix

from ..wire.data import Mesh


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
