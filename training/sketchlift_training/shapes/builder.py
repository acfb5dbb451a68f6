"""Primitives for procedural shapes. Each is a stack of rings, skinned and capped."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .shape import PARTS, Shape

SQUARE = np.array([[1.0, 1], [-1, 1], [-1, -1], [1, -1]])


@cache
def oval(sides: int = 14, power: float = 2) -> np.ndarray:
    """(sides, 2) cross-section: a circle at power 2, and ever squarer above."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles)], 1)
    return np.sign(circle) * np.abs(circle) ** (2 / power)


ROUND = oval()


def vec(x: float, y: float, z: float) -> np.ndarray:
    return np.array([x, y, z], float)


def heading(pitch: float, spread: float = 0) -> np.ndarray:
    """Unit vector: straight down, swung `spread` radians toward +x, then `pitch` toward the front."""
    return vec(np.sin(spread), -np.cos(spread) * np.cos(pitch), np.cos(spread) * np.sin(pitch))


def smooth(points: ArrayLike, rounds: int = 2) -> np.ndarray:
    """A polyline with its corners cut and its ends kept."""
    line = np.asarray(points, float)
    for _ in range(rounds):
        cut = np.stack([0.75 * line[:-1] + 0.25 * line[1:], 0.25 * line[:-1] + 0.75 * line[1:]], 1)
        line = np.concatenate([line[:1], cut.reshape(-1, *line.shape[1:])[1:-1], line[-1:]])
    return line


@cache
def _skin(rings: int, sides: int) -> np.ndarray:
    here = np.arange(rings * sides).reshape(rings, sides)
    beside = np.roll(here, -1, 1)
    hub = np.full(sides, rings * sides)
    triangles = [
        (here[:-1], beside[:-1], beside[1:]),
        (here[:-1], beside[1:], here[1:]),
        (beside[0], here[0], hub),
        (here[-1], beside[-1], hub + 1),
    ]
    return np.concatenate([np.stack(corners, -1).reshape(-1, 3) for corners in triangles])


class _Piece(NamedTuple):
    """`spine` runs along its middle. `radius` is a tube's largest, and infinite for anything else."""

    vertices: np.ndarray
    faces: np.ndarray
    parts: np.ndarray
    spine: np.ndarray
    radius: float


