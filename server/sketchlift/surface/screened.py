"""Open3D's screened Poisson reconstruction, in a process of its own so that a crash in it costs one result."""

import importlib.util
import io
import subprocess
import sys
from pathlib import Path

import numpy as np

from ..geometry.volume import Volume
from ..wire.data import PointCloud
from ..wire.errors import InputError, SketchliftError

_SECONDS = 120
_MARGIN = 4


def solve_screened(cloud: PointCloud, voxel: float) -> Volume:
    """The distance to Open3D's surface on a grid. Its own mesh can be open or non-manifold; the grid's cannot."""
    if importlib.util.find_spec("open3d") is None:
        raise InputError("The screened solver needs Open3D, so install Sketchlift with its 'screened' extra.")
    origin = cloud.points.min(0) - _MARGIN * voxel
    request = io.BytesIO()
    np.save(request, np.hstack([(cloud.points - origin) / voxel, cloud.normals]))
    command = [sys.executable, "-P", str(Path(__file__).with_name("screened_worker.py")), str(_MARGIN)]
    try:
        done = subprocess.run(command, input=request.getvalue(), capture_output=True, timeout=_SECONDS, check=True)
    except subprocess.TimeoutExpired as error:
        raise SketchliftError(f"Open3D's solver did not finish in {_SECONDS} seconds.") from error
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {error.returncode}"
        raise SketchliftError(f"Open3D's solver failed ({cause}).") from error
    return Volume(np.load(io.BytesIO(done.stdout)), origin, voxel).sealed(-1)
