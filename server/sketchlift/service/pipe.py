"""Messages over a pipe between the server and its engine: a count of frames, their lengths, then the frames."""

import struct
from typing import IO

from ..wire.messages import Message, decode, encode


def send(pipe: IO[bytes], message: Message) -> None:
    frames = encode(message)
    pipe.writelines([struct.pack(f"<Q{len(frames)}Q", len(frames), *map(len, frames)), *frames])
    pipe.flush()


def receive(pipe: IO[bytes]) -> Message:
    """Raises EOFError if the other end has gone."""

    def exactly(size: int) -> bytes:
        content = pipe.read(size)
        if len(content) < size:
            raise EOFError
        return content

    (count,) = struct.unpack("<Q", exactly(8))
    return decode([exactly(size) for size in struct.unpack(f"<{count}Q", exactly(8 * count))])
