"""The maps that the network should give for a rendered shape."""

import numpy as np
from numba import njit
from torch import Tensor

from sketchlift.views.maps import CHANNELS, Maps

from ..render import Fragments, hidden_from_all
from .subject import LEVEL, LOOKOUTS, Subject

_NARROWEST_GAP = 0.07


def target_maps(
    subject: Subject, posed: np.ndarray, fragments: Fragments, normals: np.ndarray, source: np.ndarray, from_above: bool
) -> np.ndarray:
    """(CHANNELS, S, S) stacked Maps. `source` (2, S, S) says where each pixel falls in `fragments`, as column and row.

    A cup is hollow only when it is drawn `from_above`, since nothing else tells it from a can.
    """
    chosen, coverage = _choose_pixels(fragments.hits, source)
    middles, gaps = _find_gaps(*fragments, chosen, subject.faces, posed, subject.vertices)
    empty = gaps[~hidden_from_all(middles, LOOKOUTS[: None if from_above else LEVEL], subject.heights)]
    open_after = np.zeros(coverage.shape, np.int32)
    np.add.at(open_after, (empty[:, 0], empty[:, 1]), 1 << empty[:, 2])
    stacked = np.zeros((CHANNELS, *coverage.shape), np.float32)
    maps = Maps.split(stacked)
    _fill(*fragments, normals, source, chosen, open_after, maps)
    maps.mask[0], maps.near_thickness[0] = coverage, maps.thickness[0]
    return stacked


def known(normal: Tensor) -> Tensor:
    """1 where a target has a normal, and so a depth: on parts thinner than a pixel too, but not on most doodles."""
    return (normal.abs().sum(1, keepdim=True) > 0).float()


def fine_normals(fragments: Fragments, normals: np.ndarray, source: np.ndarray) -> np.ndarray:
    """(3, S, S) normals of the rendered pixels that are nearest to `source`, and zero where those show nothing."""
    column, row = source.round().astype(int).clip(0, len(fragments.hits) - 1)
    return np.vstack([normals, np.zeros((1, 3), np.float32)]).T[:, fragments.face[0, row, column]]


@njit(cache=True, fastmath=True)
def _choose_pixels(count: np.ndarray, source: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the four rendered pixels under each map pixel: one that is hit (or -1), and the share that are."""
    size = source.shape[1]
    chosen, coverage = np.full((size, size, 2), -1, np.int32), np.zeros((size, size), np.float32)
    for y in range(size):
        for x in range(size):
            for k in range(4):
                column, row = int(source[0, y, x]) + k % 2, int(source[1, y, x]) + k // 2
                if 0 <= row < len(count) and 0 <= column < len(count) and count[row, column]:
                    coverage[y, x] += 0.25
                    chosen[y, x, 0], chosen[y, x, 1] = row, column
    return chosen, coverage


@njit(cache=True, fastmath=True)
def _find_gaps(
    count: np.ndarray,
    z: np.ndarray,
    face: np.ndarray,
    chosen: np.ndarray,
    faces: np.ndarray,
    posed: np.ndarray,
    rest: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Stretches between two surfaces that may be empty: their middles on the unposed shape, and (y, x, layer)."""
    size = len(chosen)
    middles, gaps, found = np.empty((4 * size * size, 3)), np.empty((4 * size * size, 3), np.int32), 0
    for y in range(size):
        for x in range(size):
            row, column = chosen[y, x, 0], chosen[y, x, 1]
            for layer in range(count[row, column] - 1 if row >= 0 else 0):
                if z[layer, row, column] - z[layer + 1, row, column] < _NARROWEST_GAP or found == len(gaps):
                    continue
                px, py = (column + 0.5) * 2 / len(count) - 1, (row + 0.5) * 2 / len(count) - 1
                middles[found, 0] = middles[found, 1] = middles[found, 2] = 0
                for side in range(2):
                    f = face[layer + side, row, column]
                    a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
                    ux, uy = posed[b, 0] - posed[a, 0], posed[b, 1] - posed[a, 1]
                    vx, vy = posed[c, 0] - posed[a, 0], posed[c, 1] - posed[a, 1]
                    u = ((px - posed[a, 0]) * vy - (py - posed[a, 1]) * vx) / (ux * vy - uy * vx)
                    v = ((py - posed[a, 1]) * ux - (px - posed[a, 0]) * uy) / (ux * vy - uy * vx)
                    for axis in range(3):
                        middles[found, axis] += (
                            (1 - u - v) * rest[a, axis] + u * rest[b, axis] + v * rest[c, axis]
                        ) / 2
                gaps[found, 0], gaps[found, 1], gaps[found, 2] = y, x, layer
                found += 1
    return middles[:found], gaps[:found]


@njit(cache=True, fastmath=True)
def _fill(
    count: np.ndarray,
    z: np.ndarray,
    face: np.ndarray,
    normals: np.ndarray,
    source: np.ndarray,
    chosen: np.ndarray,
    open_after: np.ndarray,
    maps: Maps[np.ndarray],
) -> None:
    """The first solid stretch of each ray, and the thickest of those behind it."""
    size = len(chosen)
    for y in range(size):
        for x in range(size):
            row, column = chosen[y, x, 0], chosen[y, x, 1]
            if row < 0:
                continue
            entry = 0
            for layer in range(count[row, column]):
                if layer < count[row, column] - 1 and not open_after[y, x] >> layer & 1:
                    continue
                # Carry the depth along its face, from the rendered pixel to the map pixel's own centre.
                n = normals[face[entry, row, column]]
                along = (n[0] * (source[0, y, x] - column) + n[1] * (source[1, y, x] - row)) / max(n[2], 0.25)
                front = z[entry, row, column] - along * 2 / len(count)
                thickness = z[entry, row, column] - z[layer, row, column]
                if entry == 0:
                    maps.front[0, y, x], maps.thickness[0, y, x] = front, thickness
                    for axis in range(3):
                        maps.front_normal[axis, y, x] = n[axis]
                        maps.back_normal[axis, y, x] = -normals[face[layer, row, column], axis]
                elif thickness >= maps.far_thickness[0, y, x]:
                    maps.layered[0, y, x], maps.far_front[0, y, x], maps.far_thickness[0, y, x] = 1, front, thickness
                entry = layer + 1
