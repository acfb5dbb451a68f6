"""The process that holds the networks and does the work. If it crashes, the server starts another."""

import contextlib
import gc
import logging
import os
import signal
import sys
from dataclasses import replace
from pathlib import Path

import torch

from ..networks.device import chosen, notice
from ..operations import perform, warm_up
from ..pipeline import Progress
from ..sketch.svg import meanwhile
from ..wire.data import Request
from ..wire.errors import CancelledError, InputError, SketchliftError, is_lack_of_memory
from ..wire.messages import Message, error_message
from ..wire.payloads import answer_message, read_request
from .pipe import receive, send


def respond(
    request: Message, weights: Path | None, progress: Progress = lambda step: None, device: str = "auto"
) -> Message:
    """An answer or an error, whatever happens. `device` is the server's own."""
    try:
        return answer_message(request.id, perform(_confined(read_request(request), device), weights, progress))
    except SketchliftError as error:
        return error_message(request.id, error)
    except Exception as error:
        if isinstance(error, torch.OutOfMemoryError) or is_lack_of_memory(error):
            failure = SketchliftError("The server ran out of memory, so free some there or lower the quality.")
        else:
            logging.getLogger(__name__).exception("A request failed.")
            failure = SketchliftError(f"The server failed with {type(error).__name__}.")
    return error_message(request.id, failure)


def _confined(request: Request, device: str) -> Request:
    if request.options.device == "auto":
        return replace(request, options=replace(request.options, device=device))
    if device != "auto" and request.options.device not in (device, "cpu"):
        raise InputError(f"The server was started for {device}, so choose that device or auto.")
    return request


def main(device: str, weights: Path | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Libraries print to stdout, so messages go out through a copy of it.
    inlet, outlet = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def progress(step: str) -> None:
        try:
            send(outlet, Message("progress", request.id, {"step": step}))
            wanted = receive(inlet).kind != "cancel"
        except (EOFError, OSError):  # The server has gone.
            wanted = False
        if not wanted:
            raise CancelledError("The request was cancelled.")

    def greet() -> None:
        send(outlet, Message("hello", "", {"device": chosen(device), "notice": notice()}))

    gc.freeze()  # No request need pause while the collector walks through torch.
    meanwhile.set(lambda: progress("sketch"))
    try:
        warm_up(weights, device)
    except SketchliftError as error:
        send(outlet, error_message("", error))
        return
    with contextlib.suppress(EOFError, OSError), outlet:
        greet()
        while True:
            request = receive(inlet)
            reply = respond(request, weights, progress, device)
            greet()  # The GPU may have been given up meanwhile.
            send(outlet, reply)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]) if sys.argv[2:] else None)
