"""A field's zero level as a closed mesh, by marching cubes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from ..geometry.marching import marching_cubes
from ..geometry.topology import faces_across, half_edges
from ..geometry.vectors import dots, face_crosses
from ..geometry.volume import Volume
from ..wire.data import Mesh
from ..wire.errors import InputError

_SMALLEST_PIECE = 25  # In voxels.


@dataclass(frozen=True)
class Contour:
    """The `mesh` of a `volume`, with its `half_edges`. It does not cut itself, and its edges are about a voxel long."""

    volume: Volume
    mesh: Mesh
    edges: csr_matrix

    @cached_property
    def across(self) -> np.ndarray:
        return faces_across(self.edges)


def contoured(volume: Volume, clear: float = 0.005) -> Contour:
    """The volume must be sealed. Vertices keep the share `clear` of their edges away from its voxels."""
    mesh = Mesh(*marching_cubes(volume, clear))
    if not len(mesh.faces):
        raise InputError("The drawing gives no solid: it needs more lines.")
    edges = half_edges(mesh)
    count, piece = connected_components(edges, connection="strong")
    if count > 1:
        mesh = _without_crumbs(mesh, piece, _SMALLEST_PIECE * volume.voxel**3)
        edges = half_edges(mesh)
    return Contour(volume, mesh, edges)


def _without_crumbs(mesh: Mesh, piece: np.ndarray, least: float) -> Mesh:
    """Drop specks, and bubbles inside the solid, whose volume is negative."""
    vertices = mesh.vertices.astype(float)
    cones = dots(vertices.take(mesh.faces[:, 0], 0), face_crosses(vertices, mesh.faces))
    volumes = np.bincount(piece[mesh.faces[:, 0]], cones) / 6
    keep = (volumes >= min(least, volumes.max()))[piece]
    renumber = (np.cumsum(keep) - 1).astype(np.int32)
    return Mesh(mesh.vertices[keep], renumber[mesh.faces[keep[mesh.faces[:, 0]]]])
