"""Where a subject in an image is solid: 1 if it is, 0 if it is empty, and UNSAID where the image does not tell.

Rasters are those of a picture that the subject fills at 512 pixels.
"""

import cv2
import numpy as np
from skimage.morphology import skeletonize

from ..geometry.planes import depth_in, grown, labelled, shrunk
from .regions import means_by, rooms

UNSAID = np.float32(0.5)
_BROADEST_PEN = 0.045  # Of the subject's size. Anything broader is paint.
_LONGEST_WISP = 0.1
_SURE = 0.8
_INSET = 1.9  # Pixels from a painted edge to where the middle of its outline would be.


def painted_in(drawn: np.ndarray) -> np.ndarray:
    """What is too broad to be a line."""
    width = 2 * int(_BROADEST_PEN * max(drawn.any(0).sum(), drawn.any(1).sum()) / 2) + 3
    return grown(shrunk(drawn, width), width)


def by_alpha(opaque: np.ndarray) -> np.ndarray:
    """Lines alone say nothing of what they enclose: a line drawing on transparency is as clear inside as outside."""
    paint, (gaps, sizes) = painted_in(opaque), rooms(opaque)
    rim = grown(opaque, 3) & ~opaque
    by_paint = means_by(gaps * rim, grown(paint, 5), len(sizes))
    if paint.sum() < 0.5 * opaque.sum():
        said = np.where(by_paint > _SURE, 0, UNSAID)
        said[0] = UNSAID
        return np.where(opaque, np.where(paint, 1, UNSAID), said[gaps]).astype(np.float32)
    # A gap that has something drawn in it, or a large one that only lines close, such as a face, is just unpainted.
    pieces = labelled(opaque, 8)[0]
    islands = opaque & ~np.isin(pieces, pieces[grown((gaps == 0) & ~opaque, 3) & opaque])
    drawn_in = np.bincount(gaps[grown(islands, 3)], minlength=len(sizes)) > 0
    said = np.where(drawn_in | ((by_paint < 0.3) & (sizes > 0.25 * paint.sum())), UNSAID, 0)
    said[0] = 0
    return np.where(opaque, 1, said[gaps]).astype(np.float32)


def by_rooms(drawn: np.ndarray, likely: np.ndarray, painted: bool) -> np.ndarray:
    """What is `drawn` is solid. Whether the paper that it encloses is, the network's probability decides."""
    gaps, sizes = rooms(drawn)
    means = means_by(gaps, likely, len(sizes))
    said = np.where(means > (0.5 if painted else _SURE), 1, 0 if painted else UNSAID).astype(np.float32)
    outside = (gaps == 0) & ~drawn
    sure = likely > _SURE
    said[0] = 0 if (sure & outside).sum() < 0.08 * sure.sum() and painted else UNSAID  # Or the outline has a gap.
    return np.where(drawn, np.float32(1), said[gaps])


def without_wisps(cover: np.ndarray) -> np.ndarray:
    """Whiskers, hairs and marks of motion on a painted thing would have to be made many times too thick."""
    solid = cover == 1
    body = grown(shrunk(solid, 5), 5)
    count, labels, stats, _ = cv2.connectedComponentsWithStats((solid & ~grown(body, 3)).view(np.uint8))
    # What joins the body in two places is a thin part of it, such as a spoke or a neck.
    roots = labelled(grown((labels > 0) & grown(body, 5), 3), 8)[0]
    pairs = np.unique(np.stack([labels, roots])[:, (labels > 0) & (roots > 0)], axis=1)
    wisps = (stats[:, 2:4].max(1) < _LONGEST_WISP * max(cover.shape)) & (np.bincount(pairs[0], minlength=count) < 2)
    wisps[0] = False
    return np.where(grown(wisps[labels], 3) & ~body & solid & grown(cover == 0, 7), np.float32(0), cover)


def with_outline(lines: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """Where solid meets empty, that edge takes the place of the lines along it. A thin part gets its middle."""
    solid, empty = cover == 1, cover == 0
    depth = depth_in(~empty)
    core = solid & (depth > _INSET)
    rim = core & ~shrunk(depth > _INSET, 3)
    thin = skeletonize(solid & ~grown(core, 3)) & ~grown(core, 7) & (depth <= _INSET)
    return rim | thin | (lines & ((depth > 3.5 * _INSET) | (~solid & ~empty)))
