"""What the artist drew, and where it lies in the world."""

from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from .link import data, errors
from .strokes import world_strokes

# Right, up and toward the viewer, as columns, for Blender's front view.
_FRONT = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
_FLAT = 0.05  # Strokes whose spread off their plane is below this share of their spread in it were drawn on it.
_LOOSE_IMAGE_SIZE = 2.0
_MOST_PIXELS_ACROSS = 3072


@dataclass(frozen=True)
class Capture:
    """`to_world` (4, 4) places the drawing's sketch frame. It holds no Blender data, which may go at any moment."""

    name: str
    drawing: data.Drawing
    to_world: np.ndarray


def capture(context: bpy.types.Context) -> Capture:
    settings, active = context.scene.sketchlift, context.view_layer.objects.active
    depsgraph = context.evaluated_depsgraph_get()
    if settings.source == "IMAGE":
        return _loose_image(settings.image, np.array(context.scene.cursor.location))
    if active and active.type == "GREASEPENCIL":
        return _grease_pencil(active, depsgraph, _view_axes(context))
    if active and active.type == "EMPTY" and active.empty_display_type == "IMAGE" and active.data:
        return _reference_image(active)
    raise errors.InputError("Select a Grease Pencil object or a reference image first.")


def _view_axes(context: bpy.types.Context) -> np.ndarray | None:
    space = context.space_data
    return np.array(space.region_3d.view_rotation.to_matrix()) if space and space.type == "VIEW_3D" else None


def _grease_pencil(sketch: bpy.types.Object, depsgraph: bpy.types.Depsgraph, view: np.ndarray | None) -> Capture:
    strokes = world_strokes(sketch, depsgraph)
    if not strokes:
        raise errors.InputError(f"{sketch.name} is empty: it has no visible strokes on this frame.")
    points = np.concatenate(strokes)
    if not np.isfinite(points).all():
        raise errors.InputError(f"{sketch.name} has points that are not finite numbers.")
    centre = points.mean(0)
    axes = _page_axes(points - centre, np.array(sketch.matrix_world.to_quaternion().to_matrix()) @ _FRONT, view)
    flat = (points - centre) @ axes[:, :2] * [1, -1]
    return Capture(sketch.name, data.Strokes(flat, np.array([len(s) for s in strokes])), _placed(axes, centre))


def _page_axes(points: np.ndarray, own: np.ndarray, view: np.ndarray | None) -> np.ndarray:
    """Right, up and toward the viewer, as columns. Flat strokes keep their plane, so orbiting does no harm."""
    variances, directions = np.linalg.eigh(points.T @ points)
    seen = own if view is None else view
    if variances[1] <= 1e-8 * variances[2]:
        # One straight line lies in many planes: take the one that most nearly faces the viewer.
        facing = [axis - directions[:, 2] * (axis @ directions[:, 2]) for axis in seen.T[::-1]]
        normal = next(axis for axis in facing if np.linalg.norm(axis) > 0.5)
    elif view is not None and variances[0] > _FLAT**2 * variances[1]:
        return view
    else:
        normal = directions[:, 0]
    normal = normal / np.linalg.norm(normal)
    if abs(normal @ seen[:, 2]) > 0.1:
        normal *= np.sign(normal @ seen[:, 2])
    else:
        normal *= np.sign(normal @ own @ [0.3, 0.6, 1]) or 1
    # Seen squarely, up is up on the screen. Otherwise it is the object's own, or away from its front if it lies flat.
    ups = [seen[:, 1]] if normal @ seen[:, 2] > 0.97 else [own[:, 1], -own[:, 2]]
    right = next(right for up in ups if np.linalg.norm(right := np.cross(up, normal)) > 0.3)
    right /= np.linalg.norm(right)
    return np.column_stack([right, np.cross(normal, right), normal])


def _reference_image(empty: bpy.types.Object) -> Capture:
    pixels = _pixels(empty.data)
    extent = np.array(empty.data.size) / max(empty.data.size)
    middle = (np.array(empty.empty_image_offset) + 0.5) * extent
    matrix = np.array(empty.matrix_world @ Matrix.Scale(empty.empty_display_size, 4) @ Matrix.Translation((*middle, 0)))
    # A flat image's scale in depth is arbitrary, so the mesh takes the mean of the other two.
    normal = np.cross(matrix[:3, 0], matrix[:3, 1])
    if not normal.any():
        raise errors.InputError(f"{empty.name} is scaled to nothing.")
    matrix[:3, 2] = normal / np.linalg.norm(normal) ** 0.5 * (np.sign(normal @ matrix[:3, 2]) or 1)
    return Capture(empty.name, pixels, matrix)


def _loose_image(image: bpy.types.Image | None, cursor: np.ndarray) -> Capture:
    if image is None:
        raise errors.InputError("Choose an image first.")
    return Capture(Path(image.name).stem, _photo(image) or _pixels(image), _placed(_FRONT * _LOOSE_IMAGE_SIZE, cursor))


def _photo(image: bpy.types.Image) -> bytes | None:
    """An unchanged JPEG as it is stored, since Blender's pixels ignore which way up the camera was held."""
    if image.source != "FILE" or image.is_dirty or not all(image.size) or image.file_format != "JPEG":
        return None
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    return image.packed_file.data if image.packed_file else path.read_bytes() if path.is_file() else None


def _pixels(image: bpy.types.Image) -> np.ndarray:
    width, height = image.size
    if not width or not height:
        raise errors.InputError(f"The image {image.name} cannot be read: its file is missing or damaged.")
    values = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    step = -(-max(width, height) // _MOST_PIXELS_ACROSS)
    if step > 1:
        cropped = values[: height // step * step, : width // step * step]
        values = sum(cropped[y::step, x::step] for y in range(step) for x in range(step)) / step**2
    values = np.nan_to_num(values, copy=False).clip(0, 1, out=values)
    if image.is_float:
        values[..., :3] **= 1 / 2.2
    pixels = (values[::-1] * 255 + 0.5).astype(np.uint8)
    return pixels[..., 0] if image.channels < 3 else pixels


def _placed(axes: np.ndarray, origin: np.ndarray) -> np.ndarray:
    return np.vstack([np.column_stack([axes, origin]), [0, 0, 0, 1]])
