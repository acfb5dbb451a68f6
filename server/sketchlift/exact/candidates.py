"""The extrusions and sweeps that best describe a piece of the evidence, each at a few levels of detail."""

import numpy as np
from skimage.graph import MCP_Geometric

from ..geometry.planes import grown
from .evidence import Evidence
from .forms import Extrusion, Form, plane_of
from .profile import circle, rectangle
from .regions import area_of, contours_of, profile_of, strongest
from .sweep import Sweep, spline_basis

EDGE_PRICE = 3.5e-5  # Of an edge in a profile one unit across: see `traced`.
_LEVELS = 9  # The most places along an axis at which an extrusion is tried to start or stop.
_ALONG_AXIS = np.cos(np.radians(30))
_PATH = 32  # The points along a sweep that its spline is fitted to.


def extrusions_along(axis: int, piece: Evidence, taken: np.ndarray) -> list[Form]:
    """Between the two levels at which one profile gathers most evidence. They reach a little into what is `taken`."""
    plane = plane_of(axis)
    values, taken = piece.values.transpose(axis, *plane), taken.transpose(axis, *plane)
    start, stop = _best_levels(values)
    if (region := strongest(values[start:stop].mean(0))) is None:
        return []
    # Its levels again, now for that one region and to a part of a cell.
    along = values[:, region].mean(1)
    if (run := strongest(along[:, None])) is None:
        return []
    start, last = np.flatnonzero(run)[[0, -1]]
    field, used = values[start : last + 1].mean(0), taken[start : last + 1].mean(0) > 0.5
    if (region := strongest(field)) is None:
        return []
    place = np.array([_crossing(along, start, -1), _crossing(along, last, 1)])
    for end, beyond in enumerate((start - 1, last + 1)):
        if 0 <= beyond < len(taken) and taken[beyond][region].mean() > 0.5:
            place[end] += 2 * end - 1
    field = np.where(grown(region, 3) & used, field[region].mean(), np.where(region, field, -np.abs(field)))

    contours = contours_of(field, piece.origin[plane], piece.cell)
    outline = contours[0][0]
    size = np.ptp(outline, axis=0)
    profiles = [profile_of(contours, EDGE_PRICE * (2 if taken.any() else max(size.mean(), 0.4)))]
    if not profiles[0].is_rectangle and area_of(outline) > 0.6 * size.prod():
        profiles.append(rectangle(*np.quantile(outline, [0.08, 0.92], axis=0)))
        if taken.any() and size.max() < 1.3 * size.min() and len(profiles[0].types) > 2:
            profiles.append(circle(outline.mean(0), np.sqrt(area_of(outline) / np.pi)))
    return [Extrusion(profile, axis, piece.origin[axis] + piece.cell * place) for profile in profiles]


def rods_through(piece: Evidence, taken: np.ndarray) -> list[Form]:
    """If the piece is long: a square rod where it runs along an axis, and otherwise a sweep."""
    middles, radius = _centre_line(piece.values > 0)
    if len(middles) < 3:
        return []
    # Each end runs on to the tip, and further where there is another form to meet.
    ends = []
    for last, before in (middles[:2], middles[:-3:-1]):
        tip, way = last + (last - before) / 2, (last - before) / (np.linalg.norm(last - before) + 1e-9)
        ahead = np.round(tip + way * np.arange(5)[:, None]).astype(int).clip(0, np.array(taken.shape) - 1)
        met = taken[tuple(ahead.T)]
        ends.append(tip + way * met.any() * (met.argmax() + 1))
    path, radius = piece.origin + piece.cell * np.vstack([ends[0], middles, ends[1]]), radius * piece.cell
    along = np.r_[0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()]
    path = np.column_stack([np.interp(np.linspace(0, along[-1], _PATH), along, column) for column in path.T])

    span = np.abs(path[-1] - path[0])
    axis = int(span.argmax())
    straight = np.where(np.arange(3) == axis, path, np.median(path, 0))
    # Depth is too unsure to say that a rod leans or bends, so it must do so in the drawing.
    drawn, ruled = (piece.lens.project(each)[:, :2] @ [1, 1j] for each in (path, straight))
    aside = ((drawn - ruled) * np.exp(-1j * np.angle(ruled[-1] - ruled[0]))).imag
    if span.max() > _ALONG_AXIS * along[-1] and aside.std() < 0.25 * radius + 0.005:
        middle, half = straight[0, plane_of(axis)], 0.85 * radius
        return [Extrusion(rectangle(middle - half, middle + half), axis, np.sort(path[[0, -1], axis]))]
    for number in (2, 4, 5, 6, 8):
        basis = spline_basis(number, _PATH)
        sweep = Sweep(np.linalg.lstsq(basis, path, rcond=None)[0], np.full(2, radius))
        if np.linalg.norm(basis @ sweep.controls - path, axis=1).mean() < 0.3 * radius + 0.004 and sweep.is_sound():
            return [sweep]
    return []


def _centre_line(solid: np.ndarray) -> tuple[np.ndarray, float]:
    """In cells, the middles of the slices that are equally far from one end of a long solid; and its radius."""
    cells = np.argwhere(solid)
    paths, end = MCP_Geometric(np.where(solid, 1.0, -1.0)), cells[len(cells) // 2]
    for _ in range(2):
        far = np.nan_to_num(paths.find_costs([end])[0][solid], posinf=-1)
        end = cells[far.argmax()]
    cells, far = cells[far >= 0], far[far >= 0]
    radius = float(np.sqrt(len(cells) / (far.max() + 1) / np.pi))
    if far.max() < 4 * radius:
        return cells[:0], radius
    slices = (far / (far.max() + 1e-6) * int(np.clip(far.max() / radius / 2, 3, 14))).astype(int)
    sizes = np.bincount(slices)
    sums = np.column_stack([np.bincount(slices, column) for column in cells.T])
    return sums[sizes > 0] / sizes[sizes > 0, None], radius


def _best_levels(values: np.ndarray) -> tuple[int, int]:
    change = np.pad(np.abs(np.diff((values > 0).view(np.int8), axis=0)).sum((1, 2)), 1)
    peaks = np.flatnonzero((change >= np.roll(change, 1)) & (change > np.roll(change, -1)))
    ends = np.flatnonzero((values > 0).any((1, 2)))[[0, -1]] + [0, 1]
    levels = np.union1d(peaks[np.argsort(-change[peaks])[:_LEVELS]], ends)
    starts, stops = (levels[k] for k in np.triu_indices(len(levels), 1))
    coarse = values[:, ::2, ::2] if values[0].size > 900 else values
    sums = np.concatenate([np.zeros_like(coarse[:1]), coarse.cumsum(0)])
    best = (sums[stops] - sums[starts]).clip(0).sum((1, 2)).argmax()
    return starts[best], stops[best]


def _crossing(values: np.ndarray, last: int, way: int) -> float:
    beyond = values[last + way] if 0 <= last + way < len(values) else -1
    return last + way * float(np.clip(values[last] / (values[last] - beyond + 1e-9), 0.25, 0.75))
