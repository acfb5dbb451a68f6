"""Telling the drawings that Sketchlift wrote from an artist's work.

Each PNG and JSON file carries a digest of the rest of itself. That goes wherever the file goes, and any edit breaks it.
"""

import hashlib
import struct
import zlib
from pathlib import Path

from ..wire.files import read_bytes

_AFTER_PNG_HEADER = 33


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
    chunk = b"tEXtsketchlift\0" + digest
    return _AFTER_PNG_HEADER, struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
