"""Each of several drawings, read as a drawing in its own right."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..geometry.frames import SIDE
from ..geometry.planes import depth_in, grown, resized, spread
from ..geometry.raster import INK_SIZE
from ..geometry.volume import THINNEST
from ..sketch.normalise import SHARED_PEN, Sketch
from ..sketch.others import Other, turned
from ..sketch.regions import rooms
from ..views.maps import Maps
from ..views.network import MAP_SIZE
from ..views.reading import Reading
from .layers import Layer

_FROM_BELOW = 0.08  # The sine of the main drawing's elevation, above which the back drawing looks up at the thing.
_PAINT = 40  # Of 255.
_THICK, _ROUNDISH = 1.7, 0.2  # A hole's wall against its radius; and its radius squared against its area.
_QUARTER_TURN = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])


@dataclass(frozen=True)
class Sighting:
    """A drawing's `ink` and the `reading` of it, in the frame that the (3, 3) `camera` turns the canvas frame into."""

    name: str
    camera: np.ndarray
    ink: np.ndarray
    reading: Reading


@dataclass(frozen=True)
class View:
    """The solid as one drawing has it: exact across its `camera`'s axis, and a guess along it."""

    name: str
    camera: np.ndarray
    layers: list[Layer]
    voxel: float

    @property
    def axis(self) -> int:
        return int(np.abs(self.camera[2]).argmax())

    @cached_property
    def outline(self) -> np.ndarray:
        """The signed distance to the middle of the pen's line, but for parts that would be too thin for the grid."""
        outline = self.layers[0].outline
        return outline - (grown(outline, 5) - THINNEST * self.voxel).clip(0, SHARED_PEN)


def are_pinned(views: list[View]) -> bool:
    """Whether there are outlines along all three axes. They then say where a thin part is that one view hides."""
    return len({view.axis for view in views}) == 3


def sightings(sketch: Sketch, main: Reading, read: Callable[[Sketch], Reading]) -> list[Sighting]:
    """Those of the other drawings.

    Each is turned on the page to be as like the network's training as it can: with a second drawing that shares its
    rows, which halves the error in depth, and never seen from below.
    """
    drawn = [(other.camera, other.ink) for other in sketch.others] + [(np.eye(3), sketch.ink)]
    found = []
    for other in sketch.others:
        quarters = {"top": 1, "back": 2 * int(main.camera[2, 1] > _FROM_BELOW)}.get(other.name, 0)
        camera = np.linalg.matrix_power(_QUARTER_TURN, quarters) @ other.camera
        ink, wanted = turned(other.ink, other.camera, camera), SIDE.round() @ camera
        # From the opposite side, a drawing has at least the right outline.
        seen_by, beside = max(drawn, key=lambda each: {1: 2, -1: 1}.get(each[0][2] @ wanted[2], 0))
        side = turned(beside, seen_by, wanted) if seen_by[2] @ wanted[2] else None
        reading = _without_false_holes(read(replace(sketch, ink=ink, side=side)), other, camera)
        found.append(Sighting(other.name, camera, ink, reading))
    return found


def _without_false_holes(reading: Reading, other: Other, camera: np.ndarray) -> Reading:
    """A hole would be drilled right through. So one that is painted is a mark, as is one deep within a part: an ear."""
    inside = reading.mask > 0.5
    holes, sizes = rooms(inside)
    if not holes.any():
        return reading
    picture, paper = other.picture(INK_SIZE, turned(inside, camera, other.camera))
    painted = turned(np.abs(picture - paper.astype(int)).max(2) > _PAINT, other.camera, camera)
    walls, radii, within = np.full(len(sizes), np.inf), np.zeros(len(sizes)), holes > 0
    np.minimum.at(walls, holes[within], depth_in(inside | within)[within])
    np.maximum.at(radii, holes[within], depth_in(within)[within])
    false = (walls > _THICK * radii) & (radii**2 > _ROUNDISH * sizes)
    false |= np.bincount(holes[painted], minlength=len(sizes)) > 0.6 * sizes
    filled = grown(within & false[holes], 7)
    unseen = resized(filled, MAP_SIZE) > 0
    maps = Maps(
        *(np.where(unseen, spread(plane, ~unseen & (reading.maps.mask > 0.5)), plane) for plane in reading.maps)
    )
    return replace(reading, maps=maps, mask=np.maximum(reading.mask, filled), normal=reading.normal * ~filled)
