"""One subject's lines and cover. A pen's lines are traced exactly; paint and clutter are left to the network."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.planes import blurred, blurred_within, closed, grown, shrunk, spread
from ..geometry.thinning import skeleton_of
from .covering import UNSAID, Cover, by_alpha, by_rooms, painted_in, with_outline, without_wisps
from .guides import guides_in
from .ink import FAINTEST, borne_out, half_width, pen_marks, ridges, without_pen
from .paper import Paper, away_from, flattened
from .regions import enclosed
from .tracer import Tracer, lines_in

_PAINTED = 0.35  # The share of what is drawn that is too broad for a line.
_ENCLOSED = 0.5  # Paper that is solid, as a share of what is drawn.
_SHADED = 5  # Of 255: the standard deviation of marks that are not all of one shade.
_FLAT_LINE, _SHADED_LINE = 0.55, 0.7  # Marks that are less likely to be lines are paint, by whether they are shaded.
_PRINTED = 0.08  # Where marks cover this much of a subject's surroundings, they run on through it.
_PALEST = 3  # Of 255: paint that is broader than a blur, on even paper.
_BROAD_PEN = 3  # Half of its width, in pixels.


class Tracing(NamedTuple):
    """`lines` are one pixel wide. `pen` is half of the width that they were drawn with.

    If rulings or guides run through the subject, `inked` is where its own marks and colours are.
    """

    lines: np.ndarray
    pen: float
    cover: Cover | None
    inked: np.ndarray | None


def traced(picture: np.ndarray, strictness: float, everything: bool) -> Tracing:
    """A pen's drawing that is alone on even paper. If `everything` is wanted, its guides are too."""
    whole = np.ones(picture.shape[:2], bool)
    guides = None if everything else guides_in(picture, whole)
    marks = pen_marks(picture, whole if guides is None else ~guides, strictness)
    lines = without_pen(marks)[0]
    return Tracing(lines, half_width(marks, lines), None, None if guides is None else grown(marks, 3))


