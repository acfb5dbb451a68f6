"""Lining up drawings of one thing from several sides.

Two views share an axis, and along it a chin, a hem or a sole lies at the same place in both. In each, ink runs across
the axis there, or the thing widens or narrows. Those marks are matched by dynamic time warping.
"""

import numpy as np
from scipy import ndimage

from ..geometry.frames import FILL, pixel_centres
from ..geometry.raster import mark

_BINS = 128
_FURTHEST = 8  # Bins. A hand is seldom further out than 7% of the drawing.
_SLIP, _DRIFT = 2.0, 0.001  # The cost of one bin's slip, and of a squared bin of shift, against a mismatch of about 1.
_GAIN = 0.05  # A warp that removes a smaller share of the mismatch is chance.
_TICKS = pixel_centres(_BINS) / FILL


def marks_along(points: np.ndarray, axis: int) -> np.ndarray:
    """(bins, 2) how much ink runs across the axis, and how the width changes. The (N, 2) points span -1 to 1."""
    ink = mark(points * FILL, _BINS)
    ink = ink if axis else ink.T
    width = np.where(ink.any(1), _BINS - ink.argmax(1) - ink[:, ::-1].argmax(1), 0)
    amount, width = np.sqrt([ink.sum(1), width])
    peaks = ndimage.gaussian_filter1d(amount, 1) - ndimage.gaussian_filter1d(amount, 3)
    marks = np.stack([peaks, ndimage.gaussian_filter1d(width, 1, order=1)])
    return (marks / np.sqrt(ndimage.gaussian_filter1d(marks**2, 10) + 0.01)).T


def warp_onto(wanted: np.ndarray, own: np.ndarray) -> np.ndarray:
    """(2, N) increasing places, and where each must go for the `own` marks to be the `wanted`. The ends stay."""
    shifts, inner = np.arange(-_FURTHEST, _FURTHEST + 1), np.flatnonzero(np.abs(_TICKS) <= 1)
    misfits = np.linalg.norm(own[inner, None] - wanted.take(inner[:, None] + shifts, 0, mode="clip"), axis=2)
    slips = np.abs(shifts[:, None] - shifts)
    slips = np.where(slips > 1, np.inf, _SLIP * slips)
    total, came_from = np.where(shifts == 0, 0, np.inf), []
    for cost in _DRIFT * shifts**2 + misfits:
        ways = total + slips
        came_from.append(ways.argmin(1))
        total = ways.min(1) + cost
    path = [_FURTHEST]
    for choices in came_from[:0:-1]:
        path.append(choices[path[-1]])
    moves = ndimage.gaussian_filter1d(shifts[path[::-1]].astype(float), 5, mode="constant") * (_TICKS[1] - _TICKS[0])
    moves -= np.linspace(moves[0], moves[-1], len(moves))
    moves *= total[_FURTHEST] < (1 - _GAIN) * misfits[:, _FURTHEST].sum()
    places = np.r_[-1e3, _TICKS[inner], 1e3]
    return np.stack([places, places + np.pad(moves, 1)])
