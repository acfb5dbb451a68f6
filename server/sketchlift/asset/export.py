"""Meshes, point clouds and pictures as the content of files."""

import io
from typing import Any

import numpy as np
from PIL import Image

from ..wire.data import Result

FORMATS = ("ply", "obj", "glb", "stl")
# glTF is y up by its specification and OBJ by custom. Slicers and Blender read the others as z up.
Z_UP_FORMATS = ("ply", "stl")


def mesh_file(result: Result, format: str) -> bytes:
    if format == "ply":
        return _ply(result.mesh.vertices, "x y z", result.vertex_parts, result.part_names, result.mesh.faces)
    import trimesh

    shape = trimesh.Trimesh(result.mesh.vertices, result.mesh.faces, process=False)
    # Without normals, viewers shade every triangle flat.
    settings: dict[str, Any] = {} if format == "stl" else {"include_normals": True}
    content = shape.export(file_type=format, **settings)
    return content.encode() if isinstance(content, str) else bytes(content)


def cloud_file(result: Result) -> bytes:
    columns = np.hstack([result.cloud.points, result.cloud.normals])
    return _ply(columns, "x y z nx ny nz", result.point_parts, result.part_names, np.zeros((0, 3), int))


def png(image: Image.Image) -> bytes:
    image.save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def _ply(columns: np.ndarray, titles: str, parts: np.ndarray, names: tuple[str, ...], faces: np.ndarray) -> bytes:
    """Written here because trimesh writes neither a cloud's normals nor the comments that name the parts."""
    header = ["ply", "format binary_little_endian 1.0", *(f"comment part {k} {name}" for k, name in enumerate(names))]
    header += [
        f"element vertex {len(columns)}",
        *(f"property float {t}" for t in titles.split()),
        "property uchar part",
    ]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices"] * bool(len(faces))
    vertices = np.column_stack([np.ascontiguousarray(columns, "<f4").view(np.uint8), parts.astype(np.uint8)])
    triangles = np.insert(np.ascontiguousarray(faces, "<i4").view(np.uint8), 0, 3, axis=1)
    return "\n".join([*header, "end_header\n"]).encode() + vertices.tobytes() + triangles.tobytes()
