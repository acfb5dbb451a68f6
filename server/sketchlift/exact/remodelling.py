"""Whether to look for exact forms at all. Those who get none do not wait for the means to be imported."""

from collections.abc import Callable
from dataclasses import dataclass

from ..sketch.intent import layers_of
from ..sketch.normalise import Sketch
from ..solid.first_pass import FirstPass
from ..wire.data import Mesh, Options, PointCloud
from .lens import Lens

_NEVER_EXACT = ("airplane", "bird", "creature", "fish", "food", "human", "plant", "quadruped")


@dataclass(frozen=True)
class Exact:
    """A `mesh` in the canvas frame, the `lens` through which it is seen there, and the `sketch` that it lies on."""

    mesh: Mesh
    lens: Lens
    sketch: Sketch


def remodelled(
    sketch: Sketch, cloud: PointCloud, first: FirstPass, options: Options, lighten: Callable[[Mesh, int], Mesh]
) -> Exact | None:
    """None where the surface is to be all soft. The `cloud` is the soft solid's own surface, in the canvas frame."""
    # A form takes its depth from the ink and from its own roundness, whatever the artist has said of it.
    unsuited = first.category in _NEVER_EXACT or options.thickness != 1 or options.quality == "preview"
    layers = layers_of(sketch, options.surface)
    layers = [("soft" if surface == "auto" and unsuited else surface, lines) for surface, lines in layers]
    if all(surface == "soft" for surface, _ in layers):
        return None
    from .steps import exact_mesh

    found = exact_mesh(sketch, cloud, first, layers, options, lighten)
    return found and Exact(*found)
