"""What a person's hand does to true lines. Lengths are in pixels of the ink raster."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from sketchlift.geometry.frames import to_pixels
from sketchlift.geometry.raster import INK_SIZE
from sketchlift.sketch.lines import Lines

from ..render import Fragments, render
from . import lines
from .subject import Subject


@dataclass(frozen=True)
class Hand:
    """One person's habits. The defaults are those of a renderer."""

    crease: float = 40  # Degrees at which a fold is drawn.
    step: float = 0.012  # Smallest drop in depth that is drawn, in canvas units.
    seams: bool = True  # Whether a line marks where two pieces meet.
    shortest: int = 1
    merge: float = 0  # Parallel lines within this distance become one.
    sticks: bool = False  # Whether a thin rod is drawn as its centre line.
    see_through: float = 0  # Share of pieces whose hidden outline shows.
    fluent: bool = False  # Whether the pen stays down from one line to the next.
    wobble: float = 0  # Waviness that the shape follows.
    skew: float = 0  # Bad perspective and proportion, which the shape follows too.
    slip: float = 0  # How far a stroke strays from the shape.
    ends: float = 0  # Gaps and overshoot.
    omit: float = 0
    redraw: float = 0
    marks: int = 0  # Eyes, windows and stripes that are not geometry.
    hatches: int = 0
    straight: int = 1  # The length of the straight pieces that a curve is made of, as with a mouse.
    gap: float = 0  # The radius of a spot where the outline is left open.
    pen: float = 0  # In an image, strokes within this distance run together.


def pick_hand(rng: np.random.Generator, style: str) -> Hand:
    """`style` is clean (a renderer or a tracing), rough (a quick, skilled hand) or doodle."""

    def some(share: float, low: float, high: float) -> float:
        return rng.uniform(low, high) if rng.random() < share else 0

    if style == "clean":
        return Hand(
            crease=32 + 55 * rng.random() ** 1.8,
            step=0.012 + some(0.6, 0, 0.04),
            seams=rng.random() < 0.7,
            shortest=int(rng.integers(1, 5)),
            pen=some(0.6, 1, 2),
        )
    if style == "rough":
        return Hand(
            crease=rng.uniform(35, 88),
            seams=rng.random() < 0.5,
            shortest=int(rng.integers(2, 10)),
            merge=some(0.3, 1, 4),
            sticks=rng.random() < 0.1,
            wobble=some(0.7, 0, 1),
            skew=some(0.3, 0, 0.5),
            slip=rng.uniform(0.2, 1.1),
            ends=rng.uniform(1, 5),
            omit=rng.uniform(0, 0.15),
            redraw=some(0.6, 0, 0.6),
            marks=int(some(0.2, 1, 4)),
            hatches=int(some(0.1, 1, 3)),
            pen=some(0.6, 1.2, 2.5),
        )
    outline_only = rng.random() < 0.1
    return Hand(
        crease=180 if outline_only else rng.uniform(50, 88),
        step=0.6 if outline_only else rng.uniform(0.03, 0.2),
        seams=not outline_only and rng.random() < 0.65,
        shortest=int(rng.integers(8, 24)),
        merge=rng.uniform(4, 12) if rng.random() < 0.7 else rng.uniform(10, 19),
        sticks=rng.random() < 0.65,
        see_through=0 if outline_only else some(0.4, 0.3, 1),
        fluent=rng.random() < 0.65,
        wobble=rng.uniform(0.6, 3.2),
        skew=rng.uniform(0.3, 1.5),
        slip=rng.uniform(0.4, 2.8),
        ends=rng.uniform(1.5, 9),
        omit=some(0.6, 0, 0.3),
        redraw=some(0.2, 0, 0.3),
        marks=int(some(0.45, 1, 5)),
        hatches=int(some(0.15, 1, 3)),
        straight=int(some(0.4, 5, 16)) or 1,
        gap=some(0.17, 8, 40),
    )


