"""Airliners, jets, light planes, gliders, and the toy planes that people doodle. The fuselage runs from z = -1 to 1."""

import numpy as np

from ..builder import Builder, oval, smooth, vec

# Ranges of: fuselage radius, half span, root chord, tip over root, sweep, the wing's place along z.
_KINDS = {
    "airliner": ((0.075, 0.12), (0.8, 1.1), (0.32, 0.5), (0.18, 0.35), (0.35, 0.65), (0, 0.2)),
    "jet": ((0.06, 0.12), (0.5, 0.8), (0.55, 1.1), (0.05, 0.3), (0.4, 0.9), (-0.4, -0.1)),
    "light": ((0.11, 0.18), (1.1, 1.5), (0.33, 0.5), (0.5, 1), (-0.03, 0.08), (0.25, 0.45)),
    "glider": ((0.06, 0.1), (1.5, 2.2), (0.2, 0.3), (0.3, 0.6), (0, 0.08), (0.25, 0.4)),
    "toy": ((0.13, 0.3), (0.45, 1.1), (0.25, 0.6), (0.2, 1), (0, 0.6), (-0.1, 0.25)),
}


def airplane(b: Builder) -> None:
    kind = b.pick(*["airliner"] * 4, *["jet"] * 3, *["light"] * 2, "glider", *["toy"] * 2)
    radius, span, chord, taper, sweep, place = (b.between(*limits) for limits in _KINDS[kind])
    toy = kind == "toy"
    lift = _fuselage(b, kind, radius)
    rounded = b.chance(0.7 if kind in ("toy", "light") else 0.1)

    def chords(root: float) -> list[float]:
        along = np.sin(np.linspace(0, np.pi / 2, 7))
        return list(root * (1 + (taper - 1) * along) * (np.sqrt(1.02 - along**4) if rounded else 1))

    level = radius * (b.pick(-0.6, 0.85) if kind == "light" else -0.5 if kind == "airliner" else 0)
    root = vec(0, level, place)
    tip = root + span * vec(1, b.between(-0.02, 0.12), -sweep)
    thick = b.between(0.025, 0.05) if toy else b.between(0.014, 0.03)
    b.wing("wing", root, tip, chords(chord), thick, pair=True)
    if kind in ("jet", "airliner") and b.chance(0.5):
        fillet = root + vec(0, 0, chord * (0.35 if kind == "jet" else -0.15))
        b.wing("wing", fillet, root + 0.35 * (tip - root), [chord * 1.15, chord * 0.6], thick * 0.9, pair=True)
    if kind == "light" and b.chance(0.25):
        rise = vec(0, -np.sign(level) * radius * 2.2, 0)
        b.wing("wing", root + rise, tip + rise, chords(chord), thick, pair=True)
        strut = root + 0.7 * (tip - root)
        b.tube("wing", [strut, strut + rise], 0.012, pair=True)
    if kind == "airliner" and b.chance(0.3):
        b.wing("wing", tip, tip + vec(0.03, 0.1, -0.06), [chord * taper, 0.04], 0.007, pair=True)
    if not toy or b.chance(0.7):
        tail, fin = vec(0, lift, -0.8), radius + b.between(0.16, 0.34)
        twin = kind == "jet" and b.chance(0.4)
        foot = tail + vec(radius * twin, 0, 0)
        top = foot + fin * vec(0.25 * twin, 1, -b.between(0.15, 0.7))
        b.wing("tail", foot, top, chords(b.between(0.28, 0.45)), thick * 0.7, pair=twin)
        if b.chance(0.55 if toy else 0.9):
            start = top if not twin and b.chance(0.15) else tail
            end = start + (radius / 2 + b.between(0.24, 0.4)) * vec(1, 0.05, -sweep - 0.05)
            b.wing("tail", start, end, chords(b.between(0.2, 0.32)), thick * 0.6, pair=True)
    if kind == "jet" and b.chance(0.35):
        b.wing("wing", vec(0, 0, 0.45), vec(radius + b.between(0.1, 0.22), 0, 0.3), [0.25, 0.05], 0.01, pair=True)
    if kind != "airliner" and not toy and b.chance(0.1):
        boom = root + (tip - root) * 0.3
        end = vec(boom[0], boom[1], -1.05)
        b.limb("body", [boom + vec(0, 0, chord * 0.7), boom, end], radius * vec(0.5, 0.6, 0.25), pair=True)
        b.wing("tail", end, end + vec(0, 0.25, -0.06), [0.25, 0.14], 0.012, pair=True)
        b.wing("tail", end * [0, 1, 1], end, [0.2, 0.2], 0.012, pair=True)
    _fittings(b, kind, radius, root, tip, chord)


