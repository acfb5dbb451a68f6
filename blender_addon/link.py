"""The protocol and its client. `wire` is copied in when the extension is built; type checks read the original."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sketchlift.wire import (
        address,
        client,
        colours,
        data,
        edit,
        edited,
        errors,
        memory,
        polygons,
        skeleton,
        strokes,
        vocabulary,
    )
else:
    from .wire import (
        address,
        client,
        colours,
        data,
        edit,
        edited,
        errors,
        memory,
        polygons,
        skeleton,
        strokes,
        vocabulary,
    )

__all__ = [
    "address",
    "client",
    "colours",
    "data",
    "edit",
    "edited",
    "errors",
    "memory",
    "polygons",
    "skeleton",
    "strokes",
    "vocabulary",
]
