"""Views of one thing made one solid. Lengths are in voxels.

The main and the back view vote on each voxel, most firmly on what they see. The other outlines carve. Whatever a
drawing shows and the result lacks is then put back.
"""

from functools import reduce
from itertools import pairwise

import numpy as np
import torch
import torch.nn.functional as F
from scipy import ndimage

from ..geometry.frames import pixel_centres
from ..geometry.planes import blurred, depth_in, grown, shrunk, spread
from ..geometry.volume import BAND, Volume
from ..wire.errors import InputError
from .fields import Field, grid_for, outline_on
from .sightings import View, are_pinned

_SKIN = 5  # A view is sure of this much behind the surface that it shows.
_GUESS = 0.25  # The weight of its vote on the rest.
_SLIVER = 1  # What lies no further than this from the solid is left to the line's width.
_ROOT = 3  # How far within the solid a missing part starts.
_REACH = 3  # How much further from the solid than need be a missing leg may lie.
_STOUT, _TAPER = 1.2, 1.8  # A missing part's thickness against its breadth: at least, and where its root is thicker.
# On the canvas.
_FAT = 0.004  # How much too thick the network makes things.
_BULK = 0.11  # A missing part that is broader is no leg or rail.
_SLACK, _MOST_ASTRAY = 0.1, 0.2  # The share of a drawing that may lie further than this from what the others allow.


def check_outlines(views: list[View]) -> None:
    """Some solid must have all these outlines, more or less."""
    outlines = [outline_on(view, 3 * [pixel_centres(40)]) for view in views]
    allowed = reduce(np.logical_and, map(_bridged, outlines))
    for view, own in zip(views, outlines):
        # Both its area and its rim count, since whether an open outline is filled is only the network's guess.
        beside, rim = ~allowed.any(view.axis, keepdims=True), (own > 0) & (own < _SLACK / 2)
        share = min((each & beside).sum() / (each.sum() + 10) for each in (own > 0, rim))
        if share > _MOST_ASTRAY:
            hint = " A back drawing has left and right swapped." * any(each.name == "back" for each in views)
            raise InputError(
                f"These drawings cannot be of one thing: {share:.0%} of the {view.name} drawing "
                f"lies where the others show nothing.{hint}"
            )


def _bridged(outline: np.ndarray) -> np.ndarray:
    """Where it allows solid. A gap right across a drawing may be only a line that was too faint."""
    allowed = outline > -_SLACK
    for axis in np.flatnonzero(np.array(outline.shape) > 1):
        slices = np.moveaxis(allowed, axis, 0)
        drawn = np.flatnonzero(slices.any((1, 2)))
        for start, stop in pairwise(drawn):
            slices[start + 1 : stop] = slices[start] | slices[stop]
    return allowed


def merged(views: list[View]) -> Volume:
    """The first view is the main one, and whatever it shows is kept, even where the others show nothing."""
    voxel, ticks = views[0].voxel, grid_for(views)
    main, *others = (Field.of(view, ticks) for view in views)
    across, hull = [field for field in others if field.axis != main.axis], main.outline
    for axis in {field.axis for field in across}:  # Where drawings from opposite sides differ, either may be right.
        hull = np.minimum(hull, reduce(np.maximum, [field.outline for field in across if field.axis == axis]))

    values = main.solid.clip(-BAND, BAND)
    for back in (field for field in others if field.axis == main.axis):
        own, other = ((2 - field.behind / _SKIN).clip(_GUESS, 1) for field in (main, back))
        other *= (back.outline + 1).clip(0, 1)
        values += (back.solid.clip(-BAND, BAND) - values) * other / (own + other)
    values = np.minimum(values - _FAT / voxel, hull)
    values = np.maximum(values, np.minimum(main.along(main.lacking(values)), hull))

    if are_pinned(views):
        bulk = int(_BULK / voxel) | 1
        for field in across:
            rays = _missed(values, field, _SLIVER)
            _grow(values, field, rays & grown(shrunk(rays, bulk), 2 * bulk - 1), hull)
        hidden = reduce(np.minimum, [each.behind + _SKIN for each in (main, *others) if each.axis == main.axis], hull)
        for field in across:
            values = _with_thin_parts(values, field, hidden)
    for field in across:
        _grow(values, field, _missed(values, field, _SLIVER * (1 + are_pinned(views))), hull)
    if across and (rays := grown(shrunk(main.lacking(values), 3), 3)).any():
        values = np.maximum(values, np.minimum(main.along(rays), main.outline))
    return Volume(np.ascontiguousarray(values.clip(-BAND, BAND)), np.array([t[0] for t in ticks]), voxel).sealed(-BAND)


