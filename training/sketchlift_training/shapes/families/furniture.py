"""Chairs, stools, benches, sofas and tables."""

from dataclasses import dataclass

import numpy as np

from ..builder import ROUND, SQUARE, Builder, heading, oval, smooth, vec


@dataclass(frozen=True)
class Frame:
    """A top `height` above the ground, with half sizes `width` and `depth`, on rods of one radius and section."""

    width: float
    depth: float
    height: float
    rod: float
    section: np.ndarray


def chair(b: Builder) -> None:
    if b.chance(0.17):
        _upholstered(b)
        return
    bench, stool = b.chance(0.08), b.chance(0.07)
    width = b.between(0.45, 0.9) if bench else b.between(0.19, 0.29)
    height = b.between(0.55, 0.8) if stool or b.chance(0.05) else b.between(0.32, 0.5)
    frame = Frame(width, b.between(0.19, 0.28), height, b.size(0.009, 0.028), b.pick(SQUARE, oval(10)))
    thick = b.size(0.008, 0.04)
    half = vec(width + frame.rod, thick, frame.depth + frame.rod)
    outline = SQUARE if bench else b.pick(SQUARE, SQUARE, oval(24, 5), oval(24, 3), oval(24))
    if b.chance(0.2):
        b.blob("seat", vec(0, height, 0), half * [1.05, 1.6, 1.05], b.between(3, 7))
    else:
        b.box("seat", vec(0, height, 0), half, outline)
    if b.chance(0.15):
        b.blob("seat", vec(0, height + thick + 0.015, 0), half * [0.9, 0, 0.9] + [0, 0.03, 0], 4)
    base = _four_legs if bench else b.pick(*[_four_legs] * 12, _swivel, _swivel, _sled, _sled, _crossed, _panels)
    base(b, frame, 1 if outline is SQUARE else 0.8)
    if stool and b.chance(0.6):
        return
    lean = b.between(0, 0.3)
    _back(b, frame, lean, b.between(0.2, 0.35) if stool else b.between(0.3, 0.68))
    if b.chance(0.35):
        _arms(b, frame, lean)


def table(b: Builder) -> None:
    width, turned = b.between(0.3, 0.9), b.chance(0.25)
    depth = width if turned else b.between(0.25, min(0.55, width + 0.05))
    frame = Frame(width, depth, b.between(0.35, 0.8), b.size(0.012, 0.05), b.pick(SQUARE, oval(10)))
    outline = oval(28) if turned else b.pick(SQUARE, SQUARE, SQUARE, oval(28, 4))
    b.box("top", vec(0, frame.height, 0), vec(width + frame.rod, b.size(0.008, 0.04), depth + frame.rod), outline)
    inset = b.between(0.8, 1) * (1 if outline is SQUARE else 0.7)
    base = b.pick(*[_four_legs] * 6, _pedestal, _pedestal, _crossed, _panels, _sled)
    base(b, frame, inset)
    if base in (_four_legs, _panels) and b.chance(0.2):
        b.box("top", vec(0, frame.height * b.between(0.2, 0.7), 0), vec(width * inset, 0.012, depth * inset))


def _four_legs(b: Builder, f: Frame, inset: float) -> None:
    splay = b.pick(0, 0, b.between(0, 0.2)) * f.height
    taper, bow = b.pick(1, b.between(0.55, 1)), b.pick(0, 0, 0, b.between(-0.05, 0.05))
    ends = []
    for way in (1, -1):
        top = vec(f.width * inset, f.height, way * f.depth * inset)
        foot = top + vec(splay * 0.7, -f.height, way * splay - (way < 0) * b.pick(0, b.between(0, 0.08)))
        path = smooth([top, (top + foot) / 2 + vec(0, 0, way * bow), foot])
        b.tube("leg", path, f.rod * np.linspace(1, taper, len(path)), f.section, pair=True)
        ends.append((top, foot))
    rails = [(0.07, b.chance(0.3), (0, 1), 1.4), (b.between(0.45, 0.75), b.chance(0.3), b.pick((), (0,), (0, 1)), 0.7)]
    for down, wanted, across, scale in rails:
        if wanted:
            joints = [top + down * (foot - top) for top, foot in ends]
            radii = [[f.rod * 0.7, f.rod * scale]]
            b.tube("leg", joints, radii, f.section, pair=True)
            for i in across:
                b.tube("leg", [joints[i], joints[i] * [-1, 1, 1]], radii, f.section)


