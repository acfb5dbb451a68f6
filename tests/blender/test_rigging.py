"""The Rig panel, and what becomes of a rig when its mesh is made again."""

from dataclasses import replace

import bodies
import bpy
import numpy as np
import pytest
from helpers import EXAMPLES, example
from scenes import (
    assert_refused,
    box,
    contents,
    is_outward_and_closed,
    meshes,
    pencil,
    reopen,
    select,
    settings,
    settle,
    vertices_of,
    viewport,
)

import sketchlift

MESH, RIG = "Sketch Mesh", "Sketch Rig"


@pytest.fixture
def bear(addon):
    settings().quality, settings().colours = "preview", False
    sketch = pencil(example("bear"))
    bpy.ops.sketchlift.generate()
    return sketch


def weights_of(name=MESH):
    """Each group's (V,) weights."""
    thing = bpy.data.objects[name]
    found = np.zeros((len(thing.vertex_groups), len(thing.data.vertices)))
    for vertex in thing.data.vertices:
        for member in vertex.groups:
            found[member.group, vertex.index] = member.weight
    return dict(zip(thing.vertex_groups.keys(), found))


def is_bound(name=MESH):
    (modifier,) = bpy.data.objects[name].modifiers
    weights = np.array([each for group, each in weights_of(name).items() if group in modifier.object.data.bones])
    return len(weights) > 16 and np.allclose(weights.sum(0), 1) and (weights > 0).sum(0).max() <= 4


def shown(name=MESH):
    thing = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([thing.matrix_world @ vertex.co for vertex in thing.data.vertices])


def joint(bone, end="head", rig=RIG):
    bpy.context.view_layer.update()
    return np.array(bpy.data.objects[rig].matrix_world @ getattr(bpy.data.objects[rig].pose.bones[bone], end))


def stretch(sketch, factor):
    for stroke in sketch.data.layers[0].frames[0].drawing.strokes:
        for point in stroke.points:
            point.position = (point.position.x, 0, point.position.z * factor)
    sketch.data.update_tag()


def raise_arm():
    bone = bpy.data.objects[RIG].pose.bones["upper_arm.L"]
    bone.rotation_quaternion = (0.92388, 0.38268, 0, 0)
    bone.keyframe_insert("rotation_quaternion", frame=1)


def test_rig_binds_the_mesh_where_it_is_keeps_its_parts_and_is_one_undo_step(bear):
    parts, before, things = weights_of(), vertices_of(MESH), contents()
    bpy.ops.ed.undo_push()
    bpy.ops.sketchlift.rig("EXEC_DEFAULT", True)
    assert is_bound() and np.allclose(shown(), before, atol=1e-4)
    assert joint("upper_arm.L")[0] > joint("chest")[0] > joint("upper_arm.R")[0] and joint("head")[2] > joint("hips")[2]
    groups = weights_of()
    assert all((groups.get(f"{part} part", groups[part]) == own).all() for part, own in parts.items())
    bpy.ops.ed.undo()
    assert contents() == things and not bpy.data.objects[MESH].modifiers and list(weights_of()) == list(parts)
    bpy.ops.ed.redo()
    bpy.ops.sketchlift.split()
    assert meshes() == sorted([MESH, *(f"{MESH} {part}" for part in parts)])


def test_a_mesh_that_is_made_again_keeps_its_armature_pose_and_action(addon, bear, tmp_path):
    bpy.ops.sketchlift.rig()
    raise_arm()
    height, things = joint("head")[2] - joint("foot.L")[2], contents()
    reopen(tmp_path)
    stretch(select("Sketch"), 1.3)
    bpy.data.objects[RIG].hide_set(True)
    bpy.ops.object.mode_set(mode="PAINT_GREASE_PENCIL")
    bpy.context.window_manager.sketchlift_live = True
    bpy.ops.sketchlift.generate()
    settle(addon)
    rig = bpy.data.objects[RIG]
    assert bpy.context.mode == "PAINT_GREASE_PENCIL" and rig.hide_get() and contents() == things and is_bound()
    assert rig.animation_data.action and rig.pose.bones["upper_arm.L"].rotation_quaternion.x > 0.38
    assert joint("head")[2] - joint("foot.L")[2] > 1.15 * height
    moves = np.linalg.norm(shown() - vertices_of(MESH), axis=1)
    assert moves[weights_of()["hand.L"] > 0.5].min() > 0.2 and moves[weights_of()["shin.R"] > 0.5].max() < 1e-4


def test_bones_that_the_artist_has_changed_stay_and_get_the_new_mesh(bear):
    bpy.ops.sketchlift.rig()
    bones = select(RIG).data.edit_bones
    bpy.ops.object.mode_set(mode="EDIT")
    bones["forearm.L"].head.z += 0.05
    bones["hand.R"].name = "paw"
    bpy.ops.object.mode_set(mode="OBJECT")
    before = [joint(bone.name) for bone in bpy.data.objects[RIG].data.bones]
    stretch(bear, 1.03)
    for button in (bpy.ops.sketchlift.generate, bpy.ops.sketchlift.rig):
        button()
        assert np.allclose([joint(bone.name) for bone in bpy.data.objects[RIG].data.bones], before)
    assert weights_of(meshes()[-1])["paw"].max() > 0.3 and is_bound(meshes()[-1])


