"""The data of skeleton.py as a message's arrays. A field is named by its path, and names and flags travel as JSON."""

import json
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from .errors import ProtocolError
from .skeleton import Figure, Rig, Rigged, Skeleton

_KINDS: dict[str, type] = {"figure": Figure, "rigged": Rigged, "rig": Rig, "skeleton": Skeleton, "pose": Skeleton}


def _names(values: list[object]) -> tuple[str, ...]:
    return tuple(map(str, values))


_TEXTS: dict[str, Any] = {"names": _names, "part_names": _names, "parts": _names, "keep_faces": bool}


def flattened(path: str, value: Any) -> dict[str, np.ndarray]:
    if is_dataclass(value):
        return {k: v for name, each in vars(value).items() for k, v in flattened(f"{path}.{name}", each).items()}
    if isinstance(value, tuple | bool):
        return {path: np.frombuffer(json.dumps(value).encode(), np.uint8)}
    if value is None:
        return {}
    return {
        path: value.astype("<i4" if value.dtype.kind in "iu" else "<f4" if "weights" in path else "<f8", copy=False)
    }


def gathered(path: str, arrays: dict[str, np.ndarray]) -> Any:
    """What was `flattened` under this path, or None."""
    last = path.rpartition(".")[2]
    try:
        if path in arrays:
            return _TEXTS[last](json.loads(arrays[path].tobytes())) if last in _TEXTS else arrays[path]
        fields = {name[len(path) + 1 :].partition(".")[0] for name in arrays if name.startswith(f"{path}.")}
        return _KINDS[last](**{name: gathered(f"{path}.{name}", arrays) for name in fields}) if fields else None
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise ProtocolError(f"The arrays of the {last:.40} are not the ones that it should have.") from error
