"""A field to a closed, smooth mesh."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from skimage.measure import marching_cubes

from ..wire.data import Mesh
from ..wire.errors import InputError
from .fairing import faired, neighbours
from .vectors import dots
from .volume import Volume

_SMALLEST_PIECE = 25  # In voxels.


def mesh_from(volume: Volume) -> Mesh:
    """The volume must be sealed."""
    if volume.values.max() <= 0:
        raise InputError("The drawing gives no solid: it needs more lines.")
    vertices, faces, _, _ = marching_cubes(volume.values, 0, gradient_direction="ascent")
    mesh = faired(_without_crumbs(Mesh(vertices, faces)))
    return Mesh(volume.origin + volume.voxel * mesh.vertices, mesh.faces)


def _without_crumbs(mesh: Mesh) -> Mesh:
    """Drop specks, and bubbles inside the solid, whose volume is negative."""
    piece = connected_components(neighbours(mesh), directed=False)[1]
    a, b, c = mesh.vertices.astype(float)[mesh.faces.T]
    volumes = np.bincount(piece[mesh.faces[:, 0]], dots(a, np.cross(b, c))) / 6
    keep = (volumes >= min(_SMALLEST_PIECE, volumes.max()))[piece]
    renumber = (np.cumsum(keep) - 1).astype(np.int32)
    return Mesh(mesh.vertices[keep], renumber[mesh.faces[keep[mesh.faces[:, 0]]]])
