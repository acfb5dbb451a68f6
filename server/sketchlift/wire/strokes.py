"""A drawing as strokes, and how they are painted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError

BLENDS = ("regular", "hardlight", "add", "subtract", "multiply", "divide")
GRADIENTS = ("solid", "linear", "radial")
_LONGEST_POINT = 8  # A tablet may add pressure, tilt, time and the like.


@dataclass(frozen=True)
class Paint:
    """How strokes look, the lowest first. Colours are linear RGBA, with no alpha where there is no line or no fill.

    Each point has its line's radius and colour in `radii` (N,) and `lines` (N, 4); a radius of 0 is a usual pen's.
    A fill runs between its two `fills` (S, 2, 4) over the unit square to which `ramps` (S, 2, 3) takes (x, y, 1).
    `gradients` and `blends` (S,) index GRADIENTS and BLENDS.
    """

    radii: np.ndarray
    lines: np.ndarray
    fills: np.ndarray
    ramps: np.ndarray
    gradients: np.ndarray
    blends: np.ndarray

    @classmethod
    def plain(cls, counts: np.ndarray) -> "Paint":
        """Black lines, and no fills."""
        points, strokes = int(counts.sum()), len(counts)
        lines = np.broadcast_to([0.0, 0, 0, 1], (points, 4))
        first = np.zeros(strokes, np.int32)
        return cls(np.zeros(points), lines, np.zeros((strokes, 2, 4)), np.zeros((strokes, 2, 3)), first, first)


@dataclass(frozen=True)
class Strokes:
    """Polylines end to end: `points` (N, 2) with y down, of which each stroke takes its share in `counts` (S,).

    `meanings` and `surfaces` (S,) index MEANINGS and the choices of surface. The `eye` that they were drawn from is
    its x, its y and its distance from the page, which is infinite for a parallel view.
    """

    points: np.ndarray
    counts: np.ndarray
    paint: Paint | None = None
    meanings: np.ndarray | None = None
    surfaces: np.ndarray | None = None
    eye: np.ndarray | None = None

    @classmethod
    def from_lists(cls, strokes: Iterable[ArrayLike], xs_and_ys: bool = False) -> "Strokes":
        """Each stroke is a list of points, or as in Quick, Draw! a list of xs and a list of ys.

        The strokes' shapes tell which, if `xs_and_ys` does not. Further values, such as pressure, are passed over.
        """
        try:
            given: list[Any] = list(strokes)
            if xs_and_ys or _are_xs_and_ys(given):
                given = [np.column_stack([stroke[0], stroke[1]]) if len(stroke) else () for stroke in given]
            lines = [_line(stroke) for stroke in given]
        except (TypeError, ValueError, LookupError, OverflowError) as error:
            raise InputError("Each stroke must be a list of [x, y] points.") from error
        return cls(np.concatenate([np.empty((0, 2)), *lines]), np.array([len(line) for line in lines], np.int64))

    def painted_as(self, original: "Strokes") -> "Strokes":
        """With the meanings and the paint of the strokes that these stand for one by one, stretched along each."""
        if original.paint is None or len(original.counts) != len(self.counts):
            return self
        own, given = (np.r_[0, np.cumsum(each.counts)] for each in (self, original))
        source = np.interp(np.arange(own[-1]) + 0.5, own, given).astype(int)
        paint = replace(original.paint, radii=original.paint.radii[source], lines=original.paint.lines[source])
        return replace(original, points=self.points, counts=self.counts, paint=paint)

    def only(self, wanted: np.ndarray) -> "Strokes":
        """Those that an (S,) bool array picks, with all that is said of them."""
        points, paint = wanted.repeat(self.counts), self.paint
        if paint:
            rest = (each[wanted] for each in (paint.fills, paint.ramps, paint.gradients, paint.blends))
            paint = Paint(paint.radii[points], paint.lines[points], *rest)
        meanings, surfaces = (None if each is None else each[wanted] for each in (self.meanings, self.surfaces))
        return Strokes(self.points[points], self.counts[wanted], paint, meanings, surfaces, self.eye)

    def by_stroke(self, values: np.ndarray) -> list[np.ndarray]:
        """Values for each point, as an array for each stroke."""
        return np.split(values, np.cumsum(self.counts)[:-1])

    def to_lists(self) -> list[list[list[float]]]:
        return [stroke.tolist() for stroke in self.by_stroke(self.points)]


def _are_xs_and_ys(strokes: list[Any]) -> bool:
    """Such strokes all have two or three rows, which are as long as the stroke. A drawing's points are all one size."""
    if any(len(stroke) not in (0, 2, 3) or len(set(map(len, stroke))) > 1 for stroke in strokes):
        return False
    lengths = {len(stroke[0]) for stroke in strokes if len(stroke)}
    if lengths <= {2} or lengths == {3} or lengths == {1}:
        return False
    if max(lengths) > _LONGEST_POINT or (len(lengths) > 1 and lengths != {2, 3}):
        return True
    raise InputError(
        "The strokes could be lists of points or lists of xs and ys, "
        'so give each point just [x, y], or put xs and ys under the key "drawing".'
    )


def _line(stroke: Any) -> np.ndarray:
    if isinstance(stroke, np.ndarray):
        points = stroke[:, :2]
    else:  # NumPy reads two flat lists several times as fast as a list of pairs.
        points = np.array([[point[0] for point in stroke], [point[1] for point in stroke]]).T
    if isinstance(stroke, str | dict) or points.dtype.kind not in "iuf":
        raise ValueError
    return points.reshape(len(points), 2)
