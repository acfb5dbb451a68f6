"""What is on a page besides its figures: marks by the same hand, shadows, and things that lie on the paper."""

from collections.abc import Iterator

import cv2
import numpy as np

from sketchlift.geometry.planes import blurred

from ..dice import Rng, between, clouds, colour, one_of, ring, turn
from .canvas import SIZE, Canvas, Pen, stroked
from .writing import HEIGHT, Words

Strokes = list[np.ndarray]


def _line(start: np.ndarray, end: np.ndarray, rng: Rng, wobble: float) -> np.ndarray:
    along = np.linspace(0, 1, 40)[:, None]
    waves = np.sin(along * rng.uniform(2, 22, 3) + rng.uniform(0, 6, 3)) @ rng.normal(0, wobble, (3, 2))
    return start + along * (end - start) + waves


def ground(box: np.ndarray, rng: Rng) -> Strokes:
    """A line under a figure or behind its feet, perhaps gone over twice, with grass or hatching."""
    (left, top), (right, bottom) = box
    width, height, wobble = max(right - left, 0.6 * (bottom - top)), bottom - top, one_of(rng, [0, 0.3, 0.7, 1.3])
    under, behind = rng.uniform(0, 0.08) * height, -rng.uniform(0, 0.2) * height
    y = bottom + one_of(rng, [rng.normal(-1.5, 1), under, behind], [0.5, 0.25, 0.25])
    reach = width * rng.uniform(0.12, 0.5, 2) * one_of(rng, [1, 1, 4])
    start, end = np.array([left - reach[0], y]), np.array([right + reach[1], y + rng.normal(0, 2) * (wobble > 0)])
    strokes = [_line(start, end, rng, wobble) for _ in range(1 + (rng.random() < 0.15))]
    if rng.random() < 0.25:
        lean = one_of(rng, [-1, 1]) * np.array([rng.uniform(-0.6, 0.6), 1]) * height * rng.uniform(0.03, 0.08)
        roots = strokes[0][rng.integers(40, size=rng.integers(5, 30))]
        strokes += [np.array([root, root + lean + rng.normal(0, 1, 2)]) for root in roots]
    return strokes


def hatched_shadow(box: np.ndarray, rng: Rng) -> Strokes:
    size, count = np.ptp(box, axis=0), rng.integers(3, 8)
    ys = box[1, 1] + size[1] * (rng.uniform(-0.02, 0.06) + np.arange(count) * rng.uniform(0.008, 0.02))
    xs = box[:, 0].mean() + size[0] * (rng.normal(0, 0.1) + np.outer(np.linspace(0.6, 0.25, count), [-1, 1]))
    points = np.stack([xs + rng.normal(0, 0.06 * size[0], xs.shape), np.outer(ys, [1, 1])], 2)
    return list(points) if rng.random() < 0.5 else [points.reshape(-1, 2)]


def speed_lines(box: np.ndarray, rng: Rng) -> Strokes:
    size, side = np.ptp(box, axis=0), rng.integers(2)
    ys = box[0, 1] + size[1] * (rng.uniform(0.1, 0.6) + np.arange(rng.integers(2, 5)) * rng.uniform(0.06, 0.12))
    spans = (rng.uniform([0.03, 0.14], [0.1, 0.35], (len(ys), 2)) * size.max()) * (2 * side - 1) + box[side, 0]
    return list(np.stack([spans, np.outer(ys, [1, 1])], 2))


def guides(boxes: list[np.ndarray], rng: Rng) -> Strokes:
    """Level lines across a turnaround sheet, perhaps dashed."""
    (left, top), (right, bottom) = np.min(boxes, (0, 1)), np.max(boxes, (0, 1))
    ys, reach = np.r_[top + 1, bottom - 1, rng.uniform(top, bottom, rng.integers(5))], between(rng, 10, 120)
    if rng.random() < 0.25:
        dash = between(rng, 4, 12)
        return [
            np.array([[x, y], [x + 0.6 * dash, y]]) for y in ys for x in np.arange(left - reach, right + reach, dash)
        ]
    wobble = one_of(rng, [0, 0, 0.4])
    return [_line(np.array([left - reach, y]), np.array([right + reach, y]), rng, wobble) for y in ys]


def frame(boxes: list[np.ndarray], rng: Rng) -> Strokes:
    """A border around the figures, well clear of them: single or double, square or rounded."""
    low, high = np.min(boxes, (0, 1)) - 7, np.max(boxes, (0, 1)) + 7
    share = rng.uniform(0.15, 1) if rng.random() < 0.5 else rng.uniform(0.8, 0.97)
    low, high = low - share * low.clip(0), high + share * (SIZE - high).clip(0)
    strokes, wobble, rounded = [], one_of(rng, [0, 0, 0.4, 0.9]), rng.random() < 0.2
    for grow in np.arange(one_of(rng, [1, 1, 1, 2])) * rng.uniform(2, 6):
        a, b = low - grow, high + grow
        if rounded:
            arc, radius = ring(41)[:-1] @ turn(0.05), rng.uniform(4, 14)
            path = np.where(arc > 0, b - radius, a + radius) + radius * arc
            strokes.append(np.concatenate([path, path[:1]]))
        else:
            corners = np.array([a, [b[0], a[1]], b, [a[0], b[1]], a])
            strokes += [_line(*side, rng, wobble) for side in zip(corners, corners[1:])]
    return strokes


