"""A solid's triangles grouped into the polygons that a modeller would make."""

import numpy as np
from manifold3d import Manifold, Mesh64
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from ..geometry.vectors import dots, face_crosses, unit
from ..wire.data import Mesh
from .model import edges_of

_SLIVER = 2e-5  # A feature this thin is only the rounding of a union.


def polygonal(manifold: Manifold) -> Mesh | None:
    """With no vertex in the middle of a flat face or of a straight edge. None if it is empty."""
    vertices, faces, groups = _grouped(manifold)
    merged = Manifold(Mesh64(vertices, faces.astype(np.uint64), face_id=groups.astype(np.uint64))).simplify(_SLIVER)
    vertices, faces, groups = _grouped(merged)
    if not len(faces):
        return None
    # Where forms touch along an edge, a reader that welds vertices would pinch the mesh. So they are drawn apart.
    for vertex in np.unique(cKDTree(vertices).query_pairs(_SLIVER / 4, output_type="ndarray")):
        inward = vertices[faces[(faces == vertex).any(1)]].mean((0, 1)) - vertices[vertex]
        vertices[vertex] += _SLIVER * unit(inward[None])[0]
    return Mesh(vertices, faces.astype(np.int32), polygons=_discs(faces, groups))


def _grouped(manifold: Manifold) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Vertices, triangles, and a number for each connected set that is flat or was made as one polygon."""
    mesh = manifold.to_mesh64()
    vertices, faces = np.array(mesh.vert_properties), np.asarray(mesh.tri_verts, int).reshape(-1, 3)
    names, normals, sides = np.asarray(mesh.face_id), unit(face_crosses(vertices, faces)), edges_of(faces)[1]
    a, b = sides.T
    same = sides[(names[a] == names[b]) | (dots(normals[a], normals[b]) > 1 - 1e-10)]
    return vertices, faces, connected_components(coo_matrix((np.ones(len(same)), same.T), (len(faces),) * 2), False)[1]


def _discs(faces: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A group that has a hole is split. Each disc grows by triangles that bring it a new vertex, so it never closes."""
    corners = np.bincount(np.unique(groups[:, None].astype(np.int64) << 32 | faces) >> 32)
    polygons, count = groups.astype(np.int32), len(corners)
    for group in np.flatnonzero(corners != np.bincount(groups) + 2):
        members = dict(zip(np.flatnonzero(groups == group).tolist(), faces[groups == group].tolist()))
        beyond = {(t[k], t[k - 1]): (face, t[k - 2]) for face, t in members.items() for k in range(3)}
        while members:
            face, (a, b, c) = members.popitem()
            polygons[face], used, rim = count, {a, b, c}, [(a, b), (b, c), (c, a)]
            for start, stop in rim:
                face, apex = beyond.get((start, stop), (-1, -1))
                if face in members and apex not in used:
                    del members[face]
                    polygons[face] = count
                    used.add(apex)
                    rim += [(start, apex), (apex, stop)]
            count += 1
    return np.unique(polygons, return_inverse=True)[1].astype(np.int32)
