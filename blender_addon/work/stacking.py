"""Meshes of layers, moved in depth so that what overlaps on the page touches, with the higher layer in front."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import bounds, moved, read
from ..scene.geometry import Geometry
from ..scene.links import find, mesh_of, points_of
from ..scene.results import Built
from ..steps import Routine

_CELLS = 64
_SHOWN = 85  # In so many percent of an overlap, the higher layer is to be in front.
_SUNK = 0.25  # The least share of its thickness by which it lies in the lower.


@dataclass(frozen=True)
class _Piece:
    """A loose part of the layer of this `rank`: its `cells`, and its `front` and `back` on each, which may be NaN."""

    rank: int
    cells: np.ndarray
    front: np.ndarray
    back: np.ndarray

    def overlap(self, others: list["_Piece"]) -> int:
        return sum(int(np.isfinite(self.front + each.front).sum()) for each in others if each.rank != self.rank)


def stacked(done: list[Built]) -> Routine[list[Built]]:
    """The meshes of layers that were not made again stay where they are, and otherwise so does the largest part."""
    if not done or len(layers := done[0].capture.layers) < 2:
        return done
    to_page, depth = np.linalg.inv(done[0].capture.to_world), done[0].capture.to_world[:3, 2]
    new, clouds = {layers.index(built.capture.layer): built for built in done}, {}
    for rank, layer in enumerate(layers):
        yield None
        if (points := new[rank].cloud.vertices if rank in new else _points_of(done[0], layer)) is not None:
            clouds[rank] = moved(points, to_page)
    box = bounds(np.concatenate([bounds(points[:, :2]) for points in clouds.values()]))

    def cells_of(points: np.ndarray) -> np.ndarray:
        x, y = ((points[:, :2] - box[0]) * ((_CELLS - 5) / np.ptp(box, axis=0).max()) + 2).clip(0, _CELLS - 1).T
        return y.astype(int) * _CELLS + x.astype(int)

    placed, waiting = list[_Piece](), list[_Piece]()
    for rank, points in clouds.items():
        yield None
        (waiting if rank in new else placed).extend(_pieces(rank, cells_of(points), points[:, 2]))
    moves = {rank: np.zeros(_CELLS**2) for rank in new}
    while waiting:
        yield None
        claims = [(each.overlap(placed), int(each.cells.sum())) for each in waiting]
        piece = waiting.pop(claims.index(max(claims)))
        moves[piece.rank][piece.cells] = move = _move(piece, placed)
        placed.append(replace(piece, front=piece.front + move, back=piece.back + move))

    def shifted(shape: Geometry, by: np.ndarray) -> Geometry:
        return replace(shape, vertices=shape.vertices + by[cells_of(moved(shape.vertices, to_page)), None] * depth)

    for rank, built in new.items():
        yield None
        new[rank] = replace(built, mesh=shifted(built.mesh, moves[rank]), cloud=shifted(built.cloud, moves[rank]))
    return list(new.values())


def _points_of(like: Built, layer: str) -> np.ndarray | None:
    """Of another layer's last mesh, where they were made, even if the artist has moved it since."""
    mesh = mesh_of(find(like.capture.source), layer, like.capture.selection)
    cloud = mesh and not mesh.sketchlift.upright and points_of(mesh)
    if not (mesh and cloud and len(cloud.data.vertices)) or (points := read(cloud.data, "position")) is None:
        return None
    return moved(points, like.capture.base @ np.linalg.inv(np.reshape(mesh.sketchlift.anchor, (4, 4))))


def _pieces(rank: int, cells: np.ndarray, z: np.ndarray) -> list[_Piece]:
    front, back = np.full((2, _CELLS**2), np.nan)
    order = np.argsort(z)
    front[cells[order]], back[cells[order[::-1]]] = z[order], z[order[::-1]]
    covered = _grown(np.isfinite(front))
    labels, last = covered * np.arange(1, _CELLS**2 + 1), np.zeros(0, int)
    while not np.array_equal(labels, last):
        last, labels = labels, _grown(labels) * covered
        labels = labels[labels - 1] * covered  # Pointer jumping.
    owns = [labels == label for label in np.unique(labels[covered])]
    return [_Piece(rank, own, np.where(own, front, np.nan), np.where(own, back, np.nan)) for own in owns]


def _grown(cells: np.ndarray) -> np.ndarray:
    """The largest value of each cell's neighbours. The grid's margin is empty, so it can be treated as flat."""
    for step in (1, _CELLS):
        cells = np.maximum.reduce([cells, np.roll(cells, step), np.roll(cells, -step)])
    return cells


def _move(piece: _Piece, placed: list[_Piece]) -> float:
    """Onto the lower layers that it overlaps, or else under the higher one that it overlaps most."""
    near = [each for each in placed if piece.overlap([each])]
    if lower := [each.front for each in near if each.rank < piece.rank]:
        return _rise(piece, np.fmax.reduce(lower))
    return -_rise(max(near, key=lambda each: piece.overlap([each])), piece.front) if near else 0


def _rise(upper: _Piece, ground: np.ndarray) -> float:
    """How far it must come forward to lie half sunk in the ground, as an eye does in a head or an arm in a shoulder."""
    both = np.isfinite(upper.front + ground)
    hidden, thickness = (ground - upper.front)[both], (upper.front - upper.back)[both]
    wanted = max(np.median(hidden + thickness / 2), np.percentile(hidden, _SHOWN))
    return float(min(wanted, (hidden + (1 - _SUNK) * thickness).max()))
