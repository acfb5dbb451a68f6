"""Any drawing to a Sketch: cropped to the ink, scaled to the canvas, and at one line weight."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from ..geometry.frames import FILL, similarity
from ..geometry.raster import INK_SIZE, mark
from ..wire.data import MOST_POINTS, Drawing, Options, Strokes
from ..wire.errors import InputError
from .artwork import Artwork
from .brush import check_paint
from .decode import opened
from .ink import Paper, centre_lines
from .lines import Lines, trace
from .meanings import check_meanings, only_marks
from .others import Other, lined_up, profile_of
from .strays import stray_marks

_DEFAULTS = Options()


@dataclass(frozen=True)
class Sketch:
    """A drawing on the canvas, and the (4, 4) way back from there.

    `ink` and `side` are bool rasters. For strokes, `lines` are the `given` ones less those that are empty or `stray`,
    which is (S,) bool and counts those that only mark the thing. For an image those two are None, and the lines are
    traced. `artwork` has the colours. `others` show it from other sides, and `side` is their profile, if any has it.
    """

    ink: np.ndarray
    lines: Lines
    given: Strokes | None
    stray: np.ndarray | None
    side: np.ndarray | None
    to_sketch_frame: np.ndarray
    artwork: Artwork
    others: tuple[Other, ...]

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


def normalise(drawing: Drawing, others: Mapping[str, Drawing] | None = None, options: Options = _DEFAULTS) -> Sketch:
    """`others` are drawings of the same thing, by the side that they show."""
    source = opened(drawing)
    points, strokes, stray, paper = _ink_of(source, options)
    centre, half = _box(points)
    drawn = {name: _other(name, each, options) for name, each in (others or {}).items()}
    scale, views = lined_up(points - centre, drawn) if drawn else (half.max() / FILL, ())
    ink = mark((points - centre) / scale)
    lines = trace(ink) if strokes is None else Lines((strokes.points - centre) / scale, strokes.counts)
    back = similarity(np.eye(3) * scale, np.append(centre, 0))
    given = source if isinstance(source, Strokes) else None
    return Sketch(ink, lines, given, stray, profile_of(views), back, Artwork(source, paper, centre, scale), views)


def _other(name: str, drawing: Drawing, options: Options) -> tuple[np.ndarray, Artwork]:
    try:
        source = opened(drawing)
        points, _, _, paper = _ink_of(source, replace(options, crop=Options.crop))
        centre = _box(points)[0]
    except InputError as error:
        raise InputError(f"{name.capitalize()} drawing: {error}") from error
    return points - centre, Artwork(source, paper, centre, 1)


def _ink_of(
    source: Strokes | Image.Image, options: Options
) -> tuple[np.ndarray, Lines | None, np.ndarray | None, Paper | None]:
    """(N, 2) points along the ink in the sketch frame; the strokes that count and which are stray; or the paper."""
    if not isinstance(source, Strokes):
        points, paper = centre_lines(source, options)
        return points, None, None, paper
    lines, stray = _checked(source), only_marks(source)
    lines = lines.only(~stray[source.counts > 0]) if stray.any() else lines
    corners = (bound.reduceat(lines.points, lines.first) for bound in (np.minimum, np.maximum))
    stray[(source.counts > 0) & ~stray] = left_out = stray_marks(*corners)
    lines = lines.only(~left_out) if left_out.any() else lines
    # A dense scribble is sampled more thinly, so that memory is bounded by the number of points.
    spacing = max(_box(lines.points)[1].max() / INK_SIZE, np.abs(np.diff(lines.points, axis=0)).sum() / MOST_POINTS)
    return lines.subdivided(spacing).points, lines, stray, None


def _box(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre and the half size."""
    low, high = np.array([(axis.min(), axis.max()) for axis in points.T]).T
    if (high - low).max() < 1e-30:
        raise InputError("The drawing is only a dot.")
    return (low + high) / 2, (high - low) / 2


def _checked(strokes: Strokes) -> Lines:
    points, counts = strokes.points, strokes.counts
    if (
        points.shape[1:] != (2,)
        or counts.ndim != 1
        or counts.dtype.kind == "f"
        or (counts < 0).any()
        or counts.sum(dtype=float) != len(points)
    ):
        raise InputError("The strokes' counts do not match their points.")
    if not len(points):
        raise InputError("The drawing is empty: it has no strokes.")
    if len(points) > MOST_POINTS:
        raise InputError(f"The drawing has more than {MOST_POINTS:,} points.")
    if not (np.abs(points) < 1e30).all():
        raise InputError("The drawing has coordinates that are not finite numbers.")
    if strokes.paint:
        check_paint(strokes.paint, counts)
    check_meanings(strokes)
    return Lines(points * [1.0, -1.0], counts[counts > 0].astype(np.int64))
