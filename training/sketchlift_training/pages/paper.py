"""What a page has before anything is drawn on it, and what a camera or a scanner does to it afterwards."""

import cv2
import numpy as np

from sketchlift.geometry.planes import blurred

from ..dice import Rng, axes, between, clouds, colour, one_of, turn
from .canvas import SIZE, Canvas, Pen, stroked


def paper_colour(rng: Rng, photo: bool) -> np.ndarray:
    kind = rng.random()
    if kind < 0.05:
        return colour(rng, (0, 0.3))
    if kind < 0.17:
        return colour(rng, (0.6, 1), (0, 0.5))
    return colour(rng, (0.85, 1), (0, 0.12)) if photo or kind < 0.3 else np.ones(3, np.float32)


def printed(canvas: Canvas, rng: Rng, photo: bool) -> None:
    """Rules, squares, dots, an isometric grid or staves, with a margin."""
    period, angle = between(rng, 4.5, 30), rng.normal(0, 0.04) * photo + (rng.random() < 0.1) * np.pi / 2
    kind = one_of(rng, ["ruled", "squared", "dotted", "isometric", "staves"], [0.4, 0.37, 0.1, 0.07, 0.06])
    ink = np.array([0.35, 0.5, 0.8], np.float32) if rng.random() < 0.5 else colour(rng, (0.2, 0.8), (0, 0.7))
    ink, offsets = (1 - ink if canvas.paper.mean() < 0.4 else ink), np.arange(-200, 200, period) + rng.uniform(0, 30)
    taper, pen = rng.normal(0, 0.03) * photo, Pen(ink, between(rng, 0.4, 1.6), between(rng, 0.2, 0.9))

    def rules(at: np.ndarray, direction: float) -> list[np.ndarray]:
        ends = np.stack([np.outer(np.ones_like(at), [-200, 200]), np.outer(at, [1 - taper, 1 + taper])], 2)
        return list(ends @ turn(angle + direction) + SIZE / 2)

    if kind == "dotted":
        dots = np.minimum(*(stroked(rules(offsets, way), pen.width + 0.8) for way in (0, np.pi / 2)))
        canvas.cover(dots * rng.uniform(0.4, 1), ink)
        return
    ways = {"squared": [0, np.pi / 2], "isometric": [np.pi / 6, np.pi / 2, -np.pi / 6]}.get(kind, [0])
    offsets = offsets[np.arange(len(offsets)) % 8 < 5] if kind == "staves" else offsets
    canvas.draw([line for way in ways for line in rules(offsets, way)], pen)
    if kind == "squared" and rng.random() < 0.3:
        canvas.draw([line for way in ways for line in rules(offsets[::5], way)], Pen(ink, 1.4 * pen.width, 0.6))
    if rng.random() < 0.5:
        margin = one_of(rng, [-1, 1]) * rng.uniform(60, 120) + np.arange(rng.integers(1, 3)) * 3
        canvas.draw(rules(margin, np.pi / 2), Pen(np.array([0.85, 0.25, 0.3]), pen.width, rng.uniform(0.3, 0.9)))


def backdrop(canvas: Canvas, rng: Rng) -> None:
    """The checkerboard that stands for transparency, a gradient, a floor, a vignette or a wash."""
    u, v = axes(SIZE, 0)
    other = colour(rng, (0.55, 1), (0, 0.45))
    match rng.integers(7):
        case 0 | 1 | 2:
            waves = [
                np.sin((axis + rng.uniform(0, 50)) * np.pi / side) * side
                for side in [between(rng, 2.5, 22)]
                for axis in (u, v)
            ]
            canvas.planes *= 1 - rng.uniform(0.06, 0.36) * (0.5 + 0.5 * waves[0].clip(-1, 1) * waves[1].clip(-1, 1))
        case 3:
            canvas.cover((axes(SIZE, rng.uniform(0, 6.3))[0] / SIZE + 0.5).clip(0, 1), other)
        case 4:
            canvas.cover(((v - rng.uniform(-10, 100)) / between(rng, 1, 30)).clip(0, 1), other)
        case 5:
            canvas.cover((np.hypot(u, v) / rng.uniform(110, 220)).clip(0, 1) ** 2, other)
        case 6:
            canvas.cover((0.3 + 0.2 * clouds(rng, SIZE, between(rng, 2, 12))).clip(0, 1), other)


