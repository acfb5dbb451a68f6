"""Which build of torch fits this machine."""

import os
import platform
import subprocess
import sys

TORCH = "2.16.0"
_INDEX = "https://download.pytorch.org/whl"
_CUDA, _OLDEST_DRIVER, _OLDEST_CARD = "cu132", 580, 7.5  # The last is a compute capability.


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
    return _CUDA if cards and cards[0][0] >= _OLDEST_DRIVER and cards[0][1] >= _OLDEST_CARD else "cpu"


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
