"""The holes of an extrusion that have a floor: a tray's, or a shelf's."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree
from skimage.measure import points_in_poly

from .evidence import Evidence
from .forms import Extrusion, Form, plane_of
from .ink import SPACING, Ink, around
from .lens import Lens
from .profile import together

OVERSHOOT = 0.15  # How far a cut starts outside the face that it opens, so that no fit or tie can close it.
_DEPTHS = np.geomspace(0.025, 0.6, 50)
_FLOOR = 0.07  # The thickness of a floor that the drawing does not show.
_NEAR_END = 0.12
_FLOORED = 0.35  # The share of the holes that must be closed near an end.


def pocketed(form: Form, evidence: Evidence, ink: Ink) -> list[Form]:
    """The form with those holes filled, then a cut for each."""
    if not isinstance(form, Extrusion) or len(form.profile.counts) == 1:
        return [form]
    (outer, *holes), ticks = form.profile.split(), evidence.ticks(form.axis)
    values = evidence.values.transpose(form.axis, *form.plane)
    cells = [hole.cells(*map(evidence.ticks, form.plane)) for hole in holes]
    # The holes are taken together, since the soft solid often has a floor in only some.
    solid = values[:, np.logical_or.reduce(cells)] > 0
    floors = []
    for end in form.place:
        near = np.abs(ticks - end) < min(_NEAR_END, np.ptp(form.place) / 2)
        floors.append(solid[near].any(0).mean() if solid.size else 0)
    if max(floors) < _FLOORED or min(floors) > 0.6 * max(floors):
        return [form]
    # The floor is where it is drawn, if it is; and otherwise thin.
    way = 1 if floors[0] > floors[1] else -1
    closed, opened = form.place[::way]
    shares = solid.mean(1) * (np.abs(ticks - closed) < _NEAR_END)
    closed = way * min(way * closed, (way * ticks[shares >= shares.max() / 2]).min() - evidence.cell / 2)
    largest = around(holes[int(np.argmax([each.sum() for each in cells]))].points(24))
    depth = drawn_depth(largest, form.axis, opened, evidence.lens, ink) * (way * evidence.lens.turn[2, form.axis] > 0)
    floor = opened - way * min(depth or np.inf, abs(opened - closed) - _FLOOR)
    place, hollow = np.sort([closed, opened]), np.sort([floor, opened + way * OVERSHOOT])
    cut = Extrusion(together([hole.reversed() for hole in holes]), form.axis, hollow, cut=True)
    return [replace(form, profile=outer, place=place), cut]


def drawn_depth(rim: np.ndarray, axis: int, level: float, lens: Lens, ink: Ink) -> float:
    """The depth at which a recess's (N, 2) rim, seen through itself, falls on most of the ink within it; or 0."""
    if lens.facing is not None:
        return 0
    opening = lens.seen_at(rim, axis, level)
    inner = ink.points[points_in_poly(ink.points, opening)]
    inner = inner[cKDTree(opening).query(inner)[0] > 0.014]
    if len(inner) * SPACING < 0.1 * np.hypot(*np.diff(opening, axis=0).T).sum():
        return 0
    inner, way = inner[:: len(inner) // 50 + 1], np.sign(lens.turn[2, axis])
    near, far = (lens.onto(inner, axis, level - way * depth)[:, plane_of(axis)] for depth in (0, 1))
    gaps = cKDTree(rim).query(near + _DEPTHS[:, None, None] * (far - near), distance_upper_bound=0.03)[0]
    matches = (1 - gaps / 0.03).clip(0).mean(1)
    return float(_DEPTHS[matches.argmax()]) if matches.max() > 0.45 else 0
