"""Blender's attributes as NumPy arrays, and (4, 4) matrices."""

import bpy
import numpy as np
import numpy.ma  # `np.unique` would otherwise import it in the middle of a turn.

# For each type of attribute: the field that holds it, its shape, and its dtype.
_LAYOUTS: dict[str, tuple[str, tuple[int, ...], type]] = {
    "BOOLEAN": ("value", (), bool),
    "INT8": ("value", (), np.int8),
    "INT": ("value", (), np.int32),
    "FLOAT": ("value", (), np.float32),
    "FLOAT2": ("vector", (2,), np.float32),
    "FLOAT_VECTOR": ("vector", (3,), np.float32),
    "FLOAT_COLOR": ("color", (4,), np.float32),
    "BYTE_COLOR": ("color", (4,), np.float32),
}

# Right, up and toward the viewer, as columns, for Blender's front view. It also turns y up into z up.
FRONT = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


def read(owner: bpy.types.bpy_struct, name: str) -> np.ndarray | None:
    """An attribute does not exist until it is written."""
    attribute = owner.attributes.get(name)
    if attribute is None or attribute.data_type not in _LAYOUTS:
        return None
    field, shape, dtype = _LAYOUTS[attribute.data_type]
    values: np.ndarray = np.empty((len(attribute.data), *shape), dtype)
    attribute.data.foreach_get(field, values.ravel())
    return values


def read_or(owner: bpy.types.bpy_struct, name: str, default: np.ndarray) -> np.ndarray:
    values = read(owner, name)
    return default if values is None else values


def write(owner: bpy.types.bpy_struct, name: str, kind: str, values: np.ndarray, domain: str = "POINT") -> None:
    field, _, dtype = _LAYOUTS[kind]
    attribute = owner.attributes.get(name) or owner.attributes.new(name, kind, domain)
    attribute.data.foreach_set(field, np.ascontiguousarray(values, dtype).ravel())


def placed(axes: np.ndarray, origin: np.ndarray) -> np.ndarray:
    return np.vstack([np.column_stack([axes, origin]), [0, 0, 0, 1]])


def shifted(offset: np.ndarray) -> np.ndarray:
    return placed(np.eye(3), offset)


def moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    # Not a matrix product, for which some builds of NumPy wake threads that then fight with the server's.
    return np.einsum("ij,jn->in", matrix[:3, :3], np.ascontiguousarray(points.T, float)).T + matrix[:3, 3]


def bounds(points: np.ndarray) -> np.ndarray:
    """(2, D) the lowest and the highest corner."""
    return np.array([(axis.min(), axis.max()) for axis in points.T]).T


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The indices from each start, so many of each, end to end."""
    return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())


def following(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For loops that lie end to end, the index of the next in each."""
    after = np.arange(1, counts.sum() + 1)
    after[starts + counts - 1] = starts
    return after
