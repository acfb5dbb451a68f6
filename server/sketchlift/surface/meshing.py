"""A field to a closed, smooth mesh."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from skimage.measure import marching_cubes

from ..geometry.vectors import dots, face_crosses
from ..geometry.volume import Volume
from ..wire.data import Mesh
from ..wire.errors import InputError
from .fairing import Finish, faired, half_edges

_SMALLEST_PIECE = 25  # In voxels.


def mesh_from(volume: Volume, finish: Finish) -> Mesh:
    """The volume must be sealed."""
    if volume.values.max() <= 0:
        raise InputError("The drawing gives no solid: it needs more lines.")
    vertices, faces, _, _ = marching_cubes(volume.values, 0, gradient_direction="ascent")
    mesh = Mesh(np.ascontiguousarray(vertices), np.ascontiguousarray(faces))
    edges = half_edges(mesh)
    count, piece = connected_components(edges, connection="strong")
    if count > 1:
        mesh = _without_crumbs(mesh, piece)
        edges = half_edges(mesh)
    return Mesh(volume.origin + volume.voxel * faired(mesh, edges, finish).vertices, mesh.faces)


def _without_crumbs(mesh: Mesh, piece: np.ndarray) -> Mesh:
    """Drop specks, and bubbles inside the solid, whose volume is negative."""
    vertices = mesh.vertices.astype(float)
    cones = dots(vertices.take(mesh.faces[:, 0], 0), face_crosses(vertices, mesh.faces))
    volumes = np.bincount(piece[mesh.faces[:, 0]], cones) / 6
    keep = (volumes >= min(_SMALLEST_PIECE, volumes.max()))[piece]
    renumber = (np.cumsum(keep) - 1).astype(np.int32)
    return Mesh(mesh.vertices[keep], renumber[mesh.faces[keep[mesh.faces[:, 0]]]])
