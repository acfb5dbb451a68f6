"""Reshape: a stretch of the outline flows onto the path that redraws it, and the surface near it follows."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from skimage.measure import find_contours

from ..geometry.planes import blurred, grown, spread
from ..geometry.raster import cells_of
from ..geometry.topology import pieces_of
from ..sketch.lines import Lines
from ..wire.data import transformed
from ..wire.errors import InputError
from .paths import Path, evenly
from .refining import refined
from .shell import Shell
from .view import Sight, View

_FILL, _SIZE = 0.36, 320
_LANDMARKS = 32
_EASING = 0.15  # A share of the line's length.
_FURTHEST = 0.55  # On the canvas, from a path's end to the outline.


@dataclass(frozen=True)
class _Pull:
    """On the `view`'s canvas, (N, 2) `starts` go to `stops` while `pins` stay. Nothing moves further off than `reach`.

    Each start acts in full between its two `depths` (N, 2), and fades out over `fade` beyond them.
    """

    view: View
    starts: np.ndarray
    stops: np.ndarray
    pins: np.ndarray
    reach: float
    depths: np.ndarray
    fade: float

    def away(self, seen: np.ndarray) -> np.ndarray:
        """(N,) roughly how far points on the canvas are beyond its reach; negative within."""
        ends = np.vstack([self.starts, self.stops])
        low, high = np.append(ends.min(0) - self.reach, self.depths.min() - self.fade), ends.max(0) + self.reach
        return np.maximum(low - seen, seen - np.append(high, self.depths.max() + self.fade)).max(1)


def reshape(shell: Shell, paths: list[Path], views: list[View]) -> Shell:
    if any(path.closed for path in paths):
        raise InputError("To reshape, redraw a stretch of the outline with an open stroke.")
    for path in paths:
        pulls = [_pull(shell, path, views[0])]
        try:
            pulls += [_pull(shell, path, view) for view in views[1:]]
        except InputError as error:
            raise InputError("The stroke's mirror image is not near the outline, so turn the mirror off.") from error
        for pull in pulls:
            shell = _fine_enough(shell, pull)
        # Where a move meets its mirror image, the stronger has its way, and two alike do not add up.
        moves = np.stack([_moves(shell, pull) for pull in pulls])
        strengths = (moves**2).sum(2, keepdims=True)
        shell = replace(shell, vertices=shell.vertices + (moves * strengths).sum(0) / strengths.sum(0).clip(1e-300))
    return shell


def _pull(shell: Shell, path: Path, view: View) -> _Pull:
    view, zoom = view.framing(path.points, _FILL, shell.vertices)
    sight, line = Sight(view, shell.vertices, shell.faces, _SIZE), path.moved(zoom).points
    line = Lines(line, np.array([len(line)])).smoothed(3).points
    outlines = [(each[:, ::-1] + 0.5) * (2 / _SIZE) - 1 for each in find_contours(blurred(sight.covered, 1.2), 0.5)]
    stretch = _stretch(outlines, line)
    starts, stops = _paired(stretch, line)
    furthest, length = np.hypot(*(stops - starts).T).max(), Path(stretch, False).length
    reach = float(np.clip(max(0.35 * length, 2.2 * furthest), 0.15, 0.6))

    # The rest of the outline stays, unless the stroke is drawn across it, as when a thin tail is bent.
    pins = np.vstack([each[:: int(_SIZE * reach / 28) + 1] for each in outlines])
    gaps, slack = cdist(pins, starts), 2.5 * np.hypot(*(stops - starts)[[0, -1]].T) + reach / 24
    pins = pins[(gaps.min(1) < reach + furthest) & (gaps[:, [0, -1]] > slack).all(1)]
    pins = pins[cdist(pins, stretch).min(1, initial=1) > 3 / _SIZE] if len(pins) else pins
    swept = Path(np.vstack([starts, stops[::-1]]), True).filled(_SIZE)
    crossed = pins[grown(swept, 5)[cells_of(pins, _SIZE)] & (cdist(pins, starts[[0, -1]]).min(1) > reach / 2)]
    if len(crossed):
        pins = pins[cdist(pins, crossed).min(1) > reach]

    # All the surface that is to be pushed in must move, however deep it lies.
    shares = np.linspace(0, 1, 8)[:, None, None]
    cells = cells_of(starts + shares * (stops - starts), _SIZE)
    rear, front = (spread(each, sight.inside > 2 / _SIZE)[cells] for each in (sight.rear(), sight.front))
    pushed = sight.covered[cells] | (shares[..., 0] == 0)
    depths = np.column_stack([np.where(pushed, rear, np.inf).min(0), np.where(pushed, front, -np.inf).max(0)])
    # A round outline is a line, though its pixels have some depth. A flat side keeps all of its own.
    fade, middle = max(0.55 * length, 2.2 * furthest), depths.mean(1, keepdims=True)
    flatness = np.interp(np.ptp(depths, axis=1, keepdims=True) / fade, (0.3, 0.9), (0, 1))
    return _Pull(view, starts, stops, pins, reach, middle + (depths - middle) * flatness, fade)


def _stretch(outlines: list[np.ndarray], line: np.ndarray) -> np.ndarray:
    """The piece of outline, between the points nearest to the line's ends, that lies closest to the line."""
    best, found = np.inf, None
    for outline in outlines:
        gaps = cdist(line[[0, -1]], outline)
        (first, last), count = gaps.argmin(1), len(outline)
        if gaps.min(1).max() > _FURTHEST:
            continue
        ways = [np.linspace(first, last, abs(last - first) + 1).round().astype(int)]
        if (outline[0] == outline[-1]).all():
            ways.append((first - np.sign(last - first) * np.arange(count - abs(last - first) + 1)) % count)
        for way in (way for way in ways if len(way) > 4):
            if (cost := np.hypot(*(evenly(outline[way], len(line)) - line).T).mean() + gaps.min(1).mean()) < best:
                best, found = cost, outline[way]
    if found is None:
        raise InputError("The stroke is not near the mesh's outline: begin and end it there.")
    return evenly(Lines(found, np.array([len(found)])).smoothed(10).points, len(line))


