"""A mesh as the drawing's viewer sees it."""

from dataclasses import dataclass

import numpy as np

from ..geometry.frames import pixel_centres, similarity
from ..geometry.planes import sampled, signed_distance
from ..geometry.raster import cells_of
from ..geometry.triangles import NOTHING, depths
from ..wire.data import transformed
from ..wire.errors import InputError

_NEAREST = 0.05  # As a share of the distance to the drawing. What is nearer to the eye, or behind it, is held there.


@dataclass(frozen=True)
class View:
    """`matrix` (4, 4) takes the mesh's frame to a canvas, on which the viewer's rays all run along z."""

    matrix: np.ndarray

    @property
    def flips(self) -> bool:
        return bool(np.linalg.det(self.matrix) < 0)

    def seen(self, points: np.ndarray) -> np.ndarray:
        moved = points @ self.matrix[:, :3].T + self.matrix[:, 3]
        return moved[:, :3] / moved[:, 3:].clip(_NEAREST)

    def back(self, points: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A solid on the canvas, in the mesh's frame."""
        return transformed(points, np.linalg.inv(self.matrix)), faces[:, ::-1] if self.flips else faces

    def framing(self, drawn: np.ndarray, fill: float, vertices: np.ndarray) -> tuple["View", np.ndarray]:
        """The view in which (N, 2) `drawn` points span -`fill` to `fill`, and the (4, 4) way there from this canvas.

        Its z is 0 at the vertices nearest to them, and has the same scale there as x and y.
        """
        low, high = drawn.min(0), drawn.max(0)
        scale = 2 * fill / (high - low).max()
        zoom = similarity(scale * np.eye(3), -scale * np.append((low + high) / 2, 0))
        matrix = zoom @ self.matrix
        moved = vertices[:: len(vertices) // 3000 + 1] @ matrix[:, :3].T + matrix[:, 3]
        if not len(moved := moved[moved[:, 3] > 0]):
            raise InputError("The mesh is behind the viewer.")
        away = np.hypot(*(moved[:, :2] / moved[:, 3:]).T)
        depth, distance = moved[away <= away.min() + fill, 2:].mean(0)
        matrix[2] = (matrix[2] - depth / distance * matrix[3]) * distance
        return View(matrix / distance), zoom

    def mirrored(self, plane: np.ndarray) -> "View":
        """The view from the other side of a plane whose normal is of unit length."""
        return View(self.matrix @ (np.eye(4) - 2 * np.outer(np.append(plane[:3], 0), plane)))

    def depth_range(self, seen: np.ndarray) -> tuple[float, float]:
        """Two z, behind and before all the `seen` points, and short of the eye and the horizon."""
        low, high = seen[:, 2].min(), seen[:, 2].max()
        margin, (slope, level) = 0.02 * (high - low) + 1e-3, np.linalg.inv(self.matrix)[3, 2:]
        horizon = -level / slope if slope * level > 1e-12 else -np.inf
        return max(low - margin, (low + horizon) / 2), high + margin


class Sight:
    """Maps of the canvas: the mesh's `front`, the `back` of its first layer, and how far `inside` its outline."""

    def __init__(self, view: View, vertices: np.ndarray, faces: np.ndarray, size: int) -> None:
        self.seen, self.size = view.seen(vertices), size
        self.span = float(np.ptp(self.seen[:, :2], axis=0).max())
        self.faces = overlapping(self.seen[:, :2], faces[:, ::-1] if view.flips else faces, -1, 1)
        # The rasteriser marks a miss by a low depth, so all hits are lifted above it.
        lift = np.array([0, 0, self.seen[:, 2].min()])
        front, back = depths(self.seen - lift, self.faces, size)
        self.covered = (front > NOTHING) & (back > NOTHING)
        self.front, self.back = front + lift[2], back + lift[2]
        self.inside = signed_distance(self.covered) * (2 / size)

    def rear(self) -> np.ndarray:
        """The z at which each ray last leaves the mesh."""
        top = self.seen[:, 2].max()
        return top - np.maximum(*depths(self.seen * [1, 1, -1] + [0, 0, top], self.faces, self.size))

    def inside_at(self, points: np.ndarray) -> np.ndarray:
        return sampled(self.inside, points)

    def covers(self, points: np.ndarray) -> np.ndarray:
        return self.covered[cells_of(points, self.size)]

    def places(self, mask: np.ndarray) -> np.ndarray:
        """(N, 2) the middles of the pixels that are set."""
        return pixel_centres(self.size)[np.argwhere(mask)[:, ::-1]].astype(float)


def overlapping(points: np.ndarray, faces: np.ndarray, low: np.ndarray | float, high: np.ndarray | float) -> np.ndarray:
    """The faces whose boxes meet the one between two corners."""
    sides = np.hstack([points < low, points > high]) @ (1 << np.arange(2 * points.shape[1]))
    return faces[(sides[faces[:, 0]] & sides[faces[:, 1]] & sides[faces[:, 2]]) == 0]
