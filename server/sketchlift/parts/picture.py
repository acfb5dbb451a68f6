"""Pictures of labelled ink."""

import colorsys

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..sketch.picture import fitted, on_page
from ..wire.data import Segmentation
from .names import part_names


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


def coloured(found: Segmentation, size: int = 640) -> Image.Image:
    """The ink with a colour for each part, a ring at each knot, and a key."""
    names, part_of = part_names(found.names)
    parts, owner = (
        part_of[found.point_units].astype(int),
        np.repeat(np.arange(len(found.lines.counts)), found.lines.counts),
    )
    image = Image.new("RGB", (2 * size + 300, 2 * size), "white")
    pen = ImageDraw.Draw(image)
    points, knots = (fitted(each, found.lines, 2 * size) for each in (found.lines.points, found.knot_points))
    for run in np.split(np.arange(len(points)), np.flatnonzero(np.diff(owner) | np.diff(parts)) + 1):
        # Each run goes on to the next point of its stroke, so that no gap shows where the colour changes.
        after = run[-1] + (run[-1] + 1 < len(owner) and owner[run[-1] + 1] == owner[run[-1]])
        pen.line(points[[*run, after]].ravel().tolist(), colour(parts[run[0]]), 8, "curve")
        pen.ellipse([*points[run[0]] - 4, *points[run[0]] + 4], colour(parts[run[0]]))
    for knot in knots:
        pen.ellipse([*knot - 17, *knot + 17], outline="black", width=5)
    font = ImageFont.load_default(40)
    pen.text((2 * size + 10, 50), found.category or "unknown", "black", font)
    for row, name in enumerate(names):
        pen.text((2 * size + 10, 115 + 48 * row), name, colour(row), font)
    return image.reduce(2)
