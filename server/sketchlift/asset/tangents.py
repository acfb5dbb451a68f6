"""The tangent space in which a normal map is baked: that of MikkTSpace, which Blender and game engines work out."""

import numpy as np

from ..geometry.vectors import dots, summed, unit
from ..wire.data import Mesh
from .edges import corner_angles, shading


def distinct_corners(index: np.ndarray, uvs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Corners are alike if they have the same (F, 3) `index` and UV. Returns one of each kind, and each one's kind."""
    place = np.ascontiguousarray(uvs, np.float32).view(np.int64).ravel()
    order = np.lexsort((place, index.ravel()))
    begins = np.r_[True, (np.diff(index.ravel()[order]) != 0) | (np.diff(place[order]) != 0)]
    kind = np.empty(len(order), np.int32)
    kind[order] = np.cumsum(begins) - 1
    return order[begins], kind.reshape(-1, 3)


def tangents_of(mesh: Mesh, uvs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N, 3) unit vectors along u, one for each of the `distinct_corners`, and the (F, 3) one that each corner has."""
    normals, index = shading(mesh)
    first, kind = distinct_corners(index, uvs)
    sides, rises = mesh.vertices[mesh.faces[:, 1:]] - mesh.vertices[mesh.faces[:, :1]], uvs[:, 1:, 1] - uvs[:, :1, 1]
    along, normals = (sides[:, 0] * rises[:, 1:] - sides[:, 1] * rises[:, :1]).repeat(3, 0), normals[index.ravel()]
    along = unit(along - normals * dots(along, normals)[:, None]) * corner_angles(mesh).reshape(-1, 1)
    tangents = unit(summed(kind.ravel(), along))
    lost = dots(tangents, tangents) < 0.99
    tangents[lost] = unit(np.cross(normals[first[lost]], [0.36, 0.48, 0.8]))
    return tangents, kind
