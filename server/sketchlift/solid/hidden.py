"""The layer behind the one that the drawing shows: a far leg, or the far wall of a cup."""

import numpy as np
from scipy import ndimage

from ..geometry.planes import blurred, blurred_within, grown, labelled, signed_distance, spread
from ..sketch.regions import means_by
from ..views.maps import Maps
from ..views.network import PIXEL
from .layers import CLIFF, DOUBTFUL, Layer
from .slopes import run_together

_WIDEST_STEP = 0.35  # A hidden surface that is further than this from the one beside it is another part.
_NARROWEST_GAP = 3 * PIXEL  # The network is taught none so narrow, and one would be a tunnel that nobody drew.


def without_doubtful_layers(maps: Maps[np.ndarray]) -> Maps[np.ndarray]:
    """Each patch of second layer stands or falls as a whole. A doubtful one would leave pits and tunnels behind."""
    patches = labelled((maps.layered > DOUBTFUL) & (maps.mask > 0.5))[0]
    doubtful = (means_by(patches, maps.layered) < 1 - DOUBTFUL).take(patches) & (patches > 0)
    return maps._replace(layered=maps.layered * ~grown(doubtful, 3))


def with_hidden_layer(maps: Maps[np.ndarray], visible: Layer, thinnest: float) -> list[Layer]:
    """The visible layer, changed to meet the hidden one; then that, if there is one."""
    outline, front, back = visible.outline, visible.front, visible.back
    inside = outline > -PIXEL / 2
    layered = inside & (maps.layered > 0.5)
    fused = layered & (blurred_within(layered, 1.5, back - maps.far_front)[0] < _NARROWEST_GAP)
    back = np.where(fused, np.minimum(back, maps.far_front - maps.far_thickness), back)
    hidden = ndimage.binary_opening(layered & ~fused, np.ones((2, 2)))
    if not hidden.any():
        return [Layer(outline, front, back)]

    far_thickness = blurred_within(hidden, 1.5, maps.far_thickness.clip(0))[0]
    far_back, near_front, near_back = spread(np.stack([maps.far_front - far_thickness, front, back]), hidden)
    # A hidden part goes on in plain view beside it. Just where the two meet, the network is sure of neither.
    border, gap = inside & grown(hidden, 3), np.abs(back - far_back)
    exposed = inside & grown(hidden, 9) & ~border & (gap < np.minimum(_WIDEST_STEP, 0.6 * np.abs(back - near_back)))
    between = border & ~hidden & grown(exposed, 3)
    hidden |= between
    rear = run_together(np.where(hidden, far_back, back), hidden, exposed)

    back = np.where(exposed, np.minimum(rear, np.maximum(back, front - PIXEL)), back)
    behind = hidden | (exposed & grown(hidden, 3))
    around = blurred(signed_distance(behind), 0.8) * PIXEL
    around += (thinnest - grown(around, 5)).clip(0.2 * PIXEL)
    rear, far_thickness = spread(np.stack([rear, far_thickness]), behind)
    on_far_part = between & (front < near_front - CLIFF)
    front, back = np.where(on_far_part, rear + far_thickness, front), np.where(on_far_part, rear, back)
    far = Layer(np.minimum(outline, around), rear + far_thickness, rear)
    return [Layer(outline, front, back), far.extrapolated(behind)]
