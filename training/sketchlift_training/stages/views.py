"""Training stage 3: the maps that are in line with a drawing."""

from collections.abc import Iterator

import numpy as np
import torch
from PIL import Image

from sketchlift.views.network import Prediction, ViewNet

from ..drawing import targets as T
from ..drawing.people import as_sample
from ..drawing.sample import Sample, synthesise
from ..report import tiled
from ..sources import Sources
from .stage import Batch, Stage
from .views_losses import losses

_TAUGHT_MOST = ("airplane", "chair", "vessel")  # Those whose part labels say something about depth or holes.


def _samples(sources: Sources, rng: np.random.Generator) -> Iterator[Sample]:
    subjects = sources.subjects(rng, real=0.55, uses=7)
    kinds = [kind for name in _TAUGHT_MOST if (kind := [d for d in sources.drawings if d.parts and d.category == name])]
    while True:
        if not sources.drawings or rng.random() >= sources.by_people:
            yield synthesise(next(subjects), rng)
        elif kinds and rng.random() < 0.6:
            kind = kinds[rng.integers(len(kinds))]
            yield as_sample(kind[rng.integers(len(kind))], rng)
        else:
            yield as_sample(sources.drawing(rng), rng)


def _half_mirrored(batch: Batch) -> Batch:
    """Every second sample as its mirror image, which has the same profile."""
    odd = torch.arange(len(batch["ink"]), device=batch["ink"].device) % 2 > 0
    channel = torch.arange(T.CHANNELS, device=odd.device)[:, None, None]
    sign = torch.where((channel == T.FRONT_NORMAL.start) | (channel == T.BACK_NORMAL.start), -1, 1)
    other = {name: batch[name].flip(-1) for name in ("ink", "mask_weight")}
    other |= {"maps": batch["maps"].flip(-1) * sign, "azimuth": -batch["azimuth"]}
    return batch | {name: torch.where(odd.view(-1, *[1] * (v.ndim - 1)), v, batch[name]) for name, v in other.items()}


def _predict(network: ViewNet, batch: Batch) -> Prediction:
    ink, side = (batch[name][:, None].float() for name in ("ink", "side"))
    return network(ink, side, batch["category_hint"], batch["view_hint"])


def _sheet(out: Prediction, batch: Batch) -> Image.Image:
    """For each sample: the ink, then true and predicted normals, depth, and the depth of the second layer."""
    maps, ink = batch["maps"].cpu().numpy(), batch["ink"][:, None].cpu().numpy()
    mask, front, normal, far, layered = (
        m.cpu().numpy() for m in (out.mask > 0, out.front, out.front_normal, out.far_front, out.layered > 0)
    )
    columns = [
        ~(ink[..., ::2, ::2] | ink[..., 1::2, 1::2]),
        np.where(maps[:, [T.HIT]], maps[:, T.FRONT_NORMAL] / 2 + 0.5, 1),
        np.where(mask, normal / 2 + 0.5, 1),
        np.where(maps[:, [T.HIT]], maps[:, [T.FRONT]] / 2 + 0.45, 1),
        np.where(mask, front / 2 + 0.45, 1),
        np.where(maps[:, [T.LAYERED]], maps[:, [T.FAR_FRONT]] / 2 + 0.45, 1),
        np.where(mask & layered, far / 2 + 0.45, 1),
    ]
    strips = np.concatenate([np.broadcast_to(column, normal.shape) for column in columns], 3)[:24, :, ::-1]
    return tiled([Image.fromarray((255 * s.clip(0, 1)).astype(np.uint8).transpose(1, 2, 0)) for s in strips], across=2)


STAGE = Stage(ViewNet, _samples, _predict, losses, _sheet, _half_mirrored, recordable=True)
