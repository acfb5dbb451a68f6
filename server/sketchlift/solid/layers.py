"""A layer: for each pixel of the drawing, one stretch of solid along z."""

from dataclasses import dataclass

import numpy as np

from ..geometry.planes import blurred_within, gentler_slopes, spread
from ..views.network import MAP_SIZE, PIXEL

CLIFF = 7 * PIXEL
DOUBTFUL = 0.4  # Between this probability of a second layer and its complement, the two cases are blended.
_PIXELS = np.indices((MAP_SIZE, MAP_SIZE), np.float32)


@dataclass(frozen=True)
class Layer:
    """(MAP_SIZE, MAP_SIZE) maps in canvas units. The solid is where `outline` > 0 and `back` < z < `front`."""

    outline: np.ndarray
    front: np.ndarray
    back: np.ndarray

    def extrapolated(self, known: np.ndarray) -> "Layer":
        """Past the known pixels it runs on as it was going, so that its rim has neither steps nor a ridge."""
        known = known if known.any() else self.outline >= self.outline.max()
        # Near the rim of a round thing it is the square of the thickness that falls steadily.
        middle, square = (self.front + self.back) / 2, ((self.front - self.back).clip(0) / 2) ** 2
        nearest = spread(np.stack([*_PIXELS, middle, *_trend(middle, known), square, *_trend(square, known)]), known)
        pixels, (middle,), middle_trend, (square,), square_trend = np.split(nearest, [2, 3, 5, 6])
        steps = (_PIXELS - pixels).clip(-2.5, 2.5)
        middle = middle + (middle_trend.clip(-CLIFF, CLIFF) * steps).sum(0)
        half = np.sqrt((square + (square_trend * steps).sum(0)).clip(0.05 * square, square))
        return Layer(self.outline, (middle + half).clip(-3, 3), (middle - half).clip(-3, 3))

    def flipped(self) -> "Layer":
        """The other reading of the same lines, near for far."""
        return Layer(self.outline, -self.back, -self.front)

    def thickened(self, factor: float) -> "Layer":
        """Fatter or thinner about its own middle, so that parts stay at their depths."""
        gain = (self.front - self.back) * ((factor - 1) / 2)
        return Layer(self.outline, self.front + gain, self.back - gain)


def _trend(values: np.ndarray, known: np.ndarray) -> list[np.ndarray]:
    """The smoothed change for each pixel upward and rightward."""
    slopes = gentler_slopes(np.where(known, values, np.nan))
    finite = np.isfinite(slopes)
    return [blurred_within(where, 1.5, slope)[0] for where, slope in zip(finite, np.where(finite, slopes, 0))]
