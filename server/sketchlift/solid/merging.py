"""Views of one thing made one solid.

Each votes on every voxel, most firmly on what it can see. Each outline then carves. What a drawing shows and the
result lacks is put back from that drawing's own view.
"""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from scipy import ndimage

from ..geometry.frames import pixel_centres, to_pixels
from ..geometry.planes import depth_in, grown, sampled, shrunk, spread
from ..geometry.volume import BAND, Volume
from ..views.network import MAP_SIZE
from ..wire.errors import InputError
from .layers import Layer
from .sightings import View
from .voxels import slab_of

# In voxels.
_SKIN = 3  # A view is sure of this much behind the surface that it shows.
_SHORT = 0.8  # A ray lacks solid if its deepest point falls short of its outline's depth by this much.
_REACH = 3  # What is put back lies no further than this beyond the nearest place that the ray has.
_FAT = 0.004  # On the canvas: how much too thick the network makes things.
_GUESS = 0.25  # The weight of a vote on what the view does not show.
_ALIKE = (0.7, 0.9)  # The overlap with the main view, between which one from the side or the top gains its vote.
_SIDE_VOTE = 0.5
_SLACK, _MOST_ASTRAY = 0.1, 0.15  # The share of a drawing that may lie further than this from what the others allow.


@dataclass(frozen=True)
class _Field:
    """A view on the grid, in voxels: the distance into its `solid`, `behind` what it shows, and into its `outline`.

    The outline has one cell along the view's `axis`.
    """

    solid: np.ndarray
    behind: np.ndarray
    outline: np.ndarray
    axis: int

    def lacking(self, values: np.ndarray) -> np.ndarray:
        """A bool for each of its rays: whether it should meet solid in the `values`, and does not."""
        short = values.max(self.axis, keepdims=True) < np.minimum(self.outline, 1) - _SHORT
        return np.ascontiguousarray((short & (self.outline > 0.3)).squeeze(self.axis))

    def along(self, rays: np.ndarray) -> np.ndarray:
        """Its solid along these rays and just around them."""
        return np.minimum(self.solid, np.expand_dims(2 - depth_in(~rays), self.axis))


def check_outlines(views: list[View]) -> None:
    """Some solid must have all these outlines, more or less. The first is the main one."""
    ticks = 3 * [pixel_centres(40)]
    outlines = [_on_grid(view, _outline_at(view, ticks)[..., None]) for view in views]
    for view, own in zip(views, outlines):
        allowed = np.ones((40, 40, 40), bool)
        for outline in outlines:
            allowed &= outline > -_SLACK
        astray = (own > 0) & ~allowed.any(view.axis, keepdims=True)
        if astray.sum() > max(_MOST_ASTRAY * (own > 0).sum(), 4):
            mirror = " A back drawing has left and right swapped." * any(each.name == "back" for each in views)
            raise InputError(
                f"These drawings cannot be of one thing: {astray.sum() / (own > 0).sum():.0%} of the {view.name} "
                f"drawing lies where the others show nothing.{mirror}"
            )


def merged(views: list[View]) -> Volume:
    """The first view is the main one, and whatever it shows is kept, even where the others show nothing."""
    voxel, ticks = views[0].voxel, _grid(views)
    main, *others = fields = [_field(view, ticks) for view in views]
    across = [field for field in others if field.axis != main.axis]
    hull = main.outline
    for axis in {field.axis for field in across}:  # Where two drawings from opposite sides differ, either may be right.
        hull = np.minimum(hull, np.maximum.reduce([field.outline for field in across if field.axis == axis]))

    votes, weights = np.zeros((2, *main.solid.shape), np.float32)
    for field in fields:
        if trust := _trust(field, main, hull):
            weight = (2 - field.behind / _SKIN).clip(_GUESS, 1)
            if field is not main:
                weight *= trust * (field.outline + 1).clip(0, 1)
            votes += weight * field.solid.clip(-BAND, BAND)
            weights += weight
    values = np.minimum(votes / weights - _FAT / voxel, hull)

    values = np.maximum(values, np.minimum(main.along(main.lacking(values)), hull))
    for field in across:
        if (rays := field.lacking(values)).any() and values.max() > 0:
            away = np.where(hull > 0, _distance_to(values), np.float32(999))
            near = np.minimum(away.min(field.axis, keepdims=True) + _REACH - away, hull)
            values = np.maximum(values, np.minimum(field.along(rays), near))
    if across and (rays := grown(shrunk(main.lacking(values), 3), 3)).any():
        values = np.maximum(values, np.minimum(main.along(rays), main.outline))
    return Volume(np.ascontiguousarray(values.clip(-BAND, BAND)), np.array([t[0] for t in ticks]), voxel).sealed(-BAND)


