"""Telling a slip of the pen or a speck of dust from a loose piece of the drawing."""

import numpy as np

# As shares of the drawing's size.
_LARGEST = 0.1
_NEAR = 0.12
_DOT = 0.01
_ALL_TOGETHER = 0.3
_REACH = 4  # A mark may lie this many times its own size further off.


def stray_marks(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """(M,) bool: the few small marks that lie well outside the box around the rest. Their corners are each (M, 2)."""
    sizes = (high - low).max(1)
    weights = sizes if sizes.any() else np.ones(len(sizes))
    box = np.array([[_share_below(edge, weights, at) for edge in each.T] for each, at in ((low, 0.2), (high, 0.8))])
    stray = np.ones(len(sizes), bool)
    while True:  # The box starts around the bulk of the ink, and grows over whatever is large or near.
        extent = np.ptp(box, axis=0).max()
        gaps = np.maximum(box[0] - high, low - box[1]).max(1)
        joining = stray & ((sizes > _LARGEST * extent) | (gaps <= _NEAR * extent + _REACH * sizes))
        if not joining.any():
            break
        stray &= ~joining
        box = np.array([np.minimum(box[0], low[joining].min(0)), np.maximum(box[1], high[joining].max(0))])
    # Many dots are a thing that is drawn in dots.
    few = np.maximum(sizes[stray], _DOT * extent).sum() < _ALL_TOGETHER * extent
    return stray if few and not stray.all() else np.zeros_like(stray)


def _share_below(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    """A weighted quantile."""
    order = np.argsort(values)
    return float(values[order[np.searchsorted(np.cumsum(weights[order]), share * weights.sum())]])
