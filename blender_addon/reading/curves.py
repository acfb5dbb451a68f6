"""Grease Pencil's four types of curve, as polylines."""

import bpy
import numpy as np

from ..arrays import ranges, read_or

_CATMULL_ROM, _POLY, _BEZIER, _NURBS = range(4)
_STEPS = 12


def polylines(
    drawing: bpy.types.GreasePencilDrawing, starts: np.ndarray, counts: np.ndarray, filled: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(N, 3) points along all strokes, the (S,) count of each, and the (N,) control point that each follows.

    A cyclic stroke ends on its first point. So does a `filled` one, by a straight edge if it is not cyclic.
    """
    positions = read_or(drawing, "position", np.zeros((0, 3)))
    kinds, cyclic = read_or(drawing, "curve_type", 0 * counts), read_or(drawing, "cyclic", counts < 0)
    closed = cyclic | filled
    index, last = ranges(starts, counts + closed), np.cumsum(counts + closed) - 1
    index[last[closed]] = starts[closed]
    if (kinds == _POLY).all():
        return positions.take(index, 0), counts + closed, index

    curved = np.repeat(kinds != _POLY, counts + closed)
    curved[last] = curved[last[closed & ~cyclic] - 1] = False
    steps = np.where(curved, min(_STEPS, 60_000 // len(index) + 1), 1)
    bezier, tangents = np.repeat(kinds == _BEZIER, counts)[:, None], _tangents(positions, starts, counts, cyclic)
    left = np.where(bezier, read_or(drawing, "handle_left", positions), positions - tangents / 3)
    right = np.where(bezier, read_or(drawing, "handle_right", positions), positions + tangents / 3)
    points = _along_beziers(positions[index], left[index], right[index], steps)
    totals = np.add.reduceat(steps, last + 1 - counts - closed)

    orders, modes = read_or(drawing, "nurbs_order", 0 * counts + 4), read_or(drawing, "knots_mode", 0 * counts)
    weights, ends = read_or(drawing, "nurbs_weight", np.ones(len(positions))), np.cumsum(totals)
    for k in np.flatnonzero((kinds == _NURBS) & (counts >= orders) & (orders > 1)):
        own, line = slice(starts[k], starts[k] + counts[k]), points[ends[k] - totals[k] : ends[k]]
        count = len(line) - int(closed[k] and not cyclic[k])
        line[:count] = _along_nurbs(positions[own], weights[own], int(orders[k]), modes[k], bool(cyclic[k]), count)
        line[count:] = line[0]
    return points, totals, index.repeat(steps)


def _tangents(positions: np.ndarray, starts: np.ndarray, counts: np.ndarray, cyclic: np.ndarray) -> np.ndarray:
    """A Catmull-Rom curve's, at each control point. An open curve's end stands in for its missing neighbour."""
    before, after, ends = np.arange(-1, len(positions) - 1), np.arange(1, len(positions) + 1), starts + counts - 1
    before[starts], after[ends] = np.where(cyclic, ends, starts), np.where(cyclic, starts, ends)
    return (positions.take(after, 0) - positions.take(before, 0)) / 2


def _along_beziers(points: np.ndarray, left: np.ndarray, right: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """So many `steps` along the segment that starts at each point."""
    here = np.repeat(np.arange(len(points)), steps)
    following, t = (here + 1) % len(points), (ranges(0 * steps, steps) / steps[here])[:, None].astype(np.float32)
    s = 1 - t
    return s * s * (s * points[here] + 3 * t * right[here]) + t * t * (3 * s * left[following] + t * points[following])


def _along_nurbs(
    points: np.ndarray, weights: np.ndarray, order: int, mode: int, cyclic: bool, count: int
) -> np.ndarray:
    """De Boor's algorithm, at `count` evenly spread parameters."""
    degree = order - 1
    controls = np.column_stack([points * weights[:, None], weights])
    controls = np.concatenate([controls, controls[: degree * cyclic]])
    knots = _knots(len(points), order, mode, cyclic)
    at = np.linspace(knots[degree], knots[len(controls)] - 1e-9, count)
    near = np.searchsorted(knots, at, "right")[:, None] - order + np.arange(order)
    blend = controls[near]
    for depth in range(1, order):
        low, high = knots[near[:, depth:]], knots[near[:, depth:] + order - depth]
        share = ((at[:, None] - low) / (high - low))[..., None]
        blend = (1 - share) * blend[:, :-1] + share * blend[:, 1:]
    return blend[:, 0, :3] / np.maximum(blend[:, 0, 3:], 1e-12)


def _knots(count: int, order: int, mode: int, cyclic: bool) -> np.ndarray:
    """For Blender's modes: 0 is Normal, 1 Endpoint, 2 Bezier, and 3 both."""
    to_ends, repeats = mode in (1, 3), order - 1 if mode in (2, 3) else 1
    first = order - cyclic if to_ends else min(2, repeats)
    rising = np.maximum((np.arange(count + 1) - (to_ends and cyclic) - first) // repeats + 1, 0).astype(float)
    rising[0] -= to_ends and cyclic
    if cyclic:
        # The spacing comes round again after the last point.
        return np.r_[0, np.resize(np.diff(rising), count + 2 * order - 2).cumsum()]
    if to_ends:
        return np.r_[rising[:count], [rising[count]] * order]
    return np.maximum((np.arange(count + order) - first) // repeats + 1, 0).astype(float)
