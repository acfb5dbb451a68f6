"""The same drawing becomes the same ink, however it was saved."""

import io
import json

import numpy as np
import pytest
from helpers import apart, drawn, example, oval
from PIL import Image, ImageDraw

from sketchlift.sketch.normalise import normalise
from sketchlift.wire.data import Strokes

MUG = example("mug")


def saved(image, format="PNG", **settings):
    image.save(content := io.BytesIO(), format, **settings)
    return content.getvalue()


def rotated_by_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(drawn(MUG).transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif)


def photographed():
    page = np.asarray(drawn([s + 150 for s in MUG], 4, "#444", size=(800, 900)), float)
    page *= np.linspace(0.45, 0.9, 800)[:, None] * [1, 0.95, 0.85]
    page[-25:] = 40
    return saved(Image.fromarray((page + np.random.default_rng(0).normal(0, 3, page.shape)).astype(np.uint8)), "JPEG")


WAYS = {
    "png": lambda: saved(drawn(MUG)),
    "jpeg": lambda: saved(drawn(MUG), "JPEG", quality=60),
    "cmyk": lambda: saved(drawn(MUG).convert("CMYK"), "JPEG"),
    "webp": lambda: saved(drawn(MUG), "WEBP"),
    "one bit": lambda: saved(drawn(MUG, mode="1"), "TIFF"),
    "palette": lambda: saved(drawn(MUG).convert("P"), "BMP"),
    "sixteen bit": lambda: saved(Image.fromarray(np.asarray(drawn(MUG, 3, 60, 255, "L"), np.uint16) * 257)),
    "transparent": lambda: saved(drawn(MUG, paper=(0, 0, 0, 0), mode="RGBA")),
    "white on transparent": lambda: saved(drawn(MUG, ink="white", paper=(0, 0, 0, 0), mode="RGBA")),
    "white on black": lambda: saved(drawn(MUG, ink="white", paper="black")),
    "yellow pencil": lambda: saved(drawn(MUG, ink="#f5e960")),
    "marker": lambda: saved(drawn(MUG, 13)),
    "hairline in a corner": lambda: saved(drawn(MUG, 1, size=(4000, 3000))),
    "exif": rotated_by_exif,
    "photo": photographed,
    "strokes with extras": lambda: json.dumps(
        {"title": "mug", "strokes": [[[x / 50 - 9, y / 50, 0.7] for x, y in stroke] for stroke in MUG[::-1]]}
    ).encode("utf-8-sig"),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_ink_is_the_same(way):
    wanted, found = normalise(Strokes.from_lists(MUG)).ink, normalise(WAYS[way]()).ink
    assert np.percentile(apart(found, wanted), 98) < 2.5
    assert np.percentile(apart(wanted, found), 98) < 2.5
    assert found.sum() < 1.4 * wanted.sum()


def test_a_filled_shape_becomes_its_outline():
    image = drawn([])
    ImageDraw.Draw(image).ellipse((100, 150, 400, 350), "navy")
    wanted, found = normalise(Strokes.from_lists([oval(0, 0, 150, 100)])).ink, normalise(saved(image)).ink
    assert apart(found, wanted).max() < 3 and apart(wanted, found).max() < 3


def test_an_images_frame_is_centred_with_its_longer_side_one_long():
    back = normalise(saved(drawn([oval(600, 100, 80)], size=(800, 400)))).to_sketch_frame
    assert back @ [0.9, 0, 0, 1] == pytest.approx([(680 - 400) / 800, (200 - 100) / 800, 0, 1], abs=0.003)


def test_a_side_drawing_is_brought_to_the_same_height_and_both_fit():
    sketch = normalise(Strokes.from_lists([oval(0, 0, 1, 2)]), Strokes.from_lists([oval(70, 9, 60, 20)]))
    front, side = (np.ptp(np.argwhere(ink), axis=0) for ink in (sketch.ink, sketch.side))
    assert front[0] == pytest.approx(side[0], abs=1)
    assert side[1] == pytest.approx(3 * side[0], abs=4)
