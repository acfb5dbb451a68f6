"""An outline with a wide gap can be taken for wire, or half filled. Closing the gap gives a second chance."""

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import pdist, squareform

from ..sketch.lines import Lines, trace
from ..sketch.regions import enclosed
from .silhouette import resized

_SMALLEST = 0.15  # Area on the canvas, which has 4.
_SLIP = 0.15  # A gap this short is closed on the way, if that fills in nothing.
_MOST_ENDS = 30


def with_gaps_closed(ink: np.ndarray, mask: np.ndarray) -> np.ndarray | None:
    """More ink, if this ink nearly encloses an area that the `mask` fills only in part, or that dwarfs all it fills."""
    filled = resized(mask, len(ink)) > 0.5
    solid = _area(ndimage.minimum_filter(filled, 9))
    undrawn_edge = filled & ~ndimage.minimum_filter(filled, 3) & ~ndimage.maximum_filter(ink, 17)
    if solid > 2 * _SMALLEST and undrawn_edge.sum() < 15:
        return None
    lines = trace(ndimage.maximum_filter(ink, 3))
    tips, uses = np.unique(lines.points[np.r_[lines.first, lines.first + lines.counts - 1]], axis=0, return_counts=True)
    ends = tips[uses == 1]
    if not 2 <= len(ends) <= _MOST_ENDS:
        return None

    closed, within, free, gaps = ink, enclosed(ink, 3, 3), set(range(len(ends))), squareform(pdist(ends))
    helped = False
    for a, b in sorted(zip(*np.triu_indices(len(ends), 1)), key=lambda pair: gaps[pair])[: 2 * _MOST_ENDS]:
        if not {a, b} <= free:
            continue
        bridged = closed | Lines(ends[[a, b]], np.array([2])).raster()
        larger = enclosed(bridged, 3, 3)
        gained, missed = _area(larger & ~within), _area(larger & ~within & ~filled)
        # The mouth of an outline is narrow for what it holds. That between a stick figure's feet is not.
        outline = gained > max(_SMALLEST, gaps[a, b] ** 2) and (missed < 0.7 * gained or gained > 3 * solid)
        if outline or (gaps[a, b] < _SLIP and missed < 0.01):
            closed, within, free, helped = bridged, larger, free - {a, b}, helped or (outline and missed > 0.03)
    return closed if helped else None


def _area(pixels: np.ndarray) -> float:
    return 4 * float(pixels.mean())
