"""Whether a mesh that was fitted to the main drawing's lines has the outlines that it should."""

import numpy as np

from ..geometry.planes import signed_distance
from ..geometry.triangles import NOTHING, depths
from ..views.network import MAP_SIZE, PIXEL
from ..wire.data import Mesh
from .first_pass import FirstPass

_SLACK, _MOST_ASTRAY = 0.045, 0.01


def astray(vertices: np.ndarray, faces: np.ndarray, outline: np.ndarray, slack: float) -> float:
    """The share of an outline's area that a mesh on its canvas misses, or passes, by more than the `slack`."""
    own = PIXEL * signed_distance(depths(vertices, faces, MAP_SIZE)[0] > NOTHING)
    return float(((outline > 0) & (own < -slack) | (own > 0) & (outline < -slack)).sum() / max((outline > 0).sum(), 1))


def shows_the_others(mesh: Mesh, first: FirstPass) -> bool:
    """The mesh is in the canvas frame. Its distance from the viewer does not count."""
    z = mesh.vertices[:, 2]
    vertices = mesh.vertices - [0, 0, (z.min() + z.max()) / 2]
    return all(
        astray(vertices @ other.camera.T, mesh.faces, seen.visible.outline, _SLACK) <= _MOST_ASTRAY
        for other, seen in first.others
    )
