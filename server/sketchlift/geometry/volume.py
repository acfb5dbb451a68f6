"""A solid as a field on a grid: near the surface, about its distance in voxels, positive inside."""

from dataclasses import dataclass, replace

import numpy as np
import torch
import torch.nn.functional as F

from ..wire.data import PointCloud
from .topology import pieces_of
from .vectors import unit

BAND = 2.0  # Distances are kept up to this many voxels from the surface.
THINNEST = 1.15  # The radius, in voxels, of the thinnest rod that a grid can hold.


@dataclass(frozen=True)
class Volume:
    """`values[i, j, k]` lies at `origin + voxel * (i, j, k)`."""

    values: np.ndarray
    origin: np.ndarray
    voxel: float

    def sealed(self, outside: float) -> "Volume":
        """With its outermost voxels set to `outside`, so that its surface is closed. That is done in place."""
        values = np.ascontiguousarray(self.values)
        values[[0, -1]] = values[:, [0, -1]] = values[:, :, [0, -1]] = outside
        return replace(self, values=values)

    def covering(self, points: np.ndarray, outside: float) -> "Volume":
        """A copy, grown to hold the (N, 3) points with a few voxels to spare."""
        where = (points - self.origin) / self.voxel
        before = np.ceil(4 - where.min(0)).clip(0).astype(int)
        after = np.ceil(where.max(0) + 5 - self.values.shape).clip(0).astype(int)
        values = np.pad(self.values, np.column_stack([before, after]), constant_values=outside)
        return Volume(values, self.origin - before * self.voxel, self.voxel)

    def box(self, low: np.ndarray | float, high: np.ndarray | float) -> tuple[slice, ...]:
        """The voxels between two corners."""
        ends = (np.ceil((corner - self.origin) / self.voxel).clip(0, self.values.shape) for corner in (low, high))
        return tuple(slice(int(start), int(stop)) for start, stop in zip(*ends))

    def positions(self, box: tuple[slice, ...]) -> np.ndarray:
        """(I, J, K, 3) positions of the voxels in a box."""
        axes = [(start + self.voxel * np.r_[span]).astype(np.float32) for start, span in zip(self.origin, box)]
        return np.stack(np.meshgrid(*axes, indexing="ij", copy=False), -1)

    def cells(self, points: np.ndarray, margin: int = 0) -> tuple[np.ndarray, ...]:
        """The indices of the voxel nearest to each of the (N, 3) points, of those `margin` or more from the edge."""
        where = ((points - self.origin.astype(points.dtype)) / self.voxel + 0.5).astype(np.int32)
        return tuple(axis.clip(margin, size - 1 - margin) for axis, size in zip(where.T, self.values.shape))

    def around(self, points: np.ndarray) -> np.ndarray:
        """A bool for each voxel: whether it or one of its 26 neighbours is the nearest to any of the (N, 3) points."""
        near = np.zeros(self.values.shape, bool)
        offsets = (np.array(list(np.ndindex(3, 3, 3))) - 1) @ near.strides
        near.ravel()[np.ravel_multi_index(self.cells(points, 1), near.shape)[:, None] + offsets] = True
        return near

    def at(self, points: np.ndarray) -> np.ndarray:
        """Values at (..., 3) points; beyond the grid, those of its edge."""
        scale = 2 / self.voxel / (np.array(self.values.shape) - 1)
        where = torch.from_numpy(points.astype(np.float32, copy=False) @ np.float32(np.diag(scale)[:, ::-1]))
        where -= torch.tensor(self.origin * scale + 1, dtype=torch.float32).flip(0)
        # Torch shares only a batch among its threads, so the points are two halves, with the middle one in both.
        half = (len(where := where.reshape(-1, 3)) + 1) // 2
        halves = torch.stack([where[:half], where[len(where) - half :]])[:, None, None]
        grid = torch.from_numpy(self.values).expand(2, 1, -1, -1, -1)
        found = F.grid_sample(grid, halves, padding_mode="border", align_corners=True).numpy()[:, 0, 0, 0]
        return np.concatenate([found[0], found[1, len(where) % 2 :]]).reshape(points.shape[:-1])

    def crossings(self) -> np.ndarray:
        """(N, 3) a point wherever a grid edge crosses zero. The volume must be sealed."""
        return self.along(*self.crossed_edges())

    def surface(self) -> PointCloud:
        """Its `crossings`, with their normals."""
        flat, (starts, ends, shares) = self.values.ravel(), self.crossed_edges()

        def fall(index: np.ndarray, stride: int) -> np.ndarray:
            return flat.take(index - stride, mode="clip") - flat.take(index + stride, mode="clip")

        normals = [fall(starts, each) * (1 - shares) + fall(ends, each) * shares for each in _strides(self.values)]
        return PointCloud(self.along(starts, ends, shares), unit(np.stack(normals, 1)))

    def crossed_edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The flat indices of each edge's ends, and the share of the way along it at which it is zero."""
        flat, inside, strides = self.values.ravel(), self.values.ravel() > 0, _strides(self.values)
        by_axis = [np.flatnonzero(inside[stride:] != inside[:-stride]) for stride in strides]
        starts, ends = np.concatenate(by_axis), np.concatenate([each + s for each, s in zip(by_axis, strides)])
        first = flat.take(starts)
        return starts, ends, first / (first - flat.take(ends))

    def along(self, starts: np.ndarray, ends: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """(N, 3) float32 points on such edges."""
        rest, steps, axes = starts.astype(np.int32), ends - starts, []
        for low, stride in zip(self.origin.tolist(), _strides(self.values)):
            rest = rest - (at := rest // stride) * stride
            axes.append(low + float(self.voxel) * (at.astype(np.float32) + shares * (steps == stride)))
        return np.stack(axes, 1)


def voxel_pieces(inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N, 4) a bool grid's runs of set voxels along z, as x, y, start and stop; and each one's face-connected piece.

    None may lie on the grid's edge. Runs are joined, and not voxels, which are fifty times as many.
    """
    flat = inside.ravel()
    starts, stops = (np.flatnonzero(flat[1:] != flat[:-1]) + 1).reshape(-1, 2).T
    beside = np.array(_strides(inside)[:2])[:, None]
    first, last = stops.searchsorted(starts + beside, "right").ravel(), starts.searchsorted(stops + beside).ravel()
    links = np.column_stack([np.tile(np.arange(len(starts)), 2).repeat(last - first), _ranges(first, last)])
    x, y, z = np.unravel_index(starts, inside.shape)
    return np.column_stack([x, y, z, z + stops - starts]), pieces_of(links, len(starts))


def voxels_of(runs: np.ndarray) -> np.ndarray:
    """(N, 3) the voxels of such runs."""
    x, y, starts, stops = runs.T
    return np.stack([x.repeat(stops - starts), y.repeat(stops - starts), _ranges(starts, stops)]).T


def _ranges(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """All the whole numbers from each start up to its stop."""
    counts = stops - starts
    return np.arange(counts.sum()) + (stops - counts.cumsum()).repeat(counts)


def _strides(grid: np.ndarray) -> tuple[int, int, int]:
    return grid.shape[1] * grid.shape[2], grid.shape[2], 1
