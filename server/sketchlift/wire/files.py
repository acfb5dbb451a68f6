"""Reading and writing files, with plain errors. A write that fails leaves the old files whole."""

import contextlib
import os
import stat
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path

from .errors import InputError

MOST_FILE_BYTES = 1024 << 20


@contextlib.contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    """The system's refusals, as errors that are fit to show."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot {verb} {path}: {error.strerror}.") from error


def read_bytes(path: Path) -> bytes:
    with explained("read", path):
        if path.stat().st_size > MOST_FILE_BYTES:
            raise InputError(f"{path} is larger than {MOST_FILE_BYTES >> 20} MiB.")
        return path.read_bytes()


def followed(path: Path) -> Path:
    """Where its links lead. Unlike Path.resolve, this never raises."""
    return Path(os.path.realpath(path))


def write_atomically(path: Path, content: bytes) -> None:
    write_together({path: content})


def write_together(files: Mapping[Path, bytes]) -> None:
    """All of the files or none. A link's target is written, and a file that is replaced keeps its permissions."""
    with contextlib.ExitStack() as tidy, contextlib.ExitStack() as undo:
        staged, replaced = [], []
        for path, content in files.items():
            with explained("write", path):
                target = followed(path)
                mode = _replaceable_mode(path)
                target.parent.mkdir(parents=True, exist_ok=True)
                tidy.callback(_remove, new := _spare_name(target))
                new.write_bytes(content)
            if mode is not None:
                with contextlib.suppress(OSError):  # Some disks have no permissions to set.
                    new.chmod(mode)
            staged.append((path, new, target))
        # Even a rename can fail, as when Windows has the file open, so all but the last can be taken back.
        for number, (path, new, target) in enumerate(staged, 1):
            with explained("write", path):
                if number < len(staged) and target.exists():
                    undo.callback(_put_back, old := _spare_name(target), target)
                    target.replace(old)
                    replaced.append(old)
                elif number < len(staged):
                    undo.callback(_remove, target)
                new.replace(target)
        undo.pop_all()
    for old in replaced:
        _remove(old)


def _replaceable_mode(path: Path) -> int | None:
    """None if there is no such file. A rename would replace even a read-only one."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise InputError(f"Cannot write {path}: it is not a file.")
    if not mode & 0o222 or not os.access(path, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only.")
    return stat.S_IMODE(mode)


def _spare_name(beside: Path) -> Path:
    return beside.with_name(f".{uuid.uuid4().hex}.part")


def _put_back(old: Path, target: Path) -> None:
    with contextlib.suppress(OSError):
        old.replace(target)


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
