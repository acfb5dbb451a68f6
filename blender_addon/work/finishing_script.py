"""Run by a second Blender, on the folder that is its last argument: in.npz to out.npz, or nothing if it fails."""

import os
import sys
import threading
from pathlib import Path

import bpy
import numpy as np
from mathutils import bvhtree

import bmesh  # isort: skip  # As a module, Blender has it only once bpy is imported.

_SIZE = 100  # QuadriFlow refuses a mesh with very short edges, whatever its size.
_TRIES = 3
_FURTHEST = 0.05  # From either surface to the other, as a share of the size.
_SEAM = 0.03  # Likewise, from the mirror plane.
_MOST_VOLUME_CHANGE = 0.25


def finish(folder: Path) -> None:
    given = dict(np.load(folder / "in.npz"))
    centre, scale = given["vertices"].mean(0), _SIZE / np.ptp(given["vertices"], axis=0).max()
    centre[0] *= not given["mirrored"]
    vertices = (given["vertices"] - centre) * scale
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    thing = bpy.data.objects.new("Mesh", bpy.data.meshes.new("Mesh"))
    thing.data.from_pydata(vertices.tolist(), [], given["faces"].tolist())
    bpy.context.collection.objects.link(thing)
    bpy.context.view_layer.objects.active = thing
    thing.select_set(True)

    if not _remesh(thing, int(given["quads"]), bool(given["mirrored"])):
        return
    mesh = thing.data
    np.savez(
        folder / "partial.npz",
        vertices=_values(mesh.vertices, "co", np.float32, 3) / scale + centre,
        faces=_values(mesh.loop_triangles, "vertices", np.int32, 3),
        polygons=_values(mesh.loop_triangles, "polygon_index", np.int32, 1)[:, 0],
    )
    (folder / "partial.npz").rename(folder / "out.npz")


def _remesh(thing: bpy.types.Object, quads: int, mirrored: bool) -> bool:
    """QuadriFlow reports success for meshes with holes, fins and lost limbs. Another seed often does better."""
    dense = thing.data
    for seed, symmetric in [(seed, each) for each in dict.fromkeys([mirrored, False]) for seed in range(_TRIES)]:
        thing.data = dense.copy()
        thing.data.use_mirror_x = symmetric
        done = bpy.ops.object.quadriflow_remesh(target_faces=quads, use_mesh_symmetry=symmetric, seed=seed)
        if symmetric:
            _weld_halves(thing.data)
        if done == {"FINISHED"} and is_faithful(thing.data, dense):
            return True
    return False


def _weld_halves(mesh: bpy.types.Mesh) -> None:
    """QuadriFlow leaves them apart."""
    both = bmesh.new()
    both.from_mesh(mesh)
    seam = [vertex for vertex in both.verts if vertex.is_boundary and abs(vertex.co.x) < _SEAM * _SIZE]
    for vertex in seam:
        vertex.co.x = 0
    bmesh.ops.remove_doubles(both, verts=seam, dist=1e-5 * _SIZE)
    both.to_mesh(mesh)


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
