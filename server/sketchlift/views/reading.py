"""The first pass: what the network sees in a drawing."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..geometry.frames import camera
from ..networks.device import fast_arithmetic
from ..sketch.normalise import Sketch
from ..variants.sampling import Variant
from ..wire.vocabulary import CATEGORIES, VIEWS
from .consensus import Look, consensus
from .network import ANGLE_STEP, AZIMUTHS, ELEVATIONS, Prediction, ViewNet


@dataclass(frozen=True)
class Reading:
    """(MAP_SIZE, MAP_SIZE) maps in the canvas frame, as in Prediction, and facts about the whole object.

    `mask`, `layered`, `symmetric` and `side_mask` are probabilities; normals have three leading channels. `camera`
    is the (3, 3) rotation from the object frame to the canvas frame, so its first column is the mirror's normal.
    """

    mask: np.ndarray
    front: np.ndarray
    thickness: np.ndarray
    layered: np.ndarray
    far_front: np.ndarray
    far_thickness: np.ndarray
    front_normal: np.ndarray
    back_normal: np.ndarray
    side_mask: np.ndarray | None
    category: str
    camera: np.ndarray
    symmetric: float


@torch.inference_mode()
def read(network: ViewNet, sketch: Sketch, variants: list[Variant], category: str, view: str) -> Reading:
    """The mean of what the network sees in the drawing and its variants, of which every other is shown mirrored.

    Hints may be "auto".
    """
    device = network.position.device
    looks = [Look(sketch.ink)]
    looks += [Look.at(variant, sketch.lines, mirrored=k % 2 == 0) for k, variant in enumerate(variants)]
    blank = np.zeros_like(sketch.ink)
    pairs = [(look.shown(), blank if sketch.side is None else sketch.side) for look in looks]
    # A side drawing is also read as a drawing in its own right.
    pairs += [] if sketch.side is None else [(sketch.side, blank)]
    ink, beside = torch.tensor(np.array(pairs), device=device)[:, :, None].float().transpose(0, 1).contiguous()
    category_hint = [CATEGORIES.index(category) if category in CATEGORIES else -1] * len(pairs)
    view_hint = ([VIEWS.index(view) if view in VIEWS else -1] * len(looks) + [-1])[: len(pairs)]
    hints = torch.tensor([category_hint, view_hint], device=device)
    with fast_arithmetic(device):
        out = Prediction(*(values.cpu() for values in network(ink, beside, *hints)))

    maps = consensus(out, looks)
    share = ((maps["layered"] - 0.4) / 0.2).clip(0, 1)
    maps["thickness"] = maps["thickness"] * (1 - share) + maps.pop("near_thickness") * share
    azimuths = torch.stack([a.flip(0).roll(1) if look.mirrored else a for a, look in zip(out.azimuth, looks)])
    count = len(looks)
    return Reading(
        **maps,
        side_mask=None if sketch.side is None else out.mask[-1, 0].sigmoid().numpy(),
        category=category if category in CATEGORIES else CATEGORIES[int(out.category[:count].sum(0).argmax())],
        camera=camera(_likeliest(azimuths.mean(0), AZIMUTHS), _likeliest(out.elevation[:count].mean(0), ELEVATIONS)),
        symmetric=float(out.symmetric[:count].mean().sigmoid()),
    )


def _likeliest(logits: Tensor, angles: Tensor) -> float:
    """The mean angle around the highest peak: the mean of two peaks would be neither."""
    peak = angles[logits.argmax()]
    apart = (angles - peak + 180) % 360 - 180
    return float(peak + (logits.masked_fill(apart.abs() > 2 * ANGLE_STEP, -torch.inf).softmax(0) * apart).sum())
