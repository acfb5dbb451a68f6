"""What a mesh remembers of its making, so that the next one differs only where the drawing does."""

import base64

import bpy
import numpy as np

from ..link import memory
from ..reading.capture import Capture


def store(link: bpy.types.PropertyGroup, capture: Capture, content: bytes | None) -> None:
    link.memory, link.memory_frame = base64.b64encode(content or b"").decode(), _to_own(capture).ravel()


def recalled(mesh: bpy.types.Object | None, capture: Capture) -> bytes | None:
    """In the capture's sketch frame, whose origin moves with every stroke. If the page has turned, there is none."""
    if not (mesh and mesh.sketchlift.memory):
        return None
    change = np.linalg.inv(_to_own(capture)) @ np.reshape(mesh.sketchlift.memory_frame, (4, 4))
    if not np.allclose(change[:3, :3], np.eye(3), atol=2e-3):
        return None
    return memory.shifted(base64.b64decode(mesh.sketchlift.memory), change[:3, 3])


def _to_own(capture: Capture) -> np.ndarray:
    return np.linalg.inv(capture.base) @ capture.to_world
