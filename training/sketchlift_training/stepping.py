"""One step of learning. On a GPU it is recorded and replayed, since its kernels take longer to launch than to run."""

from typing import Any

import torch
from torch import Tensor, nn

from sketchlift.networks.blocks import Network

from .optimiser import Optimiser
from .stages.stage import Batch, Stage

_STEPS_BEFORE_RECORDING = 4


class Scorer(nn.Module):
    """The network and its losses as one module, so that they are compiled and distributed together."""

    def __init__(self, stage: Stage, network: Network, bf16: bool) -> None:
        super().__init__()
        self.stage, self.network, self.bf16 = stage, network, bf16

    def predict(self, batch: Batch) -> Any:
        device = next(self.parameters()).device.type
        with torch.autocast(device, torch.bfloat16, enabled=self.bf16, cache_enabled=False):
            return self.stage.predict(self.network, batch)

    @torch.no_grad()
    def mean_loss(self, batches: list[Batch]) -> float:
        return float(sum(sum(self.stage.losses(self.predict(b), b).values()) for b in batches)) / len(batches)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        batch = self.stage.varied(batch)
        return self.stage.losses(self.predict(batch), batch)


class Stepper:
    """`scorer` is a Scorer, or one that is shared among processes. `terms` names the losses that a step returns."""

    def __init__(self, scorer: nn.Module, network: Network, record: bool) -> None:
        self.scorer, self.network, self.optimiser = scorer, network, Optimiser(network)
        self.terms: list[str] = []
        self._record, self._taken = record, 0

    def step(self, batch: Batch, rate: float) -> Tensor:
        self.optimiser.rate.fill_(rate)
        self._taken += 1
        if not self._record:
            return self._learn(batch)
        if self._taken == 1:
            self._stream, self._graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        if self._taken < _STEPS_BEFORE_RECORDING:
            torch.cuda.synchronize()
            with torch.cuda.stream(self._stream):
                losses = self._learn(batch)
            torch.cuda.synchronize()
            return losses
        if self._taken == _STEPS_BEFORE_RECORDING:
            self._batch = {name: values.clone() for name, values in batch.items()}
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._losses = self._learn(self._batch)
        for name, values in batch.items():
            self._batch[name].copy_(values)
        self._graph.replay()
        return self._losses.clone()

    def _learn(self, batch: Batch) -> Tensor:
        terms = self.scorer(batch)
        self.terms, losses = list(terms), torch.stack(list(terms.values()))
        losses.sum().backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        self.optimiser.step()
        self.network.zero_grad()
        return losses.detach()
