"""Chairs, stools, benches and sofas."""

import numpy as np

from ..builder import ROUND, SQUARE, Builder, heading, oval, smooth, vec
from .bases import Frame, crossed, four_legs, panels, rockers, sled, spider, swivel


def chair(b: Builder) -> None:
    if b.chance(0.17):
        _upholstered(b)
        return
    if b.chance(0.27):
        _moulded(b)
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
    base = four_legs if bench else b.pick(*[four_legs] * 12, swivel, swivel, sled, sled, crossed, panels)
    base = b.pick(rockers, spider) if b.chance(0.07) else base
    base(b, frame, 1 if outline is SQUARE else 0.8)
    if stool and b.chance(0.6):
        return
    lean = b.between(0, 0.3)
    if not bench and b.chance(0.17):
        _wrapped(b, frame, lean)
        return
    _back(b, frame, lean, b.between(0.2, 0.35) if stool else b.between(0.3, 0.68))
    if b.chance(0.35):
        _arms(b, frame, lean)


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
    style = b.pick("cross", "grid", "hoop") if b.chance(0.2) else style
    arch = b.pick(0, b.between(0, 0.25))
    if style == "hoop":
        hoop = smooth([at(x, y) for x, y in [(-1, 0), (-1.1, 0.7), (-0.6, 1), (0.6, 1), (1.1, 0.7), (1, 0)]])
        b.tube("back", hoop, f.rod, f.section)
        for x in np.linspace(-0.6, 0.6, b.pick(0, 2, 4, 5, 6)):
            b.tube("back", [at(x * 0.8, 0), at(x, 1 - 0.15 * x * x)], f.rod * 0.6, f.section)
        if b.chance(0.4):
            b.blob("back", at(0, 0.65), vec(f.width, tall * 0.33, thick), b.between(2, 4), -lean)
        return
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
        elif style == "cross":
            b.tube("back", [at(-1, low), at(1, 0.88 - arch)], f.rod * 0.8, f.section, pair=True)
        else:
            for y in np.linspace(low, 0.9 - arch, b.rng.integers(4, 7))[1:-1] if style == "grid" else ():
                b.tube("back", [at(x, y) for x in (-1, -0.4, 0.4, 1)], f.rod * 0.6, f.section)
            for x in np.linspace(-1, 1, b.rng.integers(4, 9) + int(f.width * 6))[1:-1]:
                b.tube("back", [at(x, low), at(x, 0.95 - arch)], f.rod * 0.6, f.section)


def _arms(b: Builder, f: Frame, lean: float) -> None:
    rise, x = b.between(0.15, 0.25), f.width + f.rod
    rear = vec(x, f.height + rise, -f.depth - rise * np.tan(lean))
    front = vec(x, f.height + rise, f.depth * b.between(0.5, 1))
    foot = front - vec(0, rise, 0)
    style = b.pick("post", "post", "bent", "panel", "loop", "tee", "slats")
    if style == "loop":
        path = [rear, front, front + vec(0, -0.05, 0.03), front * [1, 0, 1.1], vec(x, 0, -f.depth)][: b.pick(4, 4, 5)]
        b.tube("arm", smooth(path), [[f.rod * b.between(1, 2), f.rod]], f.section, pair=True)
    elif style == "tee":
        pad = (rear + front) / 2 + vec(0.03, 0, 0.03)
        b.tube("arm", smooth([pad, pad - vec(0, rise, 0), pad - vec(0.1, rise, 0)]), f.rod * 1.2, f.section, pair=True)
        b.blob("arm", pad, vec(0.035, 0.016, f.depth * 0.6), 4, pair=True)
    elif style == "bent":
        b.tube("arm", smooth([rear, (rear + front) / 2, front, foot]), f.rod, f.section, pair=True)
    elif style == "panel":
        b.box("arm", (rear + foot) / 2, vec(f.rod, rise / 2, (front[2] - rear[2]) / 2), pair=True)
    else:
        b.tube("arm", [rear, front + vec(0, 0, 0.03)], [[f.rod * b.between(1, 2), f.rod * 0.8]], f.section, pair=True)
        b.tube("arm", [front, foot], f.rod, f.section, pair=True)
        for top in np.linspace(front, rear, b.rng.integers(4, 7))[1:-1] if style == "slats" else ():
            b.tube("arm", [top, top - vec(0, rise, 0)], f.rod * 0.6, f.section, pair=True)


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
    if top > height + 0.45 and b.chance(0.25):
        block(
            "back", vec(width + pad, (top + elbow) / 2, -depth * 0.75), vec(0.04, (top - elbow) / 2, 0.12), -0.1, True
        )
    if b.chance(0.5):
        for x in (np.arange(seats) * 2 + 1) * width / seats - width:
            block("seat", vec(x, height + 0.03, 0.03), vec(width / seats * 0.97, 0.05, depth * 0.92))
    four_legs(b, Frame(width, depth, clear + 0.03, b.size(0.012, 0.03), b.pick(SQUARE, ROUND)), 0.88)


