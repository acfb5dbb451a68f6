"""Sending requests to a Ray cluster that is already running, as the same frames that a server gets."""

import logging
import os
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue

from ..wire.data import Answer, Request
from ..wire.errors import InputError, NoServerError, SketchliftError
from ..wire.messages import decode, encode
from ..wire.payloads import read_answer, request_message

_TASKS_PER_GPU = 4  # Most of a drawing's work is on the CPU, so one task would leave a GPU idle.
_MOST_LANES = 512


def on_ray(address: str, weights: Path | None, device: str) -> tuple[Callable[[Request], Answer], int]:
    """A way to ask, and how many requests keep the cluster busy."""
    if find_spec("ray") is None:
        raise InputError("Running on Ray needs Sketchlift's 'ray' extra.")
    if address == "local":
        raise InputError("Start Ray with 'ray start --head --disable-usage-stats', and give its address or 'auto'.")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    try:
        ray.init(address, ignore_reinit_error=True, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise NoServerError(f"No Ray cluster answers at {address}.") from error
    # Without max_calls, Ray would start a new process, and so import torch, for each task that has a GPU.
    task, free = ray.remote(max_calls=0)(_respond), SimpleQueue[tuple[float, str]]()
    for lane in lanes([node["Resources"] for node in ray.nodes() if node["Alive"]], device):
        free.put(lane)

    def ask(request: Request) -> Answer:
        share, there = lane = free.get()
        try:
            frames = encode(request_message("", replace(request, options=replace(request.options, device=there))))
            reply = task.options(num_gpus=share).remote(frames, str(weights.resolve()) if weights else None)
            return read_answer(decode(ray.get(reply)))
        except ray.exceptions.RayError as error:
            raise SketchliftError(f"Ray could not finish the work ({type(error).__name__}).") from error
        finally:
            free.put(lane)

    return ask, free.qsize()


def lanes(nodes: list[dict[str, float]], device: str) -> list[tuple[float, str]]:
    """For each request that may be under way, the share of a GPU that it asks for, and its device.

    Cores beyond those that the GPUs can serve work by themselves. Each core has a second request waiting.
    """
    cores = max(1, int(sum(node.get("CPU", 0) for node in nodes)))
    served = int(sum(min(node.get("CPU", 0), node.get("GPU", 0) * _TASKS_PER_GPU) for node in nodes))
    if device == "cuda" and not served:
        raise InputError("The Ray cluster has no GPU, so choose the device auto or cpu.")
    if device in ("cpu", "mps") or not served:
        return [(0.0, device)] * min(2 * cores, _MOST_LANES)
    alone = 0 if device == "cuda" else cores - served
    return (2 * ([(1 / _TASKS_PER_GPU, device)] * served + [(0.0, "cpu")] * alone))[:_MOST_LANES]


def _respond(frames: list[bytes], weights: str | None) -> list[bytes]:
    from ..service.engine import respond

    return encode(respond(decode(frames), Path(weights) if weights else None))
