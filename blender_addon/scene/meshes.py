"""Geometry into an object and out of it."""

import bpy
import numpy as np

from ..arrays import read, read_or, write
from ..steps import Routine
from . import materials
from .edits import is_as_made, stamp
from .geometry import Geometry
from .layout import COLOURS, NORMALS, PARTS, REST, SHARP, UVS, each_vertex
from .links import find
from .normals import turned
from .weights import bone_groups, part_names


def put(thing: bpy.types.Object, geometry: Geometry, smooth: bool = True) -> Routine[None]:
    """The surface arrives whole in the first step, and its groups are filled in the next."""
    groups, uid = _put_surface(thing, geometry, smooth), thing.session_uid
    stamp(thing, np.full_like(groups, -1))
    fingerprint = thing.data.sketchlift_fingerprint
    yield None
    if (thing := find(uid)).data.sketchlift_fingerprint == fingerprint and is_as_made(thing):
        for group in thing.vertex_groups:
            group.add(np.flatnonzero(groups == group.index).tolist(), 1, "REPLACE")
        stamp(thing, groups)


def _put_surface(thing: bpy.types.Object, geometry: Geometry, smooth: bool) -> np.ndarray:
    """Into the object's own mesh, so that its materials and modifiers stay. A linked duplicate keeps the old one.

    Returns the (V,) group that each vertex belongs in, or -1.
    """
    if thing.data.users - thing.data.use_fake_user > 1:
        thing.data = thing.data.copy()
    mesh = thing.data
    named = [geometry.part_names[part] for part in np.flatnonzero(np.bincount(geometry.parts + 1)[1:])]
    # A group that a modifier names must not vanish, even if it is empty now.
    used = [getattr(modifier, "vertex_group", "") for modifier in thing.modifiers]
    kept = [name for name in used if name in thing.vertex_groups]
    mesh.clear_geometry()
    thing.vertex_groups.clear()
    thing.sketchlift.bound, thing.sketchlift_editing.pending = False, True
    if geometry.to_upright is not None:
        thing.sketchlift.category, thing.sketchlift.to_upright = geometry.category, geometry.to_upright.ravel()
    mesh.vertices.add(len(geometry.vertices))
    write(mesh, "position", "FLOAT_VECTOR", geometry.vertices)
    if len(geometry.sizes):
        mesh.loops.add(len(geometry.corners))
        write(mesh, ".corner_vert", "INT", geometry.corners, "CORNER")
        mesh.polygons.add(len(geometry.sizes))
        mesh.polygons.foreach_set("loop_start", geometry.starts.view(np.uint32))  # Only its own type is copied whole.
    if geometry.edges:
        mesh.edges.add(len(geometry.edges[0]))
        mesh.attributes[".edge_verts"].data.foreach_set("value", geometry.edges[0].ravel())
        write(mesh, ".corner_edge", "INT", geometry.edges[1], "CORNER")
    mesh.update(calc_edges=not geometry.edges)
    (mesh.shade_smooth if smooth else mesh.shade_flat)()

    groups = np.full(len(geometry.vertices), -1, np.int32)
    for name in dict.fromkeys(named + kept):
        group = thing.vertex_groups.new(name=name)
        if name in named:
            groups[geometry.parts == geometry.part_names.index(name)] = group.index
    if geometry.normals is not None:
        write(mesh, NORMALS, "FLOAT_VECTOR", geometry.normals)
        write(mesh, REST, "FLOAT_VECTOR", geometry.vertices)
        write(mesh, PARTS, "INT", groups)
    if geometry.uvs is not None:
        write(mesh, UVS, "FLOAT2", geometry.uvs, "CORNER")
        mesh.uv_layers.active = mesh.uv_layers[UVS]
        mesh.uv_layers[UVS].active_render = True
    if geometry.colours is not None:
        write(mesh, COLOURS, "FLOAT_COLOR", geometry.colours)
        mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = COLOURS
    if geometry.sharp is not None and geometry.sharp.any():
        sharp = np.zeros(len(mesh.edges), bool)
        sharp[read_or(mesh, ".corner_edge", geometry.corners)[geometry.sharp]] = True
        write(mesh, SHARP, "BOOLEAN", sharp, "EDGE")
    if geometry.textures is not None:
        materials.dress(thing, geometry.textures, geometry.colours is not None)
    return groups


def cloud_in(thing: bpy.types.Object) -> Routine[Geometry]:
    """With each normal turned as its point has been. The object is read in the first step."""
    mesh = thing.data
    count, names = len(mesh.vertices), tuple(thing.vertex_groups.keys())
    parts, colours = read_or(mesh, PARTS, np.full(count, -1)).clip(-1, len(names) - 1), _on(mesh, COLOURS, "POINT")
    points, normals = (read_or(mesh, name, np.zeros((count, 3))) for name in ("position", NORMALS))
    normals = yield from turned(read_or(mesh, REST, points), points, normals)
    return Geometry(points, names, parts, colours=colours, normals=normals)


def parts_in(uid: int) -> Routine[tuple[tuple[str, ...], np.ndarray]]:
    """The groups' names, and each vertex's part: the group in which it weighs most, of those that are not a bone's."""
    bones = bone_groups(find(uid))
    parts = yield from each_vertex(
        uid, lambda groups: max([(g.weight, -g.group) for g in groups if g.group not in bones], default=(0, 1))[1]
    )
    return part_names(find(uid)), np.resize(-parts.astype(np.int32), len(find(uid).data.vertices))


def mesh_in(uid: int) -> Routine[Geometry]:
    names, parts = yield from parts_in(uid)
    thing = find(uid)
    to_upright = np.reshape(thing.sketchlift.to_upright, (4, 4))
    mesh, starts = thing.data, np.empty(len(thing.data.polygons), np.uint32)
    mesh.polygons.foreach_get("loop_start", starts)
    sharp = read(mesh, SHARP)
    return Geometry(
        read_or(mesh, "position", np.zeros((0, 3))),
        names,
        parts,
        read_or(mesh, ".corner_vert", np.zeros(0, np.int32)),
        np.diff(starts, append=len(mesh.loops)).astype(np.int32),
        _on(mesh, COLOURS, "POINT"),
        read(mesh, mesh.uv_layers.active.name) if mesh.uv_layers.active else None,
        sharp=None if sharp is None else sharp[read(mesh, ".corner_edge")],
        textures=materials.textures_of(thing),
        category=thing.sketchlift.category,
        to_upright=to_upright if to_upright.any() else None,
    )


def _on(mesh: bpy.types.Mesh, name: str, domain: str) -> np.ndarray | None:
    return read(mesh, name) if name in mesh.attributes and mesh.attributes[name].domain == domain else None
