"""Polylines on the canvas: tracing them from a raster, and sampling them evenly."""

from dataclasses import dataclass

import numpy as np

from ..geometry.frames import pixel_centres
from ..geometry.raster import INK_SIZE, mark
from ..geometry.thinning import skeleton_of


@dataclass(frozen=True)
class Lines:
    """Polylines end to end: `points` (N, 2) with y up, of which each line takes its share, at least 1, in `counts`."""

    points: np.ndarray
    counts: np.ndarray

    @property
    def owner(self) -> np.ndarray:
        """(N,) the line that each point is on."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @property
    def first(self) -> np.ndarray:
        """(S,) the index of each line's first point."""
        return np.cumsum(self.counts) - self.counts

    @property
    def boxes(self) -> tuple[np.ndarray, np.ndarray]:
        """(S, 2) each line's lowest corner, and its highest."""
        return np.minimum.reduceat(self.points, self.first), np.maximum.reduceat(self.points, self.first)

    def headings(self, reach: int) -> np.ndarray:
        """(N, 2) for each point, the step from `reach` points before it on its line to as many after."""
        index, first = np.arange(len(self.points)), self.first.repeat(self.counts)
        last = first + self.counts.repeat(self.counts) - 1
        return self.points.take(np.minimum(index + reach, last), 0) - self.points.take(
            np.maximum(index - reach, first), 0
        )

    def split(self) -> list[np.ndarray]:
        return np.split(self.points, self.first[1:])

    def raster(self, size: int = INK_SIZE) -> np.ndarray:
        return mark(self.subdivided(1 / size).points, size)

    def subdivided(self, spacing: float) -> "Lines":
        """With points added between its own, so that none are more than `spacing` apart along either axis."""
        steps = np.diff(self.points, axis=0, append=self.points[-1:])
        steps[self.first + self.counts - 1] = 0
        pieces = (np.maximum(*np.abs(steps).T) / spacing).astype(np.int64) + 1
        if (pieces == 1).all():
            return self
        segment = np.repeat(np.arange(len(pieces)), pieces)
        share = (np.arange(len(segment)) - (np.cumsum(pieces) - pieces)[segment]) / pieces[segment]
        return Lines(self.points[segment] + share[:, None] * steps[segment], np.add.reduceat(pieces, self.first))

    def travelled(self) -> tuple[np.ndarray, np.ndarray]:
        """(N,) distance along all the lines, with a step of 1 between two of them; and (S,) each line's length."""
        steps = np.r_[0, np.hypot(*np.diff(self.points, axis=0).T)]
        steps[self.first] = 1
        along = np.cumsum(steps)
        return along, along[self.first + self.counts - 1] - along[self.first]

    def resampled(self, spacing: float) -> "Lines":
        """Evenly spaced points that keep both ends of each line, so that its direction makes no difference."""
        along, lengths = self.travelled()
        counts = np.round(lengths / spacing).astype(np.int64) + 2
        owner = np.repeat(np.arange(len(counts)), counts)
        share = (np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]) / (counts - 1)[owner]
        wanted = along[self.first][owner] + share * lengths[owner]
        return Lines(np.stack([np.interp(wanted, along, axis) for axis in self.points.T], 1), counts)

    def thinned(self, spacing: float) -> "Lines":
        kept = self.spaced(spacing)
        return Lines(self.points[kept], np.add.reduceat(kept, self.first, dtype=np.int64))

    def spaced(self, spacing: float) -> np.ndarray:
        """(N,) bool: all points but those that come within about `spacing` of the last, ends aside."""
        kept = np.diff(np.floor(self.travelled()[0] / spacing), prepend=-1) > 0
        kept[self.first + self.counts - 1] = True
        return kept

    def smoothed(self, rounds: int) -> "Lines":
        """With the ends kept."""
        points, share = self.points.T.copy(), np.full(len(self.points), 1 / 3)
        share[self.first] = share[self.first + self.counts - 1] = 0
        for _ in range(rounds):
            points[:, 1:-1] += share[1:-1] * (points[:, :-2] + points[:, 2:] - 2 * points[:, 1:-1])
        return Lines(np.ascontiguousarray(points.T), self.counts)

    def only(self, wanted: np.ndarray) -> "Lines":
        """The lines that (S,) `wanted` picks."""
        return Lines(self.points.compress(wanted.repeat(self.counts), 0), self.counts[wanted])


def trace(ink: np.ndarray) -> Lines:
    """The lines of a square raster, each running from an end or a junction to the next."""
    # Imported here, since a server's client needs Lines, and should not wait for these.
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components, depth_first_order

    skeleton = np.pad(skeleton_of(ink), 1)
    side, flat = len(skeleton), skeleton.ravel()
    cells = np.flatnonzero(flat)
    count, pairs = len(cells), []
    for up, right in ((0, 1), (side, 0), (side, 1), (side, -1)):
        linked = flat[cells + up + right]
        if up and right:  # A diagonal step counts only where there is no way round the corner.
            linked &= ~flat[cells + up] & ~flat[cells + right]
        pairs.append(np.stack([np.flatnonzero(linked), cells.searchsorted(cells[linked] + up + right)]))
    links = np.concatenate(pairs, 1)

    # Each link into a junction gets a copy of it, which leaves only simple paths and loops.
    at_junction = np.bincount(links.ravel(), minlength=count)[links] > 2
    pixel = np.r_[np.arange(count), links[at_junction]]
    spare = np.bincount(links[at_junction], minlength=len(pixel)) > 0
    links[at_junction] = count + np.arange(at_junction.sum())
    root = len(pixel)
    line = connected_components(coo_matrix((np.ones(links.shape[1]), links), (root, root)), directed=False)[1]
    degree = np.bincount(links.ravel(), minlength=root)
    by_line = np.lexsort((degree, line))
    starts = by_line[np.diff(line[by_line], prepend=-1) > 0]
    starts = starts[~spare[starts]]
    links = np.concatenate([links, [np.full(len(starts), root), starts]], 1)
    graph = coo_matrix((np.ones(links.shape[1]), links), (root + 1, root + 1))
    order = depth_first_order(graph, root, directed=False, return_predecessors=False)[1:]

    first = np.flatnonzero(np.diff(line[order], prepend=-1))
    ends, loops = np.r_[first[1:], len(order)], degree[order[first]] == 2
    order = pixel[np.insert(order, ends[loops], order[first[loops]])]
    ticks = pixel_centres(len(ink)).astype(float)
    rows, columns = np.divmod(cells[order], side)
    return Lines(np.stack([ticks[columns - 1], ticks[rows - 1]], 1), ends - first + loops).smoothed(2)
