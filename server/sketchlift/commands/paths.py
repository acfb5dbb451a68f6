"""Which files are read, and where each result goes."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..wire.data import check_choice
from ..wire.errors import InputError

PathLike = str | os.PathLike[str]

# HEIC cannot be read. It is listed so that it gets an error, and is not passed over in silence.
_DRAWINGS = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".json", ".svg", ".heic")
DRAWING_FORMATS = ("json", "png")
PREVIEW_SUFFIX, POINTS_SUFFIX = ".preview.png", ".points.ply"


def drawings_in(folder: Path) -> list[Path]:
    try:
        files = sorted(path for path in folder.iterdir() if path.suffix.lower() in _DRAWINGS and not path.is_dir())
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error
    files = [path for path in files if not path.name.startswith(".") and not path.name.endswith(PREVIEW_SUFFIX)]
    if not files:
        raise InputError(f"{folder} holds no images or stroke files.")
    return files


def result_names(drawings: list[Path]) -> list[str]:
    """Each file's stem, or its whole name where stems would meet, even on a disk that ignores letter case."""
    stems = Counter(path.stem.casefold() for path in drawings)
    names, taken = [], set[str]()
    for path in drawings:
        name = path.stem if stems[path.stem.casefold()] == 1 else path.name
        while taken & {name.casefold(), f"{name.casefold()}.points"}:
            name += "_"
        taken |= {name.casefold(), f"{name.casefold()}.points"}
        names.append(name)
    return names


def by_stem(paths: list[Path]) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in paths:
        found.setdefault(path.stem, []).append(path)
    return found


def partner_of(drawing: Path, folder: Path, sides: dict[str, list[Path]]) -> Path:
    alike = sides.get(drawing.stem, [])
    found = [path for path in alike if path.name == drawing.name] or alike
    if len(found) != 1:
        raise InputError(f"{folder} must hold one side drawing named {drawing.stem}, and has {len(found)}.")
    return found[0]


@dataclass(frozen=True)
class Destination:
    """One named file, or a folder with a file for each drawing."""

    output: Path
    format: str
    is_folder: bool

    @classmethod
    def of(cls, output: Path, format: str | None, formats: tuple[str, ...], for_many: bool) -> "Destination":
        """With no format given, it is the output's extension, or else the first of `formats`."""
        is_folder = for_many or output.is_dir() or not output.suffix
        chosen = format or formats[0] if is_folder else output.suffix[1:].lower()
        check_choice("format", chosen, formats)
        if format not in (None, chosen):
            raise InputError(f"The format is {format}, but the output's name ends in {output.suffix}.")
        return cls(output, chosen, is_folder)

    def path(self, name: str) -> Path:
        return self.output / f"{name}.{self.format}" if self.is_folder else self.output