def _trust(field: _Field, main: _Field, hull: np.ndarray) -> float:
    """Seen from the side or the top, a thing is often tilted as the network has never seen it, and misread."""
    if field.axis == main.axis:
        return 1
    a, b = ((each.solid[::2, ::2, ::2] > 0) & (hull[::2, ::2, ::2] > 0) for each in (field, main))
    return float(np.interp((a & b).sum() / max((a | b).sum(), 1), _ALIKE, (0, _SIDE_VOTE)))


def _grid(views: list[View]) -> list[np.ndarray]:
    """The voxels' places along each axis."""
    half, voxel = np.zeros(3), views[0].voxel
    for view in views:
        shown = view.layers[0].outline > -voxel
        across = np.abs(pixel_centres(MAP_SIZE)[np.argwhere(shown)[:, ::-1]]).max(0, initial=0)
        half = np.maximum(half, across @ np.abs(view.camera[:2]))
    for layer in views[0].layers if not half[2] else ():
        half[2] = np.abs([layer.front, layer.back])[:, layer.outline > -voxel].max(initial=half[2]) + 3 * voxel
    return [((np.arange(-n, n) + 0.5) * voxel).astype(np.float32) for n in np.ceil(half / voxel).astype(int) + 3]


def _own_ticks(view: View, ticks: list[np.ndarray]) -> list[np.ndarray]:
    return [ticks[np.abs(row).argmax()] * np.float32(row.sum()) for row in view.camera]


def _on_grid(view: View, values: np.ndarray) -> np.ndarray:
    """Values that are indexed by its `_own_ticks`, indexed by the grid's."""
    return values.transpose(np.argsort(np.abs(view.camera).argmax(1)))


def _outline_at(view: View, ticks: list[np.ndarray]) -> np.ndarray:
    places = np.stack(np.meshgrid(*_own_ticks(view, ticks)[:2], indexing="ij"), -1)
    return sampled(view.outline, places.reshape(-1, 2)).reshape(places.shape[:2])


def _field(view: View, ticks: list[np.ndarray]) -> _Field:
    x, y, z = _own_ticks(view, ticks)
    z, solids, behinds = z / np.float32(view.voxel), [], []

    def spread_out(plane: np.ndarray) -> np.ndarray:
        return _on_grid(view, plane[..., None])

    z = _on_grid(view, z[None, None])
    for layer in view.layers:
        slab = slab_of(layer, to_pixels(x, MAP_SIZE), to_pixels(y, MAP_SIZE), view.voxel)
        behinds.append((spread_out(slab.front) - z) * spread_out(slab.front_facing))
        before = (z - spread_out(slab.back)) * spread_out(slab.back_facing)
        solids.append(np.minimum(np.minimum(behinds[-1], before), spread_out(slab.outline)))
    outline = spread_out(_outline_at(view, ticks) / np.float32(view.voxel))
    return _Field(np.maximum(solids[0], solids[-1]), behinds[0], outline, view.axis)


def _distance_to(values: np.ndarray) -> np.ndarray:
    """Roughly, in voxels, from the solid. The grid's sides are even."""
    inside = values > 0
    for axis in range(3):
        inside = np.logical_or(*(inside.take(range(start, inside.shape[axis], 2), axis) for start in (0, 1)))
    distance = 2 * ndimage.distance_transform_edt(~inside).astype(np.float32)
    return F.interpolate(torch.from_numpy(distance)[None, None], scale_factor=2, mode="trilinear")[0, 0].numpy()


def layer_seen(solid: Volume, view: View) -> Layer:
    """Where the view's rays first enter the solid, and first leave it."""
    ticks = [start + solid.voxel * np.arange(count) for start, count in zip(solid.origin, solid.values.shape)]
    x, y, z = _own_ticks(view, ticks)
    nearest_first = slice(None, None, -1 if z[1] > z[0] else 1)
    rays = solid.values.transpose(np.abs(view.camera).argmax(1))[..., nearest_first]
    inside = rays > 0
    steps = [inside.argmax(2), (inside[..., :-1] & ~inside[..., 1:]).argmax(2) + 1]
    before, after = (np.take_along_axis(rays, np.dstack(steps) - back, 2) for back in (1, 0))
    crossings = np.dstack(steps) - after / np.where(after == before, 1, after - before)
    depths = np.ascontiguousarray(np.moveaxis(z.max() - solid.voxel * crossings, 2, 0), np.float32)
    depths = spread(depths, np.ascontiguousarray(inside.any(2)))
    at_x, at_y = np.meshgrid(*(((pixel_centres(MAP_SIZE) - t[0]) / (t[1] - t[0])).astype(np.float32) for t in (x, y)))
    front, back = (cv2.remap(each, at_y, at_x, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for each in depths)
    return Layer(view.outline, front, back)
