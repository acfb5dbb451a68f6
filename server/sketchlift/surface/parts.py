"""Carrying the drawing's parts over to points in space, the hidden side included."""

import numpy as np
from scipy.spatial import cKDTree

from ..geometry.raster import cells_of
from ..parts.areas import AREA_SIZE, unit_areas
from ..parts.names import MARKS
from ..parts.template import Template
from ..solid.first_pass import FirstPass
from ..views.network import MAP_SIZE

_SKIN = 0.05


def units_at(sets: list[np.ndarray], template: Template, solid: FirstPass) -> list[np.ndarray]:
    """For each set of (N, 3) canvas points on the solid's surface, their (N,) units."""
    points = np.concatenate(sets)
    pixel, area, z = cells_of(points, MAP_SIZE), cells_of(points, AREA_SIZE), points[:, 2]
    front, back = solid.visible.front[pixel], solid.visible.back[pixel]
    on_front = (z > front - _SKIN) & (z > (front + back) / 2)
    plain = unit_areas(template, False)
    marked = unit_areas(template, True) if set(template.names) & set(MARKS) else plain
    units = np.where(on_front, marked[area], plain[area])

    # What lies behind the part that is drawn there is another part: its twin's, or else its neighbour's.
    hidden = (z < back - _SKIN) | (solid.visible.outline[pixel] < -_SKIN)
    known = np.flatnonzero(~hidden)[::7]
    if hidden.any() and len(known):
        tree = cKDTree(points.take(known, 0), balanced_tree=False, compact_nodes=False)
        distance, nearest = tree.query(behind := points.compress(hidden, 0), eps=1)
        if solid.mirror:
            twin_distance, twin = tree.query(solid.mirror.reflect(behind), eps=1)
            nearest = np.where(twin_distance < distance, twin, nearest)
        units[hidden] = units[known[nearest]]
    return np.split(units, np.cumsum([len(each) for each in sets])[:-1])
