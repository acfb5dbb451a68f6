"""Lamps, vessels, and assemblies that teach what an unknown thing is likely to be."""

import numpy as np

from ..builder import ROUND, SQUARE, Builder, heading, oval, smooth, vec


def lamp(b: Builder) -> None:
    tall, foot, stem = b.size(0.5, 1.7), b.between(0.12, 0.25), b.size(0.01, 0.03)
    b.lathe("base", [(foot, 0), (foot, b.between(0.01, 0.04)), (stem, b.between(0.04, 0.14))])
    top = vec(0, tall, 0)
    if b.chance(0.35):
        elbow, top = vec(0, tall * b.between(0.6, 1.2), -b.between(0, 0.2)), vec(0, tall, b.between(0.2, 0.45))
        b.tube("stem", smooth([vec(0, 0, 0), elbow, top], b.pick(0, 3)), stem)
        down = heading(b.between(0, 0.9))
    else:
        b.tube("stem", [vec(0, 0, 0), top], stem)
        down = heading(0)
        if b.chance(0.3):
            b.blob("stem", top * 0.3, vec(foot * 0.7, tall * 0.25, foot * 0.7))
    wide, long = b.between(0.14, 0.32), b.between(0.18, 0.36)
    if b.chance(0.15):
        b.blob("shade", top, vec(wide, wide, wide) * 0.7)
    else:
        narrow = b.between(0.15, 1)
        along, radius = smooth([(-0.2, narrow), (0.3, b.pick((1 + narrow) / 2, 1)), (0.8, 1)]).T
        b.tube("shade", top + np.outer(along * long, down), radius * wide, b.pick(oval(24), oval(24), SQUARE))


def vessel(b: Builder) -> None:
    kind = b.pick("mug", "mug", "mug", "mug", "vase", "bottle", "bowl", "glass", "teapot")
    r, wall = b.between(0.32, 0.6), b.between(0.035, 0.065)
    neck, shoulder = r * b.between(0.2, 0.6), b.between(0.45, 0.7)
    outside = {
        "mug": [(r * b.pick(1, b.between(0.5, 1)), 0), (r * b.between(0.95, 1.15), 0.3), (r, 1)],
        "vase": [(neck, 0), (r * 1.2, shoulder * 0.7), (neck * 0.6, 1), (neck * b.between(1, 1.8), 1.3)],
        "bottle": [(r * 0.6, 0), (r * 0.6, shoulder * 1.6), (r * 0.6, shoulder * 1.8), (0.08, 1.35), (0.08, 1.8)],
        "bowl": [(r * 0.6, 0), (r * 1.5, 0.1), (r * 1.7, b.between(0.3, 0.7))],
        "glass": [(0.04, 0), (r * 0.8, 0.1), (r * b.between(0.5, 0.9), 0.8)],
        "teapot": [(r * 0.8, 0), (r * 1.6, 0.3), (r * 1.1, 0.85), (0.1, 0.92), (0.05, 1.05)],
    }[kind]
    profile = smooth(outside)
    if kind in ("mug", "bowl", "glass"):
        # Down to the bottom, or only to the drink.
        inside = profile[:0:-1][: b.pick(None, None, None, None, 2)] * [1 - wall / r, 1]
        inside[:, 1] = inside[:, 1].clip(2 * wall)
        profile = np.concatenate([profile, inside])
    b.lathe("body", profile)
    if kind == "glass":
        b.lathe("base", [(r * 0.55, -0.7), (0.035, -0.63), (0.035, 0.03)])
    if kind in ("mug", "teapot") or (kind == "vase" and b.chance(0.3)):
        reach, low, high = r + b.between(0.3, 0.7), b.between(0.1, 0.45), b.between(0.72, 0.9)
        start = [float(np.interp(y, *smooth(outside).T[::-1])) - 0.01 for y in (high, low)]
        loop = [(start[0], high), (reach, high + b.between(0, 0.12)), (reach, low + 0.1), (start[1], low)]
        b.tube("handle", smooth([vec(0, y, -z) for z, y in loop], 3), b.size(0.016, 0.07), oval(10))
    if kind == "teapot":
        spout = smooth([vec(0, 0.3, r), vec(0, 0.35, r + 0.4), vec(0, 0.85, r + 0.55)])
        b.tube("spout", spout, np.linspace(0.13, 0.05, len(spout)))
    if kind == "mug" and b.chance(0.15):
        b.lathe("base", [(r, -0.05), (r * 1.7, 0.03), (r * 1.7, 0.06), (r, 0)])


def assembly(b: Builder) -> None:
    b.pick(_rounded, _rounded, _boxy, _boxy, _stacked, _cushion, _ring, _branching)(b)


def primitive(b: Builder) -> None:
    """What a bare circle, oval, square or triangle is meant to be."""
    wide, tall = (1.0, 1.0) if b.chance(0.45) else (b.size(0.3, 1), b.size(0.3, 1))
    half = vec(wide, tall, min(wide, tall))
    if b.chance(0.55):
        # Finely divided, or the network would tell a ball from a drawn circle by its corners.
        height, radius = oval(72, b.pick(2, 2, 2, b.between(1.5, 5)))[36::-1].T
        b.loft("body", np.insert(radius[:, None, None] * oval(64), 1, height[:, None], axis=2) * half)
    elif b.chance(0.6):
        b.box("body", vec(0, 0, 0), half)
    elif b.chance(0.6):
        b.box("body", vec(0, 0, 0), half * [1, 1, 0] + [0, 0, wide], b.pick(SQUARE, oval(32)), taper=b.pick(0.01, 0.6))
    else:
        joints = [b.rng.normal(0, 0.3, 3) * [1, 1, 0] + vec(x, 0, 0) for x in (-1, 0, 1)]
        b.limb("body", joints, b.size(0.15, 0.6) * b.rng.uniform(0.6, 1.2, 3))


