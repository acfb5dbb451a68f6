"""What a person's hand does to true lines. Lengths are in pixels of the ink raster."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from sketchlift.sketch.raster import INK_SIZE

from ..render import Fragments
from . import lines


@dataclass(frozen=True)
class Hand:
    """One person's habits. The defaults are those of a renderer."""

    crease: float = 40  # Degrees at which a fold is drawn.
    step: float = 0.012  # Smallest drop in depth that is drawn, in canvas units.
    seams: bool = True  # Whether a line marks where two pieces meet.
    shortest: int = 1
    merge: float = 0  # Parallel lines within this distance become one.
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


def pick_hand(rng: np.random.Generator, style: str) -> Hand:
    """`style` is clean (a renderer or a tracing), rough (a quick, skilled hand) or doodle."""

    def some(share: float, low: float, high: float) -> float:
        return rng.uniform(low, high) if rng.random() < share else 0

    if style == "clean":
        return Hand(crease=rng.uniform(32, 65), seams=rng.random() < 0.7, merge=some(0.25, 1, 2))
    if style == "rough":
        return Hand(
            crease=rng.uniform(35, 80),
            seams=rng.random() < 0.5,
            shortest=int(rng.integers(2, 10)),
            merge=some(0.5, 1, 4),
            wobble=some(0.7, 0, 1),
            skew=some(0.3, 0, 0.5),
            slip=rng.uniform(0.2, 1.1),
            ends=rng.uniform(1, 5),
            omit=rng.uniform(0, 0.15),
            redraw=some(0.6, 0, 0.6),
            marks=int(some(0.2, 1, 4)),
            hatches=int(some(0.1, 1, 3)),
        )
    return Hand(
        crease=rng.uniform(50, 88),
        step=rng.uniform(0.03, 0.2),
        seams=rng.random() < 0.6,
        shortest=int(rng.integers(8, 24)),
        merge=rng.uniform(4, 12) if rng.random() < 0.7 else rng.uniform(10, 19),
        see_through=some(0.4, 0.3, 1),
        fluent=rng.random() < 0.65,
        wobble=rng.uniform(0.8, 2.6),
        skew=rng.uniform(0.3, 1.5),
        slip=rng.uniform(0.4, 2.8),
        ends=rng.uniform(1.5, 9),
        omit=some(0.6, 0, 0.3),
        redraw=some(0.2, 0, 0.3),
        marks=int(some(0.45, 1, 5)),
        hatches=int(some(0.12, 1, 3)),
    )


def draw(
    fragments: Fragments, normals: np.ndarray, piece: np.ndarray, hand: Hand, rng: np.random.Generator
) -> list[np.ndarray]:
    """(N, 2) strokes in pixels, for a shape rendered at INK_SIZE."""
    crease = np.cos(np.radians(hand.crease))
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
    if hand.slip:
        if hand.fluent:
            points, starts = lines.chain(points, starts, 6 + hand.merge)
        lifts = (rng.uniform(0, 0.3), 0.0) if hand.fluent else (rng.uniform(0.2, 0.9), rng.uniform(0, 0.012))
        starts = lines.cut(points, starts, rng.random(len(points)), *lifts)
        for _ in range(1 + hand.fluent):
            points = lines.soften(points, starts, int(1 + hand.wobble * rng.uniform(1, 3)))
        dice = rng.normal(size=(len(starts), 2, 10)), rng.random((len(starts), 2))
        points, starts = _unsteady(points, starts, hand.slip, hand.ends, hand.omit, hand.redraw, *dice)
    strokes = [points[a:b] for a, b in zip(starts[:-1], starts[1:])]
    return strokes + _decorations(fragments.hits > 0, hand, rng)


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
