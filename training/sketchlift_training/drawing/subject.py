"""A shape made ready to be drawn many times."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from sketchlift.frames import SURROUND

from ..render import MISS, render
from ..shapes.shape import Shape, centred

# What these cameras cannot see counts as solid. None looks up, since many models are left open underneath; and none
# looks steeply down, since a drawing cannot tell how deep a cup is, and a guess at its inside comes out crumpled.
LOOKOUTS = np.ascontiguousarray(SURROUND[(SURROUND[:, 2, 1] > -0.1) & (SURROUND[:, 2, 1] < 0.6)])


@dataclass(frozen=True)
class Subject:
    """`vertices` fit the unit ball. `piece` numbers each face's connected piece; `heights` are from LOOKOUTS."""

    vertices: np.ndarray
    faces: np.ndarray
    parts: np.ndarray
    piece: np.ndarray
    heights: np.ndarray
    symmetric: bool
    simple: bool
    category: str | None


def prepare(shape: Shape) -> Subject:
    vertices, faces = centred(shape.vertices.astype(float)), shape.faces.astype(np.int32)
    vertices /= np.linalg.norm(vertices, axis=1).max()
    links = (faces[:, :2].ravel(), faces[:, 1:].ravel())
    graph = coo_matrix((np.ones(len(links[0]), bool), links), shape=(len(vertices),) * 2)
    piece = connected_components(graph, directed=False)[1][faces[:, 0]]
    heights = np.stack([render(vertices @ camera.T, faces, 72, layers=1).z[0] for camera in LOOKOUTS])
    front_and_top = np.stack([render(vertices @ camera.T, faces, 72, layers=1).z[0] for camera in SURROUND[:2]])
    matches = np.abs(front_and_top - front_and_top[:, :, ::-1]) < 0.05
    symmetric = matches[front_and_top > MISS].sum() > 0.88 * (front_and_top > MISS).sum()
    # Grown by a pixel, so that a ray which grazes the solid is not taken to run outside it.
    heights[:, 1:-1] = np.maximum(np.maximum(heights[:, :-2], heights[:, 2:]), heights[:, 1:-1])
    heights[..., 1:-1] = np.maximum(np.maximum(heights[..., :-2], heights[..., 2:]), heights[..., 1:-1])
    return Subject(
        vertices,
        faces,
        shape.parts,
        piece,
        heights + 0.01,
        bool(symmetric),
        shape.procedural or len(faces) < 300,
        shape.category,
    )


def reshaped(shape: Shape, rng: np.random.Generator) -> Shape:
    """Another shape of the same kind: stretched, tapered, bent and perhaps mirrored, but as symmetric as before."""
    v = centred(shape.vertices.astype(float))
    v /= np.abs(v).max()
    y = v[:, 1].copy()
    v[:, 1] += rng.normal(0, 0.1) * y**2
    v[:, ::2] *= np.exp(rng.normal(0, 0.06) * y[:, None] + rng.normal(0, 0.1))
    if shape.category in ("human", "quadruped", "creature", "plant", "food"):
        v[:, 2] += rng.normal(0, 0.05) * y**2
    v *= np.exp(rng.normal(0, 0.04, 3)) * [rng.choice([-1, 1]), 1, 1]
    return Shape(v, shape.faces, shape.parts, shape.category)
