"""The camera that a drawing was made with, perspective included, from its vanishing points."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ..geometry.frames import is_square_on, similarity
from ..wire.data import transformed
from .ink import SPACING, Ink, normals_of

STRONGEST = 0.35  # An eye nearer than about three half widths of the drawing is a fish-eye's.
_MOST_PITCH = np.radians(8.5)  # The network is never further off than this, so the lines have misled.
_MOST_ROLL = np.radians(3.3)
_SHORTEST = 0.1  # A shorter line says little of its direction.
_WOBBLE = 0.014  # How far a line that is meant to be straight may stray.
_ALONG = 0.06  # In radians: a line this near to an axis's direction runs along it.
_DOUBTS = np.array([0.1, 0.1, 0.03, 0.12])  # Of the network's pitch, yaw and roll, and of there being no perspective.


@dataclass(frozen=True)
class Lens:
    """The (3, 3) `turn` and then the (3,) `shift` take the object frame to one whose eye is at z = 1 / `strength`.

    It is `ruled` if the drawing's straight lines gave it, and `known` if its strength is that of the artist's own view.
    Fitting does not move one that is `held`.
    """

    turn: np.ndarray
    shift: np.ndarray
    strength: float = 0
    ruled: bool = False
    known: bool = False
    held: bool = False

    @cached_property
    def matrix(self) -> np.ndarray:
        """(4, 4) projective, from the object frame to the canvas frame. It keeps planes flat."""
        matrix = similarity(self.turn, self.shift)
        matrix[3] -= self.strength * matrix[2]
        return matrix

    @property
    def facing(self) -> int | None:
        """The axis that it looks along, if the view is square on."""
        return int(np.abs(self.turn[2]).argmax()) if np.abs(self.turn[2]).max() > 1 - 1e-9 else None

    def project(self, points: np.ndarray) -> np.ndarray:
        return transformed(points, self.matrix)

    def unproject(self, points: np.ndarray) -> np.ndarray:
        return transformed(points, np.linalg.inv(self.matrix))

    def onto(self, points: np.ndarray, axis: int, level: float) -> np.ndarray:
        """(N, 3) where the rays through (N, 2) canvas points meet the plane across an axis at that level."""
        near, far = (self.unproject(np.column_stack([points, np.full(len(points), z)])) for z in (1, 0))
        return near + (far - near) * ((level - near[:, axis]) / (far[:, axis] - near[:, axis] + 1e-12))[:, None]

    def seen_at(self, points: np.ndarray, axis: int, level: float) -> np.ndarray:
        """(N, 2) canvas points for those of the plane across an axis at that level."""
        return self.project(np.roll(np.column_stack([points, np.full(len(points), level)]), axis + 1, 1))[:, :2]

    def nudged(self, step: np.ndarray) -> "Lens":
        """By a pitch, a yaw about the object's own upright, a roll, a strength, and a shift in x and y."""
        pitch_roll, yaw = (cv2.Rodrigues(step[:3] * axes)[0] for axes in ([1, 0, 1], [0, 1, 0]))
        shift = self.shift + [step[4], step[5], 0]
        strength = self.strength + step[3] * (not self.known)
        return Lens(pitch_roll @ self.turn @ yaw, shift, strength, self.ruled, self.known)

    def about(self, origin: np.ndarray) -> "Lens":
        """The same camera, for an object frame whose origin is moved to that point."""
        return replace(self, shift=self.shift + self.turn @ origin)


def lens_for(ink: Ink, camera: np.ndarray, aligned: np.ndarray, turned: bool, strength: float | None = None) -> Lens:
    """The network's `camera`, turned and given perspective so that straight lines run to its vanishing points.

    Where they give none, it is the one that is `aligned` with the soft surface. A `turned` thing has none to give.
    A `strength` that is given is kept.
    """
    if is_square_on(camera):
        return Lens(np.round(camera), np.zeros(3))
    first = lens_of(aligned, strength)
    middles, along = _straight_lines(ink)
    if turned or len(along) < 4:
        return first
    # A wide reach can take a roof's slope for an axis, and a narrow one can miss strong perspective.
    for reaches in ((3.5, 2.5, 1.5, 1, 1), (1.5, 1.5, 1, 1)):
        step, support = _vanishing(first, middles, along, _ALONG * np.array(reaches))
        least, second, _ = np.sort(support)
        ruled = least > 2 * _SHORTEST and support.sum() > 0.5 * np.hypot(*along.T).sum()
        flat = second > 1 and support.sum() > 0.6 * len(ink.points) * SPACING  # As a ladder or a frame is.
        if (ruled or flat) and abs(step[0]) < _MOST_PITCH and abs(step[2]) < _MOST_ROLL:
            return replace(first.nudged(np.r_[step, 0, 0]), ruled=True)
    return first


def lens_of(turn: np.ndarray, strength: float | None) -> Lens:
    return Lens(turn, np.zeros(3), min(strength or 0, STRONGEST), known=strength is not None)


def _vanishing(first: Lens, middles: np.ndarray, along: np.ndarray, reaches: np.ndarray) -> tuple[np.ndarray, ...]:
    """The (4,) nudge that aims most lines at vanishing points, and (3,) the length of line along each axis then."""
    lengths, normals = np.hypot(*along.T), normals_of(along)

    def misses(step: np.ndarray) -> np.ndarray:
        """(lines, 3) sines of the angles between each line and the way to each vanishing point."""
        lens = first.nudged(np.r_[step, 0, 0])
        ways = lens.turn[:2] + lens.strength * middles[:, :, None] * lens.turn[2]
        return np.einsum("ni,nij->nj", normals, ways) / (np.linalg.norm(ways, axis=1) + 1e-9)

    step, rows = np.zeros(4), np.arange(len(lengths))
    for reach in reaches:
        miss = misses(step)
        axis = np.abs(miss).argmin(1)
        slopes = np.stack([(misses(step + 1e-4 * way) - miss)[rows, axis] * 1e4 for way in np.eye(4)])
        miss = miss[rows, axis]
        weighted = slopes * (lengths / _WOBBLE / (1 + (miss / reach) ** 2)) ** 2
        step -= np.linalg.solve(weighted @ slopes.T + np.diag(_DOUBTS**-2), weighted @ miss + step / _DOUBTS**2)
        step[3] = step[3].clip(0, STRONGEST)
    return step, np.bincount(axis, lengths * (np.abs(miss) < _ALONG), 3)


def _straight_lines(ink: Ink) -> tuple[np.ndarray, np.ndarray]:
    """(N, 2) middles and (N, 2) spans of the Douglas-Peucker pieces that are not chords of a curve."""
    found = [np.zeros((0, 4))]
    for line in ink.lines.split():
        if len(line) < 5:
            continue
        corners = cv2.approxPolyDP(line.astype(np.float32), _WOBBLE, False)
        ends = np.unique(np.r_[0, np.abs(corners - line).sum(2).argmin(1), len(line) - 1])
        for start, stop in zip(ends, ends[1:]):
            piece = line[start + 1 : stop]  # Its ends are rounded into the corners.
            if len(piece) > 2 and (length := np.hypot(*(span := piece[-1] - piece[0]))) > _SHORTEST:
                bow = ((piece - piece[0]) @ normals_of(span[None])[0]).mean()
                if abs(bow) < 0.015 * length:
                    found.append(np.r_[piece.mean(0), span][None])
    lines = np.concatenate(found)
    return lines[:, :2], lines[:, 2:]