class Builder:
    """Collects labelled primitives, and rolls the dice for a family. `pair` adds the mirror image in x."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self._pieces: list[_Piece] = []

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def size(self, low: float, high: float) -> float:
        """A random size, as likely to be doubled as halved."""
        return low * (high / low) ** self.rng.random()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *choices: Any) -> Any:
        return choices[self.rng.integers(len(choices))]

    def loft(self, part: str, rings: np.ndarray, pair: bool = False, radius: float = np.inf) -> None:
        """`rings` is (R, S, 3); the first and the last must be convex. Only a tube has a `radius`."""
        centres = rings.mean(1)
        vertices, faces = np.concatenate([rings.reshape(-1, 3), centres[[0, -1]]]), _skin(*rings.shape[:2])
        parts = np.full(len(faces), PARTS.index(part))
        for flip in [vec(1, 1, 1), vec(-1, 1, 1)][: 1 + pair]:
            self._pieces.append(_Piece(vertices * flip, faces, parts, centres * flip, radius))

    def ring(self, part: str, rings: np.ndarray) -> None:
        """(R, S, 3) rings whose last is joined to the first, which leaves a hole through them."""
        faces = _skin(len(rings) + 1, rings.shape[1])[: -2 * rings.shape[1]] % rings[..., 0].size
        parts = np.full(len(faces), PARTS.index(part))
        self._pieces.append(_Piece(rings.reshape(-1, 3), faces, parts, rings.mean(1), np.inf))

    def sheet(self, part: str, middle: np.ndarray, skin: np.ndarray, beyond: str | None = None) -> None:
        """A curved plate, `skin` to each side of an (R, C, 3) grid. Its later rows may be another part, `beyond`."""
        rings = np.concatenate([middle + skin, (middle - skin)[:, ::-1]], 1)
        # Closed by pressing its ends flat, since a cap would span the curve.
        ends = np.concatenate([middle, middle[:, ::-1]], 1)[[0, -1]]
        rings = np.concatenate([ends[:1], rings, ends[1:]])
        faces = _skin(*rings.shape[:2])[: -2 * rings.shape[1]]
        parts = np.where(faces.min(1) < faces.max() // 2, PARTS.index(part), PARTS.index(beyond or part))
        self._pieces.append(_Piece(rings.reshape(-1, 3), faces, parts, middle[:, 0], np.inf))

    def tube(
        self, part: str, path: ArrayLike, radii: ArrayLike, section: np.ndarray = ROUND, pair: bool = False
    ) -> None:
        """Sweep a section along a path. `radii` is a number, (R,), or (R or 1, 2) with the one nearest x first."""
        line, sizes = np.asarray(path, float), np.asarray(radii, float)
        sizes = np.broadcast_to(sizes[:, None] if sizes.ndim == 1 else sizes, (len(line), 2))
        along = np.gradient(line, axis=0)
        along /= np.linalg.norm(along, axis=1, keepdims=True) + 1e-12
        across = np.empty_like(along)
        previous = vec(1, 0, 0) if abs(along[0, 0]) < 0.9 else vec(0, 0, 1)
        for i, tangent in enumerate(along):
            previous = previous - tangent * (previous @ tangent)
            across[i] = previous = previous / (np.sqrt(previous @ previous) + 1e-12)
        axes = np.stack([across, np.cross(along, across)], 1) * sizes[:, :, None]
        self.loft(part, line[:, None] + section @ axes, pair, sizes.max())

    def limb(
        self,
        part: str,
        joints: ArrayLike,
        radii: ArrayLike,
        flat: float = 1,
        pair: bool = False,
        section: np.ndarray = ROUND,
    ) -> None:
        """A smooth tube through joints, with rounded ends; `flat` scales its width in x."""
        line = smooth(np.column_stack([joints, np.broadcast_to(radii, len(np.asarray(joints)))]))
        caps = []
        for end, inner in [(line[0], line[1]), (line[-1], line[-2])]:
            out = end[:3] - inner[:3]
            out *= end[3] / (np.linalg.norm(out) + 1e-12)
            caps.append([[*end[:3] + out * far, end[3] * wide] for far, wide in [(0.4, 0.88), (0.7, 0.6), (0.85, 0.2)]])
        line = np.concatenate([caps[0][::-1], line, caps[1]])
        self.tube(part, line[:, :3], line[:, 3:] * [flat, 1], section, pair)

    def blob(
        self, part: str, centre: ArrayLike, half: ArrayLike, power: float = 2, pitch: float = 0, pair: bool = False
    ) -> None:
        """An ellipsoid, boxier as `power` grows, its top tipped `pitch` radians toward the front."""
        height, radius = oval(20, power)[10::-1].T
        rings = np.insert(radius[:, None, None] * oval(16, power), 1, height[:, None], axis=2)
        self.loft(part, _pitched(rings * half, pitch) + centre, pair)

    def box(
        self,
        part: str,
        centre: ArrayLike,
        half: ArrayLike,
        section: np.ndarray = SQUARE,
        pitch: float = 0,
        taper: float = 1,
        pair: bool = False,
    ) -> None:
        """An upright prism, its top scaled by `taper`."""
        rings = np.stack([np.insert(section, 1, -1, axis=1), np.insert(section * taper, 1, 1, axis=1)])
        self.loft(part, _pitched(rings * half, pitch) + centre, pair)

    def lathe(self, part: str, profile: ArrayLike, centre: ArrayLike = 0) -> None:
        """Turn (radius, height) pairs about the vertical."""
        radius, height = np.asarray(profile, float).T
        self.loft(part, np.insert(radius[:, None, None] * oval(24), 1, height[:, None], axis=2) + centre)

    def wing(
        self, part: str, root: np.ndarray, tip: np.ndarray, chords: Sequence[float], thick: float, pair: bool = False
    ) -> None:
        """A blade whose chords lie along z, spaced ever closer toward the tip."""
        normal = np.cross(tip - root, [0, 0, 1])
        normal *= thick / np.linalg.norm(normal) / max(chords)
        section = oval(10) @ np.stack([vec(0, 0, 0.5), normal])
        stations = root + np.sin(np.linspace(0, np.pi / 2, len(chords)))[:, None] * (tip - root)
        self.loft(part, stations[:, None] + np.array(chords)[:, None, None] * section, pair)

    def wheel(self, centre: np.ndarray, radius: float, width: float, pair: bool = True) -> None:
        self.tube("wheel", [centre - vec(width, 0, 0), centre + vec(width, 0, 0)], radius, oval(18), pair)

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        vertices = np.concatenate([piece.vertices for piece in self._pieces])
        return vertices.min(0), vertices.max(0)

    def finish(self, category: str | None, only_doodled: bool = False) -> Shape:
        low, high = self.bounds()
        widest = (high - low).max() * (0.03 if only_doodled else self.size(0.015, 0.035))
        bulk: list[_Piece] = []
        rods: list[_Piece] = []
        for piece in self._pieces:
            (rods if piece.radius < min(widest, np.ptp(piece.spine, axis=0).max() / 4) else bulk).append(piece)
        vertices, faces, parts, _, _ = zip(*bulk, *rods)
        starts = np.cumsum([0, *map(len, vertices)])
        return Shape(
            np.concatenate(vertices),
            np.concatenate([piece + start for piece, start in zip(faces, starts)]),
            np.concatenate(parts),
            category,
            procedural=True,
            only_doodled=only_doodled,
            spines=tuple(rod.spine for rod in rods),
            first_rod_face=sum(len(piece.faces) for piece in bulk),
        )


def _pitched(points: np.ndarray, pitch: float) -> np.ndarray:
    cos, sin = np.cos(pitch), np.sin(pitch)
    return points @ np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
