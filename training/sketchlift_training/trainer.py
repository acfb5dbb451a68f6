"""The training loop: one path for a CPU, a GPU, or several of either under torchrun."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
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
from sketchlift.networks.weights import SHIPPED, load_network, weights_file
from sketchlift.views.network import ViewNet
from sketchlift.wire.errors import InputError

from .drawing.people import read_drawings
from .feed import batches
from .growing import grown
from .keeper import Keeper
from .progress import Progress
from .shapes.library import list_shapes
from .sources import Sources, held_back
from .stages import STAGES
from .stages.stage import Stage
from .stepping import Scorer, Stepper

_WARM_UP_STEPS = 100
_STEPS_PER_ROW = 50
_HELD_BATCHES, _HELD_SAMPLES = 6, 256  # Whichever is less.
_STEADY_BATCH = 64  # A smaller batch would only add noise to a trained network's batch norms.


@dataclass(frozen=True)
class Run:
    """The options of `sketchlift train`, which documents them."""

    stage: str
    output: Path
    start: str
    shapes: list[Path]
    sketches: Path | None
    by_people: float
    minutes: float
    batch: int
    rate: float | None
    cooldown: float
    width: int | None
    depth: int | None
    wider: int | None
    finer: int | None
    workers: int | None
    precision: str | None
    compile: bool
    pictures: Path | None = None
    lean: bool = False
    painted: float = 0


def _samples(stage: Stage, sources: Sources, seed: list[int], worker: int) -> Iterator[Any]:
    return stage.samples(sources, np.random.default_rng([*seed, worker]))


def train(run: Run) -> None:
    """Train until the time is spent or a signal asks to stop."""
    cv2.setNumThreads(0)  # Its pool of threads would not survive the fork of a worker.
    stage = STAGES[run.stage]
    taught, held = _sources(run)
    network, seen = _first_weights(run, stage.network)

    with _team() as (device, rank, world), _stop_signals() as stop, ExitStack() as cleanup:
        rate = run.rate or (3e-5 * (run.batch * world) ** 0.5 if seen else 1e-3)
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        for norm in network.modules() if seen and run.batch < _STEADY_BATCH else ():
            if isinstance(norm, nn.BatchNorm2d):
                norm.eval()
        scorer = Scorer(stage, network, run.precision == "bf16" if run.precision else device.type == "cuda")
        if run.compile:
            scorer.compile()
        shared = nn.parallel.DistributedDataParallel(scorer, broadcast_buffers=False) if world > 1 else scorer
        torch.backends.cudnn.benchmark = True
        stepper = Stepper(shared, network, record=stage.recordable and device.type == "cuda" and world == 1)
        progress = Progress(network, stepper.optimiser, seen, run.output)
        progress.resume()
        # Seeding by the samples seen so far keeps a resumed run from repeating them.
        stream = partial(_samples, stage, taught, [seen, rank])
        feed = cleanup.enter_context(closing(batches(stream, run.batch, _workers(run, device), device)))
        keeper = None
        if rank == 0:
            exam = batches(partial(_samples, stage, held, [0, 0, 1]), run.batch, 0, device)
            count = min(_HELD_BATCHES, -(-_HELD_SAMPLES // run.batch))
            keeper = Keeper(progress, Scorer(stage, progress.average, scorer.bf16), list(islice(exam, count)))

        layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        bar = tqdm(total=max(round(run.minutes * 60), 1), disable=rank > 0, mininterval=1, bar_format=layout)
        began, spent = time.monotonic(), 0.0
        recent: list[Tensor] = []
        for step, batch in enumerate(feed, 1):
            cooling = min(1, (1 - spent) / run.cooldown) if run.cooldown else 1
            recent.append(stepper.step(batch, rate * min(1, (progress.steps + 1) / _WARM_UP_STEPS) * cooling))
            progress.count_step(run.batch * world)

            elapsed = time.monotonic() - began
            spent = _agreed(1.0 if stop.is_set() else elapsed / (run.minutes * 60), device)
            if keeper and (step % _STEPS_PER_ROW == 0 or spent >= 1):
                means = torch.stack(recent).mean(0)
                keeper.note(dict(zip(stepper.terms, means.tolist())), last=spent >= 1)
                speed = f"{(progress.seen - seen) / elapsed:.0f} samples/s"
                bar.set_postfix_str(f"loss {means.sum():.3f}, held back {keeper.loss:.3f}, {speed}", refresh=False)
            if step % _STEPS_PER_ROW == 0:
                recent.clear()
            bar.update(min(round(elapsed), bar.total) - bar.n)
            if spent >= 1:
                break
        bar.close()


def _sources(run: Run) -> list[Sources]:
    """What is trained on, and what is held back."""
    shapes = [entry for folder in run.shapes for entry in list_shapes(folder, "train")]
    drawings = read_drawings(run.sketches, "train") if run.sketches else []
    halves = (
        held_back(shapes, lambda entry: entry.group.encode()),
        held_back(drawings, lambda d: d.strokes[0].tobytes()),
    )
    weights = run.output if any(run.output.glob("*.safetensors")) else None
    pictures = sorted(run.pictures.rglob("*.png")) if run.pictures else []
    if run.pictures and not pictures:
        raise InputError(f"{run.pictures} holds no PNG file.")
    shown = held_back(pictures, lambda path: path.name.encode())
    return [Sources(own, drawn, run.by_people, weights, seen, run.painted) for own, drawn, seen in zip(*halves, shown)]


def _first_weights(run: Run, kind: type[Network]) -> tuple[Network, int]:
    """A run that is already in the output folder always goes on, so that it is never overwritten."""
    torch.manual_seed(0)
    sizes = {name: int(size) for name in ("width", "depth", "wider", "finer", "lean") if (size := getattr(run, name))}
    if kind is not ViewNet and sizes.keys() & {"wider", "finer", "lean"}:
        raise InputError("--wider, --finer and --lean are for the view network.")
    if weights_file(kind, run.output).exists():
        print(f"Resuming {weights_file(kind, run.output)}", file=sys.stderr)
        network, seen = load_network(kind, run.output)
    else:
        sizes |= {"shaded": 1} if kind is ViewNet else {}
        if run.start == "scratch":
            return kind(**sizes), 0
        network, seen = load_network(kind, SHIPPED if run.start == "shipped" else Path(run.start))
    sizes.pop("width", None)
    return grown(network, **sizes) if isinstance(network, ViewNet) and sizes else network, seen


def _workers(run: Run, device: torch.device) -> int:
    spare_cores = (os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1
    return run.workers if run.workers is not None else 0 if device.type == "cpu" else spare_cores


@contextmanager
def _team() -> Iterator[tuple[torch.device, int, int]]:
    """This process's device, its rank, and the number of processes."""
    if not dist.is_torchelastic_launched():
        yield best_device(fixed_shapes=True), 0, 1
        return
    device = torch.device("cpu")  # Apple's GPU cannot be shared among processes.
    if best_device().type == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        device = best_device()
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
