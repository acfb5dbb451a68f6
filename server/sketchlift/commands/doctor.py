"""`sketchlift doctor`: what is installed, and whether it works."""

import platform
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from ..wire.client import Remote
from ..wire.errors import NoServerError, SketchliftError
from ..wire.messages import PROTOCOL

_PACKAGES = ("torch", "numpy", "scipy", "pillow", "pyzmq", "msgpack", "open3d", "numba", "ray")


def diagnose(server: str, key: Path | None, weights: Path | None, device: str, say: Callable[[str], None]) -> bool:
    """Whether all is well. A GPU that fails is a fault, but it is none that no server runs."""
    from ..networks.device import chosen, notice
    from ..networks.weights import folder_with, load_network
    from ..operations import NETWORKS, warm_up

    say(f"sketchlift  {version('sketchlift')}, protocol {PROTOCOL}, Python {platform.python_version()}")
    for name in _PACKAGES:
        try:
            say(f"{name:11} {version(name)}")
        except PackageNotFoundError:
            say(f"{name:11} not installed")
    try:
        warm_up(None, device)
        say(f"device      {notice() or chosen(device)}")
        healthy = not notice()
    except SketchliftError as error:
        say(f"device      {error}")
        healthy = False
    for kind in NETWORKS:
        try:
            folder = folder_with(kind, weights)
            say(f"{kind.stage:11} weights trained on {load_network(kind, folder)[1]:,} samples, in {folder}")
        except SketchliftError as error:
            say(f"{kind.stage:11} {error}")
            healthy = False
    try:
        about = Remote(server, key, patience=2).about()
        say(f"server      {about.get('version')} on {about.get('device')} answers at {server}")
    except SketchliftError as error:
        say(f"server      {error}")
        healthy &= isinstance(error, NoServerError)
    return healthy
