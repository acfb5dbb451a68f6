"""Which build of torch fits this machine."""

import os
import platform
import subprocess
import sys

TORCH = "2.13.0"
_INDEX = "https://download.pytorch.org/whl"
# Each CUDA build, with the oldest driver and the oldest and newest compute capability that it runs on.
_CUDA_BUILDS = (("cu130", 580, 7.5, 99.0), ("cu126", 528, 5.0, 9.0))


def obstacle() -> str:
    """Why no server can be set up here, or empty if one can."""
    is_arm = platform.machine().lower() in ("arm64", "aarch64")
    machine = {("darwin", False): "Intel Macs", ("win32", True): "Windows on ARM"}.get((sys.platform, is_arm))
    return f"Torch has no build for {machine}, so use a server on another machine." if machine else ""


def build_for(device: str) -> str:
    """As torch's index names it. A Mac has just one build, with no name."""
    if sys.platform == "darwin":
        return ""
    cards = [] if device == "cpu" else _cards()
    for name, oldest_driver, oldest, newest in _CUDA_BUILDS:
        if cards and cards[0][0] >= oldest_driver and oldest <= cards[0][1] <= newest:
            return name
    return "cpu"


def pip_arguments(build: str) -> list[str]:
    """Only torch comes from its own index, which also holds old copies of other packages."""
    if not build:
        return [f"torch=={TORCH}"]
    index = os.environ.get("SKETCHLIFT_TORCH_INDEX", _INDEX).rstrip("/")
    return [f"torch=={TORCH}+{build}", f"--find-links={index}/{build}/torch/"]


def _cards() -> list[tuple[int, float]]:
    """The driver's version and the compute capability of each NVIDIA card."""
    command = ["nvidia-smi", "--query-gpu=driver_version,compute_cap", "--format=csv,noheader"]
    try:
        said = subprocess.check_output(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=30)
        return [(int(line.split(b".")[0]), float(line.split(b",")[1])) for line in said.splitlines()]
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        return []
