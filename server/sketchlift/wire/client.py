"""The client that the command line and the add-on share. It uses no thread, and waits only when asked to."""

import contextlib
import math
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zmq

from .address import checked
from .data import Answer, Request
from .errors import NoServerError, SketchliftError
from .keys import use_client_key
from .messages import PROTOCOL, Message, check_versions, decode, encode
from .payloads import check_size, read_answer, request_message

_HEARTBEAT = 0.5
_MOST_SENDS = 3
_SLOWEST_LINK = 250_000  # Bytes a second.


@dataclass(frozen=True)
class Remote:
    """A server, and how many seconds it has: to answer a handshake, to be silent after that, and to finish."""

    address: str
    key: Path | None = None
    patience: float = 3
    silence: float = 15
    deadline: float = 900

    def ask(self, request: Request) -> Answer:
        with contextlib.closing(Call(self, request)) as call:
            while (answer := call.poll(_HEARTBEAT)) is None:
                pass
            return answer

    def about(self) -> dict[str, Any]:
        """The server's side of the handshake."""
        with contextlib.closing(Call(self, None)) as call:
            while call.server is None:
                call.poll(_HEARTBEAT)
            return call.server


class Call:
    """One request: a handshake, the request itself, then heartbeats until the answer comes. Closing it cancels it.

    If the server turns out not to have the request, because either of them went away, it is sent again.
    """

    def __init__(self, remote: Remote, request: Request | None) -> None:
        self.remote, self.address = remote, checked(remote.address, keyed=remote.key is not None)
        self.server: dict[str, Any] | None = None
        self.progress = "waiting"
        self._request = request_message(uuid.uuid4().hex, request) if request else None
        if self._request:
            check_size(self._request)
        self._sends, self._pending = 0, False
        self._began, self._beat = time.monotonic(), -math.inf
        self._unanswered_since: float | None = None
        self._socket: zmq.Socket = zmq.Context.instance().socket(zmq.DEALER)
        self._socket.set(zmq.LINGER, 0)
        try:
            if remote.key:
                use_client_key(self._socket, remote.key)
            self._socket.connect(self.address)
        except (zmq.ZMQError, SketchliftError) as error:
            self.close()
            raise error if isinstance(error, SketchliftError) else self._no_answer() from None

    def poll(self, wait: float = 0) -> Answer | None:
        """The answer if it has come, waiting at most `wait` seconds for a message. Raises what went wrong."""
        if time.monotonic() - self._beat > _HEARTBEAT:
            self._beat = time.monotonic()
            self._unanswered_since = self._unanswered_since or self._beat
            self._send(Message("hello", str(self._sends), {"request": self._request.id if self._request else None}))
        while self._socket.poll(int(wait * 1000)):
            wait, self._unanswered_since = 0, None
            reply = decode(self._socket.recv_multipart())
            check_versions(PROTOCOL, reply.protocol)
            if reply.kind == "hello":
                self._greeted(reply)
            elif reply.kind == "progress":
                self.progress = str(reply.body.get("step"))
            elif reply.kind == "error" or (self._request and reply.id == self._request.id):
                self._pending = False
                return read_answer(reply)
        self._check_time()
        return None

    def close(self) -> None:
        if self._pending and self._request:
            self._send(Message("cancel", self._request.id))
        self._socket.close(linger=200 if self._pending else 0)
        self._pending = False

    def _greeted(self, reply: Message) -> None:
        self.server = reply.body
        # A heartbeat from before the last sending says nothing about it.
        if self._request and reply.id == str(self._sends) and not reply.body.get("has_request"):
            if self._sends == _MOST_SENDS:
                raise NoServerError(f"The server at {self.address} lost the request {_MOST_SENDS} times.")
            self._sends, self._pending = self._sends + 1, True
            self._send(self._request)

    def _check_time(self) -> None:
        now = time.monotonic()
        silent = now - (self._unanswered_since or now)
        if self.server is None and silent > self.remote.patience:
            raise self._no_answer()
        if self._request and self.server and silent > self.remote.silence + self._request.size / _SLOWEST_LINK:
            raise NoServerError(f"The server at {self.address} stopped answering.")
        if now - self._began > self.remote.deadline:
            raise SketchliftError(f"The server did not finish in {self.remote.deadline:g} seconds.")

    def _no_answer(self) -> NoServerError:
        advice = "or it does not accept this key" if self.remote.key else "so start one with 'sketchlift serve'"
        return NoServerError(f"No server answers at {self.address}, {advice}.")

    def _send(self, message: Message) -> None:
        # A peer that refuses the handshake leaves nowhere to send to; the time limits report it.
        with contextlib.suppress(zmq.Again):
            self._socket.send_multipart(encode(message), zmq.NOBLOCK)