def flourish(rng: Rng) -> Strokes:
    """A signature, a scrawl or an arrow, about the origin."""
    if rng.random() < 0.3:
        length, head = between(rng, 8, 45), rng.uniform(2.5, 6)
        shaft = _line(np.array([-length, rng.normal(0, 2)]), np.zeros(2), rng, 0.3)
        way = turn(rng.uniform(0, 6.3))
        return [shaft @ way, np.array([[-head, 0.6 * head], [0, 0], [-head, -0.6 * head]]) @ way]
    loops, height = rng.integers(3, 12), between(rng, 1.5, 7)
    t = np.linspace(0, loops, 14 * loops)
    tall = np.interp(t, np.arange(loops + 1), np.exp(rng.normal(0, one_of(rng, [0.05, 0.5]), loops + 1)))
    x, y = t * rng.uniform(0.7, 1.6) + rng.uniform(0, 0.7) * np.cos(6.28 * t), tall * np.sin(6.28 * t)
    strokes = [np.stack([x + rng.uniform(-0.5, 0.2) * y, y], 1) * height]
    if rng.random() < 0.5:
        strokes.append(_line(np.array([-1, 2.0]) * height, np.array([x[-1] + 1, 1.6]) * height, rng, 0.2))
    way = turn(rng.normal(0, 0.15))
    return [stroke @ way for stroke in strokes]


def notes(canvas: Canvas, texts: Iterator[Words], pen: Pen, rng: Rng, count: int, zoom: float) -> None:
    """Captions, titles, notes, signatures and arrows, wherever there is room."""
    written: Strokes = []
    typed = np.zeros((SIZE, SIZE), np.uint8)
    for _ in range(count):
        scale = between(rng, 5, 38) * zoom**0.55 / HEIGHT
        text = next(texts) if rng.random() < 0.72 else None
        way = turn(rng.normal(0, 0.12) * (rng.random() < 0.4))
        strokes = [stroke @ way * scale for stroke in text.strokes] if text else flourish(rng)
        if not strokes:
            continue
        points = np.concatenate(strokes)
        if (corner := canvas.room_for(np.ptp(points, axis=0), rng)) is None:
            continue
        shift = corner - points.min(0)
        if text and rng.random() < 0.55:
            small = cv2.resize(np.pad(text.coverage, (0, 16)), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            typed = np.maximum(typed, cv2.warpAffine(small, np.column_stack([way.T, shift]), (SIZE, SIZE)))
        else:
            written += [stroke + shift for stroke in strokes]
    canvas.draw(written, Pen(pen.ink, min(pen.width, 2.5), pen.pressure))
    canvas.cover(typed * np.float32(1 / 255), pen.ink if rng.random() < 0.6 else colour(rng, (0, 0.75)))


def specks(canvas: Canvas, pen: Pen, rng: Rng) -> None:
    spots = [spot for spot in rng.uniform(0, SIZE, (rng.integers(1, 25), 2)) if canvas.is_free(spot, spot, 8)]
    canvas.draw([spot + rng.normal(0, 0.8, (2, 2)) for spot in spots], pen)


def cast_shadow(canvas: Canvas, box: np.ndarray, solid: np.ndarray, rng: Rng) -> None:
    """An oval under a figure, or its own shape dropped behind it or laid on the ground."""
    size, foot = np.ptp(box, axis=0), np.array([box[:, 0].mean(), box[1, 1]])
    match rng.integers(5):
        case 0:
            shadow = cv2.warpAffine(
                solid, np.column_stack([np.eye(2), rng.uniform(-0.02, 0.05, 2) * size.max()]), solid.shape
            )
        case 1:
            lay = np.array([[1, rng.uniform(-1, 1)], [0, one_of(rng, [-1, 1, 1]) * rng.uniform(0.12, 0.4)]])
            shadow = cv2.warpAffine(solid, np.column_stack([lay, foot - lay @ foot - [0, 2]]), solid.shape)
        case _:
            radii = max(size[0], 0.4 * size[1]) * rng.uniform(0.35, 0.72) * np.array([1, rng.uniform(0.1, 0.3)])
            middle = foot + radii * [rng.normal(0, 0.2), rng.uniform(-0.7, 0.2)]
            shadow = stroked([middle + ring(40) * radii], 1, filled=True)
    soft = blurred(shadow, between(rng, 1, 6) * size.max() / SIZE) if rng.random() < 0.5 else shadow
    canvas.cover(soft * rng.uniform(0.15, 0.75), colour(rng, (0, 0.25)))


def binding(canvas: Canvas, rng: Rng) -> None:
    """A spiral, or punched holes, along one edge."""
    period, inset, radius = between(rng, 6, 26), rng.uniform(2, 24), rng.uniform(0.13, 0.3)
    punched = rng.random() < 0.2
    way = turn(rng.integers(4) * np.pi / 2 + rng.normal(0, 0.02))
    spots = [np.array([inset - SIZE / 2, y]) for y in np.arange(-140, 140, period * (4 if punched else 1))]
    holes = [(spot + ring(12) * radius * period) @ way + SIZE / 2 for spot in spots]
    coil = ring(16)[: rng.integers(8, 17)] * period * [rng.uniform(0.5, 1.1), rng.uniform(0.05, 0.35)]
    coils = [(spot + (coil - coil[0]) @ turn(lean)) @ way + SIZE / 2 for lean in [rng.normal(0, 0.3)] for spot in spots]
    if canvas.is_free(np.min(holes, (0, 1)), np.max(holes, (0, 1))):
        canvas.cover(stroked(holes, 1, filled=True) * one_of(rng, [0, 0.8, 1, 1]), colour(rng, (0, 0.4), (0, 0.4)))
        if not punched:
            canvas.draw(coils, Pen(colour(rng, (0, 0.6), (0, 0.3)), period * rng.uniform(0.07, 0.2)))


def lying_thing(canvas: Canvas, rng: Rng) -> None:
    """A pencil, a pen, a ruler, an eraser, a coin or fingers, with its shadow."""
    kind = one_of(rng, ["pencil", "fingers", "block", "disc"], [0.55, 0.25, 0.12, 0.08])
    for _ in range(16):
        pieces = _pieces_of(kind, rng)
        angle, at = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.35), rng.uniform(0, SIZE, 2)
        if kind == "fingers":  # They reach in from an edge.
            side = rng.integers(4) * np.pi / 2
            angle, at = (
                side + rng.normal(0, 0.4),
                np.array([rng.uniform(-122, -65), rng.uniform(-128, 128)]) @ turn(side) + SIZE / 2,
            )
        shapes = [outline @ turn(angle) + at for outline, _ in pieces]
        whole = np.maximum.reduce([stroked([shape], 1, filled=True) for shape in shapes[:3]])
        if not any(
            whole[top:bottom, left:right].any()
            for (left, top), (right, bottom) in np.array(canvas.boxes).clip(0).astype(int)
        ):
            break
    else:
        return
    shadow = blurred(np.roll(whole, rng.integers(-3, 5, 2), (0, 1)), rng.uniform(0.7, 3.5))
    canvas.planes *= 1 - rng.uniform(0, 0.55) * shadow
    rounding = 1 - rng.uniform(0, 0.7) * (1 - blurred(whole, 3)) + rng.uniform(0, 0.06) * clouds(rng, SIZE, 25)
    for shape, (_, shade) in zip(shapes, pieces):
        canvas.cover(stroked([shape], 1, filled=True), shade[:, None, None] * rounding)


