"""Poisson reconstruction on a regular grid, solved by FFT."""

import itertools

import cv2
import torch
from torch import Tensor

from ..geometry.vectors import corners
from ..geometry.volume import Volume
from ..networks.device import best_device
from ..wire.data import PointCloud

_MARGIN = 5
_BLUR = 0.6  # In voxels.


@torch.inference_mode()
def solve_on_grid(cloud: PointCloud, voxel: float) -> Volume:
    """The field whose gradient best matches the normals, and which is zero at the points."""
    low, high = corners(cloud.points)
    origin = low - _MARGIN * voxel
    where = torch.tensor((cloud.points - origin) / voxel, dtype=torch.float32, device=best_device())
    needed = ((high - origin) / voxel).astype(int) + _MARGIN + 1
    # A GPU takes far longer to plan an FFT of a new shape than to run a larger one, so there it gets few shapes.
    cube = 3 * (-(-int(needed.max()) // 64) * 64,)
    shape = cube if best_device().type == "cuda" else tuple(cv2.getOptimalDFTSize(int(n)) for n in needed)
    points, coarse = _Stencil(where, shape), _Stencil(where / 2, tuple(n // 2 + 2 for n in shape))

    # Each point stands for the area around it, so that a crowd pulls no harder than a sparse patch.
    area = 1 / coarse.gather(coarse.splat(torch.ones_like(coarse.weights[0])))
    divergence = torch.zeros(shape, device=area.device)
    normals = torch.tensor(cloud.normals.T, dtype=torch.float32, device=area.device)
    for stride, normal in zip(divergence.stride(), normals):  # Central differences, taken as the flux is spread.
        flux = (points.weights * (normal * area)).ravel()
        divergence.view(-1).scatter_add_(0, points.index.ravel() - stride, flux)
        divergence.view(-1).scatter_add_(0, points.index.ravel() + stride, -flux)
    waves = [
        torch.fft.fftfreq(shape[0])[:, None, None],
        torch.fft.fftfreq(shape[1])[:, None],
        torch.fft.rfftfreq(shape[2]),
    ]
    squared = sum((2 * torch.pi * wave.to(area.device)) ** 2 for wave in waves)
    response = torch.exp(squared * (-(_BLUR**2) / 2)) / squared  # type: ignore[arg-type]
    response[0, 0, 0] = 0
    field = torch.fft.irfftn(torch.fft.rfftn(divergence).mul_(response), shape)

    # One level for the whole surface would erode thin parts. Near the points, use the level that they lie on.
    levels = points.gather(field)
    level = (levels * area).sum() / area.sum()
    shift = coarse.splat((levels - level) * area).div_(coarse.splat(area).add_(0.02))
    field -= _doubled(shift.add_(level), shape)
    return Volume(field[: needed[0], : needed[1], : needed[2]].cpu().numpy(), origin, voxel).sealed(-1)


class _Stencil:
    """The eight voxels around each point, with their trilinear weights."""

    def __init__(self, where: Tensor, shape: tuple[int, ...]) -> None:
        strides = torch.tensor([shape[1] * shape[2], shape[2], 1], device=where.device)
        steps = torch.tensor(list(itertools.product((0, 1), repeat=3)), device=where.device)
        x, y, z = (torch.stack([1 - share, share]) for share in where.T.frac())
        self.shape = shape
        self.weights = (x[:, None, None] * y[:, None] * z).flatten(0, 2)
        self.index = (steps * strides).sum(1, True) + (where.long() * strides).sum(1)

    def splat(self, values: Tensor) -> Tensor:
        grid = values.new_zeros(self.shape)
        grid.view(-1).scatter_add_(0, self.index.ravel(), (self.weights * values).ravel())
        return grid

    def gather(self, grid: Tensor) -> Tensor:
        return (grid.take(self.index) * self.weights).sum(0)


def _doubled(grid: Tensor, shape: tuple[int, ...]) -> Tensor:
    """At twice its resolution, cut to the `shape`. It is interpolated an axis at a time."""
    for axis in (2, 1, 0):
        near, far = (grid.narrow(axis, start, grid.shape[axis] - 1) for start in (0, 1))
        grid = torch.stack([near, near.lerp(far, 0.5)], axis + 1).flatten(axis, axis + 1).narrow(axis, 0, shape[axis])
    return grid
