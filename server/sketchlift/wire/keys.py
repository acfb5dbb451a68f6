"""Key files for ZeroMQ's CURVE: JSON, with a format version and keys in Z85."""

import json
from pathlib import Path

import zmq
from zmq.utils import z85

from .errors import InputError

FORMAT = 1


def key_file(**keys: bytes) -> bytes:
    return json.dumps({"format": FORMAT} | {name: key.decode() for name, key in keys.items()}, indent=1).encode()


def read_keys(path: Path, role: str, *names: str) -> list[bytes]:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise InputError(f"{path} was written by a newer Sketchlift, so update this one.")
        keys = [content[name].encode() for name in names]
        if any(len(key) != 40 or not z85.decode(key) for key in keys):
            raise ValueError
    except OSError as error:
        raise InputError(f"Cannot read the key {path}: {error.strerror}.") from error
    except Exception as error:
        raise error if isinstance(error, InputError) else InputError(f"{path} is not a {role}'s key file.") from None
    return keys


def use_client_key(socket: zmq.Socket, path: Path) -> None:
    secret, server = read_keys(path, "client", "secret", "server")
    socket.curve_secretkey, socket.curve_publickey, socket.curve_serverkey = secret, zmq.curve_public(secret), server
