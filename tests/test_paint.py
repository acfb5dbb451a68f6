"""Paint that no pen has gone over: its folds are found, its shadows are not, and a slim thing is no line."""

import numpy as np
import pytest
from helpers import apart, example, oval
from PIL import Image, ImageDraw

from sketchlift.sketch.normalise import normalise
from sketchlift.wire.data import Options, Strokes

CORNERS = np.array([(256, 60), (440, 140), (440, 360), (256, 452), (72, 360), (72, 140), (256, 225)])
SIDES = [(0, 1, 6, 5), (1, 2, 3, 6), (6, 3, 4, 5)]


def block(colour, shades):
    image = Image.new("RGB", (1024, 1024), "white")
    for side, shade in zip(SIDES, shades):
        fill = tuple(round(shade * channel) for channel in colour)
        ImageDraw.Draw(image).polygon((2 * CORNERS[list(side)]).ravel().tolist(), fill)
    return image.reduce(2)


@pytest.mark.parametrize("colour", [(240, 170, 90), (40, 60, 110)])
def test_the_folds_of_a_painted_block_are_found_in_light_paint_and_in_dark(colour):
    ink = normalise(block(colour, (1, 0.62, 0.8))).ink
    wanted = normalise(Strokes.from_lists([CORNERS[[*side, side[0]]] for side in SIDES])).ink
    assert np.mean(apart(wanted, ink) < 3) > 0.95 and np.mean(apart(ink, wanted) < 3) > 0.95


def cel_shaded_egg():
    x, y = np.meshgrid(*[np.arange(512) - 256] * 2) / np.array([200, 160])[:, None, None]
    light = 0.7 * np.sqrt((1 - x * x - y * y).clip(0)) - 0.5 * x - 0.5 * y
    colours = np.array([90, 190, 120]) * np.select([light > 0.7, light > 0.25], [1, 0.78], 0.55)[..., None]
    return np.where((np.hypot(x, y) < 1)[..., None], colours, 255).astype(np.uint8)


def test_a_high_sensitivity_takes_more_of_the_edges_in_paint():
    usual, eager = (normalise(cel_shaded_egg(), options=Options(sensitivity=each)).ink.sum() for each in (0.5, 1))
    assert eager > 1.1 * usual


def test_the_bands_of_cel_shading_are_not_taken_for_folds():
    ink = normalise(cel_shaded_egg()).ink
    outline = normalise(Strokes.from_lists([oval(0, 0, 200, 160)])).ink
    assert (apart(ink, outline) > 3).sum() < 0.1 * outline.sum()


def test_a_slim_painted_thing_has_an_outline_and_is_no_stroke_of_a_pen():
    image = Image.new("RGB", (512, 512), "white")
    pen = ImageDraw.Draw(image)
    pen.polygon([256, 20, 265, 50, 265, 390, 247, 390, 247, 50], (150, 165, 185))
    pen.polygon([256, 20, 265, 50, 265, 390, 256, 390], (105, 120, 145))
    pen.rectangle([216, 390, 296, 403], (190, 150, 50))
    pen.rectangle([250, 404, 262, 490], (120, 70, 40))
    sketch = normalise(image)
    assert sketch.cover.painted and np.ptp(np.flatnonzero(sketch.ink[150])) >= 6


def test_a_drawing_in_a_broad_coloured_pen_is_no_painting():
    image = Image.new("RGB", (512, 512), "white")
    for stroke in example("bear"):
        ImageDraw.Draw(image).line(stroke.ravel().tolist(), (220, 90, 40), 13, "curve")
    cover = normalise(image).cover
    assert not (cover and cover.painted)