def _paired(stretch: np.ndarray, line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Landmarks. Where the line begins or ends along the outline they are nearest points, and between they are even."""
    gaps = cdist(line, stretch)
    apart = np.flatnonzero(gaps.min(1) > 0.12 * gaps.min(1).max())
    knots = np.unique([0, *apart[[0, -1]], len(line) - 1]) if len(apart) else np.array([0, len(line) - 1])
    along = np.maximum.accumulate(np.r_[0, gaps[knots[1:-1]].argmin(1), len(line) - 1])
    chosen = np.linspace(0, len(line) - 1, _LANDMARKS)
    partners, numbers = np.interp(chosen, knots, along), np.arange(len(line))
    starts, stops = (
        np.column_stack([np.interp(at, numbers, axis) for axis in points.T])
        for at, points in ((partners, stretch), (chosen, line))
    )
    # The move eases in from each end, which rounds the corner where the line meets the outline.
    travel, share = stops - starts, np.linspace(0, 1, _LANDMARKS)[:, None]
    level, eased = travel[0] + share * (travel[-1] - travel[0]), (np.minimum(share, 1 - share) / _EASING).clip(0, 1)
    return starts, starts + level + (travel - level) * eased * (2 - eased)


def _fine_enough(shell: Shell, pull: _Pull) -> Shell:
    """A coarse mesh gets the edges that it needs to follow."""
    tree, view = cKDTree(pull.starts), pull.view
    finest = Path(pull.stops, False).length / 10

    def excess(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        a, b = view.seen(a), view.seen(b)
        length, middle = np.linalg.norm(a - b, axis=1), (a + b) / 2
        long = np.flatnonzero((length > finest) & (pull.away(middle) < length / 2))
        gap, found = (tree.query(middle[long, :2])[0] - length[long] / 2).clip(0), np.zeros(len(a))
        found[long] = length[long] / (finest + 0.8 * gap) * (gap < 0.8 * pull.reach)
        return found

    corners = view.seen(shell.vertices).astype(np.float32)[shell.faces]
    return refined(shell, excess, (np.abs(corners - corners[:, [1, 2, 0]]) > finest / 1.75).reshape(-1, 9).any(1))


def _moves(shell: Shell, pull: _Pull) -> np.ndarray:
    """(V, 3) in the mesh's frame, and exactly 0 beyond the pull's reach."""
    seen, moves = pull.view.seen(shell.vertices), np.zeros_like(shell.vertices)
    near = np.flatnonzero(pull.away(seen) < 0)
    gaps = cdist(seen[near, :2], pull.starts, "sqeuclidean").astype(np.float32)
    closeness = 1 / (gaps + (0.15 * pull.reach) ** 2) ** 2
    rear, front = (closeness @ pull.depths / closeness.sum(1, keepdims=True)).T
    beyond = (np.maximum(rear - seen[near, 2], seen[near, 2] - front) / pull.fade).clip(0, 1)
    shifts = _flow(pull, seen[near, :2]) * ((1 - beyond**2) ** 3)[:, None]

    # Another limb of the same body is left alone, however near it comes. A separate shell, such as a button, follows.
    moving, faces = np.zeros(len(seen), bool), shell.faces
    moving[near] = np.abs(shifts).max(1, initial=0) > 1e-5
    edges = np.column_stack([faces.ravel(), faces[:, [1, 2, 0]].ravel()])
    patch, body = pieces_of(edges[moving[edges].all(1)], len(seen)), pieces_of(faces, len(seen))
    closest = np.sqrt(gaps.min(1)) + beyond * pull.fade
    core = near[closest < closest.min(initial=np.inf) + 0.1 * pull.reach]
    follows = moving[near] & (np.isin(patch[near], patch[core]) | ~np.isin(body[near], body[core]))
    near, inverse = near[follows], np.linalg.inv(pull.view.matrix)
    moved = seen[near] + np.pad(shifts[follows], ((0, 0), (0, 1)))
    moves[near] = transformed(moved, inverse) - transformed(seen[near], inverse)
    return moves


def _flow(pull: _Pull, points: np.ndarray) -> np.ndarray:
    """(N, 2) shifts by radial basis functions of compact support, in steps small enough that the plane never folds."""
    travel = np.vstack([pull.stops - pull.starts, np.zeros_like(pull.pins)])
    marks, moved = np.vstack([pull.starts, pull.pins]), points.astype(np.float32)
    steps = int(np.clip(np.hypot(*travel.T).max() / pull.reach * 16, 2, 8))
    for _ in range(steps):
        weights = np.linalg.solve(_wendland(marks, marks, pull.reach) + 2e-3 * np.eye(len(marks)), travel / steps)
        moved += _wendland(moved, marks, pull.reach) @ weights.astype(np.float32)
        marks = marks + travel / steps
    return moved - points.astype(np.float32)


def _wendland(a: np.ndarray, b: np.ndarray, reach: float) -> np.ndarray:
    a, b = a / reach, (b / reach).astype(a.dtype)
    r = np.sqrt((a @ (-2 * b.T) + (b**2).sum(1) + (a**2).sum(1)[:, None]).clip(0, 1))
    return np.square(np.square(1 - r)) * (4 * r + 1)
