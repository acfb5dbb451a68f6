"""Building the Blender extension: the add-on, a copy of `wire` with its wheels, and what Set Up installs."""

import itertools
import json
import platform
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from ..wire.errors import InputError, SketchliftError
from ..wire.files import write_atomically
from .own_wheel import own_wheel, zipped

# Blender's name for each platform, and the wheel tags that it accepts.
PLATFORMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux_2_26_x86_64", "manylinux2014_x86_64"),
    "linux-arm64": ("manylinux_2_28_aarch64", "manylinux_2_27_aarch64", "manylinux2014_aarch64"),
    "macos-arm64": ("macosx_11_0_arm64",),
    "macos-x64": ("macosx_11_0_x86_64",),
    "windows-x64": ("win_amd64",),
    "windows-arm64": ("win_arm64",),
}
_PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")  # A distribution builds Blender on its own Python.
_REQUIREMENTS = ("pyzmq>=27,<28", "msgpack>=1.1,<2")
_PIP = "pip>=25.3,<27"  # Set Up runs it. Older ones download each wheel merely to choose it.


def build_extension(output: Path, target: str | None = None) -> None:
    """`target` is a key of PLATFORMS, "all", or None for this machine."""
    if output.suffix.lower() != ".zip":
        raise InputError(f"The extension is a zip file, so {output} must end in .zip.")
    platforms = list(PLATFORMS) if target == "all" else [target or _this_platform()]
    # Found and not imported, since importing it needs Blender.
    spec = find_spec("sketchlift_addon")
    assert spec and spec.origin
    source = Path(spec.origin).parent
    files = {path.relative_to(source).as_posix(): path.read_bytes() for path in source.rglob("*.py")}
    files |= {f"wire/{path.name}": path.read_bytes() for path in (Path(__file__).parents[1] / "wire").glob("*.py")}
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(_wheels, *zip(*itertools.product(platforms, _PYTHONS)))
        fetched = {name: content for each in found for name, content in each.items()}
    # Blender installs only those that the manifest names.
    wheels = {f"wheels/{name}": content for name, content in sorted(fetched.items()) if not name.startswith("pip-")}
    files |= {
        f"server/{name}": data for name, data in [*fetched.items(), own_wheel()] if f"wheels/{name}" not in wheels
    }
    built = {"version": version("sketchlift"), "platforms": platforms, "wheels": [f"./{name}" for name in wheels]}
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in built.items())
    files["blender_manifest.toml"] = lines.encode() + (source / "blender_manifest.toml").read_bytes()
    write_atomically(output, zipped(dict(sorted((files | wheels).items()))))


def _this_platform() -> str:
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    name = f"{system}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"
    if name not in PLATFORMS:
        raise InputError(f"Blender is not released for {name}, so choose one with --platform.")
    return name


def _wheels(name: str, python: str) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", f"--dest={folder}"]
        command += [f"--python-version={python}", *_REQUIREMENTS, *[_PIP] * (python == _PYTHONS[0])]
        done = subprocess.run(command + [f"--platform={tag}" for tag in PLATFORMS[name]], capture_output=True)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise SketchliftError(f"pip could not fetch the wheels for {name} ({cause}).")
        return {path.name: path.read_bytes() for path in Path(folder).glob("*.whl")}
