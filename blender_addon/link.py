"""The protocol and its client. `wire` is copied in when the extension is built; type checks read the original."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sketchlift.wire import address, client, data, errors, vocabulary
else:
    from .wire import address, client, data, errors, vocabulary

__all__ = ["address", "client", "data", "errors", "vocabulary"]
