"""The forms, the artist's marks and the soft parts as one mesh of polygons, within the face budget."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..geometry.planes import labelled
from ..geometry.topology import pieces_of
from ..sketch.intent import Mark
from ..solid.first_pass import FirstPass
from ..wire.data import Mesh
from .marks import with_marks
from .model import Model, built
from .polygons import polygonal, with_triangles
from .profile import FINEST

Lighten = Callable[[Mesh, int], Mesh]  # A soft mesh with at most so many faces.

_SEGMENTS = (FINEST, 48, 32, 24, 16, 12, 8)  # In a circle: the first that meets the face budget.
_SEAMS = 0.85  # Of what the forms leave of the budget, the soft parts have this share, and their seams the rest.


def united(model: Model, rest: Mesh | None, marks: list[Mark], budget: int | None, lighten: Lighten) -> Mesh | None:
    """Both meshes are in the canvas frame. None if nothing sound can be built."""
    found, own_budget = None, budget and (max(budget // 2, budget - 2 * len(rest.faces)) if rest else budget)
    for segments in _SEGMENTS if budget else _SEGMENTS[:2]:
        sound = all(form.is_sound(segments) for form in model.forms)
        if sound and (mesh := polygonal(with_marks(built(model, segments), marks, segments))):
            found = mesh
            if not own_budget or len(mesh.faces) <= own_budget:
                break
    if found and rest:
        if budget and len(rest.faces) > (room := int(_SEAMS * (budget - len(found.faces)))) > budget / 4:
            rest = lighten(rest, room)
        found = with_triangles(found, replace(rest, vertices=model.lens.unproject(rest.vertices)))
    return found and replace(found, vertices=model.lens.project(found.vertices))


def is_in_pieces(mesh: Mesh, first: FirstPass) -> bool:
    """Whether it has more loose pieces than the drawing."""
    drawn = labelled(np.ascontiguousarray(first.visible.outline > 0), 8)[1]
    return bool(pieces_of(mesh.faces, len(mesh.vertices)).max() >= drawn)
