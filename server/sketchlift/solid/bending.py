"""Correcting each view's depth by the other drawings.

A view's layers move only along its own axis, so they stay on its ink. The move is a Gaussian process, fitted by
iterated closest points: nothing may lie outside another drawing's outline, that outline must be reached, and the
main and the back view must agree.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.spatial import cKDTree

from ..geometry.frames import pixel_centres
from ..geometry.planes import gentler_slopes, sampled
from ..geometry.vectors import dots, unit
from ..geometry.volume import Volume
from ..sketch.others import turned
from ..views.network import MAP_SIZE, PIXEL
from .layers import Layer
from .sightings import View, are_pinned

_POINTS, _KNOTS, _RIM_POINTS = 1200, 140, 300
_KERNEL = ((0.05, 0.7), (0.025, 0.25), (0.012, 0.1))  # By how much the depth is off, over how long a stretch.
_DOUBT = {"main": 0.7, "back": 1.2}  # Against those. The network has seen few things as the other drawings show them.
_OTHER_DOUBT = 2.5
_PAIR_DOUBT = 2
# How far the main view gives way to the back: alone, and when both were read with a side drawing.
_SHARES = (0.25, 0.32)
_SCHEDULE = (0.2, 0.12, 0.08, 0.06, 0.045, 0.035)  # Beyond this distance a point is taken to have no partner.
_OUTSIDE, _UNREACHED, _APART = 0.015, 0.02, 0.035  # The noise of each kind of evidence.
_HIDDEN = 3  # How much noisier a surface is that its view does not show.
_BY_NORMAL = 0.06  # What a unit of difference between two normals adds to the distance between their points.
_LOOSE = 0.2  # The share of half its length by which a view may miss each end, and be left to bend.
_ALONG = np.array([1, 1, 0.25], np.float32)  # Depth is unsure, so partners are sought mostly on the same ray.
_INSET = 0.005
_LATTICE = np.linspace(-1.2, 1.2, 32, dtype=np.float32)
_TICKS = pixel_centres(MAP_SIZE)

# Points that are to move, how fast a gap closes as each does, the gaps, the partners' distances, and the noise.
_Term = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray | float]


class _Sheet:
    """Points spread evenly over a view's surface, in the canvas frame."""

    def __init__(self, view: View) -> None:
        self.view, camera = view, view.camera.astype(np.float32)
        points, normals, hidden = _samples(view.layers)
        self.points, self.normals, self.way = points @ camera, normals @ camera, camera[2]
        self.noise = np.where(hidden, np.float32(_HIDDEN), np.float32(1))


@dataclass(frozen=True)
class _Bend:
    """A move along one `way`: a sum of kernels, with these `amounts` at the `knots`."""

    way: np.ndarray
    knots: np.ndarray
    amounts: np.ndarray

    def __call__(self, view: View, share: float = 1) -> View:
        x, y = np.meshgrid(_TICKS, _TICKS)
        depths = [depth for layer in view.layers for depth in (layer.front, layer.back)]
        sheets = [np.dstack([x, y, depth]) for depth in depths]
        shown = [layer.outline > -4 * PIXEL for layer in view.layers for _ in range(2)]
        moves = Volume(np.zeros(3 * _LATTICE.shape, np.float32), _LATTICE[[0, 0, 0]], float(_LATTICE[1] - _LATTICE[0]))
        near = moves.around(np.concatenate([sheet[at] for sheet, at in zip(sheets, shown)]))
        camera = view.camera.astype(np.float32)
        amounts = self.amounts * (share * (self.way @ camera[2]))
        moves.values[near] = _kernel(_LATTICE[np.argwhere(near)] @ camera, self.knots) @ amounts
        moved = iter(depth + moves.at(sheet) for depth, sheet in zip(depths, sheets))
        return replace(view, layers=[Layer(each.outline, next(moved), next(moved)) for each in view.layers])


class _Rim:
    """A view's outline: its signed distance and the slopes of that, and points along it with their normals."""

    def __init__(self, view: View) -> None:
        self.axis = view.axis
        outline, self.plane = view.layers[0].outline, view.camera[:2].astype(np.float32)
        self.field = np.stack([outline - _INSET, *np.gradient(outline, PIXEL)[::-1]])
        points, normals, _ = _along(outline)
        every = len(points) // _RIM_POINTS + 1
        # The nearest of a few points on a surface lies a little within its outline.
        self.points, self.normals = (points - 2.4 * _INSET * normals)[::every], normals[::every]


