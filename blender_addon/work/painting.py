"""The colours of a drawing's fills and lines, carried onto the solid."""

from dataclasses import dataclass

import numpy as np

from ..arrays import bounds, ranges
from ..link import data
from ..reading.strokes import Ink
from ..steps import Task

_SIZE = 256
_BARE = np.array([0.8, 0.8, 0.8, 1], np.float32)
_WIDEST_LINE = 4  # A radius, in pixels.
_GREY = 0.04  # A colour whose channels differ by less is that of a pencil, and not of the thing.


@dataclass(frozen=True)
class Painting:
    """(_SIZE, _SIZE, 4) colours: `under` without the lines, and `over` with them."""

    under: np.ndarray
    over: np.ndarray
    corner: np.ndarray
    scale: float

    def at(self, points: np.ndarray, facing: np.ndarray) -> np.ndarray:
        """(N, 4) colours at points in the sketch frame, where `facing` is the z of their normals.

        Lines go only on what faces the viewer: an outline would otherwise be a broad belt, and eyes would show behind.
        """
        x, y = (((points[:, :2] * [1, -1] - self.corner) * self.scale).astype(np.int32).clip(0, _SIZE - 1)).T
        return np.concatenate([self.under, self.over]).reshape(-1, 4).take((y + _SIZE * (facing > 0.6)) * _SIZE + x, 0)


def painting_of(strokes: data.Strokes, ink: Ink) -> Task[Painting | None]:
    """None for a drawing in black and grey lines alone. The strokes are the ink's, on the page."""
    coloured = (np.ptp(ink.lines[:, :3], axis=1) > _GREY) & (ink.lines[:, 3] > 0)
    if not coloured.any() and not ink.fills[:, 3].any():
        return None
    low, high = bounds(strokes.points)
    scale = (_SIZE - 1) / (high - low).max()
    pixels, first = (strokes.points - low) * scale, np.cumsum(strokes.counts) - strokes.counts

    filled_by = np.full((_SIZE, _SIZE), -1)
    for stroke in np.flatnonzero(ink.fills[:, 3]):
        yield None
        filled_by[_inside(pixels[first[stroke] : first[stroke] + strokes.counts[stroke]])] = stroke
    lined_by = yield from _lines(pixels, first, np.where(ink.lines[:, 3] > 0, ink.radii * scale, -1))

    def picture(colours: np.ndarray, by: np.ndarray) -> np.ndarray:
        return np.vstack([np.insert(colours[:, :3], 3, 1, axis=1), np.zeros(4)]).astype(np.float32).take(by, 0)

    # A fill reaches a little past its edge. What has none takes the colour of the lines around it, if they have one.
    lines = picture(ink.lines, lined_by)
    under = _spread(picture(ink.fills, filled_by), 3)
    yield None
    around = _spread(lines * np.append(coloured, False)[lined_by, None], 8) if coloured.any() else _BARE
    under = np.where(under[..., 3:] > 0, under, around)
    return Painting(under, np.where(((lined_by >= filled_by) & (lined_by >= 0))[..., None], lines, under), low, scale)


def facing_of(mesh: data.Mesh) -> Task[np.ndarray]:
    """(V,) the z of each vertex's unit normal."""
    a, b, c = (np.ascontiguousarray(mesh.vertices.T, np.float32).take(corner, 1) for corner in mesh.faces.T)
    yield None
    crosses = np.cross(b - a, c - a, axis=0)
    yield None
    toward, area = (np.bincount(mesh.faces.ravel(), v.repeat(3)) for v in (crosses[2], np.linalg.norm(crosses, axis=0)))
    return toward / (area + 1e-30)


def _inside(polygon: np.ndarray) -> np.ndarray:
    """The pixels within a polygon, by how many of its edges lie to their left."""
    start, end = polygon, np.roll(polygon, -1, 0)
    low, high = (np.ceil(ends(start[:, 1], end[:, 1]) - 0.5).astype(int) for ends in (np.minimum, np.maximum))
    rows, edge = ranges(low, high - low), np.repeat(np.arange(len(low)), high - low)
    (x, y), (dx, dy) = start[edge].T, (end - start)[edge].T
    crossings = np.zeros((_SIZE, _SIZE), np.uint8)
    np.add.at(crossings, (rows, (x + dx * (rows + 0.5 - y) / dy + 0.5).astype(int).clip(0, _SIZE - 1)), 1)
    return crossings.cumsum(1, dtype=np.uint8) % 2 > 0


def _lines(pixels: np.ndarray, first: np.ndarray, radii: np.ndarray) -> Task[np.ndarray]:
    """For each pixel, the topmost stroke whose line covers it, or -1. A stroke with no line has a negative radius."""
    steps = np.r_[0, np.hypot(*np.diff(pixels, axis=0).T)]
    steps[first] = 1e-6
    along = np.cumsum(steps)
    wanted = np.r_[np.arange(0, along[-1], max(0.7, along[-1] / 100_000)), along[first]]
    x, y = (np.interp(wanted, along, axis).astype(int) for axis in pixels.T)
    stroke = (np.searchsorted(along[first], wanted, "right") - 1).clip(0)
    reach, lined_by = np.where(radii < 0, -1, radii.clip(0.5, _WIDEST_LINE))[stroke], np.full((_SIZE, _SIZE), -1)
    for dx, dy in np.argwhere(np.ones((2 * _WIDEST_LINE + 1,) * 2)) - _WIDEST_LINE:
        yield None
        on = reach >= np.hypot(dx, dy)
        np.maximum.at(
            lined_by.ravel(), (y[on] + dy).clip(0, _SIZE - 1) * _SIZE + (x[on] + dx).clip(0, _SIZE - 1), stroke[on]
        )
    return lined_by


def _spread(picture: np.ndarray, levels: int) -> np.ndarray:
    """Clear pixels take the mean colour of the smallest block, up to 2 ** `levels` wide, in which there is one."""
    if not levels:
        return picture
    coarse = picture[::2, ::2] + picture[1::2, ::2] + picture[::2, 1::2] + picture[1::2, 1::2]
    coarse = _spread(coarse / np.maximum(coarse[..., 3:], 1), levels - 1)
    return np.where(picture[..., 3:] > 0, picture, coarse.repeat(2, 0).repeat(2, 1))
