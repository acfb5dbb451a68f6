"""A flat shape bounded by lines and circular arcs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from manifold3d import CrossSection
from skimage.measure import points_in_poly

FINEST = 64  # The most segments in a circle.
LINE, LEVEL, PLUMB, ARC, HALF = range(5)  # An edge is any line, one along u or v, any arc, or half of a circle.


@dataclass(frozen=True)
class Profile:
    """Loops end to end, each taking its share in `counts` of the edges, with the inside on their left.

    A row of (N, 3) `edges` has the u and v where an edge starts, and half the angle that it turns through.
    `types` (N,) says what each edge is held to be.
    """

    edges: np.ndarray
    types: np.ndarray
    counts: tuple[int, ...]

    @cached_property
    def following(self) -> np.ndarray:
        return next_in_loop(np.array(self.counts))

    @property
    def is_rectangle(self) -> bool:
        return sorted(self.types) == [LEVEL, LEVEL, PLUMB, PLUMB]

    def split(self) -> list["Profile"]:
        """A profile for each loop."""
        ends = np.cumsum(self.counts)[:-1]
        return [Profile(e, t, (len(t),)) for e, t in zip(np.split(self.edges, ends), np.split(self.types, ends))]

    def reversed(self) -> "Profile":
        """Run the other way, so that a hole is a shape."""
        edges = np.column_stack([self.edges[self.following, :2], -self.edges[:, 2]])
        return Profile(edges[::-1], self.types[::-1], self.counts[::-1])

    def flipped(self, column: int) -> "Profile":
        """Reflected in u = 0 or v = 0."""
        back = self.reversed()
        return Profile(back.edges * np.where(np.arange(3) == 1 - column, 1, -1), back.types, back.counts)

    def steps(self, segments: int) -> np.ndarray:
        """(N,) the straight pieces that each edge is made of, where a whole circle has `segments`."""
        return np.maximum(np.ceil(self._circles * segments - 1e-6), 1).astype(int)

    @cached_property
    def _circles(self) -> np.ndarray:
        """(N,) each edge's share of a circle's segments. A small fillet needs fewer."""
        lengths = np.hypot(*(self.edges[self.following, :2] - self.edges[:, :2]).T)
        return np.abs(self.edges[:, 2]) / np.pi * np.where(self.types == HALF, 1, (lengths / 0.25).clip(0.7, 1))

    def points(self, segments: int, edges: np.ndarray | None = None) -> np.ndarray:
        """(..., M, 2) points round the loops; for other (..., N, 3) `edges`, the points that answer to its own."""
        edges = self.edges if edges is None else edges
        if not edges[..., 2].any():
            return edges[..., :2]
        steps = self.steps(segments)
        edge = np.repeat(np.arange(len(steps)), steps)
        t = (np.arange(len(edge)) - (np.cumsum(steps) - steps)[edge]) / steps[edge]
        corners, bend = edges[..., 0] + 1j * edges[..., 1], edges[..., edge, 2]
        share = t * np.sinc(bend * t / np.pi) / np.sinc(bend / np.pi) * np.exp(1j * bend * (t - 1))
        points = corners[..., edge] + (corners[..., self.following] - corners)[..., edge] * share
        return np.stack([points.real, points.imag], -1)

    def sizes(self, segments: int) -> np.ndarray:
        """The number of points on each loop."""
        return np.add.reduceat(self.steps(segments), np.cumsum(self.counts) - self.counts)

    def loops(self, segments: int) -> list[np.ndarray]:
        return np.split(self.points(segments), np.cumsum(self.sizes(segments))[:-1])

    def kinks(self, edges: np.ndarray) -> np.ndarray:
        """(..., N) the angle by which the boundary turns at the end of each edge."""
        corners, after = edges[..., 0] + 1j * edges[..., 1], self.following
        chords = corners[..., after] - corners
        return np.angle(chords[..., after] * chords.conj() * np.exp(-1j * (edges[..., 2] + edges[..., after, 2])))

    def contains(self, points: np.ndarray) -> np.ndarray:
        """For (..., 2) points."""
        inside = np.logical_xor.reduce([points_in_poly(points.reshape(-1, 2), loop) for loop in self.loops(16)])
        return inside.reshape(points.shape[:-1])

    def cells(self, us: np.ndarray, vs: np.ndarray) -> np.ndarray:
        """(U, V) which points of a grid are in it."""
        return self.contains(np.stack(np.meshgrid(us, vs, indexing="ij"), -1))

    def is_simple(self, segments: int) -> bool:
        """Whether its loops neither cross nor are inside out."""
        points = self.points(segments)
        after = points[next_in_loop(self.sizes(segments))]
        area = (points[:, 0] * after[:, 1] - points[:, 1] * after[:, 0]).sum() / 2
        return bool(area > 0 and abs(CrossSection.even_odd(self.loops(segments)).area() - area) < 1e-7)


def next_in_loop(counts: np.ndarray) -> np.ndarray:
    following = np.arange(counts.sum()) + 1
    following[np.cumsum(counts) - 1] -= counts
    return following


def rectangle(low: np.ndarray, high: np.ndarray) -> Profile:
    edges = np.array([[low[0], low[1], 0], [high[0], low[1], 0], [high[0], high[1], 0], [low[0], high[1], 0]])
    return Profile(edges, np.array([LEVEL, PLUMB, LEVEL, PLUMB]), (4,))


def polygon(corners: np.ndarray) -> Profile:
    return Profile(np.pad(corners, ((0, 0), (0, 1))), np.full(len(corners), LINE), (len(corners),))


def circle(centre: np.ndarray, radius: float, hole: bool = False) -> Profile:
    edges = np.array([[centre[0] + side * radius, centre[1], -np.pi / 2 if hole else np.pi / 2] for side in (-1, 1)])
    return Profile(edges, np.array([HALF, HALF]), (2,))


def together(profiles: list[Profile]) -> Profile:
    edges, types = np.concatenate([p.edges for p in profiles]), np.concatenate([p.types for p in profiles])
    return Profile(edges, types, tuple(count for p in profiles for count in p.counts))
