"""An image file as pixels."""

import io
import warnings
from contextlib import suppress

import numpy as np
from PIL import Image, ImageChops, ImageOps, PngImagePlugin

from ..wire.errors import InputError, is_lack_of_memory

FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "PSD")
MOST_PIXELS = 100_000_000
_MOST_METADATA = 128 << 20
_TOO_LARGE = f"The image is larger than {MOST_PIXELS // 1_000_000} megapixels."
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError)
_JPEG_SCAN, _JPEG_END, _JPEG_BLOCK = b"\xff\xda", b"\xff\xd9", 16
# Made-up data, with restart markers for a decoder that waits for one. It passes over those that are nearly right.
_FILLERS = [(b"\x55" * 64 + marker) * 2 for marker in (b"\xff\xd0", b"\xff\xd3", b"\xff\xd6")]
_SCANS_THAT_MATTER = 5  # Those of a progressive JPEG that come later only refine it.

# Photoshop's history often passes Pillow's own limit of 1 MiB.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = _MOST_METADATA


def read_image(content: bytes, page: int = 1) -> Image.Image:
    """Turned as its EXIF says. A PSD gives its merged picture."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = _loaded(content, page)
            ImageOps.exif_transpose(image, in_place=True)
            return image
    except Image.DecompressionBombError as error:
        raise InputError(_TOO_LARGE) from error
    except Image.UnidentifiedImageError as error:
        raise InputError(
            "The file is neither a PNG, JPEG, WebP, HEIC, AVIF, TIFF, BMP, GIF, PSD, KRA, ORA, PDF or SVG image "
            "nor a strokes file."
        ) from error
    except _DAMAGE as error:
        if is_lack_of_memory(error):
            raise
        if "MAX_TEXT" in str(error):
            raise InputError(f"The image has more than {_MOST_METADATA >> 20} MiB of metadata.") from error
        raise InputError("The image file is damaged or cut short.") from error


def pages_in(content: bytes) -> int:
    """A TIFF's pages. Any other file has one, and so has a damaged one: reading it will say why."""
    if content[:2] in (b"II", b"MM"):
        with suppress(*_DAMAGE, Image.DecompressionBombError), warnings.catch_warnings(action="ignore"):
            return getattr(Image.open(io.BytesIO(content), formats=["TIFF"]), "n_frames", 1)
    return 1


def _loaded(content: bytes, page: int) -> Image.Image:
    formats: tuple[str, ...] = FORMATS
    if content[4:8] == b"ftyp":
        import pi_heif

        pi_heif.register_heif_opener()
        formats += ("HEIF",)
    image = Image.open(io.BytesIO(content), formats=formats)
    if page > 1:
        image.seek(page - 1)
    if image.width * image.height > MOST_PIXELS:
        raise InputError(_TOO_LARGE)
    try:
        image.load()
    except OSError:
        if image.format != "JPEG":
            raise
        return _nearly_whole_jpeg(content)
    return image


def _nearly_whole_jpeg(content: bytes) -> Image.Image:
    """A JPEG whose end is missing, with its few lost rows filled from above. Raises OSError if more is lost.

    The decoder paints grey what it has no data for, which would pass for ink.
    """
    content = content.rstrip(b"\xff")
    image, *others = (Image.open(io.BytesIO(content + filler + _JPEG_END)) for filler in (b"", *_FILLERS))
    image.load()
    if image.info.get("progressive") and content.count(_JPEG_SCAN) > _SCANS_THAT_MATTER:
        return image
    # What was lost is what depends on the filler, and the grey that follows it.
    changed = [box[1] for other in others if (box := ImageChops.difference(image, other).getbbox())]
    grey = (np.atleast_3d(np.asarray(image.crop((image.width - 1, 0, *image.size)))) == 128).all((1, 2))
    whole = min([*changed, len(np.trim_zeros(~grey, "b"))])
    if whole < image.height:
        whole = max((whole + 1) // _JPEG_BLOCK * _JPEG_BLOCK - 1, 0)
    if not whole or image.height - whole > max(2 * _JPEG_BLOCK + 1, image.height // 50):
        raise OSError("Too much of the JPEG is missing.")
    if whole < image.height:
        above = image.crop((0, whole - 1, image.width, whole))
        image.paste(above.resize((image.width, image.height - whole)), (0, whole))
    return image
