"""The drawing as evenly spaced points that know their direction."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from ..geometry.raster import cells_of
from ..sketch.lines import Lines

_OUTER = 0.028  # Ink this near to the silhouette is on it.
_SIDE_LENGTH = 0.05  # How much further off a line counts if only one of the two is on the silhouette.
SPACING = 0.02  # Of the points along a line, in canvas units.
_TURN_LENGTH = 0.05  # Two lines at right angles count as twice this far apart, so a line pairs with one along it.


@dataclass(frozen=True, eq=False)
class Marks:
    """(N, 2) canvas `points` on lines, and the lines' unit `normals` there. `outer` (N,) marks those that have
    the background beside them."""

    points: np.ndarray
    normals: np.ndarray
    outer: np.ndarray

    @cached_property
    def keys(self) -> np.ndarray:
        """(N, 4) position and doubled angle, which is the same for a line drawn either way."""
        x, y = self.normals.T
        return np.column_stack([self.points, _TURN_LENGTH * (x * x - y * y), _TURN_LENGTH * 2 * x * y])

    @cached_property
    def tree(self) -> cKDTree:
        return cKDTree(self.keys, balanced_tree=False, compact_nodes=False)

    @cached_property
    def sided(self) -> cKDTree:
        """For fitting: an outline pairs with an outline rather than with a line just within it."""
        return cKDTree(np.column_stack([self.keys, _SIDE_LENGTH * self.outer]), balanced_tree=False)

    def nearest(self, others: "Marks") -> tuple[np.ndarray, np.ndarray]:
        """For each of the others, how far off the most alike of these is, and which that is."""
        return self.tree.query(others.keys)


@dataclass(frozen=True, eq=False)
class Ink(Marks):
    """`lines` has the same points. `outline` is a map of how far inside the soft silhouette each pixel is.

    The square raster `hidden` shows where other parts are drawn, so that a form's own lines may be missing there.
    """

    lines: Lines
    outline: np.ndarray
    hidden: np.ndarray | None = None

    @cached_property
    def plain(self) -> cKDTree:
        return cKDTree(self.points, balanced_tree=False, compact_nodes=False)

    def gaps(self, points: np.ndarray) -> np.ndarray:
        """How far (N, 2) canvas points are from any ink."""
        return self.plain.query(points)[0]

    def hides(self, points: np.ndarray) -> np.ndarray:
        return np.zeros(len(points), bool) if self.hidden is None else self.hidden[cells_of(points, len(self.hidden))]

    def overshoot(self, points: np.ndarray) -> np.ndarray:
        """How far (N, 2) canvas points are outside the silhouette, unless they are hidden."""
        return np.where(self.hides(points), 0, -self.inset(points))

    def only(self, wanted: np.ndarray) -> "Ink":
        """The points that (N,) `wanted` picks. A line that loses some is cut there."""
        starts = np.r_[True, ~wanted[:-1]] | (np.diff(self.lines.owner, prepend=-1) > 0)
        counts = np.diff(np.flatnonzero(starts[wanted]), append=wanted.sum())
        points = self.points[wanted]
        return Ink(points, self.normals[wanted], self.outer[wanted], Lines(points, counts), self.outline, self.hidden)

    def inset(self, points: np.ndarray) -> np.ndarray:
        """How far (N, 2) canvas points are inside the silhouette."""
        return self.outline[cells_of(points, len(self.outline))]


def ink_of(lines: Lines, outline: np.ndarray) -> Ink:
    lines = lines.resampled(SPACING)
    lines = lines.only(lines.counts > 2) if (lines.counts > 2).any() else lines
    is_outer = outline[cells_of(lines.points, len(outline))] < _OUTER
    return Ink(lines.points, normals_of(lines.headings(1)), is_outer, lines, outline)


def normals_of(along: np.ndarray) -> np.ndarray:
    """Unit vectors to the right of (N, 2) directions."""
    return along[:, ::-1] * [1, -1] / (np.hypot(*along.T)[:, None] + 1e-12)


def around(loop: np.ndarray) -> np.ndarray:
    """Closely and evenly spaced points round an (N, 2) polygon."""
    return Lines(np.vstack([loop, loop[:1]]), np.array([len(loop) + 1])).resampled(SPACING / 2).points[:-1]
