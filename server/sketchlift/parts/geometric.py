"""Units for a thing that we have no part names for: its thick cores, and what sticks out of them."""

import numpy as np

from ..geometry.planes import depth_in, labelled, spread
from ..geometry.raster import cells_of
from ..sketch.lines import Lines
from ..sketch.regions import enclosed

_SIZE = 96


def geometric_groups(samples: Lines) -> np.ndarray:
    """(N,) a number for each sample, shared by those of one core or one limb."""
    shape = enclosed(samples.raster(_SIZE), 5, 3)
    depth = depth_in(np.pad(shape, 1))[1:-1, 1:-1]
    radius = max(0.55 * depth.max(), 2.5)
    seeds, count = labelled(depth > radius)
    cores = np.zeros_like(seeds)
    if count:
        cores = spread(seeds, seeds > 0) * (depth_in(seeds == 0) < 1.3 * radius + 1)
    limbs = labelled(shape & (cores == 0))[0]
    groups = np.where(limbs > 0, limbs + count, cores)
    sizes = np.bincount(groups.ravel())
    large = (groups > 0) & (sizes[groups] >= min(14, int(sizes[1:].max())))
    return spread(groups, large)[cells_of(samples.points, _SIZE)]
