"""Which files are read, and where each result goes."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .surface.export import FORMATS
from .wire.data import check_choice
from .wire.errors import InputError

# Some of these cannot be read. They are listed so that they get an error, and are not passed over in silence.
_DRAWINGS = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".json", ".svg", ".heic")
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


@dataclass(frozen=True)
class SideFolder:
    folder: Path
    files: list[Path]

    def partner_of(self, drawing: Path) -> Path:
        same_name = [path for path in self.files if path.name == drawing.name]
        found = same_name or [path for path in self.files if path.stem == drawing.stem]
        if len(found) != 1:
            raise InputError(f"{self.folder} must hold one side drawing named {drawing.stem}, and has {len(found)}.")
        return found[0]


def mesh_path(output: Path, name: str, format: str | None, into_folder: bool) -> Path:
    """`output` itself where it names a file, and otherwise a file in it."""
    if format is not None:
        check_choice("format", format, FORMATS)
    if into_folder or output.is_dir() or not output.suffix:
        return output / f"{name}.{format or FORMATS[0]}"
    suffix = output.suffix[1:].lower()
    check_choice("format", suffix, FORMATS)
    if format not in (None, suffix):
        raise InputError(f"The format is {format}, but the output's name ends in {output.suffix}.")
    return output
