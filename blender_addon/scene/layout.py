"""What a result's mesh holds, and under which names. They are stored in .blend files."""

from array import array
from collections.abc import Callable

import bpy
import numpy as np

from ..steps import Pause, Routine
from .links import find

COLOURS, UVS, PARTS, NORMALS = "Color", "UVMap", "part", "point_normal"
REST = ".point_rest"  # Where each point of a cloud was when it was given its normal.
SHARP = "sharp_edge"
MATERIAL = "Sketchlift Colors"  # Shared by the meshes that have colours and no texture.
TEXTURE, NORMAL_MAP = "Color", "Normal"

VERTICES_PER_STEP = 1500
_LARGE = 20_000  # Vertices.


def each_vertex(uid: int, summary: Callable[[bpy.types.bpy_prop_collection], float]) -> Routine[np.ndarray]:
    """A summary of each vertex's groups. Blender gives weights only one vertex at a time."""
    values = array("f")
    while len(values) < len(vertices := find(uid).data.vertices):
        some = range(len(values), min(len(values) + VERTICES_PER_STEP, len(vertices)))
        values.extend([summary(vertices[index].groups) for index in some])
        # A mesh that has been read to its end is often replaced next, in one step.
        yield Pause.BRACING if len(values) == len(vertices) > _LARGE else None
    return np.array(values)
