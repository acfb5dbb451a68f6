"""The subjects in an image. The page network says which marks are theirs, and the pixels say exactly where."""

import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..geometry.planes import grown, shrunk, spread
from ..networks.weights import ready
from ..wire.data import Options
from ..wire.errors import InputError
from .close_up import CloseUp, plainest, traced
from .covering import painted_in
from .ink import FAINTEST
from .look import Look, Window, look_at
from .network import PAGE_SIZE, PageNet
from .paper import Paper, away_from, backing_for, flattened, is_dark, is_sheet, rim_of
from .pieces import Pieces, are_trifles, blobs, completed, limbs, pieces_of, surest, with_whole_washes
from .plain import hangs_together, is_pen_work, may_be_framed_or_grounded
from .regions import enclosed, reached
from .strays import stray_marks
from .subject import Page, Subject, owners_of
from .tracer import Tracer

_SEARCH_SIZE = _TRACE_SIZE = 512
_SMALLEST = 11  # Pixels of the image.
_BLANK = "The image is blank: it has no lines."
_DOT = "The drawing is only a dot."
_FRAME = 0.7
_MARGIN = 0.06  # Around what is looked at, as a share of its size.
_SMALL, _LARGE = 0.3, 0.72  # Shares of a look: too little to find a subject by, and enough to read it by.


