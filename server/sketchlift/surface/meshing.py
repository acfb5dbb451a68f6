"""A field to a closed, smooth mesh."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from skimage.measure import marching_cubes

from ..geometry.topology import half_edges, unpaired
from ..geometry.vectors import dots, face_crosses
from ..geometry.volume import Volume
from ..wire.data import Mesh
from ..wire.errors import InputError
from .fairing import Finish, faired
from .untangling import untangled

_SMALLEST_PIECE = 25  # In voxels.


def mesh_from(volume: Volume, finish: Finish) -> Mesh:
    """The volume must be sealed."""
    raw = contoured(volume)
    return untangled(faired(raw, volume.voxel, finish), raw, volume)


def contoured(volume: Volume) -> Mesh:
    """Marching cubes. The volume must be sealed."""
    if volume.values.max() <= 0:
        raise InputError("The drawing gives no solid: it needs more lines.")
    values = volume.values
    while True:
        vertices, faces, _, _ = marching_cubes(values, 0, gradient_direction="ascent")
        mesh = Mesh(np.ascontiguousarray(vertices), np.ascontiguousarray(faces))
        edges = half_edges(mesh)
        if not len(faulty := unpaired(edges, mesh)):
            break
        # Two cubes can read the face between them differently, when its diagonals have opposite signs. So fill it.
        cells = (vertices[faulty].astype(int)[:, None] + list(np.ndindex(2, 2, 2))).reshape(-1, 3)
        values, where = values.copy(), tuple(cells.clip(1, np.array(values.shape) - 2).T)
        values[where] = np.abs(values[where]) + 0.1
    count, piece = connected_components(edges, connection="strong")
    mesh = _without_crumbs(mesh, piece) if count > 1 else mesh
    return Mesh((volume.origin + volume.voxel * mesh.vertices).astype(np.float32), mesh.faces)


def _without_crumbs(mesh: Mesh, piece: np.ndarray) -> Mesh:
    """Drop specks, and bubbles inside the solid, whose volume is negative."""
    vertices = mesh.vertices.astype(float)
    cones = dots(vertices.take(mesh.faces[:, 0], 0), face_crosses(vertices, mesh.faces))
    volumes = np.bincount(piece[mesh.faces[:, 0]], cones) / 6
    keep = (volumes >= min(_SMALLEST_PIECE, volumes.max()))[piece]
    renumber = (np.cumsum(keep) - 1).astype(np.int32)
    return Mesh(mesh.vertices[keep], renumber[mesh.faces[keep[mesh.faces[:, 0]]]])
