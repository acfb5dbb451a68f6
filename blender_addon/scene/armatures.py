"""A skeleton into an armature and out of it, and a pose onto it. Matrices are (4, 4), and all is in its own space."""

import contextlib
import zlib
from collections.abc import Iterator
from dataclasses import replace

import bpy
import numpy as np
from mathutils import Matrix

from ..link import skeleton as bones
from .links import add_linked

_TOUCHING = 1e-4  # As a share of a bone's length.


def armature_of(mesh: bpy.types.Object) -> bpy.types.Object | None:
    found = (modifier.object for modifier in mesh.modifiers if modifier.type == "ARMATURE")
    return next((each for each in found if each and each.users_scene), None)


def bound_to(armature: bpy.types.Object) -> list[bpy.types.Object]:
    return [thing for thing in bpy.context.scene.objects if thing.type == "MESH" and armature_of(thing) == armature]


def is_ours(armature: bpy.types.Object | None) -> bool:
    return bool(armature and armature.data.sketchlift_fingerprint)


def is_as_made(armature: bpy.types.Object) -> bool:
    return armature.mode != "EDIT" and armature.data.sketchlift_fingerprint == _fingerprint(armature)


def can_be_edited(armature: bpy.types.Object) -> bool:
    """Bones change only in Edit mode, which takes an object that can be shown. No other mesh may depend on them."""
    with _shown(armature):
        is_alone = armature.data.users - armature.data.use_fake_user == 1 and len(bound_to(armature)) <= 1
        return is_alone and armature.data.is_editable and armature.visible_get()


def add_armature(mesh: bpy.types.Object, like: bpy.types.Object | None = None) -> bpy.types.Object:
    """Between the mesh and its parent. It has no bones, or else those of another with its pose and its actions."""
    name = f"{mesh.name.removesuffix(' Mesh')} Rig"
    if like:
        armature = like.copy()
        armature.data = like.data.copy()
        mesh.users_collection[0].objects.link(armature)
    else:
        armature = add_linked(name, bpy.data.armatures.new(name), "NONE", None)
        armature.show_in_front, armature.sketchlift.source = True, mesh.sketchlift.source
    armature.parent, armature.matrix_parent_inverse = mesh.parent, mesh.matrix_parent_inverse
    armature.matrix_basis = mesh.matrix_basis
    mesh.parent, mesh.matrix_parent_inverse = armature, mesh.matrix_basis.inverted_safe()
    # One whose armature has been deleted is used again.
    modifier = next((each for each in mesh.modifiers if each.type == "ARMATURE" and not each.object), None)
    if not modifier:
        modifier = mesh.modifiers.new("Armature", "ARMATURE")
        mesh.modifiers.move(len(mesh.modifiers) - 1, 0)
    modifier.object = armature
    return armature


def skeleton_in(armature: bpy.types.Object, posed: bool = False, deforming: bool = False) -> bones.Skeleton:
    """A bone that is left out passes its children to its parent."""
    chosen = sorted(
        (b for b in armature.data.bones if b.use_deform or not deforming), key=lambda b: len(b.parent_recursive)
    )
    names = [bone.name for bone in chosen]
    parents = [next((names.index(up.name) for up in bone.parent_recursive if up.name in names), -1) for bone in chosen]
    frames = np.reshape([armature.pose.bones[b.name].matrix if posed else b.matrix_local for b in chosen], (-1, 4, 4))
    heads, spans = frames[:, :3, 3], frames[:, :3, 1] * np.reshape([bone.length for bone in chosen], (-1, 1))
    return bones.Skeleton(tuple(names), np.array(parents, np.int32), heads, heads + spans, frames[:, :3, 2])


def fit(armature: bpy.types.Object, skeleton: bones.Skeleton) -> None:
    """Bones keep their pose and their keys. One that the skeleton lacks stays for their sake, and moves nothing."""
    with _editing(armature) as edited:
        for bone in edited:
            bone.use_connect, bone.use_deform = False, bone.name in skeleton.names
        for name, parent in zip(skeleton.names, skeleton.parents):
            (edited.get(name) or edited.new(name)).parent = edited[skeleton.names[parent]] if parent >= 0 else None
        _place(edited, skeleton)
        for name, parent, head, length in zip(skeleton.names, skeleton.parents, skeleton.heads, skeleton.lengths):
            edited[name].use_connect = bool(
                parent >= 0 and np.linalg.norm(head - skeleton.tails[parent]) < _TOUCHING * length
            )
    armature.data.sketchlift_fingerprint = _fingerprint(armature)


