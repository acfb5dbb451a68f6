"""Eyes, noses and mouths that stand out from a head."""

import numpy as np

from ..builder import Builder, oval, vec


def face(b: Builder, centre: np.ndarray, half: np.ndarray, sideways: float = 0) -> None:
    """On an ellipsoid that looks along +z. An animal's eyes lie `sideways` more radians from its nose."""

    def on_skin(turn: float, rise: float) -> np.ndarray:
        return centre + half * vec(np.sin(turn) * np.cos(rise), np.sin(rise), np.cos(turn) * np.cos(rise))

    size, apart, level = half.mean(), b.between(0.3, 0.5) + sideways, b.between(0.05, 0.35)
    eye, spot = size * b.between(0.09, 0.24), on_skin(apart, level)
    out = (spot - centre) / np.linalg.norm(spot - centre)
    b.blob("head", spot - out * eye * 0.6, eye * vec(1.2, b.between(1.1, 1.6), 1.2), pair=True)
    if eye > 0.15 * size and b.chance(0.6):
        b.blob("head", spot + out * eye * 0.3, eye * vec(0.5, 0.5, 0.5), pair=True)
    if sideways:
        return
    if b.chance(0.7):
        b.blob("head", on_skin(0, -0.12), size * b.between(0.08, 0.17) * vec(1, 1, 1.2))
    if b.chance(0.8):
        wide, smile = b.between(0.2, 0.55), b.between(-0.05, 0.22)
        lips = [on_skin(wide * t, -0.55 + smile * t * t) for t in np.linspace(-1, 1, 9)]
        b.tube("head", lips, size * b.between(0.02, 0.045), oval(6))
