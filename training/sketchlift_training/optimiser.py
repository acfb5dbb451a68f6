"""Muon for the hidden matrices and kernels, AdamW for the rest.

torch's own Muon takes one matrix at a time and its rate as a number, so its step cannot be part of a CUDA graph.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from sketchlift.networks.device import has_bfloat16

_OUTPUT_LAYERS = ("maps", "head", "heads", "shading.last")
_MOMENTUM, _DECAY = 0.95, 0.08


class Optimiser:
    """The network must be in channels-last memory, where a kernel is also a matrix. Set `rate` in place."""

    def __init__(self, network: nn.Module) -> None:
        self.alike: dict[tuple[int, ...], list[Tensor]] = defaultdict(list)
        for name, module in network.named_modules():
            if isinstance(module, nn.Linear | nn.Conv2d | nn.ConvTranspose2d) and not name.endswith(_OUTPUT_LAYERS):
                self.alike[_as_matrix(module.weight).shape].append(module.weight)
        hidden = {id(weight) for weights in self.alike.values() for weight in weights}
        rest = [weight for weight in network.parameters() if id(weight) not in hidden]
        self.rate = rest[0].new_zeros(())
        self.momenta = [self.rate.new_zeros(len(weights), *shape) for shape, weights in self.alike.items()]
        self.adam = torch.optim.AdamW(
            rest, self.rate.clone(), (0.9, 0.98), weight_decay=0.01, fused=True, capturable=self.rate.is_cuda
        )

    def state_dict(self) -> dict[str, Any]:
        return {"momenta": self.momenta, "adam": self.adam.state_dict()["state"]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """The state may come from another kind of device."""
        for own, saved in zip(self.momenta, state["momenta"]):
            own.copy_(saved)
        self.adam.load_state_dict(self.adam.state_dict() | {"state": state["adam"]})

    @torch.no_grad()
    def step(self) -> None:
        for (shape, weights), momentum in zip(self.alike.items(), self.momenta):
            gradient = torch.stack([_as_matrix(torch.zeros_like(w) if w.grad is None else w.grad) for w in weights])
            direction = _orthogonal(gradient.lerp(momentum.lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM))
            matrices = [_as_matrix(weight) for weight in weights]
            # The factor gives the step the size that AdamW's would have.
            change = (torch.stack(matrices) * _DECAY).add_(direction, alpha=0.2 * max(shape) ** 0.5).mul_(self.rate)
            torch._foreach_sub_(matrices, list(change))
        self.adam.param_groups[0]["lr"].copy_(self.rate / 2)
        self.adam.step()


def _orthogonal(matrices: Tensor) -> Tensor:
    """(N, R, C) matrices with their singular values brought near 1, by five Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    x = x.bfloat16() if has_bfloat16(x.device) else x
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def _as_matrix(weight: Tensor) -> Tensor:
    return weight.movedim(1, -1).view(len(weight), -1)
