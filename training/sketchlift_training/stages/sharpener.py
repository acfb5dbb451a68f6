"""Training the sharpener: patches of the view network's maps around the ink, and what they should have been."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from sketchlift.networks.weights import folder_with, load_network
from sketchlift.views.maps import Maps
from sketchlift.views.network import MAP_SIZE, PIXEL, ViewNet
from sketchlift.views.sharpener import Sharpened, Sharpener, ink_field

from ..dice import one_of
from ..drawing.sample import STYLES, with_fine_normals
from ..drawing.targets import known
from ..report import strips
from ..sources import Sources, reusing
from .stage import Batch, Stage
from .views_losses import length, slope_error

_PATCH = 32  # In map pixels.
_USES = 32  # The view network's look at a drawing costs as much as learning from eight patches of it.


class Patch(NamedTuple):
    """`seen` and `maps` are stacked Maps, predicted and true. `field` and the true `normal` have the ink's size."""

    field: np.ndarray
    seen: np.ndarray
    maps: np.ndarray
    normal: np.ndarray


def _samples(sources: Sources, rng: np.random.Generator) -> Iterator[Patch]:
    network = load_network(ViewNet, folder_with(ViewNet, sources.weights))[0].for_inference()
    subjects = sources.subjects(rng, real=0.6, uses=1)

    def whole() -> Patch:
        style = one_of(rng, [*STYLES, "painted"], [0.5, 0.18, 0.18, 0.14])
        sample, normal = with_fine_normals(next(subjects), rng, style, faithful=True)
        ink, side = torch.tensor(np.array([sample.ink, sample.side]))[:, None, None].float()
        hints = torch.tensor([[sample.category_hint], [sample.view_hint]])
        with torch.no_grad():
            out = network(ink, side, *hints, shades=torch.tensor(sample.shades)[None])
        seen = out.probable().stacked()[0].numpy()
        return Patch(*(values.astype(np.float16) for values in (ink_field(sample.ink), seen, sample.maps, normal())))

    for drawing in reusing(whole, _USES, rng):
        by_ink = drawing.field[0, ::2, ::2] > 0.4  # Half of the patches are placed by an inner line.
        spots = np.argwhere(by_ink & (Maps.split(drawing.maps).mask[0] > rng.choice([-1, 0.9])))
        spot = spots[rng.integers(len(spots))] if len(spots) else np.zeros(2, int)
        corner = (spot - rng.integers(6, _PATCH - 6, 2)).clip(0, MAP_SIZE - _PATCH)
        yield Patch(*(_cut(values, corner) for values in drawing))


def _cut(values: np.ndarray, corner: np.ndarray) -> np.ndarray:
    scale = values.shape[-1] // MAP_SIZE
    (row, column), size = corner * scale, _PATCH * scale
    return values[:, row : row + size, column : column + size].astype(np.float32)


def _predict(network: Sharpener, batch: Batch) -> Sharpened:
    return network(batch["field"], Maps.split(batch["seen"]))


def _losses(out: Sharpened, batch: Batch) -> dict[str, Tensor]:
    true, normal = Maps.split(batch["maps"]), batch["normal"]
    hit, fine_hit = known(true.front_normal), known(normal)
    weight, fine_weight = hit / (hit.sum() + 1), fine_hit / (fine_hit.sum() + 1)
    error, turn = out.maps.front - true.front, out.normal - normal
    back_error = error - torch.where(true.layered > 0, out.maps.near_thickness, out.maps.thickness) + true.thickness
    layered = F.binary_cross_entropy_with_logits(out.maps.layered.logit(1e-5), true.layered, reduction="none")
    edge = F.binary_cross_entropy_with_logits(out.edge, _edges(normal, true.front), reduction="none")
    return {
        "mask": F.binary_cross_entropy_with_logits(out.mask, fine_hit),
        "edge": 0.4 * (edge * _on_ink(batch) * fine_weight).sum(),
        "normal": (length(turn) * fine_weight).sum(),
        "bend": slope_error(turn, fine_hit, fine_weight, {1: 0.12, 3: 0.12}),
        "slope": slope_error(error, hit, weight, {1: 3, 3: 1.2, 8: 0.3}),
        "back": slope_error(back_error, hit, weight, {1: 0.5, 3: 0.4}),
        "layers": 0.15 * (layered * weight).sum(),
    }


def _on_ink(batch: Batch) -> Tensor:
    return batch["field"][:, :1] > 0.9


def _edges(normal: Tensor, front: Tensor) -> Tensor:
    """1 within a pixel or two of a fold or a step in the true surface, and of its outline."""
    folds = [length(F.pad(normal.diff(dim=axis), pad)) > 0.45 for axis, pad in [(2, (0, 0, 0, 1)), (3, (0, 1))]]
    steps = [F.pad(front.diff(2, axis), pad).abs() > 0.6 * PIXEL for axis, pad in [(2, (0, 0, 1, 1)), (3, (1, 1))]]
    found = (folds[0] | folds[1]).float().maximum(F.interpolate((steps[0] | steps[1]).float(), scale_factor=2))
    return F.max_pool2d(found, 3, 1, 1)


def _sheet(out: Sharpened, batch: Batch) -> Image.Image:
    """For each patch: the ink, its edges, then the normals as seen, as sharpened, and as they are."""
    seen = F.interpolate(Maps.split(batch["seen"]).front_normal, scale_factor=2)
    normals = [each * known(batch["normal"]) / 2 + 0.5 for each in (seen, out.normal, batch["normal"])]
    return strips([1 - batch["field"][:, :1], out.edge.sigmoid() * _on_ink(batch), *normals], across=4)


STAGE = Stage(Sharpener, _samples, _predict, _losses, _sheet)
