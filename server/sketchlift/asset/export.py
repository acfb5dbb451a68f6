"""Meshes, point clouds and pictures as the content of files."""

import io

import numpy as np
from PIL import Image

from ..wire.data import Mesh, Result
from .obj import obj
from .png import noted

FORMATS = ("ply", "obj", "glb", "stl")
# glTF is y up by its specification and OBJ by custom. Slicers and Blender read the others as z up.
Z_UP_FORMATS = ("ply", "stl")
_STL_HEADER = 80


def mesh_file(result: Result, format: str, note: str = "", materials: str = "") -> bytes:
    """The `note`, one line of at most 80 ASCII characters, goes into the header. An OBJ names its `materials` file."""
    mesh = result.mesh
    if format == "ply":
        return _ply(mesh.vertices, "x y z", mesh.colours, result.vertex_parts, result.part_names, mesh.faces, note)
    if format == "glb":
        from .glb import glb  # With SciPy, which --help and a server's client should not wait for.

        return glb(mesh, note, result.rig)
    return obj(mesh, note, materials) if format == "obj" else stl(mesh, note)


def stl(mesh: Mesh, note: str = "") -> bytes:
    import trimesh

    shape = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    return note.encode().ljust(_STL_HEADER, b"\0") + trimesh.exchange.stl.export_stl(shape)[_STL_HEADER:]


def cloud_file(result: Result, note: str = "") -> bytes:
    cloud, none = result.cloud, np.zeros((0, 3), int)
    columns = np.hstack([cloud.points, cloud.normals])
    return _ply(columns, "x y z nx ny nz", cloud.colours, result.point_parts, result.part_names, none, note)


def png(image: Image.Image, note: str = "") -> bytes:
    image.save(content := io.BytesIO(), "PNG")
    return noted(content.getvalue(), note)


def _ply(
    columns: np.ndarray,
    titles: str,
    colours: np.ndarray | None,
    parts: np.ndarray,
    names: tuple[str, ...],
    faces: np.ndarray,
    note: str,
) -> bytes:
    """Written here because trimesh writes neither a cloud's normals nor the comments that name the parts."""
    header = ["ply", "format binary_little_endian 1.0", *(f"comment part {k} {name}" for k, name in enumerate(names))]
    header += [f"comment {note}"] * bool(note)
    header += [
        f"element vertex {len(columns)}",
        *(f"property float {t}" for t in titles.split()),
        *(f"property uchar {t}" for t in ("part", *(() if colours is None else ("red", "green", "blue")))),
    ]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices"] * bool(len(faces))
    vertices = np.column_stack([np.ascontiguousarray(columns, "<f4").view(np.uint8), parts.astype(np.uint8)])
    vertices = vertices if colours is None else np.hstack([vertices, colours])
    triangles = np.insert(np.ascontiguousarray(faces, "<i4").view(np.uint8), 0, 3, axis=1)
    return "\n".join([*header, "end_header\n"]).encode() + vertices.tobytes() + triangles.tobytes()
