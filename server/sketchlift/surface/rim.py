"""Smoothing takes the tips off a mesh and fills its notches. A gentle warp of the page puts its rim back."""

import cv2
import numpy as np

from ..geometry.frames import to_pixels
from ..geometry.planes import blurred, sampled
from ..geometry.raster import INK_SIZE
from ..geometry.triangles import fragments
from ..geometry.vectors import unit
from ..wire.data import Mesh

_SIZE = 2 * INK_SIZE
_PIXEL = 2 / INK_SIZE
_FURTHEST = 1.5  # In voxels. A rim that is further from the outline has left it on purpose, as for a second drawing.
_ALONG, _INWARD = 2.0, 7.0  # In pixels: how far a move is shared along the rim, and with what lies within it.


def onto_outline(mesh: Mesh, outline: np.ndarray, voxel: float) -> Mesh:
    """`outline` is a signed distance on the canvas. All that is in line with a point moves with it."""
    rim = _rim_of(mesh, outline, voxel)
    inset = sampled(outline, rim) - _PIXEL / 4  # A raster's rim lies half of its pixel inside.
    rim, inset = rim[near := np.abs(inset) < _FURTHEST * voxel], inset[near]
    inward = unit(sampled(np.stack(np.gradient(outline)[::-1]), rim).T)
    marks = np.zeros((INK_SIZE, INK_SIZE, 3), np.float32)
    column, row = to_pixels(rim, INK_SIZE).round().astype(int).clip(0, INK_SIZE - 1).T
    np.add.at(marks, (row, column), np.column_stack([-inset[:, None] * inward, np.ones(len(rim))]))
    x, y, weight = sampled(np.moveaxis(blurred(marks, _ALONG) + 0.2 * blurred(marks, _INWARD), 2, 0), mesh.vertices)
    return Mesh(mesh.vertices + np.column_stack([x, y, 0 * x]) / (weight[:, None] + 0.02), mesh.faces)


def _rim_of(mesh: Mesh, outline: np.ndarray, voxel: float) -> np.ndarray:
    """(N, 2) points around its silhouette. Only the faces near the outline are drawn."""
    near = sampled(outline, mesh.vertices) < 2 * _FURTHEST * voxel
    x, y = to_pixels(mesh.vertices.T[:2], _SIZE).take(mesh.faces[np.logical_or.reduce(near[mesh.faces.T])].T, 1)
    shadow = np.zeros((_SIZE, _SIZE), np.uint8)
    shadow.ravel()[fragments(x, y, _SIZE).pixel] = 1
    contours = cv2.findContours(shadow, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    return (np.concatenate([np.zeros((0, 1, 2)), *contours])[:, 0] + 0.5) * (2 / _SIZE) - 1
