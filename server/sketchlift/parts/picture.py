"""Pictures of labelled ink."""

import colorsys

import numpy as np
from PIL import Image, ImageDraw

from ..sketch.picture import on_page


def colour(label: int) -> tuple[int, ...]:
    """Neighbouring numbers get distant hues, and -1 is grey."""
    rgb = colorsys.hsv_to_rgb((0.6 + label * 0.381966) % 1, 0.85, 0.82) if label >= 0 else (0.6, 0.6, 0.6)
    return tuple(round(255 * value) for value in rgb)


def dotted(points: np.ndarray, labels: np.ndarray, size: int = 192) -> Image.Image:
    image = Image.new("RGB", (size, size), "white")
    pen = ImageDraw.Draw(image)
    for point, label in zip(on_page(points, size), labels.tolist()):
        pen.ellipse([*point - size / 170, *point + size / 170], colour(label))
    return image
