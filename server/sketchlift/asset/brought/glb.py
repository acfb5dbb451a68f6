"""A GLB file's meshes as one, in the scene's frame. Its nodes, materials, skins, morphs and animations stay."""

from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...geometry.vectors import dots, unit
from ...wire.colours import to_linear, to_srgb
from ...wire.data import Mesh
from ...wire.edited import KEPT, NEW, Edited
from ...wire.errors import InputError
from .corners import distinct, normals_after
from .gltf import Gltf

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
Name = str | tuple[int, str]  # An attribute, or one of a numbered morph target.


@dataclass(frozen=True)
class _Primitive:
    """The `number`th of a node's mesh. Its `faces` index its own `arrays`, and are wound for the scene's frame."""

    node: int
    number: int
    matrix: np.ndarray
    arrays: dict[Name, np.ndarray]
    faces: np.ndarray
    image: int | None


class Glb:
    def __init__(self, content: bytes, path: Path) -> None:
        self._content, file = content, Gltf(content)
        placed = file.placed()
        self._primitives = parts = [each for node in placed for each in _primitives(file, node, placed)]
        if not parts:
            raise InputError("The file has no faces.")
        self._firsts = np.cumsum([0, *(len(part.arrays["POSITION"]) for part in parts)])
        self._owner = np.arange(len(parts)).repeat([len(part.faces) for part in parts])
        vertices = np.vstack([part.arrays["POSITION"] @ part.matrix[:3, :3].T + part.matrix[:3, 3] for part in parts])
        faces = np.vstack([part.faces + first for part, first in zip(parts, self._firsts)])
        uvs = self._all("TEXCOORD_0", 2)[faces] * [1, -1] + [0, 1] if self._have("TEXCOORD_0") else None
        colours = to_srgb(self._all("COLOR_0", 3)) if self._have("COLOR_0") else None
        self.mesh = Mesh(vertices, faces, colours=colours, uvs=uvs)
        self._image = parts[0].image if len({part.image for part in parts}) == 1 else None
        view = None if self._image is None else file.tree["images"][self._image].get("bufferView")
        self._texture = None if view is None or uvs is None else file.views[view]

    def texture(self) -> bytes | None:
        """The picture's file, if one gives all the meshes their colour."""
        return self._texture

    def rewritten(self, edited: Edited, path: Path, group: str) -> bytes:
        """Only the primitives that changed are replaced. glTF has no vertex groups."""
        file, moved = Gltf(self._content), edited.moved(self.mesh.vertices)
        repainted = bool(self._texture) and edited.texture not in (None, self._texture)
        if repainted and edited.texture:
            file.tree["images"][self._image] |= {"bufferView": file.add_view(edited.texture), "mimeType": "image/png"}
        normals = self._normals(edited) if self._have("NORMAL") else None
        owner, nodes, gone = self._owner[edited.origins], file.tree["nodes"], []
        for number, part in enumerate(self._primitives):
            own = owner == number
            if (
                own.sum() == len(part.faces)
                and (edited.kinds[own] == KEPT).all()
                and not moved[edited.faces[own]].any()
            ):
                continue
            node = nodes[part.node]
            if sum(other.get("mesh") == node["mesh"] for other in nodes) > 1:
                file.tree["meshes"].append(deepcopy(file.tree["meshes"][node["mesh"]]))
                node["mesh"] = len(file.tree["meshes"]) - 1
            primitive = file.tree["meshes"][node["mesh"]]["primitives"][part.number]
            if not own.any():
                gone.append((node, primitive))
                continue
            tables = self._tables(number, edited, own, moved, normals, repainted)
            first, index = distinct(edited.faces[own].ravel(), *tables.values())
            for name, values in tables.items():
                named = primitive["attributes"] if isinstance(name, str) else primitive["targets"][name[0]]
                named[name if isinstance(name, str) else name[1]] = file.add(values[first])
            index = index.reshape(-1, 3)[:, :: -1 if np.linalg.det(part.matrix) < 0 else 1].reshape(-1, 1)
            primitive |= {"indices": file.add(index.astype("<u2" if len(first) < 65535 else "<u4"), True), "mode": 4}
        for node, primitive in gone:
            if len(left := file.tree["meshes"][node["mesh"]]["primitives"]) > 1:
                left[:] = [each for each in left if each is not primitive]
            else:
                for key in ("mesh", "skin", "weights"):
                    node.pop(key, None)
        return file.content()

    def _have(self, name: str) -> bool:
        return any(name in part.arrays for part in self._primitives)

    def _all(self, name: Name, width: int) -> np.ndarray:
        """An attribute of all the vertices, with ones or zeros where a primitive lacks it."""
        found = np.full((self._firsts[-1], width), name == "COLOR_0", np.float32)
        for part, first in zip(self._primitives, self._firsts):
            if name in part.arrays:
                values = part.arrays[name][:, :width]
                found[first:][: len(values), : values.shape[1]] = values
        return found

    def _normals(self, edited: Edited) -> np.ndarray:
        """In the scene's frame."""
        normals = self._all("NORMAL", 3).astype(float)
        for part, first, end in zip(self._primitives, self._firsts, self._firsts[1:]):
            normals[first:end] = unit(normals[first:end] @ np.linalg.inv(part.matrix[:3, :3]))
        return normals_after(self.mesh, normals[self.mesh.faces], edited)

    def _tables(
        self, number: int, edited: Edited, own: np.ndarray, moved: np.ndarray, normals: np.ndarray | None, painted: bool
    ) -> dict[Name, np.ndarray]:
        """Each attribute of a primitive, at each corner of its `own` faces."""
        part, corners, new = self._primitives[number], edited.faces[own].ravel(), (edited.kinds[own] == NEW).repeat(3)
        tables: dict[Name, np.ndarray] = {}
        for name, given in part.arrays.items():
            values = self._all(name, given.shape[1])
            if isinstance(name, tuple) or name in ("POSITION", "COLOR_0"):
                values = edited.at_vertices(values)[corners]
            elif not name.startswith(("JOINTS_", "WEIGHTS_")):
                values = edited.at_corners(values[self.mesh.faces])[own].reshape(len(corners), -1)
            fractional = given.dtype.kind == "f" or not str(name).startswith(("_", "JOINTS_"))
            tables[name] = values if fractional else values.round().astype(given.dtype)
        changed, inverse = moved[corners] | new, np.linalg.inv(part.matrix)
        tables["POSITION"][changed] = edited.vertices[corners[changed]] @ inverse[:3, :3].T + inverse[:3, 3]
        if normals is not None and "NORMAL" in tables:
            turned = unit(normals[own].reshape(-1, 3) @ part.matrix[:3, :3])
            changed |= dots(turned, unit(tables["NORMAL"])) < 1 - 1e-6
            tables["NORMAL"][changed] = turned[changed]
            if "TANGENT" in tables:
                tables["TANGENT"][changed] = _tangents(tables["TANGENT"][changed], turned[changed])
        if painted and edited.uvs is not None:
            tables["TEXCOORD_0"][new] = edited.uvs[own].reshape(-1, 2)[new] * [1, -1] + [0, 1]
        if edited.colour is not None and "COLOR_0" in tables and not painted:
            tables["COLOR_0"][new, :3] = to_linear(edited.colour)
        if sets := sum(str(name).startswith("JOINTS_") for name in part.arrays):
            joints, weights = (
                np.hstack([self._all(f"{k}_{n}", 4) for n in range(sets)]) for k in ("JOINTS", "WEIGHTS")
            )
            joints, weights = edited.skin(joints.astype(int), weights)
            for n in range(sets):
                tables[f"JOINTS_{n}"] = joints[corners, 4 * n : 4 * n + 4].astype("<u2")
                tables[f"WEIGHTS_{n}"] = weights[corners, 4 * n : 4 * n + 4]
        return tables


