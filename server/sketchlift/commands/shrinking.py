"""Fitting large drawings into one message."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from ..sketch.decode import opened
from ..wire.data import Request, Strokes
from ..wire.messages import MOST_BYTES


def sendable(request: Request) -> Request:
    """The request itself if it fits. Results are in a frame that does not depend on an image's resolution."""
    drawings: dict[str, Any] = {"source": request.source, **request.others}
    if sum(map(_size, drawings.values())) <= MOST_BYTES:
        return request
    share = MOST_BYTES // len(drawings)
    large = {
        role: opened(each, request.options.page if role == "source" else 1)
        for role, each in drawings.items()
        if _size(each) > share
    }
    options = replace(request.options, page=1) if "source" in large else request.options
    return replace(request, options=options, **{role: _within(each, share) for role, each in large.items()})


def _size(drawing: object) -> int:
    if isinstance(drawing, Strokes):
        painted = sum(array.size for array in vars(drawing.paint).values()) if drawing.paint else 0
        return 8 * (drawing.points.size + painted) + 4 * drawing.counts.size
    if isinstance(drawing, np.ndarray):
        return drawing.nbytes
    return len(drawing) if isinstance(drawing, bytes) else 0


def _within(image: Strokes | Image.Image, most_bytes: int) -> Any:
    if isinstance(image, Strokes):
        return image
    scale = min(math.sqrt(most_bytes / (image.width * image.height * len(image.getbands()))), 1)
    return np.asarray(image.resize([max(int(scale * side), 1) for side in image.size], Image.Resampling.BOX))
