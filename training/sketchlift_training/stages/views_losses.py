"""How wrong a prediction is. Each shape counts equally, however few pixels it covers."""

import torch
import torch.nn.functional as F
from torch import Tensor

from sketchlift.views.maps import Maps
from sketchlift.views.network import ANGLE_STEP, AZIMUTHS, ELEVATIONS, Prediction

from ..drawing.targets import known

_FIRST_AZIMUTH, _FIRST_ELEVATION = float(AZIMUTHS[0]), float(ELEVATIONS[0])


def losses(out: Prediction, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    """Weighted terms to be summed. `batch` holds the fields of Sample, stacked."""
    maps, true = out.maps, Maps.split(batch["maps"])
    hit, layered = known(true.front_normal), true.layered
    # Legs and wings cover few pixels for how much they matter.
    around = F.avg_pool2d(F.avg_pool2d(hit, (1, 9), 1, (0, 4)), (9, 1), 1, (4, 0))
    emphasis = hit * (1 + 9 * (0.6 - around).relu())
    weight = emphasis / (_total(emphasis) + 50) / len(hit)
    one, two = weight * (1 - layered), weight * layered

    # One drawing cannot tell the distance from the viewer, unless a side drawing fixes it.
    error = maps.front - true.front
    offset = _total(error * hit) / (_total(hit) + 1) * (1 - _total(batch["side"][:, None]).sign())
    thickness_error = torch.where(layered > 0, maps.near_thickness, maps.thickness) - true.thickness
    back_error = error - thickness_error
    far_error = maps.far_front - true.far_front
    toward, away = length(maps.front_normal - true.front_normal), length(maps.back_normal - true.back_normal)
    mask_error = (
        F.binary_cross_entropy_with_logits(maps.mask, true.mask, reduction="none") * batch["mask_weight"][:, None]
    )
    layered_error = F.binary_cross_entropy_with_logits(maps.layered, layered, reduction="none")
    # Nothing is known of what a person's drawing hides, and no more is its camera.
    layered_error = layered_error * batch["azimuth"].isfinite()[:, None, None, None]
    return {
        "mask": 8 * mask_error.mean(),
        "depth": 5 * ((error - offset).abs() * weight).sum() + 2 * ((back_error - offset).abs() * weight).sum(),
        "slope": slope_error(error, hit, weight, {1: 6, 4: 3}) + slope_error(back_error, hit, weight, {2: 1.5}),
        "thickness": (thickness_error.abs() * (2 * one + 3 * two)).sum(),
        "layers": 0.7 * (layered_error * weight * (1 + 0.6 * layered)).sum()
        + 3 * (((far_error - offset).abs() + (maps.far_thickness - true.far_thickness).abs()) * two).sum()
        + slope_error(far_error, layered, two, {2: 2}),
        "normal": ((1.4 * toward + 0.4 * away) * weight).sum(),
        "category": 0.08
        * F.cross_entropy(out.category, batch["category"], ignore_index=-1, reduction="sum")
        / len(hit),
        "camera": 0.05 * _angle(out.azimuth, _FIRST_AZIMUTH, batch["azimuth"])
        + 0.05 * _angle(out.elevation, _FIRST_ELEVATION, batch["elevation"]),
        "symmetry": 0.08 * _flag(out.symmetric[:, 0], batch["symmetric"]),
    }


def length(vectors: Tensor) -> Tensor:
    """Of (B, 3, R, C) vectors, with a slope that stays finite at zero."""
    return (vectors.square().sum(1, keepdim=True) + 1e-3).sqrt()


def _total(maps: Tensor) -> Tensor:
    return maps.sum((2, 3), keepdim=True)


def slope_error(error: Tensor, hit: Tensor, weight: Tensor, steps: dict[int, float]) -> Tensor:
    """The error's change over so many pixels, times a factor for each: small where the surface has the right shape."""
    return torch.stack([factor * _change(error, hit, weight, step) for step, factor in steps.items()]).sum()


def _change(error: Tensor, hit: Tensor, weight: Tensor, step: int) -> Tensor:
    across = (error[..., step:] - error[..., :-step]).abs() * hit[..., step:] * weight[..., :-step]
    upward = (error[:, :, step:] - error[:, :, :-step]).abs() * hit[:, :, step:] * weight[:, :, :-step]
    return across.sum() + upward.sum()


def _angle(logits: Tensor, first: float, degrees: Tensor) -> Tensor:
    bins = first + ANGLE_STEP * torch.arange(logits.shape[1], device=logits.device)
    apart = (degrees.nan_to_num()[:, None] - bins + 180) % 360 - 180
    wanted = (-((apart / ANGLE_STEP) ** 2)).softmax(1)
    return (F.cross_entropy(logits, wanted, reduction="none") * degrees.isfinite()).mean()


def _flag(logits: Tensor, wanted: Tensor) -> Tensor:
    error = F.binary_cross_entropy_with_logits(logits, wanted.nan_to_num(), reduction="none")
    return (error * wanted.isfinite()).mean()
