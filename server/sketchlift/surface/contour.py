"""A field's zero level as a closed mesh, by marching cubes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components
from skimage.measure import marching_cubes

from ..geometry.topology import faces_across, half_edges, unpaired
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


def contoured(volume: Volume) -> Contour:
    """The volume must be sealed."""
    if volume.values.max() <= 0:
        raise InputError("The drawing gives no solid: it needs more lines.")
    values = volume.values
    while True:
        vertices, faces, _, _ = marching_cubes(values, 0, gradient_direction="ascent", mask=_crossed_cubes(values))
        mesh = Mesh(np.ascontiguousarray(vertices), np.ascontiguousarray(faces))
        edges = half_edges(mesh)
        if not len(faulty := unpaired(edges, mesh)):
            break
        # Two cubes can read the face between them differently, when its diagonals have opposite signs. So fill it.
        cells = (vertices[faulty].astype(int)[:, None] + list(np.ndindex(2, 2, 2))).reshape(-1, 3)
        values, where = values.copy(), tuple(cells.clip(1, np.array(values.shape) - 2).T)
        values[where] = np.abs(values[where]) + 0.1
    count, piece = connected_components(edges, connection="strong")
    if count > 1:
        mesh = _without_crumbs(mesh, piece)
        edges = half_edges(mesh)
    return Contour(volume, Mesh((volume.origin + volume.voxel * mesh.vertices).astype(np.float32), mesh.faces), edges)


def _crossed_cubes(values: np.ndarray) -> np.ndarray:
    """A bool at the highest corner of each cube that has corners on both sides."""
    some = (values > 0).ravel()
    every = some.copy()
    for stride in some.reshape(values.shape).strides:
        some[stride:] |= some[:-stride]
        every[stride:] &= every[:-stride]
    return (some ^ every).reshape(values.shape)


def _without_crumbs(mesh: Mesh, piece: np.ndarray) -> Mesh:
    """Drop specks, and bubbles inside the solid, whose volume is negative."""
    vertices = mesh.vertices.astype(float)
    cones = dots(vertices.take(mesh.faces[:, 0], 0), face_crosses(vertices, mesh.faces))
    volumes = np.bincount(piece[mesh.faces[:, 0]], cones) / 6
    keep = (volumes >= min(_SMALLEST_PIECE, volumes.max()))[piece]
    renumber = (np.cumsum(keep) - 1).astype(np.int32)
    return Mesh(mesh.vertices[keep], renumber[mesh.faces[keep[mesh.faces[:, 0]]]])
