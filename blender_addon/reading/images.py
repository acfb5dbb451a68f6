"""Reading an image, and where a reference image shows it."""

from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ..link import errors
from ..steps import Routine

_MOST_PIXELS_ACROSS = 3072
_PIXELS_PER_STEP = 400_000
_MOST_FILE_BYTES = 32 << 20


def content(image: bpy.types.Image, as_shown: bool) -> Routine[bytes | np.ndarray]:
    """The stored file if the server can read that, which is far quicker, and otherwise the pixels.

    Blender ignores which way up a camera was held and the server does not, which matters if it must be `as_shown`.
    """
    width, height = image.size
    if not width or not height:
        raise errors.InputError(f"The image {image.name} cannot be read: its file is missing or damaged.")
    if stored := _stored(image):
        return _without_metadata(stored) if as_shown else stored
    values, linear = np.empty((height, width, image.channels), np.float32), image.is_float
    image.pixels.foreach_get(values.ravel())

    step = -(-max(width, height) // _MOST_PIXELS_ACROSS)
    rows, bands = max(_PIXELS_PER_STEP // width // step, 1) * step, []
    for band in np.split(values[: height // step * step, : width // step * step], range(rows, height, rows)):
        yield None
        band = np.nan_to_num(sum(band[y::step, x::step] for y in range(step) for x in range(step)) / step**2).clip(0, 1)
        if linear:
            band[..., :3] **= 1 / 2.2
        bands.append((band * 255 + 0.5).astype(np.uint8))
    pixels = np.concatenate(bands)[::-1]
    return pixels[..., 0] if pixels.shape[2] < 3 else pixels


def _stored(image: bpy.types.Image) -> bytes | None:
    if image.source != "FILE" or image.is_dirty or image.file_format not in ("JPEG", "PNG"):
        return None
    if image.packed_file:
        return image.packed_file.data if image.packed_file.size < _MOST_FILE_BYTES else None
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    return path.read_bytes() if path.is_file() and path.stat().st_size < _MOST_FILE_BYTES else None


def _without_metadata(stored: bytes) -> bytes:
    """A PNG or JPEG less its EXIF, XMP and text, any of which can say which way up it goes."""
    is_png, view = stored.startswith(b"\x89PNG"), memoryview(stored)
    at = 8 if is_png else 2
    kept = [view[:at]]
    while at < len(stored):
        if is_png:
            length = 12 + int.from_bytes(view[at : at + 4], "big")
            is_metadata = stored[at + 4 : at + 8] in (b"eXIf", b"tEXt", b"zTXt", b"iTXt")
        elif stored[at] != 0xFF or stored[at + 1 : at + 2] == b"\xda":  # The picture itself begins.
            break
        elif stored[at + 1 : at + 2] == b"\xff":  # Padding.
            length, is_metadata = 1, False
        else:
            length, is_metadata = 2 + int.from_bytes(view[at + 2 : at + 4], "big"), stored[at + 1 : at + 2] == b"\xe1"
        if not is_metadata:
            kept.append(view[at : at + length])
        at += length
    return b"".join([*kept, view[at:]])


def reference_to_world(empty: bpy.types.Object) -> np.ndarray:
    """The (4, 4) matrix from the sketch frame of a reference image."""
    extent = np.array(empty.data.size) / max(*empty.data.size, 1)
    middle = (np.array(empty.empty_image_offset) + 0.5) * extent
    matrix = np.array(empty.matrix_world @ Matrix.Scale(empty.empty_display_size, 4) @ Matrix.Translation((*middle, 0)))
    # A flat image's scale in depth is arbitrary, so the mesh takes the mean of the other two.
    normal = np.cross(matrix[:3, 0], matrix[:3, 1])
    if not normal.any():
        raise errors.InputError(f"{empty.name} is scaled to nothing.")
    matrix[:3, 2] = normal / np.linalg.norm(normal) ** 0.5 * (np.sign(normal @ matrix[:3, 2]) or 1)
    return matrix
