"""Finding the mirror plane, and correcting depth with it.

A symmetric object seen from an angle is two views of its half, so symmetry says how deep its parts must lie.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..geometry.frames import is_square_on, pixel_centres
from ..geometry.vectors import dots
from ..views.network import MAP_SIZE
from .layers import Layer
from .voxels import solid_from

_VOXEL = 2 / 56
_PROBES = 600
_KNOTS = np.linspace(-0.9, 0.9, 5, dtype=np.float32)
# How far the network's depth (in canvas units) and its plane (in radians) are expected to be off.
_DEPTH_DOUBT, _TURN_DOUBT = 0.06, 0.05
_NOISE = 0.1
_SCHEDULE = (0.16, 0.11, 0.075, 0.055, 0.04)  # Beyond this distance a point is taken to have no partner.


@dataclass(frozen=True)
class Mirror:
    """The plane `normal @ point == offset`, in the canvas frame. `agreement` is the share of surface with a twin."""

    normal: np.ndarray
    offset: float
    agreement: float = 0

    def height(self, points: np.ndarray) -> np.ndarray:
        return points @ self.normal.astype(points.dtype) - self.offset

    def reflect(self, points: np.ndarray) -> np.ndarray:
        return points - 2 * self.height(points)[..., None] * self.normal.astype(points.dtype)


def balanced(layers: list[Layer], camera: np.ndarray, belief: float) -> tuple[list[Layer], Mirror]:
    """Bend the layers smoothly along z, and turn the plane a little, until the solid best matches its reflection.

    The plane starts across the `camera`'s first column. The lower the `belief` in it, the less it bends them.
    """
    normal, turns, surface = camera[:, 0], camera[:, 1:].T, solid_from(layers, _VOXEL).surface()
    if len(surface.points) < 20:
        return layers, Mirror(normal, 0)
    every = len(surface.points) // (4 * _PROBES) + 1
    points, normals = surface.points[::every], surface.normals[::every]
    basis, probes = _basis(points), slice(None, None, len(points) // _PROBES + 1)
    # A thing that is seen square on may lean on the page, but is not turned out of it.
    held = is_square_on(camera) & (np.abs(normal[2] + turns[:, 2]) > 0.5)
    doubts = np.r_[np.full(basis.shape[1], _DEPTH_DOUBT), _TURN_DOUBT / np.where(held, 5, 1), 1]
    heights = points @ normal
    guess = np.r_[np.zeros(len(doubts) - 1), heights.mean() / 2 + (heights.min() + heights.max()) / 4]

    for reach in _SCHEDULE:
        turned = normal + guess[-3:-1] @ turns
        mirror = Mirror(turned / np.linalg.norm(turned), guess[-1])
        bent = points + np.outer(basis @ np.float32(guess[:-3]), [0, 0, 1])
        source, n = bent[probes], mirror.normal
        # Normals count in the match, so that the top of a plate is not paired with its underside.
        tree = cKDTree(np.hstack([bent, 0.06 * normals]), balanced_tree=False, compact_nodes=False)
        reflected = mirror.reflect(source)
        twin = tree.query(np.hstack([reflected, 0.06 * Mirror(n, 0).reflect(normals[probes])]), eps=0.5)[1]
        gap, across = reflected - bent[twin], normals[twin].astype(np.float32)
        facing, toward = across @ n.astype(np.float32), float(n[2])
        jacobian = np.hstack(
            [
                (across[:, 2] - 2 * facing * toward)[:, None] * basis[probes] - across[:, 2:] * basis[twin],
                -2 * (facing[:, None] * (source @ turns.T) + mirror.height(source)[:, None] * (across @ turns.T)),
                2 * facing[:, None],
            ],
            dtype=np.float32,
        )
        noise = _NOISE / belief * (1 + dots(gap, gap) / reach**2)
        weighted = jacobian.T * np.float32(_PROBES / len(source) / noise**2)
        guess -= np.linalg.solve(
            weighted @ jacobian + np.diag(doubts**-2), weighted @ dots(gap, across) + guess / doubts**2
        )

    bumps = _bumps(pixel_centres(MAP_SIZE))
    by_column = bumps.T @ np.float32(guess[:-3].reshape(3 * [len(_KNOTS)]).T) @ bumps

    def corrected(depth: np.ndarray) -> np.ndarray:
        return depth + (by_column * _bumps(depth)).sum(0)

    agreement = float(np.mean(dots(gap, gap) < 0.07**2))
    bent_layers = [Layer(layer.outline, corrected(layer.front), corrected(layer.back)) for layer in layers]
    return bent_layers, Mirror(mirror.normal, float(mirror.offset), agreement)


def _bumps(values: np.ndarray) -> np.ndarray:
    """(knots, ...) a Gaussian about each knot."""
    return np.exp(-np.square(np.subtract.outer(_KNOTS, np.float32(values)) / (_KNOTS[1] - _KNOTS[0])))


def _basis(points: np.ndarray) -> np.ndarray:
    """(N, knots cubed) smooth functions of position."""
    x, y, z = map(_bumps, points.T)
    return np.ascontiguousarray((x[:, None, None] * y[:, None] * z).reshape(-1, len(points)).T)
