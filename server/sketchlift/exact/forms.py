"""The forms that a made thing is built of, in the object frame. Each is a closed mesh that a few numbers shape."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from manifold3d import triangulate

from .profile import ARC, FINEST, HALF, LEVEL, PLUMB, Profile, next_in_loop

RADIUS, ANGLE = 3, 4  # What a number measures, after the coordinates 0, 1 and 2.
_SMOOTH = np.radians(28)  # An arc that meets its neighbour at less than this is meant to run into it.

Pairs = list[tuple[int, int]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Form(ABC):
    """It is added to the forms before it, or else `cut` from them. Those of one `part` stay or go together."""

    cut: bool = False
    part: int = 0

    @property
    @abstractmethod
    def values(self) -> np.ndarray:
        """(P,) the numbers that shape it."""

    @property
    @abstractmethod
    def measures(self) -> np.ndarray:
        """(P,) what each number measures."""

    @abstractmethod
    def shaped(self, values: np.ndarray) -> Self: ...

    def moved(self, offset: np.ndarray) -> Self:
        return self.shaped(self.values + np.append(offset, [0, 0])[self.measures])

    @abstractmethod
    def vertices(self, values: np.ndarray, segments: int) -> np.ndarray:
        """(..., V, 3) for (..., P) values. A whole circle has `segments`."""

    @abstractmethod
    def faces(self, segments: int) -> tuple[np.ndarray, np.ndarray]:
        """(F, 3) triangles, and (F,) the number of the polygon that each is in."""

    def cells(self, ticks: list[np.ndarray]) -> np.ndarray:
        """(X, Y, Z) which points of the grid with these evenly spaced coordinates are in it. Relief has none."""
        return np.zeros([len(each) for each in ticks], bool)

    @abstractmethod
    def mirrored(self, axis: int) -> Self: ...

    @abstractmethod
    def is_sound(self, segments: int = FINEST) -> bool:
        """Whether it neither cuts itself nor is inside out."""

    @property
    def freedom(self) -> int:
        """How many numbers it really has."""
        return int((~self.fixed()).sum()) - len(self.equal())

    def equal(self) -> Pairs:
        """Numbers that are the same by construction."""
        return []

    def fixed(self) -> np.ndarray:
        """(P,) which numbers may not change."""
        return np.zeros(len(self.values), bool)

    def apart(self) -> Pairs:
        """Numbers that it would vanish between if they became the same."""
        return []

    def strains(self, values: np.ndarray) -> np.ndarray:
        """(..., S) angles that should be zero."""
        return values[..., :0]


@dataclass(frozen=True, eq=False)
class Profiled(Form):
    """A form made of a profile and an axis. Its numbers are the profile's edges, then the two that `place` it."""

    profile: Profile
    axis: int
    place: np.ndarray

    @property
    def plane(self) -> list[int]:
        return plane_of(self.axis)

    @property
    def values(self) -> np.ndarray:
        return np.concatenate([self.profile.edges.ravel(), self.place])

    def shaped(self, values: np.ndarray) -> Self:
        return replace(self, profile=replace(self.profile, edges=_edges(values)), place=values[-2:])

    def is_sound(self, segments: int = FINEST) -> bool:
        return self.profile.is_simple(segments)

    def equal(self) -> Pairs:
        return [(3 * i + k, 3 * j + k) for i, j, k in self._along({PLUMB: 0, LEVEL: 1, HALF: 1})]

    def apart(self) -> Pairs:
        return [(3 * i + k, 3 * j + k) for i, j, k in self._along({PLUMB: 1, LEVEL: 0, HALF: 0})]

    def fixed(self) -> np.ndarray:
        fixed = super().fixed()
        fixed[2:-2:3] = self.profile.types != ARC
        return fixed

    def strains(self, values: np.ndarray) -> np.ndarray:
        profile, arcs = self.profile, self.profile.types == ARC
        # A dome is level where it meets its axis.
        meant = np.pi / 2 * ((self.measures[0] == RADIUS) & (profile.edges[profile.following, 0] == 0))
        smooth = (arcs | arcs[profile.following]) & (np.abs(profile.kinks(profile.edges) - meant) < _SMOOTH)
        return (profile.kinks(_edges(values)) - meant)[..., smooth]

    def _along(self, column: dict[int, int]) -> list[tuple[int, int, int]]:
        edges = enumerate(zip(self.profile.following, self.profile.types))
        return [(i, j, column[kind]) for i, (j, kind) in edges if kind in column]


