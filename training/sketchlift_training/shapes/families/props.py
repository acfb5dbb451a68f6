"""Crates, houses, carts, barrels, gears and hats: what a game is furnished with, and is often drawn square on."""

import numpy as np

from ..builder import SQUARE, Builder, oval, smooth, vec

_X, _Y, _Z = np.eye(3)


def _bar(b: Builder, start: np.ndarray, end: np.ndarray, half_width: float, out: np.ndarray) -> None:
    """A batten on a wall, which reaches `out` from it each way."""
    across = np.cross(end - start, out)
    section = SQUARE @ np.stack([across * half_width / np.linalg.norm(across), out])
    b.loft("body", np.stack([start + section, end + section]))


def _panel(b: Builder, centre: np.ndarray, right: np.ndarray, up: np.ndarray, out: np.ndarray) -> None:
    section = SQUARE @ np.stack([right, up])
    b.loft("body", np.stack([centre - out + section, centre + out + section]))


def crate(b: Builder) -> None:
    """A solid box whose walls are framed, braced, boarded or panelled."""
    half = vec(1, b.pick(1, b.size(0.5, 1.6)), b.pick(1, b.between(0.6, 1)))
    frame, proud = b.between(0.05, 0.13), b.between(0.03, 0.08)
    style = b.pick("brace", "brace", "cross", "frame", "boards", "panels")
    count, framed = b.rng.integers(2, 5), style != "panels" or b.chance(0.3)
    b.box("body", vec(0, 0, 0), half - proud)
    for axis in range(3) if framed else ():
        others = np.delete(np.eye(3), axis, 0)
        for corner in SQUARE @ others:
            size = np.where(np.arange(3) == axis, half - 2 * frame * (axis > 0), frame)
            b.box("body", corner * (half - frame), size)
    for out, right in [(_Z, _X), (-_Z, _X), (_X, _Z), (-_X, _Z)]:
        wall, wide, tall = out * (half - proud), right * (half - 2 * frame), _Y * (half - 2 * frame)
        for way in {"brace": (1,), "cross": (1, -1)}.get(style, ()):
            reach = wide + way * tall
            _bar(b, wall - reach, wall + reach, frame * 0.85, out * proud * (0.7 + 0.1 * way))
        for at in np.linspace(-1, 1, 2 * count + 1)[1::2] if style in ("boards", "panels") else ():
            share = (0.95 if style == "boards" else 0.8) / count
            _panel(b, wall + at * tall, wide, tall * share, out * proud * 0.6)


def house(b: Builder) -> None:
    wide, tall, deep = 1.0, b.between(0.45, 1.1), b.between(0.7, 1.2)
    eaves, rise, proud = b.pick(1.001, b.between(1.05, 1.25)), b.between(0.45, 1), b.between(0.02, 0.045)
    b.box("body", vec(0, 0, 0), vec(wide, tall, deep))
    roof = b.pick("gable", "gable", "gable", "ridge", "hip")
    if roof == "hip":
        b.box("top", vec(0, tall + rise / 2, 0), vec(wide * eaves, rise / 2, deep * eaves), taper=b.pick(0.01, 0.4))
    else:
        along, across = (_Z * deep, _X * wide) if roof == "gable" else (_X * wide, _Z * deep)
        gable = np.stack([across * eaves, _Y * rise, -across * eaves]) + _Y * tall
        b.loft("top", np.stack([gable - along * eaves**0.5, gable + along * eaves**0.5]))
    if b.chance(0.6):
        stack = b.between(0.07, 0.14)
        b.box("top", vec(b.between(0.35, 0.65), tall + rise * 0.55, 0), vec(stack, rise * b.between(0.3, 0.5), stack))
    door, pane = vec(b.between(0.13, 0.22), min(tall * b.between(0.5, 0.7), 0.45), proud), b.between(0.12, 0.2)
    b.box("body", vec(b.pick(0, 0, b.between(-0.1, 0.1)), door[1] - tall, deep), door)
    glazed = b.chance(0.4)
    for level in [tall * b.between(0, 0.35)] if tall < 0.85 else [-0.35 * tall, 0.5 * tall]:
        spot = b.between(0.55, 0.68)
        for centre, right, out in [(vec(x, level, deep), _X, _Z) for x in (spot, -spot)] + [
            (vec(x, level, 0), _Z, _X) for x in (wide, -wide) if glazed
        ]:
            for shift in SQUARE * 0.53 if glazed else [(0, 0)]:
                size = pane * (0.47 if glazed else 1)
                _panel(b, centre + pane * (shift[0] * right + shift[1] * _Y), right * size, _Y * size, out * proud)


def _annulus(b: Builder, part: str, centre: np.ndarray, outer: np.ndarray, hole: float, half: np.ndarray) -> None:
    """A flat ring about the x or z axis, which lies along `half`. `outer` has a radius for each of its even angles."""
    plane = np.stack([_Z if half[0] else _X, _Y])
    rays = oval(len(outer)) @ plane
    rim, bore = centre + rays * outer[:, None], centre + rays * hole
    b.ring(part, np.stack([bore - half, rim - half, rim + half, bore + half]))


