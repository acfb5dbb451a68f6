"""Reading Grease Pencil strokes. This is the one module that knows how Blender's versions differ."""

import bpy
import numpy as np

_BEZIER = 2
_BEZIER_STEPS = np.linspace(0, 1, 12, endpoint=False)[:, None, None]


def world_strokes(sketch: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> list[np.ndarray]:
    """(N, 3) world-space points of each stroke that shows at the current frame, with modifiers applied."""
    evaluated = sketch.evaluated_get(depsgraph)
    strokes = []
    for layer in evaluated.data.layers:
        frame = layer.current_frame()
        # 4.3 keeps hidden layers in evaluated data.
        if frame is None or _hidden(sketch.data.layers.get(layer.name)) or not len(frame.drawing.strokes):
            continue
        holder = layer.parent.matrix_world @ layer.matrix_parent_inverse if layer.parent else evaluated.matrix_world
        matrix = np.array(holder @ layer.matrix_local)
        strokes += [line @ matrix[:3, :3].T + matrix[:3, 3] for line in _polylines(frame.drawing)]
    return strokes


def _hidden(node: "bpy.types.GreasePencilLayer | None") -> bool:
    """A layer in a hidden group does not itself say that it is hidden."""
    return node is not None and (node.hide or _hidden(getattr(node, "parent_group", None)))


def _polylines(drawing: bpy.types.GreasePencilDrawing) -> list[np.ndarray]:
    offsets = np.empty(len(drawing.curve_offsets), np.int32)
    drawing.curve_offsets.foreach_get("value", offsets)
    count = len(offsets) - 1

    def attribute(name: str, shape: tuple[int, ...], dtype: type) -> np.ndarray:
        """Zeros for an attribute that was never written, and so does not exist."""
        values: np.ndarray = np.zeros(shape, dtype)
        if name in drawing.attributes:
            drawing.attributes[name].data.foreach_get("vector" if len(shape) == 2 else "value", values.ravel())
        return values

    points, left, right = (
        attribute(n, (offsets[-1], 3), np.float32) for n in ("position", "handle_left", "handle_right")
    )
    kinds, cyclic = attribute("curve_type", (count,), np.int32), attribute("cyclic", (count,), bool)
    lines = []
    for start, end, kind, closed in zip(offsets[:-1], offsets[1:], kinds, cyclic):
        index = np.r_[start:end, start] if closed else slice(start, end)
        lines.append(_bezier(points[index], left[index], right[index]) if kind == _BEZIER else points[index])
    return lines


def _bezier(points: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    t, s = _BEZIER_STEPS, 1 - _BEZIER_STEPS
    curve = s**3 * points[:-1] + 3 * s * s * t * right[:-1] + 3 * s * t * t * left[1:] + t**3 * points[1:]
    return np.concatenate([curve.transpose(1, 0, 2).reshape(-1, 3), points[-1:]])
