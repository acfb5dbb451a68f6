"""A round section along a curve: a handle, a spout or a bent leg."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from scipy.spatial.distance import pdist

from .forms import RADIUS, Form, Pairs, quads_between, segments_for, with_caps
from .profile import FINEST


@dataclass(frozen=True, eq=False)
class Sweep(Form):
    """(K, 3) `controls` of a B-spline, and the `radii` at its two ends. It is round unless it has `sides`."""

    controls: np.ndarray
    radii: np.ndarray
    sides: int = 0

    @property
    def values(self) -> np.ndarray:
        return np.concatenate([self.controls.ravel(), self.radii])

    @property
    def measures(self) -> np.ndarray:
        return np.array([0, 1, 2] * len(self.controls) + [RADIUS] * 2)

    @property
    def is_slender(self) -> bool:
        return bool(np.linalg.norm(np.diff(self.path(12)[0], axis=0), axis=1).sum() > 9 * self.radii.mean())

    def equal(self) -> Pairs:
        flat = np.flatnonzero(np.ptp(self.controls, axis=0) == 0)
        return [(axis, 3 * k + axis) for axis in flat.tolist() for k in range(1, len(self.controls))]

    def shaped(self, values: np.ndarray) -> Self:
        return replace(self, controls=values[:-2].reshape(-1, 3), radii=values[-2:])

    def path(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """(count, 3) points along its middle, and the radius at each."""
        return spline_basis(len(self.controls), count) @ self.controls, spline_basis(2, count) @ self.radii

    def vertices(self, values: np.ndarray, segments: int) -> np.ndarray:
        count, sides = self._grid(segments)
        path = spline_basis(len(self.controls), count) @ values[..., :-2].reshape(*values.shape[:-1], -1, 3)
        along = _unit(np.gradient(path, axis=-2))
        # The normal of the plane that it most nearly lies in is never along it, so the rings do not twist.
        across = _unit(np.cross(along, np.linalg.svd(self.controls - self.controls.mean(0))[2][2]))
        turns = np.arange(sides)[:, None] * (2 * np.pi / sides)
        ring = across[..., None, :] * np.cos(turns) + np.cross(along, across)[..., None, :] * np.sin(turns)
        radii = values[..., -2:] @ spline_basis(2, count).T
        return (path[..., None, :] + radii[..., None, None] * ring).reshape(*values.shape[:-1], -1, 3)

    def faces(self, segments: int) -> tuple[np.ndarray, np.ndarray]:
        count, sides = self._grid(segments)
        rings = np.arange(count * sides).reshape(count, sides)
        fan = np.column_stack([np.zeros(sides - 2, int), np.arange(1, sides - 1), np.arange(2, sides)])
        return with_caps(quads_between(rings[:-1], rings[1:]), fan[:, ::-1], rings[-1][fan])

    def cells(self, ticks: list[np.ndarray]) -> np.ndarray:
        inside = super().cells(ticks)
        for point, radius in zip(*self.path(32)):
            box = tuple(slice(*each.searchsorted([at - radius, at + radius])) for each, at in zip(ticks, point))
            x, y, z = ((each[span] - at) ** 2 for each, span, at in zip(ticks, box, point))
            inside[box] |= x[:, None, None] + y[:, None] + z < radius**2
        return inside

    def mirrored(self, axis: int) -> Self:
        return replace(self, controls=self.controls * np.where(np.arange(3) == axis, -1, 1))

    def is_sound(self, segments: int = FINEST) -> bool:
        path, radii = self.path(max(3, self._grid(segments)[0]))
        steps = np.diff(path, axis=0)
        lengths = np.linalg.norm(steps, axis=1)
        turns = np.linalg.norm(np.diff(_unit(steps), axis=0), axis=1)
        far = pdist(np.r_[0, lengths.cumsum()][:, None]) > np.pi * radii.max()
        bends_gently = (turns * radii[1:-1] < np.minimum(lengths[1:], lengths[:-1])).all()
        return bool(radii.min() > 0 and bends_gently and (pdist(path)[far] > 2 * radii.max()).all())

    def _grid(self, segments: int) -> tuple[int, int]:
        rings = 2 if len(self.controls) == 2 else max(4, len(self.controls) * segments // 12)
        return rings, self.sides or segments_for(0, segments)


@cache
def spline_basis(controls: int, count: int) -> np.ndarray:
    """(count, controls) weights at even steps along a clamped B-spline, cubic if it has controls enough."""
    degree, at = min(3, controls - 1), np.linspace(0, 1 - 1e-12, count)[:, None]
    knots = np.pad(np.linspace(0, 1, controls - degree + 1), degree, "edge")
    basis = ((knots[:-1] <= at) & (at < knots[1:])).astype(float)
    for k in range(1, degree + 1):  # Cox and de Boor's recursion: scipy.interpolate takes 0.1 s to import.
        rising = (at - knots[:-k]) / (knots[k:] - knots[:-k]).clip(1e-12)
        basis = rising[:, :-1] * basis[:, :-1] + (1 - rising[:, 1:]) * basis[:, 1:]
    return basis


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
