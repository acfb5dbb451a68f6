"""Where a drawing leaves it open, the artist says what strokes and layers are."""

import bpy
import numpy as np
import pytest
import trimesh
from helpers import oval
from scenes import add_layer, add_strokes, drawing_of, paint, pencil, reopen, select, settings, settle, viewport
from test_exact_forms import box_in_perspective
from test_exact_parts import box_with_a_bush


def shape():
    mesh = bpy.data.objects["Sketch Mesh"].data
    return trimesh.Trimesh([v.co for v in mesh.vertices], [t.vertices[:] for t in mesh.loop_triangles], process=False)


def sent(addon):
    runner = addon.steps.Runner(
        addon.reading.capture.capture(select("Sketch"), addon.work.pen.current_view(bpy.context))
    )
    while not runner.advance():
        pass
    return runner.value[0].drawing


def test_a_holdout_fill_is_a_hole(addon):
    sketch = pencil([oval(256, 256, 200, 140), oval(200, 240, 30)])
    paint(sketch, 1, fill=(1, 1, 1)).grease_pencil.use_fill_holdout = True
    settings().quality = "preview"
    bpy.ops.sketchlift.generate()
    assert shape().is_watertight and shape().euler_number == 0


def test_the_last_stroke_or_those_selected_can_be_marked_and_stay_so_in_the_file(addon, tmp_path):
    sketch = pencil([oval(256, 256, 200), oval(200, 240, 30), oval(300, 240, 30)])
    bpy.ops.sketchlift.mark(meaning="bump")
    bpy.ops.object.mode_set(mode="EDIT")
    for number, stroke in enumerate(drawing_of(sketch).strokes):
        stroke.select = number == 1
    bpy.ops.sketchlift.mark(meaning="paint")
    bpy.ops.object.mode_set(mode="OBJECT")
    reopen(tmp_path)
    assert [addon.link.vocabulary.MEANINGS[k] for k in sent(addon).meanings] == ["line", "paint", "bump"]


def test_a_layer_keeps_its_surface_when_it_is_renamed_and_moved(addon):
    sketch = pencil([oval(256, 100, 60)])
    sketch.data.layers.active = layer = add_layer(sketch, [oval(256, 300, 150)], "Pot")
    settings().layer_surface = "lathe"
    layer.name = "Vase"
    sketch.data.layers.move(layer, "DOWN")
    assert [addon.link.vocabulary.CHOICES["surface"][k] for k in sent(addon).surfaces] == ["lathe", "auto"]


def test_strokes_in_space_bring_the_perspective_of_their_view(addon):
    pencil([np.array([(-1, 0, -1), (1, 0, -1), (1, 1, 1), (-1, -1, 1.0)])])
    with viewport(perspective=True):
        assert sent(addon).eye == pytest.approx([0, 0, 6], abs=1e-4)


def test_strokes_that_share_a_fill_leave_holes_by_turns(addon):
    rings = np.concatenate(
        [np.insert(oval(x, 0, r), 1, 0, axis=1) for x, r in ((0, 3), (0, 2), (0, 1), (9, 1), (0, 0.5))]
    )
    inner = addon.reading.intent.inner_rims(rings, np.arange(5) * 80, np.full(5, 80), np.array([1, 1, 1, 1, 2]))
    assert inner.tolist() == [False, True, False, False, False]


def test_live_never_shows_an_exact_mesh_soft_between_two_strokes(addon, monkeypatch):
    sketch, faces, deliver = pencil(box_in_perspective()), [], addon.scene.results.deliver
    monkeypatch.setattr(
        addon.scene.results, "deliver", lambda built: faces.append(len(built.mesh.sizes)) or deliver(built)
    )
    bpy.context.window_manager.sketchlift_live = True
    settle(addon)
    add_strokes(drawing_of(sketch), [np.array([(170, 270), (240, 295)])])
    settle(addon)
    assert [count < 100 for count in faces] == [False, True, True]


def test_a_partly_soft_mesh_arrives_closed_and_textured_with_its_flat_faces_whole(addon):
    pencil([100 * line + 256 for line in box_with_a_bush()])
    bpy.ops.sketchlift.generate()
    mesh = bpy.data.objects["Sketch Mesh"].data
    sizes = [len(face.vertices) for face in mesh.polygons]
    assert sizes.count(3) > 1000 and sorted(mesh.polygons, key=lambda face: face.area)[-1].loop_total == 4
    assert mesh.uv_layers and not mesh.validate() and 2 * len(mesh.edges) == len(mesh.loops)
