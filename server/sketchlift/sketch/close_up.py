"""One subject's lines and cover. A pen's lines are traced exactly; paint and clutter are left to the network."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.planes import grown
from .covering import UNSAID, by_alpha, by_network, on_even_paper, painted_in, with_outline, without_wisps
from .ink import FAINTEST, pen_marks, ridges, without_pen
from .paper import Paper, away_from, flattened
from .regions import enclosed

_PAINTED = 0.35  # The share of what is drawn that is too broad for a line.
_BROAD_PEN = 3  # Half of its width, in pixels.


@dataclass(frozen=True)
class CloseUp:
    """Rasters that the subject fills at 512 pixels. `pixels` are grey, RGB or RGBA.

    The network has the subject `within` an area, with probabilities of `lines` and of being `solid`. What is `forced`
    is taken against its advice. In a `crowded` one, marks that are left out touch the subject.
    """

    pixels: np.ndarray
    within: np.ndarray
    forced: np.ndarray
    lines: np.ndarray
    solid: np.ndarray
    crowded: bool

    def read(
        self, paper: Paper, even: np.ndarray | None, clear: bool, strictness: float
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The lines, one pixel wide, and the cover. `even` is the colour of even paper; a `clear` page has alpha."""
        picture, own = _plainest(self.pixels, paper.backing), self.within | self.forced
        marks = pen_marks(~picture if paper.dark else picture, own, strictness)
        lines, pen = without_pen(marks)
        drawn = None if even is None else self._drawn(away_from(picture, even), own)
        painted = drawn is not None and painted_in(drawn).sum() > _PAINTED * drawn.sum()

        seen = self.lines > 0.5
        plain = (seen & ~grown(marks, 9)).sum() <= 0.05 * seen.sum()
        if plain and (painted or self.crowded or drawn is None):
            doubted = lines & (grown(self.lines, 2 * int(pen) + 3) < 0.2) & ~self.forced
            plain = doubted.sum() <= 0.1 * lines.sum()
        if not plain:
            lines = ridges(self.lines) | (lines & self.forced)

        solid = np.where(enclosed(self.forced, 3, 3), UNSAID, self.solid) if self.forced.any() else self.solid
        cover = None if plain else by_network(solid)
        if drawn is not None and (painted or not plain or pen >= _BROAD_PEN):
            cover = on_even_paper(drawn, solid, painted)
        if clear:
            said = by_alpha((self.pixels[..., 3] > 127) & own)
            cover = said if cover is None else np.where(said == UNSAID, cover, said)
            painted |= said[0, 0] == 0
        if painted and cover is not None:
            lines = with_outline(lines, cover := without_wisps(cover))
        return lines, cover

    def _drawn(self, away: np.ndarray, own: np.ndarray) -> np.ndarray:
        """What is not paper, cut at half of its own contrast."""
        drawn = (away > np.maximum(grown(away, 5) // 2, min(FAINTEST, away.max() // 3))) & own
        if self.crowded:  # Next to a shadow or a ground line, only the network can say where the subject ends.
            drawn &= ~grown((away > FAINTEST) & ~own, 25) | (self.solid > 0.5) | (self.lines > 0.3)
        return drawn


def _plainest(pixels: np.ndarray, backing: int) -> np.ndarray:
    """Without alpha, and grey if it has no colour, which is a third of the work."""
    if pixels.ndim == 2:
        return pixels
    red, green, blue = cv2.split(picture := flattened(pixels, backing))
    return green if np.array_equal(red, green) and np.array_equal(green, blue) else picture
