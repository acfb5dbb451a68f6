"""The vertex groups that bind a mesh to its bones, beside those of its parts."""

import bpy
import numpy as np

from ..link import skeleton as bones
from ..steps import Routine
from .armatures import armature_of, is_ours
from .edits import is_as_made
from .layout import VERTICES_PER_STEP
from .links import find

_PART = " part"  # After the name of a part's group, where a bone has taken that name.


def awaits_binding(thing: bpy.types.Object) -> bool:
    link = thing.sketchlift
    return thing.type == "MESH" and link.role == "MESH" and not link.bound and is_ours(armature_of(thing))


def bone_groups(thing: bpy.types.Object, names: tuple[str, ...] = ()) -> set[int]:
    """Those of its armature's bones, and of any with these `names`. Until it is bound, such a group is a part's."""
    armature = armature_of(thing)
    if not (thing.sketchlift.bound or (armature and not awaits_binding(thing) and not is_as_made(thing))):
        return set()
    names = (*names, *armature.data.bones.keys()) if armature else names
    return {group.index for group in thing.vertex_groups if group.name in names}


def part_names(thing: bpy.types.Object) -> tuple[str, ...]:
    """One for each group, as it was before any bone took it."""
    return tuple(group.name.removesuffix(_PART) for group in thing.vertex_groups)


def put_weights(uid: int, rig: bones.Rig, old: set[int]) -> Routine[None]:
    """In place of the `old` groups."""
    thing = find(uid)
    for index in sorted(old, reverse=True):
        thing.vertex_groups.remove(thing.vertex_groups[index])
    for group in thing.vertex_groups:
        if group.name in armature_of(thing).data.bones:  # type: ignore[union-attr]
            group.name += _PART
    for name in rig.skeleton.names:
        thing.vertex_groups.new(name=name)
    thing.sketchlift.bound = True
    # Blender takes one weight at a time, for any number of vertices.
    for bone, name in enumerate(rig.skeleton.names):
        yield None
        vertices, slots = np.nonzero((rig.bones == bone) & (rig.weights > 0))
        weights, group = rig.weights[vertices, slots], find(uid).vertex_groups[name]
        order = np.argsort(weights, kind="stable")
        levels, starts = np.unique(weights[order], return_index=True)
        for level, members in zip(levels.tolist(), np.split(vertices[order], starts[1:])):
            group.add(members.tolist(), level, "REPLACE")


def rig_in(uid: int, skeleton: bones.Skeleton) -> Routine[bones.Rig]:
    """With the weights as they are, however many a vertex has. A vertex that has none follows the first bone."""
    thing = find(uid)
    deforming = {bone.name for bone in armature_of(thing).data.bones if bone.use_deform}  # type: ignore[union-attr]
    bone_of = {
        group.index: skeleton.names.index(group.name) for group in thing.vertex_groups if group.name in deforming
    }
    count, rows = len(thing.data.vertices), []
    for start in range(0, count, VERTICES_PER_STEP):
        vertices = find(uid).data.vertices
        some = range(start, min(start + VERTICES_PER_STEP, count))
        found = ((k, bone_of[g.group], g.weight) for k in some for g in vertices[k].groups if g.group in bone_of)
        rows.append(np.fromiter(found, (float, 3)))
        yield None
    vertex, bone, weight = np.concatenate(rows).T
    vertex = vertex.astype(int)
    slot = np.arange(len(vertex)) - np.searchsorted(vertex, vertex)
    numbers, weights = np.zeros((count, slot.max(initial=0) + 1), int), np.zeros((count, slot.max(initial=0) + 1))
    numbers[vertex, slot], weights[vertex, slot] = bone, weight
    weights[~weights.any(1), 0] = 1
    return bones.Rig(skeleton, numbers, weights / weights.sum(1, keepdims=True))