def agreed(views: list[View]) -> list[View]:
    """In the same order. The first is the main one. One from across it is bent only if its depth will be used."""
    views, rims = [_spanning(view, views) for view in views], [_Rim(view) for view in views if view.name != "back"]
    for k, view in enumerate(views):
        across = [rim for rim in rims if rim.axis != view.axis]
        if across and (view.axis == views[0].axis or are_pinned(views)):
            views[k] = _fitted(_Sheet(view), partial(_to_rims, across), _DOUBT.get(view.name, _OTHER_DOUBT))(view)
    for k in (k for k, view in enumerate(views) if view.name == "back"):
        # Were both free to move, they would agree by going flat. So one goes all the way, and they meet on its path.
        back = views[k] if len(views) > 2 else _level_with(views[k], views[0])
        share = _SHARES[any(view.axis == 0 for view in views)]
        bend = _fitted(_Sheet(back), partial(_to_sheet, _Sheet(views[0])), _PAIR_DOUBT)
        views[0], views[k] = bend(views[0], -share), bend(back, 1 - share)
    return views


def _level_with(back: View, main: View) -> View:
    """One drawing cannot tell how far away a thing is."""
    shown = main.outline >= min(0, main.outline.max())
    middles = [turned((v.layers[0].front + v.layers[0].back) / 2, v.camera, main.camera) for v in (main, back)]
    shift = -float(np.median((middles[0] + middles[1])[shown]))
    return replace(back, layers=[Layer(each.outline, each.front + shift, each.back + shift) for each in back.layers])


def _spanning(view: View, views: list[View]) -> View:
    """Moved and stretched along its axis until it is roughly as long as the others have it; if any can say."""
    shown = [layer.outline >= min(0, layer.outline.max()) for layer in view.layers]
    depths = np.concatenate([[layer.back[at], layer.front[at]] for layer, at in zip(view.layers, shown)], 1)
    ends = np.array([depths[0].min(), max(depths[1].max(), depths[0].min() + PIXEL)])
    wanted = ends
    if across := next((other for other in views if other.axis != view.axis), None):
        half = np.abs(_along(across.outline)[0] @ across.camera[:2, view.axis]).max(initial=PIXEL)
        wanted = ends.clip([-half - _LOOSE * half, half - _LOOSE * half], [_LOOSE * half - half, half + _LOOSE * half])
    scale = float(np.ptp(wanted) / np.ptp(ends))
    shift = float(wanted[0] - scale * ends[0])
    layers = [Layer(each.outline, each.front * scale + shift, each.back * scale + shift) for each in view.layers]
    return replace(view, layers=layers)


def _fitted(sheet: _Sheet, terms: Callable[[_Sheet, np.ndarray], list[_Term]], doubt: float) -> _Bend:
    """By Gauss-Newton steps on the whitened amounts."""
    knots = sheet.points[:_KNOTS]
    root = cholesky(_kernel(knots, knots).astype(float) + 2e-5 * np.eye(_KNOTS))
    whitening = (doubt * solve_triangular(root, np.eye(_KNOTS))).astype(np.float32)
    basis, unknowns = _kernel(sheet.points, knots) @ whitening, np.zeros(_KNOTS, np.float32)
    for reach in _SCHEDULE:
        stiffness, force = np.zeros((2, _POINTS), np.float32)
        for index, rates, gaps, distances, noise in terms(sheet, sheet.points + np.outer(basis @ unknowns, sheet.way)):
            weights = rates / (noise * (1 + (distances / reach) ** 2)) ** 2
            stiffness += np.bincount(index, weights * rates, _POINTS)
            force += np.bincount(index, weights * gaps, _POINTS)
        hessian = (basis.T * stiffness) @ basis + np.eye(_KNOTS)
        unknowns += cho_solve(cho_factor(hessian), force @ basis - unknowns)
    return _Bend(sheet.way, knots, whitening @ unknowns)


