"""Which of a drawing's meshes is of which subject. Each subject keeps a slot, a number, for as long as it is drawn."""

from dataclasses import dataclass

import bpy
import numpy as np

from .links import made_for

_SAME_PLACE = 0.15  # Intersection over union.
_SAME_SIZE = 0.05


@dataclass(frozen=True)
class Slot:
    """`corners` (4, 3) frame the subject in its source's own space. `digest` changes with it and with the settings."""

    number: int
    corners: np.ndarray
    digest: str


def store(link: bpy.types.PropertyGroup, slot: Slot | None) -> None:
    link.slot, link.corners, link.digest = (
        (slot.number, slot.corners.ravel(), slot.digest) if slot else (0, [0] * 12, "")
    )


def filled(source: bpy.types.ID) -> dict[int, bpy.types.Object]:
    """The latest mesh in each slot."""
    meshes = [mesh for mesh in made_for(source, "MESH", None) if not mesh.sketchlift.layer]
    return {mesh.sketchlift.slot: mesh for mesh in reversed(meshes)}


def corners_of(box: np.ndarray, to_own: np.ndarray) -> np.ndarray:
    """(4, 3) for a (2, 2) box in the sketch frame."""
    (left, bottom), (right, top) = box
    return np.array([(x, y, 0, 1) for x in (left, right) for y in (bottom, top)]) @ to_own[:3].T


def box_of(corners: np.ndarray, to_own: np.ndarray) -> np.ndarray:
    """The way back."""
    points = np.insert(np.reshape(corners, (4, 3)), 3, 1, axis=1) @ np.linalg.inv(to_own)[:2].T
    return np.array([points.min(0), points.max(0)])


def overlap(one: np.ndarray, other: np.ndarray) -> float:
    """Intersection over union. Boxes are widened a little, since that of a level line has no area."""
    margin = 0.05 * np.ptp(one, axis=0).max() + 1e-12
    common = (np.minimum(one[1], other[1]) - np.maximum(one[0], other[0]) + margin).clip(0).prod()
    return float(common / (sum((np.ptp(each, axis=0) + margin).prod() for each in (one, other)) - common))


def numbers_for(boxes: list[np.ndarray], old: dict[int, np.ndarray]) -> list[int]:
    """The slot of each subject, given the boxes that the slots had. One that has moved is known by its size."""
    if len(boxes) == 1 and len(old) <= 1:
        return list(old) or [0]

    def likeness(box: np.ndarray, last: np.ndarray) -> float:
        size, last_size = np.ptp(box, axis=0), np.ptp(last, axis=0)
        if not last_size.any():  # Its mesh is from before there were slots, and goes to the largest.
            return 1e-3 * size.max() / max(np.ptp(each, axis=0).max() for each in boxes)
        same_size = np.abs(size - last_size).max() < _SAME_SIZE * size.max()
        return same_size * 0.5 + (share := overlap(box, last)) * (share > _SAME_PLACE)

    pairs = sorted(((likeness(box, old[slot]), k, slot) for k, box in enumerate(boxes) for slot in old), reverse=True)
    found: dict[int, int] = {}
    for score, subject, slot in pairs:
        if score and subject not in found and slot not in found.values():
            found[subject] = slot
    fresh = iter(range(max(old, default=-1) + 1, 1 << 30))
    return [found[k] if k in found else next(fresh) for k in range(len(boxes))]
