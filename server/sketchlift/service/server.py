"""The socket loop. It only routes messages, so it answers heartbeats and cancels while the engine works."""

import logging
import signal
import sys
import threading
import time
from collections import ChainMap
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import zmq

from ..wire.address import checked
from ..wire.data import KINDS
from ..wire.errors import CancelledError, InputError, ProtocolError, SketchliftError
from ..wire.messages import MOST_BYTES, PROTOCOL, Message, check_versions, decode, encode, error_message
from ..wire.payloads import check_size
from .access import ZAP_ADDRESS, require_keys, verdict
from .maker import maker
from .scheduler import Job, Scheduler
from .worker import Worker

log = logging.getLogger("sketchlift.server")
_REPLIES = "inproc://replies"


def serve(
    address: str,
    keys: Path | None,
    weights: Path | None,
    device: str,
    release_after: float | None,
    until_stdin_closes: bool,
) -> None:
    """Print the bound address on stdout, and answer requests until SIGINT or SIGTERM."""
    address, stop, jobs = checked(address, keyed=keys is not None), threading.Event(), Scheduler()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with (
        zmq.Context() as context,
        context.socket(zmq.REP) as gate,
        context.socket(zmq.ROUTER) as clients,
        context.socket(zmq.PULL) as replies,
    ):
        # The queues are short, so that a client that floods or never reads cannot use up memory.
        gate.linger, clients.linger, clients.maxmsgsize, clients.rcvhwm, clients.sndhwm = 0, 200, MOST_BYTES, 8, 500
        clients.router_mandatory = True
        replies.bind(_REPLIES)
        if keys:
            gate.bind(ZAP_ADDRESS)
            require_keys(clients, keys)
        try:
            clients.bind(address)
        except zmq.ZMQError as error:
            raise InputError(f"Cannot listen on {address}: {zmq.strerror(error.errno or 0).lower()}.") from error

        with Worker(context, _REPLIES, jobs, weights, release_after, device) as worker:
            if until_stdin_closes:
                threading.Thread(target=_set_at_end_of_input, args=[stop], daemon=True).start()
            desk = Desk(
                clients, jobs, ChainMap(worker.about, {"version": version("sketchlift"), "maker": maker(weights)})
            )
            print(f"Listening on {clients.getsockopt_string(zmq.LAST_ENDPOINT)} ({worker.about['device']})", flush=True)
            while not stop.is_set():
                ready = zmq.select([gate, clients, replies], [], [], 0.2)[0]
                if keys and gate in ready:
                    gate.send_multipart(verdict(gate.recv_multipart(), keys))
                if replies in ready:
                    desk.pass_on(*replies.recv_multipart())
                if clients in ready:
                    desk.take_in(*clients.recv_multipart())


class Desk:
    """Sees that each request gets one last reply, and one line in the log."""

    def __init__(self, clients: zmq.Socket, jobs: Scheduler, about: Mapping[str, str]) -> None:
        self._clients, self._jobs, self._about = clients, jobs, about

    def take_in(self, client: bytes, *frames: bytes) -> None:
        request_id = ""
        try:
            message = decode(list(frames))
            request_id = message.id
            check_versions(message.protocol, PROTOCOL)
            self._handle(client, message)
        except SketchliftError as error:
            log.info("refused: %r", str(error))
            self._send(client, encode(error_message(request_id, error)))

    def pass_on(self, client: bytes, request_id: bytes, kind: bytes, *frames: bytes) -> None:
        """A reply from the worker. It is late, and is dropped, if the request has been cancelled meanwhile."""
        if kind == b"progress":
            if self._jobs.knows(client, request_id.decode()):
                self._send(client, list(frames))
        elif job := self._jobs.finish(client, request_id.decode()):
            self._conclude(job, list(frames), decode(list(frames)).body["message"] if kind == b"error" else "done")

    def _handle(self, client: bytes, message: Message) -> None:
        if message.kind == "hello":
            has_request = self._jobs.knows(client, str(message.body.get("request")))
            self._send(client, encode(Message("hello", message.id, {**self._about, "has_request": has_request})))
        elif message.kind == "cancel":
            if job := self._jobs.finish(client, message.id):
                self._refuse(job, CancelledError("The request was cancelled."))
        elif message.kind not in KINDS:
            raise ProtocolError(f"The server knows no request called {message.kind!r:.40}.")
        elif not self._jobs.knows(client, message.id):
            check_size(message)
            for job, error in self._jobs.submit(Job(client, message)):
                self._refuse(job, error)

    def _refuse(self, job: Job, error: SketchliftError) -> None:
        self._conclude(job, encode(error_message(job.request.id, error)), str(error))

    def _conclude(self, job: Job, frames: list[bytes], outcome: str) -> None:
        _log_end(job, outcome)
        self._send(job.client, frames)

    def _send(self, client: bytes, frames: list[bytes]) -> None:
        """Work is reported before each step, so this is where a client is found to have gone."""
        try:
            self._clients.send_multipart([client, *frames], zmq.NOBLOCK, copy=False)
        except zmq.Again:  # It is there, and does not read.
            pass
        except zmq.ZMQError as error:
            if error.errno != zmq.EHOSTUNREACH:
                raise
            for job in self._jobs.forget(client):
                _log_end(job, "The client has gone.")


def _log_end(job: Job, outcome: str) -> None:
    log.info("%s, %.0f ms: %r", job.request.kind, 1000 * (time.monotonic() - job.arrived), outcome)


def _set_at_end_of_input(stop: threading.Event) -> None:
    """A parent holds the other end of stdin, which closes however the parent ends."""
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stdin:
        stdin.read()
    stop.set()
