"""A result looks like its drawing, and the artist's own paint is never lost."""

import io

import bpy
import numpy as np
import pytest
import trimesh
from helpers import drawn, example, oval, seen_from, validated
from PIL import Image
from scenes import (
    add_layer,
    drawing_of,
    duplicate,
    extent,
    meshes,
    paint,
    pencil,
    reopen,
    select,
    settings,
    settle,
    vertices_of,
    viewport,
)

from sketchlift.wire.data import Mesh


@pytest.fixture
def ball(addon):
    """A red one, already made."""
    settings().quality, settings().surface = "preview", "soft"
    paint(sketch := pencil([oval(0, 0, 100)]), 0, line=(0, 0, 0), fill=(1, 0, 0))
    bpy.ops.sketchlift.generate()
    return sketch


def repaint(sketch, colour):
    sketch.data.materials[1].grease_pencil.fill_color = (*colour, 1)
    select(sketch.name)


def node_of(name="Sketch Mesh"):
    return bpy.data.objects[name].data.materials[0].node_tree.nodes.active


def texture_at(x, z, name="Sketch Mesh", back=False):
    """sRGB bytes, through Blender's own UVs and pixels."""
    mesh, image = bpy.data.objects[name].data, node_of(name).image
    pixels = (np.reshape(image.pixels[:], (*image.size, 4))[::-1, :, :3] * 255).round().astype(np.uint8)
    loops = np.array([triangle.loops[:] for triangle in mesh.loop_triangles])
    uvs = np.array([corner.vector for corner in mesh.uv_layers.active.uv])[loops]
    faces = np.array([loop.vertex_index for loop in mesh.loops])[loops]
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG", compress_level=1)
    shape = Mesh(vertices_of(name)[:, [0, 2, 1]] * [1, 1, -1], faces, uvs=uvs, texture=png.getvalue())
    return seen_from(shape, np.column_stack([x, z]), back)


def colour_at(name, x, z, side=-1):
    """Of the attribute: on the front, or with `side` 1 on the back."""
    vertices = vertices_of(name)
    nearest = (np.hypot(vertices[:, 0] - x, vertices[:, 2] - z) + (vertices[:, 1] * side < 0)).argmin()
    return bpy.data.objects[name].data.color_attributes.active_color.data[int(nearest)].color[:3]


def test_fills_and_lines_become_a_packed_texture_and_a_colour_attribute(addon):
    settings().surface = "soft"
    sketch = pencil([oval(0, 0, 100), oval(0, -150, 60), np.array([[-30.0, 0], [30, 0]]), oval(0, 50, 20)])
    looks = [((0, 0, 0), (1, 0, 0)), (None, (0, 0, 1)), ((0, 1, 0), None), (None, (1, 1, 0))]
    for stroke, colours in enumerate(looks):
        paint(sketch, stroke, *colours)
    for point in drawing_of(sketch).strokes[2].points:
        point.radius = 0.05
    with viewport():
        bpy.ops.sketchlift.generate()
        assert bpy.context.space_data.shading.color_type == "TEXTURE"
    places, colours = [(0.6, 0), (0, 0), (0, -0.5), (0, 1.7)], np.array([(1, 0, 0), (0, 1, 0), (1, 1, 0), (0, 0, 1)])
    assert np.array([colour_at("Sketch Mesh", *place) for place in places]) == pytest.approx(colours, abs=0.02)
    assert texture_at(*np.transpose(places)) == pytest.approx(255 * colours, abs=4)
    assert node_of().image.packed_file and node_of().image.size[:] == (1024, 1024)

    select("Sketch Mesh")
    bpy.ops.sketchlift.rebuild()
    assert colour_at("Sketch Mesh", 0.6, 0) == pytest.approx((1, 0, 0))
    assert texture_at([0.6], [0])[0] == pytest.approx([255, 0, 0], abs=4)

    mesh, settings().texture = bpy.data.objects["Sketch Mesh"].data, 0
    bpy.ops.sketchlift.generate()
    assert any(link.from_node.type == "VERTEX_COLOR" for link in mesh.materials[0].node_tree.links)
    settings().colours = False
    bpy.ops.sketchlift.generate()
    assert not (mesh.color_attributes or mesh.materials or mesh.uv_layers or bpy.data.images)


