"""What the trainer needs to know about a stage."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image
from torch import Tensor

from sketchlift.networks.blocks import Network

from ..sources import Sources

Batch = dict[str, Tensor]


@dataclass(frozen=True)
class Stage:
    """`samples` yields named tuples without end, and a Batch holds their fields, stacked. `losses` are summed.

    `varied` makes other samples of a batch's, on the device. A `recordable` stage has only batches of one shape, and
    never waits for the device, so that its step can be a CUDA graph.
    """

    network: type[Network]
    samples: Callable[[Sources, np.random.Generator], Iterator[Any]]
    predict: Callable[[Any, Batch], Any]
    losses: Callable[[Any, Batch], dict[str, Tensor]]
    sheet: Callable[[Any, Batch], Image.Image]
    varied: Callable[[Batch], Batch] = dict
    recordable: bool = False
