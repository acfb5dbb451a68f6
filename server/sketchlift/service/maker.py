"""A name for what makes the results, which does not need torch."""

import zlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ..wire.files import read_bytes

_SHIPPED = Path(__file__).parents[1] / "networks" / "weights"


@cache
def maker(weights: Path | None) -> str:
    """It changes with Sketchlift's version and with the content of the weights."""
    files = {path.name: path for folder in (_SHIPPED, weights) if folder for path in folder.glob("*.safetensors")}
    return "-".join([version("sketchlift"), *(f"{zlib.crc32(read_bytes(files[name])):08x}" for name in sorted(files))])
