"""The lathes that best describe a piece of the evidence."""

from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from ..geometry.planes import sampled
from ..geometry.vectors import dots
from .evidence import Evidence
from .forms import Form, Lathe, plane_of
from .profile import Profile, circle
from .regions import contours_of, strongest
from .tracing import SMALL, half_of, traced, traced_from_axis

_PRICES = (0.7e-6, 5e-6)  # Of an edge: see `traced`. A mean all the way round is far less noisy than a flat profile.
_STANDING = ("building", "furniture", "lamp", "table", "vessel")
_UNDERSIDE = np.tan(np.radians(29))
_TURNS = np.exp(2j * np.pi * np.arange(20) / 20)


def lathes_about(axis: int, piece: Evidence, sides: int = 0, forced: bool = False) -> tuple[list[Form], float | None]:
    """About the line that most of the surface's normals pass through, if they do; or about its middle, if it
    is `forced` or has four `sides`.

    For a thin-walled vessel, whose cells no lathe would match, also the share of it that is round.
    """
    plane = plane_of(axis)
    values, across = piece.values.transpose(*plane, axis), piece.across(plane)
    centre = None if sides else _hub(values, across)
    if centre is None:
        if not (sides or forced):
            return [], None
        centre = np.average(across.reshape(-1, 2), 0, (values > 0).sum(2).ravel())
    count = int(np.abs(across - centre).max() / piece.cell) + 2
    turns = _TURNS / (np.maximum(np.abs(_TURNS.real), np.abs(_TURNS.imag)) if sides else 1)
    at = np.outer(turns, np.arange(count) + 0.5) + (centre - across[0, 0]) @ [1, 1j] / piece.cell
    rings = _sampled(values, at)
    vessel = _vessel(rings) if axis == 1 and not sides else None
    field = np.sort(rings, 0)[3:-3].mean(0) if vessel is None else vessel[0]
    region = strongest(field * (np.arange(count)[:, None] + 0.5))
    # Of a thin rod the soft solid cannot say whether it is round, so that is left to the ink.
    if region is None or np.quantile(np.nonzero(region)[0] + 1, 0.97) * piece.cell < 0.7 * SMALL:
        return [], None
    field = np.where(region, field, -np.abs(field))
    profiles = _profiles(field, piece.origin[axis], piece.cell, axis == 1 and piece.first.category in _STANDING)
    return [Lathe(profile, axis, centre, sides) for profile in profiles], None if vessel is None else vessel[1]


def as_outlined(lathe: Lathe, evidence: Evidence) -> list[Lathe]:
    """With the profile of the silhouette's narrower side, for a vessel or a lamp that is seen from the side.

    The soft solid loses a neck that it has put at another depth than the body.
    """
    heights, radii = evidence.ticks(1), (np.arange(int(1 / evidence.cell)) + 0.5) * evidence.cell
    axis = evidence.lens.project(np.column_stack([0 * heights + lathe.place[1], heights, 0 * heights + lathe.place[0]]))
    sides = [axis[:, :2] + np.outer(way * radii, [1, 0])[:, None] for way in (1, -1)]
    insets = sampled(evidence.first.visible.outline, np.reshape(sides, (-1, 2))).reshape(2, len(radii), -1).min(0)
    field = np.where(np.logical_and.accumulate(insets > 0), insets, -np.abs(insets)) / evidence.cell
    if not (field > 0).any():
        return []
    return [replace(lathe, profile=each) for each in _profiles(field.clip(-1, 1), heights[0], evidence.cell, True)]