def test_weights_that_the_artist_has_changed_stay_and_the_new_mesh_gets_a_copy_of_the_rig(addon, bear):
    bpy.ops.sketchlift.rig()
    raise_arm()
    bpy.data.objects[MESH].vertex_groups["head"].add([0, 1, 2], 0.123, "REPLACE")
    painted = weights_of()
    assert_refused(addon, "hold your changes", "rig")
    bpy.ops.sketchlift.generate()
    old, new = meshes()
    assert all((weights_of(old)[name] == each).all() for name, each in painted.items()) and is_bound(new)
    copy = bpy.data.objects[new].parent
    assert copy.name != RIG and copy.animation_data.action == bpy.data.objects[RIG].animation_data.action
    low, high = box(vertices_of(new))
    assert ((low < joint("hips", rig=copy.name)) & (joint("hips", rig=copy.name) < high)).all()


def test_a_sculpted_mesh_can_be_rigged_and_still_counts_as_the_artists(bear):
    bpy.data.objects[MESH].data.vertices[0].co.y += 0.01
    bpy.ops.sketchlift.rig()
    bpy.ops.sketchlift.rig()
    bpy.ops.sketchlift.generate()
    assert len(meshes()) == 2 and all(map(is_bound, meshes()))


def test_the_rest_pose_is_a_t_and_so_is_that_of_the_next_mesh(bear):
    settings().placement = "UPRIGHT"
    bpy.ops.sketchlift.generate()
    width = np.ptp(vertices_of(MESH)[:, 0])
    for button in (bpy.ops.sketchlift.rest_pose, bpy.ops.sketchlift.generate, bpy.ops.sketchlift.rig):
        button()
        reach = joint("hand.L", "tail") - joint("upper_arm.L")
        assert reach[0] > 0.999 * np.linalg.norm(reach) and np.ptp(vertices_of(MESH)[:, 0]) > 1.03 * width
        assert meshes() == [MESH] and is_bound() and np.allclose(shown(), vertices_of(MESH), atol=1e-4)


@pytest.mark.parametrize("perspective", [False, True])
def test_a_stroke_from_the_side_swings_the_nearer_leg_forward(addon, bear, perspective):
    bpy.ops.sketchlift.rig()
    hip, other = joint("thigh.L"), joint("foot.R")
    length = sum(bpy.data.objects[RIG].data.bones[f"{name}.L"].length for name in ("thigh", "shin", "foot"))
    with viewport((np.pi / 2, 0, np.pi / 2), perspective):
        bpy.context.space_data.region_3d.view_location = joint("hips")
        bpy.ops.sketchlift.draw_pose(stroke=[{"name": "", "at": hip - (0, k * length, 0)} for k in (0, 0.5, 1)])
    assert np.allclose(joint("foot.L", "tail"), hip - (0, length, 0), atol=0.03 * length)
    assert np.allclose(joint("foot.R"), other, atol=1e-5)
    assert_refused(addon, "a click is no stroke", "draw_pose")


def test_a_hand_on_a_hip_is_parted_from_it_unless_the_mesh_holds_work(addon):
    figure, _ = bodies.person(left_arm=((0.33, 1.17, 0), (0.21, 0.95, 0), (0.18, 0.86, 0)))
    count, corners = len(figure.faces), figure.faces.ravel()
    uvs, parts = figure.vertices[corners, :2] / 4 + 0.5, figure.vertex_parts + 1
    geometry = addon.scene.geometry.Geometry(figure.vertices, ("mesh",), parts, corners, np.full(count, 3), uvs=uvs)
    for name, is_sculpted in (("Plain", False), ("Sculpted", True)):
        bpy.context.collection.objects.link(thing := bpy.data.objects.new(name, bpy.data.meshes.new(name)))
        list(addon.scene.meshes.put(thing, replace(geometry, category="human", to_upright=np.eye(4))))
        select(name).data.vertices[0].co.x += 0.001 * is_sculpted
        bpy.ops.sketchlift.rig()
        assert (len(thing.data.polygons) == count) == is_sculpted and is_outward_and_closed(name) and is_bound(name)
        assert weights_of(name)["mesh"].all() and np.allclose(vertices_of(name), figure.vertices, atol=0.002)
        bpy.ops.sketchlift.rig()
        on_hip = (np.abs(figure.vertices[:, 0] - 0.1) < 0.035) & (np.abs(figure.vertices[:, 1] - 0.9) < 0.1)
        assert is_sculpted or not weights_of(name)["hand.L"][on_hip].any()
        first = thing.data.loops[0]
        assert np.allclose(thing.data.uv_layers[0].data[0].uv, figure.vertices[first.vertex_index, :2] / 4 + 0.5)


def test_an_open_mesh_is_refused_and_left_alone(addon):
    bpy.ops.mesh.primitive_monkey_add()
    assert_refused(addon, "closed", "rig")
    assert not bpy.context.object.modifiers


def test_blender_reads_a_rigged_glb_with_its_bones_and_weights(addon, tmp_path):
    result = sketchlift.reconstruct(
        EXAMPLES / "bear.json", tmp_path / "bear.glb", rig=True, quality="preview", texture=0
    )
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "bear.glb"))
    skeleton, (mesh,) = result.rig.skeleton, [each for each in bpy.data.objects if each.vertex_groups]
    rig = mesh.modifiers[0].object.name
    assert np.allclose(
        [joint(name, rig=rig) for name in skeleton.names], skeleton.heads[:, [0, 2, 1]] * [1, -1, 1], atol=0.01
    )
    assert is_bound(mesh.name)