def table(canvas: Canvas, rng: Rng) -> None:
    """What shows beyond the edges of the sheet."""
    low, high = np.min(canvas.boxes, (0, 1)) - 4, np.max(canvas.boxes, (0, 1)) + 4
    low, high = low - rng.uniform(0, 1.5, 2) * (low + 12), high + rng.uniform(0, 1.5, 2) * (SIZE + 12 - high)
    corners = np.array([low, [high[0], low[1]], high, [low[0], high[1]]])
    corners += np.sign(corners - corners.mean(0)) * rng.uniform(0, 14, (4, 2))
    sheet = stroked([corners], 1, filled=True)
    grain = 1 + rng.uniform(0, 0.2) * np.rot90(
        clouds(rng, SIZE, between(rng, 2, 40), one_of(rng, [1, 6])), rng.integers(2)
    )
    shade = colour(rng, (0.05, 0.95), (0, 0.6))[:, None, None] * grain * (1 - 0.6 * blurred(sheet, 2))
    canvas.cover(1 - sheet, shade)


def photographed(canvas: Canvas, rng: Rng) -> None:
    """Uneven light, the shadow of a hand or a phone, creases, stains and grain."""
    light = rng.uniform(0.6, 1) * (1 + rng.uniform(0, 0.1) * clouds(rng, SIZE, rng.uniform(0, 2)))
    if rng.random() < 0.35:
        edge = axes(SIZE, rng.uniform(0, 6.3))[0] + 25 * clouds(rng, SIZE, rng.uniform(1, 4)) - rng.uniform(0, 110)
        light *= 1 - rng.uniform(0.1, 0.55) * (edge / between(rng, 3, 40)).clip(0, 1)
    if rng.random() < 0.2:
        light *= 1 + rng.uniform(0.02, 0.08) * np.abs(clouds(rng, SIZE, between(rng, 2, 14)))
    if rng.random() < 0.15:
        fold = axes(SIZE, rng.integers(4) * np.pi / 2 + rng.normal(0, 0.05))[0] - rng.uniform(-110, 110)
        light *= 1 - rng.uniform(0.05, 0.35) * np.exp(-np.abs(fold) / np.where(fold > 0, between(rng, 1, 20), 0.8))
    light += between(rng, 0.002, 0.025) * clouds(rng, SIZE, rng.uniform(60, 200))
    canvas.planes *= light * (1 + rng.normal(0, 0.04, (3, 1, 1))).astype(np.float32)


def saved(canvas: Canvas, rng: Rng, photo: bool) -> np.ndarray:
    """(SIZE, SIZE, 3) uint8: perhaps soft, small or compressed."""
    picture = cv2.merge([cv2.convertScaleAbs(plane.clip(0), alpha=255) for plane in canvas.planes])
    if rng.random() < 0.09 and np.ptp(canvas.boxes[0], axis=0).max() > SIZE / 2:
        side = int(between(rng, 36, 170))
        small = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
        return worn(cv2.resize(small, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC), rng, soft=0)
    return worn(picture, rng, soft=0.5 if photo else 0.2)


def worn(picture: np.ndarray, rng: Rng, soft: float = 0.1) -> np.ndarray:
    """A uint8 picture, blurred with the odds `soft`, and perhaps compressed."""
    if rng.random() < soft:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 0.8))
    if rng.random() < 0.2:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 96))]
        return np.asarray(cv2.imdecode(cv2.imencode(".jpg", picture, quality)[1], cv2.IMREAD_COLOR))
    return picture
