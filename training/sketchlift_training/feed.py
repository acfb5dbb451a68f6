"""Getting samples to the device. A GPU learns faster than a machine's cores can draw, so it sees each several times."""

import signal
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from queue import Empty
from typing import Any

import numpy as np
import torch
import torch.multiprocessing as mp
from torch import Tensor
from torch.utils.data import default_collate

from .stages.stage import Batch

Stream = Callable[[int], Iterator[Any]]

_CHUNK = 64
_SLOTS_PER_WORKER = 3
_MOST_USES = 8
_RASTER = 128 * 128  # Arrays this large are kept in half precision.


def batches(stream: Stream, size: int, workers: int, device: torch.device) -> Generator[Batch, None, None]:
    """Batches without end. `stream(k)` gives the samples of worker k. With no workers, each sample is used once."""
    samples = stream(0)
    while not workers:
        yield _widened(default_collate([next(samples) for _ in range(size)])._asdict(), device)
    example = {name: _narrowed(value) for name, value in default_collate([next(samples)])._asdict().items()}
    pool = _Pool(example, size, device)
    with closing(_Workers(stream, workers, example)) as team:
        while True:
            for chunk in team.finished(wait=pool.used + size > pool.added * _MOST_USES):
                pool.add(chunk)
            yield _widened(pool.draw(size), device)


def _narrowed(values: Tensor) -> Tensor:
    return values.half() if values.is_floating_point() and values.numel() >= _RASTER else values


def _widened(batch: Batch, device: torch.device) -> Batch:
    return {name: (value.float() if value.is_floating_point() else value).to(device) for name, value in batch.items()}


def _room_for(example: Batch, *counts: int, device: torch.device | None = None) -> Batch:
    return {name: torch.empty(*counts, *one.shape[1:], dtype=one.dtype, device=device) for name, one in example.items()}


class _Pool:
    """The newest samples, on the device."""

    def __init__(self, example: Batch, batch: int, device: torch.device) -> None:
        wanted = 200 * batch if device.type == "cuda" else 8 * batch
        if device.type == "cuda":
            wanted = min(wanted, torch.cuda.mem_get_info()[0] // 3 // sum(one.nbytes for one in example.values()))
        self.capacity, self.device = (wanted // _CHUNK + 1) * _CHUNK, device
        self.fields = _room_for(example, self.capacity, device=device)
        self.added = self.used = 0
        # On a stream of its own, a copy does not wait for the training step to end.
        self.copying = torch.cuda.Stream() if device.type == "cuda" else None

    def add(self, chunk: Batch) -> None:
        for name, values in chunk.items():
            with torch.cuda.stream(self.copying):
                arrived = values.to(self.device)
            if self.copying:
                arrived.record_stream(torch.cuda.current_stream())
            self.fields[name].narrow(0, self.added % self.capacity, _CHUNK).copy_(arrived)
        self.added += _CHUNK

    def draw(self, count: int) -> Batch:
        self.used += count
        chosen = torch.randint(min(self.added, self.capacity), (count,), device=self.device)
        return {name: values[chosen] for name, values in self.fields.items()}


class _Workers:
    """Processes that fill slots of shared memory, which are used again and again: fresh memory is far slower."""

    def __init__(self, stream: Stream, count: int, example: Batch) -> None:
        slots = count * _SLOTS_PER_WORKER
        self.slots = {name: room.share_memory_() for name, room in _room_for(example, slots, _CHUNK).items()}
        self.free: mp.Queue[int] = mp.Queue()
        self.full: mp.Queue[int] = mp.Queue()
        for slot in range(slots):
            self.free.put(slot)
        shared = (self.slots, self.free, self.full)
        self.processes = [mp.Process(target=_work, args=(stream, k + 1, *shared), daemon=True) for k in range(count)]
        for process in self.processes:
            process.start()

    def finished(self, wait: bool) -> Iterator[Batch]:
        """The chunks that are ready, each valid until the next is asked for. With `wait`, at least one."""
        for _ in self.processes:
            while wait and self.full.empty() and all(process.is_alive() for process in self.processes):
                self.processes[0].join(0.002)
            if not all(process.is_alive() for process in self.processes):
                raise RuntimeError("A process that makes samples has failed.")
            try:
                slot, wait = self.full.get_nowait(), False
            except Empty:
                return
            yield {name: values[slot] for name, values in self.slots.items()}
            self.free.put(slot)

    def close(self) -> None:
        for process in self.processes:
            process.kill()
            process.join()


def _work(stream: Stream, number: int, slots: Batch, free: Any, full: Any) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):  # The trainer saves its weights first, and then ends its workers.
        signal.signal(stop, signal.SIG_IGN)
    torch.set_num_threads(1)
    samples, trainer = stream(number), mp.parent_process()
    while trainer and trainer.is_alive():
        try:
            slot = free.get(timeout=1)
        except Empty:
            continue
        for row, sample in zip(range(_CHUNK), samples):
            for name, value in sample._asdict().items():
                slots[name][slot, row] = torch.from_numpy(np.asarray(value))
        full.put(slot)
