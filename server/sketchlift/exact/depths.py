"""How deep each area of a square-on drawing is. The drawing is silent on that, so the soft solid says."""

from dataclasses import dataclass

import numpy as np

from ..geometry.frames import pixel_centres
from ..geometry.planes import depth_in, grown, labelled, shrunk, spread
from .evidence import Evidence
from .forms import plane_of
from .regions import strongest
from .rooms import PIXEL, SIZE

PIXELS = np.stack(np.meshgrid(*2 * [pixel_centres(SIZE).astype(float)]), -1)
_LEDGE = 0.06  # Two parts that meet differ in depth by up to this much, so that the line between them shows.
_SLENDER = 0.2
_FEW = 0.1  # A share of an area that is only the soft solid's error.
_MINOR = 0.25  # A share of the silhouette.
_MOST_BOARDS = 5
_OF_BOARDS = ("chair", "furniture", "table")  # A slender area of these is most often a board's edge.


@dataclass
class Part:
    """Its [row, column] `area`, and the (low, high) `levels` of each stretch of solid behind that."""

    area: np.ndarray
    levels: list[np.ndarray]

    @property
    def depth(self) -> float:
        return float(np.ptp(self.levels))


def parts_behind(area: np.ndarray, evidence: Evidence) -> list[Part]:
    """One stretch; or two, as a table's legs are, and then any boards that reach from the one to the other."""
    core = core if (core := shrunk(area, 5)).sum() > _FEW * area.sum() else area
    solid, edges = _rays(core, evidence)
    if not (met := solid.any(1)).any():
        return [Part(area, [edges[[0, -1]]])]
    shown, width = evidence.shown(SIZE), 2 * depth_in(area).max() * PIXEL
    is_slender = width < _SLENDER and outer_share(area, shown) > 0.3
    is_spur = area.sum() < _MINOR * shown.sum() and labelled(grown(area, 7) & shrunk(shown & ~area, 3), 8)[1] <= 1
    may_stick_out = is_slender and is_spur and evidence.first.category not in _OF_BOARDS

    low, high = np.median(edges[solid[met].argmax(1)]), np.median(edges[::-1][solid[met, ::-1].argmax(1)])
    # What lies wholly to one side has a twin, though the network may miss it.
    if low * high > 0 and evidence.lens.facing in evidence.mirrors:
        low, high = min(low, -high), max(high, -low)
    middle, half = 0 if abs(low + high) < 0.25 else (low + high) / 2, (high - low) / 2
    whole, lengths = middle + np.array([-half, half]), evidence.cell * solid.sum(1)
    between = np.abs(edges[1:] + edges[:-1] - low - high) < max(half, 2 * evidence.cell)
    paired = met & (solid[:, between].mean(1) < 0.5) & (lengths < half)
    if paired.sum() <= _FEW * met.sum() or (may_stick_out and PIXELS[core][:, 1].mean() > 0):
        # The network runs a chimney or a shaft all the way through. What sticks out so is as deep as it is wide.
        return [Part(area, [middle + np.array([-1, 1]) * width / 2 if may_stick_out and half > width else whole])]

    post = 2 * np.percentile(depth_in(area)[core][paired], 95) * PIXEL
    post = min(post if post < _SLENDER else np.median(lengths[paired]) / 2, half / 2)
    through, rows = np.zeros_like(area), np.flatnonzero(shown.any(1))
    through[core] = met & ~paired
    through = spread(through, core) & area
    # The network often leaves the rail between a chair's posts half made.
    if evidence.first.category == "chair" and area[rows[-1] - 2 :].any():
        through |= area & (np.arange(SIZE) > np.quantile(rows, 0.8))[:, None]
    ends = [whole[0] + np.array([0, post]), whole[1] - np.array([post, 0])]
    return [Part(area, ends), *(Part(board, [whole]) for board in _boards(through, area, post))]


def stepped(parts: list[Part]) -> list[Part]:
    """Of two parts that meet and are about as deep, the one that overhangs the other is made the deeper."""
    for number, part in enumerate(parts):
        for other in parts[:number]:
            seam = np.argwhere(grown(part.area, 3) & other.area)
            if len(seam) and len(part.levels) == len(other.levels) == 1:
                ledge = min(_LEDGE, 0.25 * min(part.depth, other.depth))
                if abs(part.depth - other.depth) < 2 * ledge:
                    along = int(np.ptp(seam, axis=0).argmax())
                    wide, narrow = sorted((part, other), key=lambda each: -each.area.any(1 - along).sum())
                    wide.levels = [narrow.levels[0] + [-ledge, ledge]]
    return parts


def outer_share(area: np.ndarray, shown: np.ndarray) -> float:
    """Of its rim, how much is on the outline of what is `shown`."""
    rim = area & ~shrunk(area, 3)
    return (rim & ~shrunk(shown, 5)).sum() / max(rim.sum(), 1)


def _rays(pixels: np.ndarray, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """(N, cells) where the soft solid is behind each of these pixels, and the levels of those cells' edges."""
    axis = evidence.lens.facing
    assert axis is not None
    values, plane = evidence.values.transpose(*plane_of(axis), axis), plane_of(axis)
    cells = np.round((evidence.lens.onto(PIXELS[pixels], axis, 0) - evidence.origin) / evidence.cell).astype(int)
    edges = evidence.origin[axis] + evidence.cell * (np.arange(values.shape[2] + 1) - 0.5)
    return values[tuple(cells[:, plane].clip(0, np.array(values.shape[:2]) - 1).T)] > 0, edges


def _boards(through: np.ndarray, area: np.ndarray, post: float) -> list[np.ndarray]:
    """The pieces that are `through`, squared off: the soft solid's own are ragged where they meet a post."""
    boards: list[np.ndarray] = []
    while len(boards) < _MOST_BOARDS:
        piece = strongest(grown(shrunk(through, 3), 3) - 0.5)
        if piece is None or piece.sum() < 0.4 * (post / PIXEL) ** 2:
            break
        rows = piece.sum(1) > 0.55 * piece.sum(1).max()
        columns = piece[rows].mean(0) > 0.55 * piece[rows].mean(0).max()
        boards.append(area & np.outer(rows, columns))
        limbs = grown(shrunk(piece & ~boards[-1], 5), 9)  # Such as a back on a seat. The rest of it is only ragged.
        through = through & ~shrunk(boards[-1], 3) & (limbs | ~piece)
    return [board for board in boards if board.any()]
