"""Making an edit, making edits again on a new mesh, and switching them. A routine returns words for the panel."""

from collections.abc import Callable
from dataclasses import dataclass

import bmesh
import bpy

from ..link import errors
from ..reading.edit_strokes import Gesture, mark_used, use_up
from ..reading.sources import is_pencil
from ..scene import edits, history
from ..scene.history import Step
from ..scene.links import find, originals
from ..scene.patching import Patchwork
from ..status import status
from ..steps import Pause, Routine, unbroken
from .asking import ask
from .rigging import bind_new

_DONE = {"add": "Added {}", "cut": "Cut", "reshape": "Reshaped"}


@dataclass(frozen=True)
class _Standing:
    """Whether a mesh's surface and its weights hold none of the artist's work, and whether it is as an edit left it."""

    as_made: bool
    weights_as_made: bool
    switchable: bool


def edit(gesture: Gesture, mode: str) -> Routine[str]:
    uid = gesture.mesh
    step = history.new_step(_editable(uid), mode, gesture.drawing, gesture.view)
    standing = yield from _standing(uid)

    def commit(thing: bpy.types.Object) -> None:
        if not standing.switchable:
            history.set_unedited(thing)
        history.store(thing, step)
        use_up(find(gesture.pen), gesture.marks, thing)

    yield from _apply(uid, _present, [step], standing, commit, strict=True)
    return f"{_DONE[mode].format(step.name)}: {len(find(uid).data.polygons):,} faces."


def catch_up(source: int | None = None) -> Routine[str]:
    """Each mesh that has been made again gets its edits and its weights. Returns what went wrong.

    The strokes of the `source` now count as part of its meshes.
    """
    if source and is_pencil(drawing := find(source)):
        mark_used(drawing)
    meshes = [thing for thing in originals() & set(bpy.context.scene.objects) if thing.sketchlift.role == "MESH"]
    uids, notes = [thing.session_uid for thing in meshes if thing.sketchlift_editing.pending and thing.is_editable], ""
    for uid in uids:
        notes += yield from unbroken(_catch_up(uid))
    notes += yield from bind_new()
    for uid in uids:  # Binding has put the mesh into the pose that these were drawn on.
        if steps := _steps(find(uid), at_rest=True):
            standing = yield from _standing(uid)
            notes += yield from unbroken(_apply(uid, _present, steps, standing))
            find(uid).sketchlift_editing.fingerprint = ""
    return notes


def switch(uid: int, serial: int, remove: bool, make_again: Callable[[bpy.types.ID], Routine[str]]) -> Routine[str]:
    """An edit is turned on or off, or removed. A mesh that cannot go back is made again from its drawing."""
    standing = yield from _standing(_editable(uid).session_uid)
    thing = find(uid)
    stored, baked = history.edits_of(thing), thing.sketchlift_editing.baked
    (name, was_on), *_ = [(each.name, each.enabled) for each in stored if each.serial == serial]

    def commit(thing: bpy.types.Object) -> None:
        listed = history.holder_of(thing).sketchlift_edits
        index = [each.serial for each in listed].index(serial)
        listed[index].enabled = not was_on
        if remove:
            listed.remove(index)

    done = f"{name} is {'removed' if remove else 'off' if was_on else 'on'}."
    if remove and not was_on:
        commit(thing)
        return done
    if standing.switchable and serial > baked:
        wanted = [each for each in stored if each.serial > baked and each.enabled != (each.serial == serial)]
        steps = [history.step_of(thing, each) for each in wanted]
        return done + (yield from _apply(uid, _unedited, steps, standing, commit, without=name * was_on))
    if (holder := history.holder_of(thing)) == thing:
        raise errors.InputError("The mesh has been changed since that edit, and going back would lose those changes.")
    commit(thing)
    thing.sketchlift.digest = ""  # Or it would be kept, as a subject that has not changed.
    return f"{done} {(yield from make_again(holder))}"


