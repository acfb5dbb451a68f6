"""A skeleton as glTF's nodes."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ..wire.skeleton import Skeleton


def joint_nodes(skeleton: Skeleton, first: int) -> list[dict[str, Any]]:
    """A node for each bone, numbered from `first`, and then one that holds them all."""
    frames, parents = skeleton.frames, skeleton.parents
    local = np.linalg.inv(np.vstack([frames, np.eye(4)[None]])[parents]) @ frames
    turns = Rotation.from_matrix(local[:, :3, :3]).as_quat()
    nodes: list[dict[str, Any]] = [
        {"name": name, "translation": place.tolist(), "rotation": turn.tolist()}
        for name, place, turn in zip(skeleton.names, local[:, :3, 3], turns)
    ]
    nodes.append({"name": "Armature"})
    for bone, parent in enumerate(parents):
        nodes[parent].setdefault("children", []).append(first + bone)
    return nodes