def draw(
    subject: Subject, posed: np.ndarray, fragments: Fragments, normals: np.ndarray, hand: Hand, rng: np.random.Generator
) -> list[np.ndarray]:
    """(N, 2) strokes in pixels, for a subject whose vertices are at `posed`, rendered at INK_SIZE."""
    piece, crease = subject.piece, np.cos(np.radians(hand.crease))
    sticks = hand.sticks and len(subject.spine_counts)
    if sticks:
        fragments = render(posed, subject.faces[: subject.shape.first_rod_face], INK_SIZE, len(fragments.z))
    edges = lines.find_edges(fragments.z[0], fragments.face[0], normals, piece, crease, hand.step, hand.seams)
    pieces = piece.max() + 1
    if hand.see_through:
        chosen = rng.random(pieces) < min(hand.see_through, 7 / pieces)
        edges |= lines.piece_outlines(fragments.hits, fragments.face, piece, chosen)
    points, starts = lines.trace(edges, hand.shortest)
    # An edge pixel stands for the boundary on its right or above it, so the line is up to half a pixel on.
    points += 0.35
    if hand.merge:
        points, starts = lines.merge_parallels(points, starts, INK_SIZE, hand.merge)
    if sticks:
        spines, counts = _spines(subject, posed, fragments, rng.random() < hand.see_through)
        points, starts = np.concatenate([points, spines]), np.r_[starts, len(points) + np.cumsum(counts)]
    if hand.slip:
        if hand.fluent:
            points, starts = lines.chain(points, starts, 6 + hand.merge)
        lifts = (rng.uniform(0, 0.3), 0.0) if hand.fluent else (rng.uniform(0.2, 0.9), rng.uniform(0, 0.012))
        starts = lines.cut(points, starts, rng.random(len(points)), *lifts)
        for _ in range(1 + hand.fluent):
            points = lines.soften(points, starts, int(1 + hand.wobble * rng.uniform(1, 3)))
        dice = rng.normal(size=(len(starts), 2, 10)), rng.random((len(starts), 2))
        points, starts = _unsteady(points, starts, hand.slip, hand.ends, hand.omit, hand.redraw, *dice)
    if hand.pen:
        points, starts = lines.merge_parallels(points, starts, INK_SIZE, hand.pen)
    if hand.gap and len(points):
        # What stands on the ground is often left open there.
        spot = points[points[:, 1].argmin() if rng.random() < 0.4 else rng.integers(len(points))]
        kept = np.hypot(*(points - spot).T) > hand.gap
        points, counts = _runs(points, starts[:-1], kept, 2)
        starts = np.r_[0, np.cumsum(counts)]
    strokes = [points[a:b] for a, b in zip(starts[:-1], starts[1:])]
    if hand.straight > 1:
        strokes = [np.concatenate([stroke[:: hand.straight], stroke[-1:]]) for stroke in strokes]
    return strokes + _decorations(fragments.hits > 0, hand, rng)


def _spines(subject: Subject, posed: np.ndarray, bulk: Fragments, hidden_too: bool) -> tuple[np.ndarray, np.ndarray]:
    """The points and counts of the rods' centre lines, where the `bulk` does not hide them."""
    spines = Lines(posed[-subject.spine_counts.sum() :], subject.spine_counts)
    flat = Lines(spines.points[:, :2], spines.counts)
    even = flat.resampled(2.2 / INK_SIZE)
    along, lengths = flat.travelled()
    share = (np.arange(len(even.points)) - even.first[even.owner]) / (even.counts - 1)[even.owner]
    z = np.interp(along[flat.first][even.owner] + share * lengths[even.owner], along, spines.points[:, 2])
    pixels = to_pixels(even.points, INK_SIZE)
    column, row = pixels.round().astype(int).clip(0, INK_SIZE - 1).T
    return _runs(pixels, even.first, hidden_too | (z + 0.02 > bulk.z[0, row, column]), 5)


def _runs(points: np.ndarray, first: np.ndarray, kept: np.ndarray, shortest: int) -> tuple[np.ndarray, np.ndarray]:
    """The points and counts of the unbroken stretches that are `kept`, in strokes that begin at `first`."""
    breaks = ~kept
    breaks[first] = True
    run = np.cumsum(breaks)[kept]
    counts = np.bincount(run)
    return points[kept][counts[run] >= shortest], counts[counts >= shortest]


