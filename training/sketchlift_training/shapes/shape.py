"""A triangle soup with a category and part labels."""

from dataclasses import dataclass

import numpy as np

# The first six are the labels of a shape pack.
PARTS = (
    *("unlabelled", "head", "torso", "arm", "leg", "tail", "wing", "body", "engine", "wheel", "seat", "back"),
    *("top", "base", "stem", "shade", "handle", "spout", "barrel", "grip", "stock", "fin", "beak", "window", "ear"),
)


@dataclass(frozen=True)
class Shape:
    """`vertices` (V, 3) in the object frame, `faces` (F, 3) wound either way, `parts` (F,) indices into PARTS.

    `spines` are the (N, 3) centre lines of its thin rods, whose faces come last, from `first_rod_face` on.
    """

    vertices: np.ndarray
    faces: np.ndarray
    parts: np.ndarray
    category: str | None
    procedural: bool = False
    only_doodled: bool = False
    spines: tuple[np.ndarray, ...] = ()
    first_rod_face: int | None = None


def centred(vertices: np.ndarray) -> np.ndarray:
    """The vertices moved so that their bounding box is centred on the origin."""
    return vertices - (vertices.min(0) + vertices.max(0)) / 2
