"""A quick hand lets a vase wander and a house lean. A gentle warp of the page undoes that."""

from dataclasses import replace

import cv2
import numpy as np

from ..geometry.frames import is_square_on, pixel_centres
from ..geometry.planes import blurred, labelled, resized, sampled
from ..sketch.intent import marks_of
from ..sketch.lines import Lines
from ..sketch.normalise import Sketch
from ..solid.first_pass import FirstPass
from ..solid.layers import Layer
from ..views.network import MAP_SIZE
from .evidence import MEANT_ROUND
from .ink import SPACING

MEANT_SQUARE = ("building", "furniture")
_LEAST, _MOST = 0.03, 0.2  # On the canvas. With less the forms fit as it is, and with more it is meant.
_ABRUPT = 0.025  # A middle that leaves its own smooth course by this much has met a spout or a handle.
_FEW = 0.07  # The share of the rows that may do so, or be in two pieces.
_END = 0.06  # The share of the height, at either end, where a slanting rim or base hides the middle.
_SIDE, _LEAN = 0.25, 0.27  # The least length of a line that is meant to be level or plumb, and its greatest slope.
_SHAKY = 0.002  # Level lines that stray by less were ruled, and any slant is then meant.
_KNOTS = 8
_MOST_INK = 0.06  # A share of the canvas.


def trued(sketch: Sketch, first: FirstPass) -> tuple[Sketch, FirstPass] | None:
    """None if the drawing needs none or is intricate, or if something else depends on just where its lines are."""
    if sketch.cover or first.others or sketch.ink.mean() > _MOST_INK or marks_of(sketch):
        return None
    if first.category in MEANT_ROUND:
        moves = _onto_one_axis(first.visible.outline > 0)
    else:
        moves = _squaring(sketch.lines) if first.category in MEANT_SQUARE and is_square_on(first.camera) else None
    if moves is None or not _LEAST < np.abs(along := sampled(moves, sketch.lines.points)).max() < _MOST:
        return None

    slips = -sampled(moves, _places(MAP_SIZE) - moves.reshape(2, -1).T).reshape(moves.shape)

    def source(points: np.ndarray) -> np.ndarray:
        return points + sampled(slips, points).T

    def warped(planes: np.ndarray) -> np.ndarray:
        return sampled(planes, source(_places(planes.shape[-1]))).reshape(planes.shape).astype(np.float32)

    lines, layer = replace(sketch.lines, points=sketch.lines.points + along.T), first.visible
    solid = first.solid.covering(np.pad(lines.points, ((0, 0), (0, 1))), outside := first.solid.values[0, 0, 0])
    cells = solid.positions(solid.box(-np.inf, np.inf))
    cells[..., :2] = source(cells[:, :, 0, :2].reshape(-1, 2)).reshape(*cells.shape[:2], 1, 2)
    first = replace(
        first,
        solid=replace(solid, values=solid.at(cells)).sealed(outside),
        visible=Layer(*warped(np.stack([layer.outline, layer.front, layer.back]))),
        normal=warped(first.normal),
        edge=warped(first.edge),
    )
    return replace(sketch, lines=lines, ink=lines.raster(), artwork=replace(sketch.artwork, slips=slips)), first


def _places(size: int) -> np.ndarray:
    return np.stack(np.meshgrid(*2 * [pixel_centres(size)]), -1).reshape(-1, 2)


def _onto_one_axis(shown: np.ndarray) -> np.ndarray | None:
    """(2, R, C) moves that centre each row of a silhouette, if that is one plain piece."""
    ticks, rows = pixel_centres(len(shown)), np.flatnonzero(shown.any(1))
    rows = rows[int(_END * len(rows)) : len(rows) - int(_END * len(rows))]
    body = shown[rows]
    if len(rows) < 8 or labelled(~shown)[1] > 1 or np.mean((body[:, 1:] > body[:, :-1]).sum(1) > 1) > _FEW:
        return None
    middles = np.interp(np.arange(len(shown)), rows, body @ ticks / body.sum(1))
    smooth = blurred(middles[:, None], 0.015 * len(shown))
    if np.mean(np.abs(middles - smooth[:, 0])[rows] > _ABRUPT) > _FEW:
        return None
    return (body.sum(1) @ smooth[rows] / body.sum() - smooth) * np.stack([np.ones(shown.shape), 0 * shown])


def _squaring(lines: Lines) -> np.ndarray | None:
    """(2, R, C) moves that make the long lines level or plumb that nearly are, if the hand is shaky."""
    sides: tuple[list[np.ndarray], ...] = ([], [])  # Those along which x hardly changes, and y.
    for line in lines.resampled(SPACING).split():
        corners = cv2.approxPolyDP(line.astype(np.float32), 0.05, False)
        ends = np.unique(np.r_[0, np.abs(corners - line).sum(2).argmin(1), len(line) - 1])
        for start, stop in zip(ends, ends[1:]):
            if (span := np.abs(line[stop] - line[start])).max() > _SIDE and span.min() < _LEAN * span.max():
                sides[span.argmin()].append(line[start + 2 : stop - 1])
    if not all(sides) or np.quantile([side[:, 1].std() for side in sides[1]], 0.3) < _SHAKY:
        return None
    hats, steps = np.eye(_KNOTS**2).reshape(-1, _KNOTS, _KNOTS), []
    stiffness = np.vstack(
        [0.03 * np.eye(_KNOTS**2), *(0.35 * np.diff(hats, axis=k).reshape(_KNOTS**2, -1).T for k in (1, 2))]
    )
    for axis, each in enumerate(sides):
        rows = [np.column_stack([sampled(hats, side).T, -side[:, axis]]) for side in each]
        system = np.vstack([*(row - row.mean(0) for row in rows), np.pad(stiffness, ((0, 0), (0, 1)))])
        steps.append(np.linalg.lstsq(system[:, :-1], system[:, -1])[0].reshape(_KNOTS, _KNOTS))
    return np.stack([resized(step, MAP_SIZE) for step in steps])
