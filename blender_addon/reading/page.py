"""The page that strokes in space were drawn on."""

from dataclasses import dataclass

import bpy
import numpy as np

from ..arrays import FRONT, moved, placed
from ..link import data, strokes
from .strokes import Ink

_FLAT = 0.05  # Strokes whose spread off their plane is below this share of their spread in it were drawn on it.


@dataclass(frozen=True)
class View:
    """The columns of `to_world` (4, 4) are the viewer's right, up, back and position."""

    to_world: np.ndarray
    perspective: bool

    @classmethod
    def of(cls, region: bpy.types.RegionView3D) -> "View":
        if region.view_perspective == "CAMERA":
            return cls(np.linalg.inv(np.array(region.view_matrix)), region.is_perspective)
        axes = np.array(region.view_rotation.to_matrix())
        eye = np.array(region.view_location) + region.view_distance * axes[:, 2]
        return cls(placed(axes, eye), region.view_perspective == "PERSP")


def remember_view(sketch: bpy.types.Object, view: View) -> None:
    """In the sketch's own space, so that the view moves with it."""
    if sketch.is_editable:
        sketch.sketchlift.viewer = (np.array(sketch.matrix_world.inverted_safe()) @ view.to_world).ravel()
        sketch.sketchlift.perspective = view.perspective


def remembered_view(sketch: bpy.types.Object) -> View | None:
    viewer = np.array(sketch.matrix_world) @ np.reshape(sketch.sketchlift.viewer, (4, 4))
    if not viewer.any():
        return None
    back = viewer[:3, 2] / np.linalg.norm(viewer[:3, 2])
    right = np.cross(viewer[:3, 1], back)
    right /= np.linalg.norm(right)
    return View(
        placed(np.column_stack([right, np.cross(back, right), back]), viewer[:3, 3]), sketch.sketchlift.perspective
    )


@dataclass(frozen=True)
class Page:
    """`axes` (3, 3) has right, up and back as columns. Strokes are seen from the `eye`, if there is one.

    Strokes that lie `in_space` have the perspective of that view. Flat ones have whatever the artist gave them.
    """

    axes: np.ndarray
    eye: np.ndarray | None = None
    in_space: bool = False

    def flattened(self, ink: Ink) -> tuple[data.Strokes, np.ndarray]:
        """The strokes on a page through their middle, and the (4, 4) matrix from their sketch frame to the world."""
        to_world = placed(self.axes, np.array([axis.mean() for axis in ink.points.T]))
        to_page = np.linalg.inv(to_world)
        points, seen_from = moved(ink.points, to_page), np.array([0, 0, np.inf]) if self.in_space else None
        if self.eye is not None and (eye := moved(self.eye[None], to_page)[0])[2] > points[:, 2].max():
            points, seen_from = eye + (points - eye) * (eye[2] / (eye[2] - points[:, 2:])), eye * [1, -1, 1]
        ramps = ink.ramps @ (to_world[:, [0, 1, 3]] * [1, -1, 1])
        paint = strokes.Paint(ink.radii, ink.lines, ink.fills, ramps, ink.gradients, ink.blends)
        meanings, surfaces = (each if each.any() else None for each in (ink.meanings, ink.surfaces))
        return data.Strokes(points[:, :2] * [1, -1], ink.counts, paint, meanings, surfaces, seen_from), to_world


def page_of(ink: Ink, turn: np.ndarray, view: View | None) -> Page:
    """Flat strokes keep their plane, and others are taken as the `view` shows them. `turn` is the sketch's rotation."""
    variances, directions = np.linalg.eigh(np.cov(ink.points[:: len(ink.points) // 5000 + 1].T, bias=True))
    if view and variances[1] > 1e-8 * variances[2] and variances[0] > _FLAT**2 * variances[1]:
        return Page(view.to_world[:3, :3], view.to_world[:3, 3] if view.perspective else None, in_space=True)
    own = turn @ FRONT
    seen = view.to_world[:3, :3] if view else own
    normal = directions[:, 0]
    if variances[1] <= 1e-8 * variances[2]:
        # One straight line lies in many planes: take the one that most nearly faces the viewer.
        facing = [axis - directions[:, 2] * (axis @ directions[:, 2]) for axis in seen.T[::-1]]
        normal = next(axis for axis in facing if np.linalg.norm(axis) > 0.5)
    normal = normal / np.linalg.norm(normal)
    if abs(normal @ seen[:, 2]) > 0.1:
        normal *= np.sign(normal @ seen[:, 2])
    else:
        normal *= np.sign(normal @ own @ [0.3, 0.6, 1]) or 1
    # Its last digits change with any stroke, and Live would take every layer to have been redrawn.
    normal = normal.round(6) + 0.0
    normal /= np.linalg.norm(normal)
    # Seen squarely, up is up on the screen. Otherwise it is the object's own, or away from its front if it lies flat.
    ups = [seen[:, 1]] if normal @ seen[:, 2] > 0.97 else [own[:, 1], -own[:, 2]]
    right = next(right for up in ups if np.linalg.norm(right := np.cross(up, normal)) > 0.3)
    right /= np.linalg.norm(right)
    return Page(np.column_stack([right, np.cross(normal, right), normal]))
