"""Messages as ZeroMQ frames: a msgpack header, then one raw frame for each array. See docs/server.md."""

from dataclasses import dataclass, field
from typing import Any

import msgpack
import numpy as np

from .errors import ProtocolError, SketchliftError, VersionError

PROTOCOL = 1
MOST_BYTES = 64 << 20
_MOST_HEADER_BYTES = 64 << 10
_DTYPES = ("|u1", "<i4", "<i8", "<f4", "<f8")


@dataclass(frozen=True)
class Message:
    """A reply has its request's `id`."""

    kind: str
    id: str
    body: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    protocol: int = PROTOCOL

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())


def encode(message: Message) -> list[bytes]:
    layout = [[name, array.dtype.str, array.shape] for name, array in message.arrays.items()]
    header = {"protocol": message.protocol, "kind": message.kind, "id": message.id, "body": message.body}
    return [msgpack.packb(header | {"arrays": layout}), *(array.tobytes() for array in message.arrays.values())]


def decode(frames: list[bytes]) -> Message:
    """Of a message in another version only the `id` and the version are read: they are the same in all."""
    try:
        if len(frames[0]) > _MOST_HEADER_BYTES:
            raise ValueError("its header is too large")
        header = msgpack.unpackb(frames[0])
        if not isinstance(header["protocol"], int) or not isinstance(header["id"], str) or len(header["id"]) > 200:
            raise ValueError("it has no version or no id")
        if header["protocol"] != PROTOCOL:
            return Message("unknown", header["id"], protocol=header["protocol"])
        if not isinstance(header["kind"], str) or not isinstance(header["body"], dict):
            raise ValueError("it has no kind or no body")
        arrays = {}
        for (name, dtype, shape), frame in zip(header["arrays"], frames[1:], strict=True):
            if not isinstance(name, str) or dtype not in _DTYPES:
                raise ValueError("an array has no name or an unknown type")
            arrays[name] = np.frombuffer(frame, dtype).reshape(shape)
    except (ValueError, TypeError, LookupError, OverflowError, msgpack.UnpackException) as error:
        raise ProtocolError(f"The message does not follow Sketchlift's protocol ({error!s:.80}).") from error
    return Message(header["kind"], header["id"], header["body"], arrays)


def check_versions(client: int, server: int) -> None:
    if client != server:
        older = "add-on or client" if client < server else "server"
        raise VersionError(f"The client speaks protocol {client} and the server {server}, so update the {older}.")


def error_message(request_id: str, error: SketchliftError) -> Message:
    return Message("error", request_id, {"code": error.code, "message": str(error)})
