"""Back and top sketches, turnaround sheets, redrawing one part, and layers that touch."""

import bpy
import numpy as np
import pytest
from helpers import drawn, example, oval
from scenes import (
    add_layer,
    add_strokes,
    assert_refused,
    box,
    drawing_of,
    extent,
    meshes,
    pencil,
    reopen,
    select,
    settings,
    settle,
    vertices_of,
)
from scipy.spatial import cKDTree


def laid(name):
    bpy.context.view_layer.update()
    sketch = bpy.data.objects[name]
    return box(np.array([sketch.matrix_world @ p.vector for p in drawing_of(sketch).attributes["position"].data]))


def redraw(sketch, strokes, layer=0):
    drawing_of(sketch, layer).remove_strokes()
    add_strokes(drawing_of(sketch, layer), strokes)


def test_back_and_top_start_as_the_mesh_looks_and_then_it_follows_them(addon, tmp_path):
    pencil([oval(0, 0, 100, 140)])
    for side in ("side", "back", "top"):
        bpy.ops.sketchlift.side_sketch(side=side)
    side, back, top = (laid(f"Sketch {name}") for name in ("Side", "Back", "Top"))
    assert back[1, 0] < side[0, 0] < side[1, 0] < -1 and top[0, 2] > 1.4
    assert np.ptp(back, axis=0) == pytest.approx([2, 0, 2.8], abs=0.1)
    assert top[:, 0] == pytest.approx([-1, 1], abs=0.08)
    assert np.ptp(top[:, 2]) == pytest.approx(np.ptp(side[:, 0]), abs=0.1)

    bpy.ops.object.mode_set(mode="OBJECT")
    redraw(select("Sketch Top"), [oval(0, 0, 100, 220)])
    bpy.data.objects["Sketch Back"].scale.x = 2
    assert_refused(addon, "cannot be of one thing")
    bpy.data.objects["Sketch Back"].hide_set(True)
    reopen(tmp_path)
    bpy.ops.sketchlift.generate()
    assert extent("Sketch Mesh") == pytest.approx([2, 4.4, 2.8], rel=0.08)


def test_a_turnaround_sheet_is_one_mesh_on_its_first_view(addon, tmp_path):
    drawn([oval(120, 150, 60, 100), oval(300, 150, 25, 100), oval(480, 150, 60, 100)], size=(600, 300)).save(
        tmp_path / "sheet.png"
    )
    empty = bpy.data.objects.new("Sheet", None)
    empty.empty_display_type, empty.empty_display_size = "IMAGE", 6
    empty.data = bpy.data.images.load(str(tmp_path / "sheet.png"))
    bpy.context.collection.objects.link(empty)
    select("Sheet").sketchlift_hints.turnaround = "front, sideways"
    assert_refused(addon, "Unknown view")
    settings().turnaround = "front, side, back"
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Sheet Mesh"]
    assert extent("Sheet Mesh") == pytest.approx([1.2, 2, 0.5], abs=0.1)
    assert vertices_of("Sheet Mesh")[:, 0].mean() == pytest.approx(-1.8, abs=0.05)


def test_redrawing_an_arm_leaves_the_rest_alone_even_after_reopening(addon, tmp_path):
    strokes = example("bear")
    pencil(strokes)
    bpy.ops.sketchlift.generate()
    before = vertices_of("Sketch Mesh")
    reopen(tmp_path)
    strokes[7] = np.array([[307, 195], [380, 120], [420, 85], [445, 100], [440, 130], [390, 190], [329, 250]])
    redraw(select("Sketch"), strokes)
    moves = []
    for settings().hold in (True, False):
        bpy.ops.sketchlift.generate()
        moves.append(cKDTree(vertices_of("Sketch Mesh")).query(before[before[:, 0] < 2.8][::5])[0].max())
    assert moves[0] < 0.015 * np.ptp(before[:, 2]) < moves[1]


def test_layers_that_overlap_touch_with_the_higher_in_front(addon):
    def depths(name, x, z):
        points = vertices_of(f"Sketch {name} Points")
        toward = -points[np.hypot(points[:, 0] - x, points[:, 2] - z) < 0.07, 1]
        return toward.min(), toward.max()

    def assert_in_front(upper, lower, x, z):
        (back, front), (ground_back, ground) = depths(upper, x, z), depths(lower, x, z)
        assert ground_back < front and back < ground < front

    sketch = pencil([oval(0, 150, 45, 90)])
    add_layer(sketch, [oval(0, 0, 100, 130)], "Body")
    add_layer(sketch, [oval(-130, -40, 80, 25), oval(90, 30, 80, 25)], "Arms")
    settings().each_layer, settings().quality = True, "preview"
    bpy.ops.sketchlift.generate()
    assert_in_front("Arms", "Body", -0.75, 0.4)
    assert_in_front("Arms", "Body", 0.6, -0.3)
    assert_in_front("Body", "Lines", 0, -1)

    body = vertices_of("Sketch Body Mesh")
    bpy.context.window_manager.sketchlift_live = True
    settle(addon)
    redraw(sketch, [oval(0, 0, 30)], 2)
    sketch.data.update_tag()
    settle(addon)
    assert_in_front("Arms", "Body", 0, 0)
    assert np.allclose(vertices_of("Sketch Body Mesh"), body, atol=1e-5)
