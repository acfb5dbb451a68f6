"""A thin part that is drawn straight is straight in depth too. A network bends it toward whatever it passes behind."""

import numpy as np

from ..geometry.planes import depth_in, grown, spread
from ..geometry.raster import cells_of
from ..sketch.lines import trace

_WIDEST = 0.06  # Half width, in canvas units.
_SHORTEST = 0.16
_FURTHEST = 0.15  # The most that a rod is moved.
_PLUMB = np.cos(np.radians(12))


def straightened(
    outline: np.ndarray, front: np.ndarray, back: np.ndarray, up: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The maps with each straight rod's middle moved onto a line. With `up`, one that looks upright is made so."""
    size, pixel = len(outline), 2 / len(outline)
    thin = (outline > 0) & (front - back < 4 * _WIDEST)
    if outline.max() > _WIDEST:
        thin &= depth_in(outline <= _WIDEST) * pixel > _WIDEST + pixel
    if not thin.any():
        return front, back
    middle = (front + back) / 2
    wanted, on_line = np.full_like(middle, np.nan), np.zeros_like(thin)
    for line in trace(thin).split():
        cells, chord = cells_of(line, size), line[-1] - line[0]
        on_line[cells], length = True, np.hypot(*chord)
        if length < _SHORTEST or np.abs((line - line[0]) @ [chord[1], -chord[0]]).max() > length * (
            0.05 * length + pixel
        ):
            continue
        along, depth, half = (line - line[0]) @ chord / length, middle[cells], len(line) // 2
        if up is not None and abs(up[:2] @ chord) > _PLUMB * length * np.hypot(*up[:2]) > 0.5 * length:
            slope = up[2] * length / (up[:2] @ chord)
        else:
            slope = np.median((depth[half:] - depth[:-half]) / (along[half:] - along[:-half] + 1e-9))
        straight = np.median(depth - slope * along) + slope * along
        # A line that fits so badly runs along two rods at different depths.
        if np.percentile(np.abs(straight - depth), 80) < _FURTHEST:
            wanted[cells] = straight
    wanted = spread(wanted, on_line)
    moved = (thin | (outline <= 0) & grown(thin, 3)) & np.isfinite(wanted)
    shift = np.where(moved, wanted - spread(middle, on_line), 0).clip(-_FURTHEST, _FURTHEST)
    return front + shift, back + shift
