"""Any drawing can be used. The built zip is installed in real Blender, against a real server."""

import shutil

import bpy
import numpy as np
import pytest
from helpers import EXAMPLES, drawn, example, oval
from mathutils import Euler, Matrix
from PIL import Image, PngImagePlugin
from scenes import (
    add_layer,
    add_strokes,
    assert_refused,
    box,
    drawing_of,
    extent,
    is_outward_and_closed,
    meshes,
    paint,
    pencil,
    select,
    set_on_strokes,
    settings,
    settle,
    vertices_of,
    viewport,
)


@pytest.mark.parametrize("scale", [(2.5, 2.5, 2.5), (-1.5, 1, 2)])
def test_the_mesh_and_the_cloud_land_on_the_strokes_of_a_moved_turned_and_scaled_object(addon, scale):
    sketch = pencil(example("bear"))
    placed = sketch.matrix_world = Matrix.LocRotScale((4, -7, 2), Euler((0.4, -0.7, 2.1)), scale)

    assert bpy.ops.sketchlift.generate() == {"FINISHED"}

    wanted = box(np.concatenate(example("bear")) * [0.01, -0.01])
    for name in ("Sketch Mesh", "Sketch Points"):
        found = box(vertices_of(name, placed))
        assert np.abs(found[:, ::2] - wanted).max() < 0.08
        assert found[0, 1] < -0.3 and found[1, 1] > 0.3
    assert is_outward_and_closed("Sketch Mesh")
    assert not bpy.data.objects["Sketch Mesh"].data.validate()
    assert bpy.context.view_layer.objects.active == sketch


def test_hidden_layers_are_left_out_and_layer_transforms_count(addon):
    sketch = pencil([oval(0, 0, 100)])
    sketch.data.layers[0].translation = (3, 0, 0)
    add_layer(sketch, [oval(900, 0, 100)]).hide = True
    bpy.ops.sketchlift.generate()
    assert box(vertices_of("Sketch Mesh"))[:, 0] == pytest.approx([2, 4], abs=0.05)


def test_a_cyclic_bezier_stroke_gives_its_curve_and_not_its_control_points(addon):
    corners = np.array([[1.0, 1], [-1, 1], [-1, -1], [1, -1]])
    drawing = pencil([corners * [100, -100]]).data.layers[0].frames[0].drawing
    drawing.set_types(type="BEZIER")
    drawing.strokes[0].cyclic = True
    for name, way in (("handle_left", -0.55), ("handle_right", 0.55)):
        handles = corners + way * corners[:, ::-1] * [-1, 1]
        attribute = drawing.attributes.get(name) or drawing.attributes.new(name, "FLOAT_VECTOR", "POINT")
        attribute.data.foreach_set("vector", np.insert(handles, 1, 0, axis=1).ravel())
    bpy.ops.sketchlift.generate()
    assert box(vertices_of("Sketch Mesh"))[:, ::2] == pytest.approx(2**0.5 * np.array([[-1, -1], [1, 1]]), abs=0.06)


def test_a_reference_image_gives_a_mesh_on_its_lines(addon, tmp_path):
    drawn([oval(450, 100, 60)], size=(600, 400)).save(tmp_path / "ball.png")
    empty = bpy.data.objects.new("Ball", None)
    empty.empty_display_type, empty.empty_display_size = "IMAGE", 6
    empty.data = bpy.data.images.load(str(tmp_path / "ball.png"))
    empty.location, empty.rotation_euler = (10, 0, 0), (np.pi / 2, 0, 0)
    bpy.context.collection.objects.link(empty)
    bpy.context.view_layer.objects.active = empty
    bpy.ops.sketchlift.generate()
    assert box(vertices_of("Ball Mesh"))[:, ::2] == pytest.approx(np.array([[10.9, 0.4], [12.1, 1.6]]), abs=0.04)


