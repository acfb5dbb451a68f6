"""The content of a file, as strokes or as an image."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image

from ..wire.data import MOST_POINTS, Drawing, Strokes
from ..wire.errors import InputError
from ..wire.strokes import Paint
from .documents import check_page, is_archive, is_pdf, merged_picture, pdf_page, pdf_pages
from .images import pages_in, read_image
from .json_text import parsed
from .meanings import with_meanings
from .svg import render_svg

_MOST_VALUES = 8 * MOST_POINTS
_POINT = re.compile(rb"\[[\s\0]*[-0-9]")


def opened(drawing: Drawing, page: int = 1) -> Strokes | Image.Image:
    if isinstance(drawing, np.ndarray):
        check_pixels(drawing)
        return Image.fromarray(drawing)
    return decode(drawing, page) if isinstance(drawing, bytes) else drawing


def is_strokes(drawing: Drawing) -> bool:
    return _first_character(drawing) in (b"{", b"[") if isinstance(drawing, bytes) else isinstance(drawing, Strokes)


def decode(content: bytes, page: int = 1) -> Strokes | Image.Image:
    """The kind of file is told from its content, since names mislead."""
    if not content:
        raise InputError("The file is empty.")
    if is_pdf(content):
        return pdf_page(content, page)
    if page > 1:
        check_page(page, page_count(content))
    if is_strokes(content):
        with _without_collector():
            return _strokes(content)
    if _first_character(content) == b"<":
        return eight_bit(render_svg(content))
    return eight_bit(read_image(merged_picture(content) if is_archive(content) else content, page))


def page_count(drawing: Drawing) -> int:
    """Only a PDF or a TIFF can have more than one."""
    if not isinstance(drawing, bytes):
        return 1
    return pdf_pages(drawing) if is_pdf(drawing) else pages_in(drawing)


def strokes_in(document: object) -> Strokes:
    """A strokes file's parsed content. Quick, Draw! calls its strokes the "drawing"."""
    match document:
        case {"strokes": strokes, **rest} if isinstance(strokes, list | tuple | np.ndarray):
            said: dict[Any, object] = rest
            return with_meanings(_filled(Strokes.from_lists(strokes), rest.get("fills")), said)
        case {"drawing": list(strokes)}:
            return Strokes.from_lists(strokes, xs_and_ys=True)
    raise InputError('A strokes file must look like {"strokes": [[[x, y], ...], ...]}.')


def _filled(strokes: Strokes, fills: object) -> Strokes:
    """Other programs' files may use the same key for something else, which is passed over like any other."""

    def is_colour(fill: object) -> bool:
        values = fill if isinstance(fill, list | tuple) else ()
        return len(values) in (3, 4) and all(isinstance(value, int | float) and 0 <= value <= 1 for value in values)

    if not isinstance(fills, list | tuple) or len(fills) != len(strokes.counts):
        return strokes
    if not all(fill is None or is_colour(fill) for fill in fills):
        return strokes
    colours = np.array([(0, 0, 0, 0) if fill is None else (*fill, 1)[:4] for fill in fills], float).reshape(-1, 1, 4)
    return replace(strokes, paint=replace(Paint.plain(strokes.counts), fills=colours.repeat(2, 1)))


def _first_character(content: bytes) -> bytes:
    """Of text in whichever Unicode encoding, less its byte-order mark. The parsers do the real decoding."""
    return content[:4096].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]


def eight_bit(image: Image.Image) -> Image.Image:
    """The image in mode L, RGB or RGBA."""
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32))
        return Image.fromarray((values.clip(0) * (255 / values.max(initial=1e-9))).astype(np.uint8))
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
    is_long = len(content) > 4 * MOST_POINTS
    if is_long and content.count(b"[") > MOST_POINTS and any(islice(_POINT.finditer(content), MOST_POINTS, None)):
        raise InputError(f"The drawing has more than {MOST_POINTS:,} points.")
    if is_long and content.count(b",") > _MOST_VALUES:
        raise InputError(f"The strokes file has more than {_MOST_VALUES:,} values.")
    try:
        return strokes_in(parsed(content))
    except (ValueError, RecursionError) as error:
        if str(error).startswith("Extra data"):
            raise InputError("The strokes file goes on after its first drawing, so give each its own file.") from error
        raise InputError("The strokes file is damaged or cut short: it is not valid JSON.") from error
