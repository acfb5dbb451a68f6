"""Smoothing and relief can push a mesh through itself. Marching cubes does not, so there it goes back toward that."""

import numpy as np

from ..geometry.crossings import crossing
from ..geometry.vectors import dots, face_crosses, unit
from ..wire.data import Mesh
from .contour import Contour

_CLEAR = 0.8  # In voxels.
_FOLDED = -0.2  # The cosine between two faces: well past the edge of a box.
_ROUNDS = 30


def untangled(mesh: Mesh, contour: Contour, warps: np.ndarray | float = 0) -> Mesh:
    """`mesh` is the contour's, with its vertices moved by a voxel or two, and by smooth (V, 3) `warps`."""
    vertices, faces = mesh.vertices - warps, mesh.faces
    raw, volume, edges = contour.mesh, contour.volume, contour.edges
    a, b, c = (vertices.take(corner, 0) for corner in faces.T)
    centres, normals = (a + b + c) / 3, unit(face_crosses(mesh.vertices, faces))
    cells = np.ravel_multi_index(volume.cells(centres), volume.values.shape)

    # Only a fold, or a face that has little room on one side, can cut another.
    suspect = np.logical_or.reduce([dots(normals, normals.take(beyond, 0)) < _FOLDED for beyond in contour.across.T])
    some, step = centres[::2], (_CLEAR * volume.voxel) * normals[::2]  # A cell holds several faces.
    behind, before = volume.at(np.stack([some - step, some + step]))
    suspect[::2] |= (behind < 0) | (before > 0)
    spots, visits = centres[suspect], np.zeros(len(vertices), int)
    for _ in range(_ROUNDS):
        cut = np.unique(faces[crossing(vertices + warps, faces, np.flatnonzero(volume.around(spots).ravel()[cells]))])
        if not len(cut):
            break
        # Half way at first, which keeps most of a crease; then all the way; then with the neighbours too.
        visits[cut] += 1
        cut = np.union1d(cut, edges[cut[visits[cut] > 2]].indices)
        spots = vertices[cut]
        vertices[cut] += (raw.vertices[cut] - vertices[cut]) * np.where(visits[cut] == 1, 0.5, 1)[:, None]
        spots = np.concatenate([spots, vertices[cut]])
    return Mesh(vertices + warps, faces)
