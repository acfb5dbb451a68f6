"""Centre lines, and chains of bones along them."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from ...wire.skeleton import Skeleton
from .body import Body

LEFT, UP, FORWARD = np.eye(3)
SIDES = {"L": 1, "R": -1}
SPINE = ("hips", "spine", "chest", "neck", "head")
HEAD = ("head", "ear", "eye", "nose", "mouth")  # Its labels.
_SAMPLES = 48


@dataclass(frozen=True)
class Chain:
    """Bones between the (N + 1, 3) `joints`, of which the first hangs from the bone `parent`. Each has its `parts`."""

    names: tuple[str, ...]
    parts: tuple[str, ...]
    parent: str | None
    joints: np.ndarray
    bends: np.ndarray


def skeleton_of(chains: list[Chain]) -> Skeleton:
    names = [name for chain in chains for name in chain.names]
    parents = [names.index(name) if name else -1 for chain in chains for name in (chain.parent, *chain.names[:-1])]
    heads, tails = (np.concatenate([chain.joints[span] for chain in chains]) for span in (np.s_[:-1], np.s_[1:]))
    return Skeleton(tuple(names), np.array(parents), heads, tails, np.concatenate([chain.bends for chain in chains]))


def chains_in(skeleton: Skeleton) -> np.ndarray:
    """(B,) for each bone, the first of those that lie end to end with it."""
    first, lengths = np.arange(len(skeleton.names)), skeleton.lengths
    for bone, parent in enumerate(skeleton.parents):
        if parent >= 0 and np.linalg.norm(skeleton.heads[bone] - skeleton.tails[parent]) < lengths[parent] / 500:
            first[bone] = first[parent]
    return first


def direction(vector: np.ndarray, otherwise: np.ndarray = UP) -> np.ndarray:
    length = np.linalg.norm(vector)
    return vector / length if length > 1e-9 else otherwise


def turn(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """(3, 3) the least rotation from one direction to another."""
    start, end = direction(start), direction(end)
    axis = np.cross(start, end)
    any_axis = direction(np.cross(start, np.eye(3)[np.abs(start).argmin()]))
    return Rotation.from_rotvec(direction(axis, any_axis) * np.arctan2(np.linalg.norm(axis), start @ end)).as_matrix()


def travelled(points: np.ndarray) -> np.ndarray:
    """(N,) the distance along a polyline to each of its points."""
    return np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]


def along(points: np.ndarray, shares: np.ndarray | list[float]) -> np.ndarray:
    """The points at these shares of a polyline's length."""
    way = travelled(points)
    return np.column_stack([np.interp(np.multiply(shares, way[-1]), way, axis) for axis in points.T])


def line_through(points: np.ndarray) -> np.ndarray:
    """A smooth line with evenly spaced points and the same ends."""
    line = along(points, np.linspace(0, 1, _SAMPLES))
    chord = np.linspace(line[0], line[-1], _SAMPLES)
    smooth = gaussian_filter1d(line - chord, 1.5, axis=0, mode="constant") + chord
    return along(np.vstack([line[0], smooth[1:-1], line[-1]]), np.linspace(0, 1, _SAMPLES))


def to_the_tip(body: Body, points: np.ndarray, way: np.ndarray = -UP) -> np.ndarray:
    """With a last point straight on, just under the skin. A line with no length goes that `way`."""
    way = direction(points[-1] - along(points, [0.8])[0], way)
    return np.vstack([points, points[-1] + way * max(0.8 * body.interior.reach(points[-1], way), body.interior.voxel)])


