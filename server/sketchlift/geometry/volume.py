"""A solid as a field on a grid: near the surface, about its distance in voxels, positive inside."""

from dataclasses import dataclass, replace

import numpy as np
import torch
import torch.nn.functional as F

from ..wire.data import PointCloud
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
        """With its outermost voxels set to `outside`, so that its surface is closed."""
        return replace(self, values=np.pad(self.values[1:-1, 1:-1, 1:-1], 1, constant_values=outside))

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
        where = torch.from_numpy(((points - self.origin) * scale - 1).astype(np.float32)).flip(-1)
        grid = torch.from_numpy(self.values)[None, None]
        found = F.grid_sample(grid, where.reshape(1, 1, 1, -1, 3), padding_mode="border", align_corners=True)
        return found.numpy().reshape(points.shape[:-1])

    def surface(self) -> PointCloud:
        """A point wherever a grid edge crosses zero. The volume must be sealed."""
        flat, inside = self.values.ravel(), self.values.ravel() > 0
        strides = np.array(self.values.strides) // self.values.itemsize

        def gradient(index: np.ndarray) -> np.ndarray:
            return flat.take(index[:, None] + strides, mode="clip") - flat.take(index[:, None] - strides, mode="clip")

        points, normals = [], []
        for axis, stride in enumerate(strides):
            index = np.flatnonzero(inside[stride:] != inside[:-stride])
            share = (flat[index] / (flat[index] - flat[index + stride]))[:, None]
            points.append(np.stack(np.unravel_index(index, self.values.shape), 1) + share * np.eye(3)[axis])
            normals.append(gradient(index) * (share - 1) - gradient(index + stride) * share)
        return PointCloud(self.origin + self.voxel * np.concatenate(points), unit(np.concatenate(normals)))
