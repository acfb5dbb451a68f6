"""Views on one grid, whose axes they look along."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.frames import pixel_centres, to_pixels
from ..geometry.planes import depth_in, sampled, spread
from ..geometry.volume import Volume
from ..views.network import MAP_SIZE
from .layers import Layer
from .sightings import View
from .voxels import slab_of

_SHORT = 0.8  # In voxels. A ray lacks solid if its deepest point falls short of its outline's depth by this much.


@dataclass(frozen=True)
class Field:
    """A view in voxels: the distance into its `solid`, `behind` what it shows, and into its `outline`.

    The outline and the `thickness` of what it shows have one cell along the view's `axis`.
    """

    solid: np.ndarray
    behind: np.ndarray
    outline: np.ndarray
    thickness: np.ndarray
    axis: int

    @classmethod
    def of(cls, view: View, ticks: list[np.ndarray]) -> "Field":
        x, y, z = _own_ticks(view, ticks)
        z, found = _on_grid(view, z[None, None] / np.float32(view.voxel)), []
        for layer in view.layers:
            slab = slab_of(layer, to_pixels(x, MAP_SIZE), to_pixels(y, MAP_SIZE), view.voxel)
            planes = slab.front, slab.back, slab.front_facing, slab.back_facing, slab.outline
            front, back, front_facing, back_facing, outline = (_on_grid(view, each[..., None]) for each in planes)
            behind = (front - z) * front_facing
            found.append((np.minimum(np.minimum(behind, (z - back) * back_facing), outline), behind, front - back))
        solid, behind, thickness = found[0]
        outline = outline_on(view, ticks) / np.float32(view.voxel)
        return cls(np.maximum(solid, found[-1][0]), behind, outline, thickness, view.axis)

    def lacking(self, values: np.ndarray) -> np.ndarray:
        """A bool for each of its rays: whether it should meet solid in the `values`, and does not."""
        short = values.max(self.axis, keepdims=True) < np.minimum(self.outline, 1) - _SHORT
        return np.ascontiguousarray((short & (self.outline > 0.3)).squeeze(self.axis))

    def along(self, rays: np.ndarray) -> np.ndarray:
        """Its solid on these rays and just around them."""
        return np.minimum(self.solid, np.expand_dims(2 - depth_in(~rays), self.axis))


def grid_for(views: list[View]) -> list[np.ndarray]:
    """The voxels' places along each axis: an even number, about the origin. The first view is the main one."""
    half, voxel = np.zeros(3), views[0].voxel
    for view in views:
        shown = view.layers[0].outline > -voxel
        across = np.abs(pixel_centres(MAP_SIZE)[np.argwhere(shown)[:, ::-1]]).max(0, initial=0)
        half = np.maximum(half, across @ np.abs(view.camera[:2]))
    for layer in views[0].layers if not half[2] else ():
        half[2] = np.abs([layer.front, layer.back])[:, layer.outline > -voxel].max(initial=half[2]) + 3 * voxel
    return [((np.arange(-n, n) + 0.5) * voxel).astype(np.float32) for n in np.ceil(half / voxel).astype(int) + 3]


def outline_on(view: View, ticks: list[np.ndarray]) -> np.ndarray:
    """In canvas units, with one cell along its axis."""
    places = np.stack(np.meshgrid(*_own_ticks(view, ticks)[:2], indexing="ij"), -1)
    return _on_grid(view, sampled(view.outline, places.reshape(-1, 2)).reshape(*places.shape[:2], 1))


def layer_seen(solid: Volume, view: View) -> Layer:
    """Where the view's rays first enter the solid, and first leave it."""
    ticks = [start + solid.voxel * np.arange(count) for start, count in zip(solid.origin, solid.values.shape)]
    x, y, z = _own_ticks(view, ticks)
    rays = solid.values.transpose(np.abs(view.camera).argmax(1))[..., :: -1 if z[1] > z[0] else 1]
    inside = rays > 0
    steps = np.dstack([inside.argmax(2), (inside[..., :-1] & ~inside[..., 1:]).argmax(2) + 1])
    before, after = (np.take_along_axis(rays, steps - back, 2) for back in (1, 0))
    crossings = steps - after / np.where(after == before, 1, after - before)
    depths = np.ascontiguousarray(np.moveaxis(z.max() - solid.voxel * crossings, 2, 0), np.float32)
    depths = spread(depths, np.ascontiguousarray(inside.any(2)))
    at_x, at_y = np.meshgrid(*(((pixel_centres(MAP_SIZE) - t[0]) / (t[1] - t[0])).astype(np.float32) for t in (x, y)))
    front, back = (cv2.remap(each, at_y, at_x, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for each in depths)
    return Layer(view.outline, front, back)


def _own_ticks(view: View, ticks: list[np.ndarray]) -> list[np.ndarray]:
    return [ticks[np.abs(row).argmax()] * np.float32(row.sum()) for row in view.camera]


def _on_grid(view: View, values: np.ndarray) -> np.ndarray:
    """Values that are indexed by its own ticks, indexed by the grid's."""
    return values.transpose(np.argsort(np.abs(view.camera).argmax(1)))