@njit(cache=True, fastmath=True)
def _unsteady(
    points: np.ndarray,
    starts: np.ndarray,
    slip: float,
    ends: float,
    omit: float,
    redraw: float,
    normal: np.ndarray,
    uniform: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Leave strokes out or draw them twice; let each drift, bow, and stop short or run on."""
    out, bounds, end = np.empty((2 * len(points) + 4 * len(starts), 2)), [0], 0
    for s in range(len(starts) - 1):
        first, length = starts[s], starts[s + 1] - starts[s]
        if uniform[s, 0] < omit * np.exp(-length / 45):
            continue
        for attempt in range(2 if uniform[s, 1] < redraw else 1):
            n, stray = normal[s, attempt], slip * min(1.0, length / 25) * (1 + attempt / 2)
            head, tail = max(n[0] * ends, -length / 4), max(n[1] * ends, -length / 4)
            low, high = int(max(-head, 0)), length - int(max(-tail, 0))
            for i in range(low - 1, high + 1):
                j = min(max(i, low), high - 1)
                t = 2 * j / length - 1
                for axis in range(2):
                    drift = 0.6 * n[2 + axis] + 0.8 * n[4 + axis] * t + n[6 + axis] * (t * t - 0.5)
                    out[end, axis] = points[first + j, axis] + stray * (drift + 0.2 * np.sin(j / 12 + 3 * n[8 + axis]))
                    if i != j:
                        inner = min(max(j + 5 * (j - i), low), high - 1)
                        run = min(max(head if i < j else tail, 0), length / 3) / 7
                        out[end, axis] += run * (points[first + j, axis] - points[first + inner, axis])
                end += 1
            bounds.append(end)
    return out[:end], np.array(bounds)


def _decorations(inside: np.ndarray, hand: Hand, rng: np.random.Generator) -> list[np.ndarray]:
    """Marks and hatching, kept only where they fall on the shape."""
    if not (hand.marks or hand.hatches) or not inside.any():
        return []
    spots = np.flatnonzero(inside)
    strokes = []
    for k in range(hand.marks + hand.hatches):
        mark = _mark(rng) if k < hand.marks else _hatching(rng)
        spot = np.array(divmod(spots[rng.integers(len(spots))], INK_SIZE)[::-1])
        step = np.array([np.ptp(mark[:, 0]) + rng.uniform(5, 18), 0])
        for copy in range(rng.choice([1, 1, 1, 2, 3, 4]) if k < hand.marks else 1):
            stroke = (mark + spot + copy * step).clip(0, INK_SIZE - 1)
            on = inside[stroke[:, 1].astype(int), stroke[:, 0].astype(int)]
            if k >= hand.marks or on.all():
                runs = np.flatnonzero(np.diff(on, prepend=False, append=False)).reshape(-1, 2)
                strokes += [stroke[a:b] for a, b in runs]
    return strokes


def _mark(rng: np.random.Generator) -> np.ndarray:
    """A dot, a ring, a window or an arc."""
    angles = np.linspace(0, rng.choice([6.5, 6.5, 6.3, 3, 1.2]), 24) + rng.uniform(0, 6.3)
    ring = np.stack([np.cos(angles), np.sin(angles)], 1)
    if rng.random() < 0.3:
        ring /= np.abs(ring).max(1, keepdims=True)
    return ring * np.exp(rng.uniform(0, 3) + rng.normal(0, 0.25, 2))


def _hatching(rng: np.random.Generator) -> np.ndarray:
    passes = rng.integers(3, 12)
    t = np.linspace(0, passes, 12 * passes)
    zigzag = np.stack([(t - passes / 2) * rng.uniform(2, 9), (np.abs(t % 2 - 1) - 0.5) * rng.uniform(12, 60)], 1)
    angle = rng.uniform(0, np.pi)
    return zigzag @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
