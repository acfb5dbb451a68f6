"""An outline held to what its image says is solid and empty."""

import numpy as np

from ..geometry.planes import blurred, grown, shrunk, signed_distance
from ..geometry.raster import INK_SIZE

_PIXEL = 2 / INK_SIZE


def held_to(outline: np.ndarray, cover: np.ndarray | None, thinnest: float) -> np.ndarray:
    """`outline` is a signed distance. Where a part or a slit has a radius below `thinnest`, it keeps its widening."""
    if cover is None:
        return outline
    reach = 2 * int(thinnest / _PIXEL + 2) + 1
    least = blurred(signed_distance(cover > 0.7), 1) * _PIXEL
    held = np.maximum(outline, least - (thinnest + shrunk(least, reach)).clip(0))
    if not (empty := cover < 0.3).any():
        return held
    most = blurred(signed_distance(~empty), 1) * _PIXEL
    return np.minimum(held, most + (thinnest - grown(most, reach)).clip(0))
