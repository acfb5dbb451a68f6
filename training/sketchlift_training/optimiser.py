"""Muon for the hidden matrices and kernels, AdamW for the rest."""

import torch
from torch import Tensor, nn

_OUTPUT_LAYERS = ("maps", "head", "heads")


class Optimiser:
    """The network must be in channels-last memory, where a kernel is also a matrix, which is all that Muon takes."""

    def __init__(self, network: nn.Module) -> None:
        self.hidden = [
            module.weight
            for name, module in network.named_modules()
            if isinstance(module, nn.Linear | nn.Conv2d | nn.ConvTranspose2d) and not name.endswith(_OUTPUT_LAYERS)
        ]
        self.matrices = [_as_matrix(weight.detach()) for weight in self.hidden]
        rest = [p for p in network.parameters() if all(p is not weight for weight in self.hidden)]
        self.parts = [
            torch.optim.Muon(self.matrices, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0, fused=True),
        ]

    def step(self, rate: float) -> None:
        for matrix, weight in zip(self.matrices, self.hidden):
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad)
        for part, share in zip(self.parts, (1, 0.5)):
            part.param_groups[0]["lr"] = rate * share
            part.step()


def _as_matrix(weight: Tensor) -> Tensor:
    return weight.movedim(1, -1).view(len(weight), -1)
