"""The artist's word, on the canvas: fills, marked strokes, the surface of each layer, and the perspective.

Rasters are (INK_SIZE, INK_SIZE), with rows running upward.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.frames import to_pixels
from ..geometry.planes import grown, labelled, shrunk
from ..geometry.raster import INK_SIZE
from ..wire.vocabulary import CHOICES
from .lines import Lines
from .meanings import BUMP, HOLE, LINE, RECESS
from .normalise import Sketch
from .regions import rooms

_OPAQUE = 0.5
_FRACTION = 4  # Bits of a pixel in OpenCV's coordinates.
_MOSTLY = 0.9


@dataclass(frozen=True)
class Mark:
    """The bool raster of the `area` within a closed stroke, and whether it is a HOLE, a RECESS or a BUMP."""

    meaning: int
    area: np.ndarray


def filled_of(sketch: Sketch) -> tuple[np.ndarray, np.ndarray] | None:
    """Rasters of what fills cover, and of the gaps that they close round. None if there are no fills.

    A gap that has something drawn in it, such as a face, is only left unpainted.
    """
    if not len(fills := _fills(sketch)):
        return None
    solid = _area(sketch, fills)
    gaps, sizes = rooms(solid)
    gaps = gaps * shrunk(gaps > 0, 3)
    inner = shrunk(gaps > 0, 7)
    islands = labelled(grown(sketch.ink, 3), 8)[0]
    # The pen's line strays from a fill's edge, but a mark lies almost wholly clear of it.
    loose = np.bincount(islands[sketch.ink], inner[sketch.ink], islands.max() + 1) > _MOSTLY * np.bincount(
        islands[sketch.ink], minlength=islands.max() + 1
    )
    drawn_in = np.bincount(gaps[loose[islands]], minlength=len(sizes)) > 0
    return solid, (gaps > 0) & ~drawn_in[gaps] & ~grown(sketch.ink, 3)


def marks_of(sketch: Sketch) -> list[Mark]:
    """Lowest first. As in Grease Pencil, a fill that lies over a hole covers it."""
    if sketch.given is None or (meanings := sketch.given.meanings) is None:
        return []
    marks, fills = [], _fills(sketch)
    for stroke in np.flatnonzero(np.isin(meanings, (HOLE, RECESS, BUMP)) & (sketch.given.counts > 2)):
        area = _area(sketch, np.array([stroke]))
        if meanings[stroke] == HOLE:
            area &= ~_area(sketch, fills[fills > stroke])
        marks += [Mark(int(meanings[stroke]), area)] * bool(area.any())
    return marks


def layers_of(sketch: Sketch, surface: str) -> list[tuple[str, Lines]]:
    """The sketch's lines by the surface that they are to have. Those that name none have this `surface`."""
    if sketch.given is None or sketch.stray is None or sketch.given.surfaces is None:
        return [(surface, sketch.lines)]
    numbers, words = sketch.given.surfaces[(sketch.given.counts > 0) & ~sketch.stray], CHOICES["surface"]
    numbers = np.where(numbers == 0, words.index(surface), numbers)
    return [(words[number], sketch.lines.only(numbers == number)) for number in np.unique(numbers)]


def perspective_of(sketch: Sketch) -> float | None:
    """One over the eye's distance from the middle of the canvas, if that is known."""
    if sketch.given is None or sketch.given.eye is None:
        return None
    offset = sketch.given.eye * [1, -1, 1] - sketch.to_sketch_frame[:3, 3]
    return float(sketch.to_sketch_frame[0, 0] / np.linalg.norm(offset))


def _fills(sketch: Sketch) -> np.ndarray:
    """The numbers of the thing's own strokes that hide what is under them. A wash or a shadow does not."""
    given = sketch.given
    if given is None or given.paint is None or sketch.stray is None:
        return np.zeros(0, int)
    opaque = (given.paint.fills[..., 3].min(1) > _OPAQUE) & (given.paint.blends == 0) & (given.counts > 2)
    return np.flatnonzero(opaque & ~sketch.stray & (True if given.meanings is None else given.meanings == LINE))


def _area(sketch: Sketch, strokes: np.ndarray) -> np.ndarray:
    assert sketch.given is not None
    area, back = np.zeros((INK_SIZE, INK_SIZE), np.uint8), sketch.to_sketch_frame
    ends = np.cumsum(sketch.given.counts)[strokes]
    for start, stop in zip(ends - sketch.given.counts[strokes], ends):
        points = ((sketch.given.points[start:stop] * [1, -1] - back[:2, 3]) / back[0, 0]).clip(-8, 8)
        cv2.fillPoly(
            area, [np.round(to_pixels(points, INK_SIZE) * 2**_FRACTION).astype(np.int32)], [1], shift=_FRACTION
        )
    return area > 0
