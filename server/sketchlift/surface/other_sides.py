"""The drawn sides of a mesh, where there are several drawings."""

import numpy as np

from ..geometry.planes import grown, sampled, shrunk
from ..geometry.vectors import unit
from ..wire.data import Mesh
from .drawn import DrawnSide

_SQUARELY = (0.75, 0.55)  # Cosines between which a surface passes from one drawing to the next.
_STEP = 0.12


def engraved_all_round(drawn: DrawnSide, mesh: Mesh) -> Mesh:
    """Each drawing gives its relief to what no earlier one faces. So an eye in profile makes no second eye."""
    vertices, free = drawn.engraved(mesh).vertices, np.ones(len(mesh.vertices), np.float32)
    last, seen = drawn, vertices
    for other, first in drawn.first.others:
        facing = unit(sampled(last.first.normal, seen).T)[:, 2] * last.shows(seen)
        free *= ((facing - _SQUARELY[0]) / (_SQUARELY[1] - _SQUARELY[0])).clip(0, 1)
        camera = other.camera.astype(np.float32)
        last, seen = DrawnSide(other.ink, first), vertices @ camera.T
        # Beside a step, a line is the outline of the nearer part, which is seldom just where this drawing has it.
        front = first.visible.front
        calm = (2 - sampled(grown(front, 9) - shrunk(front, 9), seen) / _STEP).clip(0, 1)
        moves = last.engraved(Mesh(seen, mesh.faces)).vertices - seen
        vertices = vertices + (free * calm)[:, None] * moves @ camera
    return Mesh(vertices, mesh.faces)
