"""Geometry into an object and out of it, and telling whether the artist has changed it since."""

import zlib
from collections.abc import Callable

import bpy
import numpy as np

from ..arrays import read, read_or, write
from ..steps import Task
from ..versions import use_nodes
from .geometry import Geometry
from .links import find

NORMALS = "point_normal"
_COLOURS, _UVS, _PARTS = "Color", "UVMap", "part"
_MATERIAL = "Sketchlift Colors"
_VERTICES_PER_STEP = 3000


def put(thing: bpy.types.Object, geometry: Geometry, smooth: bool = True) -> None:
    """Into the object's own mesh, so that its materials, modifiers and other users stay."""
    mesh = thing.data
    named = [geometry.part_names[part] for part in np.flatnonzero(np.bincount(geometry.parts + 1)[1:])]
    # A group that a modifier names must not vanish, even if it is empty now.
    used = [getattr(modifier, "vertex_group", "") for modifier in thing.modifiers]
    kept = [name for name in used if name in thing.vertex_groups]
    mesh.clear_geometry()
    thing.vertex_groups.clear()
    mesh.vertices.add(len(geometry.vertices))
    write(mesh, "position", "FLOAT_VECTOR", geometry.vertices)
    if len(geometry.sizes):
        mesh.loops.add(len(geometry.corners))
        write(mesh, ".corner_vert", "INT", geometry.corners, "CORNER")
        mesh.polygons.add(len(geometry.sizes))
        mesh.polygons.foreach_set("loop_start", geometry.starts)
    mesh.update(calc_edges=True)
    (mesh.shade_smooth if smooth else mesh.shade_flat)()

    groups = np.full(len(geometry.vertices), -1, np.int32)
    for name in dict.fromkeys(named + kept):
        group = thing.vertex_groups.new(name=name)
        if name in named:
            members = np.flatnonzero(geometry.parts == geometry.part_names.index(name))
            group.add(members.tolist(), 1, "REPLACE")
            groups[members] = group.index
    if geometry.normals is not None:
        write(mesh, NORMALS, "FLOAT_VECTOR", geometry.normals)
        write(mesh, _PARTS, "INT", groups)
    if geometry.uvs is not None:
        write(mesh, _UVS, "FLOAT2", geometry.uvs, "CORNER")
        mesh.uv_layers.active = mesh.uv_layers[_UVS]
        mesh.uv_layers[_UVS].active_render = True
    if geometry.colours is not None:
        write(mesh, _COLOURS, "FLOAT_COLOR", geometry.colours)
        mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = _COLOURS
    if len(geometry.sizes):
        _show_colours(mesh, geometry.colours is not None)
    mesh.sketchlift_fingerprint = f"{_fingerprint(mesh)} {zlib.crc32((groups + 1).astype(np.float32).data)}"


def cloud_in(thing: bpy.types.Object) -> Geometry:
    mesh = thing.data
    count, names = len(mesh.vertices), tuple(thing.vertex_groups.keys())
    parts = read_or(mesh, _PARTS, np.full(count, -1)).clip(-1, len(names) - 1)
    points, normals = (read_or(mesh, name, np.zeros((count, 3))) for name in ("position", NORMALS))
    return Geometry(points, names, parts, colours=_on(mesh, _COLOURS, "POINT"), normals=normals)


def mesh_in(uid: int) -> Task[Geometry]:
    """Each vertex's part is the group in which it weighs most."""
    parts = yield from _each_vertex(uid, lambda groups: max(groups, key=_weight).group if groups else -1)
    thing = find(uid)
    mesh, sizes = thing.data, np.empty(len(thing.data.polygons), np.int32)
    mesh.polygons.foreach_get("loop_total", sizes)
    return Geometry(
        read_or(mesh, "position", np.zeros((0, 3))),
        tuple(thing.vertex_groups.keys()),
        np.resize(parts.astype(np.int32), len(mesh.vertices)),
        read_or(mesh, ".corner_vert", np.zeros(0, np.int32)),
        sizes,
        _on(mesh, _COLOURS, "POINT"),
        read(mesh, mesh.uv_layers.active.name) if mesh.uv_layers.active else None,
    )


def is_as_made(thing: bpy.types.Object) -> bool:
    """Whether nothing but its weights can have been changed. A mode other than Object may hold changes yet to come."""
    sculpted = any(modifier.type == "MULTIRES" and modifier.total_levels for modifier in thing.modifiers)
    if sculpted or thing.mode != "OBJECT" or thing.data.shape_keys or not thing.data.is_editable:
        return False
    return thing.data.sketchlift_fingerprint.startswith(f"{_fingerprint(thing.data)} ")


def weights_are_as_made(uid: int) -> Task[bool]:
    sums = yield from _each_vertex(uid, lambda groups: sum([(g.group + 1) * g.weight for g in groups]))
    return find(uid).data.sketchlift_fingerprint.endswith(f" {zlib.crc32(sums.data)}")


def protect(thing: bpy.types.Object) -> None:
    """From now on it counts as the artist's own work."""
    thing.data.sketchlift_fingerprint = ""


def _weight(member: bpy.types.VertexGroupElement) -> float:
    return member.weight


def _each_vertex(uid: int, summary: Callable[[bpy.types.bpy_prop_collection], float]) -> Task[np.ndarray]:
    """Blender gives weights only one vertex at a time."""
    values: list[float] = []
    while len(values) < len(vertices := find(uid).data.vertices):
        some = range(len(values), min(len(values) + _VERTICES_PER_STEP, len(vertices)))
        values += [summary(vertices[index].groups) for index in some]
        yield None
    return np.array(values, np.float32)


def _on(mesh: bpy.types.Mesh, name: str, domain: str) -> np.ndarray | None:
    return read(mesh, name) if name in mesh.attributes and mesh.attributes[name].domain == domain else None


def _fingerprint(mesh: bpy.types.Mesh) -> int:
    """Of what was written, and of the names of any other attributes. Selection and shading are no edits."""
    names = sorted(name for name in mesh.attributes.keys() if name[0] != "." and name != "sharp_face")  # noqa: SIM118
    found = zlib.crc32(repr((names, len(mesh.edges))).encode())
    for name in ("position", ".corner_vert", NORMALS, _COLOURS, _UVS):
        found = zlib.crc32(read_or(mesh, name, np.zeros(0)).data, found)
    return found


def _show_colours(mesh: bpy.types.Mesh, wanted: bool) -> None:
    """Gives a mesh that has no material one that shows its colours, and takes that one away when they go."""
    material = bpy.data.materials.get((_MATERIAL, None))
    if not wanted and material and mesh.materials[:] == [material]:
        mesh.materials.clear()
    if wanted and not mesh.materials:
        if not material:
            use_nodes(material := bpy.data.materials.new(_MATERIAL))
            tree = material.node_tree
            colours, shader = (
                tree.nodes.new("ShaderNodeVertexColor"),
                next(n for n in tree.nodes if n.type == "BSDF_PRINCIPLED"),
            )
            colours.layer_name, colours.location = _COLOURS, (shader.location.x - 220, shader.location.y)
            tree.links.new(colours.outputs[0], shader.inputs[0])
        mesh.materials.append(material)
