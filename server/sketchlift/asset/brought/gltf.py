"""The container of a GLB file: its tree, and the arrays that the tree names."""

import json
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ...wire.errors import InputError
from ..glb import container

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_PACKED = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_VERTICES, _INDICES = 34962, 34963
_MOST_ROWS = 20_000_000


class Gltf:
    def __init__(self, content: bytes) -> None:
        magic, _, _, length = struct.unpack_from("<4s3I", content)
        if magic != b"glTF":
            raise ValueError("it does not begin as a GLB does")
        self.tree: dict[str, Any] = json.loads(content[20 : 20 + length])
        if set(_PACKED) & set(self.tree.get("extensionsUsed", ())):
            raise InputError("The GLB is compressed with Draco or meshopt, so export it again without compression.")
        if any("uri" in buffer for buffer in self.tree.get("buffers", ())):
            raise InputError("The GLB keeps its data in other files, so export it again as one file.")
        data = content[28 + length :]
        self.views = [data[v.get("byteOffset", 0) :][: v["byteLength"]] for v in self.tree.get("bufferViews", ())]

    def array(self, number: int) -> np.ndarray:
        """(N, D) an accessor's values. Integers that stand for fractions become floats."""
        accessor = self.tree["accessors"][number]
        count, width = accessor["count"], _WIDTHS[accessor["type"]]
        dtype = np.dtype(_TYPES[accessor["componentType"]])
        if count > _MOST_ROWS:
            raise InputError(f"The GLB has an array of more than {_MOST_ROWS:,} rows.")
        values = (
            self._read(accessor, dtype, count, width) if "bufferView" in accessor else np.zeros((count, width), dtype)
        )
        if sparse := accessor.get("sparse"):
            rows = self._read(
                sparse["indices"], np.dtype(_TYPES[sparse["indices"]["componentType"]]), sparse["count"], 1
            )
            values[rows[:, 0]] = self._read(sparse["values"], dtype, sparse["count"], width)
        return (values / np.float32(np.iinfo(dtype).max)).clip(-1) if accessor.get("normalized") else values

    def add(self, values: np.ndarray, indices: bool = False) -> int:
        """A new accessor, for (N, D) values."""
        kind = next(number for number, name in _TYPES.items() if np.dtype(name) == values.dtype)
        rows = np.ascontiguousarray(values).view(np.uint8)
        rows = rows if indices else np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)))
        view = self.add_view(rows.tobytes())
        self.tree["bufferViews"][view] |= (
            {"target": _INDICES} if indices else {"target": _VERTICES, "byteStride": len(rows.T)}
        )
        shape = next(name for name, width in _WIDTHS.items() if width == values.shape[1])
        ends = {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        self.tree["accessors"].append(
            {"bufferView": view, "componentType": kind, "count": len(values), "type": shape} | ends
        )
        return len(self.tree["accessors"]) - 1

    def add_view(self, content: bytes) -> int:
        self.views.append(content)
        self.tree["bufferViews"].append({"buffer": 0, "byteLength": len(content)})
        return len(self.views) - 1

    def placed(self) -> dict[int, np.ndarray]:
        """The (4, 4) matrix of each node of the scene."""
        nodes, scenes = self.tree.get("nodes", []), self.tree.get("scenes")
        children = {child for node in nodes for child in node.get("children", ())}
        roots = scenes[self.tree.get("scene", 0)].get("nodes", ()) if scenes else set(range(len(nodes))) - children
        found, waiting = {}, [(number, np.eye(4)) for number in roots]
        while waiting:
            number, above = waiting.pop()
            if number in found:
                continue
            node, own = nodes[number], np.eye(4)
            own[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1)
            own[:3, 3] = node.get("translation", 0)
            found[number] = above @ (np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else own)
            waiting += [(child, found[number]) for child in node.get("children", ())]
        return dict(sorted(found.items()))

    def content(self) -> bytes:
        """Without the accessors and views that nothing names any more."""
        tree, data = self.tree, bytearray()
        tree["accessors"] = [tree["accessors"][number] for number in _renumbered(list(self._accessor_names()))]
        used = _renumbered([(each, "bufferView") for each in _maps_in(tree) if "bufferView" in each])
        tree["bufferViews"] = [tree["bufferViews"][number] for number in used]
        for view, number in zip(tree["bufferViews"], used):
            view["byteOffset"] = len(data)
            data += self.views[number] + b"\0" * (-len(self.views[number]) % 4)
        return container(tree, data)

    def _accessor_names(self) -> Iterator[tuple[dict[str, Any], str]]:
        primitives = [each for mesh in self.tree["meshes"] for each in mesh["primitives"]]
        samplers = [each for animation in self.tree.get("animations", ()) for each in animation["samplers"]]
        for owner in (*primitives, *samplers, *self.tree.get("skins", ())):
            yield from ((owner, key) for key in ("indices", "input", "output", "inverseBindMatrices") if key in owner)
        instances = [node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}) for node in self.tree["nodes"]]
        for owner in (*primitives, *instances):
            yield from (
                (named, key) for named in (owner.get("attributes", {}), *owner.get("targets", ())) for key in named
            )

    def _read(self, where: dict[str, Any], dtype: np.dtype, count: int, width: int) -> np.ndarray:
        stride = self.tree["bufferViews"][where["bufferView"]].get("byteStride", width * dtype.itemsize)
        view, offset = self.views[where["bufferView"]], where.get("byteOffset", 0)
        return np.ndarray((count, width), dtype, view, offset, (stride, dtype.itemsize)).copy()


def _renumbered(names: list[tuple[dict[str, Any], str]]) -> list[int]:
    """Gives the numbers under these keys new ones with no gaps. Returns the old ones in that order."""
    used = sorted({owner[key] for owner, key in names})
    new = {old: number for number, old in enumerate(used)}
    for owner, key in names:
        owner[key] = new[owner[key]]
    return used


def _maps_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = [each for key, each in value.items() if key != "extras"]
    for each in value if isinstance(value, list) else ():
        yield from _maps_in(each)
