"""What a client sends to be rigged or posed."""

import numpy as np

from ...geometry.topology import opposite
from ...wire.errors import InputError
from ...wire.skeleton import MOST_BONES, Figure, Skeleton

_FURTHEST = 1e12
_MOST_FACES, _MOST_WEIGHTS = 500_000, 12_000_000  # The second is of vertices times bones.


def check_figure(figure: Figure, skeleton: Skeleton | None) -> None:
    vertices, faces, parts = figure.vertices, figure.faces, figure.vertex_parts
    if not (_has(vertices, "f", -1, 3) and _has(faces, "iu", -1, 3) and _has(parts, "iu", len(vertices))):
        raise InputError("A mesh to rig needs finite vertices (V, 3), faces (F, 3) and a part for each vertex.")
    if not 4 <= len(faces) <= _MOST_FACES or faces.min() < 0 or faces.max() >= len(vertices):
        raise InputError(f"A mesh to rig needs from 4 to {_MOST_FACES:,} faces, which use its own vertices.")
    if parts.min() < -1 or parts.max() >= len(figure.part_names):
        raise InputError("Each vertex's part must be one of those that are named, or -1.")
    if not np.ptp(vertices, axis=0).all() or (opposite(faces) == np.arange(faces.size)).any():
        raise InputError("Only a closed mesh has an inside for bones, so fill its holes first.")
    if skeleton and len(skeleton.names) * len(vertices) > _MOST_WEIGHTS:
        raise InputError(f"{len(skeleton.names)} bones are too many for so dense a mesh, so give it fewer faces.")


def check_skeleton(skeleton: Skeleton) -> None:
    count = len(skeleton.names)
    if not 0 < count <= MOST_BONES:
        raise InputError(f"A skeleton needs from 1 to {MOST_BONES} bones.")
    places = all(_has(each, "f", count, 3) for each in (skeleton.heads, skeleton.tails, skeleton.bends))
    if not (places and _has(skeleton.parents, "i", count)):
        raise InputError("Each bone needs a parent, and a finite head, tail and way to bend.")
    if not ((skeleton.parents >= -1) & (skeleton.parents < np.arange(count))).all():
        raise InputError("Each bone must come after its parent.")
    if not np.cross(skeleton.tails - skeleton.heads, skeleton.bends).any(1).all():
        raise InputError("Each bone needs a length, and a way to bend that is not along it.")


def _has(array: object, kinds: str, *shape: int) -> bool:
    """A size of -1 stands for any."""
    if not isinstance(array, np.ndarray) or array.dtype.kind not in kinds or array.ndim != len(shape):
        return False
    return all(size in (-1, own) for size, own in zip(shape, array.shape)) and bool((np.abs(array) < _FURTHEST).all())
