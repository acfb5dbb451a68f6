"""A model laid over the soft solid: what it explains, what it gets wrong, and which parts it leaves to that solid."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..geometry.frames import pixel_centres
from ..geometry.planes import blurred, depth_in, grown, labelled, shrunk
from ..geometry.raster import INK_SIZE, cells_of, mark
from ..geometry.volume import Volume
from .ink import Ink
from .judging import slack_of, spare_ink
from .model import Model, Solid
from .rooms import SIZE, rooms_of

_SHAKE, _SMALLEST_PART = 0.035, 0.1  # How far past the model a shaky line reaches, and the least that a part does.
_SLENDER = 1.3  # A part reaches out by this many times its seam, if the seam is not drawn. A misfit is flatter.
_STANDS_OUT = 0.1  # How far before the model a part must be, if it is wholly within the model's outline.


@dataclass(frozen=True)
class Crossings:
    """Where the columns of a volume cross a solid: each `column`'s flat index, the canvas `z`, and `way` 1 inward."""

    column: np.ndarray
    z: np.ndarray
    way: np.ndarray


@dataclass(frozen=True)
class Overlay:
    """Maps over the (X, Y) columns of the soft solid, whose canvas places are `at` (X, Y, 2).

    The model has `covered` some, and others show `parts` that it lacks. Adding `shift` to the soft solid's z brings
    it onto the model. `misfit` is the furthest that the two outlines lie apart, but for those parts.
    `departure` is the mean gap between their fronts and between their backs.
    """

    soft: Volume
    at: np.ndarray
    crossings: Crossings
    shown: np.ndarray
    covered: np.ndarray
    parts: np.ndarray
    shift: np.ndarray
    misfit: float
    departure: float

    @property
    def explained(self) -> float:
        """The share of the silhouette that is the model's."""
        return float((self.covered & self.shown & ~self.parts).sum() / self.shown.sum())

    def own(self, ink: Ink) -> Ink:
        """The ink that is the model's to account for."""
        if not self.parts.any():
            return ink
        x, y, _ = self.soft.cells(np.repeat(pixel_centres(INK_SIZE)[:, None], 3, 1))
        hidden = grown(self.parts[x, y[:, None]], 9)
        ink = ink.only(~hidden[cells_of(ink.points, INK_SIZE)])
        return replace(ink, hidden=hidden if ink.hidden is None else hidden | ink.hidden)

    def read(self, plane: np.ndarray, points: np.ndarray) -> np.ndarray:
        """A map's values at (N, 2 or 3) canvas points."""
        return plane[self.soft.cells(np.pad(points[:, :2], ((0, 0), (0, 1))))[:2]]


def overlay_of(model: Model, soft: Volume, ink: Ink, given: np.ndarray | None = None) -> Overlay:
    """What the square raster `given` shows is a part, whatever the model is like there."""
    x, y = (start + soft.voxel * np.arange(count) for start, count in zip(soft.origin, soft.values.shape[:2]))
    at, inside = np.stack(np.meshgrid(x, y, indexing="ij"), -1), soft.values > 0
    shown, crossings = inside.any(2), _crossings(model.uncut.draft, soft)
    soft_back = soft.origin[2] + soft.voxel * (inside.argmax(2) - 0.5)
    soft_front = soft.origin[2] + soft.voxel * (inside.shape[2] - 0.5 - inside[..., ::-1].argmax(2))
    front, back = np.full(shown.shape, -9.0), np.full(shown.shape, 9.0)
    np.maximum.at(front.ravel(), crossings.column, crossings.z)
    np.minimum.at(back.ravel(), crossings.column, crossings.z)
    covered = front > back

    # Only where the two are about as deep are they the same part.
    trust = (covered & shown) * (np.exp(-(((front - back - soft_front + soft_back) / 0.1) ** 2)) + 1e-3)
    shift = _smoothed((front + back - soft_front - soft_back) / 2, trust, soft.voxel)
    ahead = np.where(covered & shown, soft_front + shift - front, 0)

    rooms, foreign = _rooms(model, shown, at, ink)
    past = depth_in(~covered) * shown * soft.voxel
    parts, misfit = _beyond(past, foreign[rooms], at, ink, soft.voxel, slack_of(model.draft, ink))
    # A part hides the model where its area in the drawing runs on over it, or else stands well out from it.
    foreign &= (_shares(rooms, parts, shown) > 0.2) | (_shares(rooms, ahead > _STANDS_OUT, shown) > 0.6)
    parts |= grown(foreign[rooms], 3) & (ahead > 0.02)
    if given is not None:
        parts |= given[cells_of(at, len(given))] & shown
    outside = ink.overshoot(at[covered]) if covered.any() else np.ones(1)
    misfit, own = max(misfit, float(np.quantile(outside, 0.995))), covered & shown & ~parts
    errors = np.r_[(front - soft_front)[own], (back - soft_back)[own]] if own.any() else np.array([0, 1.0])
    departure = float(np.abs(errors - np.median(errors)).clip(max=0.25).mean())
    return Overlay(soft, at, crossings, shown, covered, parts, shift, misfit, departure)


