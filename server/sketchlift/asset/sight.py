"""What a drawing's camera sees of a mesh. Points and normals are (3, N) float32 on the canvas."""

from functools import cached_property

import cv2
import numpy as np

from ..geometry.frames import pixel_centres, to_pixels
from ..geometry.planes import blurred_within, closed, grown, shrunk
from ..geometry.triangles import NOTHING, depths
from ..geometry.vectors import unit
from ..sketch.artwork import Artwork
from ..sketch.others import Other
from ..wire.data import Mesh
from .coats import Coats, coats_of

GRAZING, FACING = 0.16, 0.4  # Cosines between which a picture fades in. Before that it would be drawn out in streaks.
SKIN = 0.05  # How far behind the nearest surface a point still counts as on it.
VIEW_SIZE = 192
_STEPS = (0.15, 0.11)  # Heights between which the side of a step comes to count as shown.
_WORK_SIZES = (256, 320)  # At which a small and a large picture are taken apart.


class View:
    """The mesh as a (3, 3) `camera` sees it."""

    def __init__(self, mesh: Mesh, camera: np.ndarray) -> None:
        self.camera = camera.astype(np.float32)
        self.front, self.exit = depths(mesh.vertices @ camera.T, mesh.faces, VIEW_SIZE)
        self.inside, self._soft = self.front > NOTHING, mesh.sharp is None

    @cached_property
    def smooth(self) -> np.ndarray:
        """The front, with no steps between its pixels and no drop at its edge."""
        return blurred_within(self.inside, 2.5, self.front)[0]

    @cached_property
    def facing(self) -> np.ndarray:
        """The cosine between the view and the surface at each pixel, taken broadly, and 0 along the silhouette."""
        slopes = np.gradient(self.smooth, 2 / VIEW_SIZE)
        return shrunk(self.inside, 7) / np.sqrt(1 + grown(slopes[0] ** 2 + slopes[1] ** 2, 3))

    def samples(self) -> tuple[np.ndarray, np.ndarray]:
        """Points and normals in the view's own frame, well away from any edge."""
        clear = shrunk(self.inside, 3) & (grown(self.front, 5) - shrunk(self.front, 3) < 3 * SKIN)
        at = rows, columns = tuple(2 * each for each in np.nonzero(clear[::2, ::2]))
        ticks, (up, right) = pixel_centres(VIEW_SIZE), np.gradient(self.smooth, 2 / VIEW_SIZE)
        normals = unit(np.column_stack([-right[at], -up[at], np.ones(len(rows))]))
        return np.stack([ticks[columns], ticks[rows], self.front[at]]), normals.T

    def coats(self, artwork: Artwork | Other, size: int) -> Coats:
        work = (_WORK_SIZES[size > 2 * _WORK_SIZES[0]],) * 2
        inside, turning = (
            cv2.resize(each.view(np.uint8) * 255, work) > 127 for each in (self.inside, self.facing < 0.5)
        )
        return coats_of(artwork, inside, turning, size)

    def shown(self, points: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points' (2, N) places in the view, and (N,) how well it shows each."""
        seen, facing = self.camera @ points, self.camera[2] @ normals
        at = cells(seen)
        # The sides of a soft groove or button are steep, but too low to make a streak.
        low = ramp(grown(self.front, 5) - shrunk(self.front, 5), *_STEPS).take(at) * (facing > -GRAZING) * self._soft
        behind = closed(self.front, 3).take(at) - seen[2]
        return seen[:2], np.maximum(ramp(facing, GRAZING, FACING), low) * ramp(np.abs(behind), 2 * SKIN, SKIN)


def cells(points: np.ndarray) -> np.ndarray:
    """(N,) flat indices into a depth map."""
    columns, rows = ((points[:2] + 1) * (VIEW_SIZE / 2)).astype(np.int32).clip(0, VIEW_SIZE - 1)
    return rows * VIEW_SIZE + columns


def ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return ((values - low) / (high - low)).clip(0, 1).astype(np.float32, copy=False)


def read(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(N, channels) values at (2, N) places. OpenCV takes them only in rows of a limited length."""
    count = places.shape[1]
    x, y = np.pad(to_pixels(places, len(picture)), ((0, 0), (0, 1024 - count % 1024))).reshape(2, -1, 1024)
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).reshape(x.size, -1)[:count]
