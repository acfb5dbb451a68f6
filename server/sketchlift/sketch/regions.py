"""The areas that ink encloses."""

import numpy as np
from scipy import ndimage


def enclosed(ink: np.ndarray, grow: int, shrink: int) -> np.ndarray:
    """The ink and all within it, once it is grown across its gaps by a square `grow` pixels wide, and shrunk again."""
    regions = ndimage.label(~ndimage.maximum_filter(np.pad(ink, grow), grow))[0]
    return ndimage.minimum_filter(regions != regions[0, 0], shrink)[grow:-grow, grow:-grow]


def spread(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(..., R, C) values, with each pixel that is not `known` taking those of the nearest that is."""
    return values[..., *ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)]


def signed_distance(inside: np.ndarray) -> np.ndarray:
    """In pixels, to the boundary between set and unset ones; positive inside."""
    distance = ndimage.distance_transform_edt(inside) - ndimage.distance_transform_edt(~inside)
    return (distance - np.sign(distance) / 2).astype(np.float32)
