"""Things as people who are not artists think of them: a few plates, sticks and balls, none of them true."""

import numpy as np

from ..builder import SQUARE, Builder, oval, smooth, vec
from .faces import face


def stick_chair(b: Builder) -> None:
    width, depth, height = b.between(0.2, 0.36), b.between(0.2, 0.34), b.between(0.22, 0.5)
    tall, lean, sloppy = b.between(0.3, 0.75), b.between(-0.03, 0.25), b.between(0.005, 0.035)
    rod, thick = b.between(0.014, 0.018), b.pick(0.014, 0.014, 0.014, 0.014, b.between(0.02, 0.06))

    def about(x: float, y: float, z: float) -> np.ndarray:
        return vec(x, y, z) + b.rng.normal(0, sloppy, 3)

    def stick(part: str, *path: np.ndarray) -> None:
        b.tube(part, smooth(path, 3) if len(path) > 2 else path, rod, oval(8))

    rounded, narrow = b.chance(0.3), b.between(0.75, 1.05)
    corners = np.array([about(x * width * (1 if z > 0 else narrow), 0, z * depth) for x, z in SQUARE]) * [1, 0, 1]
    corners += vec(0, height, 0)
    rim = smooth([*corners, *corners[:3]], 3)[12:44] if rounded else corners
    b.loft("seat", np.stack([rim - vec(0, thick, 0), rim + vec(0, thick, 0)]))
    corners = corners * [0.75, 1, 0.75] if rounded else corners

    splay = b.pick(0, b.between(0, 0.3))
    feet = [about(x * (1 + splay), b.rng.normal(0, sloppy), z * (1 + splay)) for x, _, z in corners]
    legs = b.pick(*[(0, 1, 2, 3)] * 6, (0, 1, 2), (0, 1, 3), (0, 1))
    for k in legs:
        stick("leg", corners[k], about(*(corners[k] + feet[k]) / 2), feet[k])
    for down in b.pick((), (), (), (), (0.6,), (0.4, 0.7), (1,)):
        for k in legs:
            if (k + 1) % 4 in legs and b.chance(0.65):
                stick("leg", *(corners[i] + down * (feet[i] - corners[i]) for i in (k, (k + 1) % 4)))

    flare = b.between(0.75, 1.2)
    tops = [about(x * flare, height + tall, z - lean * tall) for x, _, z in corners[2:]]

    def at(across: float, rise: float) -> np.ndarray:
        left, right = (root + rise * (top - root) for root, top in zip(corners[2:], tops))
        return (left + right) / 2 + across * (right - left) / 2

    def panel(low: float, power: float, span: float = 1, foot: float = 0) -> None:
        """Rounded above, and by `foot` below too."""
        rows = (1 - np.cos(np.linspace(0.1, np.pi - 0.1, 12))) / 2
        widths = span * (1 - np.abs(np.where(rows > 0.5, 2 * rows - 1, foot * (2 * rows - 1))) ** power) ** (1 / power)
        grid = np.array([[at(x * w, low + (1 - low) * y) for x in (-1, 1)] for y, w in zip(rows, widths)])
        b.sheet("back", grid, np.broadcast_to(vec(0, 0, max(thick * 0.7, 0.014)), grid.shape))

    style = b.pick("panel", "panel", "panel", "panel", "ladder", "ladder", "raised", "spindles", "spoon")
    if style == "panel":
        panel(0, b.pick(60, 60, b.between(2, 5)), 1, b.pick(0, 0, 0.85))
    elif style == "spoon":
        panel(b.between(0.3, 0.55), b.between(2, 3), b.between(0.8, 1.4), 1)
        stem = b.between(0.25, 0.6)
        grid = np.array([[at(x * stem, y) for x in (-1, 1)] for y in (0, 0.6)])
        b.sheet("back", grid, np.broadcast_to(vec(0, 0, 0.014), grid.shape))
    else:
        if style == "raised" or b.chance(0.4):
            panel(b.between(0.35, 0.7) if style == "raised" else 0.78, 60, b.pick(1, 1, 1.25))
        for x in np.linspace(-1, 1, b.rng.integers(4, 8) if style == "spindles" else 2):
            stick("back", at(x, 0), at(x, 1))
        for y in np.linspace(b.between(0.8, 1), b.between(0.2, 0.4), {"ladder": b.rng.integers(2, 6)}.get(style, 1)):
            stick("back", at(-1, y), at(0, y + b.between(-0.03, 0.08)), at(1, y))

    arms, rise = b.pick(None, None, None, None, "post", "post", "arc", "arc", "panel", "lattice"), b.between(0.35, 0.9)
    for way, front, foot in [(1, corners[0], feet[0]), (-1, corners[1], feet[1])] if arms else ():
        rear = at(way, rise)
        elbow = about(front[0] * 1.1, height + min(rise * tall, 0.3) * b.between(0.7, 1), front[2])
        if arms == "arc":
            stick("arm", rear, elbow, b.pick(front, foot))
        elif arms == "panel":
            grid = np.array([[at(way, 0), front], [rear, elbow]])
            b.sheet("arm", grid, np.broadcast_to(vec(0.016, 0, 0), grid.shape))
        else:
            b.tube("arm", [rear, elbow], [[b.pick(rod, rod, 0.045), rod]], SQUARE)
            stick("arm", elbow, front)
        for t in np.linspace(0, 1, b.rng.integers(3, 6))[1:-1] if arms == "lattice" else ():
            stick("arm", rear + t * (elbow - rear), at(way, 0) + t * (front - at(way, 0)))
            if b.chance(0.6):
                stick("arm", at(way, rise * t), front + t * (elbow - front))