def _to_rims(rims: list[_Rim], sheet: _Sheet, points: np.ndarray) -> list[_Term]:
    terms: list[_Term] = []
    for rim in rims:
        seen, way = points @ rim.plane.T, rim.plane @ sheet.way
        inward, *slopes = sampled(rim.field, seen)
        out = np.flatnonzero(inward < 0)
        terms.append((out, (way @ slopes)[out], -inward[out], inward[out] / 1.5, _OUTSIDE))

        tree = _tree(seen, sheet.normals @ rim.plane.T / 2)
        distances, near = tree.query(np.hstack([rim.points, _BY_NORMAL / 2 * rim.normals]), 4)
        outermost = near[np.arange(len(near)), (seen[near] * rim.normals[:, None]).sum(2).argmax(1)]
        gaps = dots(rim.points - seen[outermost], rim.normals)
        terms.append((outermost, rim.normals @ way, gaps, distances[:, 0], _UNREACHED))
    return terms


def _to_sheet(fixed: _Sheet, sheet: _Sheet, points: np.ndarray) -> list[_Term]:
    """Partners are sought both ways."""
    own, other, some = _tree(points * _ALONG, sheet.normals), _tree(fixed.points * _ALONG, fixed.normals), _POINTS // 2
    (there, theirs), (back, ours) = other.query(own.data[:some], eps=0.5), own.query(other.data[:some], eps=0.5)
    a, b = np.r_[:some, ours], np.r_[theirs, :some]
    across = unit(sheet.normals[a] / sheet.noise[a, None] + fixed.normals[b] / fixed.noise[b, None])
    noise = _APART * np.hypot(sheet.noise[a], fixed.noise[b]) / np.sqrt(2)
    return [(a, across @ sheet.way, dots(fixed.points[b] - points[a], across), np.r_[there, back], noise)]


def _tree(points: np.ndarray, normals: np.ndarray) -> cKDTree:
    return cKDTree(np.hstack([points, _BY_NORMAL * normals]), balanced_tree=False, compact_nodes=False)


def _kernel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(A, B) rational quadratic covariances."""
    squares = (dots(a, a)[:, None] + dots(b, b) - 2 * a @ b.T).clip(0)
    return np.add.reduce([size**2 / (1 + squares * (0.5 / length**2)) ** 2 for size, length in _KERNEL])


def _along(outline: np.ndarray) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, ...]]:
    """(N, 2) points on an outline, their outward normals, and their pixels."""
    at = np.nonzero(np.abs(outline) < PIXEL / 2)
    normals = -unit(np.column_stack([slope[at] for slope in np.gradient(outline)[::-1]]))
    return _TICKS[np.column_stack(at[::-1])] + normals * outline[at][:, None], normals, at


def _samples(layers: list[Layer]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points and normals in the layers' own frame, in no order, and whether each is hidden."""
    random, parts = np.random.default_rng(0), []
    for number, layer in enumerate(layers):
        at = np.nonzero(layer.outline >= min(0, layer.outline.max()))
        for depth, way in ((layer.front, 1), (layer.back, -1)):
            up, right = (slope[at].clip(-5 * PIXEL, 5 * PIXEL) / PIXEL for slope in gentler_slopes(depth))
            normals = way * np.column_stack([-right, -up, np.ones(len(up))])
            areas, hidden = np.linalg.norm(normals, axis=1).clip(max=3), np.full(len(up), number > 0 or way < 0)
            parts.append((np.column_stack([_TICKS[at[1]], _TICKS[at[0]], depth[at]]), normals, areas, hidden))
    flat, normals, at = _along(layers[0].outline)
    back, wall = layers[0].back[at], (layers[0].front - layers[0].back)[at]
    rim = np.column_stack([flat, back + wall * random.random(len(wall))]), np.pad(normals, ((0, 0), (0, 1)))
    parts.append((*rim, 3 + wall.clip(0, 0.2) / (2 * PIXEL), np.zeros(len(wall), bool)))
    points, normals, areas, hidden = map(np.concatenate, zip(*parts))
    total = np.cumsum(areas)
    chosen = np.searchsorted(total, random.random(_POINTS) * total[-1])
    return points[chosen].astype(np.float32), unit(normals[chosen]).astype(np.float32), hidden[chosen]
