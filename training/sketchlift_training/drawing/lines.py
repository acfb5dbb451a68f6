"""The lines of a rendered shape, as strokes. A stroke set is `points` (N, 2) in pixels and `starts` (S + 1,)."""

import numpy as np
from numba import njit

_AROUND = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


@njit(cache=True, fastmath=True)
def find_edges(
    z: np.ndarray, face: np.ndarray, normals: np.ndarray, piece: np.ndarray, crease: float, step: float, seams: bool
) -> np.ndarray:
    """Pixels whose upper right corner is on the outline, a drop over `step`, a crease (a cosine) or a seam."""
    size = len(z)
    edges = np.zeros((size, size), np.bool_)
    for row in range(1, size - 1):
        for column in range(1, size - 1):
            a = face[row, column]
            for axis in range(2):
                b = face[row + axis, column + 1 - axis]
                if a == b:
                    continue
                if a < 0 or b < 0:
                    edges[row, column] = True
                    continue
                cosine = normals[a, 0] * normals[b, 0] + normals[a, 1] * normals[b, 1] + normals[a, 2] * normals[b, 2]
                # Two faces join smoothly if the rise between the pixels lies between their own slopes.
                rise = z[row + axis, column + 1 - axis] - z[row, column]
                slope_a = -normals[a, axis] / max(normals[a, 2], 0.1) * 2 / size
                slope_b = -normals[b, axis] / max(normals[b, 2], 0.1) * 2 / size
                drop = max(rise - max(slope_a, slope_b), min(slope_a, slope_b) - rise)
                # Pieces that lie flush have no seam: which of them is in front changes from pixel to pixel.
                if drop > step or (cosine < crease if piece[a] == piece[b] else seams and cosine < 0.98):
                    edges[row, column] = True
    return edges


