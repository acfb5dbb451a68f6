"""The process that holds the networks and does the work. If it crashes, the server starts another."""

import contextlib
import logging
import os
import signal
import sys
from pathlib import Path

import torch

from ..networks.device import best_device
from ..operations import load_all, perform
from ..pipeline import Progress
from ..sketch.svg import meanwhile
from ..wire.data import Request, Strokes
from ..wire.errors import CancelledError, SketchliftError, is_lack_of_memory
from ..wire.messages import Message, error_message
from ..wire.payloads import answer_message, read_request
from .pipe import receive, send

# Libraries set themselves up on first use, which the artist's first stroke should not wait for.
_WARM_UP = Request("reconstruct", Strokes.from_lists([[(0, 0), (9, 0), (9, 1), (0, 1), (0, 0)]]))


def respond(request: Message, weights: Path | None, progress: Progress = lambda step: None) -> Message:
    """An answer or an error, whatever happens."""
    try:
        return answer_message(request.id, perform(read_request(request), weights, progress))
    except SketchliftError as error:
        return error_message(request.id, error)
    except Exception as error:
        if isinstance(error, torch.OutOfMemoryError) or is_lack_of_memory(error):
            failure = SketchliftError("The server ran out of memory, so free some there or lower the quality.")
        else:
            logging.getLogger(__name__).exception("A request failed.")
            failure = SketchliftError(f"The server failed with {type(error).__name__}.")
    # Here, and not in the handler, whose traceback still holds the tensors.
    torch.cuda.empty_cache()
    return error_message(request.id, failure)


def main(weights: Path | None) -> None:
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

    meanwhile.set(lambda: progress("sketch"))
    try:
        load_all(weights)
        perform(_WARM_UP, weights)
    except SketchliftError as error:
        send(outlet, error_message("", error))
        return
    with contextlib.suppress(EOFError, OSError), outlet:
        send(outlet, Message("hello", "", {"device": best_device().type}))
        while True:
            request = receive(inlet)
            send(outlet, respond(request, weights, progress))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
