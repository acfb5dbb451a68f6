"""The one way that ink reaches a network: centre lines, one pixel wide, on a square canvas."""

import numpy as np
from numpy.typing import ArrayLike

INK_SIZE = 256


def points_along(starts: np.ndarray, lengths: ArrayLike, spacing: float) -> np.ndarray:
    """(N, 2) points at most `spacing` apart on polylines, given as their vertices end to end and how many each has."""
    steps = np.diff(starts, axis=0, append=starts[-1:])
    steps[np.cumsum(lengths) - 1] = 0
    counts = (np.abs(steps).max(axis=1) / spacing).astype(np.int64) + 1
    segment = np.repeat(np.arange(len(starts)), counts)
    share = (np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment]) / counts[segment]
    return starts[segment] + share[:, None] * steps[segment]


def mark(points: np.ndarray, size: int = INK_SIZE) -> np.ndarray:
    """(size, size) bool raster of the pixels that hold any of the (N, 2) canvas points."""
    cells = np.floor((points + 1) * (size / 2)).astype(np.int64)
    cells = cells[((cells >= 0) & (cells < size)).all(axis=1)]
    ink = np.zeros((size, size), bool)
    ink[cells[:, 1], cells[:, 0]] = True
    return ink
