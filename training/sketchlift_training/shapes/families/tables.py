"""Tables, desks and open shelves."""

import numpy as np

from ..builder import SQUARE, Builder, oval, vec
from .bases import Frame, crossed, four_legs, panels, pedestal, sled, spider


def table(b: Builder) -> None:
    width, turned = b.between(0.3, 0.9), b.chance(0.25)
    depth = width if turned else b.between(0.25, min(0.55, width + 0.05))
    frame = Frame(width, depth, b.between(0.35, 0.8), b.size(0.012, 0.05), b.pick(SQUARE, oval(10)))
    outline = oval(28) if turned else b.pick(SQUARE, SQUARE, SQUARE, oval(28, 4))
    b.box("top", vec(0, frame.height, 0), vec(width + frame.rod, b.size(0.008, 0.04), depth + frame.rod), outline)
    inset = b.between(0.8, 1) * (1 if outline is SQUARE else 0.7)
    base = b.pick(*[four_legs] * 6, pedestal, pedestal, crossed, panels, sled, spider)
    base(b, frame, inset)
    if base in (four_legs, panels) and b.chance(0.2):
        b.box("top", vec(0, frame.height * b.between(0.2, 0.7), 0), vec(width * inset, 0.012, depth * inset))
    elif outline is SQUARE and b.chance(0.2):
        half = vec(width * b.between(0.2, 0.35), frame.height * b.pick(0.12, 0.25, 0.48), depth * inset)
        b.box("top", vec(width * inset - half[0], frame.height - half[1], 0), half, pair=b.chance(0.5))


def cabinet(b: Builder) -> None:
    width, tall, depth, board = b.size(0.2, 0.9), b.size(0.4, 2), b.between(0.13, 0.32), b.size(0.008, 0.025)
    lift = b.pick(0, 0, b.between(0.05, 0.25))
    levels = np.linspace(lift, lift + tall, int(tall / b.between(0.2, 0.45)) + 2)
    posts = b.chance(0.2)
    if lift or posts:
        four_legs(b, Frame(width, depth, lift + tall * posts, board * 1.4, SQUARE), 0.95)
    if not posts:
        b.box("body", vec(width, lift + tall / 2, 0), vec(board, tall / 2, depth), pair=True)
        if b.chance(0.8):
            b.box("body", vec(0, lift + tall / 2, board - depth), vec(width, tall / 2, board))
    for level in levels:
        b.box("body", vec(0, level, 0), vec(width + board, board, depth))
    shut = 0 if posts else b.pick(0, len(levels), len(levels), b.rng.integers(len(levels)))
    for low, high in zip(levels[:shut], levels[1:]):
        b.box("body", vec(0, (low + high) / 2, 0.015), vec(width - board, (high - low) / 2 - board, depth))
        b.blob("handle", vec(0, (low + high) / 2, depth + 0.03), vec(0.06, 0.015, 0.02))
