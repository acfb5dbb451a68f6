"""What `sketchlift install` leaves for Blender's next start, which a module goes through only when told to."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sketchlift.blender import extension

SCRIPT = """
import os, runpy, sys, bpy
from pathlib import Path

module, startup = "bl_ext.user_default.sketchlift", Path(bpy.utils.user_resource("SCRIPTS"), "startup")
saved = Path(bpy.utils.user_resource("CONFIG", create=True), "userpref.blend")

def next_start():
    script = runpy.run_path(str(startup / "sketchlift_install.py"))
    script["_on_load"]()
    return script["finish"]

def address_as_saved():
    bpy.ops.wm.read_userpref()
    return module in bpy.context.preferences.addons and bpy.context.preferences.addons[module].preferences.address

bpy.context.preferences.edit.undo_steps = 77
bpy.ops.wm.save_userpref()
without = saved.read_bytes()
older = Path(bpy.utils.resource_path("USER", major=bpy.app.version[0] - 1, minor=0), "config")
older.mkdir(parents=True)
saved.rename(older / saved.name)
bpy.context.preferences.edit.undo_steps = 32

runpy.run_path(sys.argv[1], run_name="__main__")
finish = next_start()
assert finish() and bpy.ops.preferences.copy_prev.poll()
bpy.ops.preferences.copy_prev()
assert not finish() and address_as_saved() == "tcp://127.0.0.1:7002"
assert bpy.context.preferences.edit.undo_steps == 77 and not list(startup.glob("sketchlift*"))

runpy.run_path(sys.argv[1], run_name="__main__")
saved.write_bytes(without)  # As a Blender that was open does when it quits.
assert not address_as_saved()
assert not next_start()() and address_as_saved() == "tcp://127.0.0.1:7002"
print("All is well.", flush=True)
os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere Blender would use the user's own folder.")
def test_it_survives_an_import_of_preferences_and_an_open_blender(extension_zip, tmp_path):
    script = tmp_path / "sketchlift_install.py"
    shutil.copy(Path(extension.__file__).with_name("install_script.py"), script)
    shutil.copy(extension_zip, script.with_suffix(".zip"))
    script.with_suffix(".json").write_text(json.dumps({"address": "tcp://127.0.0.1:7002"}))
    usual = {name: value for name, value in os.environ.items() if not name.startswith("BLENDER_")}
    home = {"XDG_CONFIG_HOME": str(tmp_path)}
    command = [sys.executable, "-c", SCRIPT, script]
    done = subprocess.run(command, env=usual | home, capture_output=True, text=True, timeout=120)
    assert "All is well." in done.stdout, done.stderr