def test_a_chosen_photo_stands_at_the_cursor_the_way_up_that_it_was_taken(addon, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    drawn([oval(256, 256, 200, 80)]).save(tmp_path / "photo.jpg", exif=exif)
    settings = bpy.context.scene.sketchlift
    settings.source, settings.image = "IMAGE", bpy.data.images.load(str(tmp_path / "photo.jpg"))
    bpy.context.scene.cursor.location, settings.surface = (5, 6, 7), "soft"
    bpy.ops.sketchlift.generate()
    found = box(vertices_of("photo Mesh"))
    assert found.mean(0) == pytest.approx([5, 6, 7], abs=0.1)
    assert (found[1] - found[0])[::2] == pytest.approx([2 * 160 / 512, 2 * 400 / 512], abs=0.05)


def test_no_drawing_an_empty_one_and_a_dot_are_explained(addon):
    assert_refused(addon, "Select a Grease Pencil object")
    pencil()
    assert_refused(addon, "Sketch is empty")
    pencil([np.array([[5.0, 5.0]])])
    assert_refused(addon, "only a dot")


def test_an_image_whose_file_has_gone_is_explained(addon, tmp_path):
    settings = bpy.context.scene.sketchlift
    settings.source, settings.image = "IMAGE", bpy.data.images.load(shutil.copy(EXAMPLES / "duck.png", str(tmp_path)))
    (tmp_path / "duck.png").unlink()
    assert_refused(addon, "cannot be read")


def test_a_layer_follows_its_parent_and_modifiers_count(addon):
    sketch, holder = pencil([oval(0, 0, 100)]), bpy.data.objects.new("Holder", None)
    bpy.context.collection.objects.link(holder)
    sketch.data.layers[0].parent = holder
    holder.location = (0, 0, 5)
    array = sketch.modifiers.new("Array", "GREASE_PENCIL_ARRAY")
    array.count, array.relative_offset = 2, (0.9, 0, 0)
    bpy.ops.sketchlift.generate()
    assert box(vertices_of("Sketch Mesh"))[:, ::2] == pytest.approx(np.array([[-1, 4], [2.8, 6]]), abs=0.08)


def test_only_the_current_frame_is_read(addon):
    layer = pencil([oval(0, 0, 100)]).data.layers[0]
    add_strokes(layer.frames.new(10).drawing, [oval(500, 0, 50)])
    bpy.context.scene.frame_set(12)
    bpy.ops.sketchlift.generate()
    assert box(vertices_of("Sketch Mesh"))[:, 0] == pytest.approx([4.5, 5.5], abs=0.04)


def test_selected_strokes_only(addon):
    drawing = drawing_of(pencil([oval(0, 0, 100), oval(500, 0, 50)]))
    settings().selected_only = True
    set_on_strokes(drawing, ".selection", "BOOLEAN", [False, False])
    assert_refused(addon, "No strokes are selected")
    set_on_strokes(drawing, ".selection", "BOOLEAN", [False, True])
    drawing.id_data.update_tag()
    bpy.ops.sketchlift.generate()
    assert box(vertices_of("Sketch Mesh"))[:, 0] == pytest.approx([4.5, 5.5], abs=0.04)


def test_a_fill_with_no_line_is_a_closed_shape_and_a_hidden_material_is_left_out(addon):
    sketch = pencil([oval(0, 0, 100, turns=0.5), oval(900, 0, 100)])
    paint(sketch, 0, fill=(1, 0, 0))
    paint(sketch, 1, line=(0, 0, 0)).grease_pencil.hide = True
    bpy.ops.sketchlift.generate()
    vertices = vertices_of("Sketch Mesh")
    assert box(vertices)[:, ::2] == pytest.approx(np.array([[-1, -1], [1, 0]]), abs=0.05)
    assert np.hypot(vertices[:, 0], vertices[:, 2] + 0.1).min() < 0.05


def test_orbiting_after_drawing_keeps_the_strokes_own_plane(addon):
    pencil(example("bear"))
    with viewport((1.0, 0, 0.8), perspective=True):
        bpy.ops.sketchlift.generate()
    wanted = box(np.concatenate(example("bear")) * [0.01, -0.01])
    assert box(vertices_of("Sketch Mesh"))[:, ::2] == pytest.approx(wanted, abs=0.08)


@pytest.mark.parametrize("perspective", [False, True])
def test_strokes_at_many_depths_are_read_as_they_were_seen_even_after_orbiting(addon, perspective):
    seen, depth = oval(0, 0, 1, 0.5), 1.5 * np.sin(np.linspace(0, 6 * np.pi, 80))
    with viewport((1.1, 0, 2.0), perspective) as axes:
        pencil([np.column_stack([seen * (1 - perspective * depth[:, None] / 6), depth]) @ axes.T])
        bpy.ops.sketchlift.generate()
    with viewport((0.2, 0, -1)):
        bpy.ops.sketchlift.generate()
    found = vertices_of("Sketch Mesh") @ axes
    assert box(found)[:, :2] == pytest.approx(box(seen), abs=0.04)
    assert np.hypot(found[:, 0], 2 * found[:, 1]).max() < 1.08

    with viewport((0.2, 0, -1)):
        bpy.ops.sketchlift.use_view()
        bpy.ops.sketchlift.generate()
    assert np.ptp(vertices_of("Sketch Mesh") @ axes, axis=0)[2] > 2


def test_annotations(addon):
    settings().source = "ANNOTATION"
    assert_refused(addon, "no annotations")
    rest = {
        "name": "",
        "mouse_event": (0, 0),
        "location": (0, 0, 0),
        "pressure": 1,
        "size": 1,
        "time": 0,
        "x_tilt": 0,
        "y_tilt": 0,
    }
    with viewport():
        stroke = [dict(mouse=at, is_start=not k, **rest) for k, at in enumerate(oval(700, 450, 200, 120).tolist())]
        bpy.ops.gpencil.annotate(mode="DRAW", stroke=stroke)
        bpy.ops.sketchlift.generate()
    annotation = addon.versions.annotation_of(bpy.context.scene)
    drawn_points = np.array([point.co for point in annotation.layers[0].active_frame.strokes[0].points])
    vertices, size = vertices_of(*meshes()), np.ptp(drawn_points, axis=0).max()
    assert max(np.linalg.norm(vertices - point, axis=1).min() for point in drawn_points) < 0.1 * size


def turning(how):
    """What Pillow takes to save a picture that says it lies on its side."""
    exif, text, xmp = Image.Exif(), PngImagePlugin.PngInfo(), '<rdf:Description tiff:Orientation="6"/>'
    exif[0x0112] = 6
    text.add_itxt("XML:com.adobe.xmp", xmp, zip=True)
    return {"exif": exif} if how.startswith("exif") else {"pnginfo": text, "xmp": xmp.encode()}


@pytest.mark.parametrize("name", ["exif.jpg", "exif.png", "xmp.jpg", "xmp.png"])
def test_a_reference_photo_is_read_the_way_up_that_blender_shows_it(addon, tmp_path, name):
    drawn([oval(256, 200, 200, 80)], size=(512, 400)).save(tmp_path / name, **turning(name))
    empty = bpy.data.objects.new("Photo", None)
    empty.empty_display_type, empty.data = "IMAGE", bpy.data.images.load(str(tmp_path / name))
    assert empty.data.size[:] == (512, 400)
    bpy.context.collection.objects.link(empty)
    select("Photo")
    bpy.ops.sketchlift.generate()
    assert extent("Photo Mesh")[:2] == pytest.approx([400 / 512, 160 / 512], abs=0.02)


def test_a_packed_image_whose_file_has_gone_and_one_that_is_painted_on(addon, tmp_path):
    drawn([oval(256, 256, 200, 80)]).save(tmp_path / "egg.png")
    image = bpy.data.images.load(str(tmp_path / "egg.png"))
    image.pack()
    (tmp_path / "egg.png").unlink()
    settings().source, settings().image = "IMAGE", image
    bpy.ops.sketchlift.generate()
    assert extent("egg Mesh")[::2] == pytest.approx([800 / 512, 320 / 512], abs=0.04)

    image.pixels = (np.asarray(drawn([oval(256, 156, 60, 100)], mode="RGBA"))[::-1] / 255).ravel()
    bpy.ops.sketchlift.generate()
    assert box(vertices_of("egg Mesh"))[:, 2] == pytest.approx([0, 400 / 512], abs=0.03)


def test_the_panel_shows_the_ink_and_the_crop_and_sensitivity_choose_it(addon, tmp_path):
    image = drawn([oval(128, 256, 80)])
    image.paste(drawn([oval(128, 256, 80)], ink=(245, 245, 245), size=(256, 512)), (256, 0))
    image.save(tmp_path / "two.png")
    settings().source, settings().image = "IMAGE", bpy.data.images.load(str(tmp_path / "two.png"))
    ink = addon.work.background.state.ink

    def halves_with_ink():
        ink.icon()
        settle(addon)
        pixels = np.array(ink.preview.image_pixels[:], np.int32).view(np.uint8).reshape(256, 2, 128, 4).astype(int)
        return (pixels[..., 0] - pixels[..., 1] > 100).any((0, 2)).tolist()

    assert halves_with_ink() == [True, False]
    settings().sensitivity = 0.9
    assert halves_with_ink() == [True, True]
    settings().crop_left = 0.5
    assert halves_with_ink() == [False, True]
    bpy.ops.sketchlift.generate()
    assert box(vertices_of("two Mesh"))[:, 0] == pytest.approx([48 / 256, 208 / 256], abs=0.03)
    settings().crop_right = 0.6
    assert_refused(addon, "crop leaves nothing")


def test_each_layer_gets_its_own_mesh_and_keeps_it_when_renamed(addon):
    sketch = pencil([oval(0, 0, 100, 150)])
    add_layer(sketch, [oval(0, -200, 70)], "Head")
    add_layer(sketch, [np.array([[5.0, 5.0]])], "Slip")
    settings().each_layer = True
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Sketch Head Mesh", "Sketch Lines Mesh"] and "Slip" in addon.status.status.message
    assert box(vertices_of("Sketch Head Mesh"))[:, 2] == pytest.approx([1.3, 2.7], abs=0.04)

    sketch.data.layers["Head"].translation = (0, 0, 1)
    sketch.data.layers["Head"].name = "Skull"
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Sketch Head Mesh", "Sketch Lines Mesh"]
    assert box(vertices_of("Sketch Head Mesh"))[:, 2] == pytest.approx([2.3, 3.7], abs=0.04)
