"""Road vehicles and guns, each about 2 long."""

import numpy as np

from ..builder import ROUND, SQUARE, Builder, oval, smooth, vec


def vehicle(b: Builder) -> None:
    kind = b.pick("car", "car", "car", "van", "truck", "pickup")
    width, belt = b.between(0.36, 0.48), b.between(0.22, 0.4)
    roof = belt + b.between(0.2, 0.42)
    screen, slope = b.between(0.3, 0.6), b.between(0.05, 0.3)
    if kind == "car":
        boot = b.between(-0.95, -0.5)
        rear = [(-1, belt * 0.9), (boot, belt), (boot + b.between(0.05, 0.3), roof)]
    elif kind == "van":
        screen += 0.25
        rear = [(-1, roof), (-0.9, roof)]
    else:
        screen += 0.25
        bed = roof + b.between(0.05, 0.3) if kind == "truck" else belt
        rear = [(-1, bed), (0.1, bed), (0.11, roof)]
    profile = np.array([*rear, (screen - slope, roof), (screen, belt), (1, belt * b.between(0.7, 1))])
    soft = b.chance(0.5)
    z, top = (smooth(profile) if soft else profile).T
    section = oval(20, b.between(4, 8)) if soft else SQUARE
    y = (section[:, 1] + 1) / 2 * top[:, None]
    x = section[:, 0] * width * (1 - b.between(0, 0.25) * y / roof)
    b.loft("body", np.stack([x, y, np.broadcast_to(z[:, None], x.shape)], -1))
    radius, axle = b.between(0.13, 0.23), b.between(0.5, 0.68)
    drop = radius * b.pick(b.between(-0.2, 0.3), b.between(0, 0.9))
    for along in [axle, -axle] + [radius * 2.1 - axle] * (kind == "truck" and b.chance(0.4)):
        b.wheel(vec(width - 0.05, -drop, along), radius, 0.07)
    if kind == "van" and b.chance(0.4):
        b.blob("body", vec(0, roof, 0.2), vec(0.12, 0.09, 0.09), 3)


def gun(b: Builder) -> None:
    rifle = b.chance(0.55)
    bore = b.between(0.018, 0.035) if rifle else b.between(0.07, 0.12)
    tall = b.between(0.05, 0.08) if rifle else b.between(0.1, 0.17)
    rear, drop = (-0.4, b.between(0.2, 0.3)) if rifle else (-0.9, b.between(0.7, 1.1))
    b.tube("barrel", [vec(0, tall * 0.3, rear), vec(0, tall * 0.3, 1)], bore, b.pick(ROUND, ROUND, SQUARE))
    section = b.pick(SQUARE, oval(16, 4))
    front = b.between(0.1, 0.6 if rifle else 0.95)
    b.tube("body", [vec(0, 0, rear), vec(0, 0, front)], [[tall * 0.65, tall]], section)
    grip = vec(0, 0, rear + tall * 1.8)
    b.tube("grip", [grip, grip + drop * vec(0, -1, -b.between(0.1, 0.45))], [[tall * 0.55, drop * 0.2]], section)
    guard = grip + drop * np.array([[0, -0.45, 0], [0, -0.5, 0.5], [0, -0.3, 0.6], [0, 0, 0.6]])
    b.tube("grip", smooth(guard), drop * 0.03, oval(6))
    if rifle:
        butt = [[tall * 0.5, tall * 0.7], [tall * 0.5, tall * b.between(1.4, 2.2)]]
        b.tube("stock", [vec(0, 0, rear), vec(0, -b.between(0.03, 0.12), -1)], butt, section)
        if b.chance(0.6):
            b.tube("body", [vec(0, 0, 0.03), vec(0, -b.between(0.2, 0.38), 0.1)], [[tall * 0.4, 0.06]], SQUARE)
        if b.chance(0.4):
            b.tube("body", [vec(0, tall + 0.025, -0.3), vec(0, tall + 0.025, 0.1)], 0.035)
