"""Keeping a depth map's broad form while its slopes are replaced by steadier ones."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.linalg import cg

from ..geometry.planes import blurred_within
from ..geometry.vectors import unit
from ..views.network import PIXEL

_TRUST_IN_DEPTH = 0.15  # Against the slopes. Lower gives flatter faces, and lets the whole drift.


class _Links(NamedTuple):
    """Pairs of neighbours `a` and `b` among a map's known pixels, and the `axis`, x or y, that each lies along."""

    a: np.ndarray
    b: np.ndarray
    axis: np.ndarray

    @classmethod
    def among(cls, known: np.ndarray) -> "_Links":
        number, links = np.cumsum(known, dtype=np.int32).reshape(known.shape) - 1, []
        for axis, (here, beside) in enumerate(
            [(np.s_[..., :-1], np.s_[..., 1:]), (np.s_[..., :-1, :], np.s_[..., 1:, :])]
        ):
            both = known[here] & known[beside]
            links.append((number[here][both], number[beside][both], np.full(both.sum(), axis)))
        return cls(*map(np.concatenate, zip(*links)))

    def change(self, misfit: np.ndarray, weight: np.ndarray, trust: np.ndarray, rounds: int) -> np.ndarray:
        """For each pixel, the least change that makes up the `misfit` in each link's step, by least squares."""
        a, b, count = self.a, self.b, len(trust)
        pull = np.bincount(b, weight * misfit, count) - np.bincount(a, weight * misfit, count)
        own, each = np.bincount(np.r_[a, b], np.tile(weight, 2), count) + trust, np.arange(count, dtype=np.int32)
        system = coo_matrix((np.r_[-weight, -weight, own], (np.r_[a, b, each], np.r_[b, a, each])), dtype=np.float32)
        return cg(system, pull.astype(np.float32), maxiter=rounds)[0]


def _slopes_of(normals: np.ndarray) -> np.ndarray:
    """For (N, 3) normals, the (2, N) change in depth from one pixel to the next, along x and along y."""
    x, y, z = unit(normals).T
    return np.stack([x, y]) * (-PIXEL * np.sign(z) / np.maximum(np.abs(z), 0.12))


def following_normals(depths: np.ndarray, normals: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """(K, S, S) depths with the slopes of (K, 3, S, S) normals."""
    known = np.broadcast_to(inside, depths.shape)
    depth, normal, links = depths[known], np.moveaxis(normals, 1, 3)[known], _Links.among(known)
    slopes = _slopes_of(normal)
    wanted = (slopes[links.axis, links.a] + slopes[links.axis, links.b]) / 2
    misfit = wanted - (depth[links.b] - depth[links.a])
    # Where the depth disagrees strongly, the surface breaks, and normals say nothing about the jump.
    weight = 1 / (1 + np.square((misfit / (1.2 * PIXEL)) ** 2) + (wanted / (3 * PIXEL)) ** 2)
    followed = depths.copy()
    followed[known] += links.change(misfit, weight, np.full(len(depth), _TRUST_IN_DEPTH), 10)
    return followed


def run_together(rear: np.ndarray, hidden: np.ndarray, exposed: np.ndarray) -> np.ndarray:
    """The depth of the rearmost surface, smoothed where it is `hidden`, with no step to where it is `exposed`."""
    known = hidden | exposed
    depth, covered, links = rear[known], hidden[known], _Links.among(known)
    step, across = depth[links.b] - depth[links.a], covered[links.a] != covered[links.b]
    steady = (np.abs(step) < 5 * PIXEL) & ~across
    wanted, cells = np.zeros_like(step), np.flatnonzero(known)[links.a]
    for axis in (0, 1):
        along, planes = links.axis == axis, np.zeros((2, rear.size), np.float32)
        planes[:, cells[along]] = step[along], steady[along]
        values, weights = planes.reshape(2, *rear.shape)
        wanted[along] = blurred_within(weights, 2, values)[0].ravel()[cells[along]]
    misfit = wanted - step
    weight = np.where(across, 1, 1 / (1 + np.square((misfit / (4 * PIXEL)) ** 2)))
    joined = rear.copy()
    joined[known] += links.change(misfit, weight, np.where(covered, 0.005, 0.3), 40)
    return joined