def _fuselage(b: Builder, kind: str, radius: float) -> float:
    """Returns the height of the tail end."""
    nose = b.between(0.4, 0.8) if kind == "jet" else b.between(0.2, 0.55)
    waist = b.between(0, 0.3) if kind in ("light", "glider") else b.between(-0.6, -0.2)
    end = b.between(0.5, 0.9) if kind in ("jet", "toy") else b.between(0.15, 0.3)
    lift = 0 if kind == "toy" else radius * (1 - end) * b.between(0.2, 0.8)
    blunt = 0.15 if kind == "jet" else b.between(0.35, 0.8)
    stations = [(-1, 0.1 * end, lift), (-0.98, end, lift), (waist, 1, 0), (1 - nose, 1, 0), (0.97, blunt, 0), (1, 0, 0)]
    z, girth, y = smooth(stations).T
    section = oval(16, b.pick(2, 2, 3)) * [b.between(0.85, 1.6 if kind == "jet" else 1.05), 1]
    b.loft(
        "body", np.insert(radius * girth[:, None, None] * section + y[:, None, None] * [0, 1], 2, z[:, None], axis=2)
    )
    return lift


def _fittings(b: Builder, kind: str, radius: float, root: np.ndarray, tip: np.ndarray, chord: float) -> None:
    if kind == "airliner" or b.chance(0.2):
        size = b.between(0.025, 0.035) if kind == "jet" else b.between(0.04, 0.06)
        mounts = [root + s * (tip - root) + vec(0, -size, chord * 0.3) for s in b.pick([0.35], [0.35], [0.33, 0.6])]
        for mount in [vec(radius + size * 0.7, radius * 0.4, -0.55)] if b.chance(0.2) else mounts:
            path = mount + np.outer([-0.15, -0.05, 0.06, 0.12], [0, 0, 1])
            b.tube("engine", path, size * np.array([0.55, 0.95, 1, 0.9]), pair=True)
            if kind == "light":
                b.blob("engine", path[-1], vec(0.015, 0.14, 0.008), pair=True)
    for share in b.pick((), (), (0.5,), (0.45, 0.7), (1,), (0.5, 1)) if kind == "jet" else ():
        mount = root + share * (tip - root) - vec(0, 0.04 * (share < 1), 0)
        b.limb("engine", [mount + vec(0, 0, 0.28), mount - vec(0, 0, 0.15)], b.size(0.011, 0.03), pair=True)
    if kind in ("jet", "light", "glider") and b.chance(0.8):
        b.blob("window", vec(0, radius * 0.7, b.between(0.3, 0.55)), vec(radius * 0.6, radius * 0.7, 0.23))
    if kind == "jet" and b.chance(0.6):
        b.limb("engine", [vec(radius, -0.02, 0.2), vec(radius * 0.7, 0, -0.9)], radius * 0.7, pair=True)
    if kind == "light" and b.chance(0.7):
        b.blob("engine", vec(0, 0, 0.99), b.pick(vec(0.28, 0.025, 0.012), vec(0.025, 0.28, 0.012)))
    if b.chance(0.5 if kind == "light" else 0.12):
        axle = vec(radius + 0.08, -radius - b.between(0.08, 0.16), root[2])
        b.tube("wheel", [axle, root + vec(radius * 0.7, 0, 0)], 0.012, pair=True)
        b.wheel(axle, 0.05, 0.018)
        nose = vec(0, axle[1], 0.7)
        if b.chance(0.7):
            b.tube("wheel", [nose, vec(0, 0, 0.7)], 0.012)
            b.wheel(nose, 0.04, 0.018, pair=False)