def rendered(path, x, z):
    """What Blender itself shows of the sketch at these places, from the front."""
    scene, camera = bpy.context.scene, bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.data.type, camera.data.ortho_scale = "ORTHO", 4
    camera.location, camera.rotation_euler, scene.camera = (0, -5, 0), (np.pi / 2, 0, 0), camera
    scene.collection.objects.link(camera)
    scene.render.engine, scene.render.filepath = "CYCLES", str(path)
    scene.render.resolution_x = scene.render.resolution_y = 200
    scene.view_settings.view_transform, scene.cycles.samples, scene.cycles.use_denoising = "Standard", 1, False
    bpy.ops.render.render(write_still=True)
    return np.asarray(Image.open(path))[(100 - 50 * z).astype(int), (100 + 50 * x).astype(int), :3]


@pytest.mark.parametrize("gradient", ["LINEAR", "RADIAL"])
def test_opacity_vertex_colour_gradients_and_blending_are_as_blender_shows_them(addon, tmp_path, gradient):
    settings().quality, settings().surface = "preview", "soft"
    sketch = pencil([oval(0, 0, 150), oval(-60, -50, 30), np.array([[20.0, 60], [50, 60], [80, 60]])])
    style = paint(sketch, 0, fill=(0.9, 0.1, 0.1)).grease_pencil
    style.fill_style, style.gradient_type, style.mix_color = "GRADIENT", gradient, (0.1, 0.2, 0.9, 1)
    style.texture_angle, style.texture_scale, style.texture_offset, style.mix_factor = 1, (4, 5), (0.3, -1.4), 0.2
    paint(sketch, 1, fill=(0, 1, 0))
    paint(sketch, 2, line=(0, 0, 0))
    strokes = drawing_of(sketch).strokes
    strokes[1].fill_color = (1, 1, 0, 0.5)
    for point in strokes[2].points:
        point.radius, point.opacity, point.vertex_color = 0.15, 0.6, (0, 1, 1, 1)
    for stroke in strokes:
        stroke.fill_opacity = 1
    for name, place, colour in (("Shadow", (-50, 60), (0, 0, 0)), ("Tint", (60, -50), (0.2, 1, 0.2))):
        layer = add_layer(sketch, [oval(*place, 30)], name)
        paint(sketch, 0, fill=colour, layer=name)
        layer.frames[0].drawing.strokes[0].fill_opacity = 1
        layer.opacity, layer.blend_mode = (0.25, "REGULAR") if name == "Shadow" else (1, "MULTIPLY")
    for layer in sketch.data.layers:
        layer.use_lights = False

    x, z = np.array([(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (-0.6, 0.5), (0.35, -0.6), (-0.5, -0.6), (0.6, 0.5)]).T
    shown = rendered(tmp_path / "sketch.png", x, z)
    bpy.ops.sketchlift.generate()
    assert np.ptp(shown[:5], axis=0).max() > 40 and texture_at(x, z) == pytest.approx(shown, abs=9)


def test_an_image_gives_its_colours_and_black_lines_stay_on_white(addon, tmp_path):
    settings().quality, settings().surface = "preview", "soft"
    drawn([oval(256, 256, 200), oval(256, 256, 12)], 24, "blue").save(tmp_path / "ring.png")
    settings().source, settings().image = "IMAGE", bpy.data.images.load(str(tmp_path / "ring.png"))
    bpy.ops.sketchlift.generate()
    assert texture_at([0.04, 0.4], [0, 0], "ring Mesh").tolist() == [[0, 0, 255], [255, 255, 255]]
    settings().source = "OBJECT"
    pencil([oval(0, 0, 100), np.array([[20.0, -30], [20, 30]])])
    bpy.ops.sketchlift.generate()
    assert texture_at([0.2, 0.5], [0, 0]) == pytest.approx(np.array([[0] * 3, [255] * 3]), abs=40)


def test_making_it_again_reuses_the_image_and_survives_saving_and_undo(ball, tmp_path):
    bpy.ops.ed.undo_push()
    repaint(ball, (0, 0, 1))
    bpy.ops.sketchlift.generate()
    bpy.ops.ed.undo_push()
    assert texture_at([0], [0]).tolist() == [[0, 0, 255]] and len(bpy.data.images) == 1
    bpy.ops.ed.undo()
    assert texture_at([0], [0]).tolist() == [[255, 0, 0]]
    reopen(tmp_path)
    repaint(bpy.data.objects["Sketch"], (0, 1, 0))
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Sketch Mesh"] and texture_at([0], [0]).tolist() == [[0, 255, 0]] and len(bpy.data.images) == 1


@pytest.mark.parametrize("saved", [False, True])
def test_a_painted_image_is_never_overwritten(ball, tmp_path, saved):
    image = node_of().image
    image.pixels = [1.0, 1.0, 0.0, 1.0] * (image.size[0] * image.size[1])
    if saved:
        image.pack()
        reopen(tmp_path)
    bpy.ops.sketchlift.generate()
    assert len(meshes()) == 2 and texture_at([0], [0]).tolist() == [[255, 255, 0]]


def test_a_changed_material_keeps_its_changes_and_a_copy_keeps_its_colours(ball):
    def shader():
        return bpy.data.objects["Sketch Mesh"].data.materials[0].node_tree.nodes["Principled BSDF"]

    shader().inputs["Metallic"].default_value = 1
    copy = duplicate("Sketch Mesh").name
    repaint(ball, (0, 0, 1))
    settings().limit_faces, settings().faces = True, 500
    bpy.ops.sketchlift.generate()
    assert texture_at([0], [0]).tolist() == [[0, 0, 255]] and shader().inputs["Metallic"].default_value == 1
    assert texture_at([0], [0], copy).tolist() == [[255, 0, 0]]
    settings().colours = False
    bpy.ops.sketchlift.generate()
    assert shader().inputs["Metallic"].default_value == 1


def test_live_shows_colour_and_variations_leave_no_images_behind(addon, ball):
    bpy.context.window_manager.sketchlift_live = True
    repaint(ball, (0, 1, 0))
    settle(addon)
    assert texture_at([0], [0]).tolist() == [[0, 255, 0]]
    bpy.context.window_manager.sketchlift_live, settings().variations = False, 2
    settle(addon)
    bpy.ops.sketchlift.variations()
    select("Sketch Variation")
    bpy.ops.sketchlift.keep()
    assert len(bpy.data.images) == 1 and texture_at([0], [0]).tolist() == [[0, 255, 0]]


def test_the_textures_survive_gltf_and_fbx(ball, tmp_path):
    settings().limit_faces, settings().faces = True, 500
    bpy.ops.sketchlift.generate()
    bpy.ops.object.select_all(action="DESELECT")
    select("Sketch Mesh").select_set(True)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "ball.glb"), use_selection=True, export_tangents=True)
    bpy.ops.export_scene.fbx(
        filepath=str(tmp_path / "ball.fbx"), use_selection=True, path_mode="COPY", embed_textures=True
    )
    material = trimesh.load(tmp_path / "ball.glb", force="mesh").visual.material
    assert material.baseColorTexture.getpixel((300, 700))[:3] == (255, 0, 0) and material.normalTexture
    assert validated(tmp_path / "ball.glb") == []

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "ball.fbx"))
    assert len(bpy.data.images) == 2 and bpy.data.images[0].pixels[:3] == (1, 0, 0)


def test_quads_keep_the_texture_and_are_mirrored_and_size_is_in_the_scenes_units(addon):
    paint(pencil(example("bear")), 0, line=(0, 0, 0), fill=(1, 0, 0))
    settings().limit_faces, settings().faces, settings().quads = True, 1000, True
    settings().symmetry, settings().placement, settings().size = "on", "UPRIGHT", 1.8
    bpy.ops.sketchlift.generate()
    vertices = vertices_of("Sketch Mesh")
    assert {len(face.vertices) for face in bpy.data.objects["Sketch Mesh"].data.polygons} == {4}
    assert np.linalg.norm(vertices[:, None] - vertices * [-1, 1, 1], axis=2).min(1).max() < 1e-3
    assert extent("Sketch Mesh").max() == pytest.approx(1.8, rel=1e-4)
    assert [255, 0, 0] in texture_at([0, 0], [0.7, 1.4], back=True).tolist() and len(bpy.data.images) == 2
