"""A field to a closed, smooth mesh."""

from dataclasses import replace

import torch

from ..geometry.volume import Volume
from ..solid.covered import as_painted
from ..solid.first_pass import FirstPass
from ..wire.data import Mesh
from .contour import contoured
from .drawn import DrawnSide
from .fairing import Draft, Finish, drafted, faired
from .holes import mended
from .other_sides import engraved_all_round
from .polisher import Polisher
from .polishing import polished
from .rim import onto_outline
from .untangling import untangled
from .warp import Warp

_BUILT = ("building", "chair", "furniture", "gun", "table", "vehicle")  # The categories that are finished crisp.
POLISHED = (*_BUILT, "airplane")  # The rest are round, and would gain little from the polisher but a mottled skin.
_CLEAR = 0.12  # For a mesh that must have no slivers.


def rough_mesh(solid: Volume) -> Mesh:
    """Marching cubes alone. No smoothing follows, so it must leave no slivers itself."""
    return contoured(solid, _CLEAR).mesh


def mesh_from(volume: Volume, finish: Finish) -> Mesh:
    """The volume must be sealed."""
    contour = contoured(volume)
    return untangled(faired(contour, finish), contour)


def mesh_as_drawn(field: Volume, drawn: DrawnSide) -> Mesh:
    """The mesh of a Poisson `field`, with the holes, the creases and the relief that are `drawn`."""
    contour = contoured(mended(field, drawn.first.solid))
    return untangled(
        _inked(faired(contour, "crisp" if drawn.first.category in _BUILT else "round", drawn), drawn), contour
    )


def suits_polisher(first: FirstPass) -> bool:
    """It has learnt from lone drawings, and would take a thing off the outlines of any others."""
    return first.category in POLISHED and not first.others


@torch.inference_mode()
def polished_mesh(field: Volume, drawn: DrawnSide, polisher: Polisher) -> tuple[Mesh, Warp, FirstPass]:
    """As `mesh_as_drawn`. With the warp that has taken it away from the field, and the first pass likewise."""
    draft, warp, moves = polished(draft_as_drawn(field, drawn), polisher, drawn.first)
    first = warp.followed(drawn.first)
    mesh = _inked(draft.fitted(), replace(drawn, first=first))
    return untangled(mesh, draft.near.contour, moves), warp, first


def draft_as_drawn(field: Volume, drawn: DrawnSide) -> Draft:
    """What the polisher is shown. Slivers would cut each other once they are warped."""
    contour = contoured(mended(field, drawn.first.solid), _CLEAR)
    return drafted(contour).as_drawn(drawn, drawn.first.category not in _BUILT)


def _inked(smooth: Mesh, drawn: DrawnSide) -> Mesh:
    """With its rim on the outline, and relief along the inner lines."""
    voxel = drawn.first.solid.voxel
    outline = as_painted(drawn.first.visible.outline, drawn.cover, 0.6 * voxel)
    for _ in range(2 if drawn.cover else 1):  # What is covered is thinned too, which one gentle warp does not finish.
        smooth = onto_outline(smooth, outline, voxel)
    return engraved_all_round(drawn, smooth)
