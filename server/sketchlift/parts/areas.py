"""From labelled ink to labelled areas: which unit each spot of the drawing belongs to."""

import cv2
import numpy as np

from ..geometry.planes import spread
from ..geometry.raster import cells_of, mark
from ..sketch.regions import rooms
from .names import MARKS
from .template import Template

AREA_SIZE = 96


def unit_areas(template: Template, with_marks: bool) -> np.ndarray:
    """(AREA_SIZE, AREA_SIZE) a unit for every pixel. Without marks, a mark counts as what it is drawn on."""
    wanted = [u for u, name in enumerate(template.names) if with_marks or name not in MARKS or u == 0]
    on_ink = np.isin(template.unit, wanted)
    walls = mark(template.points[on_ink], AREA_SIZE)
    regions, sizes = rooms(walls)

    areas, settled = np.full(walls.shape, -1), np.full(len(sizes), -1)
    hulls = {u: _hull(template.points[template.unit == u]) for u in wanted}
    for u in sorted(hulls, key=lambda u: -hulls[u].sum()):
        areas[hulls[u]] = u
        # An area that ink encloses goes whole to the smallest unit that surrounds it.
        settled[np.bincount(regions[hulls[u]], minlength=len(sizes)) > 0.8 * sizes] = u
    settled[0] = -1
    areas = np.where(settled[regions] >= 0, settled[regions], areas)
    areas[cells_of(template.points[on_ink], AREA_SIZE)] = template.unit[on_ink]
    return spread(areas, areas >= 0)


def _hull(points: np.ndarray) -> np.ndarray:
    corners = cv2.convexHull(np.column_stack(cells_of(points, AREA_SIZE)[::-1]).astype(np.int32))
    return cv2.fillConvexPoly(np.zeros((AREA_SIZE, AREA_SIZE), np.uint8), corners, [1]).view(bool)