@dataclass(frozen=True, eq=False)
class Extrusion(Profiled):
    """The profile lies across the axis, and runs along it between the two levels in `place`."""

    @property
    def measures(self) -> np.ndarray:
        return np.array([*self.plane, ANGLE] * len(self.profile.types) + [self.axis] * 2)

    def vertices(self, values: np.ndarray, segments: int) -> np.ndarray:
        points = self.profile.points(segments, _edges(values))
        vertices = np.empty((*points.shape[:-1], 2, 3))
        vertices[..., self.plane], vertices[..., self.axis] = points[..., None, :], values[..., None, -2:]
        return vertices.reshape(*values.shape[:-1], -1, 3)

    def faces(self, segments: int) -> tuple[np.ndarray, np.ndarray]:
        after = 2 * next_in_loop(self.profile.sizes(segments))
        here = 2 * np.arange(len(after))
        cap = 2 * np.asarray(triangulate(self.profile.loops(segments)), int)
        return with_caps(np.column_stack([here, after, after + 1, here + 1]), cap[:, ::-1], cap + 1)

    def cells(self, ticks: list[np.ndarray]) -> np.ndarray:
        between = (ticks[self.axis] > self.place[0]) & (ticks[self.axis] < self.place[1])
        inside = self.profile.cells(*(ticks[axis] for axis in self.plane))[..., None] & between
        return inside.transpose(np.argsort([*self.plane, self.axis]))

    def apart(self) -> Pairs:
        count = len(self.values)
        return [*super().apart(), (count - 2, count - 1)]

    def is_sound(self, segments: int = FINEST) -> bool:
        return self.place[0] < self.place[1] and super().is_sound(segments)

    def mirrored(self, axis: int) -> Self:
        if axis == self.axis:
            return replace(self, place=-self.place[::-1])
        return replace(self, profile=self.profile.flipped(self.plane.index(axis)))


@dataclass(frozen=True, eq=False)
class Lathe(Profiled):
    """The profile's u is a radius and its v runs along the axis, which crosses its `plane` at `place`.

    With four `sides` it is a pyramid or a plinth, whose radius is that of the flats.
    """

    sides: int = 0

    @property
    def measures(self) -> np.ndarray:
        return np.array([RADIUS, self.axis, ANGLE] * len(self.profile.types) + self.plane)

    def vertices(self, values: np.ndarray, segments: int) -> np.ndarray:
        points, count = self.profile.points(segments, _edges(values)), self._count(segments)
        turns = (np.arange(count) + 0.5 * bool(self.sides)) * (2 * np.pi / count)
        ring = np.column_stack([np.cos(turns), np.sin(turns)]) / (np.cos(np.pi / count) if self.sides else 1)
        vertices = np.empty((*points.shape[:-1], count, 3))
        vertices[..., self.plane] = points[..., None, :1] * ring + values[..., None, None, -2:]
        vertices[..., self.axis] = points[..., 1:]
        return vertices.reshape(*values.shape[:-1], -1, 3)

    def faces(self, segments: int) -> tuple[np.ndarray, np.ndarray]:
        pole, count = self.profile.points(segments)[:, :1] == 0, self._count(segments)
        rings = np.arange(len(pole))[:, None] * count + np.arange(count) * ~pole
        return with_caps(quads_between(rings, rings[next_in_loop(self.profile.sizes(segments))]))

    def cells(self, ticks: list[np.ndarray]) -> np.ndarray:
        u, v = (np.abs(ticks[axis] - at) for axis, at in zip(self.plane, self.place))
        step = (ticks[0][1] - ticks[0][0]) / 2
        rings = ((np.maximum if self.sides else np.hypot)(u[:, None], v) / step).astype(int)
        inside = self.profile.cells((np.arange(rings.max() + 2) + 0.5) * step, ticks[self.axis])[rings]
        return inside.transpose(np.argsort([*self.plane, self.axis]))

    def fixed(self) -> np.ndarray:
        fixed = super().fixed()
        fixed[0:-2:3] = self.profile.edges[:, 0] == 0
        return fixed

    def is_sound(self, segments: int = FINEST) -> bool:
        return self.profile.points(segments)[:, 0].min() >= 0 and super().is_sound(segments)

    def mirrored(self, axis: int) -> Self:
        if axis != self.axis:
            return replace(self, place=np.where(np.array(self.plane) == axis, -self.place, self.place))
        return replace(self, profile=self.profile.flipped(1))

    def wall(self, heights: np.ndarray) -> np.ndarray:
        """The radius of its outside at each height."""
        start = self.profile.points(48)
        span = np.roll(start, -1, 0) - start
        share = (heights[:, None] - start[:, 1]) / (span[:, 1] + 1e-12)
        return np.where((share >= 0) & (share <= 1), start[:, 0] + share * span[:, 0], 0).max(1)

    def _count(self, segments: int) -> int:
        return self.sides or segments_for(self.profile.edges[:, 0].max(), segments)


def plane_of(axis: int) -> list[int]:
    """The two other axes, anticlockwise about this one."""
    return [(axis + 1) % 3, (axis + 2) % 3]


def segments_for(radius: float, segments: int) -> int:
    """A thin rod needs only half as many. A multiple of four keeps it symmetric."""
    return segments if radius > 0.1 else min(segments, max(16, segments // 8 * 4))


def quads_between(rings: np.ndarray, following: np.ndarray) -> np.ndarray:
    """(R * S, 4) from two (R, S) arrays of vertices."""
    return np.stack([rings, np.roll(rings, -1, 1), np.roll(following, -1, 1), following], -1).reshape(-1, 4)


def with_caps(quads: np.ndarray, *caps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Triangles and their polygons, for quads, which may repeat a vertex, and for caps of triangles."""
    faces = np.concatenate([quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), *caps])
    polygons = np.repeat(np.arange(len(quads) + len(caps)), [2] * len(quads) + [len(cap) for cap in caps])
    whole = (faces != np.roll(faces, 1, 1)).all(1)
    return faces[whole], polygons[whole]


def _edges(values: np.ndarray) -> np.ndarray:
    return values[..., :-2].reshape(*values.shape[:-1], -1, 3)
