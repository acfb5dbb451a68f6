"""Who may use a keyed server. A key folder has server.key, and in allowed/ a public key for each client."""

import contextlib
import logging
import os
import re
from pathlib import Path

import zmq
from zmq.utils import z85

from ..wire.errors import InputError
from ..wire.keys import key_file, read_keys

log = logging.getLogger("sketchlift.server")
ZAP_ADDRESS = "inproc://zeromq.zap.01"


def add_client(folder: Path, name: str) -> Path:
    """Allow a new client, making the server's key first if there is none. Returns the client's own key file."""
    if not re.fullmatch(r"\w[\w .-]{0,60}", name) or name.lower() == "server":
        raise InputError("A client's name takes letters, digits, spaces, dots and hyphens, and is not 'server'.")
    own, allowed = folder / f"{name}.key", folder / "allowed" / f"{name}.pub"
    if own.exists() or allowed.exists():
        raise InputError(f"{folder} already has a key for {name}.")
    if not (folder / "server.key").exists():
        _create(folder / "server.key", key_file(server_secret=zmq.curve_keypair()[1]))
    public, secret = zmq.curve_keypair()
    _create(own, key_file(secret=secret, server=zmq.curve_public(_server_secret(folder))))
    _create(allowed, key_file(public=public))
    return own


def require_keys(socket: zmq.Socket, folder: Path) -> None:
    """Before binding. ZeroMQ then asks at ZAP_ADDRESS about each client that connects."""
    socket.curve_secretkey, socket.curve_server = _server_secret(folder), True
    socket.zap_domain = b"sketchlift"


def verdict(question: list[bytes], folder: Path) -> list[bytes]:
    """The reply to a ZAP request. The list is read each time, so that it can change while the server runs."""
    version, request_id, _, address, _, mechanism, *credentials = question
    for path in (folder / "allowed").glob("*.pub") if mechanism == b"CURVE" else ():
        with contextlib.suppress(InputError):
            if read_keys(path, "client", "public") == [z85.encode(credentials[0])]:
                return [version, request_id, b"200", b"OK", path.stem.encode(), b""]
    log.info("refused a key that is not allowed, from %s", address.decode(errors="replace"))
    return [version, request_id, b"400", b"Not allowed", b"", b""]


def _server_secret(folder: Path) -> bytes:
    return read_keys(folder / "server.key", "server", "server_secret")[0]


def _create(path: Path, content: bytes) -> None:
    """Readable by its owner alone, and never over another file."""
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
