"""Whether a mesh that was fitted to the main drawing's lines alone suits the rest of what is known."""

from ..geometry.planes import grown, signed_distance
from ..geometry.triangles import NOTHING, depths
from ..sketch.normalise import Sketch
from ..views.network import MAP_SIZE, PIXEL
from ..wire.data import Mesh
from .first_pass import FirstPass

_SLACK, _MOST_ASTRAY = 0.045, 0.01  # The share of an outline's area that may be missed, or passed, by more than this.
_MOST_UNPAINTED = 0.008  # Likewise, of a painted area, by more than two pixels.


def fills_the_paint(mesh: Mesh, sketch: Sketch) -> bool:
    """A pen may wobble, but an artist who has painted a thing means its outline as it is."""
    if (cover := sketch.cover) is None or not sketch.painted:
        return True
    shown, solid = depths(mesh.vertices, mesh.faces, len(cover))[0] > NOTHING, cover > 0.8
    wrong = solid & ~grown(shown, 5) | shown & ~grown(cover > 0.2, 5)
    return bool(wrong.sum() <= _MOST_UNPAINTED * shown.sum())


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
