"""Training stage 3: the maps that are in line with a drawing."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image

from sketchlift.views.maps import Maps
from sketchlift.views.network import Prediction, ViewNet

from ..drawing.people import as_sample
from ..drawing.sample import Sample, synthesise
from ..report import strips
from ..sources import Sources
from .stage import Batch, Stage
from .views_losses import losses

_QUICK = 5  # One sample in so many takes the short way through a lean network.
_TAUGHT_MOST = ("airplane", "chair", "vessel")  # Those whose part labels say something about depth or holes.


def _samples(sources: Sources, rng: np.random.Generator) -> Iterator[Sample]:
    subjects = sources.subjects(rng, real=0.66, uses=7)
    kinds = [kind for name in _TAUGHT_MOST if (kind := [d for d in sources.drawings if d.parts and d.category == name])]
    while True:
        if not sources.drawings or rng.random() >= sources.by_people:
            yield synthesise(next(subjects), rng, "painted" if rng.random() < sources.painted else None)
        elif kinds and rng.random() < 0.6:
            kind = kinds[rng.integers(len(kinds))]
            yield as_sample(kind[rng.integers(len(kind))], rng)
        else:
            yield as_sample(sources.drawing(rng), rng)


def _half_mirrored(batch: Batch) -> Batch:
    """Every second sample as its mirror image, which has the same profile."""
    odd = torch.arange(len(batch["ink"]), device=batch["ink"].device) % 2 > 0
    other = {name: batch[name].flip(-1) for name in ("ink", "shades", "mask_weight")}
    other |= {"maps": Maps.split(batch["maps"]).mirrored().stacked(), "azimuth": -batch["azimuth"]}
    return batch | {name: torch.where(odd.view(-1, *[1] * (v.ndim - 1)), v, batch[name]) for name, v in other.items()}


def _predict(network: ViewNet, batch: Batch) -> Prediction:
    ink, side = (batch[name][:, None].float() for name in ("ink", "side"))
    quick = network.training and torch.arange(len(ink), device=ink.device) % _QUICK == 0
    return network(ink, side, batch["category_hint"], batch["view_hint"], quick, batch["shades"])


def _sheet(out: Prediction, batch: Batch) -> Image.Image:
    """For each sample: the ink, then true and predicted normals, depth, and the depth of the second layer."""
    ink, columns = F.max_pool2d(batch["ink"][:, None].float(), 2), []
    for maps in Maps.split(batch["maps"]), out.probable():
        mask, hidden = maps.mask > 0.5, maps.mask * maps.layered > 0.5
        shown = [(mask, maps.front_normal), (mask, maps.front - 0.1), (hidden, maps.far_front - 0.1)]
        columns.append([torch.where(where, values / 2 + 0.5, 1) for where, values in shown])
    return strips([1 - ink, *chain(*zip(*columns))], across=2)


STAGE = Stage(ViewNet, _samples, _predict, losses, _sheet, _half_mirrored, recordable=True)
