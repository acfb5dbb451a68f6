"""A field to a closed, smooth mesh."""

from ..geometry.volume import Volume
from ..solid.covered import as_painted
from ..wire.data import Mesh
from .contour import contoured
from .drawn import DrawnSide
from .fairing import Finish, faired
from .holes import mended
from .other_sides import engraved_all_round
from .rim import onto_outline
from .untangling import untangled

_BUILT = ("building", "chair", "furniture", "gun", "table", "vehicle")  # The categories that are finished crisp.


def rough_mesh(solid: Volume) -> Mesh:
    """Marching cubes alone. No smoothing follows, so it must leave no slivers itself."""
    return contoured(solid, clear=0.12).mesh


def mesh_from(volume: Volume, finish: Finish) -> Mesh:
    """The volume must be sealed."""
    contour = contoured(volume)
    return untangled(faired(contour, finish), contour)


def mesh_as_drawn(field: Volume, drawn: DrawnSide) -> Mesh:
    """The mesh of a Poisson `field`, with the holes, the creases and the relief that are `drawn`."""
    contour = contoured(mended(field, drawn.first.solid))
    smooth = faired(contour, "crisp" if drawn.first.category in _BUILT else "round", drawn)
    outline = as_painted(drawn.first.visible.outline, drawn.cover, 0.6 * field.voxel)
    for _ in range(2 if drawn.cover else 1):  # What is covered is thinned too, which one gentle warp does not finish.
        smooth = onto_outline(smooth, outline, field.voxel)
    return untangled(engraved_all_round(drawn, smooth), contour)
