"""A wobbly contour as the fewest lines and arcs that describe it, by dynamic programming."""

from dataclasses import dataclass

import cv2
import numpy as np

from .profile import ARC, LEVEL, LINE, PLUMB, Profile, circle, rectangle
from .tidying import tidied

SMALL = 0.17  # Below this width, a blurred section can only be told to be round or square.
_SHORTEST = 0.03  # A shorter edge is noise.
_PRICES = np.array([2.2, 1, 1, 3.4])  # Of each type of edge: about as many numbers as it needs.
_FLATTEST, _WIDEST = 0.15, 1.9  # In radians: the least and most half turn of an arc.


@dataclass(frozen=True)
class _Piece:
    """An edge's `type`, its `start` and `stop` on the contour, and for each of those a point on it and its heading."""

    type: int
    start: complex
    stop: complex
    entry: tuple[complex, complex]
    exit: tuple[complex, complex]
    bend: float = 0


def traced(contour: np.ndarray, weights: np.ndarray, price: float, small: float = SMALL) -> Profile:
    """One loop for a closed (N, 2) contour. An edge must save `price` in squared distance times weighted length."""
    points = contour[:, 0] + 1j * contour[:, 1]
    lengths = np.abs(np.roll(points, -1) - points)
    area = (points.conj() * np.roll(points, -1)).imag.sum() / 2
    low, high = contour.min(0), contour.max(0)
    if area > 0 and (high - low).max() < small:
        half = (high - low) / 2 * np.sqrt(area / np.prod(high - low))
        return rectangle((low + high) / 2 - half, (low + high) / 2 + half)
    centre = np.average(points, weights=lengths)
    radii = np.abs(points - centre)
    if radii.std() < 0.035 * radii.mean():
        return circle(np.array([centre.real, centre.imag]), radii.mean(), hole=area < 0)
    # The loop is opened at its sharpest corner, which any good description has too.
    reach = max(2, len(points) // 40)
    turns = np.abs(np.angle((np.roll(points, -reach) - points) * (points - np.roll(points, reach)).conj()))
    order = (np.arange(len(points) + 1) + (turns * np.sqrt(weights)).argmax()) % len(points)
    profile = tidied(_joined(_pieces(points[order], weights[order], price)), _SHORTEST)
    return profile if len(profile.types) > 2 or ARC in profile.types else rectangle(low, high)


def traced_from_axis(contour: np.ndarray, weights: np.ndarray, price: float) -> Profile:
    """As `traced`, for an open contour that starts and ends on u = 0. The last edge runs along that axis."""
    points = contour[:, 0] + 1j * contour[:, 1]
    axis = _Piece(PLUMB, points[-1], points[0], (1j * points[-1].imag, -1j), (1j * points[0].imag, -1j))
    profile = _joined([*_pieces(points, weights, price), axis])
    profile.edges[np.abs(profile.edges[:, 0]) < 1e-6, 0] = 0
    return tidied(profile, _SHORTEST)


def half_of(contour: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The run of a closed contour where u > 0, ending on u = 0; if there is just one."""
    right = contour[:, 0] > 0
    if len(starts := np.flatnonzero(right & ~np.roll(right, 1))) != 1:
        return None
    order = np.roll(np.arange(len(right)), -starts[0])[: right.sum()]
    order = np.r_[order[0], order, order[-1]]
    half = contour[order]
    half[[0, -1], 0] = 0
    return half, weights[order]


def traced_symmetric(contour: np.ndarray, weights: np.ndarray, price: float, column: int, at: float) -> Profile | None:
    """As `traced`, from the more trusted half and its reflection in the line where that column equals `at`."""
    centre = np.eye(2)[column] * at
    surer = weights @ np.sign(contour[:, column] - at) >= 0
    x, y = np.eye(2)[column] * (1 if surer else -1)
    turn = np.array([[x, -y], [y, x]])
    if (half := half_of((contour - centre) @ turn, weights)) is None or half[0][0, 1] > half[0][-1, 1]:
        return None
    right = traced_from_axis(*half, price)
    left = right.flipped(0)
    kept = [(side.edges[:, 0] != 0) | (side.edges[side.following, 0] != 0) for side in (right, left)]
    edges = np.concatenate([right.edges[kept[0]], left.edges[kept[1]]])
    types = np.concatenate([right.types[kept[0]], left.types[kept[1]]])
    if len(types) < 3:
        return None
    edges[:, :2] = edges[:, :2] @ turn.T + centre
    types = np.array([LINE, PLUMB, LEVEL, ARC])[types] if column else types
    return tidied(Profile(edges, types, (len(types),)), _SHORTEST)


def _pieces(points: np.ndarray, weights: np.ndarray, price: float) -> list[_Piece]:
    plain = np.column_stack([points.real, points.imag]).astype(np.float32)
    corners = cv2.approxPolyDP(plain[:-1], 0.002, False)
    places = (corners[:, 0] @ [[1], [1j]] == plain[:-1] @ [1, 1j]).argmax(1)
    knots = np.unique(np.r_[0, places, len(points) - 1])
    errors, middles, doubled, centres = _fits(points, weights, knots)
    costs = errors + price * _PRICES[:, None, None]
    types, costs = costs.argmin(0), costs.min(0)
    best, before = np.zeros(len(knots)), np.zeros(len(knots), int)
    for j in range(1, len(knots)):
        totals = best[:j] + costs[:j, j]
        before[j] = totals.argmin()
        best[j] = totals[before[j]]

    pieces, j = [], len(knots) - 1
    while j:
        i = before[j]
        start, stop, kind = points[knots[i]], points[knots[j]], types[i, j]
        if kind == ARC:
            spokes = points[knots[i] : knots[j] + 1] - centres[i, j]
            bend = np.angle(spokes[1:] * spokes[:-1].conj()).sum() / 2
            ways = spokes[[0, -1]] / np.abs(spokes[[0, -1]])
            entry, exit = zip(centres[i, j] + ways * np.abs(spokes).mean(), ways * 1j * np.sign(bend))
            pieces.append(_Piece(ARC, start, stop, entry, exit, bend))
        else:
            heading = (np.exp(0.5j * np.angle(doubled[i, j])), 1, 1j)[kind]
            line = middles[i, j], heading * (1 if ((stop - start) / heading).real > 0 else -1)
            pieces.append(_Piece(kind, start, stop, line, line))
        j = i
    return pieces[::-1]


def _fits(points: np.ndarray, weights: np.ndarray, knots: np.ndarray) -> tuple[np.ndarray, ...]:
    """From each knot to each: (4, K, K) errors by type of edge, the line's middle, its heading with twice the angle,
    and the arc's centre.

    Lines are by total least squares and circles by Kasa's fit, both from running sums of moments.
    """
    steps, at = np.abs(np.diff(points)), (points[1:] + points[:-1]) / 2
    x, y, q = at.real, at.imag, np.abs(at) ** 2
    moments = np.stack([np.ones_like(x), x, y, q, x * x, x * y, y * y, x * q, y * q, q * q]) * steps * weights[1:]
    sums = np.pad(np.vstack([moments, steps]).cumsum(1), ((0, 0), (1, 0)))[:, knots]
    spans = sums[:, None] - sums[:, :, None]
    mass, length = spans[0].clip(1e-12), spans[-1]
    x, y, q, xx, xy, yy, xq, yq, qq = spans[1:-1] / mass
    xx, xy, yy, xq, yq, qq = xx - x * x, xy - x * y, yy - y * y, xq - x * q, yq - y * q, qq - q * q
    line = (xx + yy) / 2 - np.sqrt((xx - yy) ** 2 / 4 + xy * xy)
    determinant = (xx * yy - xy * xy).clip(1e-18)
    a, b = (xq * yy - yq * xy) / determinant / 2, (yq * xx - xq * xy) / determinant / 2
    square = (q - 2 * a * x - 2 * b * y + a * a + b * b).clip(1e-12)
    bend = length / 2 / np.sqrt(square)
    arc = np.where((bend > _FLATTEST) & (bend < _WIDEST), np.abs(qq - 2 * a * xq - 2 * b * yq) / square / 4, np.inf)
    # A line may not double back on itself, as it could round the end of a thin wall.
    chords = points[knots] - points[knots, None]
    lines = (
        np.stack([line, yy, xx]) + (0.8 * length - np.abs([np.abs(chords), chords.real, chords.imag])).clip(0) ** 2 / 8
    )
    return np.vstack([lines, arc[None]]) * mass, x + 1j * y, xx - yy + 2j * xy, a + 1j * b


def _joined(pieces: list[_Piece]) -> Profile:
    """Edges meet where their lines cross, which makes a rounded corner sharp again."""
    rows: list[tuple[complex, float, int]] = []
    for before, piece in zip([pieces[-1], *pieces], pieces):
        (p, d), (q, e), joint = before.exit, piece.entry, piece.start
        feet = p + d * ((joint - p) / d).real, q + e * ((joint - q) / e).real
        sine = (e / d).imag
        crossing = p + d * (e / (q - p + 1e-12)).imag * abs(q - p) ** 2 / sine if abs(sine) > 0.3 else np.inf
        if before.type == piece.type and piece.type in (LEVEL, PLUMB):
            rows.append((feet[0], 0, LEVEL + PLUMB - piece.type))
            corner = feet[1]
        elif abs(crossing - joint) < 0.1:
            corner = crossing
        else:
            corner = feet[0] if before.type in (LEVEL, PLUMB) or piece.type not in (LINE, LEVEL, PLUMB) else feet[1]
        rows.append((corner, piece.bend, piece.type))
    corners, bends, types = map(np.array, zip(*rows))
    return Profile(np.column_stack([corners.real, corners.imag, bends]), types, (len(rows),))
