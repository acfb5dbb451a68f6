"""Where Blender is."""

import contextlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..wire.errors import InputError

FLATPAK = "org.blender.Blender"
_PROGRAMS = ("blender", "blender.exe", "blender-launcher.exe", "Contents/MacOS/Blender")
_OLDEST = (4, 3)


def blender_program(given: Path | None) -> Path:
    """The one that is given; else the one on PATH, unless it is too old; else the newest."""
    if given:
        found = _programs_at([given])
    elif (on_path := _programs_at(map(Path, filter(None, [shutil.which("blender")])))) and not _is_too_old(on_path[0]):
        found = on_path
    else:
        found = on_path + _programs_at(_usual_places())
    if not found:
        where = f" at {given}" if given else ""
        raise InputError(f"Blender was not found{where}, so give its program with --blender.")
    return found[0] if len(found) == 1 else max(found, key=_version)


def _programs_at(places: Iterable[Path]) -> list[Path]:
    choices = ((place, *(place / name for name in _PROGRAMS)) for place in places)
    firsts = (next(filter(os.path.isfile, paths), None) for paths in choices)
    return [path.absolute() for path in firsts if path]


def _usual_places() -> Iterator[Path]:
    """Where installers, Steam, the Microsoft Store, Snap, Flatpak and unpacked downloads put it."""
    home = Path.home()
    programs, older_programs, local = (
        Path(os.environ.get(name, "/")) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
    )
    folders = [Path("/Applications"), Path("/opt"), home, home / "Applications", programs / "Blender Foundation"]
    steams = [older_programs / "Steam", home / ".steam/steam", home / "Library/Application Support/Steam"]
    folders += [steam / "steamapps/common" / inner for steam in steams for inner in ("", "Blender")]
    yield from (place for folder in folders for place in sorted(folder.glob("[Bb]lender*")) if place.is_dir())
    store = local / "Microsoft/WindowsApps"
    yield from [*store.glob("BlenderFoundation.*"), store, Path("/snap/bin")]
    for data in (Path("/var/lib"), Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")):
        yield data / "flatpak/exports/bin" / FLATPAK


def _is_too_old(program: Path) -> bool:
    return () < _version(program) < _OLDEST


def _version(program: Path) -> tuple[int, ...]:
    """As it says itself, or else as its folder's name does. Empty if neither tells."""
    said = ""
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        command = [str(program), "--background", "--version"]
        said = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30).stdout.decode("latin")
    found = re.search(r"blender[ -]?(\d+(?:\.\d+)+)", f"{said}\n{program}", re.IGNORECASE)
    return tuple(map(int, found[1].split("."))) if found else ()
