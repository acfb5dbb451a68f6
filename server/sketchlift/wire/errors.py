"""Failures that a user can act on. Each message is one sentence, fit to show as it is."""

import re

_NO_MEMORY = re.compile("out of memory|insufficient memory|not enough memory|allocate memory|bad.alloc", re.IGNORECASE)


class SketchliftError(Exception):
    code = "internal"


class InputError(SketchliftError):
    """A drawing, file or option that cannot be used."""

    code = "input"


class ProtocolError(SketchliftError):
    """A message that does not follow the protocol."""

    code = "protocol"


class VersionError(SketchliftError):
    """The client and the server speak different versions of the protocol."""

    code = "version"


class BusyError(SketchliftError):
    """The server's queue is full."""

    code = "busy"


class CancelledError(SketchliftError):
    """The client cancelled the request, or a newer live one replaced it."""

    code = "cancelled"


class NoServerError(SketchliftError):
    """Nothing answers at the address."""

    code = "no-server"


def error_from(code: str, message: str) -> SketchliftError:
    kinds = {kind.code: kind for kind in (InputError, ProtocolError, VersionError, BusyError, CancelledError)}
    return kinds.get(code, SketchliftError)(message)


def is_lack_of_memory(error: Exception) -> bool:
    """Torch, OpenCV and Pillow each say so with a general error of their own."""
    return isinstance(error, MemoryError) or (
        not isinstance(error, SketchliftError) and bool(_NO_MEMORY.search(str(error)))
    )
