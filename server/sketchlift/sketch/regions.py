"""The areas that ink encloses."""

import numpy as np

from ..geometry.planes import grown, labelled, shrunk


def enclosed(ink: np.ndarray, grow: int, shrink: int) -> np.ndarray:
    """The ink and all within it, once it is grown across its gaps by a square `grow` pixels wide, and shrunk again."""
    regions = labelled(~grown(np.pad(ink, grow), grow))[0]
    return shrunk(regions != regions[0, 0], shrink)[grow:-grow, grow:-grow]


def rooms(walls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for each area that the walls close off, with 0 for the walls and the outside; and each one's size."""
    regions, count = labelled(~np.pad(walls, 1))
    regions = np.where(regions == regions[0, 0], 0, regions)[1:-1, 1:-1]
    return regions, np.bincount(regions.ravel(), minlength=count + 1)


def means_by(labels: np.ndarray, values: np.ndarray, count: int = 0) -> np.ndarray:
    """The mean of the values under each label, for at least `count` labels."""
    return np.bincount(labels.ravel(), values.ravel(), count) / (np.bincount(labels.ravel(), minlength=count) + 1e-9)


def reached(weak: np.ndarray, strong: np.ndarray) -> np.ndarray:
    """The pieces of `weak` that hold any of `strong`."""
    labels, count = labelled(weak, 8)
    keep = np.zeros(count + 1, bool)
    keep[labels.compress((weak & strong).ravel())] = True
    return weak.copy() if keep[1:].all() else keep.take(labels)
