"""Depth for part-labelled doodles, by rule: a seat is level, a leg is upright, and wings reach toward and away.

No true shape exists for a doodle. These rules say what one is meant to be, on the very drawings that people make.
"""

import numpy as np
from scipy.spatial import cKDTree

from sketchlift.geometry.frames import pixel_centres
from sketchlift.geometry.planes import blurred, blurred_within, depth_in, shrunk
from sketchlift.geometry.raster import cells_of
from sketchlift.sketch.regions import enclosed
from sketchlift.views.maps import Maps
from sketchlift.views.network import MAP_SIZE, PIXEL

_X, _Y = np.meshgrid(*[pixel_centres(MAP_SIZE)] * 2)

# For each part: its ink on the map, and its strokes on the canvas.
Parts = dict[str, tuple[np.ndarray, list[np.ndarray]]]


def lift_airplane(maps: Maps[np.ndarray], parts: Parts) -> None:
    """Fills in the maps, if the body is a closed shape that lies across the page."""
    body = enclosed(parts["body"][0], 9, 9)
    if shrunk(body, 7).sum() < 150:
        return
    centre = np.array([_X[body].mean(), _Y[body].mean()])
    up = np.linalg.eigh(np.cov(_X[body], _Y[body]))[1][:, 0]
    if abs(up[1]) < 0.75:
        return
    height = ((_X - centre[0]) * up[0] + (_Y - centre[1]) * up[1]) * np.sign(up[1])
    wings = enclosed(parts["wing"][0] | body, 7, 7) & ~body
    if min((wings & (way * height > 0)).sum() for way in (1, -1)) < 25:
        return
    _put(maps, wings, 0.06 - height, 0.12)
    inward = blurred(depth_in(body), 1) * PIXEL
    half = np.sqrt(inward * (2 * inward.max() - inward))
    _put(maps, body & ~enclosed(parts["wing"][0], 7, 5), half, 2 * half)


def lift_chair(maps: Maps[np.ndarray], parts: Parts) -> None:
    """Fills in the maps, if the seat is a closed shape that is seen from above."""
    seat = enclosed(parts["seat"][0], 11, 11)
    if shrunk(seat, 5).sum() < max(100, 0.3 * seat.sum()):
        return
    slope = np.tan(np.arcsin(np.clip(0.8 * _Y[seat].std() / _X[seat].std(), 0.3, 0.6)))
    level, tree = -_Y / slope, cKDTree(np.column_stack([_X[seat], _Y[seat]]))

    columns = np.flatnonzero(seat.any(0))
    rear = np.interp(np.arange(MAP_SIZE), columns, np.where(seat, _Y, -1).max(0)[columns])
    back = enclosed(parts["back"][0] | seat, 7, 7) & ~seat & (rear < _Y)
    # The back stands on a straight line: the one that best fits the seat's far edge below it.
    if len(below := np.flatnonzero(back.any(0) & seat.any(0))) > 8:
        foot = np.polyval(np.polyfit(_X[0, below], rear[below], 1), _X)
        _put(maps, back, -foot / slope + (_Y - foot) * (slope - 0.1), 0.06)

    for stroke in parts["leg"][1]:
        top, (wide, tall) = stroke[stroke[:, 1].argmax()], np.ptp(stroke, axis=0)
        gap, nearest = tree.query(top)
        if tall > 1.5 * wide and gap < 0.1:
            anchor = tree.data[nearest, 1]
            rows, columns = cells_of(np.linspace(stroke[:-1], stroke[1:], 40).reshape(-1, 2), MAP_SIZE)
            leg = np.zeros_like(seat)
            leg[rows, columns] = True
            _put(maps, leg & ~seat, -anchor / slope + (_Y - anchor) * slope, 0.05)
    _put(maps, seat, level + 0.04, 0.1)


def _put(maps: Maps[np.ndarray], where: np.ndarray, front: np.ndarray, thickness: np.ndarray | float) -> None:
    for target, depth, way in [(maps.front_normal, front, 1), (maps.back_normal, front - thickness, -1)]:
        up, right = blurred_within(where, 1, *np.gradient(depth, PIXEL))
        normals = way * np.stack([-right, -up, np.ones_like(up)]) / np.sqrt(1 + right**2 + up**2)
        target[:, where] = normals[:, where]
    maps.front[0, where] = front[where]
    maps.thickness[0, where] = np.broadcast_to(thickness, where.shape)[where]
