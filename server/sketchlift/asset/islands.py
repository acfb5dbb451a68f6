"""Cutting a mesh into islands, each of which lies flat when it is seen from one direction.

The drawn side is seen as the drawing saw it, so its islands are the picture itself.
"""

import numpy as np

from ..geometry.frames import camera_at
from ..geometry.topology import groups, opposite
from ..geometry.triangles import spans
from ..geometry.vectors import face_crosses, summed, unit
from ..wire.data import Mesh

DRAWN = 0
# How much the drawn direction and its opposite are preferred, which leaves only narrow strips between them.
_FAVOURS = np.array([0.6, 0.35, 0, 0, 0, 0, 0, 0], np.float32)
_STEEPEST = 0.08  # The cosine at which a face may still join its neighbours' island.
_SMALL = 0.012  # As a share of the surface.
_ROWS = (256, 512)  # In a canvas unit, at which overlaps are looked for.


def islands_of(mesh: Mesh, camera: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each face's (F,) island; and each island's (I, 2, 3) right and up, and whether it faces the viewer.

    The mesh is on the canvas, and the object's own axes are the columns of the (3, 3) `camera`.
    """
    directions = np.concatenate([[[0, 0, 1], [0, 0, -1]], camera.T, -camera.T]).astype(np.float32)
    frames = np.stack([camera_at(direction) for direction in directions]).astype(np.float32)
    vertices, faces = mesh.vertices.astype(np.float32), mesh.faces
    crosses = face_crosses(vertices, faces)
    areas, facing = np.sqrt(np.einsum("ij,ij->i", crosses, crosses)), unit(crosses) @ directions.T
    beside = opposite(faces).reshape(-1, 3) // 3

    # A polygon is never cut. Among lone triangles, the broad lie of the surface decides.
    polygons = np.arange(len(faces)) if mesh.polygons is None else mesh.polygons
    broad = crosses
    for _ in range(int(np.clip(len(faces) / 8000, 1, 6))):
        broad = broad + broad.take(beside[:, 0], 0) + broad.take(beside[:, 1], 0) + broad.take(beside[:, 2], 0)
    if mesh.polygons is not None:
        worst = np.ones((polygons.max() + 1, len(directions)), np.float32)
        np.minimum.at(worst, polygons, np.where(areas[:, None] > 1e-9, facing, 1))
        facing, lone = worst[polygons], np.bincount(polygons)[polygons] == 1
        broad = np.where(lone[:, None], broad, summed(polygons, crosses)[polygons])
    allowed = (facing > _STEEPEST) | (facing == facing.max(1, keepdims=True))
    side = np.where(allowed, unit(broad) @ directions.T + _FAVOURS, -9).argmax(1)

    for _ in range(3):
        side = _absorbed(side, beside, areas, allowed, polygons)
    island = _connected(side, beside)
    flat = np.einsum("fij,fkj->ikf", frames.take(side, 0), vertices.take(faces, 0))
    island = _without_overlaps(island, beside, flat, polygons)
    sides = np.zeros(island.max() + 1, int)
    sides[island] = side
    return island, frames[sides, :2], sides == DRAWN


def _connected(kind: np.ndarray, beside: np.ndarray) -> np.ndarray:
    return groups(np.where(kind.take(beside) == kind[:, None], beside, np.arange(len(kind))[:, None]))


def _absorbed(
    side: np.ndarray, beside: np.ndarray, areas: np.ndarray, allowed: np.ndarray, polygons: np.ndarray
) -> np.ndarray:
    """Larger islands grow into the small ones, as far as those can be seen from their direction."""
    island = _connected(side, beside)
    size = np.bincount(island, areas)[island]
    # What the drawing shows keeps its pixels, unless it is a speck.
    left = np.flatnonzero(size < _SMALL * areas.sum() * np.where(side == DRAWN, 0.03, 1))
    side = side.copy()
    while len(left):
        others = beside[left]
        offers = np.where(allowed[left[:, None], side[others]], size[others], 0)
        best = others[np.arange(len(left)), offers.argmax(1)]
        moving = offers.max(1) > size[left]
        if not moving.any():
            break
        source = np.full(polygons.max() + 1, -1)
        source[polygons[left[moving]]] = best[moving]
        source = source[polygons[left]]
        moved = source >= 0
        side[left[moved]], size[left[moved]] = side[source[moved]], size[source[moved]]
        left = left[~moved]
    return side


def _without_overlaps(island: np.ndarray, beside: np.ndarray, flat: np.ndarray, polygons: np.ndarray) -> np.ndarray:
    """Where an island winds over itself, as an arm before a chest, the farther sheet becomes another island.

    `flat` (3, 3, F) has the x, y and z of each corner as its island is seen.
    """
    rows = np.float32(np.clip(8e6 / len(island), *_ROWS))
    face, row, left, right = spans(flat[0] * rows, flat[1] * rows)
    depth, reach = flat[2].sum(0), float(np.abs(flat[:2]).max() * rows + 2)
    while len(face):
        # All rows of all islands end to end, along which no span may begin before an earlier one has ended.
        start = (island.take(face) * np.ceil(2 * reach) + row) * (2 * reach)
        order = np.argsort(start + left)
        face, row, left, right, start = (each.take(order) for each in (face, row, left, right, start))
        reached = np.maximum.accumulate(start + right)
        later = np.flatnonzero(np.minimum(reached[:-1], (start + right)[1:]) > (start + left)[1:] + 0.02) + 1
        first, second = face[np.searchsorted(reached, reached[later - 1])], face[later]
        apart = polygons[first] != polygons[second]
        if not apart.any():
            break
        first, second = first[apart], second[apart]
        near, far = np.where(depth[first] > depth[second], [first, second], [second, first])
        behind = np.zeros(len(island), bool)
        behind[far] = True
        if rows == _ROWS[0]:  # Faces that slip between the rows go with their neighbours.
            behind[beside[far]] = True
            behind[np.setdiff1d(near, far)] = False
        behind = np.bincount(polygons, behind)[polygons] > 0
        split = _connected(2 * island + behind, beside)
        if split.max() == island.max():  # All of it is behind something, so it is taken apart one face at a time.
            split = _connected(2 * island + (polygons == polygons[far[0]]), beside)
        again = np.isin(island.take(face), island[far])
        island, face, row, left, right = split, face[again], row[again], left[again], right[again]
    return island
