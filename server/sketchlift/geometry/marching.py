"""Marching cubes. With no normals to find and one rule for every ambiguous face, it is twice as quick as skimage's."""

from functools import cache

import numpy as np

from .triangles import counted
from .volume import Volume

Edge = tuple[int, int]  # A cube's corner, numbered 4x + 2y + z, and the axis along which the edge rises from it.

_BITS = (4, 2, 1)
_MOST_FACES = 5  # In one cube.


def marching_cubes(volume: Volume, clear: float) -> tuple[np.ndarray, np.ndarray]:
    """(V, 3) vertices, and (F, 3) faces that are closed and wound outward, for a sealed volume.

    Each vertex keeps the share `clear` of its edge away from the voxels, where the faces around it would be slivers.
    """
    inside = (volume.values > 0).ravel()
    strides = np.array(inside.reshape(volume.values.shape).strides)
    starts, ends, shares = volume.crossed_edges()
    axes = (ends - starts < strides[0]).astype(int) + (ends - starts < strides[1])
    vertices = volume.along(starts, ends, shares.clip(clear, 1 - clear))
    numbers = np.empty(3 * len(inside), np.int32)
    numbers[3 * starts + axes] = np.arange(len(starts))

    cases = inside.view(np.uint8)  # A bit for each corner. The margin is empty, so the grid can be treated as flat.
    for stride, bit in zip(strides, _BITS):
        cases = cases[:-stride] + cases[stride:] * np.uint8(2**bit)
    cubes = np.flatnonzero(cases + np.uint8(1) > 1)
    table = _table()
    offsets = 3 * (np.array(list(np.ndindex(2, 2, 2))) @ strides)[table[..., 0]] + table[..., 1]
    cases = cases.take(cubes).astype(int)
    cube, face = counted((table[:, :, 0, 0] >= 0).sum(1).take(cases))
    edges = offsets.reshape(-1, 3).take(cases.take(cube) * _MOST_FACES + face, 0)
    edges += (3 * cubes.take(cube)).repeat(3).reshape(-1, 3)
    return vertices, numbers.take(edges)


@cache
def _table() -> np.ndarray:
    """(256, faces, 3, 2) the Edges of each case's faces, and then -1."""
    table = np.full((256, _MOST_FACES, 3, 2), -1)
    for case in range(1, 255):
        faces = [face for loop in _loops(case) for face in _fan(loop)]
        table[case, : len(faces)] = faces
    return table


@cache
def _sides() -> list[list[tuple[int, int, Edge]]]:
    """The cube's six sides, each as four steps from one corner to another along an Edge, anticlockwise from outside."""
    sides = []
    for axis in range(3):
        out, u, v = (_BITS[(axis + k) % 3] for k in range(3))
        for ring in ([0, v, u + v, u], [out, out + u, out + u + v, out + v]):
            sides.append([(a, b, (min(a, b), _BITS.index(a ^ b))) for a, b in zip(ring, ring[1:] + ring[:1])])
    return sides


def _loops(case: int) -> list[list[Edge]]:
    """Where the surface meets the cube's sides. Two corners that are inside, across a side's diagonal, are joined."""
    following: dict[Edge, Edge] = {}
    for side in _sides():
        crossed = [(edge, case >> b & 1) for a, b, edge in side if (case >> a ^ case >> b) & 1]
        following |= {edge: crossed[k - 1][0] for k, (edge, enters) in enumerate(crossed) if enters}
    loops = []
    while following:
        loop = [next(iter(following))]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        loops.append(loop)
    return loops


def _fan(loop: list[Edge]) -> list[tuple[Edge, Edge, Edge]]:
    """Triangles from the corner that gives the shortest chords."""
    turns = (loop[k:] + loop[:k] for k in range(len(loop)))
    first, *rest = min(turns, key=lambda turned: sum(_cost(turned[0], edge) for edge in turned[2:-1]))
    return [(first, b, c) for b, c in zip(rest, rest[1:])]


@cache
def _cost(a: Edge, b: Edge) -> float:
    """A chord's squared length. One that lies in a side is ruled out, since the next cube might have it too."""
    if any({a, b} <= {edge for *_, edge in side} for side in _sides()):
        return np.inf
    one, other = ([0.5 if bit == _BITS[axis] else corner & bit > 0 for bit in _BITS] for corner, axis in (a, b))
    return sum((p - q) ** 2 for p, q in zip(one, other))
