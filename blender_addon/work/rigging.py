"""What Rig, Rest Pose and Draw Pose do, and binding a mesh that has been made again."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import bpy
import numpy as np

from ..arrays import FRONT, moved, placed, read_or, write
from ..link import data, errors
from ..link import skeleton as bones
from ..reading.page import View
from ..scene import armatures, edits, weights
from ..scene.history import edits_of
from ..scene.layout import SHARP, each_vertex
from ..scene.links import find, originals
from ..scene.meshes import mesh_in, parts_in, put
from ..steps import Pause, Routine, unbroken
from .asking import ask
from .building import reporter

_VERTICES_PER_STEP = 10_000


def rig(mesh: bpy.types.Object) -> Routine[str]:
    uid = mesh.session_uid
    if mesh.mode != "OBJECT" or bpy.context.mode.startswith("EDIT"):
        bpy.ops.object.mode_set(mode="OBJECT")
    kept = yield from _bind(uid)
    count = len(weights.bone_groups(find(uid)))
    return f"Bound to your {count} bones." if kept else f"Rigged with {count} bone{'s' * (count > 1)}."


def bind_new() -> Routine[str]:
    """Each result that has a new surface under an armature of ours. Returns what went wrong."""
    meshes = originals() & set(bpy.context.scene.objects)
    try:
        for uid in [each.session_uid for each in meshes if weights.awaits_binding(each)]:
            yield from unbroken(_bind(uid))
    except errors.SketchliftError as error:
        return f" It could not be bound to its armature. {error}"
    return ""


def rest_pose(mesh: bpy.types.Object) -> Routine[str]:
    uid, was_rigged = mesh.session_uid, bool(weights.bone_groups(mesh))
    if mesh.data.shape_keys:
        raise errors.InputError("This mesh has shape keys, which would not follow it into another rest pose.")
    if not was_rigged:
        yield from rig(mesh)
    elif bpy.context.mode.startswith("EDIT"):
        bpy.ops.object.mode_set(mode="OBJECT")
    resting = _rest(uid)
    if not (yield from resting if was_rigged else unbroken(resting)):
        return "Only people and four-legged animals have a standard rest pose, so this one rests as it was drawn."
    return "It now rests in the standard pose."


def pose(mesh: bpy.types.Object, stroke: np.ndarray, view: View) -> Routine[str]:
    """The (N, 3) `stroke` is in the world, at any depth."""
    armature = armatures.armature_of(mesh)
    assert armature
    if bpy.context.mode.startswith("EDIT"):
        bpy.ops.object.mode_set(mode="OBJECT")
    armature.data.pose_position = "POSE"
    bpy.context.view_layer.update()
    uid, before = armature.session_uid, armatures.skeleton_in(armature, posed=True, deforming=True)
    to_world = np.array(armature.matrix_world)
    to_page = np.linalg.inv(placed(view.to_world[:3, :3], moved(before.heads, to_world).mean(0)))
    points, eye = moved(stroke, to_page), None
    if view.perspective:
        eye = moved(view.to_world[None, :3, 3], to_page)[0]
        if eye[2] <= max(0, points[:, 2].max()):
            raise errors.InputError("The rig or the stroke is behind the view, so zoom out and draw it again.")
        points = eye + (points - eye) * (eye[2] / (eye[2] - points[:, 2:]))
    strokes = data.Strokes(
        points[:, :2] * [1, -1], np.array([len(points)]), eye=None if eye is None else eye * [1, -1, 1]
    )
    after = yield from ask(data.Request("pose", strokes, skeleton=before.moved(_by(to_page @ to_world))))
    yield Pause.COMMITTING
    turned = armatures.turn(find(uid), before, after.moved(_by(np.linalg.inv(to_page @ to_world))))
    return f"Bent {', '.join(turned)}." if turned else "That limb already lies along the stroke."


def _bind(uid: int) -> Routine[bool]:
    """Bones that are as they were made are fitted anew. Returns whether they were kept as they are."""
    was_untouched = yield from edits.untouched(uid, with_points=False)
    figure = yield from _figure(uid)
    # Only a result that is all triangles, and holds no work, may have its limbs parted.
    may_part = was_untouched and len(figure.faces) == len(find(uid).data.polygons) and not edits_of(find(uid))
    figure = replace(figure, keep_faces=not may_part)
    thing, given = find(uid), None
    armature, to_upright, is_new = armatures.armature_of(thing), _to_upright(thing), not thing.sketchlift.bound
    at_rest = bool(armature and armature.sketchlift.at_rest)
    if armature and not (
        armatures.is_as_made(armature) and armatures.can_be_edited(armature) and (is_new or not at_rest)
    ):
        given = armatures.skeleton_in(armature, deforming=True).moved(_by(to_upright @ _from_armature(thing)))
    category = bpy.context.scene.sketchlift.category
    category = category if category != "auto" else thing.sketchlift.category or category
    options, surface = data.Options(category=category, rest_pose=at_rest and is_new), edits.of_attributes(thing.data)
    rigged = yield from ask(data.Request("rig", figure, options=options, skeleton=given), reporter(0, 1))
    old = weights.bone_groups(find(uid), rigged.rig.skeleton.names)
    if old and not was_untouched and not (yield from edits.weights_are_as_made(uid)):
        is_weighted = yield from each_vertex(uid, lambda groups: any(group.group in old for group in groups))
        if is_weighted.any():
            raise errors.InputError("These weights hold your changes. To bind afresh, delete the bones' vertex groups.")

    yield Pause.COMMITTING
    if edits.of_attributes((thing := find(uid)).data) != surface or thing.mode == "EDIT":
        raise errors.InputError("The mesh was changed while it was being rigged, so press Rig again.")
    if thing.data.users - thing.data.use_fake_user > 1:  # Groups belong to the data, which a linked duplicate keeps.
        thing.data = thing.data.copy()
    if rigged.faces is not None:
        yield from _put_faces(uid, rigged)
        thing, old = find(uid), set()
    if not armatures.armature_of(thing):
        armatures.add_armature(thing)
    to_own = np.linalg.inv(to_upright)
    if rigged.vertices is not None:
        _reshape(thing, data.transformed(rigged.vertices, to_own))
    if not given:
        yield None
        thing = find(uid)
        to_bones = np.linalg.inv(_from_armature(thing)) @ to_own
        armatures.fit(armatures.armature_of(thing), rigged.rig.skeleton.moved(_by(to_bones)))
    yield from weights.put_weights(uid, rigged.rig, old)
    yield from edits.restamp(uid, was_untouched)
    return given is not None


def _rest(uid: int) -> Routine[bool]:
    """By the bones and weights that it has. Returns whether its kind has a rest pose."""
    thing = find(uid)
    armature = armatures.armature_of(thing)
    assert armature
    if not armatures.can_be_edited(armature):
        raise errors.InputError("The armature is hidden, or other objects use it too, so its rest pose stays.")
    from_armature, to_upright = _from_armature(thing), _to_upright(thing)
    before = armatures.skeleton_in(armature).moved(_by(from_armature))
    if not {"upper_arm.L", "front_thigh.L"} & set(before.names):
        return False
    nothing, options = data.Strokes.from_lists([]), data.Options(rest_pose=True)
    rest = yield from ask(data.Request("pose", nothing, options=options, skeleton=before.moved(_by(to_upright))))
    yield Pause.COMMITTING
    rest = rest.moved(_by(np.linalg.inv(to_upright)))
    bound = yield from weights.rig_in(uid, before)
    vertices = read_or(find(uid).data, "position", np.zeros((0, 3)))
    for start in range(0, len(vertices), _VERTICES_PER_STEP):
        some = slice(start, start + _VERTICES_PER_STEP)
        vertices[some] = replace(bound, bones=bound.bones[some], weights=bound.weights[some]).deformed(
            vertices[some], rest
        )
        yield None
    was_as_made = edits.is_as_made(thing := find(uid))
    if thing.data.users - thing.data.use_fake_user > 1:
        thing.data = thing.data.copy()
    _reshape(thing, vertices)
    if was_as_made:
        edits.restamp_surface(thing)
    armatures.rest_in(armatures.armature_of(thing), rest.moved(_by(np.linalg.inv(from_armature))))
    return True


def _figure(uid: int) -> Routine[bones.Figure]:
    """The mesh as it is in the scene, without its modifiers."""
    names, parts = yield from parts_in(uid)
    thing = find(uid)
    mesh = thing.data
    loops, polygons = np.empty((len(mesh.loop_triangles), 3), np.uint32), np.empty(len(mesh.loop_triangles), np.int32)
    mesh.loop_triangles.foreach_get("loops", loops.ravel())
    faces = read_or(mesh, ".corner_vert", np.zeros(0, np.int32))[loops]
    mesh.loop_triangle_polygons.foreach_get("value", polygons)
    vertices = data.transformed(read_or(mesh, "position", np.zeros((0, 3))), _to_upright(thing))
    return bones.Figure(vertices, faces, names, parts, polygons if SHARP in mesh.attributes else None)


def _put_faces(uid: int, rigged: bones.Rigged) -> Routine[None]:
    """The mesh keeps its vertices, its parts, its colours and its materials."""
    assert rigged.faces is not None
    mesh = yield from mesh_in(uid)
    uvs = None if mesh.uvs is None else mesh.uvs.reshape(-1, 3, 2)[rigged.sources].reshape(-1, 2)
    sizes, thing = np.full(len(rigged.faces), 3, np.int32), find(uid)
    mesh = replace(mesh, corners=rigged.faces.ravel(), sizes=sizes, uvs=uvs, textures=None)
    yield from put(thing, mesh, thing.data.polygons[0].use_smooth)


def _to_upright(thing: bpy.types.Object) -> np.ndarray:
    """A mesh that does not know how it stands is taken to stand as is usual in Blender: up z, and facing -y."""
    known = np.reshape(thing.sketchlift.to_upright, (4, 4))
    matrix = known if known.any() else placed(FRONT.T, np.zeros(3)) @ np.array(thing.matrix_world)
    return np.diag([np.sign(np.linalg.det(matrix)) or 1, 1, 1, 1]) @ matrix


def _from_armature(thing: bpy.types.Object) -> np.ndarray:
    bpy.context.view_layer.update()
    return np.array(thing.matrix_world.inverted_safe() @ armatures.armature_of(thing).matrix_world)  # type: ignore[union-attr]


def _reshape(thing: bpy.types.Object, vertices: np.ndarray) -> None:
    write(thing.data, "position", "FLOAT_VECTOR", vertices)
    thing.data.update()


def _by(matrix: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    return partial(data.transformed, matrix=matrix)
