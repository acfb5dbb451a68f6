"""A small picture of the ink that is found in an image, for an artist who is setting the crop and the sensitivity."""

import contextlib

import numpy as np
from PIL import Image

from ..geometry.planes import grown
from ..geometry.raster import mark
from ..wire.data import Drawing, Options, Picture, Strokes
from ..wire.errors import InputError
from .decode import opened
from .ink import centre_lines, crop_box

_SIZE = 256
_INK = (235, 30, 50)


def ink_picture(drawing: Drawing, options: Options) -> Picture:
    """The image made pale, dimmed outside the crop, with the ink in red. A blank image is no error here."""
    image = opened(drawing)
    if isinstance(image, Strokes):
        raise InputError("Ink is looked for in an image, and this drawing is strokes already.")
    size = np.maximum(np.round(np.array(image.size) * _SIZE / max(image.size)), 1).astype(int)
    small = image.resize(tuple(size), Image.Resampling.BILINEAR, reducing_gap=2).convert("RGBA")
    page = np.asarray(Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB")) // 3
    left, top, right, bottom = crop_box(small, options.crop)
    page[top:bottom, left:right] += 170

    (x, y), square = (_SIZE - size) // 2, np.zeros((_SIZE, _SIZE, 4), np.uint8)
    square[y : y + size[1], x : x + size[0]] = np.insert(page, 3, 255, axis=2)
    with contextlib.suppress(InputError):
        ink = mark(centre_lines(image, options)[0] * [2, -2], 2 * _SIZE)
        square[grown(ink, 3)[::2, ::2]] = (*_INK, 255)
    return Picture(square)
