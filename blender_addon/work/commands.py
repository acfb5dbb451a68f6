"""What each button does. A routine returns the sentence for the panel."""

import random
from dataclasses import replace

import bpy
import numpy as np
from mathutils import Matrix

from ..arrays import bounds, shifted
from ..link import colours, data, errors
from ..reading.capture import Capture, capture
from ..reading.page import View
from ..scene import memories, meshes, results, slots
from ..scene.links import add_linked, find, mesh_of
from ..scene.results import Built
from ..steps import Pause, Routine
from . import subjects
from .asking import ask
from .building import Recipe, build, geometry_of, made, reporter
from .editing import catch_up
from .stacking import stacked

_BESIDE = " The last mesh holds your changes, so this one is beside it."
_NO_QUADS = " Quads would have broken the mesh, so it has triangles: try more faces."


def generate(source: bpy.types.ID, view: View | None) -> Routine[str]:
    recipe = Recipe.of(bpy.context.scene.sketchlift)
    captures = yield from capture(source, view)
    message, _ = yield from make(captures, recipe, leave_edit_mode=True)
    return message


def make(
    captures: list[Capture], recipe: Recipe, leave_edit_mode: bool, settled: Recipe | None = None
) -> Routine[tuple[str, bool]]:
    """With whether data-blocks came or went. A layer or a subject that cannot be built does not stop the others.

    Of several subjects, those that have not changed since they were made by this or the `settled` recipe are kept.
    """
    whole, every, left_out = captures[0], captures, 0
    if not (whole.layer or whole.selection):
        options = replace(recipe.options, subjects=recipe.options.subjects.replace("auto", "one"))
        is_one = whole.others or options.turnaround
        page = yield from subjects.read(whole, options if is_one else recipe.options, reporter(0, 1))
        every, left_out = subjects.separated(page, recipe), int((page.contents.owners < 0).sum())
        captures = subjects.changed(every, settled or recipe) if len(every) > 1 else every
    can_add = leave_edit_mode or not bpy.context.mode.startswith("EDIT")  # There, undo would not cover new objects.
    if not can_add:
        captures = [each for each in captures if not each.slot or each.slot.number in slots.filled(find(whole.source))]
    done, problems = [], ""
    for number, each in enumerate(captures):
        try:
            last = mesh_of(find(each.source), each.layer, each.selection, each.slot.number if each.slot else None)
            each = replace(each, previous=memories.recalled(last, each) if recipe.options.remember else None)
            done.append((yield from build(each, recipe, reporter(number, len(captures)))))
        except errors.InputError as error:
            if not done and number == len(captures) - 1:
                raise
            problems += f" {each.layer or each.name}: {error}"
    meshes_made = yield from stacked([built for built, _ in done])
    yield from commit(leave_edit_mode)
    outcomes, blocks = set(), _blocks()
    if every[0].slot and can_add:
        yield from results.clear_slots(whole.source, {each.slot.number for each in every if each.slot})
    for built in meshes_made:
        outcomes.add((yield from results.deliver(built)))
        yield None
    problems += yield from catch_up(whole.source)
    faces, kept = sum(len(built.mesh.sizes) for built, _ in done), len(every) - len(captures)
    summary = f"Read as {done[0][1]}" if len(done) == len(captures) == 1 else f"{len(done)} meshes"
    notes = f" {kept} had not changed." * bool(kept) + f" Left out {left_out} more, shown under Drawing." * bool(
        left_out
    )
    notes += _BESIDE * ("beside" in outcomes) + _notes(whole, [built for built, _ in done], recipe) + problems
    return f"{summary}: {faces:,} faces.{notes}", bool(outcomes - {"replaced"}) or blocks != _blocks()


def _blocks() -> set[int]:
    return {block.session_uid for block in (*bpy.data.objects, *bpy.data.images, *bpy.data.materials)}


def _notes(drawn: Capture, done: list[Built], recipe: Recipe) -> str:
    """What was not done as the artist asked."""
    count = drawn.left_out
    edge_on = (
        f" Left out {count} stroke{'s' * (count > 1)} drawn with the page edge-on: face the page, or use Side Sketch."
    )
    return edge_on * bool(count) + _NO_QUADS * any(recipe.lacks_quads(built.mesh) for built in done)


