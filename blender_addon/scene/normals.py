"""Turning a cloud's normals as its points were turned. Blender moves loose vertices and leaves attributes alone."""

from dataclasses import dataclass

import numpy as np

from ..arrays import bounds
from ..steps import Routine

_POINTS_PER_PATCH = 24
_FEWEST = 6  # In a patch that can be fitted.
_MOST_TRANSFORMS = 64
_EXACT = 2e-4  # As a share of the cloud's size.


@dataclass(frozen=True)
class Patches:
    """Small groups of points, before and after. `of` (N,) is each point's patch, and the rest have a row for each.

    `spread` (P, 3, 3) is the covariance before, and `cross` that of after with before.
    """

    of: np.ndarray
    counts: np.ndarray
    before: np.ndarray
    after: np.ndarray
    spread: np.ndarray
    cross: np.ndarray


def turned(rest: np.ndarray, points: np.ndarray, normals: np.ndarray) -> Routine[np.ndarray]:
    """The `normals` (N, 3) that points had at `rest`, for where they are now. They are not of unit length.

    Moving, rotating, scaling and mirroring are affine maps, and are recovered exactly. What is left was bent.
    """
    moved = np.flatnonzero((rest != points).any(1) & normals.any(1))
    size = float(np.ptp(bounds(rest), axis=0).max()) if len(moved) else 0
    if not (0 < size < np.inf and np.isfinite(points).all()):
        return normals
    rest, points, normals = rest.astype(float), points.astype(float), normals.astype(float)
    yield None
    cell = _cell_size(rest, size)
    yield None
    # A point's hand is 1 or, where it was mirrored, -1; and 0 until that is known.
    copies, hands = np.zeros(len(points), np.int64), np.ones(len(points))
    copies[moved], hands[moved] = _copy_numbers(rest[moved]), 0

    # Large patches fit more surely, and small ones are less often astride two edits.
    for width in (4 * cell, cell):
        if len(left := np.flatnonzero(hands == 0)):
            patches = yield from _patches(rest[left], points[left], copies[left], width)
            for linear, fits in (yield from _affine_maps(patches, rest[left], points[left], size)):
                hands[left[fits]] = hand = -1 if np.linalg.det(linear) < 0 else 1
                # The inverse transpose, in a form that also serves a map which flattens.
                cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
                normals[left[fits]] = np.einsum("ij,nj->ni", hand * cofactors, normals[left[fits]])

    bent, given = np.flatnonzero(hands == 0), normals.copy()
    for width in (2 * cell, cell) if len(bent) else ():
        patches = yield from _patches(rest[bent], points[bent], copies[bent], width)
        turns = yield from _rotations(patches, _hands(patches, rest, points, hands))
        fitted = patches.counts[patches.of] >= _FEWEST
        normals[bent[fitted]] = np.einsum("nij,nj->ni", turns[patches.of[fitted]], given[bent[fitted]])
    return normals


def _affine_maps(
    patches: Patches, rest: np.ndarray, points: np.ndarray, size: float
) -> Routine[list[tuple[np.ndarray, np.ndarray]]]:
    """The (3, 3) linear part of each map that fits some patch exactly, and the indices of all points that it fits."""
    # A flat patch looks the same mirrored as turned over, so only curved ones propose a map.
    depths = np.sqrt(np.linalg.eigvalsh(patches.spread)[:, 0].clip(0))
    curved = (patches.counts >= _FEWEST) & (depths > _EXACT * size)
    maps = patches.cross @ np.linalg.inv(np.where(curved[:, None, None], patches.spread, np.eye(3)))
    yield None
    reach = np.einsum("nij,nj->ni", maps[patches.of], rest - patches.before[patches.of])
    misses = _lengths(points - patches.after[patches.of] - reach)
    exact = curved & (np.bincount(patches.of, misses) < 0.05 * _EXACT * size * patches.counts)
    found: list[tuple[np.ndarray, np.ndarray]] = []
    left = np.arange(len(points))
    while len(found) < _MOST_TRANSFORMS:
        yield None
        offers = exact * depths * np.bincount(patches.of[left], minlength=len(exact))
        if not offers.any():
            break
        exact[best := offers.argmax()] = False
        reach = np.einsum("ij,nj->ni", maps[best], rest[left] - patches.before[best])
        fits = _lengths(points[left] - patches.after[best] - reach) < _EXACT * size
        found.append((maps[best], left[fits]))
        left = left[~fits]
    return found


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def _cells(points: np.ndarray, width: float) -> np.ndarray:
    x, y, z = ((points - bounds(points)[0]) / width).astype(np.int64).T
    return x << 32 | y << 16 | z


def _cell_size(rest: np.ndarray, size: float) -> float:
    """For a surface, whose points in a cell grow with the square of its width."""
    crowd = len(rest) / len(np.unique(_cells(rest, size / 32)))
    return size / 32 * max((_POINTS_PER_PATCH / crowd) ** 0.5, 0.25)


def _copy_numbers(rest: np.ndarray) -> np.ndarray:
    """Duplicates share their place at rest: 0 for the first of them, 1 for the next, and so on."""
    keys = np.einsum("nj,j->n", rest, [1, np.e, np.pi])
    order = np.argsort(keys, kind="stable")
    numbers = np.empty(len(rest), np.int64)
    numbers[order] = np.arange(len(rest)) - np.searchsorted(keys[order], keys[order])
    return numbers


def _patches(rest: np.ndarray, points: np.ndarray, copies: np.ndarray, width: float) -> Routine[Patches]:
    yield None
    _, of, counts = np.unique(copies << 48 | _cells(rest, width), return_inverse=True, return_counts=True)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.stack([np.bincount(of, axis) for axis in values.T], 1) / counts[:, None]

    yield None
    before, after = mean(rest), mean(points)
    rest, points = rest - before[of], points - after[of]
    yield None
    spread, cross = (np.stack([mean(rest * axis[:, None]) for axis in each.T], 1) for each in (rest, points))
    yield None
    return Patches(of, counts, before, after, spread, cross)


def _hands(patches: Patches, rest: np.ndarray, points: np.ndarray, hands: np.ndarray) -> np.ndarray:
    """(P,) a bent patch is mirrored if the nearest point whose map is known is; or, with none, if the whole is."""
    known = np.flatnonzero(hands)
    if len(known) < _POINTS_PER_PATCH:  # Any edit leaves a few points where they were, on its axis or its plane.
        return np.full(len(patches.counts), np.sign(np.linalg.det(np.cov(points.T, rest.T)[:3, 3:])) or 1)
    known = known[:: len(known) // 300 + 1]
    here, there = np.column_stack([patches.before, patches.after]), np.column_stack([rest[known], points[known]])
    return hands[known[((there**2).sum(1) - 2 * np.einsum("pj,kj->pk", here, there)).argmin(1)]]


def _rotations(patches: Patches, hands: np.ndarray) -> Routine[np.ndarray]:
    """(P, 3, 3) the orthogonal Procrustes fits, whose determinants are the `hands`."""
    yield None
    left, _, right = np.linalg.svd(patches.cross)
    left[:, :, 2] *= (hands * np.linalg.det(left @ right))[:, None]
    yield None
    return left @ right
