"""Messages as ZeroMQ frames: a msgpack header, then one raw frame for each array. See docs/protocol.md."""

from dataclasses import asdict, dataclass, field
from typing import Any

import msgpack
import numpy as np

from .data import Drawing, Mesh, Options, PointCloud, Result, Strokes
from .errors import InputError, ProtocolError, SketchliftError, VersionError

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


def encode(message: Message) -> list[bytes]:
    layout = [[name, array.dtype.str, array.shape] for name, array in message.arrays.items()]
    header = {"protocol": message.protocol, "kind": message.kind, "id": message.id, "body": message.body}
    return [msgpack.packb(header | {"arrays": layout}), *(array.tobytes() for array in message.arrays.values())]


def decode(frames: list[bytes]) -> Message:
    """Of a message in another version only the `id` and the version are read: they are the same in all."""
    try:
        if len(frames[0]) > _MOST_HEADER_BYTES or sum(map(len, frames[1:])) > MOST_BYTES:
            raise ValueError("it is too large")
        header = msgpack.unpackb(frames[0])
        if not isinstance(header["protocol"], int) or not isinstance(header["id"], str):
            raise ValueError("it has no version or no id")
        if header["protocol"] != PROTOCOL:
            return Message("unknown", header["id"], protocol=header["protocol"])
        if not isinstance(header["kind"], str) or not isinstance(header["body"], dict):
            raise ValueError("it has no kind or no body")
        arrays = {}
        for (name, dtype, shape), frame in zip(header["arrays"], frames[1:], strict=True):
            if dtype not in _DTYPES:
                raise ValueError("an array has an unknown type")
            arrays[name] = np.frombuffer(frame, dtype).reshape(shape)
    except (ValueError, TypeError, LookupError, msgpack.UnpackException) as error:
        raise ProtocolError(f"The message does not follow Sketchlift's protocol ({error}).") from error
    return Message(header["kind"], header["id"], header["body"], arrays)


def check_versions(client: int, server: int) -> None:
    if client != server:
        older = "add-on or client" if client < server else "server"
        raise VersionError(f"The client speaks protocol {client} and the server {server}, so update the {older}.")


def error_message(request_id: str, error: SketchliftError) -> Message:
    return Message("error", request_id, {"code": error.code, "message": str(error)})


def request_message(request_id: str, drawing: Drawing, side: Drawing | None, options: Options) -> Message:
    arrays: dict[str, np.ndarray] = {}
    for role, source in (("drawing", drawing), ("side", side)):
        if isinstance(source, Strokes):
            arrays |= {f"{role}.points": source.points.astype("<f8"), f"{role}.counts": source.counts.astype("<i8")}
        elif isinstance(source, bytes):
            arrays[f"{role}.file"] = np.frombuffer(source, np.uint8)
        elif source is not None:
            arrays[f"{role}.pixels"] = source
    if sum(array.nbytes for array in arrays.values()) > MOST_BYTES:
        raise InputError(f"The drawing is larger than the {MOST_BYTES >> 20} MiB that a server takes.")
    return Message("reconstruct", request_id, {"options": asdict(options)}, arrays)


def read_request(message: Message) -> tuple[Drawing, Drawing | None, Options]:
    def source(role: str) -> Drawing | None:
        points, counts, file = (message.arrays.get(f"{role}.{name}") for name in ("points", "counts", "file"))
        if points is not None and counts is not None:
            return Strokes(points, counts)
        return message.arrays.get(f"{role}.pixels") if file is None else file.tobytes()

    drawing, options = source("drawing"), message.body.get("options", {})
    if drawing is None or not isinstance(options, dict):
        raise ProtocolError("The request needs a drawing, and its options must be a map.")
    return drawing, source("side"), Options.from_dict(options)


def result_message(request_id: str, result: Result) -> Message:
    arrays = {
        "vertices": result.mesh.vertices.astype("<f8"),
        "faces": result.mesh.faces.astype("<i4"),
        "points": result.cloud.points.astype("<f8"),
        "normals": result.cloud.normals.astype("<f4"),
        "to_upright": result.to_upright.astype("<f8"),
        "vertex_parts": result.vertex_parts.astype("u1"),
        "point_parts": result.point_parts.astype("u1"),
    }
    return Message("result", request_id, {"category": result.category, "part_names": result.part_names}, arrays)


def read_result(message: Message) -> Result:
    try:
        a = message.arrays
        mesh, cloud = Mesh(a["vertices"], a["faces"]), PointCloud(a["points"], a["normals"])
        parts = tuple(message.body["part_names"]), a["vertex_parts"], a["point_parts"]
        return Result(mesh, cloud, message.body["category"], a["to_upright"], *parts)
    except KeyError as error:
        raise ProtocolError(f"The server's answer lacks {error}.") from error
