"""Telling at a glance that a page holds one line drawing and nothing else, so that it need not wait for the network.

Any doubt goes to the network. Rasters are cut to the marks, about 256 pixels across, with rows running down.
"""

import cv2
import numpy as np

from ..geometry.planes import grown, shrunk

_BROADEST_PEN = 0.02  # Of the drawing's size.
_END = 0.04  # Likewise.


def is_pen_work(drawn: np.ndarray) -> bool:
    """Whether next to nothing is broader than a pen's line. The raster may be of any size."""
    return bool(shrunk(drawn, 2 * int(_BROADEST_PEN * max(drawn.shape) / 2) + 3).sum() < 0.005 * drawn.sum())


def hangs_together(marks: np.ndarray) -> bool:
    """Whether every mark nearly touches the largest, or lies within its convex hull."""
    contours = cv2.findContours(grown(marks, 5).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hull = cv2.convexHull(max(contours, key=lambda each: max(cv2.boundingRect(each)[2:])))
    return cv2.contourArea(cv2.convexHull(np.concatenate(contours))) <= cv2.contourArea(hull)


def may_be_framed_or_grounded(marks: np.ndarray) -> bool:
    """Whether a lone line sticks out low on one side, or lines run right across or along both top and bottom."""
    rows, columns = marks.shape
    end = max(int(_END * max(rows, columns)), 2)
    left, right = (np.flatnonzero(side.any(1)) for side in (marks[:, :end], marks[:, -end:]))
    lone = [each for each in (left, right) if marks.shape[1] > 2 * end and len(each) < 0.7 * end]
    if any(each.max(initial=0) > 0.7 * rows for each in lone):
        return True
    across = (grown(marks, 5).mean(1) > 0.95).any() or np.count_nonzero(np.diff(left) > end) > 2
    return bool(across or min(marks[:end].any(0).mean(), marks[-end:].any(0).mean()) > 0.8)