@njit(cache=True)
def piece_outlines(count: np.ndarray, face: np.ndarray, piece: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The whole outlines of the `chosen` pieces, hidden or not: people often draw each part as a closed loop."""
    size = len(count)
    present = np.zeros((size, size), np.int64)
    for row in range(size):
        for column in range(size):
            for layer in range(count[row, column]):
                p = piece[face[layer, row, column]]
                if chosen[p]:
                    present[row, column] |= 1 << (p % 62)
    edges = np.zeros((size, size), np.bool_)
    edges[1:-1, 1:-1] = (present[1:-1, 1:-1] != present[2:, 1:-1]) | (present[1:-1, 1:-1] != present[1:-1, 2:])
    return edges


@njit(cache=True, fastmath=True)
def _follow(left: np.ndarray, x: int, y: int, out: np.ndarray, end: int) -> int:
    """Walk from a pixel along unvisited edge pixels, going as straight as possible. Returns the new end of `out`."""
    dx, dy = 0.0, 0.0
    while True:
        best, best_score = -1, -0.2
        for k in range(8):
            sx, sy = _AROUND[k, 0], _AROUND[k, 1]
            if left[y + sy, x + sx]:
                score = (sx * dx + sy * dy) * (0.707 if k % 2 else 1.0) + (0.0 if k % 2 else 0.45)
                if score > best_score:
                    best, best_score = k, score
        if best < 0:
            return end
        x, y = x + _AROUND[best, 0], y + _AROUND[best, 1]
        dx, dy = 0.7 * dx + 0.3 * _AROUND[best, 0], 0.7 * dy + 0.3 * _AROUND[best, 1]
        left[y, x] = False
        out[end, 0], out[end, 1] = x, y
        end += 1


@njit(cache=True, fastmath=True)
def trace(edges: np.ndarray, shortest: int) -> tuple[np.ndarray, np.ndarray]:
    """Chain edge pixels into smooth strokes of at least `shortest` points. The border must be clear."""
    left = edges.copy()
    points, starts, end = np.empty((edges.sum(), 2)), [0], 0
    for y in range(len(edges)):
        for x in range(len(edges)):
            if not left[y, x]:
                continue
            start = end
            left[y, x] = False
            points[end, 0], points[end, 1] = x, y
            end = _follow(left, x, y, points, end + 1)
            points[start:end] = points[start:end][::-1].copy()
            end = _follow(left, x, y, points, end)
            if end - start < shortest:
                end = start
            else:
                starts.append(end)
    bounds = np.array(starts)
    return soften(points[:end], bounds, 2), bounds


@njit(cache=True, fastmath=True)
def soften(points: np.ndarray, starts: np.ndarray, reach: int) -> np.ndarray:
    """A moving average along each stroke that keeps its ends."""
    out = np.zeros_like(points)
    for s in range(len(starts) - 1):
        for i in range(starts[s], starts[s + 1]):
            r = min(reach, i - starts[s], starts[s + 1] - 1 - i)
            for j in range(i - r, i + r + 1):
                out[i, 0] += points[j, 0] / (2 * r + 1)
                out[i, 1] += points[j, 1] / (2 * r + 1)
    return out


@njit(cache=True, fastmath=True)
def _tangents(points: np.ndarray, starts: np.ndarray) -> np.ndarray:
    out = np.empty_like(points)
    for s in range(len(starts) - 1):
        for i in range(starts[s], starts[s + 1]):
            ahead, behind = min(i + 3, starts[s + 1] - 1), max(i - 3, starts[s])
            x, y = points[ahead, 0] - points[behind, 0], points[ahead, 1] - points[behind, 1]
            length = np.hypot(x, y) + 1e-9
            out[i, 0], out[i, 1] = x / length, y / length
    return out


@njit(cache=True, fastmath=True)
def _offsets(
    owner: np.ndarray, points: np.ndarray, tangents: np.ndarray, i: int, reach: float
) -> tuple[float, float, bool]:
    """How far parallel ink lies to each side of point i, and whether there is any."""
    low, high, found = 0.0, 0.0, False
    nx, ny = -tangents[i, 1], tangents[i, 0]
    for k in range(-int(2 * reach), int(2 * reach) + 1):
        x, y = int(points[i, 0] + nx * k / 2 + 0.5), int(points[i, 1] + ny * k / 2 + 0.5)
        j = owner[y, x] if 0 <= x < len(owner) and 0 <= y < len(owner) else -1
        if j >= 0 and abs(j - i) > 5 and abs(tangents[i, 0] * tangents[j, 0] + tangents[i, 1] * tangents[j, 1]) > 0.75:
            low, high, found = min(low, k / 2), max(high, k / 2), True
    return low, high, found


@njit(cache=True, fastmath=True)
def _claim(owner: np.ndarray, points: np.ndarray, i: int) -> None:
    x, y = int(points[i, 0] + 0.5), int(points[i, 1] + 0.5)
    if 0 <= x < len(owner) and 0 <= y < len(owner):
        owner[y, x] = i


@njit(cache=True, fastmath=True)
def merge_parallels(points: np.ndarray, starts: np.ndarray, size: int, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Replace lines that run within `reach` of each other by one between them: a thin leg becomes a single line."""
    tangents, owner = _tangents(points, starts), np.full((size, size), -1, np.int32)
    for i in range(len(points)):
        _claim(owner, points, i)
    shift = np.empty_like(points)
    for i in range(len(points)):
        low, high, _ = _offsets(owner, points, tangents, i, reach)
        shift[i, 0], shift[i, 1] = -tangents[i, 1] * (low + high) / 2, tangents[i, 0] * (low + high) / 2
    moved = points + soften(shift, starts, 5)

    owner[:] = -1
    out, bounds, end = np.empty_like(points), [0], 0
    for s in np.argsort(starts[:-1] - starts[1:]):
        repeats = 0
        for i in range(starts[s], starts[s + 1] + 1):
            last = i == starts[s + 1]
            repeats = repeats + 1 if last or _offsets(owner, moved, tangents, i, 1 + reach / 3)[2] else 0
            if last or repeats > 2:
                if end - bounds[-1] > 4 + reach / 2:
                    bounds.append(end)
                end = bounds[-1]
            else:
                _claim(owner, moved, i)
                out[end, 0], out[end, 1] = moved[i, 0], moved[i, 1]
                end += 1
    return out[:end], np.array(bounds)


@njit(cache=True, fastmath=True)
def cut(points: np.ndarray, starts: np.ndarray, dice: np.ndarray, at_corners: float, anywhere: float) -> np.ndarray:
    """New `starts`, with the pen lifted at a share of the corners and at a rate per point. `dice` is (N,) uniform."""
    tangents, bounds = _tangents(points, starts), [0]
    for s in range(len(starts) - 1):
        calm = starts[s] + 5
        for i in range(calm, starts[s + 1] - 7):
            corner = tangents[i - 3, 0] * tangents[i + 3, 0] + tangents[i - 3, 1] * tangents[i + 3, 1] < 0.6
            if i >= calm and (corner or dice[i] < anywhere):
                calm = i + 8
                if not corner or dice[i] < at_corners:
                    bounds.append(i + 2)
        bounds.append(starts[s + 1])
    return np.array(bounds)


@njit(cache=True, fastmath=True)
def chain(points: np.ndarray, starts: np.ndarray, gap: float) -> tuple[np.ndarray, np.ndarray]:
    """Run on, without lifting the pen, into any stroke that begins or ends within `gap` of either end."""
    out, bounds, end = np.empty_like(points), [0], 0
    used = np.zeros(len(starts) - 1, np.bool_)
    for first in np.argsort(starts[:-1] - starts[1:]):
        if used[first]:
            continue
        following, backward, turned = first, False, False
        while following >= 0 or not turned:
            if following >= 0:
                stroke, used[following] = points[starts[following] : starts[following + 1]], True
                out[end : end + len(stroke)] = stroke[::-1] if backward else stroke
                end += len(stroke)
            else:
                out[bounds[-1] : end], turned = out[bounds[-1] : end][::-1].copy(), True
            following, nearest = -1, gap
            for s in np.flatnonzero(~used):
                for tip in (starts[s], starts[s + 1] - 1):
                    distance = np.hypot(points[tip, 0] - out[end - 1, 0], points[tip, 1] - out[end - 1, 1])
                    if distance < nearest:
                        following, backward, nearest = s, tip != starts[s], distance
        bounds.append(end)
    return out, np.array(bounds)