def _branching(b: Builder) -> None:
    """Cacti, trees and hands."""
    trunk = b.size(0.05, 0.2)
    b.limb("body", [vec(0, 0, 0), vec(b.between(-0.1, 0.1), 0.8, 0), vec(0, 1.6, 0)], trunk)
    for way in (1, -1, 1, -1)[: b.rng.integers(1, 5)]:
        root = vec(0, b.between(0.4, 1.2), 0)
        elbow = root + vec(way * b.between(0.3, 0.6), b.between(-0.05, 0.3), 0)
        tip = elbow + vec(way * b.between(0, 0.2), b.between(0.2, 0.6), 0)
        b.limb("body", [root, elbow, tip], trunk * b.between(0.5, 0.9))
    for _ in range(b.pick(0, 0, 1, 7)):
        b.blob("body", vec(0, 1.5, 0) + b.rng.normal(0, 0.25, 3), b.between(0.3, 0.55) * vec(1, 0.85, 1))


def _rounded(b: Builder) -> None:
    core = b.rng.uniform(0.2, 0.55, 3)
    core[2] = min(core[:2]) * b.between(0.8, 1.1)
    b.blob("body", vec(0, 0, 0), core, b.pick(2, 2, 3))
    pair = b.chance(0.6)
    for _ in range(b.rng.integers(0, 5)):
        out = heading(b.rng.normal(0, 0.25), b.between(0, 2 * np.pi))
        root, size = out * core * 0.8, b.size(0.015, 0.22)
        if size > 0.1 and b.chance(0.6):
            b.blob("body", root + out * size * 0.8, size * b.rng.uniform(1, 1.4, 3), pair=pair)
        else:
            knee = root + out * b.between(0.15, 0.4)
            tip = knee + (out + b.rng.normal(0, 0.6, 3) * [1, 1, 0.3]) * b.between(0.1, 0.3)
            b.limb("body", [root, knee, tip], min(size, 0.14) * vec(1, 1, b.between(0.3, 1)), pair=pair)


def _boxy(b: Builder) -> None:
    core = b.rng.uniform(0.25, 0.6, 3)
    b.box("body", vec(0, 0, 0), core, b.pick(SQUARE, SQUARE, SQUARE, oval(24)), taper=b.pick(1, 1, 1, 0.6, 0.02))
    if b.chance(0.3):
        gable = np.array([[1.1, 0], [0, b.between(0.6, 1.3)], [-1.1, 0]])
        b.tube("top", [vec(0, core[1], -core[2] * 1.1), vec(0, core[1], core[2] * 1.1)], core[0], gable)
    for _ in range(b.rng.integers(0, 4)):
        half, axis = core * b.rng.uniform(0.15, 0.8, 3), b.rng.integers(3)
        centre = (core - half) * b.rng.choice([-1, 0, 1], 3)
        centre[axis] = (core[axis] + half[axis] * 0.95) * b.pick(1, 1, -1)
        b.box("body", centre, half, b.pick(SQUARE, SQUARE, ROUND), pair=b.chance(0.6))


def _stacked(b: Builder) -> None:
    """Snowmen, trees, mushrooms and towers."""
    level = 0.0
    for _ in range(b.rng.integers(1, 4)):
        wide, tall = b.size(0.06, 0.5), b.between(0.2, 0.45)
        if wide > 0.15 and b.chance(0.65):
            tall = wide * b.between(0.6, 1.1)
            b.blob("body", vec(0, level + tall, 0), vec(wide, tall, wide))
        else:
            b.box("body", vec(0, level + tall, 0), vec(wide, tall * 1.15, wide), oval(24), taper=b.pick(1, 1, 0.7, 0.1))
        level += tall * 1.75


def _cushion(b: Builder) -> None:
    """A free outline or a star, puffed up."""
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    reach = 1 + b.between(0.1, 0.45) * np.cos(b.rng.integers(2, 7) * (angles - np.pi / 2))
    reach += b.pick(0, 0.12) * np.cos(b.rng.integers(1, 5) * angles + b.between(0, 6))
    outline = np.stack([np.cos(angles) * b.between(0.6, 1.2), np.sin(angles)], 1) * reach[:, None]
    z, scale = oval(20)[10::-1].T
    b.loft("body", np.insert(scale[:, None, None] * outline, 2, z[:, None] * reach.min() * 0.55, axis=2))


def _ring(b: Builder) -> None:
    """Rings, arches and frames: a drawn hole that is a hole."""
    loop = np.insert(oval(32, b.pick(2, 2, 5)) * [b.between(0.6, 1.3), 1], 2, 0, axis=1)
    path = np.concatenate([loop, loop[:2]])[: b.pick(None, None, 17, 26)]
    thick = b.size(0.08, 0.3)
    b.tube("body", path, thick, b.pick(ROUND, ROUND, SQUARE))
    if b.chance(0.4):
        b.limb("handle", [vec(0, -1, 0), vec(0, -b.between(2, 3.5), 0)], thick)


def something_apart(b: Builder) -> None:
    """A hat, a halo or a ball that is drawn clear of all that has been built."""
    low, high = b.bounds()
    half, axis = (high - low).max() * b.rng.uniform(0.05, 0.22, 3), b.pick(1, 1, 1, 0, 2)
    half[2] = half[0]
    centre = (low + high) / 2
    centre[axis] = high[axis] + half[axis] + (high - low).max() * b.size(0.025, 0.2)
    if b.chance(0.5):
        b.blob("unlabelled", centre, half)
    else:
        b.box("unlabelled", centre, half, b.pick(SQUARE, oval(24)), taper=b.pick(1, 0.6, 0.05))
