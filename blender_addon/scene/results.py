"""Putting results in the scene: over the last one if that is untouched, and otherwise beside it."""

from dataclasses import dataclass, replace

import bpy
import numpy as np
from mathutils import Matrix

from ..arrays import bounds, moved, shifted
from ..link import errors
from ..reading.capture import Capture
from ..steps import Routine
from . import armatures, materials, memories, meshes, selections, slots
from .edits import is_as_made, is_bare, protect, untouched
from .geometry import Geometry
from .links import (
    add_linked,
    find,
    is_present,
    link_to,
    linked_to,
    made_for,
    made_from,
    mesh_of,
    originals,
    points_of,
    remove,
)

_GAP = 0.15  # Between things in a row, as a share of their width.


@dataclass(frozen=True)
class Built:
    """A mesh and its cloud in the world as it was at the `capture`; or, if `upright`, standing on the origin."""

    capture: Capture
    mesh: Geometry
    cloud: Geometry
    upright: bool
    smooth: bool
    standing: np.ndarray  # (4, 4) from the source's own space to the upright frame.
    memory: bytes | None


def deliver(built: Built) -> Routine[str]:
    """Returns "new", "replaced", or "beside" if the last result had been edited."""
    built = replace(built, mesh=(yield from built.mesh.with_edges()))
    source, slot = find(built.capture.source), built.capture.slot
    last = mesh_of(source, built.capture.layer, built.capture.selection, slot.number if slot else None)
    uid = last and last.session_uid
    if not (uid and (yield from untouched(uid))):
        new = yield from add(
            built, "MESH", "Mesh", beside=bool(uid or (built.upright and slot and slots.filled(source)))
        )
        if uid and armatures.is_ours(armature := armatures.armature_of(find(uid))):
            armatures.add_armature(find(new), like=armature)
        return "beside" if uid else "new"
    if (last := find(uid)).sketchlift.upright != built.upright:
        _place(last, built)
    yield from _fill(last, built)
    return "replaced"


def deliver_rebuilt(points_uid: int, mesh: Geometry, smooth: bool) -> Routine[bool]:
    """Into the cloud's own mesh; or, if that was edited, into one beside it that is linked to the cloud.

    Returns whether it went beside.
    """
    mesh = yield from mesh.with_edges()
    points = find(points_uid)
    last = next(iter(made_from(points, "MESH")), points.parent)
    uid = last in originals() and last.type == "MESH" and is_present(last) and last.session_uid
    reshaped = not (is_as_made(points) and points in originals())
    if uid and (yield from untouched(uid, with_points=False)):
        find(uid).sketchlift.reshaped = reshaped
        yield from meshes.put(find(uid), mesh, smooth)
        return False
    points = find(points_uid)
    last, name = next(iter(made_from(points, "MESH")), points.parent), f"{points.name} Mesh"
    beside = bool(last and is_present(last))
    place = (last or points).matrix_world @ Matrix.Translation((1.15 * np.ptp(mesh.vertices[:, 0]) * beside, 0, 0))
    thing = add_linked(name, bpy.data.meshes.new(name), "MESH", points)
    thing.matrix_world = place
    yield from meshes.put(thing, mesh, smooth)
    return beside


def add(built: Built, role: str, suffix: str, beside: bool) -> Routine[int]:
    """Returns the new object's session_uid."""
    source, name = find(built.capture.source), f"{built.capture.name} {suffix}"
    thing = add_linked(name, bpy.data.meshes.new(name), role, source)
    _place(thing, built)
    if beside:
        right = np.array([1.0, 0, 0]) if built.upright else built.capture.to_world[:3, 0]
        points = built.mesh.vertices + (np.array(thing.location) if built.upright else 0)
        thing.location = np.array(thing.location) + clear_of(source, points, right)
    thing.sketchlift.home, uid = thing.location, thing.session_uid
    yield from _fill(thing, built)
    return uid


