"""Pressing the button again, and live mode."""

import bpy
import numpy as np
import pytest
from helpers import oval
from scenes import (
    add_strokes,
    box,
    contents,
    drawing_of,
    extent,
    meshes,
    pencil,
    reopen,
    select,
    settings,
    settle,
    tick_until,
    vertices_of,
    viewport,
)


def test_one_undo_removes_the_whole_result(addon):
    pencil([oval(0, 0, 100)])
    before = contents()
    bpy.ops.ed.undo_push()
    bpy.ops.sketchlift.generate("EXEC_DEFAULT", True)
    assert len(contents()) == len(before) + 4
    bpy.ops.ed.undo()
    assert contents() == before


@pytest.fixture
def made(addon):
    """A ball's sketch and mesh, with the sketch since made twice as wide."""
    sketch = pencil([oval(0, 0, 100)])
    settings().quality, settings().limit_faces, settings().faces = "preview", True, 2000
    bpy.ops.sketchlift.generate()
    sketch.data.layers[0].scale = (2, 1, 1)
    return sketch, bpy.data.objects["Sketch Mesh"]


def test_the_mesh_is_made_again_in_place_with_its_name_materials_modifiers_and_transform(made):
    _, mesh = made
    mesh.name, mesh.location, mesh.rotation_euler = "Hero", (7, 1, 2), (0, 0, np.pi / 2)
    mesh.data.materials[0] = bpy.data.materials.new("Gold")
    mesh.modifiers.new("Smooth", "SMOOTH")
    select("Hero")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_random()
    for mode in ("SCULPT", "WEIGHT_PAINT", "OBJECT"):
        bpy.ops.object.mode_set(mode=mode)
    before = contents()
    bpy.ops.sketchlift.generate()
    assert contents() == before and mesh.data.materials.keys() == ["Gold"] and mesh.modifiers.keys() == ["Smooth"]
    for name in ("Hero", "Sketch Points"):
        assert box(vertices_of(name))[:, 1:] == pytest.approx(np.array([[-1, 1], [3, 3]]), abs=0.1)


def in_edit_mode(mesh):
    select(mesh.name)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.vertices_smooth(factor=0.5)


def with_multires(mesh):
    select(mesh.name).modifiers.new("Multires", "MULTIRES")
    bpy.ops.object.multires_subdivide(modifier="Multires")


