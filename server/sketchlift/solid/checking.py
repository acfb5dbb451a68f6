"""Whether a mesh that was made without the other drawings fits them all the same."""

from ..geometry.planes import signed_distance
from ..geometry.triangles import NOTHING, depths
from ..views.network import MAP_SIZE, PIXEL
from ..wire.data import Mesh
from .first_pass import FirstPass

_SLACK, _MOST_ASTRAY = 0.045, 0.01  # The share of an outline's area that may be missed, or passed, by more than this.


def shows_the_others(mesh: Mesh, first: FirstPass) -> bool:
    """The mesh is in the canvas frame. Its distance from the viewer does not count."""
    z = mesh.vertices[:, 2]
    vertices = mesh.vertices - [0, 0, (z.min() + z.max()) / 2]
    for other, seen in first.others:
        drawn = seen.visible.outline
        own = PIXEL * signed_distance(depths(vertices @ other.camera.T, mesh.faces, MAP_SIZE)[0] > NOTHING)
        if ((drawn > 0) & (own < -_SLACK) | (own > 0) & (drawn < -_SLACK)).sum() > _MOST_ASTRAY * (drawn > 0).sum():
            return False
    return True
