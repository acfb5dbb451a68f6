"""Meshes and point clouds as the content of files."""

import numpy as np

from ..wire.data import Mesh, PointCloud

FORMATS = ("ply", "obj", "glb", "stl")
# glTF is y up by its specification and OBJ by custom. Slicers and Blender read the others as z up.
Z_UP_FORMATS = ("ply", "stl")


def mesh_file(mesh: Mesh, format: str) -> bytes:
    import trimesh

    shape = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    # Without normals, viewers of these two formats shade every triangle flat.
    content = shape.export(file_type=format, **({"include_normals": True} if format in ("obj", "glb") else {}))
    return content.encode() if isinstance(content, str) else content


def cloud_file(cloud: PointCloud) -> bytes:
    """A PLY with normals, which trimesh does not write for points."""
    properties = [f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(cloud.points)}", *properties]
    return "\n".join([*header, "end_header\n"]).encode() + np.hstack([cloud.points, cloud.normals]).astype("<f4").tobytes()