def _missed(values: np.ndarray, field: Field, least: int) -> np.ndarray:
    """The rays that lack solid, where some lie further than `least` from any that have it."""
    rays, away = field.lacking(values), depth_in(np.ascontiguousarray(values.max(field.axis) <= 0))
    return rays & grown(rays & (away > least), 2 * least + 1)


def _with_thin_parts(values: np.ndarray, field: Field, room: np.ndarray) -> np.ndarray:
    """A leg or a rail that is missing lies where this view has it, if there is `room` there and solid is near."""
    if not ((rays := _missed(values, field, _SLIVER)).any() and values.max() > 0):
        return values
    away = np.where(room > 0, _distance_to(values), np.float32(999))
    near = np.minimum(away.min(field.axis, keepdims=True) + _REACH - away, room)
    return np.maximum(values, np.minimum(field.along(rays), near))


def _grow(values: np.ndarray, field: Field, rays: np.ndarray, hull: np.ndarray) -> None:
    """What these rays lack grows from the nearest that have solid: a nose from the face, and toes from both legs.

    It is as thick as its own view has it, and no thinner than it is broad: a pack, and not a fin.
    """
    grid, room = (np.moveaxis(each, field.axis, 2) for each in (values, np.broadcast_to(hull, values.shape)))
    outline, covered = field.outline.squeeze(field.axis), np.ascontiguousarray(grid.max(2) > 0)
    if not (rays.any() and covered.any()):
        return
    within, around = depth_in(covered), _ROOT + 1 - depth_in(~rays)
    roots, at = covered & (within >= np.minimum(_ROOT, grown(within, 5))), around > -1
    rows, columns = spread(np.indices(at.shape), roots)[:, at]
    sections, inward = grid[rows, columns] > 0, np.zeros(grid.shape, np.float32)
    inward[at] = _along_rows(sections) - _along_rows(~sections)
    inward = ndimage.gaussian_filter(inward, 1.5, axes=(0, 1))[at] / blurred(at, 1.5)[at][:, None]
    deepest = np.where(room[at] > 0, inward, -999).max(1)

    breadth = blurred(grown(np.minimum(depth_in(rays) + 1, outline), 13), 2)[at].clip(1)
    dome = np.sqrt(1 - (1 - (outline[at] / breadth).clip(0.1, 1)) ** 2)
    round_half = dome * deepest.clip(_STOUT * breadth, _TAPER * breadth)
    half = np.maximum(round_half, np.minimum(field.thickness.squeeze(field.axis)[at] / 2, deepest))
    added = np.minimum(np.minimum(inward + (half - deepest)[:, None], room[at]), around[at][:, None])
    grid[at] = np.maximum(grid[at], added)


def _along_rows(inside: np.ndarray) -> np.ndarray:
    """(N, L) the distance along each row to where it is not set."""
    index = np.arange(inside.shape[1], dtype=np.float32)
    before = np.maximum.accumulate(np.where(inside, -len(index), index), 1)
    after = np.minimum.accumulate(np.where(inside, 2 * len(index), index)[:, ::-1], 1)[:, ::-1]
    return (np.minimum(index - before, after - index) - 0.5).clip(0)


def _distance_to(values: np.ndarray) -> np.ndarray:
    """Roughly, from the solid. The grid's sides are even."""
    outside = F.max_pool3d(torch.from_numpy(np.ascontiguousarray(values))[None], 2)[0].numpy() <= 0
    distance = torch.from_numpy(2 * ndimage.distance_transform_edt(outside).astype(np.float32))
    return F.interpolate(distance[None, None], scale_factor=2, mode="trilinear")[0, 0].numpy()
