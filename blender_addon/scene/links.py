"""Finding what belongs to a drawing. Each object points to its source, so names do not matter.

Duplicating an object copies all that is stored on it, so the scene lists the originals. Any other is the artist's.
"""

from itertools import chain

import bpy

from ..link import errors
from ..versions import annotations
from .selections import Selection, likeness

FORMAT = 1  # Of a link. upgrade.py brings older ones to it.


def find(uid: int) -> bpy.types.ID:
    """The object, image or annotations with this session_uid."""
    for block in chain(bpy.context.scene.objects, bpy.data.images, annotations()):
        if block.session_uid == uid:
            return block
    raise errors.InputError("What was being worked on has been deleted or is in another scene, so nothing was made.")


def is_present(thing: bpy.types.Object) -> bool:
    """A deleted object stays in the file while something points to it."""
    return bpy.context.scene in thing.users_scene


def originals() -> set[bpy.types.Object]:
    """Of all scenes, since an object can be linked from one into another."""
    return {entry.thing for scene in bpy.data.scenes for entry in scene.sketchlift_originals if entry.thing}


def enlist(thing: bpy.types.Object, scene: bpy.types.Scene) -> None:
    if thing not in originals():
        scene.sketchlift_originals.add().thing = thing


def forget_deleted() -> None:
    """The list must not keep in the file what the artist has deleted."""
    for entries in (scene.sketchlift_originals for scene in bpy.data.scenes if scene.is_editable):
        for index, thing in reversed(list(enumerate(entry.thing for entry in entries))):
            if not (thing and thing.users_collection):
                entries.remove(index)
                if thing and not thing.users:
                    _remove_alone(thing)


def _remove_alone(thing: bpy.types.Object) -> None:
    """Its children stay where they are."""
    for child in thing.children:
        place = child.matrix_world.copy()
        child.parent, child.matrix_world = None, place
    bpy.data.objects.remove(thing)


def linked_to(source: bpy.types.ID) -> list[bpy.types.Object]:
    """With the artist's copies."""
    things = [thing for thing in bpy.context.scene.objects if thing.is_editable and thing.type != "EMPTY"]
    return [thing for thing in things if thing.sketchlift.source == source]


def made_from(source: bpy.types.ID, role: str) -> list[bpy.types.Object]:
    """The originals, latest first, but for any that have been converted to another type of object."""
    listed, kind = originals(), "GREASEPENCIL" if role == "SIDE" else "MESH"
    things = [thing for thing in linked_to(source) if thing in listed and thing.type == kind]
    return sorted((thing for thing in things if thing.sketchlift.role == role), key=lambda t: -t.sketchlift.serial)


def made_for(source: bpy.types.ID, role: str, selection: Selection | None) -> list[bpy.types.Object]:
    """Those of the same strokes: the most alike first, and of them the latest."""
    alike = {thing: likeness(thing.sketchlift, selection) for thing in made_from(source, role)}
    return sorted(filter(alike.get, alike), key=lambda thing: -alike[thing])


def side_of(source: bpy.types.ID, selection: Selection | None, name: str) -> bpy.types.Object | None:
    """The sketch of the side with this name: that of the selection, or else of the whole drawing."""
    sketches = made_for(source, "SIDE", selection) + made_for(source, "SIDE", None)
    return next((each for each in sketches if each.sketchlift.shows == name), None)


def mesh_of(
    source: bpy.types.ID, layer: str, selection: Selection | None = None, slot: int | None = None
) -> bpy.types.Object | None:
    """The mesh to make again. A layer that has none takes that of a layer which has gone, since it was renamed."""
    meshes = made_for(source, "MESH", selection)
    found = [mesh for mesh in meshes if mesh.sketchlift.layer == layer and slot in (None, mesh.sketchlift.slot)]
    if layer and not found and isinstance(source, bpy.types.Object):
        found = [mesh for mesh in meshes if mesh.sketchlift.layer and mesh.sketchlift.layer not in source.data.layers]
    return next(iter(found), None)


def clouds_of(mesh: bpy.types.Object) -> list[bpy.types.Object]:
    """With the artist's copies."""
    children = [child for child in mesh.children if child.type == "MESH" and child.sketchlift.role == "POINTS"]
    return list(filter(is_present, children))


def points_of(mesh: bpy.types.Object) -> bpy.types.Object | None:
    return next(filter(originals().__contains__, clouds_of(mesh)), None)


def add_linked(name: str, block: bpy.types.ID, role: str, source: bpy.types.ID | None) -> bpy.types.Object:
    """A new object, in the active collection if that can be seen and edited."""
    forget_deleted()
    thing, active = bpy.data.objects.new(name, block), bpy.context.view_layer.active_layer_collection
    if role != "NONE":
        link_to(thing, role, source)
    usable = active.is_visible and active.collection.is_editable
    (active.collection if usable else bpy.context.scene.collection).objects.link(thing)
    return thing


def link_to(thing: bpy.types.Object, role: str, source: bpy.types.ID | None) -> None:
    serial = 1 + max((other.sketchlift.serial for other in made_from(source, role)), default=0)
    link = thing.sketchlift
    link.role, link.source, link.serial, link.format = role, source, serial, FORMAT
    enlist(thing, bpy.context.scene)


def remove(mesh: bpy.types.Object) -> None:
    """With its points, and their data if nothing else uses it."""
    for thing in filter(None, [points_of(mesh), mesh]):
        block = thing.data
        bpy.data.objects.remove(thing)
        if not block.users:
            bpy.data.meshes.remove(block)
