"""Each prop in a sketch keeps its own mesh, and each drawing its own settings."""

import bpy
import numpy as np
import pytest
from helpers import EXAMPLES, oval
from scenes import (
    add_strokes,
    box,
    drawing_of,
    extent,
    meshes,
    pencil,
    reopen,
    select,
    set_on_strokes,
    settings,
    settle,
    vertices_of,
)


@pytest.fixture(autouse=True)
def quick(addon):
    settings().quality, settings().variations = "preview", 1


def choose(*strokes):
    drawing = drawing_of(select("Sketch"))
    set_on_strokes(drawing, ".selection", "BOOLEAN", [k in strokes for k in range(len(drawing.strokes))])
    drawing.id_data.update_tag()


@pytest.fixture
def props():
    """Balls at x = 0 and 5, each with its mesh."""
    pencil([oval(0, 0, 100), oval(500, 0, 50)])
    settings().selected_only = True
    for stroke in (0, 1):
        choose(stroke)
        bpy.ops.sketchlift.generate()
    return ["Sketch Mesh", "Sketch Mesh.001"]


def spans(names, axis=0):
    return np.array([box(vertices_of(name))[:, axis] for name in names])


def test_each_selection_has_its_own_mesh_which_follows_its_strokes(props, tmp_path):
    assert meshes() == props and spans(props) == pytest.approx(np.array([[-1, 1], [4.5, 5.5]]), abs=0.08)
    reopen(tmp_path)
    add_strokes(drawing_of(select("Sketch")), [oval(0, -150, 60)])
    choose(0, 2)
    bpy.ops.sketchlift.generate()
    for point in drawing_of(select("Sketch")).strokes[1].points:
        point.position = np.array(point.position) * [1, 1, 1.6]
    choose(1)
    bpy.ops.sketchlift.generate()
    assert meshes() == props and spans(props, 2) == pytest.approx(np.array([[-1, 2.1], [-0.8, 0.8]]), abs=0.08)


def test_a_prop_whose_strokes_were_erased_keeps_its_mesh(props):
    drawing = drawing_of(select("Sketch"))
    drawing.remove_strokes(indices=[1])
    add_strokes(drawing, [oval(900, 0, 50)])
    choose(1)
    bpy.ops.sketchlift.generate()
    assert spans(meshes())[:, 0] == pytest.approx([-1, 4.5, 8.5], abs=0.08)


def test_a_props_variation_and_side_sketch_are_its_alone(props):
    choose(0)
    bpy.ops.sketchlift.side_sketch()
    bpy.data.objects["Sketch Side"].scale.x = 2
    bpy.ops.object.mode_set(mode="OBJECT")
    choose(1)
    before = vertices_of(props[1])
    bpy.ops.sketchlift.generate()
    assert np.array_equal(vertices_of(props[1]), before)
    choose(0)
    bpy.ops.sketchlift.variations()
    size = extent(select("Sketch Variation").name)
    bpy.ops.sketchlift.keep()
    assert extent(props[0]) == pytest.approx(size, abs=1e-4) and np.array_equal(vertices_of(props[1]), before)


def test_live_adds_no_mesh_for_a_selection_until_edit_mode_is_left(addon, props):
    add_strokes(drawing_of(select("Sketch")), [oval(900, 0, 50)])
    choose(2)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.window_manager.sketchlift_live = True
    settle(addon)
    assert meshes() == props
    bpy.ops.object.mode_set(mode="OBJECT")
    settle(addon)
    assert spans(meshes())[:, 0] == pytest.approx([-1, 4.5, 8.5], abs=0.08)


def depth_settings():
    return settings().thickness, settings().category, settings().view, settings().flip_depth


def test_an_older_sketch_is_made_again_with_its_own_settings(tmp_path):
    pencil([oval(0, 0, 100)], "First")
    settings().thickness, settings().category, settings().view, settings().flip_depth = 0.5, "food", "side", True
    bpy.ops.sketchlift.generate()
    before = vertices_of("First Mesh")
    bpy.ops.sketchlift.new_sketch()
    assert depth_settings() == (1, "auto", "auto", False)
    settings().thickness = 2
    bpy.ops.object.mode_set(mode="OBJECT")
    reopen(tmp_path)
    select("First Mesh")
    bpy.ops.sketchlift.generate()
    assert depth_settings() == (0.5, "food", "side", True) and np.array_equal(vertices_of("First Mesh"), before)
    select("Sketch")
    assert depth_settings() == (2, "auto", "auto", False)


def test_a_script_may_set_the_scenes_settings_before_it_has_a_drawing_and_for_many():
    settings().thickness = 0.5
    for name in ("A", "B"):
        pencil([oval(0, 0, 100)], name)
        bpy.ops.sketchlift.generate()
    bpy.context.view_layer.objects.active = None
    settings().thickness = 1
    select("B")
    bpy.ops.sketchlift.generate()
    assert extent("A Mesh")[1] == pytest.approx(extent("B Mesh")[1] / 2, rel=0.1)
    select("A")
    assert settings().thickness == 0.5


def test_what_the_panel_sets_for_one_image_does_not_reach_another(addon):
    duck, chair = (bpy.data.images.load(str(EXAMPLES / name)) for name in ("duck.png", "chair.png"))
    settings().source, settings().image = "IMAGE", duck
    for name, value in [("crop_left", 0.25), ("flip_depth", True), ("category", "bird")]:
        setattr(addon.hints.holder(settings(), duck, name), name, value)
    seen = []
    for settings().image in (chair, duck):
        seen.append((settings().crop_left, settings().flip_depth, settings().category))
    assert seen == [(0, False, "auto"), (0.25, True, "bird")]
