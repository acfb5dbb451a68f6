"""The training loop: one path for a CPU, a GPU, or several of either under torchrun."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import cv2
import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor, nn
from tqdm import tqdm

from sketchlift.networks.blocks import Network
from sketchlift.networks.device import best_device
from sketchlift.networks.weights import SHIPPED, load_network, save_network, weights_file
from sketchlift.wire.errors import InputError

from . import report
from .drawing.people import read_drawings
from .feed import batches
from .shapes.library import list_shapes
from .sources import Sources
from .stages import STAGES
from .stages.stage import Stage
from .stepping import Scorer, Stepper

_WARM_UP_STEPS = 150
_STEPS_PER_ROW = 50
_SECONDS_PER_CHECKPOINT = 60


@dataclass(frozen=True)
class Recipe:
    """The options of `sketchlift train`, which documents them."""

    stage: str
    output: Path
    start: str
    shapes: list[Path]
    sketches: Path | None
    by_people: float
    minutes: float
    batch: int
    rate: float
    cooldown: float
    width: int | None
    depth: int | None
    workers: int | None
    precision: str | None
    compile: bool


def _samples(stage: Stage, sources: Sources, seed: list[int], worker: int) -> Iterator[Any]:
    return stage.samples(sources, np.random.default_rng([*seed, worker]))


def train(recipe: Recipe) -> None:
    """Train until the time is spent or a signal asks to stop."""
    cv2.setNumThreads(0)  # Its pool of threads would not survive the fork of a worker.
    shapes = [entry for folder in recipe.shapes for entry in list_shapes(folder, "train")]
    drawings = read_drawings(recipe.sketches, "train") if recipe.sketches else []
    stage = STAGES[recipe.stage]
    network, seen = _first_weights(recipe, stage.network)
    table = recipe.output / f"{recipe.stage}-losses.csv"

    with _team() as (device, rank, world), _stop_signals() as stop, ExitStack() as cleanup:
        if rank == 0:
            save_network(network, recipe.output, seen)
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        scorer = Scorer(stage, network, recipe.precision == "bf16" if recipe.precision else device.type == "cuda")
        if recipe.compile:
            scorer.compile()
        shared = nn.parallel.DistributedDataParallel(scorer, broadcast_buffers=False) if world > 1 else scorer
        torch.backends.cudnn.benchmark = True
        stepper = Stepper(shared, network, record=stage.recordable and device.type == "cuda" and world == 1)
        # Seeding by the samples seen so far keeps a resumed run from repeating them.
        stream = partial(_samples, stage, Sources(shapes, drawings, recipe.by_people), [seen, rank])
        feed = cleanup.enter_context(closing(batches(stream, recipe.batch, _workers(recipe, device), device)))

        layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        bar = tqdm(total=max(round(recipe.minutes * 60), 1), disable=rank > 0, mininterval=1, bar_format=layout)
        began, saved, first, spent = time.monotonic(), 0.0, seen, 0.0
        recent: list[Tensor] = []
        for step, batch in enumerate(feed, 1):
            cooling = min(1, (1 - spent) / recipe.cooldown) if recipe.cooldown else 1
            recent.append(stepper.step(batch, recipe.rate * min(1, step / _WARM_UP_STEPS) * cooling))
            seen += recipe.batch * world

            elapsed = time.monotonic() - began
            spent = _agreed(1.0 if stop.is_set() else elapsed / (recipe.minutes * 60), device)
            if rank == 0 and (step % _STEPS_PER_ROW == 0 or spent >= 1):
                means = torch.stack(recent).mean(0)
                if not means.isfinite().all():
                    raise InputError("The loss is no longer finite. The last saved weights are kept: lower --rate.")
                report.log_losses(table, seen, dict(zip(stepper.terms, means.tolist())))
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
        sizes = {name: size for name, size in [("width", recipe.width), ("depth", recipe.depth)] if size}
        return kind(**sizes), 0
    return load_network(kind, SHIPPED if recipe.start == "shipped" else Path(recipe.start))


def _workers(recipe: Recipe, device: torch.device) -> int:
    spare_cores = (os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1
    return recipe.workers if recipe.workers is not None else 0 if device.type == "cpu" else spare_cores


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
