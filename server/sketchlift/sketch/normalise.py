"""Any drawing to a Sketch: cropped to the ink, scaled to the canvas, and at one line weight."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from ..geometry.frames import FILL, similarity
from ..geometry.raster import INK_SIZE, mark
from ..wire.data import MOST_POINTS, Drawing, Options, Strokes
from ..wire.errors import InputError
from .decode import check_pixels, decode
from .ink import centre_lines
from .lines import Lines, trace

_DEFAULTS = Options()


@dataclass(frozen=True)
class Sketch:
    """A drawing on the canvas, and the (4, 4) way back from there.

    `ink` and `side` are bool rasters. `lines` are the drawing's own strokes, less the empty ones, and
    `stroke_counts` has the length of them all. For an image it is None, and the lines are traced.
    """

    ink: np.ndarray
    lines: Lines
    stroke_counts: np.ndarray | None
    side: np.ndarray | None
    to_sketch_frame: np.ndarray

    @property
    def stroked(self) -> bool:
        return self.stroke_counts is not None

    def as_strokes(self, lines: Lines) -> Strokes:
        """Lines on this canvas in the drawing's own units, y down."""
        return Strokes(
            (lines.points * self.to_sketch_frame[0, 0] + self.to_sketch_frame[:2, 3]) * [1, -1], lines.counts
        )


def normalise(drawing: Drawing, side: Drawing | None = None, options: Options = _DEFAULTS) -> Sketch:
    points, strokes, counts = _ink_of(drawing, options)
    centre, half = _box(points)
    reach, beside = half.max(), None
    if side is not None:
        try:
            beside = _ink_of(side, replace(options, crop=Options.crop))[0]
            side_centre, side_half = _box(beside)
        except InputError as error:
            raise InputError(f"Side drawing: {error}") from error
        if half[1] < 0.02 * reach or side_half[1] < 0.02 * side_half[0]:
            raise InputError("A side drawing is matched by height, and one of the two drawings has none.")
        beside = (beside - side_centre) * (half[1] / side_half[1])
        reach = max(reach, np.abs(beside).max())
    scale = reach / FILL
    ink = mark((points - centre) / scale)
    lines = trace(ink) if strokes is None else Lines((strokes.points - centre) / scale, strokes.counts)
    back = similarity(np.eye(3) * scale, np.append(centre, 0))
    return Sketch(ink, lines, counts, None if beside is None else mark(beside / scale), back)


def opened(drawing: Drawing) -> Strokes | Image.Image:
    if isinstance(drawing, np.ndarray):
        check_pixels(drawing)
        return Image.fromarray(drawing)
    return decode(drawing) if isinstance(drawing, bytes) else drawing


def _ink_of(drawing: Drawing, options: Options) -> tuple[np.ndarray, Lines | None, np.ndarray | None]:
    """(N, 2) points all along the ink in the sketch frame; and the strokes and their counts, if there are any."""
    source = opened(drawing)
    if not isinstance(source, Strokes):
        return centre_lines(source, options), None, None
    lines = _checked(source)
    # A dense scribble is sampled more thinly, so that memory is bounded by the number of points.
    spacing = max(_box(lines.points)[1].max() / INK_SIZE, np.abs(np.diff(lines.points, axis=0)).sum() / MOST_POINTS)
    return lines.subdivided(spacing).points, lines, source.counts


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
    return Lines(points * [1.0, -1.0], counts[counts > 0].astype(np.int64))
