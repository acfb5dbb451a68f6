"""Scoring one reconstruction."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from sketchlift.asset.preview import picture
from sketchlift.pipeline import lift
from sketchlift.sketch.normalise import normalise
from sketchlift.wire.data import Options
from sketchlift.wire.errors import InputError

from .cases import Case
from .metrics import NO_FIT, UNSOUND, WORST, against_ink, against_truth, in_drawn_view, parts_right, soundness

_TILE = 128


def score_mesh(
    load: Callable[[], Case], options: Options, weights: Path | None
) -> tuple[str, dict[str, float], Callable[[], Image.Image]]:
    """The category, the figures, and a way to picture the drawing beside its mesh."""
    case = load()
    strip = Image.new("RGB", (5 * _TILE, _TILE), "white")
    strip.paste(Image.fromarray(case.drawing).resize((_TILE, _TILE), Image.Resampling.LANCZOS))
    try:
        result = lift(normalise(case.drawing, case.others, options, weights), options, weights)
    except InputError as error:
        tqdm.write(f"A case gets the worst score: {error}", sys.stderr)
        return case.category, (WORST if case.truth else {}) | NO_FIT | UNSOUND, lambda: strip

    def pictured() -> Image.Image:
        strip.paste(picture(result.mesh, size=_TILE), (_TILE, 0))
        return strip

    mesh, ink, distances = result.mesh, np.flipud(case.drawing) < 128, {}
    if case.truth:
        distances = against_truth(mesh, case.truth) | in_drawn_view(mesh, case.truth, ink)
        distances["parts"] = parts_right(result, case.truth, case.parts)
    return case.category, distances | against_ink(mesh, ink) | soundness(mesh), pictured