def balloon_airplane(b: Builder) -> None:
    radius, blunt = b.between(0.12, 0.3), b.rng.uniform(0.15, 0.95, 2)
    profile = [(-1, 0), (-0.98, blunt[0]), (b.between(-0.6, 0), 1), (b.between(0.1, 0.6), 1), (0.98, blunt[1]), (1, 0)]
    z, girth = smooth(profile).T
    sag = b.pick(0, b.between(-0.05, 0.2)) * z**2
    b.tube("body", np.column_stack([np.zeros_like(z), sag, z]), radius * girth + 1e-3)
    span, chord, sweep, place = (
        radius + b.size(0.35, 1.3),
        b.between(0.25, 0.6),
        b.between(-0.1, 0.7),
        b.between(-0.1, 0.3),
    )
    along, taper = np.sin(np.linspace(0, np.pi / 2, 9)), b.pick(b.between(0.05, 0.4), b.between(0.6, 1.2))
    outline = (1 + (taper - 1) * along) * (np.sqrt(1.01 - along**4) if b.chance(0.8) else 1)
    tailplane, sloppy = b.chance(0.25), b.between(0.03, 0.2)
    for way in (1, -1):
        own = np.exp(b.rng.normal(0, sloppy, 2))
        root = vec(way * radius * 0.5, 0, place + b.rng.normal(0, sloppy / 2))
        tip = root + span * own[0] * vec(way, 0, b.rng.normal(-sweep, sloppy))
        b.wing("wing", root, tip, list(chord * own[1] * outline), b.between(0.04, 0.06))
        if tailplane:
            root = vec(0, sag[0] * 0.7, -0.82)
            b.wing("tail", root, root + (radius + 0.25) * own[1] * vec(way, 0, -sweep), list(0.28 * outline), 0.035)
    if b.chance(0.3):
        root = vec(0, sag[0] * 0.7, -0.8)
        b.wing("tail", root, root + (radius + b.between(0.2, 0.5)) * vec(0, 1, -0.35), list(0.35 * outline), 0.035)
    if b.chance(0.08):
        b.blob("engine", vec(0, sag[0], 1), vec(0.04, 0.3, 0.03))


def plump_fish(b: Builder) -> None:
    """An almond, a triangle for a tail, and an eye."""
    half = vec(0, b.between(0.35, 0.7), 1)
    half[0] = half[1] * b.between(0.45, 0.7)
    z = np.linspace(-1, 1, 15)
    b.tube("body", np.outer(z, [0, 0, 1]), np.outer((1.002 - z**2) ** b.between(0.5, 0.9), half[:2]))
    tail = [[0.08, 0.05], [0.04, half[1] * b.between(0.6, 1.2)]]
    b.tube("tail", [vec(0, 0, -0.85), vec(0, 0, -b.between(1.4, 1.9))], tail)
    for way in b.pick((), (), (1,), (1, -1)):
        b.wing("fin", vec(0, way * half[1] * 0.7, 0), vec(0, way * (half[1] + 0.3), -0.3), [0.6, 0.35, 0.05], 0.04)
    face(b, vec(0, 0, 0), half * 0.9, sideways=0.45)


def round_teapot(b: Builder) -> None:
    """A ball with a lid, a looped handle and a fat spout."""
    tall = b.between(0.65, 1.05)
    b.blob("body", vec(0, 0, 0), vec(1, tall, 1), b.between(2, 3.5))
    if b.chance(0.7):
        b.blob("body", vec(0, tall * 0.92, 0), vec(0.5, b.between(0.12, 0.25), 0.5))
    if b.chance(0.7):
        b.blob("body", vec(0, tall + 0.2, 0), b.between(0.1, 0.18) * vec(1, 1.2, 1))
    if b.chance(0.3):
        b.lathe("body", [(0.6, -tall - 0.08), (0.5, -tall * 0.7)])
    reach, lift = b.between(1.6, 2.1), b.between(0.3, 1.1)
    beside = [vec(0, 0.55, -0.7), vec(0, 0.8, -reach), vec(0, -0.4, -reach), vec(0, -0.5, -0.7)]
    over = [vec(0, 0.6, 0.6), vec(0, reach + 0.2, 0.8), vec(0, reach + 0.2, -0.8), vec(0, 0.6, -0.6)]
    b.tube("handle", smooth(b.pick(beside, beside, beside, over), 3) * [1, tall, 1], b.size(0.04, 0.15), oval(10))
    spout = smooth([vec(0, -0.15, 0.7), vec(0, b.between(-0.3, 0.2), 1.35), vec(0, lift * tall, b.between(1.5, 2))])
    b.tube("spout", spout, np.linspace(b.between(0.2, 0.38), b.between(0.08, 0.18), len(spout)))
