"""Four-legged animals, birds and fish, from lifelike to a doodle's proportions. The body is about 1 long."""

import numpy as np

from ..builder import Builder, heading, oval, smooth, vec
from .faces import face


def quadruped(b: Builder) -> None:
    girth, leg, flat = b.size(0.12, 0.36), b.size(0.16, 0.75), b.between(0.7, 1)
    shoulder, rump = vec(0, b.between(-0.03, 0.06), 0.5 - girth * 0.6), vec(0, 0, girth * 0.6 - 0.5)
    if b.chance(0.35):
        b.blob("torso", vec(0, 0, 0), vec(girth * flat, girth, 0.58), b.between(2, 4))
    else:
        belly = vec(0, b.between(-0.05, 0.02), 0)
        b.limb("torso", [rump, belly, shoulder], girth * b.rng.uniform(0.8, 1.15, 3), flat)

    skull = b.size(0.09, 0.26)
    reach = girth * 0.7 + b.pick(b.between(0.05, 0.25), b.between(0.1, 0.35), b.size(0.2, 0.9))
    head = shoulder + heading(b.between(1.5, 2.8)) * reach
    b.limb("head", [shoulder, head], [min(girth * 0.75, skull * b.between(0.5, 1.4)), skull * 0.6], flat)
    b.blob("head", head, skull * vec(0.88, 0.95, 1.1))
    if b.chance(0.4):
        face(b, head, skull * vec(0.88, 0.95, 1.1), sideways=b.between(0.2, 0.6))
    muzzle = head + heading(b.between(0.9, 1.6)) * skull * b.between(0.7, 1.8)
    b.limb("head", [head, muzzle], [skull * 0.7, skull * b.between(0.25, 0.55)])
    if b.chance(0.08):
        b.limb("head", [muzzle, muzzle + vec(0, -0.15, 0.15), muzzle + vec(0, -0.4, b.between(0, 0.3))], skull * 0.28)
    for _ in range(b.pick(0, 1, 1, 1, 2)):
        root = head + skull * vec(0.55, 0.6, b.between(-0.4, 0.1))
        out = heading(b.between(-0.3, 0.5), b.pick(2.7, 2.7, 2, 0.5)) * skull * b.between(0.7, 1.5)
        b.limb("ear", [root, root + out / 2, root + out], skull * b.between(0.4, 1.2) * vec(0.3, 0.3, 0.08), 0.6, True)

    thick, walking = b.size(0.014, min(0.1, girth * 0.4)), b.chance(0.55)
    haunch, paws = b.pick(1, b.between(1.2, 2)), b.chance(0.4)
    for top, hock in [(shoulder, 0.02), (rump, b.pick(0, -0.18))]:
        stride = b.between(0.05, 0.3) * b.pick(1, -1) * walking
        for way in (1, -1):
            socket = top + vec(way * girth * flat * 0.55, -girth * 0.3, way * stride * 0.25)
            foot = vec(socket[0], -girth * 0.7 - leg, socket[2] + way * stride * (leg + 0.1))
            knee = (socket + foot) / 2 + vec(0, -0.1 * leg, hock * leg)
            b.limb("leg", [socket, knee, foot], thick * vec(haunch, 1, 0.9))
            if paws:
                b.limb("leg", [foot, foot + vec(0, 0, 0.06)], thick)
    if b.chance(0.85):
        angle, length = b.between(-2.7, -0.6), b.size(0.15, 0.6)
        root = rump + vec(0, girth * 0.4, -girth * 0.6)
        middle = root + heading(angle) * length / 2
        tip = middle + heading(angle + b.between(-0.9, 0.9)) * length / 2
        b.limb("tail", [root, middle, tip], b.size(0.012, 0.05) * vec(1, b.between(0.8, 1.6), 0.6))


