"""Quads. QuadriFlow takes seconds, so a second Blender runs it."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..arrays import moved
from ..link import data
from ..steps import Pause, Routine

_SCRIPT = Path(__file__).with_name("finishing_script.py")
_LONGEST = 300  # Seconds. QuadriFlow can run for ever.


def in_quads(mesh: data.Mesh, quads: int, to_mirror: np.ndarray | None) -> Routine[data.Mesh | None]:
    """About this many quads, or None if that fails. They are mirrored in the x = 0 of the (4, 4) `to_mirror`."""
    frame = np.eye(4) if to_mirror is None else to_mirror
    blender = [bpy.app.binary_path, "--background", "--factory-startup", "--python", str(_SCRIPT), "--"]
    # As a module, Blender has no program of its own.
    command = blender if bpy.app.binary_path else [sys.executable, "-P", str(_SCRIPT)]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        given: dict[str, Any] = {
            "vertices": moved(mesh.vertices, frame),
            "faces": mesh.faces,
            "mirrored": to_mirror is not None,
        }
        np.savez(Path(folder, "in.npz"), quads=quads, **given)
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
            return data.Mesh(moved(out["vertices"], np.linalg.inv(frame)), out["faces"], polygons=out["polygons"])
