"""Having Blender install the extension."""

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
from .finding import FLATPAK, blender_program

# The script's path comes in a variable, so that it is never read as code.
_RUN = "import os, runpy; runpy.run_path(os.environ['SKETCHLIFT_INSTALL'], run_name='__main__')"


def install(blender: Path | None, server: str | None, key: Path | None) -> str:
    """Returns what to tell the user. Preferences that are not given stay as they are."""
    if key and not (server and key.is_file()):
        raise InputError("A key must be a file, and goes with --server.")
    preferences = {}
    if server:
        preferences = {"address": checked(server, keyed=bool(key)), "key": str(key.resolve()) if key else ""}
    program = blender_program(blender)
    # A Flatpak sees the home folder, but has a /tmp and a /usr of its own, and so cannot run this Python.
    sandboxed = program.name == FLATPAK
    preferences["program"] = "" if sandboxed else sys.executable
    with tempfile.TemporaryDirectory(dir=Path.home() if sandboxed else None) as folder:
        script = Path(folder, "sketchlift_install.py")
        shutil.copyfile(Path(__file__).with_name("install_script.py"), script)
        script.with_suffix(".json").write_text(json.dumps(preferences))
        build_extension(script.with_suffix(".zip"))
        version = _run(program, script)
    then = "press N for the Sketchlift tab" + ", then Set Up" * (sandboxed and not server)
    return f"Installed into Blender {version}. Restart it if it is open, and {then}."


def _run(program: Path, script: Path) -> str:
    """Returns Blender's version."""
    command = [str(program), "--background", "--python-exit-code", "1", "--python-expr", _RUN]
    variables = os.environ | {"SKETCHLIFT_INSTALL": str(script)}
    try:
        done = subprocess.run(command, env=variables, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise InputError(f"{program} cannot be run: {error.strerror}.") from error
    written = script.with_name("outcome")
    outcome = json.loads(written.read_bytes()) if written.exists() else {}
    if "version" in outcome:
        return outcome["version"]
    causes = re.findall(r"^\w+Error: (.+)", done.stdout + done.stderr, re.MULTILINE) or [f"status {done.returncode}"]
    raise SketchliftError(f"{program} did not install the extension ({outcome.get('error', causes[-1]).rstrip('.')}).")
