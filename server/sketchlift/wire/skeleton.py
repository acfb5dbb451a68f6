"""Bones, and the weights that bind a mesh to them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

MOST_BONES = 1024
WEIGHT_STEPS = 256  # Weights are multiples of one over this, so that they sum to exactly 1.


@dataclass(frozen=True)
class Skeleton:
    """Each bone runs from its joint in `heads` (B, 3) to `tails`, and comes after its one of `parents` (B,), if not -1.

    A bone's y axis is along it. Its z axis is toward its one of `bends` (B, 3), the way in which the joint flexes.
    """

    names: tuple[str, ...]
    parents: np.ndarray
    heads: np.ndarray
    tails: np.ndarray
    bends: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.linalg.norm(self.tails - self.heads, axis=1)

    @property
    def frames(self) -> np.ndarray:
        """(B, 4, 4) from each bone's own frame to the skeleton's."""
        along = (self.tails - self.heads) / self.lengths[:, None]
        hinge = np.cross(along, self.bends)
        hinge /= np.linalg.norm(hinge, axis=1, keepdims=True)
        frames = np.tile(np.eye(4), (len(along), 1, 1))
        frames[:, :3] = np.stack([hinge, along, np.cross(hinge, along), self.heads], 2)
        return frames

    def at(self, frames: np.ndarray) -> "Skeleton":
        """The same bones in other (B, 4, 4) frames."""
        heads = frames[:, :3, 3]
        return replace(
            self, heads=heads, tails=heads + frames[:, :3, 1] * self.lengths[:, None], bends=frames[:, :3, 2]
        )

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> "Skeleton":
        """`move` takes (N, 3) points to their new places."""
        heads = move(self.heads)
        bends = move(self.heads + self.bends * self.lengths[:, None] / 100) - heads
        bends /= np.linalg.norm(bends, axis=1, keepdims=True)
        return replace(self, heads=heads, tails=move(self.tails), bends=bends)


@dataclass(frozen=True)
class Rig:
    """The `skeleton` as it lies in the mesh. Each vertex follows its `bones` (V, 4) by its `weights`, largest first.

    `pose` is the same skeleton as it has been posed, if it has.
    """

    skeleton: Skeleton
    bones: np.ndarray
    weights: np.ndarray
    pose: Skeleton | None = None

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> "Rig":
        return replace(self, skeleton=self.skeleton.moved(move), pose=self.pose and self.pose.moved(move))

    def deformed(self, vertices: np.ndarray, pose: Skeleton) -> np.ndarray:
        """The mesh's (V, 3) vertices in a pose, by linear blend skinning."""
        moves = (pose.frames @ np.linalg.inv(self.skeleton.frames))[:, :3]
        blend = sum(moves[bones] * weights[:, None, None] for bones, weights in zip(self.bones.T, self.weights.T))
        return np.einsum("vij,vj->vi", blend, np.insert(vertices, 3, 1, axis=1))


@dataclass(frozen=True)
class Figure:
    """A closed mesh in the upright frame, to be rigged. `vertex_parts` (V,) index `part_names`, or are -1.

    An exact mesh has `polygons`, as a Mesh does. Limbs are parted from what they touch, unless it must `keep_faces`.
    """

    vertices: np.ndarray
    faces: np.ndarray
    part_names: tuple[str, ...]
    vertex_parts: np.ndarray
    polygons: np.ndarray | None = None
    keep_faces: bool = False


@dataclass(frozen=True)
class Rigged:
    """A figure's rig, and the part that each bone moves, where that is known.

    If it was put into the rest pose, it has new `vertices`, and the rig's pose is the one that it had before.
    If limbs were parted it has new `faces`, each of which is, or lies beside, the old one in `sources`.
    """

    rig: Rig
    parts: tuple[str, ...] = ()
    vertices: np.ndarray | None = None
    faces: np.ndarray | None = None
    sources: np.ndarray | None = None