def _swivel(b: Builder, f: Frame, inset: float) -> None:
    if b.chance(0.25):
        _pedestal(b, f, inset)
        return
    hub = vec(0, b.between(0.06, 0.14), 0)
    b.tube("leg", [hub, vec(0, f.height, 0)], b.between(0.018, 0.035))
    reach, castors = b.between(0.24, 0.34), b.chance(0.7)
    for angle in np.linspace(0, 2 * np.pi, b.pick(4, 5, 5), endpoint=False):
        tip = vec(reach * np.sin(angle), 0.05, reach * np.cos(angle))
        b.tube("leg", [hub, tip], [0.02, 0.013], f.section)
        if castors:
            b.wheel(tip - vec(0, 0.03, 0), 0.025, 0.015, pair=False)


def _pedestal(b: Builder, f: Frame, inset: float) -> None:
    foot, stem = f.depth * b.between(0.5, 1), f.rod * b.between(1, 2)
    b.lathe("leg", [(foot, 0), (foot, 0.015), (stem, b.between(0.02, 0.12)), (stem, f.height)])


def _sled(b: Builder, f: Frame, inset: float) -> None:
    x, z = f.width * inset, f.depth * inset
    corners = [vec(x, f.height, z), vec(x, 0, z), vec(x, 0, -z)] + [vec(x, f.height, -z)] * b.pick(0, 1)
    for start, end in zip(corners, corners[1:]):
        b.tube("leg", [start, end], f.rod, f.section, pair=True)
    if len(corners) == 3:
        b.tube("leg", [vec(x, 0, -z), vec(-x, 0, -z)], f.rod, f.section)


def _crossed(b: Builder, f: Frame, inset: float) -> None:
    for z in (f.depth * inset, -f.depth * inset):
        b.tube("leg", [vec(f.width * inset, f.height, z), vec(f.width * inset, 0, -z)], f.rod, f.section, pair=True)


def _panels(b: Builder, f: Frame, inset: float) -> None:
    b.box("leg", vec(f.width * inset, f.height / 2, 0), vec(f.rod, f.height / 2, f.depth * inset), pair=True)


def _back(b: Builder, f: Frame, lean: float, tall: float) -> None:
    up, root = heading(np.pi + lean), vec(0, f.height, -f.depth)
    curve, flare = b.pick(0, b.between(0, 0.08)), b.pick(1, b.between(0.8, 1.15))
    thick = b.size(0.007, 0.03)

    def at(across: float, rise: float) -> np.ndarray:
        return root + up * rise * tall + vec(across * f.width * (1 + (flare - 1) * rise), 0, curve * (across**2 - 1))

    def panel(low: float, high: float, span: float = 1, arch: float = 0) -> None:
        skin = vec(0, 0, thick)
        edges = [(at(x * span, low), at(x * span, high - arch * abs(x) ** 3)) for x in np.linspace(-1, 1, 9)]
        b.loft("back", np.array([[p + skin, q + skin, q - skin, p - skin] for p, q in edges]))

    style = b.pick("solid", "solid", "solid", "raised", "raised", "ladder", "spindles", "spindles", "splat", "padded")
    arch = b.pick(0, b.between(0, 0.25))
    if style == "padded":
        b.blob("back", at(0, 0.58), vec(f.width * 1.05, tall * 0.48, 0.04), b.between(2.5, 6), -lean)
        b.tube("back", [at(0, -0.05), at(0, 0.5)], [[0.035, 0.012]], SQUARE)
        return
    if style != "solid" or b.chance(0.3):
        b.tube("back", [at(1, 0), at(1, 1 - arch + b.pick(0, 0, 0.06))], f.rod, f.section, pair=True)
    if style in ("solid", "raised"):
        panel(0 if style == "solid" else b.between(0.2, 0.65), 1, arch=arch)
    elif style == "ladder":
        slat = b.between(0.04, 0.16)
        for top in np.linspace(1 - arch, b.between(0.3, 0.6), b.pick(2, 3, 4)):
            panel(top - slat, top)
    else:
        low = b.pick(0, 0.18)
        panel(1 - arch - b.between(0.06, 0.2), 1, arch=arch)
        if low:
            panel(low - 0.06, low)
        if style == "splat":
            panel(low, 0.9, b.between(0.2, 0.5))
        else:
            for x in np.linspace(-1, 1, b.rng.integers(4, 9) + int(f.width * 6))[1:-1]:
                b.tube("back", [at(x, low), at(x, 0.95 - arch)], f.rod * 0.6, f.section)


