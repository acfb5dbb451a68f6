"""The client that the command line and the add-on share. It uses no thread, and waits only when asked to."""

import contextlib
import time
import uuid
from typing import Any

import zmq

from .address import loopback
from .data import Drawing, Options, Result
from .errors import NoServerError, error_from
from .messages import PROTOCOL, Message, check_versions, decode, encode, read_result, request_message

_HEARTBEAT = 0.5


class Call:
    """One request: a handshake, the request itself, then heartbeats until the answer comes. Close it after.

    The server has `patience` seconds to answer the handshake, and may then be silent for `silence` seconds.
    """

    def __init__(
        self,
        address: str,
        drawing: Drawing,
        side: Drawing | None,
        options: Options,
        patience: float = 3,
        silence: float = 10,
    ) -> None:
        self.address = loopback(address)
        self.server: dict[str, Any] | None = None
        self._request = request_message(uuid.uuid4().hex, drawing, side, options)
        self._patience, self._silence = patience, silence
        self._socket: zmq.Socket = zmq.Context.instance().socket(zmq.DEALER)
        self._socket.linger = 0
        try:
            self._socket.connect(self.address)
        except zmq.ZMQError as error:
            self.close()
            raise NoServerError(f"No server can be at {self.address}.") from error
        self._asked: float | None = None
        self._heard = -_HEARTBEAT

    def poll(self, wait: float = 0) -> Result | None:
        """The result if it has come, waiting at most `wait` seconds for a message. Raises what went wrong."""
        if self._asked is None and time.monotonic() - self._heard > _HEARTBEAT:
            self._asked = time.monotonic()
            self._send(Message("hello", "hello"))
        while self._socket.poll(int(wait * 1000)):
            wait = 0
            reply = decode(self._socket.recv_multipart())
            check_versions(PROTOCOL, reply.protocol)
            if reply.kind == "error":
                raise error_from(str(reply.body.get("code")), str(reply.body.get("message")))
            if reply.kind == "hello":
                self._greeted(reply.body)
            elif reply.id == self._request.id:
                return read_result(reply)
        if self._asked is not None:
            waited = time.monotonic() - self._asked
            if self.server is None and waited > self._patience:
                raise NoServerError(f"No server answers at {self.address}, so start one with 'sketchlift serve'.")
            if self.server is not None and waited > self._silence:
                raise NoServerError(f"The server at {self.address} stopped answering.")
        return None

    def close(self) -> None:
        self._socket.close()

    def _greeted(self, server: dict[str, Any]) -> None:
        self._asked, self._heard = None, time.monotonic()
        if self.server is None:
            self.server = server
            self._send(self._request)
        elif server.get("instance") != self.server.get("instance"):
            raise NoServerError(f"The server at {self.address} was restarted and lost the request.")

    def _send(self, message: Message) -> None:
        # A peer that is no ZeroMQ server leaves nowhere to send to; the deadline reports it.
        with contextlib.suppress(zmq.Again):
            self._socket.send_multipart(encode(message), zmq.NOBLOCK)


def lift_remotely(address: str, drawing: Drawing, side: Drawing | None, options: Options) -> Result:
    """The result in the sketch frame, from a server."""
    with contextlib.closing(Call(address, drawing, side, options)) as call:
        while (result := call.poll(_HEARTBEAT)) is None:
            pass
        return result
