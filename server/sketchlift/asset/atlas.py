"""UVs: a mesh's islands, laid out in a square."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.planes import grown, shrunk
from ..geometry.triangles import spans
from ..wire.data import Mesh
from .islands import islands_of

_HIDDEN_SCALE = 0.62  # Against the drawn side's.
_CELLS = 256  # Across the square. Each island keeps one clear all around it.
_TRIES = 3


@dataclass(frozen=True)
class Atlas:
    """`uvs` (F, 3, 2). `island` (F,) indexes the (I, 2, 4) `maps` that take a point's (x, y, z, 1) to its u and v."""

    uvs: np.ndarray
    island: np.ndarray
    maps: np.ndarray


def unwrapped(mesh: Mesh, camera: np.ndarray) -> Atlas:
    """The mesh is on the canvas, and the object's own axes are the columns of the (3, 3) `camera`."""
    island, axes, drawn = islands_of(mesh, camera)
    corners = mesh.vertices.astype(np.float32).take(mesh.faces, 0)
    axes = axes * np.where(drawn, 1, _HIDDEN_SCALE).astype(np.float32)[:, None, None]
    order, ends = np.argsort(island, kind="stable"), np.cumsum(np.bincount(island))

    outlines = []
    for number, faces in enumerate(np.split(order, ends[:-1])):
        flat = corners[faces].reshape(-1, 3) @ axes[number].T
        if not drawn[number]:
            turn = _lying_down(flat)
            axes[number], flat = turn @ axes[number], flat @ turn.T
        outlines.append(flat)
    lows = np.array([(flat[:, 0].min(), flat[:, 1].min()) for flat in outlines])
    x, y = np.einsum("fij,fkj->ikf", axes.take(island, 0), corners) - lows.T.take(island, 1)[:, None]

    scale, places = _packed(x, y, island)
    maps = np.concatenate([axes * scale, (places - lows * scale)[..., None]], 2)
    uvs = np.stack([x, y]) * scale + places.T.take(island, 1)[:, None]
    return Atlas(np.ascontiguousarray(uvs.T, np.float32), island, maps.astype(np.float32))


def _lying_down(points: np.ndarray) -> np.ndarray:
    """The (2, 2) rotation after which (N, 2) points have the smallest box, and it is wider than tall."""
    _, (width, height), degrees = cv2.minAreaRect(np.ascontiguousarray(points[:: len(points) // 500 + 1]))
    angle = np.radians(degrees + 90 * (height > width))
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]], np.float32)


def _packed(x: np.ndarray, y: np.ndarray, island: np.ndarray) -> tuple[float, np.ndarray]:
    """The scale of islands with (3, F) corners, each from its own origin, and the (I, 2) places of those origins."""
    count = island.max() + 1
    widths, heights = np.zeros((2, count), np.float32)
    np.maximum.at(widths, island, x.max(0))
    np.maximum.at(heights, island, y.max(0))
    # Each island's lowest and highest point in every column of cells.
    cell = np.float32(max(np.sqrt(widths @ heights), widths.max(), heights.max(), 1e-9) / _CELLS)
    columns = (widths / cell).astype(int) + 4
    firsts = np.cumsum(columns) - columns + 1
    face, column, bottom, top = spans(y / cell, x / cell)
    at, corner_at = firsts.take(island.take(face)) + column, firsts.take(island) + (x / cell).astype(int)
    floor, ceiling = np.full(columns.sum(), np.inf, np.float32), np.full(columns.sum(), -np.inf, np.float32)
    for index, low, high in (
        (at, bottom, top),
        (at - (column > 0), bottom, top),
        (corner_at.ravel(), *[(y / cell).ravel()] * 2),
    ):
        np.minimum.at(floor, index, low)
        np.maximum.at(ceiling, index, high)
    floor, ceiling = shrunk(floor[None], 3)[0] - 1, grown(ceiling[None], 3)[0] + 1
    profiles = list(zip(np.split(floor, firsts[1:] - 1), np.split(ceiling, firsts[1:] - 1)))

    order, width, best = np.argsort(-np.maximum(widths, 2 * heights) * (heights + cell)), _CELLS, (np.inf, np.zeros(0))
    for _ in range(_TRIES):
        width = max(width, columns.max())
        height, places = _dropped(profiles, order, width)
        best = min(best, (max(width, height), places), key=lambda each: each[0])
        width = round(np.sqrt(width * height) * (1.02 if height > width else 0.99))
    return float(1 / (cell * best[0])), best[1] / best[0]


def _dropped(profiles: list[tuple[np.ndarray, np.ndarray]], order: np.ndarray, width: int) -> tuple[float, np.ndarray]:
    """Each island falls to the lowest place on the pile, in a bin so many cells wide. Returns the pile's height."""
    pile, places = np.zeros(width, np.float32), np.zeros((len(order), 2))
    for number in order:
        floor, ceiling = profiles[number]
        windows: np.ndarray = np.ndarray((width - len(floor) + 1, len(floor)), np.float32, pile, 0, (4, 4))
        rests = (windows - floor).max(1)
        column = int(rests.argmin())
        np.maximum(windows[column], rests[column] + ceiling, out=windows[column])
        places[number] = column + 1, rests[column]
    return float(pile.max()), places
