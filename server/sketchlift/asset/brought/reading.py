"""Opening a mesh file of any format."""

import io
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np

from ...wire.data import Mesh, check_choice
from ...wire.edited import Edited
from ...wire.errors import InputError
from ...wire.files import read_bytes
from ..export import FORMATS, stl
from .corners import distinct
from .glb import Glb
from .obj import Obj
from .ply import Ply


class MeshFile(Protocol):
    mesh: Mesh

    def texture(self) -> bytes | None: ...

    def rewritten(self, edited: Edited, path: Path, group: str) -> bytes:
        """The content for `path`, once its mesh is `edited`. `group` names the new surface, if it is not empty."""


class Stl:
    def __init__(self, content: bytes, path: Path) -> None:
        from trimesh.exchange.stl import load_stl

        found = load_stl(io.BytesIO(content))
        solids = found["geometry"].values() if "geometry" in found else [found]
        corners = np.vstack([np.asarray(solid["vertices"]) for solid in solids])
        first, index = distinct(corners)
        self.mesh = Mesh(corners[first], index.reshape(-1, 3))

    def texture(self) -> None:
        return None

    def rewritten(self, edited: Edited, path: Path, group: str) -> bytes:
        return stl(edited)


_READERS: dict[str, Callable[[bytes, Path], MeshFile]] = {"glb": Glb, "obj": Obj, "ply": Ply, "stl": Stl}


def format_of(path: Path) -> str:
    check_choice("format of mesh", format := path.suffix[1:].lower(), FORMATS)
    return format


def read_mesh(path: Path) -> MeshFile:
    format, content = format_of(path), read_bytes(path)
    try:
        return _READERS[format](content, path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, StopIteration, struct.error) as error:
        raise InputError(f"{path} is damaged, cut short, or not a {format.upper()} file.") from error
