"""Run by a second Blender, on the folder that is its last argument: in.npz to out.npz, or nothing if it fails."""

import os
import sys
import threading
from pathlib import Path

import bpy
import numpy as np
from mathutils import kdtree


def finish(folder: Path) -> None:
    given = dict(np.load(folder / "in.npz"))
    # QuadriFlow refuses a mesh with very short edges, whatever its size.
    centre, scale = given["vertices"].mean(0), 100 / np.ptp(given["vertices"], axis=0).max()
    vertices = (given["vertices"] - centre) * scale
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    thing = bpy.data.objects.new("Mesh", bpy.data.meshes.new("Mesh"))
    thing.data.from_pydata(vertices.tolist(), [], given["faces"].tolist())
    bpy.context.collection.objects.link(thing)
    bpy.context.view_layer.objects.active = thing
    thing.select_set(True)

    nearest = np.arange(len(vertices))
    if given["quads"]:
        if bpy.ops.object.quadriflow_remesh(target_faces=int(given["quads"]), use_mesh_symmetry=False) != {"FINISHED"}:
            return
        tree = kdtree.KDTree(len(vertices))
        for index, vertex in enumerate(vertices.tolist()):
            tree.insert(vertex, index)
        tree.balance()
        nearest = np.array([tree.find(vertex.co)[1] for vertex in thing.data.vertices])
    if given["uvs"]:
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.uv.smart_project(island_margin=0.003)
        bpy.ops.object.mode_set(mode="OBJECT")

    mesh = thing.data
    np.savez(
        folder / "partial.npz",
        vertices=_values(mesh.vertices, "co", np.float32, 3) / scale + centre,
        corners=_values(mesh.loops, "vertex_index", np.int32, 1)[:, 0],
        sizes=_values(mesh.polygons, "loop_total", np.int32, 1)[:, 0],
        uvs=_values(mesh.uv_layers[0].uv, "vector", np.float32, 2) if given["uvs"] else 0,
        nearest=nearest,
    )
    (folder / "partial.npz").rename(folder / "out.npz")


def _values(items: bpy.types.bpy_prop_collection, name: str, dtype: type, width: int) -> np.ndarray:
    values: np.ndarray = np.empty((len(items), width), dtype)
    items.foreach_get(name, values.ravel())
    return values


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        finish(Path(sys.argv[-1]))
    finally:
        os._exit(0)
