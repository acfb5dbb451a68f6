"""Finding what belongs to a drawing. Each object points to its source, so names do not matter."""

from itertools import chain

import bpy

from ..link import errors
from ..versions import annotations


def find(uid: int) -> bpy.types.ID:
    """The object, image or annotations with this session_uid."""
    for block in chain(bpy.context.scene.objects, bpy.data.images, annotations()):
        if block.session_uid == uid:
            return block
    raise errors.InputError("What was being worked on has been deleted or is in another scene, so nothing was made.")


def is_present(thing: bpy.types.Object) -> bool:
    """A deleted object stays in the file while another points to it."""
    return bpy.context.scene in thing.users_scene


def made_from(source: bpy.types.ID, role: str) -> list[bpy.types.Object]:
    """The latest first. A copy has its original's serial, and comes after it."""
    things = [thing for thing in bpy.context.scene.objects if thing.is_editable and thing.type != "EMPTY"]
    linked = [thing for thing in things if thing.sketchlift.source == source and thing.sketchlift.role == role]
    return sorted(linked, key=lambda thing: (-thing.sketchlift.serial, thing.session_uid))


def side_of(source: bpy.types.ID) -> bpy.types.Object | None:
    return next((side for side in made_from(source, "SIDE") if side.type == "GREASEPENCIL"), None)


def mesh_of(source: bpy.types.ID, layer: str) -> bpy.types.Object | None:
    """The mesh to make again. A layer that has none takes that of a layer which has gone, since it was renamed."""
    meshes = [mesh for mesh in made_from(source, "MESH") if mesh.type == "MESH"]
    found = [mesh for mesh in meshes if mesh.sketchlift.layer == layer]
    if layer and not found and isinstance(source, bpy.types.Object):
        found = [mesh for mesh in meshes if mesh.sketchlift.layer and mesh.sketchlift.layer not in source.data.layers]
    return next(iter(found), None)


def points_of(mesh: bpy.types.Object) -> bpy.types.Object | None:
    return next((child for child in mesh.children if child.sketchlift.role == "POINTS" and is_present(child)), None)


def add_linked(name: str, block: bpy.types.ID, role: str, source: bpy.types.ID | None) -> bpy.types.Object:
    """A new object, in the active collection if that can be seen and edited."""
    thing, active = bpy.data.objects.new(name, block), bpy.context.view_layer.active_layer_collection
    if source:
        link_to(thing, role, source)
    else:
        thing.sketchlift.role = role
    usable = active.is_visible and active.collection.is_editable
    (active.collection if usable else bpy.context.scene.collection).objects.link(thing)
    return thing


def link_to(thing: bpy.types.Object, role: str, source: bpy.types.ID) -> None:
    serial = 1 + max((other.sketchlift.serial for other in made_from(source, role)), default=0)
    thing.sketchlift.role, thing.sketchlift.source, thing.sketchlift.serial = role, source, serial


def remove(mesh: bpy.types.Object) -> None:
    """With its points, and their data if nothing else uses it."""
    for thing in filter(None, [points_of(mesh), mesh]):
        block = thing.data
        bpy.data.objects.remove(thing)
        if not block.users:
            bpy.data.meshes.remove(block)
