"""PNG files."""

import struct
import zlib

import cv2
import numpy as np

AFTER_HEADER = 33


def png_of(pixels: np.ndarray) -> bytes:
    """Of (rows, columns, 3) RGB. OpenCV's quick setting takes a fifth of Pillow's time."""
    return cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()


def text_chunk(key: bytes, text: bytes) -> bytes:
    chunk = b"tEXt" + key + b"\0" + text
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


def noted(png: bytes, note: str) -> bytes:
    return png[:AFTER_HEADER] + text_chunk(b"Comment", note.encode()) + png[AFTER_HEADER:] if note else png
