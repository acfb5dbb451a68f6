"""Bending the soft solid along the lines of sight until its faces are square to the drawing's own axes.

The network's depth is least sure in perspective, where a box comes out twisted. Such a bend leaves it on the ink.
"""

from dataclasses import dataclass

import numpy as np

from ..geometry.vectors import dots, unit
from ..wire.data import PointCloud
from .lens import Lens

_POWERS = [(0,), (1,), (2,), (0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]  # The terms of a quadratic in x, y and z.
_DOUBT = 0.12  # Of each of its coefficients.
_NOISE = 0.012  # Of the mean slope of a whole surface.
_REACHES = (0.3, 0.2, 0.12)  # In radians: a face further than this from an axis is taken to be slanted.


@dataclass(frozen=True)
class Bend:
    """Adds a quadratic of canvas position to z."""

    coefficients: np.ndarray

    def __call__(self, points: np.ndarray) -> np.ndarray:
        bent, axes = points.copy(), np.moveaxis(points, -1, 0)
        for coefficient, power in zip(self.coefficients.tolist(), _POWERS):
            bent[..., 2] += coefficient * axes[power[0]] * (axes[power[1]] if len(power) > 1 else 1)
        return bent


def straightening(surface: PointCloud, lens: Lens) -> tuple[Bend, Bend]:
    """The bend for a surface in the canvas frame, and nearly its inverse."""
    points, normals = surface.points, surface.normals
    first = unit(np.cross(normals, [0.3, 0.9, 0.1]))
    tangents = np.stack([first, np.cross(normals, first)], 1)
    rates = (_terms(points[:, None] + 1e-4 * np.eye(3)) - _terms(points)[:, None]) * 1e4
    weights = np.where(normals[:, 2] > 0, 1, 0.15) / len(points) / _NOISE**2
    inverse, coefficients = np.linalg.inv(lens.matrix), np.zeros(len(_POWERS))
    for reach in _REACHES:
        # The canvas normals of the three planes of the object frame that pass through each point.
        planes = inverse[:3, :3] - lens.unproject(Bend(coefficients)(points))[:, :, None] * inverse[3, :3]
        # They are taken back through the bend. Unless they are then of unit length, squashing it all would fit best.
        unbent = planes + planes[:, :, 2:] * (rates @ coefficients)[:, None]
        lengths = np.linalg.norm(unbent, axis=2, keepdims=True)
        nearest = np.arange(len(points)), (np.abs(unbent @ normals[:, :, None]) / lengths)[..., 0].argmax(1)
        wanted, turning = (unbent / lengths)[nearest], (planes[:, :, 2:] / lengths)[nearest][:, None] * rates
        miss = np.einsum("nti,ni->nt", tangents, wanted)
        slopes = ((tangents - miss[:, :, None] * wanted[:, None]) @ turning).reshape(-1, len(_POWERS))
        weighted = slopes.T * np.repeat(weights / (1 + dots(miss, miss) / reach**2) ** 2, 2)
        hessian = weighted @ slopes + np.eye(len(_POWERS)) / _DOUBT**2
        coefficients -= np.linalg.solve(hessian, weighted @ miss.ravel() + coefficients / _DOUBT**2)
    bent = Bend(coefficients)(points)
    terms = _terms(bent)
    back = np.linalg.solve(terms.T @ terms + 1e-3 * np.eye(len(_POWERS)), terms.T @ (points - bent)[:, 2])
    return Bend(coefficients), Bend(back)


STRAIGHT = Bend(np.zeros(0))


def _terms(points: np.ndarray) -> np.ndarray:
    return np.stack([points[..., list(power)].prod(-1) for power in _POWERS], -1)
