"""An outline held to what its image says is solid and empty."""

import numpy as np

from ..geometry.planes import blurred, grown, resized, shrunk, signed_distance


def held_to(outline: np.ndarray, cover: np.ndarray | None, thinnest: float) -> np.ndarray:
    """`outline` is a signed distance. Where a part or a slit has a radius below `thinnest`, it keeps its widening."""
    if cover is None:
        return outline
    pixel, cover = 2 / len(outline), resized(cover, len(outline))
    reach = 2 * int(thinnest / pixel + 2) + 1
    least = blurred(signed_distance(cover > 0.7), 1) * pixel
    held = np.maximum(outline, least - (thinnest + shrunk(least, reach)).clip(0))
    if not (empty := cover < 0.3).any():
        return held
    most = blurred(signed_distance(~empty), 1) * pixel
    return np.minimum(held, most + (thinnest - grown(most, reach)).clip(0))
