"""Bodies of capsules, whose joints are known."""

import numpy as np
from skimage.measure import marching_cubes

from sketchlift.wire.skeleton import Figure


def figure_of(capsules, step=0.022):
    """Each capsule is two ends and a radius. The figure has no labels, so only its shape speaks."""
    ends = np.array([end for a, b, _ in capsules for end in (a, b)], float)
    low = ends.min(0) - 0.3
    grid = np.stack(np.meshgrid(*map(np.arange, low, ends.max(0) + 0.3, [step] * 3), indexing="ij"), -1)
    field = np.full(grid.shape[:3], -1.0)
    for a, b, radius in capsules:
        span = np.subtract(b, a)
        share = ((grid - a) @ span / (span @ span + 1e-12)).clip(0, 1)
        field = np.maximum(field, radius - np.linalg.norm(grid - a - share[..., None] * span, axis=-1))
    vertices, faces = marching_cubes(field + 1e-5, 0, gradient_direction="ascent")[:2]
    return Figure(vertices.astype(float) * step + low, faces, (), np.full(len(vertices), -1))


def limb(joints, names, side, radius, found):
    found |= {f"{name}.{side}": np.array(joint, float) for name, joint in zip(names, joints)}
    return [(a, b, radius) for a, b in zip(joints, joints[1:])]


def person(left_arm=((0.36, 1.18, 0), (0.5, 0.96, 0), (0.55, 0.86, 0)), stride=0.0):
    """1.8 tall. With its joints, by the name of the bone that begins at each."""
    joints = {}
    capsules = [((0, 1.66, 0), (0, 1.68, 0), 0.12), ((0, 1.4, 0), (0, 1.6, 0), 0.05)]
    for side, x in (("L", 1), ("R", -1)):
        capsules += [((0.04 * x, 0.98, 0), (0.05 * x, 1.36, 0), 0.11), ((0, 1.4, 0), (0.19 * x, 1.41, 0), 0.05)]
        arm = left_arm if x > 0 else ((-0.36, 1.18, 0), (-0.5, 0.96, 0), (-0.55, 0.86, 0))
        capsules += limb([(0.19 * x, 1.41, 0), *arm], ("upper_arm", "forearm", "hand"), side, 0.045, joints)
        z = stride * x
        leg = [(0.09 * x, 0.92, 0), (0.13 * x, 0.5, z), (0.15 * x, 0.08, 2 * z), (0.15 * x, 0.06, 2 * z + 0.14)]
        capsules += limb(leg, ("thigh", "shin", "foot"), side, 0.06, joints)
    return figure_of(capsules), joints


def dog(spread=0.1):
    joints = {}
    capsules = [((0, 0.6, -0.35), (0, 0.6, 0.35), 0.16), ((0, 0.6, 0.35), (0, 0.85, 0.6), 0.07)]
    capsules += [((0, 0.87, 0.62), (0, 0.85, 0.72), 0.11), ((0, 0.66, -0.45), (0, 0.85, -0.8), 0.035)]
    for side, x in (("L", spread), ("R", -spread)):
        for prefix, z in (("front_", 0.33), ("", -0.35)):
            leg = [(x, 0.55, z), (x, 0.3, z), (x, 0.09, z), (x, 0.03, z)]
            capsules += limb(leg, [prefix + name for name in ("thigh", "shin", "foot")], side, 0.045, joints)
    return figure_of(capsules), joints


def bird():
    capsules = [((0, 0.5, -0.1), (0, 0.55, 0.15), 0.17), ((0, 0.6, 0.2), (0, 0.85, 0.35), 0.06)]
    capsules += [((0, 0.88, 0.37), (0, 0.88, 0.38), 0.1), ((0, 0.52, -0.2), (0, 0.6, -0.65), 0.04)]
    for x in (1, -1):
        capsules += [((0.08 * x, 0.4, 0), (0.09 * x, 0.03, 0), 0.03), ((0, 0.6, 0.05), (0.7 * x, 0.7, 0), 0.04)]
    return figure_of(capsules)
