"""Writing results without losing anyone's work."""

import os
from collections.abc import Hashable, Iterable
from pathlib import Path

from ..wire.errors import InputError
from ..wire.files import explained, followed, write_together
from .paths import is_named_as_drawing
from .seals import is_sealed, sealed


class Writer:
    """It never replaces one of the `inputs`, and replaces another's drawing only if told to `overwrite`."""

    def __init__(self, inputs: Iterable[object], overwrite: bool) -> None:
        self._inputs = {_identity(each) for each in inputs if isinstance(each, Path)} - {None}
        self._overwrite = overwrite

    def write(self, files: dict[Path, bytes]) -> None:
        """All of them, or none."""
        for path in files:
            if _identity(path) in self._inputs:
                raise InputError(f"{path} is an input, so choose another place for the output.")
            if not self._overwrite and _may_be_artwork(path):
                raise InputError(
                    f"{path} is not as Sketchlift wrote it and may be a drawing, so move it or use --overwrite."
                )
        write_together({path: sealed(data) if is_named_as_drawing(path) else data for path, data in files.items()})


def _may_be_artwork(path: Path) -> bool:
    if not (is_named_as_drawing(path) or is_named_as_drawing(followed(path))):
        return False
    with explained("write", path):
        return path.is_file() and path.stat().st_size > 0 and not is_sealed(path)


def _identity(path: Path) -> Hashable:
    """The same for a file under any of its names, and None if there is no such file."""
    try:
        found = path.stat()
    except OSError:
        return None
    # Windows gives every file on some network drives the number 0.
    return (found.st_dev, found.st_ino) if found.st_ino else os.path.normcase(followed(path))
