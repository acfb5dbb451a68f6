"""Smoothing takes the tips off a mesh and fills its notches. A gentle warp of the page puts its rim back."""

import cv2
import numpy as np

from ..geometry.frames import pixel_centres, to_pixels
from ..geometry.planes import blurred, blurred_within, grown, sampled
from ..geometry.raster import INK_SIZE, cells_of
from ..geometry.topology import touching
from ..geometry.triangles import covered
from ..geometry.vectors import face_crosses, summed, unit
from ..wire.data import Mesh

_SIZE, _FIELD = 2 * INK_SIZE, INK_SIZE // 2  # Of the raster that finds the rim, and of the one that holds the moves.
_FURTHEST = 2  # In voxels. A rim that is further from the outline has left it on purpose, as for a second drawing.
_ALONG = 11  # In points of the rim.
_STEPS, _BROAD = 0.004, (0.08, 0.18)  # On the canvas. A part counts as broad between these radii.
_NEAR, _INWARD = 0.6, 5  # In the field's pixels: how far a move is shared, and how far a part of it is.


def onto_outline(mesh: Mesh, outline: np.ndarray, voxel: float) -> Mesh:
    """`outline` is a signed distance on the canvas. All that is in line with a point moves with it."""
    rim = _rim_of(mesh, outline[cells_of(mesh.vertices, len(outline))] < (_FURTHEST + 1) * voxel)
    if not len(rim):
        return mesh
    inset, stout, *inward = sampled(np.stack([outline, grown(outline, 25), *np.gradient(outline)[::-1]]), rim)
    inset -= 1 / _SIZE  # A raster's rim lies half of its pixel inside.
    near = np.abs(inset) < _FURTHEST * voxel
    # Both lines have the steps of their pixels, which would streak a broad flank. A tip misses by more than those.
    broad = blurred_within(near[None], _ALONG, inset[None])[0][0]
    noise = np.interp(stout, _BROAD, (0, _STEPS))
    inset -= (inset - broad).clip(-noise, noise)
    moves = np.column_stack([-inset[:, None] * unit(np.column_stack(inward)), np.ones(len(rim))])
    row, column = cells_of(rim[near], _FIELD)
    marks = summed(row * _FIELD + column, moves[near], _FIELD**2).reshape(_FIELD, _FIELD, 3)
    *field, weight = np.moveaxis(blurred(marks, _NEAR) + 0.15 * blurred(marks, _INWARD), 2, 0)
    vertices = mesh.vertices.copy()
    vertices[:, :2] += sampled(np.stack(field) / (weight + 0.08), vertices).T
    return Mesh(vertices, mesh.faces)


def _rim_of(mesh: Mesh, wanted: np.ndarray) -> np.ndarray:
    """(N, 2) points around the silhouette of the faces that are turned to the viewer, and have a `wanted` vertex."""
    faces = touching(mesh.faces, wanted)
    faces = faces.compress(face_crosses(mesh.vertices, faces)[:, 2] > 0, 0)
    x, y = to_pixels(mesh.vertices.T[:2], _SIZE).take(faces.T, 1)
    shadow = np.zeros((_SIZE, _SIZE), np.uint8)
    _, row, column = covered(x, y, _SIZE)
    shadow.put(row * _SIZE + column, 1)
    contours = cv2.findContours(shadow, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    return pixel_centres(_SIZE)[np.concatenate([np.zeros((0, 1, 2), int), *contours])[:, 0]]
