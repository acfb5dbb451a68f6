"""A drawing's own colours, on the canvas."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from ..geometry.planes import blurred, grown, resized, spread
from ..wire.data import Strokes
from .brush import painted
from .paper import Paper, flattened

_GRAIN = (200, 228)  # In a photo, what is this bright against paper of 255 fades into the paper.
_PAINT = 0.8  # Where one channel is this much darker than another, against the tint, it is not bare paper.
_LIKE_PAPER = 12  # Of 255.
_MOSTLY = 0.6


@dataclass(frozen=True)
class Artwork:
    """Strokes, or an image and its `paper`. The canvas lies at `centre` in its sketch frame, with the unit `scale`.

    If its lines have been warped, (2, R, C) `slips` lead from each place on the canvas to where its paint was put.
    """

    source: Strokes | Image.Image
    paper: Paper | None
    centre: np.ndarray
    scale: float
    slips: np.ndarray | None = None

    @property
    def pixel(self) -> float:
        """The width on the canvas of one of an image's own pixels, or 0 for strokes."""
        return 0 if isinstance(self.source, Strokes) else 1 / (self.scale * max(self.source.size))

    def picture(self, size: int, subject: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(size, size, 3) sRGB with rows running upward, and the (3,) colour that the background has there.

        `subject` is a square bool raster of where the thing is. Where that is bare paper, it comes out white.
        """
        picture, background = self._as_painted(size, subject)
        if self.slips is not None:
            slips = np.stack([resized(each, size) for each in self.slips]) * (size / 2)
            x, y = np.indices((size, size), np.float32)[::-1] + slips
            picture = cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return picture, background

    def _as_painted(self, size: int, subject: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        white = np.full(3, 255, np.uint8)
        if isinstance(self.source, Strokes) or self.paper is None:
            assert isinstance(self.source, Strokes)
            return painted(self.source, self.centre, self.scale, size), white
        paper, longest = self.paper, max(self.source.size)
        middle = self.centre * [longest, -longest] + np.array(self.source.size) / 2
        window = middle + np.array([[-1], [1]]) * self.scale * longest

        picture = flattened(_cut_out(self.source, window, size), paper.backing)
        if paper.inked:
            lines, box = paper.inked
            kept = _warped(
                lines.view(np.uint8),
                (window - box[0]) / np.ptp(box, axis=0) * lines.shape[::-1],
                size,
                cv2.INTER_NEAREST,
            )
            cleaned = _without_paper(picture, _light_on(paper, window, size), paper.dark)
            return np.where(kept[..., None], cleaned, white), white
        if paper.values.min((1, 2)).tolist() != paper.values.max((1, 2)).tolist():
            return _without_paper(picture, _light_on(paper, window, size), paper.dark), white
        level = np.resize(paper.values[:, 0, 0], 3)
        background = (255 - level if paper.dark else level).astype(np.uint8)
        inside = cv2.resize(picture, subject.shape, interpolation=cv2.INTER_NEAREST)[subject].astype(int)
        bare = (np.abs(inside - background).max(1, initial=0) < _LIKE_PAPER).sum() > _MOSTLY * len(inside)
        if bare and (background != white).any():
            return _without_paper(picture, np.full_like(picture, level), paper.dark), white
        return picture, background


def _cut_out(image: Image.Image, window: np.ndarray, size: int) -> np.ndarray:
    """The square between two corners, which may reach past the image's edge, upside down and not premultiplied."""
    low, high = np.floor(window[0]).clip(0).astype(int), np.minimum(np.ceil(window[1]), image.size).astype(int)
    step = max(int((window[1, 0] - window[0, 0]) / size), 1)
    part = np.asarray(image.reduce(step, (*low.tolist(), *high.tolist())))
    return _warped(part, (window - low) / step, size, cv2.INTER_LINEAR)


def _warped(pixels: np.ndarray, window: np.ndarray, size: int, method: int) -> np.ndarray:
    (left, top), (right, bottom) = window
    across, down = (right - left) / size, (bottom - top) / size
    matrix = np.array([[across, 0, left + across / 2 - 0.5], [0, -down, bottom - down / 2 - 0.5]])
    flags = method | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, matrix, (size, size), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _light_on(paper: Paper, window: np.ndarray, size: int) -> np.ndarray:
    """A photo's bare paper. It keeps one tint, since pale paint that was taken for paper would otherwise be lost."""
    tint = np.median(paper.values[:, ::4, ::4], (1, 2)).clip(1).astype(np.float32)
    against = paper.values / tint[:, None, None]
    light = against.max(0)
    bare = ~grown(against.min(0) < _PAINT * light, 7)
    light = np.where(bare, light, blurred(spread(light, bare), 4))
    origin, extent = np.array(paper.box[:2]), np.subtract(paper.box[2:], paper.box[:2])
    lit = (light[..., None] * np.resize(tint, 3)).clip(1, 255).astype(np.uint8)
    return _warped(lit, (window - origin) / extent * light.shape[::-1], size, cv2.INTER_LINEAR)


def _without_paper(picture: np.ndarray, paper: np.ndarray, dark: bool) -> np.ndarray:
    """Light lines on dark paper come out as dark lines, of the same hue, on white."""
    cleaned = cv2.divide(255 - picture if dark else picture, paper, scale=255)
    lightness: np.ndarray = np.minimum.reduce(cv2.split(cleaned))
    grain = np.interp(np.arange(256), _GRAIN, (0, 1)).astype(np.float32)[lightness]
    cleaned = cv2.blendLinear(cleaned, np.full_like(cleaned, 255), 1 - grain, grain)
    if not dark:
        return cleaned
    hue, light, strength = cv2.split(cv2.cvtColor(255 - cleaned, cv2.COLOR_RGB2HLS))
    return cv2.cvtColor(cv2.merge([hue, 255 - light, strength]), cv2.COLOR_HLS2RGB)
