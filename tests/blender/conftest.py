import importlib
import os
import tempfile

import pytest
from helpers import PROGRAM, run

MODULE = "bl_ext.user_default.sketchlift"

# Blender reads this as it is imported, and must not touch the user's own settings.
_resources = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = _resources.name


@pytest.fixture(scope="session")
def extension_zip(tmp_path_factory):
    path = tmp_path_factory.mktemp("extension") / "sketchlift.zip"
    done = run("addon", "-o", path)
    assert done.returncode == 0, done.stderr
    return path


@pytest.fixture(scope="session")
def installed(extension_zip):
    import bpy

    bpy.ops.extensions.package_install_files(filepath=str(extension_zip), repo="user_default", enable_on_install=True)
    yield importlib.import_module(MODULE)
    bpy.ops.preferences.addon_disable(module=MODULE)


@pytest.fixture
def preferences(installed, server):
    import bpy

    chosen = bpy.context.preferences.addons[MODULE].preferences
    chosen.address, chosen.program, chosen.key = server, str(PROGRAM), ""
    return chosen


@pytest.fixture
def addon(installed, preferences):
    """The installed extension, with an empty scene."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    yield installed
    installed.work.server.stop()
