"""Requests and their answers as messages."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np

from .data import (
    OTHER_SIDES,
    Answer,
    Contents,
    Drawings,
    Mesh,
    Options,
    Picture,
    PointCloud,
    Rebuilt,
    Request,
    Result,
    Segmentation,
    Strokes,
)
from .edit import Edit
from .edited import Edited
from .errors import InputError, ProtocolError, error_from
from .messages import MOST_BYTES, Message
from .skeleton import Figure, Rigged, Skeleton
from .skeleton_arrays import flattened, gathered
from .strokes import Paint

_SETTINGS = ("count", "strength", "seed", "live", "stand")
_COARSE = ("radii", "lines", "fills", "uvs", "shares")
_OF_STROKES = ("meanings", "surfaces", "eye")
_FILES = ("texture", "normal_map")


def request_message(request_id: str, request: Request) -> Message:
    # Only what differs from the default, so that an older server refuses nothing but an option that it really lacks.
    options = {name: np.asarray(value).tolist() for name, value in asdict(request.options).items()}
    options = {name: value for name, value in options.items() if value != np.asarray(getattr(Options, name)).tolist()}
    numbers: dict[str, Any] = {
        "count": int(request.count),
        "strength": float(request.strength),
        "seed": int(request.seed),
    }
    numbers |= {"stand": True} if request.stand else {}
    arrays = _arrays("drawing", request.source) | _arrays("onto", request.onto)
    arrays |= _typed(previous=request.previous)
    arrays |= {name: array for role, each in request.others.items() for name, array in _arrays(role, each).items()}
    arrays |= flattened("skeleton", request.skeleton)
    if edit := request.edit:
        numbers |= {"mode": edit.mode, "tubes": edit.tubes}
        arrays |= _typed(view=edit.view, mirror=edit.mirror)
    return Message(request.kind, request_id, {"options": options, "live": request.live, **numbers}, arrays)


def check_size(request: Message) -> None:
    if request.size > MOST_BYTES:
        raise InputError(f"The drawing is larger than the {MOST_BYTES >> 20} MiB that a server takes.")


def read_request(message: Message) -> Request:
    source = gathered("figure", message.arrays) or _source("drawing", message.arrays)
    options = message.body.get("options", {})
    if source is None or not isinstance(options, dict):
        raise ProtocolError("The request needs a drawing, and its options must be a map.")
    settings = {name: message.body[name] for name in _SETTINGS if name in message.body}
    settings["skeleton"] = gathered("skeleton", message.arrays)
    if message.kind == "edit":
        view, mirror = message.arrays.get("view", np.eye(4)), message.arrays.get("mirror")
        settings["edit"] = Edit(message.body.get("mode", ""), view, mirror, message.body.get("tubes", False))
    settings["previous"] = message.arrays["previous"].tobytes() if "previous" in message.arrays else None
    settings |= {role: _source(role, message.arrays) for role in (*OTHER_SIDES, "onto")}
    return Request(message.kind, source, options=Options.from_dict(options), **settings)


def answer_message(request_id: str, answer: Answer) -> Message:
    if isinstance(answer, Mesh | Picture):
        kind = {Rebuilt: "mesh", Edited: "edited", Picture: "picture"}[type(answer)]
        return Message(kind, request_id, {}, _typed(**vars(answer)))
    if isinstance(answer, Rigged | Skeleton):
        kind = "rigged" if isinstance(answer, Rigged) else "skeleton"
        return Message(kind, request_id, {}, flattened(kind, answer))
    if isinstance(answer, Contents):
        return Message("contents", request_id, {}, _typed(**vars(answer)))
    if isinstance(answer, Result):
        parts = {"vertex_parts": answer.vertex_parts, "point_parts": answer.point_parts}
        cloud = {"points": answer.cloud.points, "normals": answer.cloud.normals, "point_colours": answer.cloud.colours}
        body: dict[str, Any] = {
            "category": answer.category,
            "part_names": answer.part_names,
            "mirrored": answer.mirrored,
            "categories": answer.categories,
        }
        arrays = _typed(**vars(answer.mesh), **cloud, **parts, to_upright=answer.to_upright, memory=answer.memory)
        return Message("result", request_id, body, arrays | flattened("rig", answer.rig))
    if isinstance(answer, Segmentation):
        knots = {"knot_points": answer.knot_points, "knot_units": answer.knot_units}
        body = {"category": answer.category, "names": answer.names, "parents": answer.parents}
        return Message("parts", request_id, body, _typed(**vars(answer.lines), point_units=answer.point_units, **knots))
    arrays = {name: array for k, each in enumerate(answer.each) for name, array in _arrays(str(k), each).items()}
    return Message("drawings", request_id, {"from_strokes": answer.from_strokes}, arrays)


def read_answer(message: Message) -> Answer:
    """Raises the error, if that is what the message holds."""
    a, body = message.arrays, message.body
    try:
        match message.kind:
            case "mesh":
                return Rebuilt(a["vertices"], a["faces"], a["nearest"], **_extras(a))
            case "edited":
                named: dict[str, Any] = a | _extras(a)
                return Edited(**named)
            case "picture":
                return Picture(a["pixels"])
            case "rigged" | "skeleton":
                return gathered(message.kind, a)
            case "contents":
                return Contents(**a)
            case "result":
                mesh = Mesh(a["vertices"], a["faces"], **_extras(a))
                cloud = PointCloud(a["points"], a["normals"], a.get("point_colours"))
                parts = tuple(body["part_names"]), a["vertex_parts"], a["point_parts"]
                more: dict[str, Any] = {"mirrored": bool(body.get("mirrored")), "rig": gathered("rig", a)}
                more["memory"] = a["memory"].tobytes() if "memory" in a else None
                more["categories"] = tuple(body.get("categories", ()))
                return Result(mesh, cloud, body["category"], a["to_upright"], *parts, **more)
            case "parts":
                units = body["category"], tuple(body["names"]), tuple(body["parents"])
                ink = Strokes(a["points"], a["counts"]), a["point_units"]
                return Segmentation(*units, *ink, a["knot_points"], a["knot_units"])
            case "drawings":
                return Drawings(tuple(_source(str(k), a) for k in range(len(a) // 2)), body["from_strokes"])
            case "error":
                raise error_from(str(body["code"]), str(body["message"]))
    except (KeyError, TypeError) as error:
        raise ProtocolError(f"The server's answer is incomplete ({error}).") from error
    raise ProtocolError(f"The server's answer is of an unknown kind, {message.kind!r:.40}.")


def _extras(arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """What a mesh may have besides its vertices and faces."""
    found: dict[str, Any] = {each.name: arrays[each.name] for each in fields(Mesh)[2:] if each.name in arrays}
    found |= {name: found[name].tobytes() for name in _FILES if name in found}
    return found | ({"sharp": found["sharp"] > 0} if "sharp" in found else {})


def _typed(**values: Any) -> dict[str, np.ndarray]:
    """Files, flags and bytes travel as bytes, other integers as 32 bits, and most floats as 64."""
    arrays = {}
    for name, value in values.items():
        if isinstance(value, bytes):
            arrays[name] = np.frombuffer(value, np.uint8)
        elif isinstance(value, Paint):
            arrays |= _typed(**vars(value))
        elif value is not None:
            wide = "<i4" if value.dtype.kind in "iu" else "<f4" if name in _COARSE else "<f8"
            arrays[name] = value.astype(np.uint8 if value.dtype in (np.uint8, bool) else wide, copy=False)
    return arrays


def _arrays(role: str, source: Any) -> dict[str, np.ndarray]:
    if isinstance(source, Figure):
        return flattened("figure", source)
    if isinstance(source, Strokes | PointCloud | Mesh):
        return {f"{role}.{name}": array for name, array in _typed(**vars(source)).items()}
    if isinstance(source, bytes):
        return {f"{role}.file": np.frombuffer(source, np.uint8)}
    return {} if source is None else {f"{role}.pixels": source}


def _source(role: str, arrays: dict[str, np.ndarray]) -> Any:
    found = {name.removeprefix(f"{role}."): array for name, array in arrays.items() if name.startswith(f"{role}.")}
    said = {name: found.pop(name) for name in _OF_STROKES if name in found and "counts" in found}
    match sorted(found):
        case []:
            return None
        case ["counts", "points"]:
            return Strokes(found["points"], found["counts"], None, **said)
        case ["blends", "counts", "fills", "gradients", "lines", "points", "radii", "ramps"]:
            return Strokes(found.pop("points"), found.pop("counts"), Paint(**found), **said)
        case ["normals", "points"] | ["colours", "normals", "points"]:
            return PointCloud(**found)
        case names if {"faces", "vertices"} <= set(names) <= {each.name for each in fields(Mesh)}:
            return Mesh(found["vertices"], found["faces"], **_extras(found))
        case ["file"]:
            return found["file"].tobytes()
        case ["pixels"]:
            return found["pixels"]
    raise ProtocolError(f"The arrays of the {role} are not those of strokes, pixels, a file, a cloud or a mesh.")
