"""Smoothing a closed mesh so that ripples go and creases stay. Lengths are in voxels."""

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix

from ..wire.data import Mesh
from .vectors import dots, face_crosses, unit

_CREASE = 0.3  # About the angle, in radians, above which two faces are not smoothed into each other.


def neighbours(mesh: Mesh) -> csr_matrix:
    """(V, V) ones for the edges. On a closed mesh each occurs once in each direction."""
    return _linking(mesh.faces.ravel(), np.roll(mesh.faces, -1, 1).ravel(), (len(mesh.vertices),) * 2)


def faired(mesh: Mesh) -> Mesh:
    # Taubin's two steps even out the slivers of marching cubes without shrinking thin parts.
    average, vertices = _averaging(neighbours(mesh)), mesh.vertices.astype(np.float32)
    for step in (0.6, -0.62) * 4:
        vertices = vertices + step * (average @ vertices - vertices)

    vertices = _without_seam(vertices, mesh.faces, average)

    # Then each face turns toward the like-facing ones around it, and the vertices move to agree.
    normals, across = unit(face_crosses(vertices, mesh.faces)), _faces_across(mesh.faces)
    count = len(normals)
    for _ in range(4):
        likeness = np.einsum("ijk,ik->ij", normals.take(across, 0), normals)
        weights = np.exp((likeness - 1) / _CREASE**2)
        blend = csr_matrix((weights.ravel(), across.ravel(), np.arange(0, 3 * count + 1, 3)), (count, count))
        for _ in range(4):
            normals = unit(blend @ normals + 0.3 * normals)
    corners = _linking(np.repeat(np.arange(count), 3), mesh.faces.ravel(), (count, len(vertices)))
    to_faces, to_vertices = corners / np.float32(3), _averaging(corners.T.tocsr())
    facing = (to_vertices @ (normals[:, :, None] * normals[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)
    for _ in range(10):
        pull = to_vertices @ (normals * dots(normals, to_faces @ vertices)[:, None])
        vertices += 1.5 * (pull - np.einsum("ijk,ik->ij", facing, vertices))
    return Mesh(vertices, mesh.faces)


def _without_seam(vertices: np.ndarray, faces: np.ndarray, average: csr_matrix) -> np.ndarray:
    """Front and back meet in a low, broad ridge along the outline. Smooth there, unless that would move things far."""
    areas = face_crosses(vertices, faces)
    normals = np.stack([np.bincount(faces.ravel(), np.repeat(axis, 3)) for axis in areas.T], 1).astype(np.float32)
    normals, smooth = unit(average @ unit(normals)), vertices
    for _ in range(40):
        smooth = average @ smooth
    rise = dots(smooth - vertices, normals)
    # Less what the surroundings move too, so that a round thing does not shrink.
    around = rise
    for _ in range(60):
        around = average @ around
    weight = np.exp(-((normals[:, 2] / 0.5) ** 4) - (around / 0.9) ** 4)
    return vertices + normals * (weight * (1.5 * (rise - around)).clip(-0.7, 0.7))[:, None]


def _faces_across(faces: np.ndarray) -> np.ndarray:
    """(F, 3) the face on the other side of each edge."""
    tails, heads = faces.ravel().astype(np.int64), np.roll(faces, -1, 1).ravel()
    pairs = np.argsort(np.minimum(tails, heads) << 32 | np.maximum(tails, heads)).reshape(-1, 2)
    across = np.empty(faces.size, np.int32)
    across[pairs] = pairs[:, ::-1] // 3
    return across.reshape(-1, 3)


def _linking(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, ...]) -> csr_matrix:
    return coo_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape).tocsr()


def _averaging(links: csr_matrix) -> csr_matrix:
    counts = np.diff(links.indptr)
    return csr_matrix((np.repeat(1 / counts, counts).astype(np.float32), links.indices, links.indptr), links.shape)
