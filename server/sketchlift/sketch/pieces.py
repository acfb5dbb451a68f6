"""A raster of a page, cut into numbered pieces."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.planes import grown, labelled, shrunk
from .grouping import grouped, reading_order
from .regions import enclosed, means_by, reached

_MOST_LEFT_OUT = 24
_SMALLEST_LEFT_OUT = 10  # Pixels.
_DOT = 7  # Pixels across.
_WORD_GAP, _LINE_GAP = 7, 15
_WORD, _LIMB, _TRIFLE = 0.5, 0.35, 0.1  # Of the largest cluster's size.
_DOUBTFUL, _CERTAIN = 0.4, 0.85


@dataclass(frozen=True)
class Pieces:
    """`labels` numbers them from 1. Each has an outline of (N, 2) pixels, and may be `closed`.

    The first `found` are subjects, and the rest are left out.
    """

    labels: np.ndarray
    outlines: list[np.ndarray]
    closed: np.ndarray
    found: int

    @property
    def boxes(self) -> np.ndarray:
        """(P, 2, 2) corners."""
        return _boxes(self.outlines)


def blobs(marks: np.ndarray) -> tuple[np.ndarray, list[np.ndarray], np.ndarray]:
    """The marks that touch or enclose one another, as labels from 1; their outlines; and which are closed."""
    filled = enclosed(marks, 3, 3)
    contours = cv2.findContours(filled.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    labels = labelled(np.ascontiguousarray(filled), 8)[0]
    outlines = sorted((each[:, 0] for each in contours), key=lambda each: labels[each[0, 1], each[0, 0]])
    closed = np.bincount(labels[shrunk(enclosed(marks, 7, 7), 5)], minlength=len(outlines) + 1)[1:] > 0
    return labels, outlines, closed


def clusters(marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Labels from 1 for the marks that nearly touch, and the size of each. What is in the largest's hull is its own."""
    count, labels, stats, middles = cv2.connectedComponentsWithStats(grown(marks, _WORD_GAP).view(np.uint8))
    sizes = stats[:, 2:4].max(1) * (np.arange(count) > 0)
    largest = int(sizes.argmax())
    outline = cv2.findContours((labels == largest).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hull = cv2.convexHull(np.concatenate(outline))
    inner = np.array([cv2.pointPolygonTest(hull, middle, False) > 0 for middle in middles.tolist()]) & (sizes > 0)
    return np.where(inner, largest, np.arange(count)).astype(np.int32).take(np.asarray(labels, np.int32)) * marks, sizes


def voted_in(marks: np.ndarray, likely: np.ndarray) -> np.ndarray:
    """The clusters of marks that are likely to be subjects. Small ones side by side, such as words, vote as one."""
    labels, sizes = clusters(marks)
    small = (sizes < _WORD * sizes.max()) | (np.arange(len(sizes)) == 0)
    blocks = labelled(grown(marks & small[labels], _LINE_GAP))[0][marks] * small[labels[marks]]
    own, shared = (means_by(each, likely[marks])[each] for each in (labels[marks], blocks))
    kept = np.zeros_like(marks)
    kept[marks] = (own > _CERTAIN) | (np.where(blocks > 0, np.minimum(shared, 2 * own), own) > _DOUBTFUL)
    return kept


def completed(taken: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """With the marks that join what is taken and reach no further than it does. Clutter runs on past a subject."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats((taken | marks).view(np.uint8))
    whole = taken.copy()
    partly = (np.bincount(labels[taken], minlength=count) > 0) & (np.bincount(labels[~taken], minlength=count) > 0)
    for label in np.flatnonzero(partly):
        left, top, width, height = stats[label, :4]
        own = labels[box := np.s_[top : top + height, left : left + width]] == label
        if (stats[label, 2:4] - cv2.boundingRect((own & taken[box]).view(np.uint8))[2:]).max() <= 3:
            whole[box] |= own
    return whole


def with_whole_washes(taken: np.ndarray, washed: np.ndarray) -> np.ndarray:
    """A subject ends at an edge. So a stretch of smooth paint that is mostly taken, such as a brim, is no shadow."""
    labels = labelled(washed)[0]
    return taken | grown(washed & (means_by(labels, taken) > 0.7).take(labels) & ~taken, 5)


def surest(taken: np.ndarray, marks: np.ndarray, likely: np.ndarray, share: float) -> np.ndarray:
    """The clusters whose marks are at least this `share` as likely to be a subject as the likeliest one's."""
    if not (marks := marks & taken).any():
        return taken
    labels = clusters(taken)[0]
    means = means_by(labels[marks], likely[marks], labels.max() + 1)
    return taken & (means >= share * means.max())[labels]


def are_trifles(others: np.ndarray, taken: np.ndarray) -> bool:
    """Whether all that the network left out is small, or only dots, or only more dashes of a thing drawn in dashes.

    A flame or an antenna's tip looks to it like a speck of dust.
    """
    if not (others.any() and taken.any()):
        return False
    if clusters(others)[1].max() < _TRIFLE * clusters(taken)[1].max() + _WORD_GAP:
        return True
    left, kept = (np.ptp(_boxes(blobs(each)[1]), axis=1).max(1) for each in (others, taken))
    dots = (
        np.percentile(left, 75) <= _DOT
        and np.ptp(np.percentile(left, [25, 75])) <= 1
        and left.max() < _LIMB * kept.max()
    )
    return bool(dots or max(left.max(), kept.max()) < _TRIFLE * max(taken.shape))


def limbs(others: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """Of the lines that the network left out, those that grow from a subject and are not long, level or upright."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(reached(grown(others, 3), grown(taken, 7)).view(np.uint8))
    sizes = stats[:, 2:4]
    wanted = (sizes.max(1) < _LIMB * clusters(taken)[1].max()) & (sizes.min(1) > _WORD_GAP + 2)
    return others & (labels > 0) & wanted[labels]


def pieces_of(taken: np.ndarray, others: np.ndarray) -> Pieces:
    """From rasters of the subjects' marks, and of the others. Of those, only the largest get a number."""
    labels, outlines, closed = blobs(taken)
    owner = grouped(outlines, closed)
    found = int(owner.max(initial=-1)) + 1
    labels = np.r_[0, owner + 1].astype(np.int32).take(labels)
    outlines = [np.concatenate([each for each, own in zip(outlines, owner) if own == k]) for k in range(found)]
    closed = np.bincount(owner, closed, found) > 0
    if not (others := others & (labels == 0)).any():
        return Pieces(labels, outlines, closed, found)

    # A ground line or a ruling runs on behind a subject, and is one piece.
    words, count = labelled(grown(others, _WORD_GAP + 4) | reached(labels > 0, grown(others, _WORD_GAP + 2)), 8)
    count, sizes = count + 1, np.bincount(words[others], minlength=count + 1)
    chosen = [k for k in np.argsort(-sizes)[:_MOST_LEFT_OUT] if sizes[k] >= _SMALLEST_LEFT_OUT]
    spots = np.argwhere(others)[:, ::-1]
    word = words[others]
    left = [spots[word == k] for k in chosen]
    order = reading_order(_boxes(left)) if left else np.zeros(0, int)
    number = np.zeros(count, np.int32)
    number[np.array(chosen, int)[order]] = found + 1 + np.arange(len(order))
    labels[others] = number[word]
    inner = shrunk(enclosed(others, 3, 3), 7)
    shut = [inner[top:bottom, start:end].any() for (start, top), (end, bottom) in _boxes(left)[order]]
    return Pieces(labels, outlines + [left[k] for k in order], np.r_[closed, shut].astype(bool), found)


def _boxes(outlines: list[np.ndarray]) -> np.ndarray:
    return np.array([[each.min(0), each.max(0) + 1] for each in outlines], int).reshape(-1, 2, 2)
