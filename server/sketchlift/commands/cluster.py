"""Sending requests to a Ray cluster that is already running, as the same frames that a server gets."""

import logging
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from ..wire.data import Answer, Request
from ..wire.errors import InputError, NoServerError, SketchliftError
from ..wire.messages import decode, encode
from ..wire.payloads import read_answer, request_message


def on_ray(address: str, weights: Path | None) -> tuple[Callable[[Request], Answer], int]:
    """A way to ask, and how many requests keep the cluster busy."""
    if find_spec("ray") is None:
        raise InputError("Running on Ray needs Sketchlift's 'ray' extra.")
    if address == "local":
        raise InputError("Start Ray with 'ray start --head', and give its address or 'auto'.")
    import ray

    try:
        ray.init(address, ignore_reinit_error=True, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise NoServerError(f"No Ray cluster answers at {address}.") from error
    task = ray.remote(_respond)

    def ask(request: Request) -> Answer:
        frames = encode(request_message("", request))
        try:
            return read_answer(decode(ray.get(task.remote(frames, str(weights.resolve()) if weights else None))))
        except ray.exceptions.RayError as error:
            raise SketchliftError(f"Ray could not finish the work ({type(error).__name__}).") from error

    return ask, min(2 * int(ray.cluster_resources().get("CPU", 1)), 512)


def _respond(frames: list[bytes], weights: str | None) -> list[bytes]:
    from ..service.engine import respond

    return encode(respond(decode(frames), Path(weights) if weights else None))
