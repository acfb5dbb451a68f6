"""The wheel, away from the checkout."""

import shutil
import subprocess
import sys
import zipfile

from helpers import EXAMPLES, ROOT


def test_a_wheel_holds_all_that_it_needs_to_make_a_mesh_and_the_extension(tmp_path):
    source = tmp_path / "source"
    for folder in ("server", "training", "blender_addon"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    wanted = sorted(path.name for path in source.rglob("*.py"))
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--target", tmp_path / "site"]
    subprocess.run([*pip, source], check=True)
    shutil.rmtree(source)

    script = f"""
import sys, sketchlift, sketchlift.cli
assert sketchlift.__file__.startswith({str(tmp_path)!r})
assert sketchlift.cli.main(["reconstruct", {str(EXAMPLES / "duck.png")!r}, "-o", "../duck.glb"]) == 0
assert sketchlift.cli.main(["addon", "-o", "../addon.zip"]) == 0
assert not {{"open3d", "numba", "sketchlift_training"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path / "site", check=True)
    assert sorted(path.name for path in (tmp_path / "site").rglob("*.py")) == wanted
    assert (tmp_path / "duck.glb").stat().st_size > 100_000
    assert {"blender_manifest.toml", "ui/panel.py", "wire/client.py"} <= set(
        zipfile.ZipFile(tmp_path / "addon.zip").namelist()
    )