def _pieces_of(kind: str, rng: Rng) -> list[tuple[np.ndarray, np.ndarray]]:
    """Outlines and their colours, back to front. The thing points along x."""

    def bar(start: float, end: float, low: float, high: float) -> np.ndarray:
        return np.array([[start, low], [end, low], [end, high], [start, high]])

    body = colour(rng, (0.1, 0.95))
    if kind == "fingers":
        skin = np.array([0.9, 0.68, 0.56]) ** rng.uniform(0.7, 1.5) * rng.uniform(0.4, 1.05)
        radius, long = rng.uniform(7, 22), rng.uniform(1, 2.5)
        tip = (ring(33)[:17] @ turn(-np.pi / 2) - [1, 0]) * [long * radius, radius]
        finger = np.concatenate([[[-200, -1.3 * radius]], tip, [[-200, 1.3 * radius]]])
        fingers = [
            (finger + [-k * rng.uniform(0, 12), 2.1 * radius * k], skin) for k in range(one_of(rng, [1, 1, 1, 2, 3]))
        ]
        return [*fingers, ((ring() * [0.75, 0.6] - [1.1, 0]) * radius, skin ** rng.uniform(0.5, 1))]
    if kind == "disc":
        radius = between(rng, 6, 45)
        return [(ring(40) * radius, body), (ring(40) * radius * rng.uniform(0.6, 0.9), body * rng.uniform(0.3, 1.2))]
    if kind == "block":
        long, wide = between(rng, 10, 130), rng.uniform(6, 16)
        return [
            (bar(-long, long, -wide, wide), body),
            (bar(-long, long * rng.uniform(-0.5, 1), -wide, wide), colour(rng)),
        ]
    long, wide = between(rng, 40, 140), between(rng, 1.8, 8)
    body = np.array([0.9, 0.68, 0.12]) if rng.random() < 0.3 else body
    point = np.array([[long, -wide], [long + 5 * wide, 0], [long, wide]])
    return [
        (bar(-long, long, -wide, wide), body),
        (point, np.array([0.87, 0.74, 0.56]) if rng.random() < 0.6 else colour(rng)),
        (bar(-long - 3 * wide, -long + 1, -wide, wide), colour(rng)),
        (bar(-long, long, rng.uniform(-0.4, 0.4) * wide, rng.uniform(0.5, 1) * wide), body * rng.uniform(0.6, 1.25)),
        (point[1] + (point - point[1]) * 0.35, colour(rng, (0, 0.3))),
    ]
