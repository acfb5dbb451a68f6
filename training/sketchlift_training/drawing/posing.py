"""Deformations for the Sketch-VAE to learn: another drawing's proportions, in a pose that each part's joint allows."""

import numpy as np

from sketchlift.parts.names import MARKS
from sketchlift.variants.features import polar, rotations
from sketchlift.variants.puppet import Puppet

# These are built: their parts keep straight, and their proportions are heights and widths.
BUILT = ("chair", "vehicle", "vessel")
# How far a part swings at its joint and bends along its length, in radians.
_PLAY: dict[str | None, tuple[float, float]] = {
    "arm": (0.5, 0.35),
    "leg": (0.25, 0.2),
    "head": (0.2, 0.05),
    "tail": (0.3, 0.4),
    "ear": (0.25, 0.15),
    "steam": (0.1, 0.3),
    None: (0.2, 0.2),
}
_MOST_CHANGE = 0.38  # In the logarithm of a length.


def proportions(puppet: Puppet) -> dict[str, np.ndarray]:
    """For each named part, the logarithms of its length and its width."""
    sizes = puppet.description[:, [5, 4]] if puppet.template.category in BUILT else np.log(puppet.extent + 1e-9)
    names = np.array(puppet.template.names)
    return {name: sizes[: len(names)][names == name].max(0) for name in names if name}


def posed(puppet: Puppet, model: dict[str, np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """(V, 2) vertices of the puppet's mesh, brought halfway to the `model` proportions and given a new pose."""
    template, own = puppet.template, proportions(puppet)
    built, rigid = template.category in BUILT, template.category in (*BUILT, "airplane")
    stretches, angles = np.tile(np.eye(2), (puppet.own.shape[1], 1, 1)), np.zeros(len(puppet.own))
    for u, name in enumerate(template.names):
        if name in MARKS:
            continue
        change = (model[name] - own[name]) / 2 if name in model else rng.normal(0, 0.15, 2)
        longer, wider = np.exp(_MOST_CHANGE * np.tanh(change / _MOST_CHANGE))
        upright = built and name != "handle"
        along = np.array([0.0, 1]) if upright else puppet.axis[u]
        across = along @ [[0, -1], [1, 0]]
        # A broad joint holds the part's width, and the part grows away from it without opening it.
        hold = min(float(np.linalg.norm(puppet.span[u])) / 0.35, 1)
        if abs(puppet.span[u] @ across) > 0.6 * np.linalg.norm(puppet.span[u]) and hold > 0.4:
            across = puppet.span[u] / np.linalg.norm(puppet.span[u])
        frame = np.column_stack([along, across])
        stretches[u] = frame @ np.diag([longer, wider ** (1 - hold)]) @ np.linalg.inv(frame)
        if u and (not rigid or name == "steam"):
            swing, bend = (
                rng.normal(size=2) * _PLAY.get(name, (0, 0)) * min(1, 0.4 / (np.linalg.norm(puppet.span[u]) + 1e-9))
            )
            angles += swing * puppet.carried[:, u] + bend * (
                puppet.carried[:, u] + puppet.own[:, u] * (puppet.reach[:, u] - 1)
            )
    twists, scales = polar(stretches)
    return puppet.deformer.following(rotations(angles + puppet.own @ twists) @ np.tensordot(puppet.own, scales, 1))