def _crossings(solid: Solid, volume: Volume) -> Crossings:
    """Each triangle is tried against the columns in its box. They are nudged, so that none runs along an edge."""
    corners = ((solid.seen[:, :2] - volume.origin[:2]) / volume.voxel + [1.3e-6, 2.9e-6])[solid.faces]
    shape = np.array(volume.values.shape[:2])
    low, high = (np.ceil(each).astype(int).clip(0, shape) for each in (corners.min(1), corners.max(1)))
    counts = (high - low).prod(1)
    face = np.repeat(np.arange(len(counts)), counts)
    i, j = np.divmod(np.arange(len(face)) - (counts.cumsum() - counts)[face], (high - low)[face, 1]) + low[face].T
    dx, dy = corners[:, :, 0].T[:, face] - i, corners[:, :, 1].T[:, face] - j
    shares = dx[[1, 2, 0]] * dy[[2, 0, 1]] - dx[[2, 0, 1]] * dy[[1, 2, 0]]
    hit = np.flatnonzero((shares > 0).all(0) | (shares < 0).all(0))
    shares, depths = shares[:, hit], solid.seen[solid.faces[face[hit]].T, 2]
    way = np.where(shares[0] > 0, -1, 1).astype(np.int8)
    return Crossings(i[hit] * shape[1] + j[hit], (shares * depths).sum(0) / shares.sum(0), way)


def _smoothed(values: np.ndarray, trust: np.ndarray, voxel: float) -> np.ndarray:
    """By normalised convolution. Far from all that is trusted, it tends to the mean."""
    pair = np.stack([values * trust, trust], -1).astype(np.float32)
    wide = cv2.blur(blurred(pair, 0.07 / voxel), 2 * (int(0.5 / voxel) | 1,))
    total, weight = np.moveaxis(blurred(pair, 0.07 / voxel) + 0.2 * wide + 0.01 * pair.mean((0, 1)), -1, 0)
    return total / (weight + 1e-12)


def _beyond(
    past: np.ndarray, foreign: np.ndarray, at: np.ndarray, ink: Ink, voxel: float, slack: float
) -> tuple[np.ndarray, float]:
    """The parts among what lies `past` the model by some distance, and how far the rest does.

    The less `slack` the hand needs, the smaller a part with lines of its own may be, such as a foot or a knob.
    """
    # A thin strip along the model's edge would string parts together, and is left out first.
    pieces, count = labelled(past > _SHAKE, 8)
    parts, misfit = np.zeros_like(foreign), 0.0
    for piece in (pieces == k + 1 for k in range(count)):
        reach, seam = past[piece].max(), piece & (past < _SHAKE + voxel)
        if (ink.gaps(at[piece]) < 1.5 * voxel).sum() * voxel < _SMALLEST_PART:
            continue  # The network has made it up, or it is the root of a stick.
        width = voxel * np.bincount(labelled(grown(seam, 3), 8)[0][seam], minlength=1).max()
        own_area = foreign[piece].mean() > 0.6 or not seam.any() or np.mean(ink.gaps(at[seam]) < 0.06) > 0.85
        if reach > max(_SMALLEST_PART, _SLENDER * width) or (own_area and reach > 4.5 * slack - 0.05):
            parts |= piece
        else:
            misfit = max(misfit, reach)
    return grown(parts, 2 * int(_SHAKE / voxel) + 1) & (past > 1.5 * voxel), misfit


def _rooms(model: Model, shown: np.ndarray, at: np.ndarray, ink: Ink) -> tuple[np.ndarray, np.ndarray]:
    """A number for each column's area in the drawing; and for each number, whether it is bounded by spare ink."""
    rooms = np.unique(rooms_of(ink)[1][cells_of(at, SIZE)], return_inverse=True)[1].reshape(shown.shape)
    plane, spare = rooms.astype(np.float32), mark(ink.points[spare_ink(model, ink)], SIZE)
    rim = shown & (grown(plane, 3) != shrunk(plane, 3))
    return rooms, _shares(rooms, grown(spare, 7)[cells_of(at, SIZE)], rim) > 0.55


def _shares(rooms: np.ndarray, of: np.ndarray, among: np.ndarray) -> np.ndarray:
    count = rooms.max() + 1
    return np.bincount(rooms[among], of[among], count) / np.bincount(rooms[among], None, count).clip(1)
