"""Drawings by people. They teach the category, that the outline follows the ink, and for some the depth."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sketchlift.geometry.frames import FILL
from sketchlift.geometry.planes import grown
from sketchlift.geometry.raster import INK_SIZE
from sketchlift.sketch.lines import Lines
from sketchlift.sketch.regions import enclosed, rooms
from sketchlift.views.maps import CHANNELS, Maps
from sketchlift.views.network import MAP_SIZE, NO_SHADES
from sketchlift.wire.errors import InputError
from sketchlift.wire.vocabulary import CATEGORIES

from ..shapes.shape import centred
from .lifting import lift_airplane, lift_chair
from .sample import HINTED, Sample

_KINDS = {
    "bird": "duck owl penguin swan",
    "building": "house",
    "chair": "couch bench",
    "fish": "shark whale dolphin",
    "food": "pear ice_cream donut",
    "furniture": "bed dresser",
    "creature": "frog octopus snail snake dragon monkey kangaroo mermaid",
    "gun": "rifle",
    "human": "angel yoga teddy_bear",
    "lamp": "floor_lamp",
    "plant": "tree cactus mushroom flower palm_tree house_plant",
    "quadruped": "pig dog cow horse sheep elephant giraffe camel rabbit panda cat bear lion crocodile rhinoceros zebra",
    "tool": "hammer sword axe knife",
    "vehicle": "car ambulance truck bus van pickup_truck",
    "vessel": "coffee_cup mug cup vase teapot wine_bottle wine_glass",
}
_CATEGORY_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()} | {c: c for c in CATEGORIES}
# What the ink encloses is nearly always solid in these. A chair's or a cup's enclosed space may be a hole.
_SOLID = ("airplane", "bird", "building", "fish", "human", "plant", "quadruped", "vehicle")
_LIFTS = {"airplane": lift_airplane, "chair": lift_chair}


@dataclass(frozen=True)
class Doodle:
    """`strokes` have y down. `parts` has a name for each point of each stroke, if the drawing is labelled."""

    strokes: list[np.ndarray]
    parts: list[list[str]] | None
    subject: str

    @property
    def category(self) -> str | None:
        return _CATEGORY_OF.get(self.subject)


def read_drawings(folder: Path, split: str) -> list[Doodle]:
    """The rows in `split` of every .ndjson.gz file in the folder."""
    drawings = []
    for path in sorted(folder.glob("*.ndjson.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for row in map(json.loads, file):
                if row["split"] == split:
                    parts = [names for names in row["parts"] if names] if "parts" in row else None
                    strokes = [np.array(stroke, np.float32) for stroke in row["strokes"] if stroke]
                    drawings.append(Doodle(strokes, parts, row["category"]))
    if not drawings:
        raise InputError(f"{folder} holds no .ndjson.gz file with {split} rows.")
    return drawings


def jostled(drawing: Doodle, rng: np.random.Generator) -> list[np.ndarray]:
    """The strokes on the canvas, a little stretched and sheared, and perhaps mirrored."""
    points = np.concatenate(drawing.strokes) @ (np.diag([rng.choice([-1, 1]), -1]) + rng.normal(0, 0.08, (2, 2)))
    points = centred(points)
    points *= FILL / max(np.abs(points).max(), 1e-6)
    return np.split(points, np.cumsum([len(stroke) for stroke in drawing.strokes])[:-1])


def as_sample(drawing: Doodle, rng: np.random.Generator) -> Sample:
    strokes = jostled(drawing, rng)

    def raster(chosen: list[np.ndarray], size: int = MAP_SIZE) -> np.ndarray:
        if not chosen:
            return np.zeros((size, size), bool)
        return Lines(np.concatenate(chosen), np.array([len(stroke) for stroke in chosen])).raster(size)

    def strokes_of(*names: str) -> list[np.ndarray]:
        return [stroke for stroke, part in zip(strokes, drawing.parts or []) if part[0] in names]

    def of_parts(*names: str) -> np.ndarray:
        return raster(strokes_of(*names))

    line = raster(strokes)
    # Beyond the ink with even wide gaps bridged there is nothing; between that and the enclosed area we cannot tell.
    empty = ~enclosed(line, 45, 41)
    ground = raster(_ground(strokes) if drawing.category in ("building", "plant") else [])
    solid = enclosed(line | ground, 3, 3) if drawing.category in _SOLID else line
    weight = empty.astype(np.float32)
    if drawing.parts and drawing.category in ("chair", "vessel"):
        body = enclosed(of_parts("seat", "body"), 9, 9)
        solid = solid | body
        if 0 < len(strokes_of("back")) <= 3:  # More strokes than that are slats or rungs, with air between.
            solid |= enclosed(of_parts("back") | body, 9, 9)
        if body.any():
            weight[(np.cumsum(body.any(1)) == 0)[:, None] & ~grown(enclosed(line, 3, 3), 5)] = 1  # Between the legs.
        weight[_holes(line, of_parts("leg", "handle"), of_parts("seat", "body")) & ~grown(solid, 5)] = 1.5
    maps = np.zeros((CHANNELS, MAP_SIZE, MAP_SIZE), np.float32)
    Maps.split(maps).mask[0] = solid
    if drawing.parts and (lift := _LIFTS.get(drawing.subject)):
        lift(
            Maps.split(maps),
            {name: (of_parts(name), strokes_of(name)) for name in ("body", "wing", "seat", "back", "leg")},
        )
    ink, category = raster(strokes, INK_SIZE), CATEGORIES.index(drawing.category) if drawing.category else -1
    weight[solid] = 0.6
    if drawing.category in _SOLID and rng.random() < 0.3:
        ink = _opened(ink, rng)
    hint = category if rng.random() < HINTED else -1
    return Sample(ink, np.zeros_like(ink), NO_SHADES, hint, -1, maps, weight, category, np.nan, np.nan, np.nan)


def _ground(strokes: list[np.ndarray]) -> list[np.ndarray]:
    """A line that joins the ends which stand on the ground, where a trunk or a wall is often left open."""
    ends = np.concatenate([stroke[[0, -1]] for stroke in strokes])
    low = ends[ends[:, 1] < min(stroke[:, 1].min() for stroke in strokes) + 0.2]
    return [low[np.argsort(low[:, 0])]] if len(low) > 1 else []


def _opened(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With a gap in the outline, which must not empty the shape."""
    cells = np.argwhere(ink)
    gone = cells[np.hypot(*(cells - cells[rng.integers(len(cells))]).T) < rng.uniform(8, 30)]
    ink = ink.copy()
    ink[tuple(gone.T)] = False
    return ink


def _holes(line: np.ndarray, frame: np.ndarray, body: np.ndarray) -> np.ndarray:
    """Areas between a handle or legs and a good stretch of the body. A handle's own inside barely meets the body."""
    regions, sizes = rooms(grown(line, 3))
    by_frame, by_body = (np.bincount(regions[grown(m, 5)], minlength=len(sizes)) for m in (frame, body))
    chosen = (by_frame > 0.5 * by_body) & (by_body > 0.17 * by_frame)
    chosen[0] = False
    return chosen[regions]
