"""Telling whether the artist has changed a result since it was made.

A mesh's fingerprint is three checksums: of its attributes, of its weights, and of its groups' names.
"""

import re
import zlib

import bpy
import numpy as np

from ..arrays import read, read_or
from ..steps import Routine
from . import materials
from .layout import COLOURS, NORMALS, REST, SHARP, UVS, each_vertex
from .links import find, points_of

# Hidden attributes that hold no work: the topology, which has its checksum, and what is selected or out of sight.
_NO_WORK = (".corner_", ".edge_verts", ".select_", ".uv_select_", ".vs.", ".es.", ".hide_", REST)


def stamp(thing: bpy.types.Object, groups: np.ndarray) -> None:
    """It counts as untouched from here on. Each vertex is wholly in one of the `groups` (V,), or in none at -1."""
    weights = zlib.crc32((groups + 1).astype(np.float32).data)
    thing.data.sketchlift_fingerprint = f"{of_attributes(thing.data)} {weights} {of_group_names(thing)}"


def restamp(uid: int, as_made: bool = True) -> Routine[None]:
    """Its weights count as untouched from here on, whatever they are, and so does the rest of it if it is `as_made`."""
    weights = yield from of_weights(uid)
    stamp_with(find(uid), weights, as_made)


def stamp_with(thing: bpy.types.Object, weights: int, as_made: bool) -> None:
    """As `restamp`, given the checksum of its `weights`."""
    surface = of_attributes(thing.data) if as_made else "-"
    thing.data.sketchlift_fingerprint = f"{surface} {weights} {of_group_names(thing)}"


def restamp_surface(thing: bpy.types.Object) -> None:
    """Its attributes count as untouched from here on. Its weights count as they did."""
    thing.data.sketchlift_fingerprint = (
        f"{of_attributes(thing.data)} {thing.data.sketchlift_fingerprint.partition(' ')[2]}"
    )


def protect(thing: bpy.types.Object) -> None:
    """From now on it counts as the artist's own work."""
    thing.data.sketchlift_fingerprint = ""


def untouched(uid: int, with_points: bool = True) -> Routine[bool]:
    """Whether a result, and perhaps the points that it came from too, are still as they were made."""
    mesh = find(uid)
    if with_points and mesh.sketchlift.reshaped:
        return False
    uids = [thing.session_uid for thing in (mesh, with_points and points_of(mesh)) if thing]
    for each in uids:
        if not (is_as_made(find(each)) and (yield from weights_are_as_made(each))):
            return False
    return all(is_as_made(find(each)) for each in uids)


def is_as_made(thing: bpy.types.Object) -> bool:
    """Whether nothing but its weights can have been changed. A mode other than Object may hold changes yet to come."""
    mesh = thing.data
    sculpted = any(modifier.type == "MULTIRES" and modifier.total_levels for modifier in thing.modifiers)
    if sculpted or thing.mode != "OBJECT" or mesh.shape_keys or not mesh.is_editable or _is_marked(mesh):
        return False
    if materials.is_painted(thing):
        return False
    return mesh.sketchlift_fingerprint.split()[::2] == [str(of_attributes(mesh)), str(of_group_names(thing))]


def is_bare(thing: bpy.types.Object) -> bool:
    """Whether the object holds nothing of the artist's besides its mesh, so that no work goes if it is removed."""
    renamed = len({re.sub(r"\.\d+$", "", block.name) for block in (thing, thing.data)}) > 1
    dressed = any(slot.material and not materials.is_as_made(slot.material) for slot in thing.material_slots)
    rigged = thing.modifiers or thing.constraints or thing.animation_data or thing.parent
    users = bpy.data.user_map(subset=[thing], value_types={"OBJECT", "NODETREE", "MATERIAL", "CAMERA"})[thing]
    in_use = users - {points_of(thing)} or len(thing.users_collection) > 1
    return not (renamed or dressed or rigged or in_use or thing.asset_data)


def of_group_names(thing: bpy.types.Object) -> int:
    return zlib.crc32(repr(thing.vertex_groups.keys()).encode())


def weights_are_as_made(uid: int) -> Routine[bool]:
    weights = yield from of_weights(uid)
    return find(uid).data.sketchlift_fingerprint.split()[1:2] == [str(weights)]


def of_weights(uid: int) -> Routine[int]:
    sums = yield from each_vertex(uid, lambda groups: sum([(g.group + 1) * g.weight for g in groups]))
    return zlib.crc32(sums.data)


def of_attributes(mesh: bpy.types.Mesh) -> int:
    """Of what was written, and of the names of any other attributes. Selection and shading are no edits."""
    names = sorted(name for name in mesh.attributes.keys() if name[0] != "." and name != "sharp_face")  # noqa: SIM118
    found = zlib.crc32(repr((names, len(mesh.edges))).encode())
    for name in ("position", ".corner_vert", NORMALS, COLOURS, UVS, SHARP):
        found = zlib.crc32(read_or(mesh, name, np.zeros(0)).data, found)
    return found


def _is_marked(mesh: bpy.types.Mesh) -> bool:
    """Whether it has what no checksum covers: seams, pins, a mask, face sets, its own normals, or some flat faces."""
    names = [name for name in mesh.attributes.keys() if name[0] == "." or name == "sharp_face"]  # noqa: SIM118
    marks = (read(mesh, name) for name in names if not name.startswith(_NO_WORK))
    return mesh.has_custom_normals or any(values is not None and (values != values[:1]).any() for values in marks)
