"""A form again, somewhere else."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .forms import Form
from .profile import FINEST


@dataclass(frozen=True, eq=False)
class Copy(Form):
    """The `original` under `linear @ point + offset`. It is made after fitting, so it has no numbers of its own."""

    original: Form
    linear: np.ndarray
    offset: np.ndarray

    @property
    def values(self) -> np.ndarray:
        return np.zeros(0)

    @property
    def measures(self) -> np.ndarray:
        return np.zeros(0, int)

    def shaped(self, values: np.ndarray) -> Self:
        return self

    def moved(self, offset: np.ndarray) -> Self:
        return replace(self, offset=self.offset + offset)

    def vertices(self, values: np.ndarray, segments: int) -> np.ndarray:
        vertices = self.original.vertices(self.original.values, segments) @ self.linear.T + self.offset
        return np.broadcast_to(vertices, (*values.shape[:-1], *vertices.shape))

    def faces(self, segments: int) -> tuple[np.ndarray, np.ndarray]:
        faces, polygons = self.original.faces(segments)
        return faces if np.linalg.det(self.linear) > 0 else faces[:, ::-1], polygons

    def mirrored(self, axis: int) -> Self:
        signs = np.where(np.arange(3) == axis, -1, 1)
        return replace(self, linear=self.linear * signs[:, None], offset=self.offset * signs)

    def is_sound(self, segments: int = FINEST) -> bool:
        return self.original.is_sound(segments)


def copy_of(form: Form, linear: np.ndarray, centre: np.ndarray) -> Copy:
    """Turned or reflected about a point."""
    return Copy(form, linear, centre - linear @ centre, cut=form.cut)
