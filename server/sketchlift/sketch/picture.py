"""Pictures of lines."""

import numpy as np
from PIL import Image, ImageDraw

from ..geometry.frames import FILL
from ..geometry.vectors import corners
from ..wire.data import Strokes


def on_page(points: np.ndarray, size: int) -> np.ndarray:
    """Canvas points as a picture's pixels."""
    return (points * [1, -1] + 1) * size / 2


def fitted(points: np.ndarray, strokes: Strokes, size: int) -> np.ndarray:
    """Points in the strokes' frame as the pixels of a picture that the strokes fill."""
    low, high = corners(strokes.points)
    return (points - (low + high) / 2) * (size * FILL / (high - low).max()) + size / 2


def inked(strokes: Strokes, size: int = 512) -> Image.Image:
    """Black lines that fill a white square."""
    points = fitted(strokes.points, strokes, 3 * size)
    image = Image.new("L", (3 * size, 3 * size), "white")
    pen, radius = ImageDraw.Draw(image), max(size // 128, 2)
    for line in strokes.by_stroke(points):
        pen.line(line.ravel().tolist(), "black", 2 * radius, "curve")
        pen.ellipse([*line[0] - radius, *line[0] + radius], "black")
    return image.reduce(3)