def rooted(body: Body, socket: np.ndarray, limb: np.ndarray) -> np.ndarray:
    """A line from a socket down the points of a limb. A short, thin limb would move a belly, so it starts less deep."""
    most = (
        2.5 * np.median(body.interior.depth(limb[: len(limb) // 2 + 1]))
        + 0.45 * travelled(limb)[-1]
        + body.interior.voxel
    )
    socket = limb[0] + (socket - limb[0]) * min(most / (np.linalg.norm(socket - limb[0]) + 1e-9), 1)
    return line_through(np.vstack([socket, limb]))


def shares_on(body: Body, line: np.ndarray, *names: str) -> np.ndarray:
    """How much of the surface about each point of a line has one of these labels."""
    outside = np.linalg.norm(line[:, None] - body.centres, axis=2) - body.radii / 2
    return body.share(*names)[outside.argmin(1)]


def misfit(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """For a cut at each point of a line, the share of the line whose labels would be on the wrong side of it."""
    wrong = np.cumsum(after - before) / len(before)
    return wrong - wrong.min()


def pinches(body: Body, line: np.ndarray) -> np.ndarray:
    """At each point of a line, the body's size over the lesser of its largest sizes before and after."""
    depth = body.interior.depth(line) + 1e-6
    steps = np.arange(0, 4 * depth.max(), body.interior.voxel / 2)[:, None, None, None] * [[[1, 0, 0]], [[-1, 0, 0]]]
    inside = body.interior.depth(line + steps) > body.interior.voxel / 4
    wide = (inside.cumprod(0).sum(0) - 1).mean(0) * body.interior.voxel / 2
    size = np.sqrt(depth * wide.clip(depth, 2 * depth))
    return size / np.minimum(np.maximum.accumulate(size), np.maximum.accumulate(size[::-1])[::-1])


def limb_joints(line: np.ndarray, middle: float, last: float) -> np.ndarray:
    """(4, 3) root, elbow, wrist and tip. They lie near these shares of the line, where bones then follow it best."""
    count = len(line) - 1
    offsets = np.arange(-0.1, 0.1, 1 / count)
    elbows, wrists = (
        np.round((share + offsets * scale) * count).astype(int) for share, scale in [(middle, 1), (last, 0.6)]
    )
    elbow, wrist = (each.ravel() for each in np.meshgrid(elbows, wrists))
    joints = np.stack([line[elbow * 0], line[elbow], line[wrist], line[wrist * 0 - 1]], 1)
    # The longer the bones are together, the fewer corners they cut.
    kept = np.linalg.norm(np.diff(joints, axis=1), axis=2).sum(1) / (travelled(line)[-1] + 1e-9)
    return joints[(kept - (elbow / count - middle) ** 2 - (wrist / count - last) ** 2).argmax()]


def chain(
    body: Body,
    names: tuple[str, ...],
    part: str | tuple[str, ...],
    parent: str | None,
    joints: np.ndarray,
    flex: np.ndarray,
) -> Chain:
    """With its joints brought inside, and one hinge for all its bones.

    `flex` (2, 3) is a direction in which such a chain often points, and the way in which it then bends.
    """
    joints = np.array([body.interior.within(joint) for joint in joints])
    for k in range(1, len(joints)):  # Blender deletes a bone that has no length.
        if np.linalg.norm(joints[k] - joints[k - 1]) < body.interior.voxel / 8:
            joints[k] = joints[k - 1] + direction(joints[-1] - joints[0], flex[0]) * body.interior.voxel / 8
    ways = np.array([direction(step) for step in np.diff(joints, axis=0)])
    hinge = turn(flex[0], ways[0]) @ direction(np.cross(*flex))
    if part in ("arm", "leg") and len(ways) == 3:  # A joint that is drawn well bent shows its own hinge.
        drawn = np.cross(ways[0], ways[1])
        sure = np.clip((np.linalg.norm(drawn) - 0.3) / 0.3, 0, 1)
        hinge = direction(hinge * (1 - sure) + direction(drawn) * sure * (1 if drawn @ hinge > -0.2 else -1), hinge)
    bends = [np.cross(hinge, ways[0])]
    for last, way in zip(ways, ways[1:]):
        bends.append(turn(last, way) @ bends[-1])
    return Chain(names, (part,) * len(names) if isinstance(part, str) else part, parent, joints, np.array(bends))


def numbered(name: str, count: int) -> tuple[str, ...]:
    """As Blender numbers the bones of a chain."""
    return (name, *(f"{name}.{number:03}" for number in range(1, count)))
