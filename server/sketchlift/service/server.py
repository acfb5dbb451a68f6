"""The socket loop. It only routes messages, so it answers handshakes while the worker computes."""

import logging
import signal
import sys
import threading
import uuid
from importlib.metadata import version
from pathlib import Path

import zmq

from ..wire.address import loopback
from ..wire.errors import InputError, ProtocolError, SketchliftError
from ..wire.messages import MOST_BYTES, PROTOCOL, Message, check_versions, decode, encode, error_message

log = logging.getLogger("sketchlift.server")


def serve(address: str, weights: Path | None = None, until_stdin_closes: bool = False) -> None:
    """Print the bound address on stdout, and answer requests until SIGINT or SIGTERM."""
    address, stop = loopback(address), threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with zmq.Context() as context, context.socket(zmq.ROUTER) as clients, context.socket(zmq.PULL) as finished:
        clients.linger, clients.maxmsgsize = 0, MOST_BYTES
        try:
            clients.bind(address)
        except zmq.ZMQError as error:
            raise InputError(f"Cannot listen on {address}: {zmq.strerror(error.errno or 0).lower()}.") from error
        finished.bind("inproc://finished")

        # Only now, so that a port that is taken is reported at once.
        from .worker import Worker

        with Worker(context, "inproc://finished", weights) as worker:
            if until_stdin_closes:
                threading.Thread(target=_set_at_end_of_input, args=[stop], daemon=True).start()
            about = {"version": version("sketchlift"), "device": worker.device, "instance": uuid.uuid4().hex}
            print(f"Listening on {clients.getsockopt_string(zmq.LAST_ENDPOINT)} ({worker.device})", flush=True)
            while not stop.is_set():
                ready = zmq.select([clients, finished], [], [], 0.2)[0]
                if finished in ready:
                    clients.send_multipart(finished.recv_multipart(copy=False), copy=False)
                if clients in ready:
                    client, *frames = clients.recv_multipart()
                    request_id = ""
                    try:
                        request = decode(frames)
                        request_id = request.id
                        check_versions(request.protocol, PROTOCOL)
                        if request.kind == "hello":
                            clients.send_multipart([client, *encode(Message("hello", request.id, about))])
                        elif request.kind == "reconstruct":
                            worker.submit(client, request)
                        else:
                            raise ProtocolError(f"The server knows no request called {request.kind[:40]!r}.")
                    except SketchliftError as error:
                        log.info("refused: %s", error)
                        clients.send_multipart([client, *encode(error_message(request_id, error))])


def _set_at_end_of_input(stop: threading.Event) -> None:
    """A parent holds the other end of stdin, which closes however the parent ends."""
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stdin:
        stdin.read()
    stop.set()
