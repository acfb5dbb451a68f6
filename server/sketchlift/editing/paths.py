"""An edit's drawing as a few clean paths, however many strokes it took."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ..geometry.frames import FILL, to_pixels
from ..geometry.planes import blurred
from ..geometry.raster import INK_SIZE, mark
from ..geometry.topology import pieces_of
from ..sketch.lines import trace
from ..sketch.page import page_in
from ..sketch.regions import rooms
from ..sketch.stroke_page import checked
from ..wire.data import Options, Strokes
from ..wire.errors import InputError

MOST_PATHS = 32
# As shares of the size of what is drawn.
_GAP = 0.08  # Two ends this near are joined.
_LOOP_GAP = 0.16  # A path that comes back this near to its start is closed.
_SPECK = 0.03
_RETRACED = 0.015  # Strokes that run this near to each other are one sketchy line, which is traced as an image's is.
_SPUR = 0.2
_POINTS = 160


@dataclass(frozen=True)
class Path:
    """(N, 2) evenly spaced points, y up. A `closed` one does not repeat its first. `pen` is the line's radius."""

    points: np.ndarray
    closed: bool
    pen: float = 0

    @property
    def length(self) -> float:
        return _length(self.points)

    @property
    def size(self) -> float:
        return _size(self.points)

    def moved(self, zoom: np.ndarray) -> "Path":
        """Under a (4, 4) matrix that scales and shifts."""
        return replace(self, points=self.points * zoom[0, 0] + zoom[:2, 3], pen=self.pen * zoom[0, 0])

    def filled(self, size: int) -> np.ndarray:
        """A raster of the canvas: what it encloses, with a chord if it is open."""
        corners = np.round(to_pixels(self.points, size) * 16).astype(np.int32)
        return cv2.fillPoly(np.zeros((size, size), np.uint8), [corners], [1], shift=4).view(bool)


def paths_in(source: Strokes | Image.Image, options: Options) -> list[Path]:
    """In the sketch frame."""
    pen = 0.0
    if isinstance(source, Strokes):
        lines = checked(source)
        whole, pen = _size(lines.points), float(np.median(source.paint.radii)) if source.paint else 0
        if whole < 1e-30:
            raise InputError("The drawing is only a dot.")
        spacing = max(whole / INK_SIZE / 2, np.abs(np.diff(lines.points, axis=0)).sum() / 1e6)
        sketchy = len(lines.counts) > 8 * MOST_PATHS or _is_retraced(lines.split(), whole)
        pieces = _traced(lines.subdivided(spacing).points, 3) if sketchy else lines.split()
    else:
        pieces = _traced(page_in(source, replace(options, subjects="all"), None).whole().points, 1)
    pieces = [piece for piece in pieces if _size(piece) > 0]
    if not 0 < len(pieces) <= 8 * MOST_PATHS:
        raise InputError("An edit is a few lines, and this drawing has none or too many: draw only what is to change.")
    loops = [_loop(piece, _LOOP_GAP / 4) for piece in pieces]
    found = [Path(evenly(loop), True, pen) for loop in loops if loop is not None]
    for line in _joined([piece for piece, loop in zip(pieces, loops) if loop is None]):
        loop = _loop(line)
        found.append(Path(evenly(line if loop is None else loop), loop is not None, pen))
    found = [path for path in found if path.size > _SPECK * max(each.size for each in found)]
    if len(found) > MOST_PATHS:
        raise InputError(f"An edit has at most {MOST_PATHS} separate lines: draw only what is to change.")
    return found


def evenly(points: np.ndarray, count: int = _POINTS) -> np.ndarray:
    """So many evenly spaced points along a line, its ends among them."""
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
    return np.column_stack([np.interp(np.linspace(0, along[-1], count), along, axis) for axis in points.T])


def _size(points: np.ndarray) -> float:
    return float(np.ptp(points, axis=0).max())


def _length(points: np.ndarray) -> float:
    return float(np.hypot(*np.diff(points, axis=0).T).sum())


def _is_retraced(strokes: list[np.ndarray], size: float) -> bool:
    points = np.stack([evenly(stroke, 32) for stroke in strokes])
    pairs = cKDTree(points.reshape(-1, 2)).query_pairs(_RETRACED * size, output_type="ndarray")
    return len(np.unique(pairs[pairs[:, 0] // 32 != pairs[:, 1] // 32])) > 0.4 * 32 * len(strokes)


def _traced(ink: np.ndarray, blur: float) -> list[np.ndarray]:
    """The middle lines through (N, 2) points, once those within about `blur` pixels have run together."""
    centre, scale = (ink.min(0) + ink.max(0)) / 2, _size(ink) / 2 / FILL
    band = blurred(mark((ink - centre) / scale), blur) > 0.12 / blur
    regions, sizes = rooms(band)
    lines = trace(band | (regions > 0) & (sizes[regions] < 30 * blur**2)).smoothed(4).split()
    # A spur has one end at a junction, and is short beside all that it is joined to.
    ends = np.array([line[[0, -1]] for line in lines]).reshape(-1, 2)
    joints = cKDTree(ends).query_pairs(1e-9, output_type="ndarray")
    meeting, figure = (
        np.bincount(joints.ravel(), minlength=len(ends)).reshape(-1, 2) > 1,
        pieces_of(joints // 2, len(lines)),
    )
    spans = {k: _size(np.vstack([lines[j] for j in np.flatnonzero(figure == k)])) for k in np.unique(figure)}
    kept = [met.sum() != 1 or _length(line) > _SPUR * spans[k] for line, met, k in zip(lines, meeting, figure)]
    return [line * scale + centre for line, keep in zip(lines, kept) if keep]


def _joined(lines: list[np.ndarray]) -> list[np.ndarray]:
    """The nearest two ends are joined, for as long as any are near."""
    lines = list(lines)
    while len(lines) > 1:
        ends, sizes = np.concatenate([line[[0, -1]] for line in lines]), np.repeat([_size(each) for each in lines], 2)
        owner, gaps = np.arange(len(ends)) // 2, cdist(ends, ends)
        gaps[(owner[:, None] >= owner) | (gaps > _GAP * (sizes[:, None] + sizes))] = np.inf
        # Where three meet, as at the tip of a sharp horn, the two longest are its sides.
        a, b = np.unravel_index((gaps - 1e-6 * (sizes[:, None] + sizes)).argmin(), gaps.shape)
        if gaps[a, b] == np.inf:
            break
        first, second = lines[a // 2][:: 1 if a % 2 else -1], lines.pop(b // 2)[:: -1 if b % 2 else 1]
        lines[a // 2] = np.vstack([first, second])
    return lines


def _loop(line: np.ndarray, gap: float = _LOOP_GAP) -> np.ndarray | None:
    """The line as a loop, less what overshoots; or None if it does not come back to its start."""
    points, part = evenly(line, 4 * _POINTS), _POINTS * 4 // 3
    gaps = cdist(points[:part], points[-part:])
    # Of places where it meets itself, the one that leaves out least.
    first, last = np.unravel_index(
        (gaps + 0.05 * _length(line) / len(points) * np.subtract.outer(np.arange(part), np.arange(part))).argmin(),
        gaps.shape,
    )
    loop = points[first : len(points) - part + last + 1]
    width = min(cv2.minAreaRect((loop - loop[0]).astype(np.float32))[1])
    return loop if gaps[first, last] < min(gap * _size(line), 0.5 * width) else None
