"""The first pass: what the network sees in a drawing."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..device import best_device
from ..frames import camera
from ..sketch.normalise import Sketch
from ..weights import SHIPPED, load_network
from ..wire.vocabulary import CATEGORIES, VIEWS
from .network import ANGLE_STEP, AZIMUTHS, ELEVATIONS, Prediction, SketchNet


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


@cache
def loaded_network(weights: Path | None) -> SketchNet:
    """Loaded once in a process; None means the shipped weights."""
    return load_network(weights or SHIPPED)[0].eval().to(best_device(), memory_format=torch.channels_last)  # type: ignore


@torch.inference_mode()
def read(network: SketchNet, sketch: Sketch, category: str, view: str) -> Reading:
    """`category` and `view` are hints, or "auto"."""
    device = network.position.device
    blank = np.zeros_like(sketch.ink)
    side = blank if sketch.side is None else sketch.side
    # The drawing's mirror image is a second opinion. A side drawing is also read as a drawing in its own right.
    pairs = [(sketch.ink, side), (sketch.ink[:, ::-1], side)] + [(side, blank)] * (sketch.side is not None)
    ink, beside = torch.tensor(np.array(pairs), device=device)[:, :, None].float().transpose(0, 1).contiguous()
    category_hint = [CATEGORIES.index(category) if category in CATEGORIES else -1] * len(pairs)
    view_hint = ([VIEWS.index(view) if view in VIEWS else -1] * 2 + [-1])[: len(pairs)]
    hints = torch.tensor([category_hint, view_hint], device=device)
    out = Prediction(*(values.cpu() for values in network(ink, beside, *hints)))

    def both(maps: Tensor) -> np.ndarray:
        mirrored = maps[1].flip(2)
        if len(mirrored) == 3:
            mirrored[0] *= -1
        return ((maps[0] + mirrored) / 2).squeeze(0).numpy()

    layered = both(out.layered.sigmoid())
    share = ((layered - 0.4) / 0.2).clip(0, 1)
    azimuths = out.azimuth[0] + out.azimuth[1].flip(0).roll(1)
    return Reading(
        mask=both(out.mask.sigmoid()),
        front=both(out.front),
        thickness=both(out.thickness) * (1 - share) + both(out.near_thickness) * share,
        layered=layered,
        far_front=both(out.far_front),
        far_thickness=both(out.far_thickness),
        front_normal=both(out.front_normal),
        back_normal=both(out.back_normal),
        side_mask=None if sketch.side is None else out.mask[2, 0].sigmoid().numpy(),
        category=category if category in CATEGORIES else CATEGORIES[int(out.category[:2].sum(0).argmax())],
        camera=camera(_likeliest(azimuths / 2, AZIMUTHS), _likeliest(out.elevation[:2].mean(0), ELEVATIONS)),
        symmetric=float(out.symmetric[:2].mean().sigmoid()),
    )


def _likeliest(logits: Tensor, angles: Tensor) -> float:
    """The mean angle around the highest peak: the mean of two peaks would be neither."""
    peak = angles[logits.argmax()]
    apart = (angles - peak + 180) % 360 - 180
    return float(peak + (logits.masked_fill(apart.abs() > 2 * ANGLE_STEP, -torch.inf).softmax(0) * apart).sum())