def rest_in(armature: bpy.types.Object, skeleton: bones.Skeleton) -> None:
    """Its own bones in other places become its rest pose, and it takes that pose."""
    was_as_made = is_as_made(armature)
    with _editing(armature) as edited:
        _place(edited, skeleton)
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix()
    armature.sketchlift.at_rest = True
    if was_as_made:
        armature.data.sketchlift_fingerprint = _fingerprint(armature)


def turn(armature: bpy.types.Object, before: bones.Skeleton, after: bones.Skeleton) -> list[str]:
    """From one pose to another. Returns the bones that turned, which get keys if Auto Keying is on."""
    old, new = (_relative(replace(each, parents=before.parents)) for each in (before, after))
    turned = []
    for name, change in zip(before.names, old.transpose(0, 2, 1) @ new):
        if not np.allclose(change, np.eye(3), atol=1e-4):
            bone = armature.pose.bones[name]
            place, rotation, scale = bone.matrix_basis.decompose()
            bone.matrix_basis = Matrix.LocRotScale(place, rotation @ Matrix(change.tolist()).to_quaternion(), scale)
            turned.append(name)
            if bpy.context.scene.tool_settings.use_keyframe_insert_auto:
                kind = bone.rotation_mode.lower() if bone.rotation_mode in ("QUATERNION", "AXIS_ANGLE") else "euler"
                bone.keyframe_insert(f"rotation_{kind}", group=name)
    return turned


def _relative(skeleton: bones.Skeleton) -> np.ndarray:
    """(B, 3, 3) each bone's axes in its parent's."""
    axes = np.vstack([skeleton.frames[:, :3, :3], np.eye(3)[None]])
    return axes[skeleton.parents].transpose(0, 2, 1) @ axes[:-1]


def _place(edited: bpy.types.ArmatureEditBones, skeleton: bones.Skeleton) -> None:
    for name, head, tail in zip(skeleton.names, skeleton.heads, skeleton.tails):
        edited[name].head, edited[name].tail = head, tail
    for name, bend in zip(skeleton.names, skeleton.bends):
        edited[name].align_roll(bend)


def _fingerprint(armature: bpy.types.Object) -> str:
    about = [
        (bone.name, bone.parent and bone.parent.name, bone.use_deform, bone.use_connect) for bone in armature.data.bones
    ]
    # Edit mode computes a bone's roll anew, even if nothing is changed there.
    size = max((bone.length for bone in armature.data.bones), default=1)
    places = [
        (*bone.head_local / size, *bone.tail_local / size, *bone.matrix_local.col[2]) for bone in armature.data.bones
    ]
    return str(zlib.crc32(repr((about, f"{size:.4g}", (np.round(places, 3) + 0).tolist())).encode()))


@contextlib.contextmanager
def _shown(armature: bpy.types.Object) -> Iterator[None]:
    if armature.name not in bpy.context.view_layer.objects:
        yield
        return
    hidden = armature.hide_get()
    armature.hide_set(False)
    try:
        yield
    finally:
        armature.hide_set(hidden)


@contextlib.contextmanager
def _editing(armature: bpy.types.Object) -> Iterator[bpy.types.ArmatureEditBones]:
    """Whatever the artist was doing to another object, in any mode, goes on afterwards."""
    objects = bpy.context.view_layer.objects
    active, mode, mirrored = objects.active, armature.mode, armature.data.use_mirror_x
    with _shown(armature):
        objects.active, armature.data.use_mirror_x = armature, False
        bpy.ops.object.mode_set(mode="EDIT")
        try:
            yield armature.data.edit_bones
        finally:
            bpy.ops.object.mode_set(mode=mode)
            objects.active, armature.data.use_mirror_x = active, mirrored
