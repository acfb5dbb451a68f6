"""Standing the result on the ground, facing forward."""

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from ..exact.lens import Lens, lens_of
from ..geometry.frames import similarity
from ..geometry.vectors import corners, face_crosses
from ..sketch.intent import perspective_of
from ..sketch.normalise import Sketch
from ..solid.first_pass import FirstPass
from ..wire.data import Mesh, transformed

_NEVER_AT_REST = ("airplane", "bird", "fish", "gun", "human", "tool")
_MOST_TILT = np.radians(14)


def to_upright(mesh: Mesh, lens: Lens | None, first: FirstPass, sketch: Sketch) -> np.ndarray:
    """The (4, 4) matrix from the canvas frame to the upright frame, in the drawing's own unit.

    An exact mesh has its own `lens`, whose perspective is undone. So is that of the artist's view, if it is known.
    """
    scale = sketch.to_sketch_frame[0, 0]
    if lens:
        to_object = np.linalg.inv(lens.matrix)
    else:
        to_object = np.linalg.inv(lens_of(first.camera, perspective_of(sketch)).matrix)
        if first.category not in _NEVER_AT_REST:
            few = mesh.vertices[:: len(mesh.vertices) // 1500 + 1]
            to_object = similarity(_settled(transformed(few, to_object)), np.zeros(3)) @ to_object
    low, high = corners(transformed(mesh.vertices, to_object)) * scale
    foot = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])
    return similarity(np.eye(3) * scale, -foot) @ to_object


def _settled(points: np.ndarray) -> np.ndarray:
    """The small rotation that rests a nearly upright shape on its feet, if it has a broad footing."""
    hull = ConvexHull(points, qhull_options="QJ")
    areas, normals = np.linalg.norm(face_crosses(points, hull.simplices), axis=1) / 2, hull.equations[:, :3]
    under = normals[:, 1] < -np.cos(_MOST_TILT)
    if areas[under].sum() < 0.2 * np.ptp(points[:, 0]) * np.ptp(points[:, 2]):
        return np.eye(3)
    return Rotation.align_vectors([[0, -1, 0]], [areas[under] @ normals[under]])[0].as_matrix()
