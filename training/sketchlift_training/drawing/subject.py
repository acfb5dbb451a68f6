"""A shape made ready to be drawn many times."""

from dataclasses import dataclass

import numpy as np

from sketchlift.geometry.frames import SURROUND
from sketchlift.geometry.topology import pieces_of

from ..render import MISS, render
from ..shapes.shape import Shape, centred

# What these cameras cannot see counts as solid. None looks up, since many models are left open underneath. They are
# in order of height, and the first LEVEL of them look down on nothing.
_BY_HEIGHT = SURROUND[np.argsort(SURROUND[:, 2, 1].round(3), kind="stable")]
LOOKOUTS = np.ascontiguousarray(_BY_HEIGHT[_BY_HEIGHT[:, 2, 1] > -0.1])
LEVEL = int((LOOKOUTS[:, 2, 1] < 0.1).sum())


@dataclass(frozen=True)
class Subject:
    """`vertices` fit the unit ball, and end with the points of the shape's spines, of which each has `spine_counts`.

    `piece` numbers each face's connected piece, and `heights` are from LOOKOUTS.
    """

    shape: Shape
    vertices: np.ndarray
    faces: np.ndarray
    spine_counts: np.ndarray
    piece: np.ndarray
    heights: np.ndarray
    symmetric: bool

    @property
    def category(self) -> str | None:
        return self.shape.category

    @property
    def simple(self) -> bool:
        return self.shape.procedural or len(self.faces) < 300


def prepare(shape: Shape) -> Subject:
    vertices, faces = (
        centred(np.concatenate([shape.vertices, *shape.spines], dtype=float)),
        shape.faces.astype(np.int32),
    )
    vertices /= np.linalg.norm(vertices, axis=1).max()
    piece = pieces_of(faces, len(vertices))[faces[:, 0]]
    heights = np.stack([render(vertices @ camera.T, faces, 72, layers=1).z[0] for camera in LOOKOUTS])
    front_and_top = heights[[0, -1]]
    matches = np.abs(front_and_top - front_and_top[:, :, ::-1]) < 0.05
    symmetric = matches[front_and_top > MISS].sum() > 0.88 * (front_and_top > MISS).sum()
    # Grown by a pixel, so that a ray which grazes the solid is not taken to run outside it.
    heights[:, 1:-1] = np.maximum(np.maximum(heights[:, :-2], heights[:, 2:]), heights[:, 1:-1])
    heights[..., 1:-1] = np.maximum(np.maximum(heights[..., :-2], heights[..., 2:]), heights[..., 1:-1])
    counts = np.array([len(spine) for spine in shape.spines], int)
    return Subject(shape, vertices, faces, counts, piece, heights + 0.01, bool(symmetric))
