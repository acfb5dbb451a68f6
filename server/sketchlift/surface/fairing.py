"""Smoothing a closed mesh so that ripples go and creases stay. Lengths are in voxels."""

from typing import Literal

import numpy as np
import torch
import torch.nn.functional as F
from scipy.sparse import csr_matrix
from torch import Tensor

from ..wire.data import Mesh

# Quick only evens out the slivers of marching cubes, and crisp also flattens faces. Round then hides the seam along
# the outline, which would blunt the edges of a box.
Finish = Literal["quick", "crisp", "round"]

_CREASE = 0.3  # About the angle, in radians, above which two faces are not smoothed into each other.


def half_edges(mesh: Mesh) -> csr_matrix:
    """(V, V): for each edge from a row's vertex to a column's, 1 + the index in `faces.ravel()` where it starts."""
    ends = mesh.faces.ravel(), mesh.faces[:, [1, 2, 0]].ravel()
    return csr_matrix((np.arange(1, mesh.faces.size + 1, dtype=np.int32), ends), (len(mesh.vertices),) * 2)


class _Gather:
    """Row k of the answer is the mean of the rows that `index` names, from `starts[k]` to the next start."""

    def __init__(self, index: np.ndarray, starts: np.ndarray, device: torch.device) -> None:
        self.index, self.starts = (torch.as_tensor(each, dtype=torch.int32, device=device) for each in (index, starts))
        counts = np.diff(starts)
        self.shares = torch.as_tensor(np.repeat(1 / counts.clip(1).astype(np.float32), counts), device=device)

    def __call__(self, values: Tensor, shares: Tensor | None = None) -> Tensor:
        # Several times faster than a sparse product, for so few columns.
        shares = self.shares if shares is None else shares
        return F.embedding_bag(
            self.index, values, self.starts, mode="sum", per_sample_weights=shares, include_last_offset=True
        )


@torch.inference_mode()
def faired(mesh: Mesh, edges: csr_matrix, finish: Finish) -> Mesh:
    """`edges` are the mesh's `half_edges`."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    around, vertices = _Gather(edges.indices, edges.indptr, device), torch.tensor(mesh.vertices, device=device)
    # Taubin's two steps do not shrink thin parts.
    for step in (0.6, -0.62) * 4:
        vertices = vertices.lerp(around(vertices), step)
    if finish != "quick":
        of_faces = _Gather((edges.data - 1) // 3, edges.indptr, device)
        if finish == "round":
            vertices = _without_seam(vertices, mesh, around, of_faces)
        vertices = _flattened(vertices, mesh, edges, of_faces)
    return Mesh(vertices.cpu().numpy(), mesh.faces)


def _without_seam(vertices: Tensor, mesh: Mesh, around: _Gather, of_faces: _Gather) -> Tensor:
    """Front and back meet in a low, broad ridge along the outline. Smooth there, unless that would move things far."""
    normals, smooth = _unit(around(of_faces(_crosses(vertices, mesh)))), vertices
    for _ in range(30):
        smooth = around(smooth)
    rise = _dots(smooth - vertices, normals)
    # Less what the surroundings move too, so that a round thing does not shrink.
    broad = rise
    for _ in range(40):
        broad = around(broad)
    weight = torch.exp(-((normals[:, 2:] / 0.5).square().square() + (broad / 0.7).square().square()).clip(max=20))
    return vertices + normals * weight * (1.5 * (rise - broad)).clip(-0.7, 0.7)


def _flattened(vertices: Tensor, mesh: Mesh, edges: csr_matrix, of_faces: _Gather) -> Tensor:
    """Each face turns toward the like-facing ones around it, and the vertices move to agree."""
    count, device = len(mesh.faces), vertices.device
    # On a closed mesh the transpose has the same pattern, and holds each edge's twin.
    across = np.empty(3 * count, np.int32)
    across[edges.data - 1] = (edges.tocsc().data - 1) // 3
    triples = np.arange(0, 3 * count + 1, 3)
    beside, middle = _Gather(across, triples, device), _Gather(mesh.faces.ravel(), triples, device)
    normals = _unit(_crosses(vertices, mesh))
    for _ in range(3):
        likeness = _dots(normals.index_select(0, beside.index), normals.repeat_interleave(3, 0))
        weights = torch.exp((likeness.ravel() - 1) / _CREASE**2)
        for _ in range(5):
            normals = beside(normals, weights).add_(normals, alpha=0.3)
        normals = _unit(normals)
    facing = [of_faces(normals * normals[:, [axis]]) for axis in range(3)]
    for _ in range(7):
        pull = of_faces(normals * _dots(normals, middle(vertices)))
        vertices = vertices + 1.7 * (pull - torch.cat([_dots(row, vertices) for row in facing], 1))
    return vertices


def _crosses(vertices: Tensor, mesh: Mesh) -> Tensor:
    a, b, c = (vertices.index_select(0, torch.tensor(corner, device=vertices.device)) for corner in mesh.faces.T)
    return torch.linalg.cross(b - a, c - a)


def _dots(a: Tensor, b: Tensor) -> Tensor:
    return (a * b) @ a.new_ones(3, 1)


def _unit(vectors: Tensor) -> Tensor:
    return vectors * (_dots(vectors, vectors) + 1e-30).rsqrt()
