"""The maps that describe a solid from one view, and the order of their channels."""

from typing import Any, Generic, NamedTuple, TypeVar

import torch

Plane = TypeVar("Plane")

WIDTHS = (1, 1, 1, 1, 1, 1, 1, 3, 3)  # The channels of each field of Maps.
CHANNELS = sum(WIDTHS)


class Maps(NamedTuple, Generic[Plane]):
    """Arrays or tensors (..., channels, rows, columns), in canvas units.

    A ray through a pixel of the `mask` enters the solid at `front`. If it crosses one layer, it leaves `thickness`
    further on. If it is `layered`, it leaves after `near_thickness`, enters again at `far_front` and stays for
    `far_thickness`. Each case is trained only where it holds, so a doubtful pixel gets one of the two and never their
    mean. `back_normal` is where the ray first leaves.
    """

    mask: Plane
    front: Plane
    thickness: Plane
    layered: Plane
    near_thickness: Plane
    far_front: Plane
    far_thickness: Plane
    front_normal: Plane
    back_normal: Plane

    @staticmethod
    def split(stacked: Any) -> "Maps[Any]":
        """Views of an array or a tensor (..., CHANNELS, rows, columns)."""
        starts = [sum(WIDTHS[:k]) for k in range(len(WIDTHS))]
        return Maps(*(stacked[..., start : start + width, :, :] for start, width in zip(starts, WIDTHS)))

    def stacked(self: "Maps[Any]") -> torch.Tensor:
        return torch.cat(self, -3)

    def mirrored(self: "Maps[Any]") -> "Maps[torch.Tensor]":
        """The maps of the solid's mirror image, left for right."""
        other = Maps(*(field.flip(-1) for field in self))
        for normal in (other.front_normal, other.back_normal):
            normal[..., 0, :, :] *= -1
        return other