def _steps(thing: bpy.types.Object, at_rest: bool) -> list[Step]:
    stored = [each for each in history.edits_of(thing) if each.enabled and each.at_rest == at_rest]
    return [history.step_of(thing, each) for each in stored]


def _present(thing: bpy.types.Object) -> bpy.types.Mesh:
    return thing.data


def _unedited(thing: bpy.types.Object) -> bpy.types.Mesh:
    return thing.sketchlift_editing.unedited


def _editable(uid: int) -> bpy.types.Object:
    thing = find(uid)
    if not (thing.is_editable and thing.data.is_editable):
        raise errors.InputError(f"{thing.name} is linked from another file, so make it local first.")
    if any(modifier.type == "MULTIRES" and modifier.total_levels for modifier in thing.modifiers):
        raise errors.InputError(f"An edit would lose what is sculpted in {thing.name}'s Multires, so apply that first.")
    if thing.mode != "OBJECT" or bpy.context.mode.startswith("EDIT"):  # Their undo would not cover the edit.
        bpy.ops.object.mode_set(mode="OBJECT")
    return thing


def _standing(uid: int) -> Routine[_Standing]:
    thing = find(uid)
    as_made = history.holder_of(thing) != thing and edits.is_as_made(thing)
    yield None
    state = (thing := find(uid)).sketchlift_editing
    shape, _, left = state.fingerprint.partition(" ")
    switchable, made = bool(state.unedited) and shape == history.shape_of(thing), thing.data.sketchlift_fingerprint
    weights = str((yield from edits.of_weights(uid))) if made or switchable else ""
    return _Standing(as_made, made.split()[1:2] == [weights], switchable and weights == left)


def _catch_up(uid: int) -> Routine[str]:
    thing = find(uid)
    state, steps = thing.sketchlift_editing, _steps(thing, at_rest=False)
    state.fingerprint, state.pending = "", False
    if not history.edits_of(thing):
        return ""
    if state.unedited and state.unedited.users == 1 and not state.unedited.shape_keys:
        # Live adds no undo step for this, so no data-block may come or go.
        (copy := bmesh.new()).from_mesh(thing.data)
        copy.to_mesh(state.unedited)
    else:
        history.set_unedited(thing)
    state.baked = 0
    yield None
    return (yield from _apply(uid, _present, steps, (yield from _standing(uid))))


def _apply(
    uid: int,
    start: Callable[[bpy.types.Object], bpy.types.Mesh],
    steps: list[Step],
    standing: _Standing,
    commit: Callable[[bpy.types.Object], None] = lambda thing: None,
    strict: bool = False,
    without: str = "",
) -> Routine[str]:
    """The scene changes only at the end, and `commit` is called just before. Unless `strict`, a step may fail.

    `without` names a vertex group that is no longer needed.
    """
    before, notes = history.shape_of(find(uid)), ""
    yield None
    work = Patchwork(thing := find(uid), start(thing))
    for number, step in enumerate(steps):
        status.say(f"{step.name}…", (number + 0.5) / len(steps))
        try:
            answer = yield from ask(step.request((yield from work.mesh())))
        except errors.SketchliftError as error:
            if strict:
                raise
            notes += f" {step.name} could not be made again. {error}"
        else:
            yield from work.take(answer, step.name * (step.options["mode"] == "add"))
    yield Pause.COMMITTING
    if (thing := find(uid)).mode != "OBJECT" or history.shape_of(thing) != before:
        raise errors.InputError(f"{thing.name} was changed in the meantime, so it was left as it is.")
    commit(thing)
    work.put(thing)
    if without in thing.vertex_groups:
        thing.vertex_groups.remove(thing.vertex_groups[without])
    yield None
    shape = history.shape_of(find(uid))
    weights = yield from edits.of_weights(uid)
    if history.shape_of(thing := find(uid)) == shape:
        thing.sketchlift_editing.fingerprint = f"{shape} {weights}"
        if standing.weights_as_made:
            edits.stamp_with(thing, weights, standing.as_made)
    return notes
