"""New drawings for the benchmarks, each saved small and large."""

import json
from pathlib import Path

import numpy as np

import sketchlift
from sketchlift.sketch.lines import Lines
from sketchlift.sketch.picture import inked
from sketchlift_training.drawing.labelled import from_a_shape
from sketchlift_training.drawing.subject import prepare
from sketchlift_training.shapes.families import procedural_shape

FAMILIES = ("chair", "airplane", "humanoid", "quadruped", "bird", "table", "lamp", "vessel", "vehicle")
POINTS = {"5 strokes": 200, "10k points": 10_000, "100k points": 100_000}
PIXELS = {"256 px": 256, "2.4 MP": 1550, "24 MP": 4900}


def write_drawings(folder: Path) -> dict[str, list[Path]]:
    """For each size, a subfolder's files: one drawing of each family."""
    rng = np.random.default_rng(99)
    for size in POINTS | PIXELS:
        (folder / size).mkdir()
    for family in FAMILIES:
        drawing = from_a_shape(prepare(procedural_shape(rng, family)), rng)
        assert drawing
        lengths = drawing.lines.travelled()[1]
        for size, count in POINTS.items():
            lines = drawing.lines.only(lengths >= np.sort(lengths)[-5:][0]) if size == "5 strokes" else drawing.lines
            strokes = _as_strokes(lines.resampled(lines.travelled()[1].sum() / count))
            (folder / size / f"{family}.json").write_text(json.dumps({"strokes": strokes.to_lists()}))
        for size, across in PIXELS.items():
            inked(_as_strokes(drawing.lines)).resize((across, across)).save(folder / size / f"{family}.jpg", quality=90)
    return {size: sorted((folder / size).iterdir()) for size in POINTS | PIXELS}


def _as_strokes(lines: Lines) -> sketchlift.Strokes:
    return sketchlift.Strokes(np.round(lines.points * [1000, -1000], 3), lines.counts)
