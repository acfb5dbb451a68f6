"""What a run keeps: the average of its weights, the best of those so far, and all that it needs to resume."""

import copy
import io
from pathlib import Path

import torch

from sketchlift.networks.blocks import Network
from sketchlift.networks.weights import save_network
from sketchlift.wire.files import write_atomically

from .optimiser import Optimiser

_AVERAGED_STEPS = 500


class Progress:
    """`network` is being trained, and has `seen` so many samples. `average` is what is scored and written."""

    def __init__(self, network: Network, optimiser: Optimiser, seen: int, folder: Path) -> None:
        self.network, self.optimiser, self.seen, self.folder = network, optimiser, seen, folder
        self.average = copy.deepcopy(network).eval().requires_grad_(False)
        self.steps, self.best = 0, float("inf")
        self._live, self._mean = (
            [values for values in each.state_dict().values() if values.is_floating_point()]
            for each in (network, self.average)
        )
        self._state = folder / f"{network.stage}-state.pt"

    def resume(self) -> None:
        """Take up the folder's state, unless the weights beside it have been replaced or grown since."""
        state = torch.load(self._state, "cpu", weights_only=True) if self._state.exists() else {}
        if (state.get("seen"), state.get("config")) == (self.seen, self.network.config):
            self.network.load_state_dict(state["network"])
            self.optimiser.load_state_dict(state["optimiser"])
            self.steps, self.best = state["steps"], state["best"]

    def count_step(self, samples: int) -> None:
        self.steps, self.seen = self.steps + 1, self.seen + samples
        # The window grows with the run, so that a short one is not held to its start.
        torch._foreach_lerp_(self._mean, self._live, 1 / min(1 + self.steps / 5, _AVERAGED_STEPS))

    def keep_if_best(self, loss: float) -> None:
        """`loss` is the average's, on held-back samples."""
        if loss < self.best:
            self.best = loss
            save_network(self.average, self.folder / "best", self.seen)

    def save(self) -> None:
        state = {"network": self.network.state_dict(), "optimiser": self.optimiser.state_dict()}
        about = {"seen": self.seen, "config": self.network.config, "steps": self.steps, "best": self.best}
        torch.save(state | about, content := io.BytesIO())
        write_atomically(self._state, content.getvalue())
        save_network(self.average, self.folder, self.seen)
