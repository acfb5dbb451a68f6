"""One made page, and what the page network should find on it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from sketchlift.geometry.planes import grown
from sketchlift.sketch.network import features

from ..dice import Rng, between, colour, one_of, turn
from . import clutter, paper
from .canvas import SIZE, Canvas, Pen, pick_pen, stroked
from .figures import Figure
from .writing import Words


class Page(NamedTuple):
    """`seen` is (SIZE, SIZE, 6) features. The rest are (SIZE, SIZE), from 0 to 1."""

    seen: np.ndarray
    subject: np.ndarray
    solid: np.ndarray
    lines: np.ndarray
    solid_known: np.ndarray
    lines_known: np.ndarray


class _Placed(NamedTuple):
    """A figure's pixel p lies at p @ `matrix` + `shift` on the page, where its corners are `box`."""

    figure: Figure
    matrix: np.ndarray
    shift: np.ndarray
    box: np.ndarray

    def warped(self, raster: np.ndarray) -> np.ndarray:
        """(channels, SIZE, SIZE) float32."""
        side = max(min(round(len(raster) * 1.2 * np.abs(self.matrix).max()), len(raster)), 4)
        small, step = cv2.resize(raster, (side, side), interpolation=cv2.INTER_AREA), len(raster) / side
        matrix = np.column_stack([self.matrix.T * step, self.shift + np.full(2, (step - 1) / 2) @ self.matrix])
        return np.array(cv2.split(cv2.warpAffine(small, matrix, (SIZE, SIZE)))) * np.float32(1 / 255)


def made_page(drawn: Callable[[], Figure], coloured: Callable[[], Figure], texts: Iterator[Words], rng: Rng) -> Page:
    in_lines = rng.random() < 0.36
    photo, busy = rng.random() < (0.5 if in_lines else 0.15), one_of(rng, [0, 0.7, 1, 1.6], [0.15, 0.35, 0.3, 0.2])
    zoom, placed = _laid_out(drawn if in_lines else coloured, rng)
    canvas = Canvas(paper.paper_colour(rng, photo), [each.box for each in placed])
    pen = pick_pen(rng, zoom, in_lines and canvas.paper.mean() < 0.3, photo)

    def perhaps(odds: float) -> bool:
        return rng.random() < odds * busy

    if perhaps(0.45 if photo else 0.1):
        paper.printed(canvas, rng, photo)
    elif not photo and perhaps(0.2):
        paper.backdrop(canvas, rng)
    other = pen if rng.random() < 0.65 else pick_pen(rng, zoom, canvas.paper.mean() < 0.3, photo)
    marks = [line for box in canvas.boxes if perhaps(0.26) for line in clutter.ground(box, rng)]
    marks += [line for box in canvas.boxes if perhaps(0.06) for line in clutter.hatched_shadow(box, rng)]
    marks += [line for box in canvas.boxes if perhaps(0.04) for line in clutter.speed_lines(box, rng)]
    truths = [each.warped(each.figure.truth) for each in placed]
    solid, subject, unknown = np.maximum.reduce(truths)
    if marks:  # Most people do not draw the ground through what stands on it.
        hidden = solid if rng.random() < 0.7 else 0
        canvas.cover(stroked(marks, other.width) * other.pressure * (1 - hidden), other.ink)
    if perhaps(0.1):
        canvas.draw(
            clutter.frame(canvas.boxes, rng), other if rng.random() < 0.7 else Pen(other.ink, between(rng, 1, 6))
        )
    shadows = perhaps(0.08 if in_lines else 0.3)
    for box, truth in zip(canvas.boxes, truths) if shadows else ():
        clutter.cast_shadow(canvas, box, truth[0], rng)
    if in_lines and (shadows or rng.random() < 0.15):  # Filled with white, or coloured in.
        canvas.cover(solid, canvas.paper if rng.random() < 0.5 else colour(rng, (0.6, 1), (0, 0.8)))
    lines, lines_known = _figures(canvas, placed, truths, pen)
    if perhaps(0.25 if len(placed) > 1 else 0.05):
        canvas.draw(
            clutter.guides(canvas.boxes, rng),
            Pen(other.ink if rng.random() < 0.5 else colour(rng, (0.3, 0.9)), min(other.width, 1), rng.uniform(0.3, 1)),
        )
    if perhaps(0.5 if len(placed) == 1 else 0.9):
        clutter.notes(canvas, texts, other, rng, int(rng.integers(1, 3 + 2 * len(placed))), zoom)
    if perhaps(0.12):
        clutter.specks(canvas, pen, rng)
    if photo:
        for odds, add in [
            (0.25, paper.table),
            (0.25, clutter.binding),
            (0.6 if in_lines else 0.2, clutter.lying_thing),
            (0.15, clutter.lying_thing),
        ]:
            if perhaps(odds):
                add(canvas, rng)
        paper.photographed(canvas, rng)
    seen = _seen(paper.saved(canvas, rng, photo), canvas.boxes, rng)
    subject = grown(np.maximum(subject, lines), 2 * int(1.5 + pen.width / 2) + 1)
    return Page(seen, subject, solid, lines, 1 - unknown, lines_known)


