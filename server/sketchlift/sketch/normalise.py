"""Any drawing to a Sketch: cropped to the ink, scaled to the canvas, and at one line weight."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..geometry.frames import FILL, similarity
from ..geometry.raster import mark
from ..wire.data import Drawing, Options, Strokes
from ..wire.errors import InputError
from .artwork import Artwork
from .covering import Cover
from .hatching import unshaded
from .lines import Lines, trace
from .others import Other, lined_up, profile_of
from .page import subject_of
from .subject import Subject

_DEFAULTS = Options()
_USUAL_PEN, _BROADEST_PEN = 0.006, 0.016  # Half widths, on the canvas.
SHARED_PEN = 0.0075  # For each of several drawings, so that their solids overlap.


@dataclass(frozen=True)
class Sketch:
    """A drawing on the canvas, and the (4, 4) way back from there.

    `ink` and `side` are bool rasters. For strokes, `lines` are the `given` ones less those that are empty or `stray`,
    which is (S,) bool and counts those that only mark the thing. For an image those two are None, and the lines are
    traced. `artwork` has the colours. `others` show it from other sides, and `side` is their profile, if any has it.
    An image may have a `cover`. `pen` is how far the outline lies outside the middle of a line.
    """

    ink: np.ndarray
    lines: Lines
    given: Strokes | None
    stray: np.ndarray | None
    side: np.ndarray | None
    to_sketch_frame: np.ndarray
    artwork: Artwork
    others: tuple[Other, ...]
    cover: Cover | None
    pen: float

    @property
    def stroked(self) -> bool:
        return self.given is not None

    def as_strokes(self, lines: Lines) -> Strokes:
        """Lines on this canvas in the drawing's own units, y down."""
        return Strokes(
            (lines.points * self.to_sketch_frame[0, 0] + self.to_sketch_frame[:2, 3]) * [1, -1], lines.counts
        )

    def with_strays(self, lines: Lines) -> Strokes:
        """As `as_strokes`, for lines that stand for its own one by one, with the stray marks back where they were."""
        strokes = self.as_strokes(lines)
        if self.given is None or self.stray is None or not self.stray.any():
            return strokes
        new, old = iter(strokes.by_stroke(strokes.points)), self.given.by_stroke(self.given.points)
        return Strokes.from_lists([own if stray else next(new) for own, stray in zip(old, self.stray) if len(own)])


def normalise(
    drawing: Drawing | Subject,
    others: Mapping[str, Drawing | Subject] | None = None,
    options: Options = _DEFAULTS,
    weights: Path | None = None,
    shaded: bool = False,
) -> Sketch:
    """`others` are drawings of the same thing, by the side that they show. All that is on a page is taken as one.

    Unless it is to stay `shaded`, its hatching is no part of its ink.
    """
    subject = subject_of(drawing, options, weights)
    subject = subject if shaded else unshaded(subject)
    box, source, strokes = subject.box, subject.source, subject.lines
    centre = box.mean(0)
    drawn = {name: _other(name, each, options, weights) for name, each in (others or {}).items()}
    scale, views = lined_up(subject.points - centre, drawn) if drawn else (np.ptp(box, axis=0).max() / 2 / FILL, ())
    ink = mark((subject.points - centre) / scale)
    lines = trace(ink) if strokes is None else Lines((strokes.points - centre) / scale, strokes.counts)
    back = similarity(np.eye(3) * scale, np.append(centre, 0))
    given, artwork = source if isinstance(source, Strokes) else None, Artwork(source, subject.paper, centre, scale)
    cover = subject.cover_on_canvas(centre, scale)
    pen = SHARED_PEN if views else _USUAL_PEN if subject.pen is None else min(subject.pen / scale, _BROADEST_PEN)
    return Sketch(ink, lines, given, subject.stray, profile_of(views), back, artwork, views, cover, pen)


def _other(name: str, drawing: Drawing | Subject, options: Options, weights: Path | None) -> tuple[np.ndarray, Artwork]:
    try:
        subject = unshaded(subject_of(drawing, Options(sensitivity=options.sensitivity), weights))
    except InputError as error:
        raise InputError(f"{name.capitalize()} drawing: {error}") from error
    centre = subject.box.mean(0)
    return subject.points - centre, Artwork(subject.source, subject.paper, centre, 1)
