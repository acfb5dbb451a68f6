"""What the networks see in a drawing."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..geometry.frames import camera, is_square_on
from ..geometry.planes import blurred, blurred_within, closed, grown, resized, shrunk
from ..geometry.raster import INK_SIZE
from ..networks.device import best_device, fast_arithmetic
from ..sketch.normalise import Sketch
from ..variants.sampling import Variant
from ..wire.data import Options
from ..wire.vocabulary import CATEGORIES, VIEWS
from .consensus import Look, consensus
from .maps import Maps
from .network import ANGLE_STEP, AZIMUTHS, ELEVATIONS, MAP_SIZE, NO_SHADES, ViewNet, shades_of
from .sharpener import STRIDE, Sharpener, ink_field

_CROWDED, _PATCH = 5, 19  # In pixels of the ink: gaps narrower than the one, over an area as wide as the other.
_Seen = tuple[Maps[np.ndarray], np.ndarray, np.ndarray, np.ndarray]  # The first fields of a Reading.


@dataclass(frozen=True)
class Reading:
    """The `maps`, each a plane or three, and facts about the whole object.

    `mask`, `edge` and `normal` are the sharpener's. Masks, `edge`, `layered` and `symmetric` are probabilities.
    `camera` is the (3, 3) rotation from the object frame to the canvas frame, so its first column is the mirror's
    normal. `leaning` has a logit for each of CATEGORIES.
    """

    maps: Maps[np.ndarray]
    mask: np.ndarray
    edge: np.ndarray
    normal: np.ndarray
    leaning: np.ndarray
    camera: np.ndarray
    symmetric: float


@torch.inference_mode()
def read(network: ViewNet, sharpener: Sharpener, sketch: Sketch, variants: list[Variant], options: Options) -> Reading:
    """The mean of what the network sees in the drawing, in its mirror image, and in variants shown both ways by turns.

    A preview is one look, and is too coarse to gain from sharpening.
    """
    device, quick, category, view = (
        network.position.device,
        options.quality == "preview",
        options.category,
        options.view,
    )
    ways = (False,) if quick else (False, True)
    looks = [Look.filling(sketch.ink, way) for way in ways] if sketch.side is None else [Look(sketch.ink)]
    looks += [Look.at(variant, sketch.ink, mirrored=k % 2 == 1) for k, variant in enumerate(variants)]
    ink = torch.tensor(np.array([look.shown(look.ink) for look in looks], np.float32), device=device)[:, None]
    beside = None if sketch.side is None else ink.new_tensor(sketch.side.astype(np.float32)).expand_as(ink)
    category_hint = [CATEGORIES.index(category) if category in CATEGORIES else -1] * len(looks)
    view_hint = [VIEWS.index(view) if view in VIEWS else -1] * len(looks)
    hints = torch.tensor([category_hint, view_hint], device=device)
    painted = network.shading and sketch.cover and sketch.cover.painted
    shades = torch.tensor(_shades(sketch, looks), device=device) if painted else None
    with fast_arithmetic(device):
        out = network(ink, beside, *hints, quick=quick, shades=shades)

    seen = out.probable().stacked().cpu()
    azimuths = torch.stack([a.flip(0).roll(1) if look.mirrored else a for a, look in zip(out.azimuth, looks)])
    mean = consensus(seen, looks)
    turn = camera(_likeliest(azimuths.mean(0), AZIMUTHS), _likeliest(out.elevation.mean(0), ELEVATIONS))
    return Reading(
        *(_enlarged(mean) if quick else _sharpened(sharpener, sketch.ink, mean.to(best_device()))),
        leaning=out.category.mean(0).cpu().numpy(),
        camera=turn.round() if is_square_on(turn) else turn,
        symmetric=float(out.symmetric.mean().sigmoid()),
    )


def _shades(sketch: Sketch, looks: list[Look]) -> np.ndarray:
    """For each look at a painting. One whose lines were moved has those alone."""
    assert sketch.cover
    solid = sketch.cover.plane > 0.75
    shades = shades_of(sketch.artwork.picture(MAP_SIZE, solid)[0] / np.float32(255), solid)
    return np.array([look.shown(shades) if look.warp is None else NO_SHADES for look in looks])


def _planes(stacked: Tensor) -> Maps[np.ndarray]:
    return Maps(*(field.squeeze() for field in Maps.split(stacked.cpu().numpy())))


def _enlarged(stacked: Tensor) -> _Seen:
    maps = _planes(stacked)
    mask, *normal = (resized(plane, INK_SIZE) for plane in (maps.mask, *maps.front_normal))
    return maps, mask, np.ones_like(mask), np.stack(normal)


def _sharpened(sharpener: Sharpener, ink: np.ndarray, maps: Tensor) -> _Seen:
    """Only the box around the ink is worked on."""
    cells = np.argwhere(ink) // (2 * STRIDE)
    bottom, left = ((cells.min(0) - 1) * STRIDE).clip(0).tolist()
    top, right = ((cells.max(0) + 2) * STRIDE).clip(max=MAP_SIZE).tolist()
    field = torch.from_numpy(ink_field(ink[2 * bottom : 2 * top, 2 * left : 2 * right])).to(maps.device)
    with fast_arithmetic(maps.device):
        sharp = sharpener(field[None], Maps.split(maps[None, :, bottom:top, left:right]))
    margins = (left, MAP_SIZE - right, bottom, MAP_SIZE - top)
    fine = torch.cat([sharp.mask.sigmoid(), sharp.edge.sigmoid(), sharp.normal], 1)[0]
    mask, edge, *normal = F.pad(fine, [2 * each for each in margins]).cpu().numpy()
    return _planes(F.pad(sharp.maps.stacked()[0], margins)), mask, *_calmed(ink, edge, np.stack(normal))


def _calmed(ink: np.ndarray, edge: np.ndarray, normal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Smooth where lines crowd closer than a mesh can follow, as shading does. Each would only crumple it."""
    if not (crowded := shrunk(closed(ink, _CROWDED), _PATCH)).any():
        return edge, normal
    crowded = grown(crowded, _PATCH)
    share, smooth = blurred(crowded, 1), np.stack(blurred_within(crowded, _CROWDED / 2, *normal))
    return edge * (1 - share), normal + share * (smooth - normal)


def _likeliest(logits: Tensor, angles: Tensor) -> float:
    """The mean angle around the highest peak: the mean of two peaks would be neither."""
    logits = logits.cpu()
    peak = angles[logits.argmax()]
    apart = (angles - peak + 180) % 360 - 180
    return float(peak + (logits.masked_fill(apart.abs() > 2 * ANGLE_STEP, -torch.inf).softmax(0) * apart).sum())
