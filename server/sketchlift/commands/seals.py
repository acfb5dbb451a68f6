"""Telling the drawings that Sketchlift wrote from an artist's work.

Each PNG and JSON file carries a digest of the rest of itself. That goes wherever the file goes, and any edit breaks it.
"""

import hashlib
from pathlib import Path

from ..asset.png import AFTER_HEADER, text_chunk
from ..wire.files import read_bytes


def sealed(content: bytes) -> bytes:
    """`content` is a PNG, or a JSON object that is not empty."""
    at, seal = _seal_for(content)
    return content[:at] + seal + content[at:]


def is_sealed(path: Path) -> bool:
    """Whether Sketchlift wrote the file, and nothing has changed it since."""
    content = read_bytes(path)
    at, seal = _seal_for(content[:1])
    return sealed(content[:at] + content[at + len(seal) :]) == content


def _seal_for(content: bytes) -> tuple[int, bytes]:
    """Where the seal goes, and its bytes. The place and the length depend only on the kind of file."""
    digest = hashlib.sha256(content).hexdigest()[:32].encode()
    if content.startswith(b"{"):
        return 1, b'"sketchlift": "%s", ' % digest
    return AFTER_HEADER, text_chunk(b"sketchlift", digest)
