"""Installing, the first sketch, finding a server, and what the interface says."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest
from helpers import EXAMPLES, PROGRAM, dead_address, oval, run
from scenes import assert_refused, meshes, pencil, settings, settle, viewport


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


def test_a_server_is_started_from_path_when_none_answers_and_then_reused(addon, preferences, monkeypatch):
    monkeypatch.setenv("PATH", str(PROGRAM.parent))
    pencil([oval(0, 0, 100)])
    with dead_address() as preferences.address:
        preferences.program = ""
        bpy.ops.sketchlift.generate()
        started = addon.work.server.running()
        bpy.ops.sketchlift.generate()
    assert started and addon.work.server.running() is started
    assert meshes() == ["Sketch Mesh"]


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


def test_a_key_in_the_preferences_opens_a_keyed_server(addon, preferences, keyed_server):
    pencil([oval(0, 0, 100)])
    preferences.address, preferences.key = keyed_server[0], str(keyed_server[1] / "laptop.key")
    bpy.ops.sketchlift.generate()
    assert "Sketch Mesh" in bpy.data.objects and not addon.work.server.running()
    preferences.key = str(keyed_server[1] / "server.key")
    assert_refused(addon, "not a client's key")


def test_one_command_installs_into_the_blender_on_the_path_and_keeps_other_preferences(tmp_path):
    """The module has no program, so a few lines give it Blender's command line."""
    program = tmp_path / "it's here" / "blender"
    program.parent.mkdir()
    lines = [
        "import os, sys, bpy",
        "bpy.ops.wm.read_userpref()",
        "exec(sys.argv[-1])",
        "sys.stdout.flush()",
        "os._exit(0)",
    ]
    program.write_text("\n".join([f"#!{sys.executable}", *lines]))
    program.chmod(0o755)
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path), "PATH": str(program.parent)}

    def blender(code):
        return subprocess.run([program, code], env=environment, capture_output=True, text=True, timeout=120).stdout

    blender("bpy.context.preferences.edit.undo_steps = 77; bpy.ops.wm.save_userpref()")
    done = run("install", "--server", "localhost:7001", env=environment)
    assert done.returncode == 0 and bpy.app.version_string in done.stdout, done.stderr
    own = "p.addons['bl_ext.user_default.sketchlift'].preferences"
    said = blender(f"p = bpy.context.preferences; print(p.edit.undo_steps, {own}.address, {own}.program)")
    assert f"77 tcp://127.0.0.1:7001 {sys.executable}" in said


def test_installing_into_what_is_not_blender_is_explained(tmp_path):
    done = run("install", "--blender", tmp_path)
    assert done.returncode == 1 and "Blender was not found" in done.stderr


def test_new_sketch_faces_the_view_enters_draw_mode_and_wakes_the_server(addon):
    bpy.context.scene.cursor.location, settings().category, settings().quality = (1, 2, 3), "fish", "high"
    addon.status.status.of_server("Server not started")
    with viewport((1.0, 0, 0.8)) as axes:
        bpy.ops.sketchlift.new_sketch()
    sketch = bpy.context.active_object
    assert bpy.context.mode == "PAINT_GREASE_PENCIL" and sketch.location[:] == (1, 2, 3)
    assert np.array(sketch.matrix_world)[:3, [0, 2]] == pytest.approx(axes[:, :2], abs=1e-5)
    assert (settings().category, settings().quality) == ("auto", "high")
    settle(addon)
    assert addon.status.status.server == "Server ready" and addon.status.status.device


def test_every_control_has_a_tooltip_and_the_button_is_in_the_grease_pencil_menus(addon):
    for kind in (addon.settings.SceneSettings, addon.settings.Preferences):
        for name in kind.__annotations__:
            described = kind.bl_rna.properties[name]
            assert all(each.description for each in [described, *getattr(described, "enum_items", [])]), name
    for name in dir(bpy.ops.sketchlift):
        assert len(getattr(bpy.ops.sketchlift, name).get_rna_type().description) > 20
    for menu in (bpy.types.VIEW3D_MT_paint_grease_pencil, bpy.types.VIEW3D_MT_edit_greasepencil):
        assert any(draw.__module__.startswith(addon.__name__) for draw in menu.draw._draw_funcs)