def bird(b: Builder) -> None:
    girth, along, flat = b.between(0.17, 0.36), heading(b.between(1.55, 2.4)), b.between(0.8, 1)
    b.limb("torso", np.outer([-0.45, -0.1, 0.25], along), girth * vec(b.between(0.2, 0.7), 1.15, 0.85), flat)
    skull = b.between(0.1, 0.22)
    head = along * 0.3 + heading(b.between(2.2, 3.1)) * (girth * 0.6 + b.size(0.1, 0.55))
    b.limb("head", [along * 0.25, head], skull * np.array([b.between(0.5, 1.2), b.between(0.4, 0.8)]))
    b.blob("head", head, skull * vec(0.9, 1, 1.1))
    if b.chance(0.4):
        face(b, head, skull * vec(0.9, 1, 1.1), sideways=0.6)
    bill = head + heading(b.between(1.2, 1.7)) * (skull + b.between(0.08, 0.3))
    b.tube("beak", [head, bill], skull * np.array([[0.55, 0.55], [b.pick(0.05, 0.4), 0.06]]))
    if b.chance(0.7):
        end = -along * 0.4 + heading(b.between(-2.3, -1)) * b.between(0.2, 0.55)
        b.tube("tail", [-along * 0.3, end], [[girth * 0.4, girth * 0.4], [b.between(0.02, 0.15), b.size(0.01, 0.08)]])
    flying = b.chance(0.2)
    if flying:
        tip = heading(0, b.between(1.4, 2.6)) * b.between(0.7, 1.2) - vec(0, 0, b.between(0, 0.3))
        b.wing("wing", along * 0.05, tip, [0.4, 0.5, 0.45, 0.3, 0.08], 0.03, pair=True)
    elif b.chance(0.6):
        half = vec(girth * 0.25, girth * 0.55, 0.3)
        b.blob("wing", vec(girth * flat * 0.85, 0, -0.05), half, pitch=-np.arcsin(along[1]), pair=True)
    if not flying and b.chance(0.8):
        leg, thick, stride = b.size(0.12, 0.55), b.size(0.011, 0.025), b.between(-0.14, 0.14)
        for way in (1, -1):
            socket = vec(way * girth * 0.35, -girth * 0.5, way * stride * 0.6)
            foot = socket + vec(0, -girth * 0.5 - leg, way * stride * 0.5)
            b.tube("leg", [socket, foot], thick)
            for x, z in [(-0.06, 0.1), (0.06, 0.1), (0, -0.06)]:
                b.tube("leg", [foot, foot + vec(x, -b.between(0, 0.05), z)], thick, oval(6))


def fish(b: Builder) -> None:
    tall, flat = b.size(0.1, 0.34), b.between(0.35, 0.9)
    z, girth = smooth(
        [(-0.55, 0.15), (-0.35, 0.4), (b.between(-0.1, 0.2), 1.2), (0.45, b.between(0.4, 0.9)), (0.55, 0)]
    ).T
    b.tube("body", np.outer(z, [0, 0, 1]), tall * np.outer(girth, [flat, 1]))
    spread, sweep, fluke = b.between(0.12, 0.3), b.between(0.1, 0.25), b.chance(0.15)
    for way in (1, -1):
        tip = vec(way * spread * fluke, way * spread * (not fluke), -0.55 - sweep)
        b.wing("tail", vec(0, 0, -0.55), tip, [b.between(0.15, 0.3), 0.15, 0.03], 0.018)
        if b.chance(0.6 + 0.25 * way):
            tip = vec(0, way * (tall + b.between(0.06, 0.22)), b.between(-0.25, 0))
            b.wing("fin", vec(0, way * tall * 0.5, 0), tip, [b.between(0.2, 0.5), 0.2, 0.04], 0.015)
    if b.chance(0.6):
        root = vec(tall * flat * 0.6, -tall * 0.3, 0.2)
        b.wing("fin", root, root + vec(0.18, -0.12, -0.14), [0.14, 0.12, 0.03], 0.012, pair=True)
