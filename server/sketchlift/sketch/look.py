"""The page network's look at a part of a picture."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from PIL import Image

from .network import PAGE_SIZE, STRIDE, Found, PageNet, features
from .regions import reached

_SURE, _POSSIBLE = 0.6, 0.25
_TINT, _FAINT = 0.08, 0.3
_MARKED, _SMOOTH = 0.45, 0.25  # Of the edge feature: a fifth of the picture's contrast, and a sixteenth.


@dataclass(frozen=True)
class Window:
    """A `box` (2, 2) of an image's pixels, seen as a raster of `size` columns and rows."""

    box: np.ndarray
    size: tuple[int, int]

    @classmethod
    def onto(cls, box: np.ndarray, longest: int) -> "Window":
        extent = np.ptp(box, axis=0)
        columns, rows = np.maximum(np.round(extent * longest / extent.max()), 1).astype(int).tolist()
        return cls(box, (columns, rows))

    @property
    def step(self) -> np.ndarray:
        return np.ptp(self.box, axis=0) / self.size

    def to_image(self, points: np.ndarray) -> np.ndarray:
        """Points are measured from a raster's corner, so a pixel's middle is at a half."""
        return self.box[0] + points * self.step

    def pixels_of(self, image: Image.Image, factor: int = 1) -> np.ndarray:
        """The image has been reduced by the `factor`. Past its edge, one in RGBA is transparent.

        Any other must hold the box.
        """
        box = self.box / factor
        if image.mode == "RGBA":  # Only the part is premultiplied, which Pillow would do to the whole.
            low, high = np.floor(box[0]).astype(int), np.ceil(box[1]).astype(int)
            part, box = image.crop((*low.tolist(), *high.tolist())).convert("RGBa"), box - low
            return np.asarray(self._resized(part, box).convert("RGBA"))
        return np.asarray(self._resized(image, box))

    def _resized(self, image: Image.Image, box: np.ndarray) -> Image.Image:
        method = Image.Resampling.BICUBIC if self.step.max() < 0.7 else Image.Resampling.HAMMING
        return image.resize(self.size, method, tuple(box.ravel().tolist()), reducing_gap=2)

    def seen_in(self, plane: np.ndarray, other: "Window", how: int = cv2.INTER_LINEAR) -> np.ndarray:
        """A bool or float32 plane of this window, as it lies in another."""
        scale = other.step / self.step
        matrix = np.column_stack([np.diag(scale), (other.box[0] - self.box[0]) / self.step + scale / 2 - 0.5])
        values = plane.view(np.uint8) * np.uint8(255) if plane.dtype == bool else plane
        warped = cv2.warpAffine(values, matrix, other.size, flags=how | cv2.WARP_INVERSE_MAP)
        return warped > 127 if plane.dtype == bool else warped


@dataclass(frozen=True)
class Look:
    """Rasters of one picture. It has edges at `marks`, lines of any strength at `faint`, and hue at `coloured`.

    It differs from its paper, with no edge at all, where it is `washed`. The rest are probabilities, as in `Found`.
    """

    marks: np.ndarray
    faint: np.ndarray
    coloured: np.ndarray
    washed: np.ndarray
    subject: np.ndarray
    solid: np.ndarray
    lines: np.ndarray

    @property
    def taken(self) -> np.ndarray:
        """The subjects, by hysteresis."""
        return reached(self.subject > _POSSIBLE, self.subject > _SURE)


@torch.inference_mode()
def look_at(picture: np.ndarray, network: PageNet, sensitivity: float = 0.5, twice: bool = False) -> Look:
    """`picture` is RGB. A higher `sensitivity` makes faint marks darker, and takes more of what is in doubt.

    If it is looked at `twice`, its mirror image gives a second opinion.
    """
    seen, shape = features(picture), np.array(picture.shape[:2])
    if (leaning := 8 * (sensitivity - 0.5)) > 0:
        seen = (seen * np.repeat([2**leaning, 2 ** (leaning / 2)], 3).astype(np.float32)).clip(-1, 1)
    room = np.maximum(-(-shape // STRIDE) * STRIDE, PAGE_SIZE)
    low = (room - shape) // 2
    inner = np.s_[low[0] : low[0] + shape[0], low[1] : low[1] + shape[1]]
    padded = np.zeros((*room, seen.shape[2]), np.float32)
    padded[inner] = seen
    shown = torch.from_numpy(padded)[None].to(network.head.weight.device)
    found = network(shown)
    if twice:
        found = Found(*((own + other.flip(3)) / 2 for own, other in zip(found, network(shown.flip(2)))))
    logits = (found.subject + leaning, found.solid, found.lines + leaning / 2)
    red, green, blue, away, ridges, edges = cv2.split(seen)
    coloured = np.maximum(np.abs(red - green), np.abs(green - blue)) > _TINT
    likely = (each[0, 0][inner].sigmoid().cpu().numpy() for each in logits)
    return Look(edges > _MARKED, ridges > _FAINT, coloured, (away > _FAINT) & (edges < _SMOOTH), *likely)