def _seen(picture: np.ndarray, boxes: list[np.ndarray], rng: Rng) -> np.ndarray:
    """Often the page is not square, or is cut close to its figures."""
    corners = np.array([(0, 0), (SIZE, SIZE)])
    if rng.random() < 0.4:
        margins = rng.uniform(0, one_of(rng, [3, 15, 15, 50]), (2, 2)) * [[-1], [1]]
        close = (np.array([np.min(boxes, (0, 1)), np.max(boxes, (0, 1))]) + margins).clip(0, SIZE).astype(int)
        corners = np.where((rng.random(2) < 0.7) & (np.ptp(close, axis=0) > 16), close, corners)
    (left, top), (right, bottom) = corners
    seen = np.zeros((SIZE, SIZE, 6), np.float32)
    seen[top:bottom, left:right] = features(np.ascontiguousarray(picture[top:bottom, left:right]))
    return seen


def _laid_out(pick: Callable[[], Figure], rng: Rng) -> tuple[float, list[_Placed]]:
    """One figure seen close, one on a page, a row, or several strewn about; and their size against the page's."""
    kind = one_of(rng, ["close", "page", "row", "strewn"], [0.56, 0.24, 0.07, 0.13])
    count = {"row": int(rng.integers(2, 5)), "strewn": int(rng.integers(2, 7))}.get(kind, 1)
    zoom = {"close": rng.uniform(0.8, 1.08), "page": rng.uniform(0.28, 0.85), "row": rng.uniform(0.9, 1.4) / count}.get(
        kind, between(rng, 0.3, 0.8) / count**0.5
    )
    level, placed = rng.uniform(0.3, 0.7) * SIZE, list[_Placed]()
    for number in range(count):
        figure = pick()
        scale = zoom * (rng.uniform(0.6, 1.3) if kind == "strewn" else 1)
        matrix = (
            np.diag([one_of(rng, [-1, 1]), rng.uniform(0.9, 1.05)])
            * scale
            @ turn(rng.normal(0, 0.06) * (rng.random() < 0.3))
        )
        (left, top), (right, bottom) = figure.box
        corners = np.array([[left, top], [right, top], [left, bottom], [right, bottom]]) @ matrix
        size = np.ptp(corners, axis=0)
        for _ in range(8):
            low = (SIZE - size) * rng.uniform(*((0.3, 0.7) if kind == "close" else (0.05, 0.95)), 2)
            if kind == "row":
                low = np.array([(number + 0.5) * SIZE / count, level]) - size / 2
            if not any(((low < each.box[1] + 2) & (low + size > each.box[0] - 2)).all() for each in placed):
                placed.append(_Placed(figure, matrix, low - corners.min(0), np.array([low, low + size])))
                break
    return zoom, placed


def _figures(
    canvas: Canvas, placed: list[_Placed], truths: list[np.ndarray], pen: Pen
) -> tuple[np.ndarray, np.ndarray]:
    """Draw them. Returns their true lines, and where those are known."""
    lines, inked, known = [], [], np.ones((SIZE, SIZE), np.float32)
    for each, truth in zip(placed, truths):
        if each.figure.paint is not None:
            paint = each.warped(each.figure.paint)
            canvas.planes *= 1 - paint[3]
            canvas.planes += paint[:3]
        if each.figure.strokes is None:
            known *= 1 - grown(truth[1], 5)
            continue
        strokes = [stroke @ each.matrix + each.shift for stroke in each.figure.strokes]
        lines += strokes
        inked += strokes if each.figure.inked else []
    canvas.draw(inked, pen)
    return stroked(lines, 1.5), known
