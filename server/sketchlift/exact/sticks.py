"""Parts that are drawn as single lines, such as a doodled chair's legs or a cup's handle, as sweeps."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..geometry.planes import depth_in, grown, sampled
from ..geometry.raster import cells_of
from ..geometry.vectors import face_crosses, unit
from ..geometry.volume import THINNEST
from ..sketch.lines import Lines
from ..solid.first_pass import FirstPass
from ..wire.data import Mesh
from .ink import SPACING, Ink
from .model import Model
from .overlay import Overlay
from .sampling import cloud_on
from .sweep import Sweep, spline_basis

RADIUS = 0.024
_THICKEST = 0.05  # The largest radius that the network gives to a single line.
_SHORTEST = 5  # In points of ink. A shorter one is a line that overshoots its corner.
_WIDEST_GAP = 0.13  # In the drawing, between a stick's end and what it is meant to meet.
_ASIDE, _ONWARD = 3, 0.3  # The price of bending a stick to meet something, and of running on; changing depth has 1.
_DEAREST = 0.5
_UPRIGHT = np.cos(np.radians(30))
_BITE = 0.01


def stick_points(ink: Ink, first: FirstPass) -> np.ndarray:
    """(N,) which ink runs down the middle of something that is thin both ways, and has no outline drawn beside it."""
    layer, found = first.visible, np.zeros(len(ink.points), bool)
    inset, widest = (sampled(plane, ink.points) for plane in (layer.outline, grown(layer.outline, 5)))
    on_rim = inset < 0.6 * THINNEST * first.solid.voxel
    middle = ~on_rim & (inset > 0.6 * widest) & (widest < _THICKEST)
    if middle.sum() < _SHORTEST:
        return found
    middle[middle] = cKDTree(ink.points[on_rim]).query(ink.points[middle])[0] > _THICKEST
    # It runs on through crossings and up to the body that it meets.
    free = ~on_rim & ~bodies_in(layer.outline)[cells_of(ink.points, len(layer.outline))]
    runs = np.cumsum(np.diff(free, prepend=False) | (np.diff(ink.lines.owner, prepend=-1) > 0))
    deep = sampled(layer.front - layer.back, ink.points) > 3 * _THICKEST
    sizes, sure, flat = (np.bincount(runs, each) for each in (free, free & middle, free & deep))
    return ((sizes >= _SHORTEST) & (sure >= np.maximum(3, 0.3 * sizes)) & (flat < 0.4 * sizes))[runs]


def bodies_in(outline: np.ndarray) -> np.ndarray:
    """The morphological opening of a silhouette, given as a signed distance, that no stick survives."""
    return depth_in(outline < _THICKEST) * (2 / len(outline)) < _THICKEST + 0.01


def with_sticks(model: Model, sticks: list[Lines], overlay: Overlay, first: FirstPass, rest: Mesh | None) -> Model:
    """Each lies at the soft solid's depth. An end that is drawn up to the model, the `rest` or another meets it."""
    draft, layer = model.uncut.draft, first.visible
    skin = cloud_on(Mesh(draft.seen, draft.faces), 0.03)
    anchors, forms = skin.points - _BITE * skin.normals, []
    paths: list[np.ndarray] = []
    if rest:
        middles = rest.vertices[rest.faces[::5, 0]] - _BITE * unit(face_crosses(rest.vertices, rest.faces[::5]))
        anchors = np.vstack([anchors, middles])
    for line in sorted((line for lines in sticks for line in lines.split()), key=lambda line: -len(line)):
        # A line that is drawn twice is one stick.
        if not paths or np.mean(cKDTree(np.vstack(paths)[:, :2]).query(line)[0] < 1.5 * RADIUS) < 0.7:
            depths = sampled((layer.front + layer.back) / 2, line) + overlay.read(overlay.shift, line)
            paths.append(np.column_stack([line, _steadied(depths, line, model.lens.turn[:, 1])]))
    while paths:
        tree = cKDTree(anchors[:, :2])
        path = paths.pop(int(np.argmin([tree.query(each[[0, -1], :2])[0].min() for each in paths])))
        gaps = tree.query(path[[0, -1], :2])[0]
        path = path[::-1] if gaps[0] < gaps[1] else path
        # The nearer end must meet something, and the other does if that is cheap.
        path = _run_on(_run_on(path, anchors, gaps.min(), np.inf)[::-1], anchors, gaps.max(), _DEAREST)
        if sweep := _sweep(model.lens.unproject(path)):
            forms.append(sweep)
            anchors = np.vstack([anchors, model.lens.project(sweep.path(len(path))[0])])
    # They come before the cuts, so that a handle stops in its cup's wall.
    at = next((k for k, form in enumerate(model.forms) if form.cut), len(model.forms))
    return replace(model, forms=(*model.forms[:at], *forms, *model.forms[at:]))


def _steadied(depths: np.ndarray, line: np.ndarray, up: np.ndarray) -> np.ndarray:
    """A stick that is drawn about upright is upright in depth too. Any other follows the trend of its soft solid."""
    rise = (line - line.mean(0)) @ up[:2] / (up[:2] @ up[:2])
    if np.ptp(rise) * np.hypot(*up[:2]) > _UPRIGHT * SPACING * (len(line) - 1):
        return np.median(depths - rise * up[2]) + rise * up[2]
    along = np.arange(len(line))
    return np.polynomial.Polynomial.fit(along, ndimage.median_filter(depths, 5), 1 + (len(line) > 25))(along)


def _run_on(path: np.ndarray, anchors: np.ndarray, gap: float, most: float) -> np.ndarray:
    """The (N, 3) canvas path, with its last end carried on to the anchor that lies most nearly in its way.

    If there is no `most` that this may cost, the whole path moves to the anchor's depth, and otherwise only that end.
    """
    way = unit(path[-1:] - path[-5:-4])[0]
    way /= np.hypot(*way[:2]) + 1e-9
    offsets = anchors - path[-1]
    onward = offsets[:, :2] @ way[:2]
    aside = offsets - onward.clip(0)[:, None] * way
    prices = _ASIDE * np.hypot(*aside[:, :2].T) + _ONWARD * onward.clip(0) + np.abs(aside[:, 2])
    if gap > _WIDEST_GAP or prices.min() > most:
        return np.vstack([path, path[-1] + way * SPACING * [[1], [2]]])
    best = prices.argmin()
    path = path + np.linspace(most == np.inf, 1, len(path))[:, None] * [0, 0, aside[best, 2]]
    steps = int(np.linalg.norm(anchors[best] - path[-1]) / SPACING) + 1
    return np.vstack([path, np.linspace(path[-1], anchors[best], steps + 1)[1:]])


def _sweep(path: np.ndarray) -> Sweep | None:
    """The simplest that follows the (N, 3) path and keeps its two ends."""
    found = None
    for count in (2, 3, 4, 5, 7, 9, 12):
        basis, controls = spline_basis(count, len(path)), np.linspace(path[0], path[-1], count)
        controls[1:-1] += np.linalg.lstsq(basis[:, 1:-1], path - basis @ controls, rcond=None)[0]
        if (sweep := Sweep(controls, np.full(2, RADIUS))).is_sound():
            found = sweep
            if cKDTree(sweep.path(2 * len(path))[0]).query(path)[0].max() < 1.2 * RADIUS:
                break
    return found
