"""A field to a closed, smooth mesh."""

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix
from scipy.sparse.csgraph import connected_components
from skimage.measure import marching_cubes

from ..wire.data import Mesh
from ..wire.errors import InputError
from .vectors import dots
from .volume import Volume

_SMALLEST_PIECE = 6  # In voxels.


def mesh_from(volume: Volume) -> Mesh:
    """The volume must be sealed."""
    if volume.values.max() <= 0:
        raise InputError("The drawing gives no solid: it needs more lines.")
    vertices, faces, _, _ = marching_cubes(volume.values, 0, gradient_direction="ascent")
    mesh = _faired(_without_crumbs(Mesh(vertices, faces)))
    return Mesh(volume.origin + volume.voxel * mesh.vertices, mesh.faces)


def _neighbours(mesh: Mesh) -> csr_matrix:
    """On a closed mesh each edge occurs once in each direction."""
    edges = (mesh.faces.ravel(), np.roll(mesh.faces, -1, 1).ravel())
    return coo_matrix((np.ones(mesh.faces.size, np.float32), edges), shape=(len(mesh.vertices),) * 2).tocsr()


def _without_crumbs(mesh: Mesh) -> Mesh:
    """Drop specks, and bubbles inside the solid, whose volume is negative."""
    piece = connected_components(_neighbours(mesh), directed=False)[1]
    a, b, c = mesh.vertices.astype(float)[mesh.faces.T]
    volumes = np.bincount(piece[mesh.faces[:, 0]], dots(a, np.cross(b, c))) / 6
    keep = (volumes >= min(_SMALLEST_PIECE, volumes.max()))[piece]
    renumber = (np.cumsum(keep) - 1).astype(np.int32)
    return Mesh(mesh.vertices[keep], renumber[mesh.faces[keep[mesh.faces[:, 0]]]])


def _faired(mesh: Mesh) -> Mesh:
    """Taubin's smoothing, which evens out slivers and ripples without shrinking thin parts."""
    average = _neighbours(mesh)
    average.data /= np.repeat(average.sum(1).A1, np.diff(average.indptr))
    vertices = mesh.vertices
    for step in (0.6, -0.62) * 5:
        vertices = vertices + step * (average @ vertices - vertices)
    return Mesh(vertices, mesh.faces)
