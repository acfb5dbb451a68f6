"""Makes the pictures in docs/images from the shipped weights. Its one argument is a folder of people's drawings."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

import sketchlift
from sketchlift.asset.preview import picture
from sketchlift.parts.picture import coloured
from sketchlift.sketch.normalise import normalise
from sketchlift.sketch.picture import inked
from sketchlift_training.drawing.people import read_drawings
from sketchlift_training.drawing.sample import STYLES, synthesise
from sketchlift_training.drawing.subject import prepare
from sketchlift_training.report import tiled
from sketchlift_training.shapes.families import FAMILIES, procedural_shape

ROOT = Path(__file__).parents[1]
TILE = 200
FAILURES = [("chair", 44), ("chair", 7), ("coffee_cup", 69), ("couch", 0), ("teapot", 0)]


def results() -> Image.Image:
    """For each example a column: the drawing, then its upright mesh from two sides."""
    columns = []
    for name in ("chair.png", "airplane.json", "duck.png", "bear.json", "mug.json"):
        path = ROOT / "examples" / name
        sketch, mesh = normalise(path.read_bytes()), sketchlift.reconstruct(path).mesh
        views = [picture(mesh, (viewpoint,), TILE) for viewpoint in ((35, 20), (-120, 22))]
        columns.append([inked(sketch.as_strokes(sketch.lines), TILE), *views])
    return tiled([tile for row in zip(*columns) for tile in row], len(columns))


def failures(folder: Path) -> Image.Image:
    """For each drawing by a person a column: the drawing, then its mesh from the front and from one side."""
    drawings, columns = read_drawings(folder, "dev"), []
    for subject, number in FAILURES:
        strokes = sketchlift.Strokes.from_lists([d for d in drawings if d.subject == subject][number].strokes)
        mesh = sketchlift.reconstruct(strokes, frame="sketch").mesh
        columns.append([inked(strokes, TILE), *(picture(mesh, (at,), TILE) for at in ((0, 0), (60, 20)))])
    return tiled([tile for row in zip(*columns) for tile in row], len(columns))


def synthetic() -> Image.Image:
    """For each family a column: clean, rough, then five doodles."""
    rng, tiles = np.random.default_rng(0), []
    for style in (*STYLES, *STYLES[-1:] * 4):
        for family in FAMILIES:
            ink = synthesise(prepare(procedural_shape(rng, family)), rng, style).ink
            tiles.append(Image.fromarray(~ink[::-1]).convert("L").reduce(2).point(lambda grey: 2 * grey - 255))
    return tiled(tiles, len(FAMILIES))


def variants(folder: Path) -> Image.Image:
    """For each drawing by a person a row: its parts and knots, then five variants."""
    drawings, tiles = read_drawings(folder, "dev"), []
    for subject in ("teddy_bear", "dog", "duck", "chair", "airplane", "coffee_cup"):
        strokes = sketchlift.Strokes.from_lists([d for d in drawings if d.subject == subject][-1].strokes)
        parts = coloured(sketchlift.segment(strokes))
        tiles.append(parts.crop((0, 0, parts.height, parts.height)).resize((TILE, TILE), Image.Resampling.LANCZOS))
        tiles += [inked(variant, TILE) for variant in sketchlift.vary(strokes, count=5, seed=1)]
    return tiled(tiles, 6)


if __name__ == "__main__":
    people = Path(sys.argv[1])
    pictures = {
        "results": results(),
        "synthetic": synthetic(),
        "variants": variants(people),
        "failures": failures(people),
    }
    for title, image in pictures.items():
        image.quantize(128, dither=Image.Dither.NONE).save(ROOT / "docs" / "images" / f"{title}.png", optimize=True)
