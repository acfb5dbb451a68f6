"""What a seat or a table top stands on."""

from dataclasses import dataclass

import numpy as np

from ..builder import Builder, smooth, vec


@dataclass(frozen=True)
class Frame:
    """A top `height` above the ground, with half sizes `width` and `depth`, on rods of one radius and section."""

    width: float
    depth: float
    height: float
    rod: float
    section: np.ndarray


def four_legs(b: Builder, f: Frame, inset: float) -> None:
    splay = b.pick(0, 0, b.between(0, 0.2)) * f.height
    taper, bow = b.pick(1, b.between(0.55, 1)), b.pick(0, 0, 0, b.between(-0.05, 0.05))
    ends, turned = [], 0.3 * b.chance(0.1)
    for way in (1, -1):
        top = vec(f.width * inset, f.height, way * f.depth * inset)
        foot = top + vec(splay * 0.7, -f.height, way * splay - (way < 0) * b.pick(0, b.between(0, 0.08)))
        path = smooth([top, (top + foot) / 2 + vec(0, 0, way * bow), foot])
        beads = 1 + turned * np.sin(np.arange(len(path)) * 2.2)
        b.tube("leg", path, f.rod * np.linspace(1, taper, len(path)) * beads, f.section, pair=True)
        ends.append((top, foot))
    rails = [(0.07, b.chance(0.3), (0, 1), 1.4), (b.between(0.45, 0.75), b.chance(0.3), b.pick((), (0,), (0, 1)), 0.7)]
    for down, wanted, across, scale in rails:
        if wanted:
            joints = [top + down * (foot - top) for top, foot in ends]
            radii = [[f.rod * 0.7, f.rod * scale]]
            b.tube("leg", joints, radii, f.section, pair=True)
            for i in across:
                b.tube("leg", [joints[i], joints[i] * [-1, 1, 1]], radii, f.section)


def swivel(b: Builder, f: Frame, inset: float) -> None:
    if b.chance(0.25):
        pedestal(b, f, inset)
        return
    hub = vec(0, b.between(0.06, 0.14), 0)
    b.tube("leg", [hub, vec(0, f.height, 0)], b.between(0.018, 0.035))
    reach, castors = b.between(0.24, 0.34), b.chance(0.7)
    for angle in np.linspace(0, 2 * np.pi, b.pick(4, 5, 5), endpoint=False):
        tip = vec(reach * np.sin(angle), 0.05, reach * np.cos(angle))
        b.tube("leg", [hub, tip], [0.02, 0.013], f.section)
        if castors:
            b.wheel(tip - vec(0, 0.03, 0), 0.025, 0.015, pair=False)


def pedestal(b: Builder, f: Frame, inset: float) -> None:
    foot, stem = f.depth * b.between(0.5, 1), f.rod * b.between(1, 2)
    b.lathe("leg", [(foot, 0), (foot, 0.015), (stem, b.between(0.02, 0.12)), (stem, f.height)])


def sled(b: Builder, f: Frame, inset: float) -> None:
    x, z = f.width * inset, f.depth * inset
    corners = [vec(x, f.height, z), vec(x, 0, z), vec(x, 0, -z)] + [vec(x, f.height, -z)] * b.pick(0, 1)
    bends = [a + (c - a) * t for a, c in zip(corners, corners[1:]) for t in (0, 0.15, 0.85)]
    b.tube("leg", smooth([*bends, corners[-1]]), f.rod, f.section, pair=True)
    if len(corners) == 3:
        b.tube("leg", [vec(x, 0, -z), vec(-x, 0, -z)], f.rod, f.section)


def crossed(b: Builder, f: Frame, inset: float) -> None:
    for z in (f.depth * inset, -f.depth * inset):
        b.tube("leg", [vec(f.width * inset, f.height, z), vec(f.width * inset, 0, -z)], f.rod, f.section, pair=True)


def panels(b: Builder, f: Frame, inset: float) -> None:
    b.box("leg", vec(f.width * inset, f.height / 2, 0), vec(f.rod, f.height / 2, f.depth * inset), pair=True)


def rockers(b: Builder, f: Frame, inset: float) -> None:
    four_legs(b, f, inset)
    z = np.linspace(-1.9, 1.4, 9) * f.depth
    runner = np.column_stack([np.full(9, f.width * inset), 0.45 * z**2 - 0.02, z])
    b.tube("leg", runner, f.rod, f.section, pair=True)


def spider(b: Builder, f: Frame, inset: float) -> None:
    """Legs that spread from under the middle, perhaps braced."""
    count, reach, hub = b.pick(3, 4, 4, 4), b.between(1, 1.45), b.between(0.25, 0.6)
    angles = (np.arange(count) + 0.5) * 2 * np.pi / count
    out = np.column_stack([np.sin(angles) * f.width, np.zeros(count), np.cos(angles) * f.depth]) * 1.2
    tops, feet, taper, braced = out * hub + vec(0, f.height, 0), out * reach, b.between(0.5, 1), b.chance(0.4)
    for k, (top, foot) in enumerate(zip(tops, feet)):
        b.tube("leg", [top, foot], [f.rod, f.rod * taper], f.section)
        if braced:
            b.tube("leg", [(top + foot) / 2, 0.8 * tops[k - 1] + 0.2 * feet[k - 1]], f.rod * 0.5, f.section)
