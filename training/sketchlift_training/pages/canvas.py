"""A page that is being made, and the pen that draws on it."""

from dataclasses import dataclass

import cv2
import numpy as np

from sketchlift.sketch.network import PAGE_SIZE

from ..dice import Rng, between, clouds, colour

SIZE = PAGE_SIZE


def stroked(strokes: list[np.ndarray], width: float, filled: bool = False, size: int = SIZE) -> np.ndarray:
    """(size, size) float32 coverage of lines or polygons, in the page's pixels."""
    fine = np.zeros((2 * size, 2 * size), np.uint8)
    if strokes:
        points = (np.concatenate(strokes) * 16 + 4.5).astype(np.int32)
        ends = np.cumsum([len(stroke) for stroke in strokes]).tolist()
        paths = [points[a:b] for a, b in zip([0, *ends], ends)]
        if filled:
            cv2.fillPoly(fine, paths, (255,), shift=3)
        else:
            kind = cv2.LINE_AA if 0.6 < width < 1.1 else cv2.LINE_8
            cv2.polylines(fine, paths, False, (255,), max(int(2 * width - 0.3), 1), kind, 3)
    return cv2.resize(fine, (size, size), interpolation=cv2.INTER_AREA) * np.float32(min(2 * width, 1) / 255)


@dataclass(frozen=True)
class Pen:
    """`pressure` is one number, or one for each pixel."""

    ink: np.ndarray
    width: float
    pressure: np.ndarray | float = 1


def pick_pen(rng: Rng, zoom: float, dark_paper: bool, photo: bool) -> Pen:
    """`zoom` is the figures' size as a share of the page's."""
    ink = np.full(3, rng.uniform(0, 0.2), np.float32) if rng.random() < 0.7 else colour(rng, (0.2, 0.85), (0.3, 1))
    width = max(between(rng, 0.55, 2.2) if rng.random() < 0.72 else rng.uniform(2, 7.5), 0.3) * zoom**0.7
    pressure: np.ndarray | float = 1 if rng.random() < 0.8 else rng.uniform(0.4, 1)
    if rng.random() < (0.5 if photo else 0.1):
        pressure = (rng.uniform(0.55, 0.9) + 0.16 * clouds(rng, SIZE, between(rng, 5, 80))).clip(0.25, 1)
    return Pen(1 - ink if dark_paper else ink, width, pressure)


class Canvas:
    """`planes` are (3, SIZE, SIZE) from 0 to 1. `boxes` are the (2, 2) corners of each figure."""

    def __init__(self, paper: np.ndarray, boxes: list[np.ndarray]) -> None:
        self.paper, self.boxes = paper, boxes
        self.planes = np.empty((3, SIZE, SIZE), np.float32)
        self.planes[:] = paper[:, None, None]

    def cover(self, share: np.ndarray, shade: np.ndarray) -> None:
        """`shade` is one colour, or planes."""
        self.planes += ((shade if shade.ndim == 3 else shade[:, None, None]).astype(np.float32) - self.planes) * share

    def draw(self, strokes: list[np.ndarray], pen: Pen) -> None:
        self.cover(stroked(strokes, pen.width) * pen.pressure, pen.ink)

    def is_free(self, low: np.ndarray, high: np.ndarray, gap: float = 2) -> bool:
        return not any(((low < box[1] + gap) & (high > box[0] - gap)).all() for box in self.boxes)

    def room_for(self, size: np.ndarray, rng: Rng) -> np.ndarray | None:
        """The corner of a free box of that size, often by a figure. It may reach off the page."""
        for _ in range(12):
            low = rng.uniform(-0.3 * size, np.maximum(SIZE - 0.7 * size, 1))
            if self.boxes and rng.random() < 0.5:
                box, axis, gap = (
                    self.boxes[rng.integers(len(self.boxes))],
                    int(rng.random() < 0.65),
                    between(rng, 3, 25),
                )
                low = box.mean(0) - size / 2 + rng.normal(0, 0.2, 2) * np.ptp(box, axis=0)
                low[axis] = box[1, axis] + gap if rng.random() < 0.6 else box[0, axis] - gap - size[axis]
            if self.is_free(low, low + size) and (low < SIZE - 3).all() and (low + size > 3).all():
                return low
        return None
