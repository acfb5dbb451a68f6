"""Filters on (rows, columns) arrays. OpenCV does each of these five to thirty times faster than SciPy."""

from functools import reduce

import cv2
import numpy as np

from .frames import to_pixels


def grown(plane: np.ndarray, size: int) -> np.ndarray:
    """The largest value in the square around each pixel. `size` is odd."""
    return _morphed(plane, size, cv2.MORPH_DILATE)


def shrunk(plane: np.ndarray, size: int) -> np.ndarray:
    return _morphed(plane, size, cv2.MORPH_ERODE)


def closed(plane: np.ndarray, size: int) -> np.ndarray:
    """With what is dark and narrower than `size` filled in."""
    return _morphed(plane, size, cv2.MORPH_CLOSE)


def _morphed(plane: np.ndarray, size: int, operation: int) -> np.ndarray:
    values = plane.view(np.uint8) if plane.dtype == bool else plane
    return cv2.morphologyEx(values, operation, np.ones((size, size), np.uint8)).view(plane.dtype)


def greatest(picture: np.ndarray) -> np.ndarray:
    """Over the channels of a grey or colour picture."""
    return reduce(cv2.max, cv2.split(picture)) if picture.ndim == 3 else picture


def blurred(plane: np.ndarray, width: float) -> np.ndarray:
    return cv2.GaussianBlur(plane.astype(np.float32, copy=False), (0, 0), width, borderType=cv2.BORDER_REFLECT)


def blurred_within(known: np.ndarray, width: float, *planes: np.ndarray) -> list[np.ndarray]:
    """As if there were no pixels but the `known`."""
    share = blurred(known, width) + 1e-6
    return [blurred(plane * known, width) / share for plane in planes]


def averaged(plane: np.ndarray, size: int) -> np.ndarray:
    return cv2.blur(plane, (size, size), borderType=cv2.BORDER_REFLECT)


def resized(plane: np.ndarray, size: int) -> np.ndarray:
    """A square map at another resolution, down to half of its own."""
    return cv2.resize(plane.astype(np.float32, copy=False), (size, size))


def sampled(planes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(..., N) values of square (..., R, R) maps at (N, 2 or 3) canvas points, read between their pixels."""
    size = planes.shape[-1]
    where = to_pixels(points[:, :2].T, size).clip(0, size - 1.001)
    (column, row), (right, up) = where.astype(np.intp), (where - np.floor(where)).astype(np.float32)
    flat, first = planes.reshape(*planes.shape[:-2], -1), row * size + column
    below, above = (flat.take(at, -1) * (1 - right) + flat.take(at + 1, -1) * right for at in (first, first + size))
    return below * (1 - up) + above * up


def gentler_slopes(plane: np.ndarray) -> np.ndarray:
    """(2, R, C) change along the rows' and the columns' axes, by the gentler side, so that a cliff does not count.

    A side that is NaN is passed over.
    """
    sides = [(np.roll(plane, -1, axis) - plane, plane - np.roll(plane, 1, axis)) for axis in (0, 1)]
    return np.stack(
        [np.where(np.isnan(behind) | (np.abs(ahead) < np.abs(behind)), ahead, behind) for ahead, behind in sides]
    )


def labelled(mask: np.ndarray, ways: int = 4) -> tuple[np.ndarray, int]:
    """A number from 1 for each piece that is connected in 4 or 8 `ways`, and how many there are."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=ways)
    return labels, count - 1


def depth_in(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance to the nearest that is not set."""
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5).clip(max=sum(mask.shape))


def signed_distance(inside: np.ndarray) -> np.ndarray:
    """In pixels, to the boundary between set and unset ones; positive inside."""
    return depth_in(inside) - depth_in(~inside) + (np.float32(0.5) - inside)


def spread(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(..., R, C) values, with each pixel that is not `known` taking those of the nearest that is."""
    if not known.any():
        return values
    unknown = (~known).view(np.uint8)
    nearest: np.ndarray = cv2.distanceTransformWithLabels(unknown, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1]
    return values.reshape(*values.shape[:-2], -1).take(np.flatnonzero(known).take(nearest - 1), -1)
