"""The training loop: one path for a CPU, a GPU, or several of either under torchrun."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from sketchlift.device import best_device
from sketchlift.views.network import Prediction, SketchNet
from sketchlift.weights import SHIPPED, load_network, save_network

from . import report
from .drawing.people import read_drawings
from .losses import losses
from .optimiser import Optimiser
from .shapes.library import list_shapes
from .stream import SampleStream

_WARM_UP_STEPS = 60
_STEPS_PER_ROW = 50
_SECONDS_PER_CHECKPOINT = 180


@dataclass(frozen=True)
class Recipe:
    """The options of `sketchlift train`, which documents them."""

    output: Path
    start: str
    shapes: list[Path]
    sketches: Path | None
    minutes: float
    batch: int
    rate: float
    cooldown: float
    width: int
    depth: int
    workers: int | None
    precision: str | None
    compile: bool


class Scorer(nn.Module):
    """The network and its losses as one module, so that they are compiled and distributed together."""

    def __init__(self, network: SketchNet, bf16: bool) -> None:
        super().__init__()
        self.network, self.bf16 = network, bf16

    def predict(self, batch: dict[str, Tensor]) -> Prediction:
        with torch.autocast(batch["ink"].device.type, torch.bfloat16, enabled=self.bf16):
            return self.network(batch["ink"], batch["side"], batch["category_hint"], batch["view_hint"])

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        return losses(self.predict(batch), batch)


def train(recipe: Recipe) -> Path:
    """Train until the time is spent or a signal asks to stop. Returns the path of the weights."""
    shapes = [entry for folder in recipe.shapes for entry in list_shapes(folder, "train")]
    drawings = read_drawings(recipe.sketches, "train") if recipe.sketches else []
    weights = recipe.output / SHIPPED.name
    network, seen = _first_weights(recipe, weights)

    with _team() as (device, rank, world), _stop_signals() as stop:
        if rank == 0:
            save_network(network, weights, seen)
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        scorer = Scorer(network, recipe.precision == "bf16" if recipe.precision else device.type == "cuda")
        if recipe.compile:
            scorer.compile()
        shared = nn.parallel.DistributedDataParallel(scorer, broadcast_buffers=False) if world > 1 else scorer
        optimiser = Optimiser(network)
        # Seeding by the samples seen so far keeps a resumed run from repeating them.
        batches = _batches(SampleStream(shapes, drawings, [seen, rank]), recipe, device)

        bar = tqdm(total=round(recipe.minutes * 60), disable=rank > 0, unit="s", mininterval=1, desc="training")
        began, saved, first, spent = time.monotonic(), 0.0, seen, 0.0
        recent: list[Tensor] = []
        for step, batch in enumerate(batches, 1):
            terms = shared(batch)
            values = torch.stack(list(terms.values()))
            values.sum().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0, error_if_nonfinite=True)
            cooling = min(1, (1 - spent) / recipe.cooldown) if recipe.cooldown else 1
            optimiser.step(recipe.rate * min(1, step / _WARM_UP_STEPS) * cooling)
            network.zero_grad()
            seen += recipe.batch * world
            recent.append(values.detach())

            elapsed = time.monotonic() - began
            spent = _agreed(1.0 if stop.is_set() else elapsed / (recipe.minutes * 60), device)
            if rank == 0 and (step % _STEPS_PER_ROW == 0 or spent >= 1):
                means = torch.stack(recent).mean(0)
                report.log_losses(recipe.output, seen, dict(zip(terms, means.tolist())))
                bar.set_postfix_str(f"loss {means.sum():.3f}, {(seen - first) / elapsed:.0f} samples/s", refresh=False)
                if spent >= 1 or elapsed - saved > _SECONDS_PER_CHECKPOINT:
                    saved = elapsed
                    save_network(network, weights, seen)
                    with torch.no_grad():
                        report.contact_sheet(recipe.output / "sheet.png", batch, scorer.predict(batch))
                    report.plot_losses(recipe.output)
            if step % _STEPS_PER_ROW == 0:
                recent.clear()
            bar.update(min(round(elapsed), bar.total) - bar.n)
            if spent >= 1:
                break
        bar.close()
    return weights


def _first_weights(recipe: Recipe, checkpoint: Path) -> tuple[SketchNet, int]:
    """A run that is already in the output folder always goes on, so that it is never overwritten."""
    if checkpoint.exists():
        print(f"Resuming {checkpoint}", file=sys.stderr)
        return load_network(checkpoint)
    if recipe.start == "scratch":
        torch.manual_seed(0)
        return SketchNet(recipe.width, recipe.depth), 0
    return load_network(SHIPPED if recipe.start == "shipped" else Path(recipe.start))


def _batches(stream: SampleStream, recipe: Recipe, device: torch.device) -> Iterator[dict[str, Tensor]]:
    spare_cores = (os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1
    workers = recipe.workers if recipe.workers is not None else 0 if device.type == "cpu" else spare_cores
    for sample in DataLoader(stream, recipe.batch, num_workers=workers, pin_memory=device.type == "cuda"):
        batch = {
            name: (value.float() if value.is_floating_point() else value).to(device, non_blocking=True)
            for name, value in sample._asdict().items()
        }
        yield batch | {name: batch[name][:, None].float() for name in ("ink", "side")}


@contextmanager
def _team() -> Iterator[tuple[torch.device, int, int]]:
    """This process's device, its rank, and the number of processes."""
    if not dist.is_torchelastic_launched():
        yield best_device(), 0, 1
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    device = best_device() if torch.cuda.is_available() else torch.device("cpu")
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield device, dist.get_rank(), dist.get_world_size()
    finally:
        dist.destroy_process_group()


def _agreed(spent: float, device: torch.device) -> float:
    """The same share of the budget in every process, so that all take the same steps and stop together."""
    if not dist.is_initialized():
        return spent
    value = torch.tensor(spent, device=device)
    dist.all_reduce(value, dist.ReduceOp.MAX)
    return value.item()


@contextmanager
def _stop_signals() -> Iterator[Event]:
    """Ctrl-C and SIGTERM end the run after this step, with its weights saved."""
    stop = Event()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
