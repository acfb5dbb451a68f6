"""Parts that touch in the drawing are one object, so they must touch in the solid too."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..geometry.volume import BAND, THINNEST, Volume, voxel_pieces, voxels_of

_MOST_PIECES = 40
_LIMB = 0.22  # A hidden piece at least this long, on the canvas, is a part and not a crumb.


def joined(solid: Volume, neck: float = 0.3) -> Volume:
    """Loose pieces that show, or are long, are bridged to the rest, and the others dropped. Pieces drawn apart stay.

    A neck whose values are below `neck` does not count as a join.
    """
    runs, piece = voxel_pieces(solid.values > neck)
    if not piece.any():
        return solid
    drawn_as = ndimage.label((solid.values > 0).any(2), np.ones((3, 3)))[0]
    sizes = np.bincount(piece, runs[:, 3] - runs[:, 2])
    values, covered = solid.values.copy(), np.zeros(drawn_as.shape, bool)
    groups: dict[int, list[np.ndarray]] = {}
    for rank, label in enumerate(np.argsort(-sizes)):
        own = runs[piece == label]
        shadow = np.zeros_like(covered)
        shadow[own[:, 0], own[:, 1]] = True
        extent = max(*np.ptp(own[:, :2], axis=0), own[:, 3].max() - own[:, 2].min() - 1)
        counts = not rank or (shadow & ~covered).sum() > 3 or extent * solid.voxel > _LIMB
        if counts and rank < _MOST_PIECES:
            covered |= ndimage.maximum_filter(shadow, 3)
            groups.setdefault(drawn_as[tuple(own[0, :2])], []).append(own)
        else:
            own = voxels_of(own)
            box = _box(own, 2, values.shape)
            crumb = np.zeros(values[box].shape, bool)
            crumb[tuple((own - [span.start for span in box]).T)] = True
            values[box][crumb | ndimage.maximum_filter(crumb, 3) & (values[box] <= neck)] = -BAND
    for pieces in groups.values():
        if len(pieces) > 1:
            _connect(values, [voxels_of(own) for own in pieces])
    return replace(solid, values=values).sealed(-BAND)


def _connect(values: np.ndarray, pieces: list[np.ndarray]) -> None:
    """Join pieces by the shortest bridges, nearest first. A bridge along z is preferred: the drawing hides it."""
    stretch = np.array([1, 1, 0.85])
    shells = [own.compress(values[tuple(own.T)] < 1.5, 0) for own in pieces]
    best = dict.fromkeys(range(1, len(shells)), (np.inf, shells[0][0], shells[0][0]))
    newest = 0
    while best:
        tree = cKDTree(shells[newest] * stretch, balanced_tree=False, compact_nodes=False)
        for other in best:
            some = shells[other][:: len(shells[other]) // 300 + 1]
            gaps, ends = tree.query(some * stretch)
            if gaps.min() < best[other][0]:
                best[other] = (gaps.min(), some[gaps.argmin()], shells[newest][ends[gaps.argmin()]])
        newest = min(best, key=lambda other: best[other][0])
        _add_rod(values, *best.pop(newest)[1:])


def _add_rod(values: np.ndarray, start: np.ndarray, end: np.ndarray) -> None:
    """As thick as the thinner of the two parts is there, so that a leg runs on as a leg."""
    cubes = [(values[_box(tip[None], 6, values.shape)] > 0).sum() for tip in (start, end)]
    radius = np.clip(np.sqrt(min(cubes) / (7 * np.pi)), 1.4 * THINNEST, 4)
    box = _box(np.stack([start, end]), 7, values.shape)
    offsets = np.moveaxis(np.mgrid[box], 0, -1) - start
    along = (offsets @ (end - start) / ((end - start) @ (end - start))).clip(0, 1)
    distance = np.linalg.norm(offsets - along[..., None] * (end - start), axis=-1)
    values[box] = np.maximum(values[box], (radius - distance).clip(max=BAND))


def _box(cells: np.ndarray, margin: int, shape: tuple[int, ...]) -> tuple[slice, ...]:
    return tuple(map(slice, np.maximum(cells.min(0) - margin, 0), np.minimum(cells.max(0) + margin + 1, shape)))
