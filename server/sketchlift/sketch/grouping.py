"""Which of a page's pieces are one thing, and the order in which things are read."""

import cv2
import numpy as np
from scipy.spatial.distance import cdist

# The gap that a piece may leave, as a share of a larger one's size, by how large it is beside that one.
_SIZES, _REACHES = (0.25, 0.6), (0.3, 0.06)
_OPEN_REACH = 0.3  # For lines that close round nothing.
_SMALLEST = 0.12  # Of the largest subject's size.
_MOST_POINTS = 700
_MOST_PIECES = 400


def grouped(outlines: list[np.ndarray], closed: np.ndarray) -> np.ndarray:
    """(K,) the subject of each piece, numbered from 0 in reading order, by agglomerative clustering.

    A piece is the (N, 2) points of its outline, y down. It is `closed` if it covers or encloses an area.
    """
    count = len(outlines)
    if not 1 < count <= _MOST_PIECES or closed.sum() < 2:
        return np.zeros(count, int)
    gaps, owner, closed = _gaps(outlines), np.arange(count), closed.copy()
    hulls = [cv2.convexHull(each.astype(np.float32)) for each in outlines]
    sizes = np.array([np.ptp(each, axis=0).max() + 1.0 for each in outlines])

    def join(small: int, large: int) -> None:
        owner[owner == small] = large
        # A loose piece goes to one thing. It is no bridge to another, and does not lengthen its own thing's reach.
        loose = closed[large] and (not closed[small] or sizes[small] < _SIZES[1] * sizes[large])
        gaps[large] = gaps[:, large] = np.where(closed & loose, gaps[large], np.minimum(gaps[large], gaps[small]))
        gaps[small] = gaps[:, small] = gaps[large, large] = np.inf
        if not (loose and closed[small]):
            hulls[large] = cv2.convexHull(np.concatenate([hulls[small], hulls[large]]))
            sizes[large] = np.ptp(hulls[large], axis=0).max() + 1
        closed[large] |= closed[small]

    def within(small: int, large: int) -> bool:
        return cv2.pointPolygonTest(hulls[large], hulls[small].mean((0, 1)).tolist(), False) > 0

    while len(alive := np.unique(owner)) > 1:
        ratios = sizes[:, None] / sizes
        reach = np.where(closed[:, None] & closed, np.interp(ratios, _SIZES, _REACHES), _OPEN_REACH) * sizes
        strain = np.where(ratios <= 1, gaps / reach, np.inf)
        lesser = alive[~closed[alive] | (sizes[alive] < _SMALLEST * sizes[alive].max())]
        if strain.min() <= 1:  # The nearest first, so that a piece between two things goes to its own.
            join(*divmod(int(np.where(strain <= 1, gaps, np.inf).argmin()), count))
        elif pair := next(((a, b) for a in alive for b in alive if ratios[a, b] < 0.7 and within(a, b)), None):
            join(*pair)
        elif len(lesser):
            join(small := lesser[gaps[lesser].min(1).argmin()], int(gaps[small].argmin()))
        else:
            break
    boxes = np.array([[hulls[k].min((0, 1)), hulls[k].max((0, 1))] for k in alive])
    return np.argsort(reading_order(boxes))[np.searchsorted(alive, owner)]


def reading_order(boxes: np.ndarray) -> np.ndarray:
    """The indices of (K, 2, 2) boxes, y down: row by row, and from the left in each."""
    middles, rows = boxes.mean(1), np.full(len(boxes), -1)
    tops, bottoms = boxes[:, :, 1].T
    for first in np.argsort(middles[:, 1]):
        if rows[first] < 0:
            shared = np.minimum(bottoms, bottoms[first]) - np.maximum(tops, tops[first])
            level = shared >= 0.5 * np.minimum(bottoms - tops, bottoms[first] - tops[first])
            rows[level & (rows < 0)] = rows.max() + 1
    return np.lexsort((middles[:, 0], rows))


def _gaps(outlines: list[np.ndarray]) -> np.ndarray:
    """(K, K) distances between the pieces, and infinity from each to itself."""
    step = sum(map(len, outlines)) // _MOST_POINTS + 1
    few = [each[::step] for each in outlines]
    points, first = np.concatenate(few), np.cumsum([0, *map(len, few)])[:-1]
    gaps = np.minimum.reduceat(np.minimum.reduceat(cdist(points, points), first), first, 1)
    np.fill_diagonal(gaps, np.inf)
    return gaps
