"""The one way that ink reaches a network: centre lines, one pixel wide, on a square canvas."""

from collections.abc import Sequence

import numpy as np

INK_SIZE = 256


def points_along(strokes: Sequence[np.ndarray], spacing: float) -> np.ndarray:
    """(N, 2) points at most `spacing` apart on polylines, their own vertices included."""
    starts = np.concatenate(strokes)
    steps = np.diff(starts, axis=0, append=starts[-1:])
    steps[np.cumsum([len(stroke) for stroke in strokes]) - 1] = 0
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


def rasterise(strokes: Sequence[np.ndarray], size: int = INK_SIZE) -> np.ndarray:
    """(size, size) bool raster of polylines in the canvas frame."""
    return mark(points_along(strokes, 1 / size), size)