def clear_of(source: bpy.types.ID, points: np.ndarray, way: np.ndarray) -> np.ndarray:
    """The move along `way` that takes (N, 3) points in the world past a source's side sketches and results."""
    bpy.context.view_layer.update()
    way = way / np.linalg.norm(way)
    boxes = [moved(np.array(thing.bound_box), np.array(thing.matrix_world)) for thing in linked_to(source)]
    along = points[:: len(points) // 2000 + 1] @ way
    end = max([along.max(), *((box @ way).max() for box in boxes)])
    return way * (end - along.min() + _GAP * np.ptp(along))


def _place(thing: bpy.types.Object, built: Built) -> None:
    middle = bounds(built.mesh.vertices).mean(0)
    thing.matrix_world = Matrix.Translation(bpy.context.scene.cursor.location if built.upright else middle)
    thing.sketchlift.upright, thing.sketchlift.anchor = built.upright, (shifted(-middle) @ built.capture.base).ravel()


def _fill(thing: bpy.types.Object, built: Built) -> Routine[None]:
    """Wherever the object and its source have been moved to since, the new mesh lies where the old one did."""
    anchor, uid = np.reshape(thing.sketchlift.anchor, (4, 4)), thing.session_uid
    to_own = np.eye(4) if built.upright else anchor @ np.linalg.inv(built.capture.base)
    thing.sketchlift.layer, thing.sketchlift_editing.standing = built.capture.layer, built.standing.ravel()
    selections.store(thing.sketchlift, built.capture.selection)
    memories.store(thing.sketchlift, built.capture, built.memory)
    slots.store(thing.sketchlift, built.capture.slot)
    yield from meshes.put(thing, built.mesh.moved(to_own), built.smooth)
    yield None
    points = built.cloud.moved(to_own)
    yield None

    # Loose vertices, unlike a point cloud object, can be edited in every version.
    thing = find(uid)
    if not (cloud := points_of(thing)):
        name = f"{built.capture.name} Points"
        cloud = add_linked(name, bpy.data.meshes.new(name), "POINTS", None)
        cloud.parent = thing
        bpy.context.view_layer.update()
        cloud.hide_set(True)  # Shown, its dots would cover the mesh.
    yield from meshes.put(cloud, points)


def clear_variations(source: int, selection: selections.Selection | None, but: int | None = None) -> Routine[None]:
    """Those that the artist has changed in any way, or moved, stay."""
    for uid in [thing.session_uid for thing in made_for(find(source), "VARIATION", selection)]:
        if uid != but:
            yield from _discard(uid)


def clear_slots(source: int, wanted: set[int]) -> Routine[None]:
    """The meshes of subjects that have gone, on the same terms."""
    for uid in [thing.session_uid for slot, thing in slots.filled(find(source)).items() if slot not in wanted]:
        yield from _discard(uid)


def _discard(uid: int) -> Routine[None]:
    if (yield from untouched(uid)) and is_bare(thing := find(uid)) and not _was_moved(thing):
        _remove(thing)


def _remove(thing: bpy.types.Object) -> None:
    worn = thing.data.materials[:]
    remove(thing)
    for material in worn:
        materials.discard(material)


def _was_moved(thing: bpy.types.Object) -> bool:
    home = thing.sketchlift.home if thing.sketchlift.is_property_set("home") else thing.location
    return not np.allclose(thing.matrix_basis, Matrix.Translation(home))


def keep(uid: int) -> Routine[None]:
    """A variation takes the place of the drawing's mesh, unless either holds work. It is never overwritten after."""
    chosen = find(uid)
    if not chosen.sketchlift.source:
        raise errors.InputError("This variation's drawing has been deleted, so it is yours to keep as it is.")
    source, selection = chosen.sketchlift.source.session_uid, selections.stored(chosen.sketchlift)
    last = mesh_of(chosen.sketchlift.source, "", selection)
    can_go = chosen in originals() and is_bare(chosen) and (selection or len(slots.filled(find(source))) < 2)
    last_uid = can_go and last and last.sketchlift.upright == chosen.sketchlift.upright and last.session_uid
    last_slot = last.sketchlift.slot if last else 0
    yield from clear_variations(source, selection, but=uid)
    if not (last_uid and (yield from untouched(last_uid)) and (yield from untouched(uid))):
        link_to(chosen := find(uid), "MESH", find(source))
        chosen.sketchlift.slot = last_slot
        protect(chosen)
        return

    chosen, last = find(uid), find(last_uid)
    old, new = (np.reshape(thing.sketchlift.anchor, (4, 4)) for thing in (last, chosen))
    to_own = np.eye(4) if chosen.sketchlift.upright else old @ np.linalg.inv(new)
    mesh = yield from meshes.mesh_in(uid)
    chosen, last = find(uid), find(last_uid)
    yield from meshes.put(last, mesh.moved(to_own), bpy.context.scene.sketchlift.smooth)
    protect(find(last_uid))
    yield None
    given = points_of(find(uid))
    points = (yield from meshes.cloud_in(given)) if given else None
    if points and (cloud := points_of(find(last_uid))):
        yield from meshes.put(cloud, points.moved(to_own))
    _remove(find(uid))
    last = find(last_uid)
    last.select_set(True)
    bpy.context.view_layer.objects.active = last
