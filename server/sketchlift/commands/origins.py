"""What a result was made from. Each of its files notes that in its header, so that finished work can be skipped."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..wire.data import Request
from ..wire.files import explained
from ..wire.messages import encode
from ..wire.payloads import request_message

_NOTE = re.compile(rb"Sketchlift origin [0-9a-f]{32}")
_HEADER_BYTES = 64 << 10


def origin_of(request: Request, *settings: str) -> str:
    """A note that changes with the drawings, the options or the other `settings`. It fits an STL's header."""
    digest = hashlib.sha256(repr(settings).encode())
    anywhere = replace(request, options=replace(request.options, device="auto"))
    for frame in encode(request_message("", anywhere)):
        digest.update(frame)
    return f"Sketchlift origin {digest.hexdigest()[:32]}"


def origin_in(path: Path) -> str | None:
    with explained("read", path), path.open("rb") as file:
        found = _NOTE.search(file.read(_HEADER_BYTES))
    return found[0].decode() if found else None


def finished(results: Sequence[Path], origin: str, inputs: Sequence[object]) -> tuple[bool, list[Path]]:
    """Whether the results can stay, and those of them that have no note.

    A mesh that an artist has saved from another program has none. It must not be lost, so its date decides.
    """
    try:
        if not all(path.is_file() and path.stat().st_size for path in results):
            return False, []
        notes = {path: origin_in(path) for path in results}
        unnoted = [path for path, note in notes.items() if note is None]
        newest = max(each.stat().st_mtime if isinstance(each, Path) else float("inf") for each in inputs)
        return set(notes.values()) <= {origin, None} and all(p.stat().st_mtime >= newest for p in unnoted), unnoted
    except OSError:
        return False, []