def variations(source: bpy.types.ID, view: View | None) -> Routine[str]:
    settings = bpy.context.scene.sketchlift
    recipe, count, boldness = Recipe.of(settings), settings.variations, settings.boldness
    (main,) = yield from capture(source, view, whole=True)
    request = data.Request("vary", main.drawing, None, recipe.options, count, boldness, random.getrandbits(32))
    done = []
    for number, drawing in enumerate((yield from ask(request, reporter(0, count))).each):
        if isinstance(main.drawing, data.Strokes):
            drawing = drawing.painted_as(main.drawing)
        done.append((yield from build(replace(main, drawing=drawing), recipe, reporter(number, count)))[0])
    yield from commit()
    yield from results.clear_variations(main.source, main.selection)
    for built in done:
        yield Pause.BRACING
        yield from results.add(built, "VARIATION", "Variation", beside=True)
    return "Select the variation that you like, and press Keep." + _notes(main, done, recipe)


def keep(variation: bpy.types.Object) -> Routine[str]:
    uid = variation.session_uid
    yield from commit()
    yield from results.keep(uid)
    return "Kept. Sketch→Mesh will not overwrite it." + (yield from catch_up())


def rebuild(points: bpy.types.Object) -> Routine[str]:
    recipe, uid = Recipe.of(bpy.context.scene.sketchlift), points.session_uid
    _leave_edit_mode()
    yield None
    bpy.context.view_layer.update()
    points = find(uid)
    holder = points.parent or points
    to_holder = np.array(holder.matrix_world.inverted_safe() @ points.matrix_world)
    cloud = yield from meshes.cloud_in(points)
    yield None
    cloud = cloud.moved(to_holder)
    yield None
    assert cloud.normals is not None
    painted = None if cloud.colours is None else colours.to_srgb(cloud.colours[:, :3])
    request = data.Request("rebuild", data.PointCloud(cloud.vertices, cloud.normals, painted), options=recipe.options)
    answer = yield from made(request, recipe, reporter(0, 1))
    mesh = yield from geometry_of(answer, cloud.part_names, cloud.parts[answer.nearest], recipe)
    yield from commit()
    beside = yield from results.deliver_rebuilt(uid, mesh, recipe.smooth)
    notes = _BESIDE * beside + _NO_QUADS * recipe.lacks_quads(mesh) + (yield from catch_up())
    return f"Rebuilt: {len(mesh.sizes):,} faces.{notes}"


def split(whole: bpy.types.Object) -> Routine[str]:
    uid, smooth = whole.session_uid, bpy.context.scene.sketchlift.smooth
    _leave_edit_mode()
    mesh = yield from meshes.mesh_in(uid)
    face_parts, pieces = mesh.face_parts(), {}
    for part in np.unique(face_parts):
        yield None
        pieces[mesh.part_names[part] if part >= 0 else "rest"] = mesh.piece(face_parts == part)
    if len(pieces) < 2:
        raise errors.InputError("This mesh is all one part. Give it vertex groups, or set Subject and make it again.")
    yield from commit()
    for part, piece in pieces.items():
        yield None
        whole, middle = find(uid), bounds(piece.vertices).mean(0)
        name = f"{whole.name} {part}"
        thing = add_linked(name, bpy.data.meshes.new(name), "NONE", None)
        thing.matrix_world = whole.matrix_world @ Matrix.Translation(middle)
        for material in whole.data.materials:
            thing.data.materials.append(material)
        yield from meshes.put(thing, piece.moved(shifted(-middle)), smooth)
    find(uid).hide_set(True)
    find(uid).hide_render = True
    return f"Split into {', '.join(pieces)}. The whole mesh is hidden."


def commit(leave_edit_mode: bool = True) -> Routine[None]:
    yield Pause.COMMITTING
    if leave_edit_mode:
        _leave_edit_mode()


def _leave_edit_mode() -> None:
    """An edit mode's undo holds only the edited data, and would leave new objects behind."""
    if bpy.context.mode.startswith("EDIT"):
        bpy.ops.object.mode_set(mode="OBJECT")
