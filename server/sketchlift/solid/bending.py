"""Correcting each view's depth by the other drawings.

A view's layers move only along its own axis, so they stay on its ink. The move is a Gaussian process, fitted by
iterated closest points: nothing may lie outside another drawing's outline, that outline must be reached, and the
main and the back view must agree.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.spatial import cKDTree

from ..geometry.frames import pixel_centres
from ..geometry.planes import gentler_slopes, sampled
from ..geometry.vectors import dots, unit
from ..geometry.volume import Volume
from ..views.network import MAP_SIZE, PIXEL
from .layers import Layer
from .sightings import View, are_pinned

_POINTS, _KNOTS, _RIM_POINTS = 1200, 140, 300
_KERNEL = ((0.05, 0.7), (0.025, 0.25), (0.012, 0.1))  # By how much the depth is off, over how long a stretch.
_DOUBT = {"main": 1, "back": 1.2}  # Against those. The network has seen few things as the other drawings show them.
_OTHER_DOUBT = 2.5
_SCHEDULE = (0.2, 0.12, 0.08, 0.06, 0.045, 0.035)  # Beyond this distance a point is taken to have no partner.
_OUTSIDE, _UNREACHED, _APART = 0.015, 0.02, 0.06  # The noise of each kind of evidence.
_HIDDEN = 3  # How much noisier a surface is that its view does not show.
_BY_NORMAL = 0.06  # What a unit of difference between two normals adds to the distance between their points.
_LOOSE = 0.2  # The share of half its length by which a view may miss each end, and be left to bend.
_INSET = 0.005
_LATTICE = np.linspace(-1.2, 1.2, 32, dtype=np.float32)
_TICKS = pixel_centres(MAP_SIZE)

_Rows = dict[int, np.ndarray]  # For each view that takes part, how some gaps close by each of its unknowns.


class _Sheet:
    """Points spread evenly over a view's surface, in the canvas frame, and how each moves by the unknowns."""

    def __init__(self, view: View) -> None:
        self.view, camera = view, view.camera.astype(np.float32)
        self.own, normals, hidden = _samples(view.layers)
        self.rest, self.normals, self.way = self.own @ camera, normals @ camera, camera[2]
        self.noise = np.where(hidden, np.float32(_HIDDEN), np.float32(1))
        self.knots = self.own[:_KNOTS]
        root = cholesky(_kernel(self.knots, self.knots).astype(float) + 2e-5 * np.eye(_KNOTS))
        self.whitening = (_DOUBT.get(view.name, _OTHER_DOUBT) * solve_triangular(root, np.eye(_KNOTS))).astype("f4")
        self.basis = _kernel(self.own, self.knots) @ self.whitening

    def rows(self, index: np.ndarray | slice, rates: np.ndarray) -> np.ndarray:
        return self.basis[index] * rates.astype(np.float32)[:, None]

    def bent(self, unknowns: np.ndarray) -> View:
        x, y = np.meshgrid(_TICKS, _TICKS)
        sheets = [np.dstack([x, y, depth]) for layer in self.view.layers for depth in (layer.front, layer.back)]
        shown = [layer.outline > -4 * PIXEL for layer in self.view.layers for _ in range(2)]
        moves = Volume(np.zeros(3 * _LATTICE.shape, np.float32), _LATTICE[[0, 0, 0]], float(_LATTICE[1] - _LATTICE[0]))
        near = moves.around(np.concatenate([sheet[at] for sheet, at in zip(sheets, shown)]))
        moves.values[near] = _kernel(_LATTICE[np.argwhere(near)], self.knots) @ (self.whitening @ unknowns)
        depths = iter(sheet[..., 2] + moves.at(sheet) for sheet in sheets)
        return replace(self.view, layers=[Layer(each.outline, next(depths), next(depths)) for each in self.view.layers])


class _Rim:
    """A view's outline: its signed distance and the slopes of that, and points along it with their normals."""

    def __init__(self, view: View) -> None:
        outline, self.plane = view.layers[0].outline, view.camera[:2].astype(np.float32)
        self.field = np.stack([outline - _INSET, *np.gradient(outline, PIXEL)[::-1]])
        points, normals, _ = _along(outline)
        every = len(points) // _RIM_POINTS + 1
        # The nearest of a few points on a surface lies a little within its outline.
        self.points, self.normals = (points - 2.4 * _INSET * normals)[::every], normals[::every]


def agreed(views: list[View]) -> list[View]:
    """In the same order. The first is the main one. One from across it is bent only if its depth will be used."""
    views = [_spanning(view, views) for view in views]
    facing = [view for view in views if view.axis == views[0].axis]
    groups = [facing] + [[view] for view in views if view.axis != views[0].axis and are_pinned(views)]
    done = {view.name: view for group in groups for view in _bent(group, views)}
    return [done.get(view.name, view) for view in views]


