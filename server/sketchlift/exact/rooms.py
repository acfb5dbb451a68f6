"""The areas between the lines of a drawing, which need not be closed."""

from functools import lru_cache

import numpy as np

from ..geometry.frames import pixel_centres
from ..geometry.planes import blurred, depth_in, grown, labelled
from ..geometry.raster import mark
from .forms import Extrusion
from .ink import Ink
from .lens import Lens
from .regions import Contour, contours_of, strongest

SIZE = 160
PIXEL = 2 / SIZE
_GAP = 0.07


@lru_cache(1)
def rooms_of(ink: Ink) -> np.ndarray:
    """(2, rows, columns) a number for each pixel's basin in the watershed of the distance to the ink; and for its room.

    Basins part along the ink, and straight across its gaps. A room is the basins that only narrow gaps close off.
    """
    height = blurred(depth_in(~mark(ink.lines.subdivided(PIXEL / 2).points, SIZE)), 0.6)
    index = np.arange(SIZE * SIZE).reshape(SIZE, SIZE)
    around, indices, top = np.pad(height, 1), np.pad(index, 1), grown(height, 3)
    uphill: np.ndarray = index
    for row, column in np.ndindex(3, 3):
        beside = np.s_[row : row + SIZE, column : column + SIZE]
        uphill = np.where(around[beside] == top, indices[beside], uphill)
    uphill = uphill.ravel()
    for _ in range(7):  # Each doubles the way that is climbed.
        uphill = uphill[uphill]
    rooms = labelled(height > _GAP / 2 / PIXEL)[0].ravel()[uphill]
    rooms = np.where((rooms == 0) | (rooms == rooms[0]), uphill, SIZE * SIZE + rooms)
    return np.stack([uphill, rooms]).reshape(2, SIZE, SIZE)


def outlines_of(mask: np.ndarray) -> list[Contour]:
    """In the canvas frame, of the largest piece of a [row, column] mask."""
    region = strongest(mask.T - 0.5)
    return [] if region is None else contours_of(blurred(region, 0.7) - 0.5, np.full(2, PIXEL / 2 - 1), PIXEL)


def drawn_end(form: Extrusion, lens: Lens, rooms: np.ndarray, partial: bool) -> list[Contour]:
    """In its own plane, the outline that the ink gives to the end of an extrusion that faces the eye.

    One that is `partial` may have been found over just a part of its room.
    """
    toward = lens.turn[2, form.axis]
    if abs(toward) < 0.25:
        return []
    level = form.place[int(toward > 0)]
    pixels = np.stack(np.meshgrid(*2 * [pixel_centres(SIZE // 2)]), -1).reshape(-1, 2)
    within = form.profile.contains(lens.onto(pixels, form.axis, level)[:, form.plane])
    within = within.reshape(SIZE // 2, -1).repeat(2, 0).repeat(2, 1)
    # An area that lies across the profile's edge is something in front of it, such as a wheel.
    inside = within
    for areas in rooms:
        share = (np.bincount(areas.ravel(), within.ravel()) / np.bincount(areas.ravel()).clip(1))[areas]
        inside = np.where(np.abs(share - 0.5) < 0.22, inside, share > 0.5)
    inside = share > 0.2 if partial else inside
    outlines = outlines_of(inside)
    way = 1 if toward > 0 else -1
    return [(lens.onto(points, form.axis, level)[::way, form.plane], weights[::way]) for points, weights in outlines]
