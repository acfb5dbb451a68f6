"""Which files are read, and where each result goes."""

import os
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..wire.data import check_choice
from ..wire.errors import InputError
from ..wire.files import explained
from .seals import is_sealed

PathLike = str | os.PathLike[str]

_IMAGES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp", ".gif")
_DRAWINGS = (*_IMAGES, ".psd", ".kra", ".ora", ".pdf", ".svg", ".json")
DRAWING_FORMATS = ("json", "png")
PREVIEW_SUFFIX, POINTS_SUFFIX = ".preview.png", ".points.ply"
TEXTURE_SUFFIX, NORMAL_MAP_SUFFIX = ".colour.png", ".normal.png"


def is_named_as_drawing(path: Path) -> bool:
    return path.suffix.lower() in _DRAWINGS


def is_folder(path: Path) -> bool:
    """False also if it cannot be looked at. Reading or writing it will say why."""
    return os.path.isdir(path)  # noqa: PTH112


def drawings_in(folder: Path) -> list[Path]:
    with explained("read", folder):
        files = sorted(path for path in folder.iterdir() if is_named_as_drawing(path) and not is_folder(path))
    files = [path for path in files if not path.name.startswith(".") and not _is_own_picture(path)]
    if not files:
        raise InputError(f"{folder} holds no images or stroke files.")
    return files


def passed_over(folder: Path) -> list[str]:
    """The names of the files there that are not named as drawings, less hidden ones."""
    with explained("read", folder):
        others = (path for path in folder.iterdir() if not (is_named_as_drawing(path) or is_folder(path)))
        return sorted(path.name for path in others if not path.name.startswith("."))


def _is_own_picture(path: Path) -> bool:
    try:
        return path.name.endswith((PREVIEW_SUFFIX, TEXTURE_SUFFIX, NORMAL_MAP_SUFFIX)) and is_sealed(path)
    except InputError:
        return False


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


def companions_of(mesh: Path) -> list[Path]:
    """An OBJ's material, texture and normal map. Their names are written in OBJ and MTL, which cannot quote them."""
    stem = re.sub(r"[^\w.-]|^-", "_", mesh.stem)
    stem += f"-{zlib.crc32(os.fsencode(mesh.stem)):08x}" * (stem != mesh.stem)
    return [mesh.with_name(stem + suffix) for suffix in (".mtl", TEXTURE_SUFFIX, NORMAL_MAP_SUFFIX)]


def by_stem(paths: list[Path]) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in paths:
        found.setdefault(path.stem, []).append(path)
    return found


@dataclass(frozen=True)
class Destination:
    """One named file, or a folder with a file for each drawing."""

    output: Path
    format: str
    is_folder: bool

    @classmethod
    def of(cls, output: PathLike, format: str | None, formats: tuple[str, ...], for_many: bool) -> "Destination":
        """With no format given, it is the output's extension, or else the first of `formats`."""
        path = Path(output)
        # A Path forgets a last slash.
        to_folder = for_many or not path.suffix or not os.fspath(output).endswith(path.name) or is_folder(path)
        chosen = format or formats[0] if to_folder else path.suffix[1:].lower()
        check_choice("format", chosen, formats)
        if format not in (None, chosen):
            raise InputError(f"The format is {format}, but the output's name ends in {path.suffix}.")
        return cls(path, chosen, to_folder)

    def path(self, name: str) -> Path:
        return self.output / f"{name}.{self.format}" if self.is_folder else self.output
