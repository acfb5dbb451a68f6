"""A copy is the artist's, and so is a variation that has been put to use."""

import bpy
import numpy as np
import pytest
from helpers import oval
from scenes import box, contents, duplicate, extent, meshes, pencil, reopen, select, settings, vertices_of


@pytest.fixture
def ball(addon):
    """Its sketch has since been made twice as wide."""
    sketch = pencil([oval(0, 0, 100)])
    settings().quality, settings().limit_faces, settings().faces, settings().variations = "preview", True, 500, 1
    bpy.ops.sketchlift.generate()
    sketch.data.layers[0].scale = (2, 1, 1)


def delete(name):
    bpy.ops.object.select_all(action="DESELECT")
    select(name).select_set(True)
    bpy.ops.object.delete()


@pytest.mark.parametrize("how", ["alone", "linked", "with its points", "and the original deleted"])
def test_a_copy_of_the_mesh_is_never_replaced(ball, tmp_path, how):
    duplicate("Sketch Mesh", *["Sketch Points"] * ("points" in how), linked=how == "linked").name = "Backup"
    if "deleted" in how:
        delete("Sketch Mesh")
    reopen(tmp_path)
    assert ("Sketch Mesh" in bpy.data.objects) != ("deleted" in how)
    backup = vertices_of("Backup")
    select("Backup")
    for _ in range(2):
        bpy.ops.sketchlift.generate()
    assert meshes() == ["Backup", "Sketch Mesh"] and (vertices_of("Backup") == backup).all()
    assert extent("Sketch Mesh")[0] == pytest.approx(4, abs=0.2)


def test_a_deleted_mesh_gives_up_its_name_and_comes_back_as_the_original_with_undo(ball):
    bpy.ops.ed.undo_push()
    delete("Sketch Mesh")
    select("Sketch")
    bpy.ops.sketchlift.generate("EXEC_DEFAULT", True)
    assert meshes() == ["Sketch Mesh"]
    bpy.ops.ed.undo()
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Sketch Mesh"] and extent("Sketch Mesh")[0] == pytest.approx(4, abs=0.2)


def test_a_deleted_mesh_is_not_rendered_and_its_points_can_still_be_rebuilt_where_they_are(ball):
    select("Sketch Mesh").location.x = 5
    before = vertices_of("Sketch Points")
    delete("Sketch Mesh")
    assert "Sketch Mesh" not in [each.object.name for each in bpy.context.evaluated_depsgraph_get().object_instances]
    select("Sketch Points")
    bpy.ops.sketchlift.rebuild()
    assert np.allclose(vertices_of("Sketch Points"), before)
    assert box(vertices_of("Sketch Points Mesh")) == pytest.approx(box(before), abs=0.15)


def test_a_sketch_that_is_linked_from_another_file_gets_a_mesh_with_its_own_settings(ball, tmp_path):
    deep, settings().thickness = extent("Sketch Mesh")[1], 0.5
    select("Sketch").data.layers[0].scale = (1, 1, 1)
    reopen(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "saved.blend"), link=True) as (_, wanted):
        wanted.objects = ["Sketch"]
    bpy.context.collection.objects.link(wanted.objects[0])
    select("Sketch")
    bpy.ops.sketchlift.generate()
    assert extent("Sketch Mesh")[1] == pytest.approx(deep / 2, rel=0.2)


def test_a_copy_of_the_points_is_never_replaced(ball, tmp_path):
    duplicate("Sketch Points").name = "A Cloud"
    reopen(tmp_path)
    bpy.ops.sketchlift.generate()
    assert extent("Sketch Points")[0] > 3 > extent("A Cloud")[0]


def test_a_full_copy_of_the_scene_makes_its_own_mesh_again(ball):
    bpy.ops.scene.new(type="FULL_COPY")
    select("Sketch.001")
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Sketch Mesh.001"] and extent("Sketch Mesh.001")[0] > 3 > extent("Sketch Mesh")[0]


def test_a_mesh_rebuilt_from_edited_points_is_kept_when_they_are_gone(ball):
    bpy.data.objects["Sketch Points"].data.vertices[0].co.x -= 0.01
    bpy.ops.sketchlift.rebuild()
    bpy.data.objects.remove(bpy.data.objects["Sketch Points"])
    bpy.ops.sketchlift.generate()
    assert extent("Sketch Mesh.001")[0] > 3 > extent("Sketch Mesh")[0]


def as_cutter(thing):
    bpy.data.objects["Sketch Mesh"].modifiers.new("Cut", "BOOLEAN").object = thing


USES = {
    "copied": lambda thing: duplicate(thing.name),
    "renamed": lambda thing: setattr(thing, "name", "Favourite"),
    "moved": lambda thing: setattr(thing.location, "z", 5),
    "given a modifier": lambda thing: thing.modifiers.new("Smooth", "SMOOTH"),
    "given a material": lambda thing: thing.data.materials.append(bpy.data.materials.new("Gold")),
    "used by a modifier": as_cutter,
}


@pytest.mark.parametrize("use", USES)
def test_a_variation_that_is_put_to_use_outlasts_the_next_row_and_keep(ball, use):
    bpy.ops.sketchlift.variations()
    USES[use](first := bpy.data.objects["Sketch Variation"])
    own = bpy.context.active_object if use == "copied" else first
    name, vertices = own.name, vertices_of(own.name)
    bpy.ops.sketchlift.variations()
    (newest,) = set(meshes()) - {name, "Sketch Mesh"}
    select(newest)
    bpy.ops.sketchlift.keep()
    assert set(meshes()) == {name, "Sketch Mesh"} and (vertices_of(name) == vertices).all()


def test_keeping_a_copy_of_a_variation_leaves_it_where_it_is(ball):
    bpy.ops.sketchlift.variations()
    duplicate("Sketch Variation").name = "Mine"
    bpy.ops.sketchlift.keep()
    assert meshes() == ["Mine", "Sketch Mesh"] and "Sketch Variation" not in contents()


def test_a_copy_of_the_side_sketch_is_not_read(ball, tmp_path):
    bpy.ops.sketchlift.side_sketch()
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.sketchlift.generate()
    deep, copy = extent("Sketch Mesh")[1], duplicate("Sketch Side")
    copy.name, copy.scale.x = "A Side", 2
    reopen(tmp_path)
    select("Sketch")
    bpy.ops.sketchlift.generate()
    assert extent("Sketch Mesh")[1] == pytest.approx(deep, rel=0.01)
