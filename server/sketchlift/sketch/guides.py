"""Construction lines: the pale blue or pencil guides that a drawing was inked over.

Rasters are those of a picture that the subject fills at 512 pixels.
"""

import cv2
import numpy as np

from ..geometry.planes import closed, grown, shrunk
from .regions import enclosed

_INK, _PALE = 0.62, 0.45  # Shares of the darkest lines' contrast. Next to nothing may lie between them.
_FAINTEST = 0.08
_OVERSHOOT = 0.25  # The share of their size by which guides may be wider or taller than the ink.
_INSIDE, _OUTSIDE = 100, 500  # Pixels of guides: the least on each side of the inked outline.
_GAP = 41  # The widest in that outline.


def guides_in(picture: np.ndarray, within: np.ndarray) -> np.ndarray | None:
    """The pale lines, if they run through an inked figure and on past it. A pale part or detail does only one of those.

    The picture is grey or RGB, and dark on light.
    """
    grey = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    contrast = (closed(grey, 15) - grey) * within
    darkest = int(shrunk(grown(contrast, 5), 3).max())
    ink = contrast > int(_INK * darkest)
    pale = (contrast > int(max(_FAINTEST * darkest, 8))) & ~grown(ink, 7)
    if np.count_nonzero(pale) < max(0.1 * np.count_nonzero(ink), _INSIDE + _OUTSIDE):
        return None
    if np.percentile(grown(contrast, 3)[pale], 97) > _PALE * darkest:
        return None
    # The ink must be a drawing by itself, and not only the darker stretches of one.
    pieces = cv2.connectedComponentsWithStats(grown(ink, 7).view(np.uint8))[2][1:]
    inked, whole = pieces[pieces[:, 4].argmax(), 2:4], np.array(cv2.boundingRect((ink | pale).view(np.uint8))[2:])
    if (whole - inked).max() > _OVERSHOOT * whole.max():
        return None
    inner = enclosed(ink, _GAP, _GAP)[pale]
    crossing = inner.sum() > _INSIDE and (~inner).sum() > max(_OUTSIDE, len(inner) / 4)
    return grown(pale, 7) & ~grown(ink, 3) if crossing else None
