"""A folder of drawings on a Ray instance that is confined to this machine."""

import os
import shutil
import subprocess
import sys

import trimesh
from helpers import EXAMPLES, run

HEAD = """
import select, sys, ray
cluster = ray.init("local", num_cpus=2, num_gpus=1, include_dashboard=False, object_store_memory=100 << 20)
print(cluster["gcs_address"], flush=True)
least = 1
while not select.select([sys.stdin], [], [], 0.2)[0]:
    least = min(least, ray.available_resources().get("GPU", 0))
print(least, flush=True)
ray.shutdown()
"""


def test_a_folder_is_shared_out_and_a_bad_file_does_not_stop_it(tmp_path):
    # Without this file a new Ray head asks the cloud providers' metadata addresses where it is running.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    confined = {"HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    environment = os.environ | confined
    drawings = shutil.copytree(EXAMPLES, tmp_path / "drawings")
    (drawings / "broken.png").write_text("not an image")

    with subprocess.Popen([sys.executable, "-c", HEAD], env=environment, stdin=-1, stdout=-1, text=True) as head:
        address = head.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        done = run("reconstruct", drawings, "-o", tmp_path / "out", "--ray", address, env=environment)
        assert float(head.communicate()[0]) < 1  # Tasks took shares of the GPU that it claims to have.

    assert done.returncode == 1 and "broken.png" in done.stderr and "Traceback" not in done.stderr
    meshes = {path.stem: trimesh.load(path) for path in (tmp_path / "out").iterdir()}
    assert sorted(meshes) == ["airplane", "bear", "chair", "duck", "mug"]
    assert all(mesh.is_watertight for mesh in meshes.values())
    assert meshes["duck"].extents.max() < 1 < 100 < meshes["mug"].extents.max()
