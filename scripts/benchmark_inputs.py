"""New drawings for the benchmarks, each saved small and large."""

import io
import json
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

import sketchlift
from sketchlift.sketch.decode import decode
from sketchlift.sketch.lines import Lines
from sketchlift.sketch.picture import inked

FAMILIES = ("chair", "airplane", "humanoid", "quadruped", "bird", "table", "lamp", "vessel", "vehicle")
POINTS = {"5 strokes": 200, "10k points": 10_000, "100k points": 100_000}
PIXELS = {"256 px": 256, "2.4 MP": 1550, "24 MP": 4900}


def write_drawings(folder: Path) -> dict[str, list[Path]]:
    """For each size, a subfolder's files: one drawing of each family."""
    # Imported here, since Blender's environment has no `train` extra.
    from sketchlift_training.drawing.labelled import from_a_shape
    from sketchlift_training.drawing.subject import prepare
    from sketchlift_training.shapes.families import procedural_shape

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


def write_paintings(folder: Path) -> dict[str, list[Path]]:
    """Likewise, three things in paint with no outline."""
    from sketchlift_training.drawing.subject import prepare
    from sketchlift_training.pages.figures import painted
    from sketchlift_training.shapes.families import procedural_shape

    rng = np.random.default_rng(99)
    for family in FAMILIES[::3]:
        paint = painted(prepare(procedural_shape(rng, family)), rng, inked_share=0).paint
        assert paint is not None
        on_white = Image.fromarray(paint[..., :3] + (255 - paint[..., 3:]))
        for size, across in PIXELS.items():
            on_white.resize((across, across)).save(folder / f"{family} {size}.jpg", quality=90)
    return {size: sorted(folder.glob(f"* {size}.jpg")) for size in PIXELS}


@cache
def four_of(path: Path) -> sketchlift.Strokes | bytes:
    """A page with the drawing on it four times, at half its size."""
    source, corners = decode(path.read_bytes()), np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
    if isinstance(source, sketchlift.Strokes):
        step = 1.5 * np.ptp(source.points, axis=0).max()
        return sketchlift.Strokes(np.concatenate(source.points + step * corners[:, None]), np.tile(source.counts, 4))
    page, small = Image.new(source.mode, source.size, "white"), source.resize([side * 2 // 5 for side in source.size])
    for corner in (corners * 0.5 + 0.05) * source.size:
        page.paste(small, tuple(corner.astype(int)))
    page.save(content := io.BytesIO(), "JPEG", quality=90)
    return content.getvalue()


def _as_strokes(lines: Lines) -> sketchlift.Strokes:
    return sketchlift.Strokes(np.round(lines.points * [1000, -1000], 3), lines.counts)


def edits_on(vertices: np.ndarray) -> dict[str, tuple[str, np.ndarray]]:
    """A mode and a stroke, y down, for each kind of edit at the top right of a mesh that is seen from +z."""
    size, turns = np.ptp(vertices[:, :2], axis=0).max(), np.linspace(0, 2 * np.pi, 80)[:, None]
    corner = vertices[(vertices[:, :2] @ [0.6, 0.8]).argmax(), :2]
    out, along = 0.1 * size * np.array([[0.6, 0.8], [0.8, -0.6]])
    strokes = {
        "add a horn": ("add", np.array([-0.4 * along - 0.3 * out, 2.5 * out, 0.4 * along - 0.3 * out])),
        "cut a hole": ("cut", 0.3 * (np.cos(turns) * out + np.sin(turns) * along) - 0.6 * out),
        "slice": ("cut", np.array([-4 * along - 0.5 * out, 4 * along - 0.5 * out])),
        "reshape": ("reshape", 0.6 * along * np.cos(turns / 2) + out * (np.sin(turns / 2) - 0.35)),
    }
    return {name: (mode, (corner + stroke) * [1, -1]) for name, (mode, stroke) in strokes.items()}
