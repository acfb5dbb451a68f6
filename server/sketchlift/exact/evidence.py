"""What the soft solid says of each cell of a grid in the object frame, and how surely."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..geometry.raster import cells_of
from ..geometry.volume import BAND
from ..solid.first_pass import FirstPass
from ..wire.data import PointCloud
from .forms import Form
from .ink import Ink
from .lens import Lens
from .straightening import STRAIGHT, Bend, straightening

MEANT_ROUND = ("lamp", "vessel")
FAR = -3.0  # A canvas z that is behind everything.
HIDDEN = 0.3  # How much a guess at what the drawing hides counts, against what it shows.
_CELLS = 100_000
_FINEST = 0.016  # The soft solid has no finer detail.
_SKIN = 0.07  # Solid is sure this far behind the visible surface.
_ALIKE = 0.8  # The share of a thing that must have a twin for it to be symmetric about a plane.


@dataclass(frozen=True)
class Evidence:
    """`values[i, j, k]` lies at `origin + cell * (i, j, k)`, and runs from -1 for surely empty to 1 for surely solid.

    `mirrors` are the axes along which the thing is symmetric about the object frame's origin. The `bend` has
    been applied to the solid of the `first` pass.
    """

    values: np.ndarray
    origin: np.ndarray
    cell: float
    mirrors: tuple[int, ...]
    lens: Lens
    first: FirstPass
    bend: Bend

    def front_at(self, points: np.ndarray) -> np.ndarray:
        """The canvas z of the visible surface at (N, 2) canvas points, or FAR beside it."""
        front = _front_at(self.first, points)
        return np.where(front > FAR, self.bend(np.column_stack([points, front]))[:, 2], FAR)

    @property
    def has_like_sides(self) -> bool:
        """Whether what is drawn on one side belongs on the other too. A house has its door on just one."""
        return 0 in self.mirrors and self.first.category in ("gun", "vehicle")

    @property
    def is_meant_round(self) -> bool:
        return self.first.category in MEANT_ROUND

    def shown(self, size: int) -> np.ndarray:
        """The silhouette, as a [row, column] raster of the canvas."""
        return cv2.resize(self.first.visible.outline.astype(np.float32), (size, size)) > 0

    def ticks(self, axis: int) -> np.ndarray:
        return self.origin[axis] + self.cell * np.arange(self.values.shape[axis])

    def across(self, plane: list[int]) -> np.ndarray:
        """(U, V, 2) the cells' coordinates along two axes."""
        return np.stack(np.meshgrid(*map(self.ticks, plane), indexing="ij"), -1)

    def inside(self, form: Form) -> np.ndarray:
        """Which cells are in it."""
        return form.cells([self.ticks(axis) for axis in range(3)])

    def within(self, box: tuple[slice, ...]) -> "Evidence":
        return replace(self, values=self.values[box], origin=self.origin + self.cell * np.array([s.start for s in box]))


def evidence_of(first: FirstPass, surface: PointCloud, lens: Lens, ink: Ink) -> Evidence:
    """`surface` is a few points of the soft mesh. The lens is moved so that the object frame is centred on it."""
    bend, back = straightening(surface, lens) if lens.ruled else (STRAIGHT, STRAIGHT)
    points = lens.unproject(bend(surface.points))
    low, high = points.min(0) - 0.01, points.max(0) + 0.01
    cell = max(_FINEST, float(np.prod(high - low + 0.15) / _CELLS) ** (1 / 3))
    origin, shape = low - 2.5 * cell, np.ceil((high - low) / cell).astype(int) + 6
    matrix = lens.matrix.astype(np.float32)
    x, y, z = np.ix_(*((start + cell * np.arange(count)).astype(np.float32) for start, count in zip(origin, shape)))
    *rows, w = ((row[0] * x + row[1] * y + row[3]) + row[2] * z for row in matrix)
    seen = back(np.stack([row / w for row in rows], -1))
    depth = _front_at(first, seen) - seen[..., 2]
    solid = (first.solid.at(seen) / BAND).clip(-1, 1)
    sure = (2 - depth / (_SKIN / 1.5)).clip(HIDDEN, 1).astype(np.float32)
    values = solid * np.where(solid > 0, sure, sure**1.5)  # Hollows that the network makes up are its commonest error.
    if ink.hidden is not None:  # Nothing is known of what lies under another layer.
        values[ink.hidden[cells_of(seen, len(ink.hidden))] & (depth < FAR / 2)] = -0.01

    centre, mirrors = (low + high) / 2, []
    for axis in (0, 2):
        twin, alike = _best_mirror(solid, axis)
        if alike > (_ALIKE - 0.2 if axis == 0 and first.mirror else _ALIKE):
            # What is hidden is likelier to be as its twin, unless it is beside something that plainly has none.
            lone = grown_cells((values > 0.6) & ~grown_cells(_reflected(solid > -0.9, axis, twin), 1), 3)
            if lens.facing is not None:
                lone = lone.any(lens.facing, keepdims=True)
            values = values + (1 - sure) * ~lone * (_reflected(values, axis, twin) - values) * 0.6
            centre[axis] = origin[axis] + cell * twin / 2
            mirrors.append(axis)
    return Evidence(values, origin - centre, cell, tuple(mirrors), lens.about(centre), first, bend)


def grown_cells(mask: np.ndarray, times: int = 1) -> np.ndarray:
    """With all the neighbours of its cells."""
    padded = np.zeros(np.add(mask.shape, times), bool)
    padded[:-times, :-times, :-times] = mask
    flat = padded.ravel()  # With the margin, the grid can be treated as flat.
    for stride in padded.strides * times:
        flat[stride:] |= flat[:-stride].copy()
        flat[:-stride] |= flat[stride:].copy()
    return padded[:-times, :-times, :-times]


def _front_at(first: FirstPass, points: np.ndarray) -> np.ndarray:
    front = np.where(first.visible.outline > 0, first.visible.front, np.float32(FAR))
    return front[cells_of(points, len(front))]


def _best_mirror(solid: np.ndarray, axis: int) -> tuple[int, float]:
    """The sum of a cell's index and its twin's, and the share of the solid that has solid at its twin."""
    inside, near = (
        np.moveaxis(mask, axis, 0)[:, ::2, ::2].reshape(solid.shape[axis], -1).astype(np.float32)
        for mask in (solid > 0, (solid + 1).clip(0, 1))
    )
    sums = np.add.outer(*2 * [np.arange(len(inside))])
    shared = np.bincount(sums.ravel(), (inside @ near.T).ravel())
    return int(shared.argmax()), float(shared.max() / max(inside.sum(), 1))


def _reflected(values: np.ndarray, axis: int, twin: int) -> np.ndarray:
    return values.take(twin - np.arange(values.shape[axis]), axis, mode="clip")