def hub_of(points: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The point that most (N, 2) normals pass through, by reweighted least squares; and the sine of each one's miss."""
    tangents, centre = normals[:, ::-1] * [1, -1], np.median(points, 0)
    for reach in (0.4, 0.25, 0.15, 0.15):
        gaps = dots(tangents, points - centre)
        misses = gaps / (np.hypot(*(points - centre).T) + 1e-9)
        weighted = tangents.T / (1 + (misses / reach) ** 2) ** 2
        centre = centre + np.linalg.solve(weighted @ tangents + 1e-3 * np.eye(2), weighted @ gaps)
    return centre, misses


def _hub(values: np.ndarray, across: np.ndarray) -> np.ndarray | None:
    """The point that the normals of (U, V, H) values pass through, if there is one."""
    values = np.ascontiguousarray(np.sign(values[:, :, :: values.shape[2] // 14 + 1]), np.float32)
    slopes = np.stack(np.gradient(cv2.GaussianBlur(values, (0, 0), 1.2).reshape(values.shape), axis=(0, 1)), -1)
    steepness = np.hypot(slopes[..., 0], slopes[..., 1])
    at = np.nonzero(steepness > 0.25)
    if len(at[0]) < 12:
        return None
    centre, misses = hub_of(across[at[:2]], slopes[at] / steepness[at][:, None])
    return centre if np.mean(np.abs(misses) < 0.2) > 0.5 else None


def _sampled(values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """(turns, radii, H) of (U, V, H) values, bilinearly at complex cell coordinates. Beyond them is empty."""
    values = np.pad(values, ((1, 2), (1, 2), (0, 0)), constant_values=-1)
    u, v = (at.real + 1).clip(0, len(values) - 2), (at.imag + 1).clip(0, values.shape[1] - 2)
    i, j = u.astype(int), v.astype(int)
    s, t = (u - i)[..., None], (v - j)[..., None]
    near, far = (values[k, j] * (1 - t) + values[k, j + 1] * t for k in (i, i + 1))
    return near * (1 - s) + far * s


def _vessel(rings: np.ndarray) -> tuple[np.ndarray, float] | None:
    """If it is open at the top: a (radii, H) field for its outside, as if it were full; and how round it is.

    A thin wall that is not quite round would vanish from a mean, so each height takes the median of its outer radii.
    """
    solid, radii = rings > 0, np.arange(rings.shape[1])[:, None] + 0.5
    outermost = (solid * (radii + 0.5)).max(1)
    outer = np.median(outermost, 0)
    heights = np.flatnonzero(outer)
    if len(heights) < 6:
        return None
    low, top = heights[[0, -1]]
    thickness = np.median(solid.sum(1), 0)
    hollow = (solid[:, :2].mean((0, 1)) < 0.5) & (thickness < 0.6 * outer) & (outer > 0)
    ring = hollow[low : top + 1].mean() > 0.6 and top - low < 0.6 * outer.max() and outer[top - 1] < 0.98 * outer.max()
    if ring or not hollow[top - 3 : top].all():
        return None
    # An uneven rim makes the median fall off at the very top.
    outer[top - 1 : top + 1] = outer[top - 2] + np.array([1, 2]) * ((outer[top - 2] - outer[top - 5]) / 3).clip(-1, 1)
    outer[low : top + 1] = ndimage.gaussian_filter1d(outer[low : top + 1], 0.8, mode="nearest")
    field = np.where(outer > 0, (outer - radii) / np.hypot(1, np.gradient(outer).clip(-1, 1)), -1).clip(-1, 1)
    return field, float(np.mean(np.abs(outermost - outer)[:, low : top + 1] < 1.5 + 0.12 * outer.max()))


def _profiles(field: np.ndarray, low: float, cell: float, stands: bool) -> list[Profile]:
    """Of a (radii, H) field, with more and with less detail."""
    both = np.concatenate([field[::-1], field])
    both[ndimage.binary_fill_holes(both > 0) & (both <= 0)] = 1
    contours = contours_of(both, np.array([(0.5 - len(field)) * cell, low]), cell)
    contour, weights = max(contours[:2], key=lambda found: found[0][:, 0].max())
    if half := half_of(contour, weights):
        return [traced_from_axis(_footed(half[0]) if stands else half[0], half[1], price) for price in _PRICES]
    return [traced(contour, weights, _PRICES[1]), circle(contour.mean(0), np.ptp(contour, axis=0).mean() / 2)]


def _footed(half: np.ndarray) -> np.ndarray:
    """A vessel's contour with the gentle part of its underside, which no drawing shows, made a flat base."""
    rise = half[2:] - half[:-2]
    foot = int(((rise[:, 1] > _UNDERSIDE * rise[:, 0]) & (half[1:-1, 0] > 0.3 * half[:, 0].max())).argmax()) + 1
    half[:foot, 1] = min(half[foot, 1], half[-1, 1] - 0.05) if half[foot, 1] > half[0, 1] else half[:foot, 1]
    return half
