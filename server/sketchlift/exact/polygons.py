"""A solid's triangles grouped into the polygons that a modeller would make."""

import numpy as np
from manifold3d import Manifold, Mesh64
from scipy.spatial import cKDTree

from ..geometry.topology import discs, pieces_of
from ..geometry.vectors import dots, face_crosses, unit
from ..wire.data import Mesh
from .model import edges_of, triangles_of

_SLIVER = 2e-5  # A feature this thin is only the rounding of a union.


def polygonal(manifold: Manifold) -> Mesh | None:
    """With no vertex in the middle of a flat face or of a straight edge. None if it is empty."""
    vertices, faces, groups = _grouped(manifold)
    merged = Manifold(Mesh64(vertices, faces.astype(np.uint64), face_id=groups.astype(np.uint64))).simplify(_SLIVER)
    vertices, faces, groups = _grouped(merged)
    if not len(faces):
        return None
    return Mesh(_apart(vertices, faces), faces.astype(np.int32), polygons=discs(faces, groups))


def with_triangles(mesh: Mesh, soft: Mesh) -> Mesh:
    """The union of a mesh of polygons and one of triangles, whose faces stay apart except where they are cut."""
    assert mesh.polygons is not None
    own = Manifold(Mesh64(mesh.vertices, mesh.faces.astype(np.uint64), face_id=mesh.polygons.astype(np.uint64)))
    both = (own + triangles_of(soft.vertices, soft.faces)).to_mesh64()
    vertices, faces, names = np.array(both.vert_properties), np.asarray(both.tri_verts, int), np.asarray(both.face_id)
    sides = edges_of(faces)[1]
    numbers = pieces_of(sides[names[sides[:, 0]] == names[sides[:, 1]]], len(faces))
    return Mesh(_apart(vertices, faces), faces.astype(np.int32), polygons=discs(faces, numbers))


def _apart(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Where forms touch along an edge, a reader that welds vertices would pinch the mesh. So they are drawn apart."""
    for vertex in np.unique(cKDTree(vertices, balanced_tree=False).query_pairs(_SLIVER / 4, output_type="ndarray")):
        inward = vertices[faces[(faces == vertex).any(1)]].mean((0, 1)) - vertices[vertex]
        vertices[vertex] += _SLIVER * unit(inward[None])[0]
    return vertices


def _grouped(manifold: Manifold) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Vertices, triangles, and a number for each connected set that is flat or was made as one polygon."""
    mesh = manifold.to_mesh64()
    vertices, faces = np.array(mesh.vert_properties), np.asarray(mesh.tri_verts, int).reshape(-1, 3)
    names, normals, sides = np.asarray(mesh.face_id), unit(face_crosses(vertices, faces)), edges_of(faces)[1]
    a, b = sides.T
    same = sides[(names[a] == names[b]) | (dots(normals[a], normals[b]) > 1 - 1e-10)]
    return vertices, faces, pieces_of(same, len(faces))
