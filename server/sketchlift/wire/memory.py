"""What a result keeps of its making, so that its next version can stay the same where the drawing has."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np

from .errors import InputError

# A format, a canvas (centre and unit), a grid (origin and voxel), a camera, then the sizes and the counts.
_HEAD = struct.Struct("<4s4d4d9d4H2I16s")
_FORMAT, _PLACE = b"SLM1", struct.Struct("<3d")
_MOST_CELLS = 400**3
_STEPS = 16  # To a voxel.


@dataclass(frozen=True)
class Memory:
    """A drawing's bool `ink` and its solid's `values`, on a canvas that lies at `centre` with the unit `scale`.

    `key` is a checksum of all else that shaped it. `redrawn` counts the pixels of ink that have come or gone since
    it was last read as a whole.
    """

    centre: np.ndarray
    scale: float
    origin: np.ndarray
    voxel: float
    camera: np.ndarray
    key: int
    redrawn: int
    category: str
    ink: np.ndarray
    values: np.ndarray

    def packed(self) -> bytes:
        places = *self.centre, self.scale, *self.origin, self.voxel, *self.camera.ravel()
        sizes = len(self.ink), *self.values.shape
        head = _HEAD.pack(_FORMAT, *places, *sizes, self.key, self.redrawn, self.category.encode())
        return head + zlib.compress(self.ink.tobytes() + np.rint(self.values * _STEPS).astype(np.int8).tobytes(), 1)

    @classmethod
    def unpacked(cls, content: bytes) -> "Memory":
        try:
            kind, *places, side, x, y, z, key, redrawn, category = _HEAD.unpack_from(content)
            numbers, count = np.array(places), side * side + x * y * z
            sound = kind == _FORMAT and count <= _MOST_CELLS and min(side, x, y, z) > 1 and min(numbers[[3, 7]]) > 0
            if not (sound and (np.abs(numbers) < 1e30).all()):
                raise ValueError
            cells = np.frombuffer(zlib.decompressobj().decompress(content[_HEAD.size :], count), np.int8)
            ink, values = cells[: side * side].reshape(side, side) > 0, cells[side * side :].reshape(x, y, z)
            frames = numbers[:3], places[3], numbers[4:7], places[7], numbers[8:].reshape(3, 3)
            return cls(*frames, key, redrawn, category.rstrip(b"\0").decode(), ink, values / np.float32(_STEPS))
        except (ValueError, struct.error, zlib.error):
            raise InputError("The previous result's memory is damaged, so make the mesh without it.") from None


def shifted(content: bytes, offset: np.ndarray) -> bytes:
    """A packed memory, for a sketch frame in which everything lies further by the (3,) offset."""
    start, stop = len(_FORMAT), len(_FORMAT) + _PLACE.size
    return content[:start] + _PLACE.pack(*(_PLACE.unpack(content[start:stop]) + offset)) + content[stop:]
