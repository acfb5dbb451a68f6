"""What a command imports is most of the time that it takes."""

import subprocess
import sys

from helpers import EXAMPLES


def imported_by(*arguments):
    script = "import sys; from sketchlift.cli import main; assert main() == 0; print(*sys.modules)"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return set(done.stdout.split())


def test_a_servers_client_imports_neither_torch_nor_scipy(server, tmp_path):
    modules = imported_by("reconstruct", EXAMPLES / "duck.png", "-o", tmp_path / "duck.ply", "--server", server)
    assert "zmq" in modules and not modules & {"torch", "scipy", "skimage"}


def test_an_exact_mesh_imports_nothing_of_other_features_and_ends_quietly(tmp_path):
    modules = imported_by("reconstruct", EXAMPLES / "chair.png", "-o", tmp_path / "chair.ply", "--surface", "exact")
    unused = {"sketchlift.editing", "sketchlift.asset.rigging", "trimesh", "zmq"}
    assert "manifold3d" in modules and not modules & unused
