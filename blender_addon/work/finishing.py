"""Quads and UVs. Blender's tools for them take seconds and need a mode of their own, so a second Blender runs them."""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ..scene.geometry import Geometry
from ..steps import Pause, Task

_SCRIPT = Path(__file__).with_name("finishing_script.py")
_LONGEST = 300  # Seconds. QuadriFlow can run for ever.


def finished(mesh: Geometry, quads: int, uvs: bool) -> Task[Geometry | None]:
    """A mesh of triangles with about this many `quads` if that is not 0, and unwrapped if `uvs`. None if that fails."""
    blender = [bpy.app.binary_path, "--background", "--factory-startup", "--python", str(_SCRIPT), "--"]
    # As a module, Blender has no program of its own.
    command = blender if bpy.app.binary_path else [sys.executable, "-P", str(_SCRIPT)]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        np.savez(
            Path(folder, "in.npz"), vertices=mesh.vertices, faces=mesh.corners.reshape(-1, 3), quads=quads, uvs=uvs
        )
        quiet, until = subprocess.DEVNULL, time.monotonic() + _LONGEST
        flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        with subprocess.Popen(
            [*command, folder], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, creationflags=flags
        ) as process:
            try:
                while process.poll() is None and time.monotonic() < until:
                    yield Pause.WAITING
            finally:
                process.kill()
        if not Path(folder, "out.npz").exists():
            return None
        with np.load(Path(folder, "out.npz")) as out:
            shape = {name: out[name] for name in ("vertices", "corners", "sizes")}
            return replace(mesh.taken(out["nearest"]), **shape, uvs=out["uvs"] if uvs else None)
