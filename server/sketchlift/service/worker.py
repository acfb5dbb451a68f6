"""The thread that runs the pipeline, one request at a time."""

import logging
import queue
import threading
import time
from pathlib import Path

import zmq

from ..device import best_device
from ..pipeline import lift, load_all
from ..wire.errors import BusyError, SketchliftError
from ..wire.messages import Message, encode, error_message, read_request, result_message

log = logging.getLogger("sketchlift.server")
MOST_WAITING = 32


class Worker:
    """Sends each answer to `outlet`, headed by the identity of the client that asked."""

    def __init__(self, context: zmq.Context, outlet: str, weights: Path | None) -> None:
        load_all(weights)
        self.device = best_device().type
        self._weights = weights
        self._waiting: queue.SimpleQueue[tuple[bytes, Message] | None] = queue.SimpleQueue()
        self._leaving = False
        self._thread = threading.Thread(target=self._run, args=[context, outlet])

    def __enter__(self) -> "Worker":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving = True
        self._waiting.put(None)
        self._thread.join()

    def submit(self, client: bytes, request: Message) -> None:
        if self._waiting.qsize() >= MOST_WAITING:
            raise BusyError(f"The server already has {MOST_WAITING} requests waiting, so try again shortly.")
        self._waiting.put((client, request))

    def _run(self, context: zmq.Context, outlet: str) -> None:
        with context.socket(zmq.PUSH) as answers:
            answers.linger = 0
            answers.connect(outlet)
            while (job := self._waiting.get()) and not self._leaving:
                client, request = job
                answers.send_multipart([client, *encode(self._answer(request))], copy=False)

    def _answer(self, request: Message) -> Message:
        began = time.perf_counter()
        try:
            result = lift(*read_request(request), self._weights)
        except SketchliftError as error:
            log.info("refused: %s", error)
            return error_message(request.id, error)
        except Exception as error:  # One request's failure must not end the server.
            log.exception("failed")
            return error_message(request.id, SketchliftError(f"The server failed with {type(error).__name__}."))
        log.info("%s, %d faces, %.0f ms", result.category, len(result.mesh.faces), 1e3 * (time.perf_counter() - began))
        return result_message(request.id, result)
