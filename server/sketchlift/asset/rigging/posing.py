"""Turning bones: into the rest pose, or onto strokes. These work in any frame that keeps angles."""

import numpy as np

from ...wire.errors import InputError
from ...wire.skeleton import Skeleton
from ...wire.strokes import Strokes
from .chains import FORWARD, LEFT, SIDES, UP, along, chains_in, direction, travelled, turn

_MOST_STROKES = 64


def at_rest(skeleton: Skeleton) -> Skeleton:
    """A person stands in a T, and any four legs stand straight. It is upright, and other bones stay as they are."""
    names, frames = skeleton.names, skeleton.frames
    is_person = "upper_arm.L" in names
    if not is_person and "front_thigh.L" not in names:
        return skeleton
    front, hind = (skeleton.heads[[name.startswith(each) for name in names]] for each in ("front_thigh.", "thigh."))
    ahead = (front.mean(0) - hind.mean(0)) * [1, 0, 1] if len(front) and len(hind) else FORWARD
    forward = FORWARD if direction(ahead, FORWARD) @ FORWARD > 0.8 else direction(ahead)
    aims = {name: (UP, forward) for name in ("hips", "spine", "chest", "neck", "head") if is_person}
    for side, way in SIDES.items():
        aims |= {f"{name}.{side}": (way * LEFT, forward) for name in ("upper_arm", "forearm", "hand")}
        aims |= {f"{name}.{side}": (-UP, -forward) for name in ("thigh", "shin")}
        aims |= {f"front_{name}.{side}": (-UP, forward) for name in ("thigh", "shin")}
    for bone, name in enumerate(names):
        if name in aims:
            wanted = np.column_stack([np.cross(*aims[name]), *aims[name]])
            if name == "head":  # Its bone leans with the skull's shape, which says nothing of where it looks.
                wanted = skeleton.frames[bone, :3, :3]
            _turn(skeleton, frames, bone, wanted @ frames[bone, :3, :3].T)
    return skeleton.at(frames)


def bent_onto(skeleton: Skeleton, strokes: Strokes) -> Skeleton:
    """Each stroke bends the chain at whose joint it begins. The skeleton is seen from +z, on the strokes' page."""
    lines = [line * [1, -1] for line in strokes.by_stroke(strokes.points) if len(line) and np.ptp(line, axis=0).any()]
    if not 0 < len(lines) <= _MOST_STROKES:
        raise InputError(f"A pose needs from 1 to {_MOST_STROKES} strokes, each along a limb.")
    eye = np.array([0, 0, np.inf]) if strokes.eye is None else strokes.eye * [1, -1, 1]
    for line in lines:
        bones, target = _matched(skeleton, line, eye)
        skeleton = _bent(skeleton, bones, target, eye)
    return skeleton


def _seen(points: np.ndarray, eye: np.ndarray) -> np.ndarray:
    """(N, 2) on the page, which is at z = 0."""
    return eye[:2] + (points[:, :2] - eye[:2]) / (1 - points[:, 2:] / eye[2]).clip(0.01)


def _matched(skeleton: Skeleton, line: np.ndarray, eye: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bones from a joint to their chain's end, and the line from that joint on. Of two, the nearer is meant."""
    chains, length = chains_in(skeleton), travelled(line)[-1]
    size = np.ptp(np.vstack([skeleton.heads, skeleton.tails]), axis=0).max()
    found = []
    for bone in range(len(chains)):
        bones = bone + np.flatnonzero(chains[bone:] == chains[bone])
        joints = np.vstack([skeleton.heads[bones], skeleton.tails[bones[-1]]])
        seen, own = _seen(joints, eye), skeleton.lengths[bones].sum() / max(1 - joints[0, 2] / eye[2], 0.01)
        for penalty, way in [(0, line), (0.04 * size, line[::-1])]:
            gaps = np.linalg.norm(along(seen, [0, 0.5, 1]) - along(way, [0, 0.5, 1]), axis=1)
            cost = gaps @ [1, 0.06, 0.03] + 0.15 * abs(own - length) + penalty - 0.04 * joints[0, 2]
            found.append((cost + 0.03 * size * (chains[bone] != bone), gaps[0], bones, way))
    _, gap, bones, way = min(found, key=lambda each: each[0])
    if gap > 0.3 * size:
        raise InputError("That stroke is far from every bone. Begin it at a shoulder, a hip or another joint.")
    return bones, way


def _bent(skeleton: Skeleton, bones: np.ndarray, line: np.ndarray, eye: np.ndarray) -> Skeleton:
    frames, lengths = skeleton.frames, skeleton.lengths[bones]
    depth = skeleton.heads[bones[0], 2]
    line = eye[:2] + (line - eye[:2]) * max(1 - depth / eye[2], 0.01)
    fill = travelled(line)[-1] / lengths.sum()
    targets = along(line, np.r_[0, lengths.cumsum()] / lengths.sum() / max(fill, 1))
    for bone, length, start, end in zip(bones, lengths, targets, targets[1:]):
        # A stroke that is too short to lie on gives only directions, and leaves what depth the limb had.
        flat = end - (frames[bone, :2, 3] if fill > 0.85 else start)
        room = np.sqrt(max(1 - fill**2, 0))
        toward = np.clip(frames[bone, 2, 1], -room, room)
        way = np.r_[flat / max(np.linalg.norm(flat), length / 1e6) * np.sqrt(1 - toward**2), toward]
        _turn(skeleton, frames, bone, turn(frames[bone, :3, 1], direction(way, frames[bone, :3, 1])))
    return skeleton.at(frames)


def _turn(skeleton: Skeleton, frames: np.ndarray, bone: int, rotation: np.ndarray) -> None:
    """Turns a bone's frame about its head, with those of all that hang from it."""
    moving = np.arange(len(frames)) == bone
    for child in range(bone + 1, len(frames)):
        moving[child] = skeleton.parents[child] >= 0 and moving[skeleton.parents[child]]
    move = np.eye(4)
    move[:3, :3], move[:3, 3] = rotation, frames[bone, :3, 3] - rotation @ frames[bone, :3, 3]
    frames[moving] = move @ frames[moving]
