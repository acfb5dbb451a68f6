"""A mesh as binary glTF. It is written here because trimesh gives no tangents, and would encode each PNG again."""

import json
import struct
from typing import Any

import numpy as np

from ..wire.colours import to_linear
from ..wire.data import Mesh
from ..wire.skeleton import Rig
from .edges import shading
from .joints import joint_nodes
from .tangents import distinct_corners, tangents_of

# glTF's own numbers.
_FLOAT, _SHORT, _INT, _VERTICES, _INDICES = 5126, 5123, 5125, 34962, 34963
_SAMPLER = {"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}  # Smooth, mipmapped and clamped.
_CLAY = [0.8, 0.8, 0.8, 1]


def glb(mesh: Mesh, note: str, rig: Rig | None = None) -> bytes:
    tree: dict[str, Any] = {"asset": {"version": "2.0", "generator": note or "Sketchlift"}}
    data = bytearray()

    def added(kind: str, item: dict[str, Any]) -> int:
        tree.setdefault(kind, []).append(item)
        return len(tree[kind]) - 1

    def view(content: bytes, **more: int) -> int:
        number = added("bufferViews", {"buffer": 0, "byteOffset": len(data), "byteLength": len(content), **more})
        data.extend(content + b"\0" * (-len(content) % 4))
        return number

    def attribute(values: np.ndarray) -> int:
        columns = np.ascontiguousarray(values.T, "<f4")
        about = {"componentType": _FLOAT, "count": len(values), "type": f"VEC{len(columns)}"}
        ends = {"min": columns.min(1).tolist(), "max": columns.max(1).tolist()}
        return added("accessors", {"bufferView": view(columns.T.tobytes(), target=_VERTICES), **about, **ends})

    def texture(png: bytes, name: str) -> dict[str, int]:
        tree["samplers"] = [_SAMPLER]
        image = added("images", {"name": name, "bufferView": view(png), "mimeType": "image/png"})
        return {"index": added("textures", {"source": image, "sampler": 0})}

    attributes, index, vertex = _vertices(mesh)
    kind, dtype = (_SHORT, "<u2") if index.max() < 65535 else (_INT, "<u4")
    indices = {"bufferView": view(index.astype(dtype).tobytes(), target=_INDICES), "componentType": kind}
    primitive: dict[str, Any] = {
        "attributes": {name: attribute(values) for name, values in attributes.items()},
        "indices": added("accessors", indices | {"count": index.size, "type": "SCALAR"}),
        "material": 0,
    }
    surface: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": 0.8}
    material = {"name": "Sketch" if mesh.texture else "Clay", "pbrMetallicRoughness": surface}
    if mesh.texture:
        surface["baseColorTexture"] = texture(mesh.texture, "Colour")
    elif mesh.colours is None:
        surface["baseColorFactor"] = _CLAY
    if mesh.normal_map:
        material["normalTexture"] = texture(mesh.normal_map, "Normal")
    tree |= {"materials": [material], "meshes": [{"primitives": [primitive]}], "nodes": [{"mesh": 0}]}
    if rig:
        bones = {"bufferView": view(rig.bones[vertex].astype("<u2").tobytes(), target=_VERTICES), "type": "VEC4"}
        primitive["attributes"] |= {
            "JOINTS_0": added("accessors", bones | {"componentType": _SHORT, "count": len(vertex)}),
            "WEIGHTS_0": attribute(rig.weights[vertex]),
        }
        binds = np.linalg.inv(rig.skeleton.frames).transpose(0, 2, 1).astype("<f4")
        about = {"bufferView": view(binds.tobytes()), "componentType": _FLOAT, "count": len(binds), "type": "MAT4"}
        tree["skins"] = [{"joints": list(range(1, len(binds) + 1)), "inverseBindMatrices": added("accessors", about)}]
        tree["nodes"] = [{"mesh": 0, "skin": 0}, *joint_nodes(rig.pose or rig.skeleton, 1)]
    tree |= {
        "scenes": [{"nodes": sorted({0, len(tree["nodes"]) - 1})}],
        "scene": 0,
    }
    return container(tree, data)


def container(tree: dict[str, Any], data: bytearray) -> bytes:
    """The file of a glTF tree and its one buffer."""
    tree["buffers"] = [{"byteLength": len(data)}]
    text = json.dumps(tree, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return head + text + struct.pack("<I4s", len(data), b"BIN") + data


def _vertices(mesh: Mesh) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
    """glTF's attributes, the faces' (F, 3) indices into them, and the vertex of each, which repeats at a seam."""
    normals, shaded = shading(mesh)
    if mesh.uvs is None:
        first, index = np.zeros(len(normals), int), shaded
        first[shaded.ravel()] = np.arange(shaded.size)
    else:
        first, index = distinct_corners(shaded, mesh.uvs)
    vertex = mesh.faces.ravel()[first]
    attributes = {"POSITION": mesh.vertices[vertex], "NORMAL": normals[shaded.ravel()[first]]}
    if mesh.uvs is not None:
        attributes["TEXCOORD_0"] = mesh.uvs.reshape(-1, 2)[first] * [1, -1] + [0, 1]
        if mesh.normal_map:
            attributes["TANGENT"] = np.insert(tangents_of(mesh, mesh.uvs)[0], 3, 1, axis=1)
    elif mesh.colours is not None:  # They would darken a texture.
        attributes["COLOR_0"] = to_linear(mesh.colours[vertex])
    return attributes, index, vertex
