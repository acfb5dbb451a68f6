"""Meshes, point clouds and pictures as the content of files."""

import io
from typing import Any

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ..wire.data import Result

FORMATS = ("ply", "obj", "glb", "stl")
# glTF is y up by its specification and OBJ by custom. Slicers and Blender read the others as z up.
Z_UP_FORMATS = ("ply", "stl")
_STL_HEADER = 80
# With no material, glTF means bare metal.
_CLAY = {
    "name": "Clay",
    "pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.8, 0.8, 1], "metallicFactor": 0, "roughnessFactor": 0.8},
}


def mesh_file(result: Result, format: str, note: str = "") -> bytes:
    """The `note`, one line of at most 80 ASCII characters, goes into the file's header."""
    if format == "ply":
        return _ply(result.mesh.vertices, "x y z", result.vertex_parts, result.part_names, result.mesh.faces, note)
    import trimesh

    shape = trimesh.Trimesh(result.mesh.vertices, result.mesh.faces, process=False)
    if format == "stl":
        return note.encode().ljust(_STL_HEADER, b"\0") + trimesh.exchange.stl.export_stl(shape)[_STL_HEADER:]
    # Without normals, viewers shade every triangle flat.
    if format == "obj":
        return trimesh.exchange.obj.export_obj(shape, include_normals=True, header=note or None).encode()

    def complete(tree: dict[str, Any]) -> None:
        tree["asset"]["generator"], tree["materials"] = note or "Sketchlift", [_CLAY]
        tree["meshes"][0]["primitives"][0]["material"] = 0

    return trimesh.exchange.gltf.export_glb(trimesh.Scene(shape), include_normals=True, tree_postprocessor=complete)


def cloud_file(result: Result, note: str = "") -> bytes:
    columns = np.hstack([result.cloud.points, result.cloud.normals])
    return _ply(columns, "x y z nx ny nz", result.point_parts, result.part_names, np.zeros((0, 3), int), note)


def png(image: Image.Image, note: str = "") -> bytes:
    texts = PngInfo()
    if note:
        texts.add_text("Comment", note)
    image.save(content := io.BytesIO(), "PNG", pnginfo=texts)
    return content.getvalue()


def _ply(
    columns: np.ndarray, titles: str, parts: np.ndarray, names: tuple[str, ...], faces: np.ndarray, note: str
) -> bytes:
    """Written here because trimesh writes neither a cloud's normals nor the comments that name the parts."""
    header = ["ply", "format binary_little_endian 1.0", *(f"comment part {k} {name}" for k, name in enumerate(names))]
    header += [f"comment {note}"] * bool(note)
    header += [
        f"element vertex {len(columns)}",
        *(f"property float {t}" for t in titles.split()),
        "property uchar part",
    ]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices"] * bool(len(faces))
    vertices = np.column_stack([np.ascontiguousarray(columns, "<f4").view(np.uint8), parts.astype(np.uint8)])
    triangles = np.insert(np.ascontiguousarray(faces, "<i4").view(np.uint8), 0, 3, axis=1)
    return "\n".join([*header, "end_header\n"]).encode() + vertices.tobytes() + triangles.tobytes()
