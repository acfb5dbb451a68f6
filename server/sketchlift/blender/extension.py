"""Building the Blender extension: the add-on's source, a copy of `wire`, and wheels of pyzmq and msgpack."""

import io
import json
import platform
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from ..wire.errors import InputError, SketchliftError
from ..wire.files import write_atomically

# Blender's name for each platform, and the wheel tags that it accepts.
PLATFORMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux_2_26_x86_64", "manylinux2014_x86_64"),
    "macos-arm64": ("macosx_11_0_arm64",),
    "macos-x64": ("macosx_11_0_x86_64",),
    "windows-x64": ("win_amd64",),
    "windows-arm64": ("win_arm64",),
}
_PYTHONS = ("3.11", "3.13")  # Those of Blender 4.3 to 5.2.
_REQUIREMENTS = ("pyzmq>=27,<28", "msgpack>=1.1,<2")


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
    wheels = _wheels(platforms)
    built = {"version": version("sketchlift"), "platforms": platforms, "wheels": [f"./{name}" for name in wheels]}
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in built.items())
    files["blender_manifest.toml"] = lines.encode() + (source / "blender_manifest.toml").read_bytes()

    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in sorted((files | wheels).items()):
            archive.writestr(name, data)
    write_atomically(output, content.getvalue())


def _this_platform() -> str:
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    name = f"{system}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"
    if name not in PLATFORMS:
        raise InputError(f"Blender is not released for {name}, so choose one with --platform.")
    return name


def _wheels(platforms: list[str]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        for name in platforms:
            for python in _PYTHONS:
                command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
                command += [f"--dest={folder}", f"--python-version={python}", *_REQUIREMENTS]
                done = subprocess.run(command + [f"--platform={tag}" for tag in PLATFORMS[name]], capture_output=True)
                if done.returncode:
                    cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
                    raise SketchliftError(f"pip could not fetch pyzmq and msgpack for {name} ({cause}).")
        return {f"wheels/{path.name}": path.read_bytes() for path in sorted(Path(folder).glob("*.whl"))}