def _moulded(b: Builder) -> None:
    """Seat and back swept as one curved sheet: shells, office chairs, deck chairs and loungers."""
    lounge = b.chance(0.25)
    width, depth = b.between(0.2, 0.32), b.between(0.24, 0.42 if lounge else 0.28)
    height, tall = b.between(0.22, 0.36) if lounge else b.between(0.38, 0.52), b.between(0.33, 0.75)
    lean, dip = b.between(0.3, 0.7) if lounge else b.between(0.05, 0.3), b.between(0, 0.08) * (1 + lounge)
    frame = Frame(width, depth * 0.85, height - dip / 2, b.size(0.008, 0.022), b.pick(SQUARE, oval(10), oval(10)))
    corner, up, tight = vec(0, height - dip, -depth), heading(np.pi + lean), b.between(0.08, 0.45)
    front, lumbar = vec(0, height, depth), vec(0, 0, b.between(0, 0.04))
    lip = front + vec(0, -b.pick(0.005, 0.04, 0.04, height * 0.9 if b.chance(0.3) else 0.02), 0.05)
    bend = [corner + (front - corner) * tight, corner, corner + up * tall * tight * 0.7]
    spine = smooth([lip, front, *bend, corner + up * tall * 0.6 + lumbar, corner + up * tall])
    t = np.linspace(0, 1, len(spine))
    span = width * np.interp(t, [0, 0.5, 0.8, 1], [1, b.between(0.75, 1.1), b.between(0.8, 1.15), b.between(0.6, 1.05)])
    span *= (1 - b.pick(0, 0.7) * np.abs(2 * t - 1) ** 14) ** 0.5
    bucket = b.pick(0, 0.03, b.between(0.03, 0.2)) * np.sin(np.pi * (0.08 + 0.82 * t)) ** b.pick(0.5, 2)
    along = np.gradient(spine, axis=0)
    inward = np.cross([1, 0, 0], along / np.linalg.norm(along, axis=1, keepdims=True))
    x, thick = np.linspace(-1, 1, 9), b.pick(b.size(0.006, 0.015), b.size(0.012, 0.055))
    rise = bucket[:, None] * np.abs(x) ** b.between(2, 4)
    sheet = spine[:, None] + (span[:, None] * x)[..., None] * [1, 0, 0] + rise[..., None] * inward[:, None]
    skin = inward[:, None] * (thick * (1 - 0.5 * x**6))[:, None]
    if b.chance(0.15):
        for k in range(0, len(sheet) - 1, 2):
            b.sheet("seat" if 2 * k < len(sheet) else "back", sheet[k : k + 2], skin[k : k + 2])
        b.tube("back", sheet[:, -1], frame.rod, frame.section, pair=True)
    else:
        b.sheet("seat", sheet, skin, beyond="back")
        if b.chance(0.15):
            b.tube("back", sheet[:, -1], frame.rod * 1.2, frame.section, pair=True)
    if tall > 0.55 and b.chance(0.3):
        b.blob("back", spine[-1] + lumbar, vec(width * 0.6, 0.08, 0.04), 3, -lean)
    b.pick(four_legs, four_legs, four_legs, swivel, swivel, swivel, spider, spider, sled, sled, crossed)(b, frame, 0.85)
    if bucket.max() < 0.08 and b.chance(0.45):
        _arms(b, frame, lean)


def _wrapped(b: Builder, f: Frame, lean: float) -> None:
    """A rail or a band that curves round the sitter, and may come down in front as the arms."""
    reach, tall = b.between(1, 2.1), b.between(0.22, 0.55)
    angles, fall = np.linspace(-reach, reach, 17), b.pick(0, b.between(0.2, 0.6), b.between(0.2, 0.6))
    power = 2 / b.pick(2, 2, 3.5)
    x, z = (np.sign(v) * np.abs(v) ** power for v in (np.sin(angles), -np.cos(angles)))
    foot = np.column_stack([x * f.width, np.full(17, f.height), z * f.depth]) * [0.95, 1, 0.95]
    rise = tall * (1 - fall * (angles / reach) ** 2)
    rail = foot + rise[:, None] * np.column_stack([x * lean * 0.6, np.ones(17), z * lean])
    band = b.pick(0, b.between(0.15, 0.5), b.between(0.3, 1), 1)
    if band:
        skin, low = np.column_stack([x, np.zeros(17), z]) * b.size(0.006, 0.035), rail + band * (foot - rail)
        b.loft("back", np.stack([low - skin, rail - skin, rail + skin, low + skin], 1))
    else:
        b.tube("back", rail, f.rod * 1.1, f.section)
    for k in b.pick((0, 5), (0, 4, 8), (0, 2, 4, 6, 8), (0, 5, 6, 7, 8)) if band < 1 else ():
        b.tube("back", [foot[k], rail[k]], f.rod * (0.65 if k else 1), f.section, pair=k < 8)
