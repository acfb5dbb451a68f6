"""Where a subject in an image is solid: 1 if it is, 0 if it is empty, and UNSAID where the image does not tell.

Rasters are those of a picture that the subject fills at 512 pixels.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.planes import depth_in, grown, labelled, shrunk
from ..geometry.thinning import skeleton_of
from .regions import means_by, rooms

UNSAID = np.float32(0.5)
_BROADEST_PEN = 0.045  # Of the subject's size. Anything broader is paint.
_LONGEST_WISP = 0.1
_HANDLE = 32  # Pixels: the broadest.
_SPECK, _PINHOLE, _SMALL_GAP = 9, 120, 400  # Pixels of area.
_SURE, _UNLIKELY = 0.8, 0.06
_HIGHLIGHT = 0.04  # The largest, as a share of the paint.
_INSET = 1.9  # Pixels from a painted edge to where the middle of its outline would be.
_CLEAR = 5  # Pixels from that edge, within which a line is the edge itself.


@dataclass(frozen=True)
class Cover:
    """`plane` is such a raster, in float32. A broad pen has a cover too, but is not `painted`.

    Over each area that may be white paint or a hole, `doubts` has the page network's probability of paint, or else 0.
    """

    plane: np.ndarray
    doubts: np.ndarray
    painted: bool


def painted_in(drawn: np.ndarray) -> np.ndarray:
    """What is too broad to be a line."""
    width = 2 * int(_BROADEST_PEN * max(drawn.any(0).sum(), drawn.any(1).sum()) / 2) + 3
    return grown(shrunk(drawn, width), width)


def by_alpha(opaque: np.ndarray) -> np.ndarray:
    """Lines alone say nothing of what they enclose: a line drawing on transparency is as clear inside as outside."""
    paint, (gaps, sizes) = painted_in(opaque), rooms(opaque)
    by_paint = _by_paint(gaps, opaque, paint, len(sizes))
    if paint.sum() < 0.5 * opaque.sum():
        said = np.where(by_paint > _SURE, 0, UNSAID)
        said[0] = UNSAID
        return np.where(opaque, np.where(paint, 1, UNSAID), said[gaps]).astype(np.float32)
    # A gap that has something drawn in it, or a large one that only lines close, such as a face, is just unpainted.
    said = np.where(_drawn_in(opaque, gaps, len(sizes)) | ((by_paint < 0.3) & (sizes > 0.25 * paint.sum())), UNSAID, 0)
    said[0] = 0
    return np.where(opaque, 1, said[gaps]).astype(np.float32)


def by_rooms(drawn: np.ndarray, likely: np.ndarray, painted: bool) -> Cover:
    """What is `drawn` is solid. The paper that it encloses is left unsaid, unless it is `likely` to be solid."""
    gaps, sizes = rooms(drawn)
    means, outside = means_by(gaps, likely, len(sizes)).astype(np.float32), (gaps == 0) & ~drawn
    sure = means > _SURE
    if painted:  # A large gap near the outline may be a handle's, which the view network knows best.
        walls = np.full(len(sizes), np.inf, np.float32)
        np.minimum.at(walls, gaps[rim := grown(drawn, 3) & ~drawn], depth_in(~outside)[rim])
        deep = walls > _HANDLE
        # A hole that is filled still shows in the texture, but a highlight that is drilled through spoils the mesh.
        highlight = deep & (sizes < _HIGHLIGHT * drawn.sum()) & (means > _UNLIKELY)
        highlight &= _by_paint(gaps, drawn, painted_in(drawn), len(sizes)) > 0.97
        sure &= deep | (sizes < _SMALL_GAP)
        sure |= highlight | (sizes < _PINHOLE) | _drawn_in(drawn, gaps, len(sizes))
    said, doubts = np.where(sure, np.float32(1), UNSAID), means.clip(0.01) * (~sure & painted)
    doubts[0] = 0
    # The outside is empty, unless it has run into the subject through a gap in its outline.
    inside = likely > (_SURE if painted else 0.5)
    said[0] = 0 if (inside & outside).sum() < (0.35 if painted else 0.03) * inside.sum() else UNSAID
    return Cover(np.where(drawn, np.float32(1), said.take(gaps)), doubts.take(gaps), painted)


def _by_paint(gaps: np.ndarray, drawn: np.ndarray, paint: np.ndarray, count: int) -> np.ndarray:
    """For each gap, the share of its rim that is broad paint and not a line."""
    rim = grown(drawn, 3) & ~drawn
    return means_by(gaps[rim], grown(paint, 5)[rim], count)


def _drawn_in(drawn: np.ndarray, gaps: np.ndarray, count: int) -> np.ndarray:
    """For each gap, whether it has an island, as an eye has a pupil."""
    contours, tree = cv2.findContours(drawn.astype(np.uint8), cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)
    found = np.zeros(count, bool)
    for contour, (_, _, _, parent) in zip(contours, tree[0] if contours else ()):
        column, row = contour[0, 0]  # An island's first point has the gap to its left.
        if parent >= 0 and cv2.contourArea(contour, True) < -_SPECK:
            found[gaps[row, column - 1]] = True
    return found


def without_wisps(cover: np.ndarray, width: int) -> np.ndarray:
    """Whiskers, hairs and marks of motion on a painted thing would have to be made many times too thick.

    They are narrower than `width`, which is odd.
    """
    solid = cover == 1
    body = grown(shrunk(solid, width), width)
    count, labels, stats, _ = cv2.connectedComponentsWithStats((solid & ~grown(body, 3)).view(np.uint8))
    # What joins the body in two places is a thin part of it, such as a spoke or a neck.
    roots = labelled(grown((labels > 0) & grown(body, 5), 3), 8)[0]
    pairs = np.unique(np.stack([labels, roots])[:, (labels > 0) & (roots > 0)], axis=1)
    joins = np.bincount(pairs[0], minlength=count)
    wisps = (joins == 0) | ((joins == 1) & (stats[:, 2:4].max(1) < _LONGEST_WISP * max(cover.shape)))
    wisps[0] = False
    return np.where(grown(wisps[labels], 3) & ~body & solid & grown(cover == 0, width + 2), np.float32(0), cover)


def with_outline(lines: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """Where solid meets empty, that edge takes the place of the lines along it. A thin part gets its middle."""
    solid, empty = cover == 1, cover == 0
    depth = depth_in(~empty)
    core = solid & (depth > _INSET)
    rim = core & ~shrunk(depth > _INSET, 3)
    thin = skeleton_of(solid & ~grown(core, 3)) & ~grown(core, 7) & (depth <= _INSET)
    return rim | thin | (lines & ((depth > _CLEAR) | (~solid & ~empty)))
