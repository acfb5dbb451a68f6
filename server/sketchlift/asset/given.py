"""A mesh that a client has remeshed, and sends back to be painted."""

import numpy as np

from ..geometry.topology import opposite
from ..wire.data import MOST_POINTS, Mesh
from ..wire.errors import InputError

_FURTHEST = 8  # From the canvas's middle.


def on_canvas(mesh: Mesh, back: np.ndarray) -> Mesh:
    """`back` (4, 4) scales and moves the canvas frame to the mesh's own."""
    vertices, faces, polygons = mesh.vertices, mesh.faces, mesh.polygons
    numbers = [faces] if polygons is None else [faces, polygons]
    if vertices.shape[1:] != (3,) or faces.shape[1:] != (3,) or any(each.dtype.kind == "f" for each in numbers):
        raise InputError("A mesh needs vertices of shape (V, 3), and whole numbers of shape (F, 3) for its faces.")
    if not 4 <= len(faces) <= MOST_POINTS or not np.array_equal(np.unique(faces), np.arange(len(vertices))):
        raise InputError(f"A mesh needs from 4 to {MOST_POINTS:,} faces, which use all its vertices and no others.")
    if polygons is not None and polygons.shape != (len(faces),):
        raise InputError("A mesh needs one polygon's number for each face.")
    vertices, faces = (vertices - back[:3, 3]) / back[0, 0], faces.astype(np.int32)
    if not (np.abs(vertices) < _FURTHEST).all() or (opposite(faces) == np.arange(faces.size)).any():
        raise InputError("The mesh must be closed, and lie where the result that it stands for does.")
    return Mesh(vertices, faces, polygons=None if polygons is None else np.unique(polygons, return_inverse=True)[1])
