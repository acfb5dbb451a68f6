"""The subjects among strokes, and the ground lines, notes and slips beside them."""

from pathlib import Path

import cv2
import numpy as np

from ..geometry.frames import FILL
from ..geometry.planes import grown, spread
from ..geometry.raster import INK_SIZE, cells_of
from ..geometry.vectors import corners
from ..networks.weights import ready
from ..wire.data import MOST_POINTS, Options, Strokes
from ..wire.errors import InputError
from .brush import check_paint
from .lines import Lines
from .look import look_at
from .meanings import check_meanings, only_marks
from .network import PAGE_SIZE, PageNet
from .pieces import are_trifles, clusters, pieces_of, voted_in
from .plain import hangs_together
from .regions import means_by
from .strays import stray_marks
from .subject import Page, Subject, owners_of

_FLAT = 0.12  # A ground line is at most this high for its width,
_LONG = 0.12  # and at least this share of the page's size long.
_CLUTTER = 0.45  # The probability of being a subject, below which such a line is left out.
_SMALL = 0.3  # A page whose largest piece is no more of it is looked at more closely.


class StrokePage(Page):
    """`pieces` (S,) is the piece of each stroke, or -1 for one that is empty."""

    source: Strokes

    def __init__(self, strokes: Strokes, options: Options, weights: Path | None) -> None:
        self.source, self._lines, drawn = strokes, checked(strokes), strokes.counts > 0
        low, high = self._lines.boxes
        self._marks = only_marks(strokes)[drawn]
        pieces, outlines, closed, found = np.zeros(len(low), int), [np.zeros((1, 2))], np.ones(1, bool), 1
        if options.subjects != "all":
            slips = stray_marks(low, high) & ~self._marks
            if (own := ~slips & ~self._marks).any():
                pieces[~slips], outlines, closed, found = _found(self._lines.only(~slips), own[~slips], weights)
                if slips.any():
                    pieces[slips], closed = len(outlines), np.r_[closed, False]
                    outlines = [*outlines, outlines[0][:1]]
        self.pieces = np.full(len(drawn), -1)
        self.pieces[drawn] = pieces
        self.boxes = np.array([[low[pieces == k].min(0), high[pieces == k].max(0)] for k in range(len(outlines))])
        self.owners = owners_of(outlines, closed, found, options)

    def subject(self, pieces: np.ndarray, alone: bool) -> Subject:
        drawn, own = self.source.counts > 0, np.r_[pieces, False][self.pieces]
        stray = drawn.copy()
        stray[drawn] = ~own[drawn] | self._marks
        lines = self._lines.only(~stray[drawn]) if stray.any() else self._lines
        source, stray = (self.source, stray) if alone else (self.source.only(own), stray[own])
        return Subject(source, _dense(lines, INK_SIZE).points, lines, stray)

    def every_point(self) -> np.ndarray:
        """(N, 2) along all the strokes, taken or not, in the sketch frame."""
        extent = np.ptp(self.boxes[self.owners >= 0], axis=(0, 1)).max()
        return _dense(self._lines, INK_SIZE, extent).points


def _found(lines: Lines, own: np.ndarray, weights: Path | None) -> tuple[np.ndarray, list[np.ndarray], np.ndarray, int]:
    """The piece of each line, and the fields of Pieces. Lines that are not the things' `own` go with the nearest."""
    low, high = corners(lines.only(own).points)
    if (extent := (high - low).max()) < 1e-30:
        raise InputError("The drawing is only a dot.")
    lines = Lines(((lines.points - (low + high) / 2) * [1, -1] * (2 * FILL / extent)).clip(-1, 1), lines.counts)
    size, dense = PAGE_SIZE, _dense(lines, PAGE_SIZE)
    taken, ground = own, _may_be_ground(lines) & own
    apart = not hangs_together(marks := _raster(dense, own, size))
    if apart and clusters(marks)[1].max() < _SMALL * size:
        size, dense = 2 * size, _dense(lines, 2 * size)
    at = cells_of(dense.points, size)
    if apart or ground.any():  # Most drawings need no network.
        ink = cv2.resize(grown(_raster(dense, own, 2 * size).view(np.uint8) * np.uint8(255), 2), (size, size))
        likely = look_at(cv2.cvtColor(255 - ink, cv2.COLOR_GRAY2RGB), ready(PageNet, weights)).subject
        # A ground line is told by its ends, since its middle may be where the subject stands.
        along = (np.arange(len(dense.points)) - dense.first[dense.owner]) / dense.counts[dense.owner]
        ends = (along < 0.1, along > 0.9)
        least = np.minimum(*(means_by(dense.owner[end], likely[at][end], len(own)) for end in ends))
        taken = own & ~(ground & (least < _CLUTTER))
        if taken.any():
            kept = voted_in(marks := _raster(dense, taken, size), likely)
            taken = taken if are_trifles(marks & ~kept, kept) else taken & kept[at][dense.first]
    taken = taken if taken.any() else own  # With nothing else on the page, a word or a line is the subject.

    pieces = pieces_of(_raster(dense, taken, size), _raster(dense, own & ~taken, size))
    middle = tuple(each[dense.first + dense.counts // 2] for each in at)
    numbers = pieces.labels[middle] - 1
    apart = own & ~taken & (len(pieces.outlines) > pieces.found)
    for among, wanted in ((pieces.labels <= pieces.found, ~apart), (pieces.labels > pieces.found, apart)):
        among &= pieces.labels > 0
        if (astray := wanted & ~among[middle]).any():  # These go with the nearest piece of their own kind.
            numbers[astray] = spread(pieces.labels, among)[middle][astray] - 1
    used, numbers = np.unique(numbers, return_inverse=True)
    return numbers, [pieces.outlines[k] for k in used], pieces.closed[used], pieces.found


def _may_be_ground(lines: Lines) -> np.ndarray:
    """(S,) bool: long level lines on the canvas that reach at least as far to one side as any other line."""
    low, high = lines.boxes
    width, height = (high - low).T
    flat = (height < _FLAT * width) & (width > 2 * _LONG)
    if flat.all() or not flat.any():
        return np.zeros_like(flat)
    large = ~flat & ((high - low).max(1) >= min(2 * _LONG, (high - low)[~flat].max()))
    (left, top), (right, bottom) = low[large].min(0), high[large].max(0)
    leftward, rightward = flat & (low[:, 0] < left - 0.06), flat & (high[:, 0] > right + 0.06)
    underfoot = high[:, 1] > bottom - min(_LONG, (bottom - top) / 4)
    horizon = (width > 1) & leftward.any() & rightward.any()  # On one side alone, it is a spear or a tail.
    return (leftward | rightward) & (underfoot | horizon)


def _raster(dense: Lines, wanted: np.ndarray, size: int) -> np.ndarray:
    raster = np.zeros((size, size), bool)
    raster[cells_of(dense.only(wanted).points, size)] = True
    return raster


def _dense(lines: Lines, size: int, extent: float = 0) -> Lines:
    """With two points to a pixel of that raster. A dense scribble has fewer, so that memory is bounded."""
    extent = extent or np.ptp(corners(lines.points), axis=0).max()
    if extent < 1e-30:
        raise InputError("The drawing is only a dot.")
    travel = np.abs(np.diff(lines.points, axis=0))
    travel[lines.first[1:] - 1] = 0
    return lines.subdivided(max(extent / 2 / size, travel.sum() / MOST_POINTS))


def checked(strokes: Strokes) -> Lines:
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
