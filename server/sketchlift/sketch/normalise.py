"""Any drawing to a Sketch: cropped to the ink, scaled to the canvas, and at one line weight."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..frames import FILL, similarity
from ..wire.data import Drawing, Strokes
from ..wire.errors import InputError
from .decode import check_pixels, decode
from .ink import centre_lines
from .raster import INK_SIZE, mark, points_along

MOST_POINTS = 2_000_000


@dataclass(frozen=True)
class Sketch:
    """Bool rasters of the `ink` and of the `side` drawing, if any, and the (4, 4) way back from the canvas."""

    ink: np.ndarray
    side: np.ndarray | None
    to_sketch_frame: np.ndarray


def normalise(drawing: Drawing, side: Drawing | None = None) -> Sketch:
    points, centre, half = _centred(drawing)
    reach, beside = half.max(), None
    if side is not None:
        try:
            beside, _, side_half = _centred(side)
        except InputError as error:
            raise InputError(f"Side drawing: {error}") from error
        if half[1] < 0.02 * reach or side_half[1] < 0.02 * side_half[0]:
            raise InputError("A side drawing is matched by height, and one of the two drawings has none.")
        beside = beside * (half[1] / side_half[1])
        reach = max(reach, np.abs(beside).max())
    scale = reach / FILL
    back = similarity(np.eye(3) * scale, np.append(centre, 0))
    return Sketch(mark(points / scale), None if beside is None else mark(beside / scale), back)


def _centred(drawing: Drawing) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(N, 2) points along the ink, about the centre of their box; that centre; and the box's half size."""
    source = decode(drawing) if isinstance(drawing, bytes) else drawing
    if isinstance(source, np.ndarray):
        check_pixels(source)
        source = Image.fromarray(source)
    points = _along_strokes(source) if isinstance(source, Strokes) else centre_lines(source)
    low, high = points.min(0), points.max(0)
    if (low == high).all():
        raise InputError("The drawing is only a dot.")
    return points - (low + high) / 2, (low + high) / 2, (high - low) / 2


def _along_strokes(strokes: Strokes) -> np.ndarray:
    points, counts = strokes.points, strokes.counts
    if points.shape[1:] != (2,) or counts.ndim != 1 or (counts < 0).any() or counts.sum(dtype=float) != len(points):
        raise InputError("The strokes' counts do not match their points.")
    if not len(points):
        raise InputError("The drawing is empty: it has no strokes.")
    if len(points) > MOST_POINTS:
        raise InputError(f"The drawing has more than {MOST_POINTS:,} points.")
    if not (np.abs(points) < 1e30).all():
        raise InputError("The drawing has coordinates that are not finite numbers.")
    points, counts = points * [1.0, -1.0], counts[counts > 0].astype(np.int64)
    size = np.ptp(points, axis=0).max()
    if size < 1e-30:
        raise InputError("The drawing is only a dot.")
    # A dense scribble is sampled more thinly, so that memory is bounded by the number of points.
    length = np.abs(np.diff(points, axis=0)).sum()
    return points_along(points, counts, max(size / (2 * INK_SIZE), length / MOST_POINTS))
