"""How wrong a prediction is. Each shape counts equally, however few pixels it covers."""

import torch
import torch.nn.functional as F
from torch import Tensor

from sketchlift.views.network import ANGLE_STEP, AZIMUTHS, ELEVATIONS, Prediction

from ..drawing import targets as T

_FIRST_AZIMUTH, _FIRST_ELEVATION = float(AZIMUTHS[0]), float(ELEVATIONS[0])


def losses(out: Prediction, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    """Weighted terms to be summed. `batch` holds the fields of Sample, stacked."""
    maps = batch["maps"]
    mask, hit, front, thickness, layered, far_front, far_thickness = maps[:, : T.FRONT_NORMAL.start].split(1, 1)
    # Legs and wings cover few pixels for how much they matter.
    around = F.avg_pool2d(F.avg_pool2d(hit, (1, 9), 1, (0, 4)), (9, 1), 1, (4, 0))
    emphasis = hit * (1 + 9 * (0.6 - around).relu())
    weight = emphasis / (_total(emphasis) + 50) / len(hit)
    one, two = weight * (1 - layered), weight * layered

    # One drawing cannot tell the distance from the viewer, unless a side drawing fixes it.
    error = out.front - front
    offset = _total(error * hit) / (_total(hit) + 1) * (1 - _total(batch["side"][:, None]).sign())
    thickness_error = torch.where(layered > 0, out.near_thickness, out.thickness) - thickness
    back_error = error - thickness_error
    far_error = out.far_front - far_front
    normal_errors = [(out.front_normal - maps[:, T.FRONT_NORMAL]), (out.back_normal - maps[:, T.BACK_NORMAL])]
    toward, away = [(e.square().sum(1, keepdim=True) + 1e-3).sqrt() for e in normal_errors]
    mask_error = F.binary_cross_entropy_with_logits(out.mask, mask, reduction="none") * batch["mask_weight"][:, None]
    layered_error = F.binary_cross_entropy_with_logits(out.layered, layered, reduction="none")
    # Nothing is known of what a person's drawing hides, and no more is its camera.
    layered_error = layered_error * batch["azimuth"].isfinite()[:, None, None, None]
    return {
        "mask": 8 * mask_error.mean(),
        "depth": 5 * ((error - offset).abs() * weight).sum() + 2 * ((back_error - offset).abs() * weight).sum(),
        "slope": sum(k * _slope(error, hit, weight, step) for k, step in [(6, 1), (3, 4)])
        + 1.5 * _slope(back_error, hit, weight, 2),
        "thickness": (thickness_error.abs() * (2 * one + 3 * two)).sum(),
        "layers": 0.7 * (layered_error * weight * (1 + 0.6 * layered)).sum()
        + 3 * (((far_error - offset).abs() + (out.far_thickness - far_thickness).abs()) * two).sum()
        + 2 * _slope(far_error, layered, two, 2),
        "normal": ((0.8 * toward + 0.3 * away) * weight).sum(),
        "category": 0.08
        * F.cross_entropy(out.category, batch["category"], ignore_index=-1, reduction="sum")
        / len(hit),
        "camera": 0.05 * _angle(out.azimuth, _FIRST_AZIMUTH, batch["azimuth"])
        + 0.05 * _angle(out.elevation, _FIRST_ELEVATION, batch["elevation"]),
        "symmetry": 0.08 * _flag(out.symmetric[:, 0], batch["symmetric"]),
    }


def _total(maps: Tensor) -> Tensor:
    return maps.sum((2, 3), keepdim=True)


def _slope(error: Tensor, hit: Tensor, weight: Tensor, step: int) -> Tensor:
    """The error's change over `step` pixels: small where the surface has the right shape, wherever it is."""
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
