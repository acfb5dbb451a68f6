"""A result as objects in the scene."""

import bpy
import numpy as np
from mathutils import Matrix

from .capture import Capture
from .link import data


def add_result(context: bpy.types.Context, source: Capture, result: data.Result) -> None:
    """A mesh on the drawing, with its origin at its middle and no rotation or scale, and the cloud as its child."""
    linear = source.to_world[:3, :3]
    vertices = result.mesh.vertices @ linear.T
    middle = (vertices.min(0) + vertices.max(0)) / 2
    faces = result.mesh.faces if np.linalg.det(linear) > 0 else result.mesh.faces[:, ::-1]
    surface = _object(context, f"{source.name} Mesh", vertices - middle, faces)
    surface.matrix_world = Matrix.Translation(source.to_world[:3, 3] + middle)
    surface.data.shade_smooth()
    _add_groups(surface, result.part_names, result.vertex_parts)

    # Loose vertices, unlike a point cloud object, can be edited in every version.
    cloud = _object(context, f"{source.name} Points", result.cloud.points @ linear.T - middle, faces[:0])
    normals = result.cloud.normals @ np.linalg.inv(linear)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-20
    attribute = cloud.data.attributes.new("point_normal", "FLOAT_VECTOR", "POINT")
    attribute.data.foreach_set("vector", normals.astype(np.float32).ravel())
    _add_groups(cloud, result.part_names, result.point_parts)
    cloud.parent = surface
    context.view_layer.update()
    # Shown, its dots would cover the mesh.
    cloud.hide_set(True)


def _add_groups(owner: bpy.types.Object, names: tuple[str, ...], parts: np.ndarray) -> None:
    for number in np.unique(parts):
        owner.vertex_groups.new(name=names[number]).add(np.flatnonzero(parts == number).tolist(), 1, "REPLACE")


def _object(context: bpy.types.Context, name: str, vertices: np.ndarray, faces: np.ndarray) -> bpy.types.Object:
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(vertices))
    mesh.attributes["position"].data.foreach_set("vector", vertices.astype(np.float32).ravel())
    mesh.loops.add(faces.size)
    mesh.loops.foreach_set("vertex_index", faces.astype(np.int32).ravel())
    mesh.polygons.add(len(faces))
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, 3, dtype=np.int32))
    mesh.update(calc_edges=True)
    result = bpy.data.objects.new(name, mesh)
    active = context.view_layer.active_layer_collection
    usable = active.is_visible and active.collection.is_editable
    (active.collection if usable else context.scene.collection).objects.link(result)
    return result
