"""The built zip, installed in real Blender, against a real server with the shipped weights."""

import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest
import trimesh
from helpers import EXAMPLES, PROGRAM, dead_address, drawn, example, oval
from mathutils import Euler, Matrix
from PIL import Image


def pencil(strokes=(), name="Sketch"):
    """A Grease Pencil object with strokes, given in pixels, on its front plane at 100 pixels a unit."""
    store = getattr(bpy.data, "grease_pencils_v3", None)
    sketch = bpy.data.objects.new(name, (bpy.data.grease_pencils if store is None else store).new(name))
    bpy.context.collection.objects.link(sketch)
    bpy.context.view_layer.objects.active = sketch
    add_layer(sketch, strokes)
    return sketch


def add_layer(sketch, strokes):
    layer = sketch.data.layers.new("Lines")
    drawing = layer.frames.new(1).drawing
    if len(strokes):
        drawing.add_strokes([len(stroke) for stroke in strokes])
        points = np.insert(np.concatenate(strokes) * [0.01, -0.01], 1, 0, axis=1)
        drawing.attributes["position"].data.foreach_set("vector", points.ravel())
    return layer


def vertices_of(name, frame=None):
    """In the world, or in the space of the matrix `frame`."""
    bpy.context.view_layer.update()
    thing = bpy.data.objects[name]
    matrix = np.array(frame.inverted() @ thing.matrix_world if frame else thing.matrix_world)
    return np.array([vertex.co for vertex in thing.data.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]


def box(points):
    return np.array([points.min(0), points.max(0)])


def is_outward_and_closed(name):
    shape = trimesh.Trimesh(vertices_of(name), [p.vertices[:] for p in bpy.data.objects[name].data.polygons])
    return shape.is_watertight and shape.volume > 0


def contents():
    return sorted(block.name for block in [*bpy.data.objects, *bpy.data.meshes])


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


def test_one_undo_removes_the_whole_result(addon):
    pencil([oval(0, 0, 100)])
    before = contents()
    bpy.ops.ed.undo_push()
    bpy.ops.sketchlift.generate("EXEC_DEFAULT", True)
    assert len(contents()) == len(before) + 4
    bpy.ops.ed.undo()
    assert contents() == before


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


def test_orbiting_after_drawing_keeps_the_strokes_own_plane(addon):
    pencil(example("bear"))
    area = next(area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D")
    area.spaces.active.region_3d.view_rotation = Euler((1.0, 0, 0.8)).to_quaternion()
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0], area=area):
        placed = addon.capture.capture(bpy.context).to_world
    assert placed[:3, :3] == pytest.approx(np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]), abs=1e-4)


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
    bpy.context.scene.cursor.location = (5, 6, 7)
    bpy.ops.sketchlift.generate()
    found = box(vertices_of("photo Mesh"))
    assert found.mean(0) == pytest.approx([5, 6, 7], abs=0.1)
    assert (found[1] - found[0])[::2] == pytest.approx([2 * 160 / 512, 2 * 400 / 512], abs=0.05)


def test_the_settings_reach_the_server_and_survive_saving(addon, tmp_path):
    pencil(example("bear"))
    bpy.ops.sketchlift.generate()
    bpy.context.scene.sketchlift.quality, bpy.context.scene.sketchlift.category = "preview", "plant"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "bear.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "bear.blend"))
    bpy.ops.sketchlift.generate()
    assert len(vertices_of("Sketch Mesh.001")) < len(vertices_of("Sketch Mesh")) / 2
    assert "plant" in addon.operators.state.message


def test_a_server_is_started_from_path_when_none_answers_and_then_reused(addon, preferences, monkeypatch):
    monkeypatch.setenv("PATH", str(PROGRAM.parent))
    pencil([oval(0, 0, 100)])
    with dead_address() as preferences.address:
        preferences.program = ""
        bpy.ops.sketchlift.generate()
        started = addon.server.running()
        bpy.ops.sketchlift.generate()
    assert started and addon.server.running() is started
    assert "Sketch Mesh.001" in bpy.data.objects


def assert_refused(addon, cause):
    before = contents()
    with pytest.raises(RuntimeError, match=cause) as raised:
        bpy.ops.sketchlift.generate()
    assert "Traceback" not in str(raised.value)
    assert addon.operators.state.failed and cause in addon.operators.state.message
    assert contents() == before
    assert addon.operators.state.job is None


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


@pytest.mark.parametrize(
    ("program", "cause"),
    [("", "not on PATH"), ("/no/such/program", "cannot be run"), (shutil.which("false"), "The server stopped")],
)
def test_a_missing_server_is_explained(addon, preferences, monkeypatch, program, cause):
    monkeypatch.setenv("PATH", "")
    pencil([oval(0, 0, 100)])
    with dead_address() as preferences.address:
        preferences.program = program
        assert_refused(addon, cause)


def test_the_zip_passes_blenders_validator_and_declares_the_gpl(extension_zip):
    (tool,) = Path(bpy.utils.resource_path("LOCAL")).rglob("blender_ext.py")
    assert subprocess.run([sys.executable, tool, "validate", extension_zip]).returncode == 0
    manifest = tomllib.loads(zipfile.ZipFile(extension_zip).read("blender_manifest.toml").decode())
    assert manifest["license"] == ["SPDX:GPL-3.0-or-later"]


def test_the_extension_works_on_its_own_wheels_and_without_torch(extension_zip, server, tmp_path):
    """This environment's own pyzmq and msgpack would hide the bundled ones, so a new process loses sight of them."""
    script = f"""
import sys, bpy, numpy, requests
sys.path[:] = [p for p in sys.path if not (p.endswith("site-packages") and p.startswith(sys.prefix))]
bpy.ops.extensions.package_install_files(filepath={str(extension_zip)!r}, repo="user_default", enable_on_install=True)
bpy.context.preferences.addons["bl_ext.user_default.sketchlift"].preferences.address = {server!r}
bpy.context.scene.sketchlift.source = "IMAGE"
bpy.context.scene.sketchlift.image = bpy.data.images.load({str(EXAMPLES / "duck.png")!r})
bpy.ops.sketchlift.generate()
print("RESULT", "duck Mesh" in bpy.data.objects, "torch" in sys.modules, sys.modules["zmq"].__file__, flush=True)
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.sketchlift")
"""
    environment = {"BLENDER_USER_RESOURCES": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, timeout=120)
    assert f"RESULT True False {tmp_path}" in done.stdout, done.stderr


def test_parts_arrive_as_named_vertex_groups(addon):
    pencil(example("bear"))
    bpy.ops.sketchlift.generate()
    for name in ("Sketch Mesh", "Sketch Points"):
        thing = bpy.data.objects[name]
        assert set(thing.vertex_groups.keys()) == {"head", "torso", "arm", "leg"}
        leftmost = thing.data.vertices[int(vertices_of(name)[:, 0].argmin())]
        assert [thing.vertex_groups[member.group].name for member in leftmost.groups] == ["arm"]


def test_a_key_in_the_preferences_opens_a_keyed_server(addon, preferences, keyed_server):
    pencil([oval(0, 0, 100)])
    preferences.address, preferences.key = keyed_server[0], str(keyed_server[1] / "laptop.key")
    bpy.ops.sketchlift.generate()
    assert "Sketch Mesh" in bpy.data.objects and not addon.server.running()
    preferences.key = str(keyed_server[1] / "server.key")
    assert_refused(addon, "not a client's key")