EDITS = {
    "a vertex": lambda mesh: setattr(mesh.data.vertices[5].co, "x", 0.123),
    "still in edit mode": in_edit_mode,
    "multires": with_multires,
    "a shape key": lambda mesh: mesh.shape_key_add(),
    "UVs": lambda mesh: mesh.data.uv_layers.new(),
    "vertex paint": lambda mesh: mesh.data.color_attributes.new("Paint", "BYTE_COLOR", "CORNER"),
    "a weight": lambda mesh: mesh.vertex_groups[0].add([7], 0.5, "REPLACE"),
    "a renamed group": lambda mesh: setattr(mesh.vertex_groups[0], "name", "Spine"),
    "an empty group": lambda mesh: mesh.vertex_groups.new(name="Pin"),
    "a seam": lambda mesh: setattr(mesh.data.edges[3], "use_seam", True),
    "a flat face": lambda mesh: setattr(mesh.data.polygons[3], "use_smooth", False),
    "a sculpt mask": lambda mesh: setattr(
        mesh.data.attributes.new(".sculpt_mask", "FLOAT", "POINT").data[3], "value", 1
    ),
    "its own normals": lambda mesh: mesh.data.normals_split_custom_set_from_vertices(
        [(0, 0, 1)] * len(mesh.data.vertices)
    ),
    "a weight of its points": lambda mesh: mesh.children[0].vertex_groups[0].add([7], 0.5, "REPLACE"),
    "its points": lambda mesh: setattr(mesh.children[0].data.vertices[5].co, "x", 0.123),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_mesh_is_never_overwritten_and_the_one_beside_it_takes_over(addon, made, edit):
    EDITS[edit](made[1])
    count, groups = len(made[1].data.vertices), made[1].vertex_groups.keys()
    bpy.ops.sketchlift.generate()
    assert "beside" in addon.status.status.message
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Sketch Mesh", "Sketch Mesh.001"] and len(made[1].data.vertices) == count
    assert made[1].vertex_groups.keys() == groups
    assert vertices_of("Sketch Mesh.001")[:, 0].min() > vertices_of("Sketch Mesh")[:, 0].max()
    assert extent("Sketch Mesh.001")[0] == pytest.approx(4, abs=0.15)


def test_the_link_survives_renaming_undo_saving_and_reopening(made, tmp_path):
    made[0].name, made[1].name = "Idea", "Hero"
    bpy.ops.ed.undo_push()
    bpy.ops.sketchlift.generate("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert extent("Hero")[0] == pytest.approx(2, abs=0.1)
    reopen(tmp_path)
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Hero"] and extent("Hero")[0] == pytest.approx(4, abs=0.15)
    assert settings().quality == "preview"


def test_copies_of_the_sketch_and_of_the_mesh_are_on_their_own(made, tmp_path):
    """A file is read in the order of its names, so the copies are given the first."""
    for thing in made:
        copy = thing.copy()
        copy.name, copy.data = f"A {thing.name}", thing.data.copy()
        bpy.context.collection.objects.link(copy)
    reopen(tmp_path)
    bpy.ops.sketchlift.generate()
    assert extent("Sketch Mesh")[0] > 3 > extent("A Sketch Mesh")[0]
    select("A Sketch")
    bpy.ops.sketchlift.generate()
    assert meshes() == ["A Sketch Mesh", "A Sketch Mesh.001", "Sketch Mesh"] and extent("A Sketch Mesh")[0] < 3


def test_a_mesh_from_before_links_existed_is_left_alone(made):
    """Such a file has the five first settings, and objects that point to nothing."""
    made[1].property_unset("sketchlift")
    made[1].data.property_unset("sketchlift_fingerprint")
    bpy.ops.sketchlift.generate()
    assert extent("Sketch Mesh.001")[0] > 3 > extent("Sketch Mesh")[0]


@pytest.fixture
def live(addon):
    bpy.ops.ed.undo_push()
    with viewport():
        bpy.ops.sketchlift.new_sketch("EXEC_DEFAULT", True)
    bpy.context.window_manager.sketchlift_live = True
    settle(addon)
    yield bpy.context.active_object
    bpy.context.window_manager.sketchlift_live = False


def stroke(addon, points):
    add_strokes(drawing_of(bpy.data.objects["Sketch"]), [points])
    bpy.ops.ed.undo_push()


def test_each_stroke_gives_a_preview_and_then_the_chosen_quality_without_leaving_draw_mode(addon, live):
    assert not addon.status.status.failed
    settings().surface = "soft"
    stroke(addon, oval(0, 0, 100))
    tick_until(addon, meshes)
    coarse = len(vertices_of("Sketch Mesh"))
    settle(addon)
    assert len(vertices_of("Sketch Mesh")) > 1.7 * coarse

    stroke(addon, oval(0, -150, 60))
    settle(addon)
    assert meshes() == ["Sketch Mesh"] and vertices_of("Sketch Mesh")[:, 2].max() == pytest.approx(2.1, abs=0.05)
    assert bpy.context.mode == "PAINT_GREASE_PENCIL" and bpy.context.active_object == live and live.show_in_front
    deep, settings().thickness = extent("Sketch Mesh")[1], 0.5
    settle(addon)
    assert extent("Sketch Mesh")[1] < 0.7 * deep


def test_only_the_newest_drawing_reaches_the_scene(addon, live):
    stroke(addon, oval(0, 0, 100))
    tick_until(addon, lambda: addon.status.status.progress is not None)
    stroke(addon, oval(0, -150, 60))
    tick_until(addon, meshes)
    assert vertices_of("Sketch Mesh")[:, 2].max() > 2


def test_one_undo_takes_back_one_stroke_and_the_mesh_follows(addon, live):
    settings().quality = "preview"
    for points in (oval(0, 0, 100), oval(0, -150, 60), oval(0, -240, 40)):
        stroke(addon, points)
        settle(addon)
    for strokes, top in [(2, 2.1), (1, 1)]:
        bpy.ops.ed.undo()
        settle(addon)
        assert len(drawing_of(bpy.data.objects["Sketch"]).strokes) == strokes
        assert vertices_of("Sketch Mesh")[:, 2].max() == pytest.approx(top, abs=0.08)
    bpy.ops.ed.undo()
    settle(addon)
    assert not meshes()


def test_merely_selecting_another_sketch_makes_nothing(addon, live):
    bpy.ops.object.mode_set(mode="OBJECT")
    pencil([oval(0, 0, 100)], "Other")
    settle(addon)
    assert not meshes()