@dataclass(frozen=True)
class CloseUp:
    """Rasters that the subject fills at 512 pixels. `pixels` are grey, RGB or RGBA.

    The network has the subject `within` an area, with probabilities of `lines` and of being `solid`. What is `forced`
    is taken against its advice. `crowding` is the share of its surroundings that other marks cover, and `pixel` the
    width of one of the image's own. The `tracer` is loaded only for paint that no pen has gone over.
    """

    pixels: np.ndarray
    within: np.ndarray
    forced: np.ndarray
    lines: np.ndarray
    solid: np.ndarray
    crowding: float
    pixel: float
    tracer: Callable[[], Tracer]

    def read(self, paper: Paper, even: np.ndarray | None, clear: bool, strictness: float, everything: bool) -> Tracing:
        """`even` is the colour of even paper; a `clear` page has alpha."""
        picture, own = plainest(self.pixels, paper), self.within | self.forced
        if even is None:
            drawn = self.solid > 0.5
            painted = _is_coloured(picture, drawn, ~own)
        else:
            drawn = self._drawn(away := away_from(picture, 255 - even if paper.dark else even), own)
            painted = bool(painted_in(drawn).sum() > _PAINTED * drawn.sum()) or self._is_slim_paint(drawn, away)
        alone, seen = even is not None and not self.crowding, self.lines > 0.5
        if (guides := None if painted or everything else guides_in(picture, own)) is not None:
            own, drawn, seen = own & ~guides, drawn & ~guides, seen & ~grown(guides, 5)
        marks = pen_marks(picture, own, strictness)
        lines, pen = without_pen(marks)
        plain = (seen & ~grown(marks, 9)).sum() <= (
            0.3 if self.crowding > _PRINTED and not painted else 0.05
        ) * seen.sum()
        if plain and (painted or not alone):
            doubted = lines & (grown(self.lines, 2 * int(pen) + 3) < (0.4 if painted else 0.2)) & ~self.forced
            plain = doubted.sum() <= 0.1 * lines.sum()
            lines = lines & ~doubted if self.crowding or painted else lines
        if not plain:
            likely = self.lines
            if painted and even is not None:  # The page network knows better what a photo's light and grain do.
                likely = lines_in(flattened(self.pixels, paper.backing), self.tracer(), strictness) * own
            lines = ridges(likely) | (lines & self.forced)
        if painted:
            lines = borne_out(lines, picture, pen if plain else 1)

        cover, no_doubts = None, np.zeros_like(self.solid)
        if painted or (alone and pen >= _BROAD_PEN):
            solid = np.where(enclosed(self.forced, 3, 3), UNSAID, self.solid) if self.forced.any() else self.solid
            cover = by_rooms(self._smooth(drawn), solid, painted)
        elif pen >= _BROAD_PEN and self.crowding <= _PRINTED:  # A felt pen's outline is on its outer side.
            cover = Cover(np.where(marks, np.float32(1), UNSAID), no_doubts, False)
        if clear:
            said = by_alpha(self._smooth((self.pixels[..., 3] > 127) & own))
            cover, unsaid = cover or Cover(said, no_doubts, False), said == UNSAID
            cover = Cover(np.where(unsaid, cover.plane, said), cover.doubts * unsaid, painted or not said[0, 0])
        if cover and cover.painted:
            cover = replace(cover, plane=without_wisps(cover.plane, self._blur))
            lines = with_outline(lines, cover.plane)
        inked = None if guides is None else own
        if cover is None and self.crowding > _PRINTED:
            inked = grown(marks, 3) & grown(lines, 13)
        return Tracing(lines, half_width(marks, lines) if plain else 1, cover, inked)

    def _is_slim_paint(self, drawn: np.ndarray, away: np.ndarray) -> bool:
        """A painted lamp post is no broader than a felt pen. But it encloses little, and makes a poor line."""
        if ((self.solid > 0.5) & ~grown(drawn, 5)).sum() > _ENCLOSED * drawn.sum():
            return False
        middle = skeleton_of(drawn)
        core = middle & shrunk(drawn, 5)
        if core.sum() <= 0.5 * middle.sum():
            return False
        return bool(self.lines[core].mean() < (_SHADED_LINE if away[core].std() > _SHADED else _FLAT_LINE))

    @property
    def _blur(self) -> int:
        """The width, odd, over which a hairline or an edge is spread."""
        return 2 * int(np.clip(1.5 * self.pixel, 2, 5)) + 1

    def _drawn(self, away: np.ndarray, own: np.ndarray) -> np.ndarray:
        """What is not paper, cut at half of its own contrast."""
        drawn = (away > np.maximum(grown(away, self._blur) // 2, min(FAINTEST, away.max() // 3))) & own
        drawn |= closed(drawn, self._blur + 2) & (away > 2 * FAINTEST)  # Pale paint beside a dark line.
        drawn |= grown(shrunk(away > _PALEST, self._blur + 2), self._blur + 2) & (self.solid > 0.3)
        # Next to a shadow or a ground line, only the network can say where the subject ends.
        drawn &= ~grown((away > FAINTEST) & ~own, 31) | (self.solid > 0.5) | (self.lines > 0.5) | self.forced
        return drawn

    def _smooth(self, mask: np.ndarray) -> np.ndarray:
        """A small sprite's stairs are not its shape."""
        return blurred(mask, 0.55 * self.pixel) > 0.47 if self.pixel > 1.8 else mask


def _is_coloured(picture: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> bool:
    """Whether most of what is inside differs from the paper that is nearest to it."""
    small = np.atleast_3d(picture[::4, ::4]).transpose(2, 0, 1).astype(np.float32)
    inside, outside = inside[::4, ::4], np.ascontiguousarray(outside[::4, ::4])
    paper = spread(np.stack(blurred_within(outside, 4, *small)), outside)
    return bool((np.abs(small - paper).max(0) > 3 * FAINTEST)[inside].sum() > 0.5 * inside.sum())


def plainest(pixels: np.ndarray, paper: Paper) -> np.ndarray:
    """Dark on light, without alpha, and grey if it has no colour, which is a third of the work."""
    if pixels.ndim == 3:
        red, green, blue = cv2.split(pixels := flattened(pixels, paper.backing))
        pixels = green if np.array_equal(red, green) and np.array_equal(green, blue) else pixels
    return ~pixels if paper.dark else pixels
