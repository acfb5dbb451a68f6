"""Posed people about 1.8 tall: realistic, cartoon, robot and stick figures."""

import numpy as np

from ..builder import SQUARE, Builder, heading, oval, smooth, vec
from .faces import face


def humanoid(b: Builder) -> None:
    kind = b.pick("real", "real", "real", "real", "cartoon", "cartoon", "robot", "stick")
    real = kind == "real"
    head = b.between(0.105, 0.125) if real else b.between(0.15, 0.36 if kind == "cartoon" else 0.24)
    leg = b.between(0.82, 0.95) if real else b.between(0.35, 0.85)
    torso = b.between(0.5, 0.58) if real else b.between(0.4, 0.7)
    chest = b.between(0.14, 0.19) if real else b.between(0.15, 0.32)
    limb = b.between(0.036, 0.05) if real else b.size(0.016, 0.1)
    if kind == "stick":
        chest = limb = b.between(0.016, 0.03)
    section = SQUARE if kind == "robot" else oval(14)

    lean = b.pick(0, 0, b.between(-0.1, 0.4))
    hip, up = vec(0, 0, 0), heading(np.pi - lean)
    neck = hip + up * torso
    waist = b.between(0.72, 0.95) if real else b.between(0.8, 1.25)
    girth = smooth([[-0.14, 0.3], [-0.08, 0.95], [0.1, 1], [0.38, waist], [0.72, 1.02], [0.95, 1.05], [1.02, 0.3]])
    deep = b.between(0.6, 0.75) if real else b.between(0.65, 1)
    b.tube("torso", np.outer(girth[:, 0], neck), chest * np.outer(girth[:, 1], [1, deep]), section)
    if kind != "stick" and b.chance(0.15):
        hem = b.between(0.3, 0.9) * leg
        b.tube("torso", [up * 0.15, vec(0, -hem, 0)], chest * np.outer([0.9, b.between(1.3, 2)], [1, 0.8]), oval(18))
    _head(b, kind, neck, up, head, limb)

    pose = b.pick("stand", "stand", "stand", "spread", "spread", "walk", "free", "free", "sit")
    even = pose in ("spread", "sit") or (pose == "stand" and b.chance(0.7))
    stride, arm = b.between(-0.6, 0.6), b.between(0.52, 0.6) if real else b.between(0.35, 0.65)
    for way in (1,) if even else (1, -1):
        flip = vec(way, 1, 1)
        swing, spread, bend = _arm_pose(b, pose, -way * stride)
        shoulder = neck - up * (0.04 + limb * 0.5) + vec(chest * 0.95, 0, 0) * flip
        upper, lower = heading(swing, spread) * flip, heading(swing + bend, spread + b.between(-0.3, 0.3)) * flip
        wrist = _limb(b, "arm", shoulder, upper, lower, arm, limb * np.array([1.25, 0.9, 0.62]), section, even, real)
        if kind != "stick":
            palm = [wrist, wrist + lower * 0.06, wrist + lower * 0.13]
            b.limb("arm", palm, limb * np.array([0.6, 1.2, 0.6]), b.between(0.5, 1), even)
        swing, spread, bend = _leg_pose(b, pose, way * stride)
        thigh = max(limb, chest * 0.5) if real else limb * 1.2
        upper, lower = heading(swing, spread) * flip, heading(swing - bend, spread * 0.8) * flip
        socket = vec(chest * 0.5, -0.02, 0) * flip
        ankle = _limb(b, "leg", socket, upper, lower, leg, thigh * np.array([1.1, 0.66, 0.42]), section, even, real)
        if kind != "stick" or b.chance(0.4):
            toe = heading(swing - bend + 1.35, b.between(0, 0.4)) * flip * b.between(0.13, 0.19)
            b.limb("leg", [ankle + lower * 0.02, ankle + toe], limb * np.array([0.95, 0.7]), 1.15, even)


def _arm_pose(b: Builder, pose: str, stride: float) -> tuple[float, float, float]:
    """Swing forward, spread sideways and bend, in radians."""
    if pose == "spread":
        return b.between(-0.1, 0.2), b.pick(b.between(0.5, 1.1), 1.55, b.between(1.5, 2.6)), b.between(0, 0.4)
    if pose == "free":
        return b.between(-0.7, 1.6), b.between(0.1, 2.2), b.between(0, 1.9)
    if pose == "stand":
        return b.between(-0.15, 0.15), b.between(0.1, 0.5), b.between(0, 0.6)
    return stride if pose == "walk" else 0.3, b.between(0.1, 0.35), b.between(0.2, 1.4)


def _leg_pose(b: Builder, pose: str, stride: float) -> tuple[float, float, float]:
    if pose == "sit":
        return b.between(1.2, 1.55), b.between(0, 0.3), b.between(1.1, 1.6)
    if pose == "walk":
        return stride + 0.1, b.between(0, 0.1), b.between(0.05, 0.9)
    if pose == "free":
        return b.between(-0.3, 0.6), b.between(0, 0.4), b.between(0, 0.8)
    return 0.03, b.between(0.02, 0.3 if pose == "spread" else 0.14), b.between(0, 0.12)


def _limb(
    b: Builder,
    part: str,
    root: np.ndarray,
    upper: np.ndarray,
    lower: np.ndarray,
    length: float,
    radii: np.ndarray,
    section: np.ndarray,
    pair: bool,
    muscled: bool,
) -> np.ndarray:
    """Two bones of equal length. Returns the far end."""
    joint = root + upper * length / 2
    end = joint + lower * length / 2
    path = [root, (root + joint) / 2, joint, joint + (end - joint) * 0.3, end]
    sizes = radii[[0, 0, 1, 1, 2]] * [1, 0.88, 0.9, 1.15, 1] if muscled else np.linspace(radii[0], radii[1] * 1.1, 5)
    b.limb(part, path, sizes, pair=pair, section=section)
    return end


def _head(b: Builder, kind: str, neck: np.ndarray, up: np.ndarray, size: float, limb: float) -> None:
    real = kind == "real"
    centre = neck + up * (size * 0.85 + (0.06 if real else b.between(0, 0.06))) + vec(0, 0, 0.02)
    half = size * (vec(0.7, 1, 0.86) if real else vec(b.between(0.85, 1.15), 1, b.between(0.85, 1)))
    b.tube("head", [neck - up * 0.05, centre], limb * 1.15)
    b.blob("head", centre, half, 7 if kind == "robot" else b.between(2, 2.6))
    if kind == "stick":
        return
    if b.chance(0.2 if real else 0.7):
        face(b, centre, half * (1.12 if kind == "robot" else 1.02))
    elif b.chance(0.6):
        b.blob("head", centre + half * [0, -0.15, 0.95], size * vec(0.13, 0.18, 0.2))
    if b.chance(0.35):
        b.blob("head", centre + half * [0, b.between(-0.2, 0.2), -0.25], half * [1.12, b.between(0.9, 1.3), 0.95])
    if not real and b.chance(0.4):
        ear = size * vec(b.between(0.2, 0.4), b.between(0.25, 0.7), 0.14)
        b.blob("head", centre + half * b.pick(vec(1, 0, 0), vec(0.65, 0.9, 0)), ear, pair=True)
    elif b.chance(0.15):
        brim, crown = b.between(1.2, 1.8), b.between(0.5, 1.3)
        hat = [(brim, 0), (brim, 0.07), (0.8, 0.1), (b.pick(0.75, 0.05), crown)]
        b.lathe("head", size * np.array(hat), centre + vec(0, size * 0.6, 0))
