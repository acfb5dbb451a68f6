"""Several things in one drawing: an object for each, and the artist's word on what is taken."""

import bpy
import numpy as np
import pytest
from helpers import drawn, oval
from scenes import add_strokes, box, drawing_of, meshes, pencil, reopen, select, settings, settle, vertices_of

EGG, BALL, BUN = oval(0, 0, 70, 100), oval(300, 20, 80), oval(600, 40, 90, 60)
GROUND = np.column_stack([np.linspace(-250, 250, 30), np.full(30, 100)])


@pytest.fixture
def built(addon, monkeypatch):
    """The names of the captures that are sent to be built."""
    names, build = [], addon.work.commands.build
    monkeypatch.setattr(addon.work.commands, "build", lambda one, *more: names.append(one.name) or build(one, *more))
    settings().quality, settings().texture = "preview", 64
    return names


def middle(name):
    return box(vertices_of(name)).mean(0)[0]


def test_each_subject_is_an_object_and_only_those_that_changed_are_made_again(addon, built, tmp_path):
    sketch = pencil([BALL])
    bpy.ops.sketchlift.generate()
    add_strokes(drawing_of(sketch), [EGG, BUN])
    bpy.ops.sketchlift.generate()
    assert built == ["Sketch", "Sketch 2", "Sketch 3"] and "1 had not changed" in addon.status.status.message
    assert [middle(name) for name in meshes()] == pytest.approx([0, 6, 3], abs=0.05)

    reopen(tmp_path)
    select("Sketch")
    built.clear()
    add_strokes(drawing_of(bpy.data.objects["Sketch"]), [oval(600, -40, 30)])
    bpy.ops.sketchlift.generate()
    assert built == ["Sketch 3"] and len(meshes()) == 3
    settings().thickness = 1.5
    bpy.ops.sketchlift.generate()
    assert len(built) == 4 and len(meshes()) == 3


def test_the_mesh_of_an_erased_subject_goes_unless_it_holds_work(addon, built):
    sketch = pencil([EGG, BALL, BUN])
    bpy.ops.sketchlift.generate()
    bpy.data.objects["Sketch 3 Mesh"].data.vertices[0].co.y += 0.1
    drawing_of(sketch).remove_strokes(indices=[1, 2])
    sketch.data.update_tag()
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Sketch 3 Mesh", "Sketch Mesh"]


def test_subjects_can_be_one_object_or_stand_side_by_side(addon, built):
    pencil([EGG, BALL])
    settings().placement = "UPRIGHT"
    bpy.ops.sketchlift.generate()
    second, first = (box(vertices_of(name)) for name in meshes())
    assert first[1, 0] < second[0, 0] and [first[0, 2], second[0, 2]] == pytest.approx([0, 0], abs=1e-4)
    settings().subjects = "one"
    bpy.ops.sketchlift.generate()
    assert len(meshes()) == 1


def test_a_ground_line_is_left_out_and_shown_until_the_artist_takes_it(addon, built):
    sketch = pencil([EGG, GROUND])
    bpy.ops.sketchlift.generate()
    assert np.ptp(vertices_of("Sketch Mesh")[:, 0]) < 1.6 and "Left out 1" in addon.status.status.message
    ink = addon.work.background.state.ink
    ink.icon()
    settle(addon)
    red, _, blue, _ = np.array(ink.preview.image_pixels[:], np.int32).view(np.uint8).reshape(-1, 4).T.astype(int)
    assert (red - blue > 100).any() and (blue - red > 100).any()

    bpy.ops.sketchlift.overrule(piece=2)
    add_strokes(drawing_of(sketch), [oval(0, 0, 10)])
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Sketch Mesh"] and np.ptp(vertices_of("Sketch Mesh")[:, 0]) > 4.9
    with pytest.raises(RuntimeError, match="no piece 9"):
        bpy.ops.sketchlift.overrule(piece=9)


def test_an_image_gives_an_object_each_and_repainting_one_replaces_that_one(addon, built, tmp_path):
    strokes = [oval(130, 256, 80, 120), oval(380, 256, 70)]
    drawn(strokes).save(tmp_path / "two.png")
    settings().source, settings().image = "IMAGE", bpy.data.images.load(str(tmp_path / "two.png"))
    bpy.ops.sketchlift.generate()
    drawn([*strokes, oval(380, 256, 20)]).save(tmp_path / "two.png")
    settings().image.reload()
    bpy.ops.sketchlift.generate()
    assert built == ["two", "two 2", "two 2"]
    bpy.ops.sketchlift.overrule(piece=1)
    bpy.ops.sketchlift.generate()
    assert meshes() == ["two 2 Mesh"]
