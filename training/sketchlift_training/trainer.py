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
from typing import Any

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info
from tqdm import tqdm

from sketchlift.blocks import Network
from sketchlift.device import best_device
from sketchlift.weights import SHIPPED, load_network, save_network, weights_file

from . import report
from .drawing.people import read_drawings
from .optimiser import Optimiser
from .shapes.library import list_shapes
from .sources import Sources
from .stages import STAGES
from .stages.stage import Batch, Stage

_WARM_UP_STEPS = 60
_STEPS_PER_ROW = 50
_SECONDS_PER_CHECKPOINT = 180


@dataclass(frozen=True)
class Recipe:
    """The options of `sketchlift train`, which documents them."""

    stage: str
    output: Path
    start: str
    shapes: list[Path]
    sketches: Path | None
    minutes: float
    batch: int
    rate: float
    cooldown: float
    width: int | None
    depth: int | None
    workers: int | None
    precision: str | None
    compile: bool


class Scorer(nn.Module):
    """The network and its losses as one module, so that they are compiled and distributed together."""

    def __init__(self, stage: Stage, network: Network, bf16: bool) -> None:
        super().__init__()
        self.stage, self.network, self.bf16 = stage, network, bf16

    def predict(self, batch: Batch) -> Any:
        with torch.autocast(next(self.parameters()).device.type, torch.bfloat16, enabled=self.bf16):
            return self.stage.predict(self.network, batch)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return self.stage.losses(self.predict(batch), batch)


@dataclass(frozen=True)
class Stream(IterableDataset[Any]):
    stage: Stage
    sources: Sources
    seed: list[int]

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info()
        return self.stage.samples(self.sources, np.random.default_rng([*self.seed, worker.id if worker else 0]))


def train(recipe: Recipe) -> None:
    """Train until the time is spent or a signal asks to stop."""
    shapes = [entry for folder in recipe.shapes for entry in list_shapes(folder, "train")]
    drawings = read_drawings(recipe.sketches, "train") if recipe.sketches else []
    stage = STAGES[recipe.stage]
    network, seen = _first_weights(recipe, stage.network)
    table = recipe.output / f"{recipe.stage}-losses.csv"

    with _team() as (device, rank, world), _stop_signals() as stop:
        if rank == 0:
            save_network(network, recipe.output, seen)
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        scorer = Scorer(stage, network, recipe.precision == "bf16" if recipe.precision else device.type == "cuda")
        if recipe.compile:
            scorer.compile()
        shared = nn.parallel.DistributedDataParallel(scorer, broadcast_buffers=False) if world > 1 else scorer
        optimiser = Optimiser(network)
        # Seeding by the samples seen so far keeps a resumed run from repeating them.
        batches = _batches(Stream(stage, Sources(shapes, drawings), [seen, rank]), recipe, device)

        layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        bar = tqdm(total=max(round(recipe.minutes * 60), 1), disable=rank > 0, mininterval=1, bar_format=layout)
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
                report.log_losses(table, seen, dict(zip(terms, means.tolist())))
                bar.set_postfix_str(f"loss {means.sum():.3f}, {(seen - first) / elapsed:.0f} samples/s", refresh=False)
                if spent >= 1 or elapsed - saved > _SECONDS_PER_CHECKPOINT:
                    saved = elapsed
                    save_network(network, recipe.output, seen)
                    with torch.no_grad():
                        stage.sheet(scorer.predict(batch), batch).save(recipe.output / f"{recipe.stage}-sheet.png")
                    report.plot_losses(table)
            if step % _STEPS_PER_ROW == 0:
                recent.clear()
            bar.update(min(round(elapsed), bar.total) - bar.n)
            if spent >= 1:
                break
        bar.close()


def _first_weights(recipe: Recipe, kind: type[Network]) -> tuple[Network, int]:
    """A run that is already in the output folder always goes on, so that it is never overwritten."""
    if weights_file(kind, recipe.output).exists():
        print(f"Resuming {weights_file(kind, recipe.output)}", file=sys.stderr)
        return load_network(kind, recipe.output)
    if recipe.start == "scratch":
        torch.manual_seed(0)
        return kind(**{name: size for name, size in [("width", recipe.width), ("depth", recipe.depth)] if size}), 0
    return load_network(kind, SHIPPED if recipe.start == "shipped" else Path(recipe.start))


def _batches(stream: Stream, recipe: Recipe, device: torch.device) -> Iterator[Batch]:
    spare_cores = (os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1
    workers = recipe.workers if recipe.workers is not None else 0 if device.type == "cpu" else spare_cores
    for sample in DataLoader(stream, recipe.batch, num_workers=workers, pin_memory=device.type == "cuda"):
        yield {
            name: (value.float() if value.is_floating_point() else value).to(device, non_blocking=True)
            for name, value in sample._asdict().items()
        }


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
