"""More shapes from a real one. A pack holds a few thousand, and a network would learn them by heart."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation
from trimesh.intersections import slice_faces_plane

from .shape import PARTS, Shape, centred

_ALIVE = ("human", "quadruped", "creature", "plant", "food")
_BOXY = ("building", "chair", "furniture", "table", "vehicle", "airplane")
_LONG = ("airplane", "gun", "quadruped", "vehicle")
_ANY_WAY_UP = ("food", "prop", "tool")


def reshaped(shape: Shape, rng: np.random.Generator) -> Shape:
    """Another shape of the same kind: posed, stretched, tapered, bent and perhaps mirrored."""
    v = _unit(shape)
    if shape.category == "human" and rng.random() < 0.55:
        v = _posed(v, shape, rng)
    y = v[:, 1].copy()
    v[:, 1] = _respaced(y, rng, 0.22)
    v[:, ::2] *= np.exp(rng.normal(0, 0.08) * y[:, None] + rng.normal(0, 0.13))
    if shape.category in _ALIVE:
        v[:, ::2] *= np.exp(rng.normal(0, 0.07) * np.sin(rng.uniform(2, 5) * y + rng.uniform(0, 7)))[:, None]
        v[:, 2] += rng.normal(0, 0.06) * y**2
    if shape.category not in ("building", "chair", "furniture", "human", "lamp", "table", "vessel"):
        v[:, :2] *= np.exp(rng.normal(0, 0.1, 2) * v[:, 2:])
    if shape.category in _BOXY or shape.category in ("creature", "gun", "prop", "quadruped", "tool"):
        v[:, 0] = np.sign(v[:, 0]) * (_respaced(np.r_[0, np.abs(v[:, 0])], rng, 0.15)[1:])
        v[:, 2] = _respaced(v[:, 2], rng, 0.18)
    v *= np.exp(rng.normal(0, 0.07 if shape.category in _BOXY else 0.025, 3)) * [rng.choice([-1, 1]), 1, 1]
    if shape.category in _ANY_WAY_UP and rng.random() < 0.25:
        v = v[:, rng.permutation(3)] * rng.choice([-1, 1], 3)
    return replace(shape, vertices=v)


def combined(base: Shape, extra: Shape, rng: np.random.Generator) -> Shape:
    """A thing of no category: `extra`, made smaller, on top of `base`, under it, or on both its sides."""
    big, small = _unit(base), _unit(extra) * rng.uniform(0.3, 0.8)
    axis, way = [(1, 1), (1, 1), (1, -1), (0, 1), (2, 1)][rng.integers(5)]
    # Set into the outermost point near the axis, so that the two really touch.
    off_axis = np.linalg.norm(np.delete(big, axis, 1), axis=1)
    anchor = big[np.argmax(way * big[:, axis] - 2 * off_axis)] * [axis == 0, 1, 1]
    small[:, axis] += way * np.ptp(small[:, axis]) * rng.uniform(0.25, 0.45)
    pieces = [big, small + anchor, (small + anchor) * [-1, 1, 1]][: 2 + (axis == 0)]
    starts = np.cumsum([0, *map(len, pieces)])
    faces = np.concatenate([(extra if k else base).faces + starts[k] for k in range(len(pieces))])
    return Shape(np.concatenate(pieces), faces, np.zeros(len(faces), np.uint8), None)


def spliced(first: Shape, second: Shape, rng: np.random.Generator) -> Shape | None:
    """The foot or the rear of one, and the rest of another of its kind. None if they are too unlike there."""
    axis, level = 2 if first.category in _LONG else 1, rng.uniform(-0.45, 0.55)
    (low, low_faces), (high, high_faces) = (_half(*each, axis, level) for each in ((first, -1), (second, 1)))
    cuts = [each[np.abs(each[:, axis] - level) < 1e-6] for each in (low, high)]
    if min(map(len, cuts)) < 3:
        return None
    (wanted, given), (middle, own) = [np.ptp(c, axis=0) + 0.02 for c in cuts], [c.min(0) + c.max(0) for c in cuts]
    if np.abs(np.log(wanted / given)).max() > 0.5:
        return None
    vertices = np.concatenate([low, (high - own / 2) * wanted / given + middle / 2])
    faces = np.concatenate([low_faces, high_faces + len(low)])
    return Shape(vertices, faces, np.zeros(len(faces), np.uint8), first.category)


def _half(shape: Shape, way: int, axis: int, level: float) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and faces on one side of a level, once the shape runs from -1 to 1 along the axis."""
    vertices, along = centred(shape.vertices.astype(float)), np.eye(3)[axis]
    vertices /= max(vertices[:, axis].max(), 0.01 * vertices.max())
    return slice_faces_plane(vertices, shape.faces.astype(np.int64), way * along, level * along)[:2]


def _unit(shape: Shape) -> np.ndarray:
    vertices = centred(shape.vertices.astype(float))
    return vertices / np.abs(vertices).max()


def _respaced(values: np.ndarray, rng: np.random.Generator, amount: float) -> np.ndarray:
    """With the same order and range, but some stretches longer and others shorter."""
    steps = np.exp(amount * np.interp(np.arange(24), np.linspace(0, 23, 4), rng.normal(size=4)))
    low, high = values.min(), values.max()
    return np.interp(values, np.linspace(low, high, 25), low + (high - low) * np.r_[0, steps.cumsum()] / steps.sum())


def _posed(vertices: np.ndarray, shape: Shape, rng: np.random.Generator) -> np.ndarray:
    """Labelled limbs turned at the root and bent half way along: as mirror images, or each in its own way."""
    part = np.zeros(len(vertices), np.uint8)
    part[shape.faces] = shape.parts[:, None]
    torso, out, even = vertices[part == PARTS.index("torso")], vertices.copy(), rng.random() < 0.6
    if len(torso) < 4:
        return vertices
    tree = cKDTree(torso, balanced_tree=False)
    for name, spread, end in [
        ("arm", (0.3, 0.25, 0.5), torso[:, 1].max()),
        ("leg", (0.14, 0.1, 0.07), torso[:, 1].min()),
    ]:
        turns = rng.normal(size=(2, 2, 3)) * spread
        for way, (root_turn, joint_turn) in zip((1, -1), turns[[0, 0]] if even else turns):
            own = np.flatnonzero((part == PARTS.index(name)) & (way * (vertices[:, 0] - torso[:, 0].mean()) > 0))
            if len(own) < 8:
                continue
            limb, few = vertices[own], vertices[own[:: len(own) // 60 + 1]]
            root = few[np.argsort(tree.query(few)[0] + 0.3 * np.abs(few[:, 1] - end))[:5]].mean(0)
            along = np.linalg.norm(limb - root, axis=1)
            along /= along.max() + 1e-9
            joint = limb[np.argsort(np.abs(along - 0.45))[: len(own) // 8 + 1]].mean(0)
            for pivot, turn, share in [(joint, joint_turn, (along - 0.37) / 0.16), (root, root_turn, along / 0.18)]:
                limb = (
                    Rotation.from_rotvec(np.outer(share.clip(0, 1), turn * [1, way, way])).apply(limb - pivot) + pivot
                )
            out[own] = limb
    return centred(out)