def _primitives(file: Gltf, number: int, placed: dict[int, np.ndarray]) -> list[_Primitive]:
    """A skinned mesh is taken as it was bound, and lies where its first joint puts it."""
    tree, found = file.tree, []
    node, matrix = tree["nodes"][number], placed[number]
    if "skin" in node:
        skin = tree["skins"][node["skin"]]
        bind = (
            file.array(skin["inverseBindMatrices"])[0].reshape(4, 4).T if "inverseBindMatrices" in skin else np.eye(4)
        )
        matrix = placed.get(skin["joints"][0], np.eye(4)) @ bind
        matrix = np.eye(4) if np.allclose(matrix, np.eye(4), atol=1e-4) else matrix
    for place, primitive in enumerate(tree["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ()):
        if (mode := primitive.get("mode", _TRIANGLES)) < _TRIANGLES or not np.linalg.det(matrix):
            continue
        arrays: dict[Name, np.ndarray] = {name: file.array(each) for name, each in primitive["attributes"].items()}
        for k, target in enumerate(primitive.get("targets", ())):
            arrays |= {(k, name): file.array(each) for name, each in target.items()}
        count = len(arrays["POSITION"])
        index = file.array(primitive["indices"])[:, 0].astype(int) if "indices" in primitive else np.arange(count)
        if any(len(values) != count for values in arrays.values()) or index.max() >= count:
            raise ValueError("a mesh's arrays do not match")
        steps = np.arange(len(index) - 2)
        fan, strip = [0 * steps, steps + 1, steps + 2], [steps, steps + 1 + steps % 2, steps + 2 - steps % 2]
        faces = index.reshape(-1, 3) if mode == _TRIANGLES else index[np.column_stack(fan if mode == _FAN else strip)]
        faces = faces[:, ::-1] if np.linalg.det(matrix) < 0 else faces
        found.append(_Primitive(number, place, matrix, arrays, faces, _image_of(tree, primitive)))
    return found


def _image_of(tree: dict[str, Any], primitive: dict[str, Any]) -> int | None:
    """That of its base colour, if it is mapped plainly by the first UVs."""
    material = tree["materials"][primitive["material"]] if "material" in primitive else {}
    texture = material.get("pbrMetallicRoughness", {}).get("baseColorTexture")
    plain = texture and not texture.get("texCoord") and not texture.get("extensions")
    return tree["textures"][texture["index"]].get("source") if plain else None


def _tangents(tangents: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """(N, 4) square to the new normals."""
    along = tangents[:, :3] - normals * dots(tangents[:, :3], normals)[:, None]
    lost = dots(along, along) < 1e-6
    along[lost] = np.cross(normals[lost], [0.36, 0.48, 0.8])
    return np.column_stack([unit(along), np.where(tangents[:, 3] < 0, -1, 1)])
