"""Run by Blender for `sketchlift install`, with the extension in a .zip and its order in a .json of this file's name.

Preferences cannot always be saved for good at that time: an open Blender may save its own over them, and a new Blender
offers to import the last version's only while it has none. So a copy of this file waits among Blender's startup
scripts, finishes the work when a window next opens, and deletes itself.
"""

import json
import shutil
from pathlib import Path

import bpy

_MODULE = "bl_ext.user_default.sketchlift"
_SCRIPT, _ZIP, _ORDER = (Path(__file__).with_suffix(suffix) for suffix in (".py", ".zip", ".json"))


def install() -> None:
    if bpy.app.version < (4, 3):
        raise RuntimeError(f"it is version {bpy.app.version_string}, and Sketchlift needs 4.3 or later")
    may_import = bpy.ops.preferences.copy_prev.poll()
    _unpack()
    _enable()
    startup = Path(bpy.utils.user_resource("SCRIPTS", path="startup", create=True))
    for path in (_SCRIPT, _ORDER, *[_ZIP] * may_import):
        shutil.copy(path, startup)
    if not may_import:
        (startup / _ZIP.name).unlink(missing_ok=True)
        bpy.ops.wm.save_userpref()


def register() -> None:
    if not bpy.app.factory_startup:
        bpy.app.handlers.load_post.append(_on_load)
        bpy.app.timers.register(finish, persistent=True)


def unregister() -> None:
    if _on_load in bpy.app.handlers.load_post:
        bpy.app.handlers.load_post.remove(_on_load)
    if bpy.app.timers.is_registered(finish):
        bpy.app.timers.unregister(finish)


def finish() -> float | None:
    """Waits until Blender has preferences. An import may have brought an older Sketchlift with them."""
    if not Path(bpy.utils.user_resource("CONFIG"), "userpref.blend").exists():
        return 1
    if _ZIP.exists() and _is_installed():
        _unpack()
    if _enable():
        bpy.ops.wm.save_userpref()
    for path in (_SCRIPT, _ORDER, _ZIP):
        path.unlink(missing_ok=True)
    return None


@bpy.app.handlers.persistent
def _on_load(*_: object) -> None:
    was_dirty = bpy.context.preferences.is_dirty
    _enable()
    bpy.context.preferences.is_dirty = was_dirty  # Or Blender would save them as it quits.


def _is_installed() -> bool:
    return Path(bpy.utils.user_resource("EXTENSIONS"), "user_default", "sketchlift").is_dir()


def _unpack() -> None:
    bpy.ops.extensions.package_install_files(filepath=str(_ZIP), repo="user_default", enable_on_install=True)


def _enable() -> bool:
    """Unless another Blender has finished the work, or the artist has removed the extension."""
    if not (_ORDER.exists() and _is_installed()):
        return False
    if _MODULE not in bpy.context.preferences.addons:
        bpy.ops.preferences.addon_enable(module=_MODULE)
    for name, value in json.loads(_ORDER.read_bytes()).items():
        setattr(bpy.context.preferences.addons[_MODULE].preferences, name, value)
    return True


if __name__ == "__main__":
    # The outcome goes in a file, since nothing that the Microsoft Store's Blender prints comes back.
    try:
        install()
        outcome = {"version": bpy.app.version_string}
    except Exception as error:
        outcome = {"error": str(error).strip().partition("\n")[0]}
    _SCRIPT.with_name("outcome").write_text(json.dumps(outcome))