def _spanning(view: View, views: list[View]) -> View:
    """Moved and stretched along its axis until it is roughly as long as the others have it; or else centred."""
    shown = [layer.outline >= min(0, layer.outline.max()) for layer in view.layers]
    depths = np.concatenate([[layer.back[at], layer.front[at]] for layer, at in zip(view.layers, shown)], 1)
    ends = np.array([depths[0].min(), max(depths[1].max(), depths[0].min() + PIXEL)])
    wanted = ends - ends.mean()
    if across := next((other for other in views if other.axis != view.axis), None):
        half = np.abs(_along(across.outline)[0] @ across.camera[:2, view.axis]).max(initial=PIXEL)
        wanted = ends.clip([-half - _LOOSE * half, half - _LOOSE * half], [_LOOSE * half - half, half + _LOOSE * half])
    scale = float(np.ptp(wanted) / np.ptp(ends))
    shift = float(wanted[0] - scale * ends[0])
    layers = [Layer(each.outline, each.front * scale + shift, each.back * scale + shift) for each in view.layers]
    return replace(view, layers=layers)


def _bent(moving: list[View], fixed: list[View]) -> list[View]:
    """The `moving` views, which share an axis, in agreement with each other and with the outlines of the `fixed`."""
    sheets, rims = [_Sheet(view) for view in moving], [_Rim(view) for view in fixed if view.axis != moving[0].axis]
    unknowns = np.zeros((len(sheets), _KNOTS), np.float32)
    for reach in _SCHEDULE:
        points = [sheet.rest + np.outer(sheet.basis @ x, sheet.way) for sheet, x in zip(sheets, unknowns)]
        terms = [term for k in range(len(sheets)) for rim in rims for term in _to_rim(k, sheets, points, rim)]
        terms += [_to_view(k, 1 - k, sheets, points) for k in range(2) if len(sheets) == 2]
        hessian, pull = np.eye(unknowns.size), -unknowns.astype(float)
        blocks = hessian.reshape(2 * unknowns.shape)
        for rows, gaps, distances, noise in terms:
            weights = ((noise * (1 + (distances / reach) ** 2)) ** -2.0).astype(np.float32)
            for a, own in rows.items():
                weighted = own.T * weights
                pull[a] += weighted @ gaps.astype(np.float32)
                for b, other in rows.items():
                    blocks[a, :, b] += weighted @ other
        unknowns += cho_solve(cho_factor(hessian), pull.ravel()).reshape(unknowns.shape)
    return [sheet.bent(x) for sheet, x in zip(sheets, unknowns)]


_Term = tuple[_Rows, np.ndarray, np.ndarray, np.ndarray | float]  # Then the gaps, the partners' distances, the noise.


def _to_rim(k: int, sheets: list[_Sheet], points: list[np.ndarray], rim: _Rim) -> list[_Term]:
    sheet = sheets[k]
    seen, way = points[k] @ rim.plane.T, rim.plane @ sheet.way
    inward, *slopes = sampled(rim.field, seen)
    out = np.flatnonzero(inward < 0)
    outside = {k: sheet.rows(out, (way @ slopes)[out])}, -inward[out], inward[out] / 1.5, _OUTSIDE

    tree = _tree(seen, sheet.normals @ rim.plane.T / 2)
    distances, near = tree.query(np.hstack([rim.points, _BY_NORMAL / 2 * rim.normals]), 4)
    outermost = near[np.arange(len(near)), (seen[near] * rim.normals[:, None]).sum(2).argmax(1)]
    gaps = dots(rim.points - seen[outermost], rim.normals)
    return [outside, ({k: sheet.rows(outermost, rim.normals @ way)}, gaps, distances[:, 0], _UNREACHED)]


def _to_view(a: int, b: int, sheets: list[_Sheet], points: list[np.ndarray]) -> _Term:
    one, other, some = sheets[a], sheets[b], slice(_POINTS // 2)
    asked = np.hstack([points[a][some], _BY_NORMAL * one.normals[some]])
    distances, near = _tree(points[b], other.normals).query(asked, eps=0.5)
    across = unit(one.normals[some] / one.noise[some, None] + other.normals[near] / other.noise[near, None])
    rows = {a: one.rows(some, across @ one.way), b: other.rows(near, -across @ other.way)}
    noise = _APART * np.hypot(one.noise[some], other.noise[near]) / np.sqrt(2)
    return rows, dots(points[b][near] - points[a][some], across), distances, noise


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