def _arms(b: Builder, f: Frame, lean: float) -> None:
    rise, x = b.between(0.15, 0.25), f.width + f.rod
    rear = vec(x, f.height + rise, -f.depth - rise * np.tan(lean))
    front = vec(x, f.height + rise, f.depth * b.between(0.5, 1))
    foot = front - vec(0, rise, 0)
    style = b.pick("post", "post", "bent", "panel")
    if style == "bent":
        b.tube("arm", smooth([rear, (rear + front) / 2, front, foot]), f.rod, f.section, pair=True)
    elif style == "panel":
        b.box("arm", (rear + foot) / 2, vec(f.rod, rise / 2, (front[2] - rear[2]) / 2), pair=True)
    else:
        b.tube("arm", [rear, front + vec(0, 0, 0.03)], [[f.rod * b.between(1, 2), f.rod * 0.8]], f.section, pair=True)
        b.tube("arm", [front, foot], f.rod, f.section, pair=True)


def _upholstered(b: Builder) -> None:
    seats = b.pick(1, 1, 1, 1, 2, 3)
    width, depth, clear = seats * b.between(0.22, 0.32), b.between(0.26, 0.38), b.pick(0.02, b.between(0.04, 0.28))
    height, pad, power = b.between(0.36, 0.46), b.between(0.035, 0.1), b.pick(0, b.between(4, 9))

    def block(part: str, centre: np.ndarray, half: np.ndarray, pitch: float = 0, pair: bool = False) -> None:
        if power:
            b.blob(part, centre, half * 1.06, power, pitch, pair)
        else:
            b.box(part, centre, half, pitch=pitch, pair=pair)

    block("seat", vec(0, (height + clear) / 2, 0), vec(width, (height - clear) / 2, depth))
    top, elbow = height + b.between(0.25, 0.6), height + b.between(0.1, 0.26)
    if seats == 1 and b.chance(0.25):
        wall = np.array([[-0.5, 0], [0.5, 0], [0.5, 1], [-0.5, 1]])
        rings = []
        for angle in np.linspace(-2.1, 2.1, 15):
            out, rim = wall[:, 0] * pad + width * 1.2, top - (top - elbow) * (angle / 2.1) ** 2
            rings.append(np.stack([out * np.sin(angle), clear + wall[:, 1] * (rim - clear), -out * np.cos(angle)], 1))
        b.loft("back", np.array(rings))
    else:
        block("back", vec(0, (top + clear) / 2, -depth), vec(width + pad, (top - clear) / 2, pad), -b.between(0, 0.2))
        if b.chance(0.85):
            block("arm", vec(width + pad, (elbow + clear) / 2, 0), vec(pad, (elbow - clear) / 2, depth), pair=True)
    if b.chance(0.5):
        for x in (np.arange(seats) * 2 + 1) * width / seats - width:
            block("seat", vec(x, height + 0.03, 0.03), vec(width / seats * 0.97, 0.05, depth * 0.92))
    _four_legs(b, Frame(width, depth, clear + 0.03, b.size(0.012, 0.03), b.pick(SQUARE, ROUND)), 0.88)
