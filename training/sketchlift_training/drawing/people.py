"""Drawings by people. They have no true shape, but they teach the category and that the outline follows the ink."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage

from sketchlift.frames import FILL
from sketchlift.sketch.raster import mark, points_along
from sketchlift.views.network import MAP_SIZE
from sketchlift.wire.errors import InputError
from sketchlift.wire.vocabulary import CATEGORIES

from ..shapes.shape import centred
from .sample import Sample
from .targets import CHANNELS, MASK

_KINDS = {
    "bird": "duck owl penguin swan",
    "building": "house",
    "chair": "couch bench",
    "fish": "shark whale dolphin",
    "food": "pear",
    "gun": "rifle",
    "human": "angel yoga teddy_bear",
    "lamp": "floor_lamp",
    "plant": "tree cactus mushroom flower palm_tree house_plant",
    "quadruped": "pig dog cow horse sheep elephant giraffe camel bear lion crocodile rhinoceros zebra",
    "tool": "hammer sword axe knife",
    "vehicle": "car ambulance truck bus van pickup_truck",
    "vessel": "coffee_cup mug cup vase teapot wine_bottle wine_glass",
}
_CATEGORY_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()} | {c: c for c in CATEGORIES}
# What the ink encloses is nearly always solid in these. A chair's or a cup's enclosed space may be a hole.
_SOLID = ("airplane", "bird", "building", "fish", "food", "human", "plant", "quadruped", "vehicle")


@dataclass(frozen=True)
class Drawing:
    """`strokes` have y down."""

    strokes: list[np.ndarray]
    subject: str


def read_drawings(folder: Path) -> list[Drawing]:
    """The `train` rows of every .ndjson.gz file in the folder."""
    drawings = []
    for path in sorted(folder.glob("*.ndjson.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            rows = (row for row in map(json.loads, file) if row["split"] == "train")
            drawings += [Drawing([np.array(s, np.float32) for s in r["strokes"] if s], r["category"]) for r in rows]
    if not drawings:
        raise InputError(f"{folder} holds no .ndjson.gz file with train rows.")
    return drawings


def as_sample(drawing: Drawing, rng: np.random.Generator) -> Sample:
    points = np.concatenate(drawing.strokes)
    points = points_along(points, list(map(len, drawing.strokes)), max(np.ptp(points, axis=0).max(), 1e-6) / 600)
    points = centred(points @ (np.diag([rng.choice([-1, 1]), -1]) + rng.normal(0, 0.08, (2, 2))))
    points *= FILL / max(np.abs(points).max(), 1e-6)
    kind = _CATEGORY_OF.get(drawing.subject)

    line = mark(points, MAP_SIZE)
    enclosed = _filled(ndimage.maximum_filter(line, 3))
    # Beyond the ink with its gaps bridged there is nothing; between that and the enclosed area we cannot tell.
    possible = ndimage.minimum_filter(_filled(ndimage.maximum_filter(np.pad(line, 12), 19)), 15)[12:-12, 12:-12]
    solid = ndimage.minimum_filter(enclosed, 3) if kind in _SOLID else line
    maps = np.zeros((CHANNELS, MAP_SIZE, MAP_SIZE), np.float32)
    maps[MASK] = solid
    weight = (0.4 * solid + ~possible).astype(np.float32)
    ink, category = mark(points), CATEGORIES.index(kind) if kind else -1
    return Sample(ink, np.zeros_like(ink), -1, -1, maps, weight, category, np.nan, np.nan, np.nan)


def _filled(walls: np.ndarray) -> np.ndarray:
    regions = ndimage.label(~np.pad(walls, 1))[0]
    return regions[1:-1, 1:-1] != regions[0, 0]
