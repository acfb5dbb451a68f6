"""What was taken from a page and what was left out: as numbers, and as a picture for the artist."""

import contextlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..geometry.planes import grown
from ..geometry.raster import mark
from ..wire.data import Contents, Drawing, Options, Picture, Strokes
from ..wire.errors import InputError
from .decode import opened
from .image_page import ImagePage, crop_box
from .page import page_in
from .stroke_page import StrokePage

_SIZE = 256
_TAKEN, _LEFT_OUT = (235, 30, 50, 255), (40, 90, 200, 255)


def contents_of(page: ImagePage | StrokePage) -> Contents:
    if isinstance(page, StrokePage):
        return Contents(page.boxes, page.owners, stroke_pieces=page.pieces)
    return Contents(page.boxes, page.owners, digests=page.digests())


def ink_picture(drawing: Drawing, options: Options, weights: Path | None) -> Picture:
    """The page made pale, with the lines that are taken in red and the other pieces in blue boxes, each numbered.

    A blank image is no error here.
    """
    source, side = opened(drawing, options.page), options.texture or _SIZE
    if isinstance(source, Strokes):
        page, square = page_in(source, options, weights), np.full((side, side, 4), 255, np.uint8)
        assert isinstance(page, StrokePage)
        taken = page.boxes[page.owners >= 0]
        reach = np.ptp(taken, axis=(0, 1)).max()  # A slip of the pen may be any distance away.
        near = page.boxes.reshape(-1, 2).clip(taken.min((0, 1)) - reach, taken.max((0, 1)) + reach)
        middle, scale = (near.min(0) + near.max(0)) / 2, 0.9 / np.ptp(near, axis=0).max()
        square[_drawn((page.every_point() - middle) * scale, side)] = (150, 150, 150, 255)
    else:
        square, middle, scale = _pale(source, options.crop, side), np.zeros(2), 1
        try:
            page = page_in(source, options, weights)
        except InputError:
            return Picture(square)
    with contextlib.suppress(InputError):
        for subject in page.subjects():
            square[_drawn((subject.points - middle) * scale, side)] = _TAKEN
    picture = Image.fromarray(square)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(7 + side / 50)
    boxes = np.sort(((page.boxes - middle) * scale * [1, -1] + 0.5) * side, 1) + np.array([[-2], [2]])
    for number, (box, owner) in enumerate(zip(boxes.clip(0, side - 1), page.owners) if len(boxes) > 1 else (), 1):
        colour, corner = _TAKEN if owner >= 0 else _LEFT_OUT, (box[0] - [0, 9 + side / 50]).clip(0).tolist()
        if owner < 0:
            pen.rectangle(box.ravel().tolist(), outline=colour)
        pen.text(corner, str(number), colour, font, stroke_width=1, stroke_fill="white")
    return Picture(np.asarray(picture))


def _drawn(points: np.ndarray, side: int) -> np.ndarray:
    return grown(mark(points * [2, -2], 2 * side), 3)[::2, ::2]


def _pale(image: Image.Image, crop: tuple[float, ...], side: int) -> np.ndarray:
    """In the middle of a clear square, and dimmed outside the crop."""
    size = np.maximum(np.round(np.array(image.size) * side / max(image.size)), 1).astype(int)
    small = image.resize(tuple(size), Image.Resampling.BILINEAR, reducing_gap=2).convert("RGBA")
    page = np.asarray(Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB")) // 3
    left, top, right, bottom = crop_box(small, crop)
    page[top:bottom, left:right] += 170
    (x, y), square = (side - size) // 2, np.zeros((side, side, 4), np.uint8)
    square[y : y + size[1], x : x + size[0]] = np.insert(page, 3, 255, axis=2)
    return square
