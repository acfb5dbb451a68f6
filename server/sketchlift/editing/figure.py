"""What is drawn to be added, as balls along its middle, each at the depth that its contact with the mesh gives."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from ..geometry.planes import blurred, grown, labelled, sampled, spread
from ..geometry.raster import cells_of
from ..wire.errors import InputError
from .paths import Path, evenly
from .view import Sight

FILL = 0.62  # Half the drawing's size on the canvas. The rest is room for its roots.
_FINE = 448  # Pixels across the raster in which balls are found.
_STRAIGHT = 0.94  # A path whose ends are this share of its length apart encloses nothing.
_HANDLE = 0.42  # The narrowest lone arch that is one, as a share of the mesh's width that way.
_STEEPEST = 1.3  # The slope in depth between two roots of one part.
_TUBE = 0.06  # A tube's radius, as a share of its length.


@dataclass(frozen=True)
class Figure:
    """(N, 2) `centres` and (N,) `radii`, and a map of the `depth` of a centre anywhere on the canvas."""

    centres: np.ndarray
    radii: np.ndarray
    depth: np.ndarray


def figure_of(paths: list[Path], sight: Sight, tubes: bool) -> Figure:
    """A closed path is an outline, as is one with both ends on the mesh. An outline in another is a hole."""
    reach = float(np.clip(0.05 * sight.span, 0.06, 0.25))  # How far short of the mesh a stroke may stop.
    region, balls, roots = np.zeros((_FINE, _FINE), bool), [], []
    for path in sorted(paths, key=lambda path: -path.filled(64).sum()):
        ends = path.points[[0, -1]]
        touching, shape = sight.inside_at(ends) > -reach, path.filled(_FINE)
        outline = path.closed or (touching.all() and np.hypot(*np.diff(ends, axis=0)[0]) < _STRAIGHT * path.length)
        within = grown(region, 9)[cells_of(path.points, _FINE)].mean() > 0.85
        if tubes or not (outline or within) or (len(paths) == 1 and _is_handle(path, sight)):
            balls.append(_tube(path, touching, sight))
            roots.append(_loop_roots(path, sight, reach) if path.closed else _end_roots(path, touching, sight))
        elif outline and within:
            region &= ~(shape if path.closed else _rooted(shape, sight, reach, 2))
        elif outline:
            region |= _rooted(shape, sight, reach, 1)
            roots.append(_loop_roots(path, sight, reach) if path.closed else _end_roots(path, touching, sight))
    if not len(anchors := np.vstack([np.zeros((0, 4)), *roots])):
        raise InputError("The stroke does not touch the mesh: begin or end it there, so that it has somewhere to grow.")
    found = np.vstack([_medial_balls(region), *balls])
    if not len(found):
        raise InputError("The stroke encloses too little to be added.")
    return Figure(found[:, :2], found[:, 2], _depth(_agreeing(anchors), sight, found[:, 2].max()))


def _is_handle(path: Path, sight: Sight) -> bool:
    """A round arch off the outline, about half as wide as the mesh. As a lump it would be a second body."""
    points, chord = path.points - path.points[0], path.points[-1] - path.points[0]
    if path.closed or (sight.inside_at(path.points) < 0).mean() < 0.7 or not (mouth := np.hypot(*chord)):
        return False
    rise = np.abs(points @ [chord[1], -chord[0]]).max() / mouth
    wide = mouth > _HANDLE * np.ptp(sight.seen[:, :2] @ chord) / mouth
    return bool(wide and rise > 0.35 * mouth and cv2.contourArea(points.astype(np.float32)) > 0.64 * mouth * rise)


def _tube(path: Path, touching: np.ndarray, sight: Sight) -> np.ndarray:
    """(N, 3) balls. It reaches into the mesh, and narrows toward a free end."""
    radius, line = max(path.pen, min(_TUBE * path.length, 0.04 * sight.span, 0.12), 0.02), path.points
    if path.closed:
        line = np.vstack([line, line[:1]])
    else:
        first, last = _on_mesh(line[[0, -1]], sight, radius / 2)
        line = np.vstack([*[first] * int(touching[0]), line, *[last] * int(touching[1])])
    line = evenly(line, int(np.clip(5 * path.length / radius, 8, 240)))
    tapered = not path.closed and touching.sum() == 1 and path.pen < radius
    ends = np.where(touching, 1.15, 0.45) if tapered else (1, 1)
    return np.column_stack([line, radius * np.linspace(ends[0], ends[1], len(line))])


def _on_mesh(points: np.ndarray, sight: Sight, depth: float) -> np.ndarray:
    """The nearest places that are about `depth` inside the outline, or as far in as the mesh allows there."""
    places, inside = sight.places(sight.covered), sight.inside[sight.covered]
    if not len(places):
        return points
    return places[(cdist(points, places) + 2 * (depth - inside).clip(0)).argmin(1)]


def _end_roots(path: Path, touching: np.ndarray, sight: Sight) -> np.ndarray:
    """An end that only overshoots the outline, of a path that leaves it, is rooted where the path crosses."""
    inside, roots = sight.inside_at(path.points), []
    overshoot = np.clip(0.3 * path.size, 0.03 * sight.span, 0.1 * sight.span)
    for way in np.array([1, -1])[touching]:
        line, depth = path.points[::way], inside[::way]
        out = np.flatnonzero(depth < 0)
        beside = bool(len(out)) and depth[: out[0] + 1].max() < overshoot and (inside < 0).mean() > 0.25
        roots.append(_roots(line[out[:1]] if beside else line[:1], bool(beside), sight))
    return np.vstack([np.zeros((0, 4)), *roots])


def _loop_roots(path: Path, sight: Sight, reach: float) -> np.ndarray:
    inside = sight.inside_at(path.points)
    if inside.max() < -reach:
        return np.zeros((0, 4))
    beside = (inside < 0).mean() > 0.3
    near = np.abs(inside) < np.abs(inside).min() + 0.03 if beside else inside > 0
    return _roots(path.points[near][:: near.sum() // 16 + 1], bool(beside), sight)


def _roots(points: np.ndarray, beside: bool, sight: Sight) -> np.ndarray:
    """(N, 4) each place, its depth, and 1 if that is the mesh's front, or 0 if it is halfway through its outline."""
    places = _on_mesh(points, sight, 3 / sight.size)
    cells = cells_of(places, sight.size)
    depth = (sight.front[cells] + sight.back[cells]) / 2 if beside else sight.front[cells]
    return np.column_stack([places, depth, np.full(len(places), not beside)])


