"""The sketch as a triangle mesh: the cells of a hexagonal lattice that its shape covers.

Only the shape is triangulated, so that a limb swings freely and does not drag the empty page with it.
"""

from dataclasses import dataclass

import numpy as np

from ..geometry.frames import pixel_centres
from ..parts.template import Template
from ..sketch.lines import Lines
from ..sketch.regions import enclosed

SPACING = 0.065
_AXES = SPACING * np.array([[1, 0], [0.5, 0.75**0.5]])
_TO_AXES = np.linalg.inv(_AXES)
_CELLS = 80  # Along each axis, centred on the origin: more than the canvas needs.
_RASTER = 80


@dataclass(frozen=True)
class Lattice:
    """`vertices` (V, 2) on the canvas, anticlockwise `triangles` (T, 3), and each lattice cell's triangle or -1."""

    vertices: np.ndarray
    triangles: np.ndarray
    of_cell: np.ndarray

    def carry(self, points: np.ndarray, values: np.ndarray) -> np.ndarray:
        """(V, C) values interpolated at (N, 2) points; NaN outside the mesh."""
        cell, weights = _locate(points)
        corners = np.concatenate([values[self.triangles], np.full((1, 3, values.shape[1]), np.nan)])  # The last is -1.
        return np.einsum("nk,nkc->nc", weights, corners.take(self.of_cell[cell], 0))


def triangulate(lines: Lines, template: Template) -> Lattice:
    # A bridge from each unit to its parent keeps the mesh in one piece.
    bridges = Lines(template.points[template.anchors.ravel()], np.full(len(template.anchors), 2))
    shape = enclosed(lines.raster(_RASTER) | bridges.raster(_RASTER), 3, 1)
    centres = pixel_centres(_RASTER)[np.argwhere(shape)[:, ::-1]]
    covered = np.concatenate(
        [centres + offset for offset in np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) / 2 / _RASTER]
    )
    cells = np.flatnonzero(np.bincount(_locate(np.concatenate([covered, lines.points, template.points]))[0]))

    (u, v), upper = np.divmod(cells // 2, _CELLS), cells % 2
    corners = np.stack(
        [(u + upper) * _CELLS + v + upper, (u + 1 - upper) * _CELLS + v + upper, (u + upper) * _CELLS + v + 1 - upper],
        1,
    )
    used, triangles = np.unique(corners, return_inverse=True)
    of_cell = np.full(2 * _CELLS**2, -1)
    of_cell[cells] = np.arange(len(cells))
    return Lattice((np.stack(np.divmod(used, _CELLS), 1) - _CELLS // 2) @ _AXES, triangles.reshape(-1, 3), of_cell)


def _locate(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's cell, and its (N, 3) weights on that triangle's corners."""
    where = points @ _TO_AXES + _CELLS // 2
    whole = np.floor(where)
    part = where - whole
    upper = part[:, 0] + part[:, 1] > 1
    part = np.where(upper[:, None], 1 - part, part)
    cell = 2 * (whole[:, 0] * _CELLS + whole[:, 1]).astype(np.int64) + upper
    return cell, np.column_stack([1 - part[:, 0] - part[:, 1], part])
