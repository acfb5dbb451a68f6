"""The tracer: a network that finds, in a painting, the lines that a drawing of the same thing would have."""

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..networks.blocks import UNet, conv
from .look import Window

_SIZE, _STRIDE = 256, 16
_FEATURES = 8
_EAGERNESS = 1.5  # A line that is missed misleads the view network more than one that is false.
_LOGARITHM = np.log((np.arange(256) / 255 + 0.06) / 1.06).astype(np.float32)


def features(picture: np.ndarray) -> np.ndarray:
    """(R, C, 8) float32 for an RGB picture. They are of its logarithm, where a shadow is one step on any colour.

    They are its lightness; that one's slopes, both for strong steps and for faint; its ridges; and the hue's slopes.
    """
    planes = cv2.LUT(picture, _LOGARITHM)
    light = cv2.transform(planes, np.full((1, 3), 1 / 3))
    hue = cv2.transform(planes, np.array([[0.7, -0.7, 0], [0.4, 0.4, -0.8]]))
    slopes = [cv2.Sobel(light, -1, *order, ksize=1) for order in ((1, 0), (0, 1))]
    turns = [cv2.magnitude(*cv2.split(cv2.Sobel(hue, -1, *order, ksize=1))) for order in ((1, 0), (0, 1))]
    steps = [gain * slope for gain in (2, 12) for slope in slopes]
    return np.tanh(cv2.merge([light / 2, *steps, 6 * cv2.Laplacian(light, -1), *(3 * turn for turn in turns)]))


class Tracer(UNet):
    """It tells the edges of a shape from those of its shadows, highlights and patterns."""

    stage = "tracer"

    def __init__(self, width: int = 16, depth: int = 1) -> None:
        super().__init__(conv(4 * _FEATURES, width, 1), [width * k for k in (1, 2, 3, 4)], width=width, depth=depth)
        self.head = nn.Conv2d(width, 4, 1)

    def forward(self, seen: Tensor) -> Tensor:
        """(B, R, C, 8) features, whose sides are multiples of _STRIDE, to (B, 1, R, C) logits."""
        cells = seen.unflatten(2, (-1, 2)).unflatten(1, (-1, 2)).transpose(2, 3).flatten(3).permute(0, 3, 1, 2)
        return F.pixel_shuffle(self.head(self.through(cells)), 2) - 3


@torch.inference_mode()
def lines_in(picture: np.ndarray, tracer: Tracer, strictness: float = 1) -> np.ndarray:
    """The probability of a line at each pixel of an RGB picture that its subject fills, by a look from each way.

    The odds are divided by the `strictness`.
    """
    columns, rows = Window.onto(np.array([(0, 0), picture.shape[1::-1]]), _SIZE).size
    small = cv2.resize(picture, (columns, rows), interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(small, 0, -rows % _STRIDE, 0, -columns % _STRIDE, cv2.BORDER_REPLICATE)
    seen = torch.from_numpy(np.stack([features(padded), features(cv2.flip(padded, 1))]))
    own, mirrored = tracer(seen.to(tracer.head.weight.device))[:, 0].cpu()
    logits = (own + mirrored.flip(1))[:rows, :columns] / 2 + float(np.log(_EAGERNESS / strictness))
    return cv2.resize(logits.sigmoid().numpy(), picture.shape[1::-1])
