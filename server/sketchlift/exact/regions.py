"""Regions of a raster, and the profiles that bound them."""

import cv2
import numpy as np
from skimage.measure import find_contours

from ..geometry.planes import grown, labelled
from .profile import Profile, together
from .tracing import SMALL, traced, traced_symmetric

# A closed (N, 2) contour with the inside on its left, and (N,) how much each of its points is to be trusted.
Contour = tuple[np.ndarray, np.ndarray]

_LOPSIDED = 0.025  # A contour that is on average nearer than this to its reflection is meant to be symmetric.


def strongest(field: np.ndarray) -> np.ndarray | None:
    """The connected region above zero that has the largest sum."""
    labels, count = labelled(np.ascontiguousarray(field > 0))
    return labels == 1 + np.bincount(labels.ravel(), field.ravel())[1:].argmax() if count else None


def contours_of(field: np.ndarray, origin: np.ndarray, cell: float) -> list[Contour]:
    """Where a [u, v] field crosses zero, longest first. A point is trusted as far as the crossing is firm."""
    field = np.pad(field.astype(np.float32), 1, constant_values=-1)
    firmness = (grown(field, 3).clip(0) * grown(-field, 3).clip(0)) ** 0.5
    contours = [c[:-1] for c in sorted(find_contours(field, 0, positive_orientation="high"), key=len, reverse=True)]
    weights = [firmness[tuple(np.round(contour).astype(int).T)] + 1e-3 for contour in contours]
    return [(origin + cell * (c - 1), (w / np.quantile(w, 0.8)).clip(0.1, 1) ** 2) for c, w in zip(contours, weights)]


def area_of(contour: np.ndarray) -> float:
    """Negative for a hole."""
    return cv2.contourArea(contour.astype(np.float32), True)


def profile_of(contours: list[Contour], price: float, small: float = SMALL) -> Profile:
    """The first contour and the holes in it. One that is nearly its own reflection in u or v is made exactly so."""
    holes = [each for each in contours[1:] if area_of(each[0]) < -0.003]
    return together([_loop(points, weights, price, small) for points, weights in [contours[0], *holes]])


def _loop(points: np.ndarray, weights: np.ndarray, price: float, small: float) -> Profile:
    plain = traced(points, weights, price, small)
    if len(plain.types) == 2 or plain.is_rectangle:
        return plain
    few = points[:: len(points) // 100 + 1]
    middle = (points.min(0) + points.max(0)) / 2
    for column in (0, 1):  # With no `small`, the contour is the ink's own, and a notch in it is meant.
        twins = np.where(np.arange(2) == column, 2 * middle - few, few)
        gaps = np.abs((twins @ [1, 1j])[:, None] - points @ [1, 1j]).min(1)
        if (
            gaps.mean() < _LOPSIDED * np.ptp(points[:, column]).clip(0.6, 1)
            and gaps.max() < (4 if small else 2.4) * _LOPSIDED
        ):
            return traced_symmetric(points, weights, price, column, middle[column]) or plain
    return plain
