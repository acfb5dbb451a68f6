"""What an image would look like with nothing drawn on it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from ..geometry.planes import averaged, closed, greatest, grown, shrunk
from .regions import enclosed

_SIZE = 512
_PAINT = 42  # Of 255. What is this much darker than the paper all round it is paint.


@dataclass(frozen=True)
class Paper:
    """That of an image's `box`. `backing` goes behind transparency. Lines are light on `dark` paper.

    Under rulings or guides, `inked` has a bool raster of what is the subject's, and the (2, 2) box that it spans.
    """

    image: Image.Image
    box: tuple[int, int, int, int]
    backing: int
    dark: bool
    inked: tuple[np.ndarray, np.ndarray] | None = None

    @cached_property
    def values(self) -> np.ndarray:
        """Small (channels, rows, columns) float32, shadows included, and inverted if it is dark."""
        step = -(-max(self.box[2] - self.box[0], self.box[3] - self.box[1]) // _SIZE)
        picture = flattened(np.asarray(self.image.reduce(step, self.box)), self.backing)
        return np.stack([_bare(plane.astype(np.float32)) for plane in cv2.split(~picture if self.dark else picture)])


def flattened(pixels: np.ndarray, backing: int) -> np.ndarray:
    """Grey, RGB or RGBA pixels as RGB."""
    if pixels.ndim == 2:
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    if pixels.shape[2] == 3:
        return pixels
    page = Image.new("RGB", (pixels.shape[1], len(pixels)), (backing,) * 3)
    page.paste(drawn := Image.fromarray(pixels), mask=drawn)
    return np.asarray(page)


def backing_for(pixels: np.ndarray) -> int:
    """What to put behind transparency: white, unless the edge of what is drawn would be lost on it."""
    if pixels.shape[2:] != (4,):
        return 255
    drawn = pixels[..., 3] > 0.3 * pixels[..., 3].max()
    pale = pixels[drawn & ~shrunk(drawn, 3), :3].min(1, initial=255) > 200
    if not len(pale) or pale.mean() < 0.3 or is_sheet(pixels):
        return 255
    return 0 if pixels[drawn, :3].min() > 200 else 150


def is_sheet(pixels: np.ndarray) -> bool:
    """Whether what is opaque in RGBA pixels is only a sheet of paper: a light rectangle with something drawn on it."""
    opaque = pixels[..., 3] > 127
    if opaque.all() or not opaque.any():
        return bool(opaque.all())
    whole = enclosed(opaque, 1, 1)
    rim = pixels[whole & ~shrunk(np.pad(whole, 1), 3)[1:-1, 1:-1], :3]
    square = whole.sum() > 0.95 * whole.any(0).sum() * whole.any(1).sum()
    return bool(square and np.median(rim) > 200 > pixels[opaque, :3].min())


def is_dark(picture: np.ndarray) -> bool:
    """Dark paper is told by the RGB page's edge; it must also have something lighter on it."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    edge, paper = np.median(rim_of(grey)), np.median(grey[::6, ::6])
    paper = edge if abs(edge - paper) < 60 or edge > paper else paper
    return bool(paper < 150 and grey.max() - paper > 1.5 * (paper - grey.min()))


def away_from(picture: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """How far each pixel of a grey or RGB picture is from the (3,) colour, in the channel where that is furthest."""
    return greatest(cv2.absdiff(picture, np.append(colour, 0.0)))


def rim_of(picture: np.ndarray) -> np.ndarray:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def _bare(channel: np.ndarray) -> np.ndarray:
    """A page made on a computer has one colour around the drawing. A photo's is what is left with thin marks gone."""
    from skimage.morphology import reconstruction

    level = np.median(edge := rim_of(channel))
    if np.mean(np.abs(edge - level) <= 2) > 0.7 and level >= np.median(channel[::3, ::3]) - 2:
        return np.full_like(channel, level)
    reach = max(channel.shape) // 16 | 1
    bare = closed(np.maximum(averaged(channel, 3), channel - 6), reach)
    # A dark area with paper all around it is paint. Shadows reach in from the border.
    coarse = bare[::8, ::8]
    flood = np.pad(np.full_like(coarse, 255)[1:-1, 1:-1], 1) if min(coarse.shape) > 2 else coarse
    depth = reconstruction(np.maximum(flood, coarse), coarse, "erosion") - coarse
    depth = np.kron(grown(coarse + depth, 3) * grown(depth > _PAINT, 3), np.ones((8, 8)))
    return np.maximum(bare, depth[: len(bare), : bare.shape[1]]).astype(np.float32)
