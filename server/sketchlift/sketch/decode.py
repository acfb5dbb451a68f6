"""The content of a file, as strokes or as an image."""

import gc
import io
import itertools
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps

from ..wire.data import MOST_POINTS, Strokes
from ..wire.errors import InputError
from .svg import render_svg

IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF")
MOST_PIXELS = 100_000_000
_POINT = re.compile(rb"\[[\s\0]*[-0-9]")


def decode(content: bytes) -> Strokes | Image.Image:
    """The kind of file is told from its content, since names mislead."""
    if not content:
        raise InputError("The file is empty.")
    # Text, in whichever Unicode encoding, less its byte-order mark. The parsers do the real decoding.
    first = content[:4096].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]
    if first in (b"{", b"["):
        with _without_collector():
            return _strokes(content)
    if first == b"<":
        return eight_bit(render_svg(content))
    too_large = f"The image is larger than {MOST_PIXELS // 1_000_000} megapixels."
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=IMAGE_FORMATS)
            if image.width * image.height > MOST_PIXELS:
                raise InputError(too_large)
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except Image.UnidentifiedImageError as error:
        raise InputError(
            "The file is neither a PNG, JPEG, WebP, TIFF, BMP, GIF or SVG image nor a strokes file."
        ) from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError("The image file is damaged or cut short.") from error
    return eight_bit(image)


def eight_bit(image: Image.Image) -> Image.Image:
    """The image in mode L, RGB or RGBA."""
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32))
        return Image.fromarray((values.clip(0) * (255 / max(values.max(), 1e-9))).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


def check_pixels(pixels: np.ndarray) -> None:
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in [(), (3,), (4,)] or not pixels.size:
        raise InputError("Pixels must be a uint8 array of shape (rows, columns), or with 3 or 4 channels.")


@contextmanager
def _without_collector() -> Iterator[None]:
    """Parsing makes a list for every point, and the garbage collector would walk the whole heap many times over."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _strokes(content: bytes) -> Strokes:
    # Counted before parsing, which takes many times the file's size in memory.
    if content.count(b"[") > MOST_POINTS and any(itertools.islice(_POINT.finditer(content), MOST_POINTS, None)):
        raise InputError(f"The drawing has more than {MOST_POINTS:,} points.")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError("The strokes file is damaged or cut short: it is not valid JSON.") from error
    if not isinstance(document, dict) or not isinstance(document.get("strokes"), list):
        raise InputError('A strokes file must look like {"strokes": [[[x, y], ...], ...]}.')
    return Strokes.from_lists(document["strokes"])
