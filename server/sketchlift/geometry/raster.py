"""The one way that ink reaches a network: centre lines, one pixel wide, on a square canvas."""

import numpy as np

INK_SIZE = 256


def mark(points: np.ndarray, size: int = INK_SIZE) -> np.ndarray:
    """(size, size) bool raster of the pixels that hold any of the (N, 2) canvas points."""
    # What lies off the canvas lands in a margin, which is cut off.
    cells = (points * (size / 2) + (size / 2 + 1)).clip(0, size + 1).astype(np.int32)
    ink = np.zeros((size + 2, size + 2), bool)
    ink.ravel()[cells[:, 1] * (size + 2) + cells[:, 0]] = True
    return ink[1:-1, 1:-1].copy()


def cells_of(points: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The row and the column of each canvas point, or of the nearest pixel on the raster's edge."""
    cells = (((points[..., axis] + 1) * (size / 2)).astype(np.int32) for axis in (0, 1))  # Far quicker to clip.
    column, row = (each.clip(0, size - 1).astype(np.intp) for each in cells)
    return row, column
