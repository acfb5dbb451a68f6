"""Run by a second Blender, on the folder that is its last argument: in.npz to out.npz, or nothing if it fails."""

import os
import sys
import threading
from pathlib import Path

import bpy
import numpy as np
from mathutils import bvhtree, kdtree

import bmesh  # isort: skip  # As a module, Blender has it only once bpy is imported.

_SIZE = 100  # QuadriFlow refuses a mesh with very short edges, whatever its size.
_TRIES = 3
_FURTHEST = 0.05  # From either surface to the other, as a share of the size.
_MOST_VOLUME_CHANGE = 0.25


def finish(folder: Path) -> None:
    given = dict(np.load(folder / "in.npz"))
    centre, scale = given["vertices"].mean(0), _SIZE / np.ptp(given["vertices"], axis=0).max()
    vertices = (given["vertices"] - centre) * scale
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    thing = bpy.data.objects.new("Mesh", bpy.data.meshes.new("Mesh"))
    thing.data.from_pydata(vertices.tolist(), [], given["faces"].tolist())
    bpy.context.collection.objects.link(thing)
    bpy.context.view_layer.objects.active = thing
    thing.select_set(True)

    nearest = np.arange(len(vertices))
    if given["quads"]:
        if not _remesh(thing, int(given["quads"])):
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


def _remesh(thing: bpy.types.Object, quads: int) -> bool:
    """QuadriFlow reports success for meshes with holes, fins and lost limbs. Another seed often does better."""
    dense = thing.data
    for seed in range(_TRIES):
        thing.data = dense.copy()
        done = bpy.ops.object.quadriflow_remesh(target_faces=quads, use_mesh_symmetry=False, seed=seed)
        if done == {"FINISHED"} and is_faithful(thing.data, dense):
            return True
    return False


def is_faithful(mesh: bpy.types.Mesh, dense: bpy.types.Mesh) -> bool:
    """Whether it is closed and manifold, and has the pieces, the volume and the surface of the `dense` one."""
    new, old = bmesh.new(), bmesh.new()
    new.from_mesh(mesh)
    old.from_mesh(dense)
    return (
        all(edge.is_contiguous for edge in new.edges)
        and all(vertex.is_manifold for vertex in new.verts)
        and _pieces(new) == _pieces(old)
        and abs(new.calc_volume(signed=True) / old.calc_volume(signed=True) - 1) < _MOST_VOLUME_CHANGE
        and max(_furthest(new, old), _furthest(old, new)) < _FURTHEST * _SIZE
    )


def _pieces(mesh: bmesh.types.BMesh) -> int:
    unseen, count = set(mesh.verts), 0
    while unseen:
        front, count = {unseen.pop()}, count + 1
        while front:
            front = {edge.other_vert(vertex) for vertex in front for edge in vertex.link_edges} & unseen
            unseen -= front
    return count


def _furthest(mesh: bmesh.types.BMesh, other: bmesh.types.BMesh) -> float:
    tree = bvhtree.BVHTree.FromBMesh(other)
    return max(tree.find_nearest(face.calc_center_median())[3] for face in mesh.faces)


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
