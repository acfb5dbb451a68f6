"""A view's maps as a drawing: its outline, the edges where one part passes before another, and its creases."""

import numpy as np
from skimage.measure import find_contours

from ..geometry.frames import to_pixels
from ..geometry.planes import blurred, closed, shrunk, spread
from ..sketch.lines import Lines, trace
from .surround import ViewMaps

_MARGIN = 4
_DROP = 5  # In pixels.
_CREASE = np.cos(np.radians(55))
_SHORTEST = 10  # In pixels.


def drawing_of(view: ViewMaps) -> Lines:
    """Smooth lines in the view's own frame, at the canvas's scale."""
    size = max(view.mask.shape) + 2 * _MARGIN
    padding = [(_MARGIN, size - _MARGIN - n) for n in view.mask.shape]
    seen = np.pad(view.mask, padding)
    depth = spread(np.pad(view.depth, padding), seen) / view.pixel
    normal = spread(np.pad(view.normal.transpose(2, 0, 1), [(0, 0), *padding]), seen)
    # Grown by a hair, since the maps leave out the rim that is seen edge on.
    cover = blurred(closed(seen, 3), 0.9)
    lines = [contour[:, ::-1] for contour in find_contours(cover, 0.42)]

    edges = np.zeros_like(seen)
    for axis in (0, 1):
        drop = np.abs(np.roll(depth, -1, axis) - depth)
        edges |= (drop > _DROP) & (drop > 1.5 * (np.roll(drop, 2, axis) + np.roll(drop, -2, axis)))
        edges |= (np.roll(normal, 2, axis + 1) * np.roll(normal, -1, axis + 1)).sum(0) < _CREASE
    edges = closed(edges & shrunk(cover > 0.5, 5), 3)
    if edges.any():
        lines += [to_pixels(line, size) for line in trace(edges).split()]

    drawn = Lines(np.concatenate(lines), np.array([len(line) for line in lines]))
    lengths = drawn.travelled()[1]
    drawn = drawn.only(lengths >= min(_SHORTEST, lengths.max())).resampled(1).smoothed(5).resampled(2)
    return Lines(view.corner + view.pixel * (drawn.points - _MARGIN), drawn.counts)