class ImagePage(Page):
    """Its mode is L, RGB or RGBA. `labels` numbers the pieces from 1 in the `window`. A plain one has no `look`."""

    source: Image.Image
    look: Look | None

    def __init__(self, image: Image.Image, options: Options, weights: Path | None) -> None:
        self.source, self._weights, self._options = image, weights, options
        self._strictness = 4 ** (1 - 2 * options.sensitivity)
        box = crop_box(image, options.crop)
        self._corner, self._image = np.array(box[:2]), image if box == (0, 0, *image.size) else image.crop(box)
        step = -(-max(self._image.size) // _SEARCH_SIZE)
        self._factor = step // 2 if step > 3 else 1  # So that a large photo's pixels are gone through only once.
        self._reduced = self._image.reduce(self._factor) if self._factor > 1 else self._image
        step = -(-step // self._factor) * self._factor
        small = np.asarray(self._reduced.reduce(step // self._factor))
        self._clear = self._image.mode == "RGBA" and not is_sheet(small)
        picture = flattened(small, backing := backing_for(small))
        self.paper = Paper(image, box, backing, is_dark(picture))
        content, self._even, drawn = _content(picture, self._strictness)
        if np.ptp(content, axis=0).max() * step < _SMALLEST:
            raise InputError(_DOT)
        self._pen_work = self._even is not None and is_pen_work(drawn)
        self.window = Window.onto(content * step, min(PAGE_SIZE, max(drawn.shape)))
        marks = cv2.resize(drawn.view(np.uint8) * np.uint8(255), self.window.size, interpolation=cv2.INTER_AREA) > 0
        if self._pen_work and (options.subjects == "all" or _is_alone(marks)):
            corners = np.array([(0, 0), np.subtract(self.window.size, 1)])
            self.look, pieces = None, Pieces(marks.astype(np.int32), [corners], np.ones(1, bool), 1)
        else:
            pieces = self._pieces(content * step)
        if not pieces.found:
            raise InputError(_BLANK)
        self.labels, self._found_count = pieces.labels, pieces.found
        self._boxes = self.window.to_image(pieces.boxes)
        self.boxes = np.sort(self._in_sketch_frame(self._boxes), 1)
        self.owners = owners_of(pieces.outlines, pieces.closed, pieces.found, options)

    def _pieces(self, box: np.ndarray) -> Pieces:
        self.window = self._around(box, PAGE_SIZE)
        look, taken = self._found(self.window)
        sizes = np.array([0, *(np.ptp(each, axis=0).max() for each in blobs(taken)[1])])
        if np.median(sizes[sizes >= sizes.max() / 3]) < _SMALL * PAGE_SIZE and self.window.step.max() > 1:
            self.window = self._around(box, 2 * PAGE_SIZE)
            look, taken = self._found(self.window)
        # A photo has things lying about, which the network half believes in.
        taken = surest(taken, look.marks, look.subject, 0.8 if self._even is None else 0.65)
        self.look, others = look, look.marks & ~grown(taken, 5)
        # With nothing else on the page, a word or a line is the subject.
        if self._options.subjects == "all" or not taken.any() or (self._pen_work and self._is_body(others, taken)):
            self._forced = look.marks
        elif self._even is not None and are_trifles(others, taken):
            self._forced = others
        elif self._even is not None:  # A shadow is grey, and so is no limb of a painted thing.
            self._forced = limbs(others if self._pen_work else look.coloured & ~taken, taken)
        else:
            self._forced = np.zeros_like(others)
        taken = taken | self._forced if self._options.subjects == "all" else _without_specks(taken | self._forced)
        return pieces_of(taken, look.marks & ~grown(taken, 5))

    def _is_body(self, others: np.ndarray, taken: np.ndarray) -> bool:
        """Whether lines that look like a frame are the thing itself. A frame holds a thing, and is nearly the page."""
        if not blobs(taken)[2].any():
            return True
        framed = enclosed(others | taken, 3, 3)
        extent = np.array(cv2.boundingRect(framed.astype(np.uint8))[2:])
        square = framed.sum() > 0.85 * extent.prod() and framed.sum() > 1.5 * enclosed(taken, 3, 3).sum()
        return bool(square and (extent * self.window.step / self._image.size).min() < _FRAME)

    def subject(self, pieces: np.ndarray, alone: bool) -> Subject:
        box = np.array([self._boxes[pieces, 0].min(0), self._boxes[pieces, 1].max(0)])
        fine, paper = self._around(box, _TRACE_SIZE), self.paper
        pixels = self._pixels_in(fine)
        rules = self._strictness, self._options.subjects == "all"
        if self.look is None:
            lines, pen, cover, inked = traced(plainest(pixels, paper), *rules)
        else:
            close_up = self._close_up(pieces, box, self.look, fine, pixels)
            lines, pen, cover, inked = close_up.read(paper, self._even, self._clear, *rules)
        if inked is not None:
            paper = replace(paper, inked=(inked, fine.box + self._corner))
        points = fine.to_image(np.column_stack(np.divmod(np.flatnonzero(lines), fine.size[0])[::-1]) + 0.5)
        if not len(points) and np.ptp(box, axis=0).max() > 2 * _SMALLEST:
            raise InputError(_BLANK)
        if not len(points) or np.ptp(points, axis=0).max() < _SMALLEST:
            raise InputError(_DOT)
        pen *= fine.step.max() / max(self.source.size)
        covered = np.sort(self._in_sketch_frame(fine.box), 0)
        return Subject(self.source, self._in_sketch_frame(points), paper=paper, cover=cover, covered=covered, pen=pen)

    def _close_up(self, pieces: np.ndarray, box: np.ndarray, look: Look, fine: Window, pixels: np.ndarray) -> CloseUp:
        window = self.window
        chosen, left_out = np.r_[False, pieces], self.labels > self._found_count
        mine = chosen.take(self.labels)
        own, forced = grown(mine, 7), grown(mine & (left_out | self._forced), 3)
        if self._found_count > 1:
            own &= chosen.take(spread(self.labels, mine | (self.labels > 0) & ~left_out))
        if np.ptp(box, axis=0).max() < _LARGE * PAGE_SIZE * window.step.max():
            window = self._around(box, PAGE_SIZE)
            look, taken = self._found(window)
            own = self.window.seen_in(own, window)
            own = grown(reached(taken & grown(own, 9), own), 7) if (taken & own).any() else own
        around = grown(own, 5) & ~own
        return CloseUp(
            pixels,
            window.seen_in(own, fine),
            self.window.seen_in(forced, fine),
            window.seen_in(look.lines * own, fine),
            window.seen_in(look.solid * own, fine),
            crowding=float((look.marks | look.faint)[around].sum() / (1 + around.sum())),
            pixel=1 / fine.step.max(),
            tracer=partial(ready, Tracer, self._weights),
        )

    def digests(self) -> np.ndarray:
        """(P,) checksums of the pieces' pixels. Even paper is passed over, so that it need not be cut the same."""
        found = []
        for box in self._boxes:
            low, high = (box + 2 * self.window.step * [[-1], [1]]).clip(0, self._image.size).astype(int).tolist()
            pixels = flattened(np.asarray(self._image.crop((*low, *high))), self.paper.backing)
            drawn = np.ones(pixels.shape[:2], bool) if self._even is None else away_from(pixels, self._even) > 0
            first = np.array(divmod(int(drawn.argmax()), drawn.shape[1])[::-1]) + low + self._corner
            marks = pixels.reshape(-1, 3).compress(drawn.ravel(), 0).tobytes()
            found.append(zlib.crc32(marks, zlib.crc32(np.r_[first, self.source.size].tobytes())))
        return np.array(found, np.uint32).view(np.int32)

    def _around(self, box: np.ndarray, size: int) -> Window:
        margin = max(_MARGIN * np.ptp(box, axis=0).max(), 1) * np.array([[-1], [1]])
        return Window.onto(box + margin if self._clear else (box + margin).clip(0, self._image.size), size)

    def _pixels_in(self, window: Window) -> np.ndarray:
        enough = window.step.min() >= 1.5 * self._factor
        return window.pixels_of(self._reduced, self._factor) if enough else window.pixels_of(self._image)

    def _found(self, window: Window) -> tuple[Look, np.ndarray]:
        """With the marks and the solid areas of the subjects."""
        pixels = self._pixels_in(window)
        picture, in_paint = flattened(pixels, self.paper.backing), not self._pen_work
        look = look_at(picture, ready(PageNet, self._weights), self._options.sensitivity, twice=in_paint)
        taken = look.taken & (look.marks | (look.solid > 0.5) | (look.lines > 0.3))
        taken = taken if self._even is None else completed(with_whole_washes(taken, look.washed), look.marks)
        if self._clear:  # Paint on transparency is the artist's word, where the network has any of it as a subject.
            opaque = pixels[..., 3] > 127
            paint = reached(painted_in(opaque), shrunk(taken, 3))
            taken |= opaque & grown(paint, 5)
        return look, taken

    def _in_sketch_frame(self, points: np.ndarray) -> np.ndarray:
        return (points + self._corner - np.array(self.source.size) / 2) * [1, -1] / max(self.source.size)


def crop_box(image: Image.Image, crop: tuple[float, ...]) -> tuple[int, int, int, int]:
    """Left, top, right and bottom in pixels, at least one apart."""
    left, top = (min(int(share * size), size - 1) for share, size in zip(crop[:2], image.size))
    right, bottom = (round((1 - share) * size) for share, size in zip(crop[2:], image.size))
    return left, top, max(right, left + 1), max(bottom, top + 1)


def _content(picture: np.ndarray, strictness: float) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
    """The (2, 2) box of all that is not even paper; that paper's colour, if there is any; and what is drawn there."""
    rim = rim_of(picture)[::3]
    colour = np.median(rim, 0)
    away = away_from(picture, colour)
    # Paint may be fainter than a line.
    if (most := away.max()) <= FAINTEST * strictness and not shrunk(away > FAINTEST * strictness / 3, 9).any():
        raise InputError(_BLANK)
    drawn = away > min(FAINTEST * strictness, most / 4)
    if np.mean(np.abs(rim - colour).max(1) <= 2) < 0.7:
        return np.array([(0, 0), picture.shape[1::-1]]), None, drawn
    left, top, width, height = cv2.boundingRect(drawn.view(np.uint8))
    return np.array([[left, top], [left + width, top + height]]), colour, drawn[top : top + height, left : left + width]


def _is_alone(marks: np.ndarray) -> bool:
    return hangs_together(marks) and not may_be_framed_or_grounded(marks)


def _without_specks(taken: np.ndarray) -> np.ndarray:
    labels, outlines, _ = blobs(taken)
    if len(outlines) < 2:
        return taken
    low, high = (np.array([bound.reduce(each) for each in outlines]) for bound in (np.minimum, np.maximum))
    return taken & np.r_[False, ~stray_marks(low, high)][labels]
