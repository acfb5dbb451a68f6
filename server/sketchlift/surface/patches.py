"""A mesh as a graph of small patches, in the object's own frame, with what the drawing says of each."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from ..geometry.planes import sampled
from ..geometry.vectors import corners, dots, summed, unit
from ..solid.first_pass import FirstPass
from ..wire.vocabulary import CATEGORIES

VECTORS, SCALARS = 11, 25
TURNS = slice(4, 10)  # The vectors that are ways in which the normal might turn.
MIRRORED = np.array([-1, 1, 1], np.float32)
_PATCH, _REGION, _BLOCK = 0.07, 0.19, 0.6  # On the canvas.


class Patches(NamedTuple):
    """Arrays or tensors. Each of N patches lies in one of M `regions`, and each of those in one of a few `blocks`.

    `vectors` is (N, VECTORS, 3), and its first four are the centre, the normal, the centre within the box, and
    the way to the eye. `scalars` (N, SCALARS) are the same in a mirror image. Patch k touches
    `beside[starts[k]:starts[k + 1]]`, each along that one of the `shares` of its border.
    """

    vectors: Any
    scalars: Any
    areas: Any
    regions: Any
    blocks: Any
    beside: Any
    starts: Any
    shares: Any
    category: Any


@dataclass(frozen=True)
class Patched:
    """The `patches` of a mesh and the one `of_vertices`; each one's place on the canvas, and whether it is `seen`."""

    patches: Patches
    of_vertices: np.ndarray
    places: np.ndarray
    seen: np.ndarray


def patched(vertices: np.ndarray, normals: np.ndarray, edges: csr_matrix, first: FirstPass) -> Patched:
    """For (V, 3) vertices on the canvas, about a voxel apart, with their unit normals and the mesh's `half_edges`."""
    turn = first.camera.astype(np.float32)
    low, high = corners(points := vertices @ turn)
    origin, half = (low + high) / 2, (high - low) / 2
    if first.mirror:
        origin[0] -= first.mirror.height(turn @ origin) * np.sign(first.mirror.normal @ turn[:, 0])
    patch, counts, centres, means = _gathered(points - origin, normals @ turn, _PATCH)
    region, _, hubs, facings = _gathered(centres, means, _REGION)
    normals, areas = unit(means), counts * np.float32((first.solid.voxel / _PATCH) ** 2)

    places, toward = (centres + origin) @ turn.T, normals @ turn[2]
    front, inset = sampled(np.stack([first.visible.front, first.visible.outline]), places)
    behind = front - places[:, 2]
    seen = (behind < 2 * first.solid.voxel) & (toward > 0.05)
    drawn, rear = (unit(sampled(maps, places).T) @ turn for maps in (first.normal, first.back_normal))
    twin, twin_gap, twinned = _match(centres * MIRRORED, normals * MIRRORED, hubs, unit(facings), 0.12)
    opposite, thickness, opposed = _match(centres, -normals, hubs, unit(facings), 0.25)
    sizes, squares, reach = np.abs(normals), np.square(normals), centres / (half + 0.02)

    # The factors bring each to about 1.
    turns = [
        2 * (drawn - normals) * (seen & drawn.any(1))[:, None],
        2 * (rear - normals) * (toward < 0)[:, None],
        2 * twin * MIRRORED,
        2 * opposite,
        5 * (unit(normals * np.square(16 * squares).clip(max=1)) - normals),  # To be square to an axis.
        2 * (unit(normals * np.square(squares)) - normals),  # To lie along the nearest one.
    ]
    vectors = [centres, normals, reach, np.broadcast_to(turn[2], normals.shape), *turns, 10 * (centres - hubs[region])]
    scalars = [sizes, np.sin(6 * sizes), np.abs(reach), np.broadcast_to(half, normals.shape)]
    scalars += [10 * (1 - np.sqrt(dots(means, means))), np.log(areas) / 2 + 0.5]
    scalars += [toward, seen, 3 * behind.clip(0, 1), 3 * np.sqrt(inset.clip(0))]
    scalars += [15 * twin_gap, twinned, 8 * thickness, opposed, np.exp(-30 * np.abs(thickness)) * opposed]
    scalars += [np.tile([first.mirror.agreement if first.mirror else 0, abs(turn[2, 0])], (len(areas), 1))]
    rows = np.stack(vectors, 1, dtype=np.float32), np.column_stack(scalars).astype(np.float32)
    block, category = _gathered(hubs, facings, _BLOCK)[0], np.array(CATEGORIES.index(first.category))
    return Patched(Patches(*rows, areas, region, block, *_borders(patch, edges), category), patch, places, seen)


def _gathered(points: np.ndarray, normals: np.ndarray, size: float) -> tuple[np.ndarray, ...]:
    """A group for each point, by its cell and the way that it faces. Then each group's count and its two means."""
    x, y, z = np.abs(normals.T)
    axis = np.where(x > np.maximum(y, z), 0, np.where(y > z, 1, 2))
    way = 2 * axis + (normals.take(3 * np.arange(len(axis)) + axis) > 0)
    cells = np.floor(points.T / np.float32(size)).astype(np.intp)
    cells -= cells.min(1, keepdims=True)
    keys = np.ravel_multi_index((*cells, way), (*cells.max(1) + 1, 6))
    counts = np.bincount(keys)
    numbers, used = np.empty(len(counts), np.intp), np.flatnonzero(counts != 0)
    numbers[used] = np.arange(len(used))
    group, counts = numbers.take(keys), counts.take(used).astype(np.float32)
    return group, counts, *(summed(group, each).astype(np.float32) / counts[:, None] for each in (points, normals))


def _match(
    points: np.ndarray, normals: np.ndarray, hubs: np.ndarray, facings: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the nearest region that faces alike: the turn to its normal, the height of its plane, and how near it is.

    The first two fade with the last, which goes from 1 to 0 over about the `reach`.
    """
    keys = np.hstack([hubs / reach, facings])
    queries = np.hstack([points / reach, normals])
    likeness = np.pad(queries, ((0, 0), (0, 1)), constant_values=1) @ np.vstack([keys.T, -dots(keys, keys) / 2])
    nearest = likeness.argmax(1)
    apart = keys[nearest] - queries
    near = np.exp(-dots(apart, apart) / 2)
    return apart[:, 3:] * near[:, None], dots(apart[:, :3], facings[nearest]) * reach * near, near


def _borders(patch: np.ndarray, edges: csr_matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    own, other = np.repeat(patch, np.diff(edges.indptr)), patch.take(edges.indices)
    crossing = np.flatnonzero(own != other)
    own, count = own.take(crossing), patch.max() + 1
    shares = 1 / np.bincount(own, minlength=count).astype(np.float32).take(own)
    links = csr_matrix((shares, (own, other.take(crossing))), (count, count))
    return links.indices, links.indptr, links.data
