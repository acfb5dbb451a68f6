"""Finding Blender, and having it install the extension and save the preferences."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from ..wire.address import checked
from ..wire.errors import InputError, SketchliftError
from .extension import build_extension

_PROGRAMS = ("blender", "blender.exe", "Contents/MacOS/Blender")
_MARK = "Sketchlift is in "
# Run by Blender. What varies comes in a variable, so that it is never read as code.
_SCRIPT = f"""
import bpy, json, os
job, module = json.loads(os.environ["SKETCHLIFT_INSTALL"]), "bl_ext.user_default.sketchlift"
if bpy.app.version < (4, 3):
    raise RuntimeError("it is version " + bpy.app.version_string + ", and Sketchlift needs 4.3 or later")
bpy.ops.extensions.package_install_files(filepath=job["zip"], repo="user_default", enable_on_install=True)
for name, value in job["preferences"].items():
    setattr(bpy.context.preferences.addons[module].preferences, name, value)
bpy.ops.wm.save_userpref()
print("{_MARK}" + bpy.app.version_string, flush=True)
"""


def install(blender: Path | None, server: str | None, key: Path | None) -> str:
    """Returns Blender's version. Preferences that are not given stay as they are."""
    if key and not (server and key.is_file()):
        raise InputError("A key must be a file, and goes with --server.")
    preferences = {"program": sys.executable}
    if server:
        preferences |= {"address": checked(server, keyed=bool(key)), "key": str(key.resolve()) if key else ""}
    program = _program(blender)
    with tempfile.TemporaryDirectory() as folder:
        build_extension(archive := Path(folder, "sketchlift.zip"))
        job = {"SKETCHLIFT_INSTALL": json.dumps({"zip": str(archive), "preferences": preferences})}
        command = [str(program), "--background", "--python-exit-code", "1", "--python-expr", _SCRIPT]
        try:
            done = subprocess.run(command, env=os.environ | job, capture_output=True, text=True, errors="replace")
        except OSError as error:
            raise InputError(f"{program} cannot be run: {error.strerror}.") from error
    if found := re.search(f"^{_MARK}(.+)", done.stdout, re.MULTILINE):
        return found[1]
    causes = re.findall(r"^\w+Error: (.+)", done.stdout + done.stderr, re.MULTILINE) or [f"status {done.returncode}"]
    raise SketchliftError(f"{program} did not install the extension ({causes[-1].rstrip('.')}).")


def _program(given: Path | None) -> Path:
    if not given and (on_path := shutil.which("blender")):
        return Path(on_path)
    for place in [given] if given else _usual_places():
        for path in (place, *(place / name for name in _PROGRAMS)):
            if path.is_file():
                return path.absolute()
    raise InputError(f"Blender was not found{f' at {given}' if given else ''}, so give its program with --blender.")


def _usual_places() -> list[Path]:
    """Where installers, Steam and unpacked downloads put it, the newest version first."""
    home, programs = Path.home(), [Path(os.environ.get(name, "/")) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)")]
    folders = [Path("/Applications"), Path("/opt"), home, home / "Applications", programs[0] / "Blender Foundation"]
    steams = [programs[1] / "Steam", home / ".steam/steam", home / "Library/Application Support/Steam"]
    folders += [steam / "steamapps/common" / inner for steam in steams for inner in ("", "Blender")]
    places = [place for folder in folders for place in folder.glob("[Bb]lender*") if place.is_dir()]
    return sorted(places, key=lambda place: [int(number) for number in re.findall(r"\d+", place.name)], reverse=True)
