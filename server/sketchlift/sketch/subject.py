"""One thing on a page, and the page as numbered pieces."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from ..geometry.raster import INK_SIZE
from ..geometry.vectors import corners
from ..wire.data import MOST_SUBJECTS, Options, Strokes
from ..wire.errors import InputError
from .covering import UNSAID, Cover
from .grouping import grouped
from .lines import Lines
from .look import Window
from .paper import Paper


@dataclass(frozen=True)
class Subject:
    """(N, 2) `points` along its lines, in the sketch frame of its `source`.

    For strokes, `lines` are those of the source that are not empty or `stray`, which is (S,) bool.
    An image is the whole page, and has `paper`, half of the width of its `pen`, and perhaps a `cover`. That has rows
    running down, and spans the (2, 2) box `covered`.
    """

    source: Strokes | Image.Image
    points: np.ndarray
    lines: Lines | None = None
    stray: np.ndarray | None = None
    paper: Paper | None = None
    cover: Cover | None = None
    covered: np.ndarray | None = None
    pen: float | None = None

    @property
    def box(self) -> np.ndarray:
        """(2, 2) corners."""
        return corners(self.points)

    def cover_on_canvas(self, centre: np.ndarray, scale: float) -> Cover | None:
        """At INK_SIZE, with rows running upward, for a canvas that lies there in the sketch frame."""
        if self.cover is None or self.covered is None:
            return None
        square = (centre + np.array([[-1], [1]]) * scale - self.covered[0]) / np.ptp(self.covered, axis=0)
        plane, doubts = cv2.flip(self.cover.plane, 0), cv2.flip(self.cover.doubts, 0)
        whole = Window(np.array([(0, 0), (1, 1)]), (plane.shape[1], len(plane)))
        canvas = Window(square, (INK_SIZE, INK_SIZE))
        plane, doubts = whole.seen_in(plane - UNSAID, canvas) + UNSAID, whole.seen_in(doubts, canvas, cv2.INTER_NEAREST)
        return Cover(plane, doubts, self.cover.painted)


class Page(ABC):
    """Its pieces are its subjects in reading order, and then what is left out; the artist knows them by number.

    `boxes` (P, 2, 2) are in the sketch frame. `owners` (P,) is each one's subject after the artist's word, or -1.
    """

    source: Strokes | Image.Image
    boxes: np.ndarray
    owners: np.ndarray

    def subjects(self) -> list[Subject]:
        if (count := self.owners.max() + 1) > MOST_SUBJECTS:
            raise InputError(f"The page has {count} subjects, and {MOST_SUBJECTS} is the most, so crop or split it.")
        return [self.subject(self.owners == k, alone=count == 1) for k in range(count)]

    def whole(self) -> Subject:
        """All that is taken, as one thing."""
        return self.subject(self.owners >= 0, alone=True)

    @abstractmethod
    def subject(self, pieces: np.ndarray, alone: bool) -> Subject:
        """The one that is made of these (P,) bool pieces. If it is `alone`, it answers for what is left out."""


def owners_of(outlines: list[np.ndarray], closed: np.ndarray, found: int, options: Options) -> np.ndarray:
    """For pieces as `grouped` takes them, of which the first `found` are subjects."""
    count, taken = len(outlines), np.arange(len(outlines)) < found
    for numbers, wanted in ((options.take, True), (options.leave, False)):
        if numbers and max(numbers) > count:
            raise InputError(f"The page has no piece {max(numbers)}: its preview shows the {count} that it has.")
        taken[np.array(numbers, int) - 1] = wanted
    if not taken.any():
        raise InputError("Everything on the page is left out.")
    owners = np.where(taken, np.cumsum(taken) - 1, -1)
    if options.subjects != "auto":
        return owners.clip(max=0)
    if taken[found:].any():
        owners[taken] = grouped([each for each, kept in zip(outlines, taken) if kept], closed[taken])
    return owners
