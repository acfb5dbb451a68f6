"""From labelled ink to labelled areas: which unit each spot of the drawing belongs to."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull

from ..frames import to_pixels
from ..sketch.raster import cells_of, mark
from ..sketch.regions import spread
from .names import MARKS
from .template import Template

AREA_SIZE = 96


def unit_areas(template: Template, with_marks: bool) -> np.ndarray:
    """(AREA_SIZE, AREA_SIZE) a unit for every pixel. Without marks, a mark counts as what it is drawn on."""
    wanted = [u for u, name in enumerate(template.names) if with_marks or name not in MARKS or u == 0]
    on_ink = np.isin(template.unit, wanted)
    walls = mark(template.points[on_ink], AREA_SIZE)
    regions, count = ndimage.label(~np.pad(walls, 1))
    outside, regions = regions[0, 0], regions[1:-1, 1:-1]
    sizes = np.bincount(regions.ravel(), minlength=count + 1)

    areas, settled = np.full(walls.shape, -1), np.full(count + 1, -1)
    hulls = {u: _hull(template.points[template.unit == u]) for u in wanted}
    for u in sorted(hulls, key=lambda u: -hulls[u].sum()):
        areas[hulls[u]] = u
        # An area that ink encloses goes whole to the smallest unit that surrounds it.
        settled[np.bincount(regions[hulls[u]], minlength=count + 1) > 0.8 * sizes] = u
    settled[[0, outside]] = -1
    areas = np.where(settled[regions] >= 0, settled[regions], areas)
    areas[cells_of(template.points[on_ink], AREA_SIZE)] = template.unit[on_ink]
    return spread(areas, areas >= 0)


def _hull(points: np.ndarray) -> np.ndarray:
    # Three offsets give even a dot or a straight line an area.
    corners = (to_pixels(points, AREA_SIZE)[:, None] + [[0.2, 0.2], [0.8, 0.2], [0.5, 0.8]]).reshape(-1, 2)
    image = Image.new("1", (AREA_SIZE, AREA_SIZE))
    ImageDraw.Draw(image).polygon(corners[ConvexHull(corners).vertices].ravel().tolist(), 1)
    return np.asarray(image)
