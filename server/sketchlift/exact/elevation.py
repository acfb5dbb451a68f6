"""A drawing that is square on, whose every outer area is the end of an extrusion."""

import cv2
import numpy as np

from ..geometry.planes import grown, labelled, shrunk, spread
from ..geometry.raster import mark
from ..sketch.regions import enclosed
from .candidates import EDGE_PRICE
from .circles import TREAD, circles_in
from .depths import PIXELS, outer_share, parts_behind, stepped
from .evidence import Evidence
from .forms import Extrusion, Form, Lathe, plane_of
from .ink import Ink
from .model import Model
from .profile import ARC, FINEST, PLUMB, Profile, circle, rectangle
from .regions import profile_of
from .rooms import PIXEL, SIZE, outlines_of

_MOST_PARTS = 12
_OUTER = 0.22  # An area with this share of its rim on the outline is a part. Others are marks on one.


def elevation(evidence: Evidence, ink: Ink) -> Model | None:
    lens, axis = evidence.lens, evidence.lens.facing
    assert axis is not None
    walls = mark(ink.lines.subdivided(PIXEL / 2).points, SIZE)
    shown = _silhouette(walls, evidence.shown(SIZE))
    shown = grown(shrunk(shown, 3), 3)  # A line that overshoots would be a blade.
    discs = [(c, r, np.linalg.norm(PIXELS - c, axis=2) < r + PIXEL) for c, r in circles_in(ink.points, ink)]
    discs = [each for each in discs if outer_share(each[2], shown) > _OUTER]
    round_ = np.logical_or.reduce([np.zeros_like(shown), *(area for _, _, area in discs)])
    areas = _outer_areas(walls, shown, round_)
    if not 0 < len(areas) + len(discs) <= _MOST_PARTS:
        return None
    parts = stepped([part for area in areas for part in parts_behind(area, evidence)])

    def in_plane(points: np.ndarray) -> np.ndarray:
        return lens.onto(points, axis, 0)[:, plane_of(axis)]

    forms: list[Form] = []
    way = int(lens.turn[2, axis])
    for part in parts:
        # It reaches into each deeper neighbour, and on behind a wheel, so that they are joined.
        deeper = np.logical_or.reduce([round_, *(other.area for other in parts if other.depth > part.depth)])
        area = part.area | (_hull(part.area) & round_)
        if not (part.area & deeper).any():
            area |= _continued(part.area, 0.04) & deeper
        outlines = [(in_plane(points)[::way], weights[::way]) for points, weights in outlines_of(area)]
        profile = profile_of(outlines, EDGE_PRICE / 3, small=0)
        if not profile.is_simple(FINEST):
            profile = rectangle(outlines[0][0].min(0), outlines[0][0].max(0))
        forms += [Extrusion(profile, axis, levels) for levels in part.levels]
    for centre, radius, area in discs:
        hosts = [part for part in parts if (grown(area, 3) & part.area).any()]
        span = max((part.levels for part in hosts or parts_behind(area, evidence)), key=np.ptp)
        forms += _round_part(in_plane(centre[None])[0], radius, axis, np.min(span), np.max(span), bool(hosts))
    return Model(tuple(forms), lens)


def _silhouette(walls: np.ndarray, soft: np.ndarray) -> np.ndarray:
    """What the ink encloses, less the areas that the soft solid leaves open; or its own, if the ink has wide gaps."""
    rooms = labelled(enclosed(walls, 5, 5) & ~walls)[0]
    solid = np.bincount(rooms.ravel(), soft.ravel()) > 0.5 * np.bincount(rooms.ravel())
    inked = (solid[rooms] & (rooms > 0)) | walls
    return inked if (inked & soft).sum() > 0.85 * soft.sum() else soft


def _round_part(centre: np.ndarray, radius: float, axis: int, low: float, high: float, hosted: bool) -> list[Form]:
    """A pair of wheels on something deep, a ball on the end of something slender, and otherwise a disc."""
    if not hosted:
        return [Extrusion(circle(centre, radius), axis, np.array([low, high]))]
    if high - low < 1.6 * radius and radius < 0.2:
        middle = (low + high) / 2
        edges = np.array([[0, middle - radius, 0.25 * np.pi], [radius, middle, 0.25 * np.pi], [0, middle + radius, 0]])
        return [Lathe(Profile(edges, np.array([ARC, ARC, PLUMB]), (3,)), axis, centre)]
    wheels = (np.array([low - TREAD * radius, low + 0.01]), np.array([high - 0.01, high + TREAD * radius]))
    axle = Extrusion(
        circle(centre, 0.16 * radius), axis, np.array([low, high]) + 1.4 * TREAD * radius * np.array([-1, 1])
    )
    return [*(Extrusion(circle(centre, radius), axis, place) for place in wheels), axle]


def _outer_areas(walls: np.ndarray, shown: np.ndarray, round_: np.ndarray) -> list[np.ndarray]:
    """The areas that ink closes off, largest first, each with the marks that are drawn on it."""
    rooms = labelled(shrunk(shown, 3) & ~walls & ~round_)[0]
    sizes = np.bincount(rooms.ravel())
    rooms = spread(rooms, (rooms > 0) & (sizes[rooms] > 10)) * grown(shrunk(shown & ~round_, 3), 3)
    areas = [rooms == k for k in np.argsort(-sizes)[: 4 * _MOST_PARTS] if k and sizes[k] > 10]
    outer = [outer_share(area, shown) > _OUTER for area in areas]
    outer = outer if any(outer) else [k == 0 for k in range(len(areas))]
    parts = [area for area, is_outer in zip(areas, outer) if is_outer]
    for area in [area for area, is_outer in zip(areas, outer) if not is_outer]:
        around = grown(area, 3)
        seams = np.array([(around & part).sum() for part in parts])
        for k in np.flatnonzero(seams):
            # A slender part that is drawn on into its neighbour, as a chimney is into a roof, has the overlap too.
            both = parts[k] | area
            if k == seams.argmax() or (area.sum() < 3 * parts[k].sum() and _hull(both).sum() < 1.15 * both.sum()):
                parts[k] = both
    return parts


def _continued(area: np.ndarray, length: float) -> np.ndarray:
    """With the area moved that far both ways along its own length."""
    cells = np.argwhere(area)
    step = np.linalg.eigh(np.cov(cells.T))[1][:, 1] * length / PIXEL
    return np.logical_or.reduce([np.roll(area, np.round(step * k).astype(int), (0, 1)) for k in (-1, -0.5, 0.5, 1)])


def _hull(area: np.ndarray) -> np.ndarray:
    hull = np.zeros(area.shape, np.uint8)
    return cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(area.view(np.uint8))), (1,)) > 0
