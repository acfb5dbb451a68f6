"""Tracing a pen's lines in a picture, and taking the pen's width off them."""

import math

import cv2
import numpy as np

from ..geometry.planes import averaged, blurred, closed, greatest, grown, labelled, shrunk
from ..geometry.thinning import skeleton_of
from .regions import reached

FAINTEST = 14  # Of 255.
_WIDEST_PEN = 25  # In pixels of a picture that the drawing fills at 512. Wider ink is a fill.
_RIDGE, _LIKELY = 0.03, 0.23  # Somewhere along a line, its probability bends so sharply, and is so high.
_BROAD_PEN = 4  # Half of its width, likewise.
_HEAVIEST_OUTLINE = 13  # Its whole width.
_GRAIN = 1.1  # A blur that joins a pencil's grain, and not the dots of stippling.
_SPECKS_APART = 70  # A line is grainy if it has a speck for each such length of its edges.
_NARROWEST_FILL, _FLAT = 9, 4  # In those pixels, and of 255.


def pen_marks(picture: np.ndarray, within: np.ndarray, strictness: float) -> np.ndarray:
    """The lines `within` part of a grey or RGB picture: what is darker than the colour around it.

    `strictness` scales how far a line must stand out. If the paper around it is ruled more faintly than it is drawn,
    a line must be darker than that ruling.
    """
    margin = _WIDEST_PEN // 2
    padded = cv2.copyMakeBorder(picture, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    contrast = closed(padded, _WIDEST_PEN)[margin:-margin, margin:-margin] - picture
    contrast = greatest(contrast)
    around, contrast = contrast[::2, ::2][~within[::2, ::2]], contrast * within
    ruling = 1.1 * np.percentile(around, 98) if len(around) else 0
    marks = _stands_out(contrast, strictness, ruling)
    if _is_grainy(marks):
        return _stands_out(cv2.GaussianBlur(contrast, (0, 0), _GRAIN), 0.7 * strictness, 0.6 * ruling) & within
    return marks


def ridges(likely: np.ndarray) -> np.ndarray:
    """The middles of the lines in a map of probabilities, by its Hessian. A patch of even doubt has none."""
    smooth = blurred(likely, 2)
    xx, yy, xy = (cv2.Sobel(smooth, -1, *order) for order in ((2, 0), (0, 2), (1, 1)))
    bend = cv2.magnitude((xx - yy) / 2, xy) - (xx + yy) / 2
    crests = (bend > np.maximum(0.55 * grown(bend, 5), _RIDGE / 2)) & (likely > 0.7 * _LIKELY)
    return skeleton_of(reached(crests, (bend > _RIDGE) & (likely > _LIKELY)))


def borne_out(lines: np.ndarray, picture: np.ndarray, pen: float) -> np.ndarray:
    """Without the lines that run through flat paint, such as a black fill that was taken for dense ink."""
    width = max(2 * int(pen) + 5, _NARROWEST_FILL)
    contrast = grown(picture, width) - shrunk(picture, width)
    flat = grown(greatest(contrast) <= _FLAT, 3)
    if not (lines & flat).any():
        return lines
    labels, count = labelled(kept := lines & ~flat, 8)
    cut = np.bincount(labels[grown(lines & flat, 3)], minlength=count + 1) > 0
    return kept & ~(cut & (np.bincount(labels[kept], minlength=count + 1) < 2 * width)).take(labels)  # Their stubs.


def _is_grainy(marks: np.ndarray) -> bool:
    """Pencil and crayon leave specks and pinholes all along a line."""
    contours = cv2.findContours(marks.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    lengths = np.array([len(each) for each in contours], int)
    return bool(np.count_nonzero(lengths < 16) > lengths.sum() / _SPECKS_APART)


def _stands_out(contrast: np.ndarray, strictness: float, ruling: float) -> np.ndarray:
    """Marks that are strong somewhere, each cut at half of its own darkness so that faint ones stay whole."""
    faintest = FAINTEST * strictness
    marked = contrast.compress((contrast > int(faintest)).ravel())
    if not len(marked):
        return contrast > faintest
    strong = np.percentile(marked, 97) * min(strictness, 1 + 0.4 * np.log2(max(strictness, 1)))
    faintest = max(faintest, ruling) if ruling < 0.65 * strong else faintest
    marks = contrast > np.maximum(grown(contrast, 9) // 2, int(min(max(faintest, 0.15 * strong), 255)))
    return reached(marks, contrast >= math.ceil(0.4 * strong))  # Whole numbers keep the work in bytes.


def without_pen(ink: np.ndarray) -> tuple[np.ndarray, float]:
    """Thin lines give their middle, and merged ones the path around their core. With half of the pen's width."""
    middle, inside, pen = _measured(ink)
    if pen >= _BROAD_PEN:  # It leaves pinholes, and the middle would go round each one.
        gaps = labelled(~ink)[0]
        pinholes = (np.bincount(gaps.ravel()) < pen**2 / 2).take(gaps) & ~ink
        if pinholes.any():
            middle, inside, pen = _measured(ink | pinholes)
    core = grown(inside > 1.3 * pen + 0.8, 2 * int(0.3 * pen + 1.8) + 1) & (inside >= pen)
    rim = core & ~shrunk(np.pad(core, 1), 3)[1:-1, 1:-1]
    return rim | (middle & ~core), pen


def half_width(marks: np.ndarray, lines: np.ndarray) -> float:
    """Of the pen that drew the outline, to a fraction of a pixel: the marks' area over the length of their `lines`."""
    outer = lines & grown(_outline(marks), _HEAVIEST_OUTLINE + 2)
    area, length = (averaged(each.view(np.uint8) * np.uint8(255), 15)[outer] for each in (marks, lines))
    return 0.45 * float(np.percentile(area / length.clip(1), 40)) if len(area) else 0


def _measured(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The skeleton, how deep in the ink each pixel is, and half of the pen's width.

    An outline that is heavy nearly all round sets that width, or else it would be taken for two lines run together.
    """
    middle = skeleton_of(ink)
    inside = cv2.distanceTransform(np.pad(ink, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
    if not ink.any():
        return middle, inside, 1
    outer = grown(inside.astype(np.uint8), _HEAVIEST_OUTLINE)[_outline(ink)]
    lightest, light = np.percentile(outer, [5, 30])
    return middle, inside, float(max(np.percentile(inside[middle], 40), lightest, light - 1))


def _outline(marks: np.ndarray) -> np.ndarray:
    """The pixels of the marks that the page outside them touches."""
    contours = cv2.findContours(marks.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(np.zeros(marks.shape, np.uint8), contours, -1, [1]).view(bool)