def _agreeing(roots: np.ndarray) -> np.ndarray:
    """Of roots on things that only seem to be side by side, as two legs may, the most that can be joined, in front."""
    joinable = np.abs(roots[:, 2, None] - roots[:, 2]) < _STEEPEST * cdist(roots[:, :2], roots[:, :2]) + 0.15
    return roots[joinable[np.lexsort((roots[:, 2], joinable.sum(1)))[-1]]]


def _depth(roots: np.ndarray, sight: Sight, radius: float) -> np.ndarray:
    """Shepard's interpolation of the roots' depths. What grows from the front also stays on it, so as to be seen."""
    size = 48
    ticks = (np.arange(size) + 0.5) * 2 / size - 1
    places = np.stack(np.meshgrid(ticks, ticks), 2).reshape(-1, 2)
    weights = 1 / (cdist(places, roots[:, :2], "sqeuclidean") + (2 * radius) ** 2) ** 1.5
    depth, on_front = (weights @ roots[:, 2:] / weights.sum(1, keepdims=True)).T
    front = sampled(spread(sight.front, sight.covered), places)
    risen = on_front * (front - 0.2 * radius - depth).clip(0, 2 * radius + FILL) * sight.covers(places)
    return depth.reshape(size, size) + blurred(risen.reshape(size, size), 2)


def _rooted(shape: np.ndarray, sight: Sight, reach: float, times: int) -> np.ndarray:
    """The shape, run on into the mesh wherever it only just meets the outline, so that it has no undercut there."""
    inside = cv2.resize(sight.inside, shape.shape)
    contacts, count = labelled(shape & (inside > -reach))
    rises = np.gradient(blurred(inside, 4))
    for number in range(1, count + 1):
        contact = contacts == number
        deepest = float(inside[contact].max())
        contact &= inside > min(deepest, 0) - reach / 2
        points = cv2.findNonZero(contact.view(np.uint8)).reshape(-1, 2).astype(np.float32)
        way = np.array([rise[contact].mean() for rise in rises[::-1]])
        if np.hypot(*way) < 1e-6 or shape[inside < 0].sum() < 0.3 * shape.sum():
            continue
        way /= np.hypot(*way)
        width = np.ptp(points @ [way[1], -way[0]])
        if (length := times * (0.45 * min(width, 0.3 * _FINE) + 2) - deepest * _FINE / 2) > 0:
            hull = cv2.convexHull(np.vstack([points, points + way * length]).round().astype(np.int32))
            swept = cv2.fillConvexPoly(np.zeros(shape.shape, np.uint8), hull, [1]).view(bool)
            # It must not come out on the far side of a thin part.
            gap = (points @ way).max() - min(deepest, 0) * _FINE / 2 + 2 > (np.indices(shape.shape)[::-1].T @ way).T
            shape = shape | swept & ((inside > 0) | gap)
    return shape


def _medial_balls(region: np.ndarray) -> np.ndarray:
    """(N, 3) balls whose union has the region's outline: those that fit in it, and in no larger one nearby."""
    room = cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    ridge = room > np.clip(0.1 * room.max(), 1.5, 4)
    for step in [(0, 2), (2, 0), (2, 2), (2, -2), (1, 2), (2, 1), (1, -2), (2, -1)]:
        for way in (1, -1):
            ridge &= np.roll(room, np.multiply(step, way), (0, 1)) - room < 0.93 * np.hypot(*step)
    rows, columns = np.nonzero(ridge)
    balls = np.column_stack([columns + 0.5, rows + 0.5, room[rows, columns] - 0.5])
    balls, kept = balls[np.argsort(-balls[:, 2], kind="stable")], []
    while len(balls):  # The largest takes the place of all that it nearly holds.
        kept.append(balls[0])
        gaps, radius = np.hypot(*(balls[:, :2] - balls[0, :2]).T), balls[0, 2]
        balls = balls[(gaps + balls[:, 2] > 1.02 * radius + 1.5) & (gaps > 0.1 * radius)]
    return np.reshape(kept, (-1, 3)) * (2 / _FINE) - [1, 1, 0]