def _spoked(b: Builder, centre: np.ndarray, radius: float, axle: np.ndarray, spokes: int, style: str) -> None:
    """A wheel that is `axle` thick each way. Between its spokes it is open, or has a thinner web."""
    plane = np.stack([_Z if axle[0] else _X, _Y])
    _annulus(b, "wheel", centre, np.full(28, radius), radius * (0.8 if style == "open" else 0.94), axle)
    b.tube("wheel", [centre - 1.3 * axle, centre + 1.3 * axle], radius * 0.13)
    if style != "open":
        b.tube("wheel", [centre - 0.5 * axle, centre + 0.5 * axle], radius * 0.96, oval(28))
    for ray in oval(spokes) @ plane:
        ends = [centre, centre + ray * radius * 0.95]
        if style == "open":
            b.tube("wheel", ends, radius * 0.05, oval(6))
        else:
            _bar(b, ends[0], ends[1], radius * 0.02, axle * 0.85)


def cart(b: Builder) -> None:
    wide, tall, radius = b.between(0.45, 0.65), b.between(0.15, 0.42), b.between(0.25, 0.48)
    flare, wall = b.pick(1, b.between(1.03, 1.2)), b.between(0.88, 0.94)
    levels = [(1, -1), (flare, 1)] + [(flare * wall, 1), (wall, -0.7)] * b.chance(0.5)
    b.loft("body", np.stack([np.insert(SQUARE * [wide, 1] * s, 1, y * tall, axis=1) for s, y in levels]))
    spokes, style, axle = b.pick(4, 6, 6, 8, 8, 12), b.pick("open", "web"), b.between(0.48, 0.7)
    level = -tall - radius * b.between(-0.2, 0.6)
    for along in b.pick((axle, -axle), (axle, -axle), (0,)):
        b.tube("body", [vec(-wide, level, along), vec(wide, level, along)], 0.04)
        b.box("body", vec(0, (level - tall) / 2, along), vec(wide * 0.7, abs(level + tall) / 2 + 0.02, 0.04))
        for way in (1, -1):
            _spoked(b, vec(way * (wide + 0.06), level, along), radius, _X * 0.05, spokes, style)
    if b.chance(0.7):
        x, end = b.pick(0, wide * 0.8), vec(0, b.between(-0.3, 0.3), b.between(1.6, 2.1))
        b.tube("handle", [vec(x, -tall * 0.6, 0.9), end + _X * x], b.between(0.03, 0.06), SQUARE, pair=x > 0)


def ring(b: Builder) -> None:
    """Gears, nuts, washers, wheels and tyres, facing the front."""
    kind, half = b.pick("gear", "gear", "nut", "washer", "wheel", "torus"), _Z * b.between(0.1, 0.35)
    if kind == "wheel":
        _spoked(b, vec(0, 0, 0), 1, half * 0.45, int(b.rng.integers(3, 10)), "open")
    elif kind == "torus":
        out, z = oval(14).T * b.between(0.15, 0.62)
        b.ring("body", np.insert((1 + out)[:, None, None] * oval(36), 2, z[:, None], axis=2))
    else:
        teeth = np.tile([1, 1, 1 - (depth := b.between(0.12, 0.28)), 1 - depth], b.rng.integers(6, 15))
        hexagon = np.cos(np.pi / 6) / np.cos(np.arange(36) % 6 * np.pi / 18 - np.pi / 6)
        outer = {"gear": teeth, "nut": hexagon, "washer": np.ones(40)}[kind]
        _annulus(b, "body", vec(0, 0, 0), outer, b.between(0.2, 0.6), half)


def barrel(b: Builder) -> None:
    """Closed cylinders: barrels with hoops and staves, cans and drums."""
    tall, bulge, rim = b.size(0.5, 1.9), b.pick(0, 0, b.between(0.1, 0.3)), b.pick(0, b.between(0.03, 0.08))
    heights = np.linspace(-1, 1, 11 if bulge else 2)

    def girth(y: np.ndarray) -> np.ndarray:
        return 1 - bulge * y**2

    profile = np.column_stack([girth(heights), heights * tall])
    b.lathe("body", np.vstack([profile, *[profile[-1] - [[0.08, 0], [0.08, rim]]] * (rim > 0)]))
    for y in b.pick((), (-0.55, 0.55), (-0.55, 0.55), (-0.9, 0.9), (-0.85, -0.35, 0.35, 0.85)):
        band = y + np.array([-0.06, 0.06])
        b.lathe("body", np.column_stack([girth(band) + 0.03, band * tall]))
    for x, z in oval(b.rng.integers(8, 14)) if bulge and b.chance(0.7) else ():
        b.tube("body", np.column_stack([x * profile[:, 0], profile[:, 1], z * profile[:, 0]]), 0.012, oval(4))


def hat(b: Builder) -> None:
    brim, crown, thick = b.between(1.3, 2.3), b.between(0.7, 2), b.between(0.05, 0.2)
    kind, curl = b.pick("top", "top", "bowler", "cone", "cap"), b.pick(0, b.between(-0.2, 0.3))
    dome = oval(28)[:8] * [1, min(crown, 1.3)] + [1e-3, 0]
    profile = {"top": [(1, 0), (b.between(0.8, 1.15), crown)], "cone": [(1, 0), (0.02, crown + 1)]}.get(kind, dome)
    b.lathe("body", profile)
    if kind == "cap":
        b.blob("body", vec(0, 0.03, 0.9), vec(0.8, 0.06, 0.9))
    else:
        b.lathe("body", smooth([(0.9, -thick), (brim, curl - thick), (brim, curl), (0.9, 0)], 1))
    if kind == "top" and b.chance(0.5):
        b.lathe("body", [(1.04, 0), (1.04, b.between(0.2, 0.4))])
