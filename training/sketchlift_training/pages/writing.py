"""Words, in type and as a pen's strokes."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sketchlift.sketch.lines import trace

from ..dice import Rng, one_of

HEIGHT = 32
_LETTERS = np.array(list("eeeeetttaaaoooiiinnnssshhrrddllcumwfgypbvkjxqz"))


class Words(NamedTuple):
    """Letters are about HEIGHT pixels high. `coverage` is uint8, and `strokes` follow its middle."""

    coverage: np.ndarray
    strokes: list[np.ndarray]


@cache
def _fonts() -> list[ImageFont.FreeTypeFont]:
    """The system's, and those that come with matplotlib."""
    from matplotlib import font_manager, get_data_path

    own = [str(path) for path in Path(get_data_path()).glob("fonts/ttf/DejaVuSerif*.ttf") if "Display" not in path.name]
    return [ImageFont.truetype(path, HEIGHT) for path in sorted(font_manager.findSystemFonts() + own)]


def words(rng: Rng) -> Words:
    def word() -> str:
        text = "".join(rng.choice(_LETTERS, rng.integers(2, 8))) + rng.choice([""] * 9 + list(".,!?:"))
        return str(rng.integers(2100)) if rng.random() < 0.08 else text

    rows, most = one_of(rng, [1, 1, 1, 1, 2, 3, 4]), rng.integers(2, 5)
    text = "\n".join(" ".join(word() for _ in range(rng.integers(1, most))) for _ in range(rows))
    text = (text, text.upper(), text.title())[rng.integers(3)]
    image = Image.new("L", (20 * HEIGHT, 7 * HEIGHT))
    ImageDraw.Draw(image).multiline_text((8, 8), text, 255, _fonts()[rng.integers(len(_fonts()))])
    coverage = np.asarray(image.crop(image.getbbox()))
    side = max(coverage.shape)
    square = np.pad(coverage > 90, [(0, side - length) for length in coverage.shape])
    strokes = [(line + 1) * side / 2 for line in trace(square).split()] if square.sum() > 20 else []
    return Words(coverage, strokes)
