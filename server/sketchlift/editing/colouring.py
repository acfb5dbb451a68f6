"""The colour of new surface: what was drawn, or else what is usual where it joins the mesh."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image

from ..geometry.planes import depth_in, grown
from ..geometry.triangles import fragments
from ..sketch.images import read_image
from ..wire.colours import to_srgb
from ..wire.data import Mesh, Strokes
from ..wire.edited import NEW, Edited
from .paths import Path

_GREY = 12  # Of 255. A line whose channels differ by less is a pencil's.
_LIKE_PAPER = 50
_ATLAS = 256  # Pixels across the map of where a texture is in use.


def typical(mesh: Mesh, faces: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> int:
    """Which of some places, given as faces and (N, 3) shares of their corners, has the most usual colour among them."""
    if mesh.texture and mesh.uvs is not None:
        pixels = _pixels(mesh.texture)[::-1]
        uvs = np.einsum("nk,nkj->nj", shares, mesh.uvs[faces]) % 1
        colours = pixels[tuple((uvs[:, ::-1] * (np.array(pixels.shape[:2]) - 1e-3)).astype(int).T)][:, :3].astype(float)
    elif mesh.colours is not None:
        colours = np.einsum("nk,nkj->nj", shares, mesh.colours[mesh.faces[faces]])
    else:
        return int(weights.argmax())
    step = len(faces) // 200 + 1
    return int((np.abs(colours[:, None] - colours[::step]).sum(2) @ weights[::step]).argmin())


def drawn_colour(source: Strokes | Image.Image, paths: list[Path]) -> np.ndarray | None:
    """(3,) sRGB of the fill, or else of a coloured pen; None for a plain line."""
    if isinstance(source, Strokes):
        if not (paint := source.paint):
            return None
        if (filled := source.counts * (paint.fills[:, 0, 3] > 0)).any():
            return to_srgb(paint.fills[filled.argmax(), 0, :3])
        pen = to_srgb(np.median(paint.lines[:, :3], 0))
        return pen if np.ptp(pen) > _GREY else None
    size, scale = 256, np.diag([2.0, 2, 2, 1])
    page = Image.new("RGBA", (max(source.size),) * 2)
    page.paste(source, ((page.width - source.width) // 2, (page.height - source.height) // 2))
    pixels = np.asarray(page.resize((size, size), Image.Resampling.NEAREST))[::-1]
    shape = max((path.moved(scale).filled(size) for path in paths), key=np.count_nonzero)
    inside, outside = pixels[depth_in(shape) > 1.5], pixels[~shape & grown(shape, 41)]
    if not (len(inside) and len(outside)):
        return None
    fill = np.median(inside, 0)
    return fill[:3].astype(np.uint8) if np.abs(fill - np.median(outside, 0)).max() > _LIKE_PAPER and fill[3] else None


def painted(mesh: Edited, colour: np.ndarray, texture: bytes | None) -> Edited:
    """The new surface in one colour. In a texture it takes texels that nothing uses, if there are any."""
    new, colours = mesh.kinds == NEW, None if mesh.colours is None else mesh.colours.copy()
    if colours is not None:
        colours[np.setdiff1d(mesh.new_vertices, mesh.faces[~new])] = colour
    mesh = replace(mesh, colours=colours, colour=colour)
    if not texture or mesh.uvs is None or mesh.uvs.min() < 0 or mesh.uvs.max() > 1:
        return mesh
    x, y = np.ascontiguousarray(mesh.uvs[~new].T, np.float32) * _ATLAS - 0.5
    used = np.zeros((_ATLAS, _ATLAS), bool)
    used.ravel()[fragments(x, y, _ATLAS).pixel] = used[
        y.round().astype(int) % _ATLAS, x.round().astype(int) % _ATLAS
    ] = True
    room = cv2.distanceTransform(np.pad(~used, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
    pixels = _pixels(texture).copy()
    half = min(room.max() - 1.5, 6) / 2 / _ATLAS
    if half * min(pixels.shape[:2]) < 1.5:
        return mesh
    middle = (np.array(np.unravel_index(room.argmax(), room.shape))[::-1] + 0.5) / _ATLAS
    (left, low), (right, high) = ((middle + [[-half], [half]]) * pixels.shape[1::-1]).round().astype(int)
    pixels[::-1][low:high, left:right] = np.append(colour, 255)[: pixels.shape[2]]
    uvs, flat = mesh.uvs.copy(), mesh.shares[new][..., 1:]
    flat = flat - flat.mean((0, 1))
    uvs[new] = middle + flat * (half / 3 / np.abs(flat).max())
    swap = cv2.COLOR_RGB2BGR if pixels.shape[2] == 3 else cv2.COLOR_RGBA2BGRA
    return replace(mesh, uvs=uvs, texture=cv2.imencode(".png", cv2.cvtColor(pixels, swap))[1].tobytes())


@lru_cache(1)
def _pixels(texture: bytes) -> np.ndarray:
    image = read_image(texture)
    return np.asarray(image.convert("RGBA" if image.has_transparency_data else "RGB"))
