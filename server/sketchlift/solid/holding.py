"""Redrawing one part changes that part alone.

The network reads a drawing as a whole, so a new arm would move everything. Where the template's units are drawn as
they were, the last solid is kept. The others are read anew, and moved in depth to meet it.
"""

import zlib
from dataclasses import replace

import numpy as np

from ..geometry.frames import pixel_centres
from ..geometry.planes import blurred, blurred_within, depth_in, grown, labelled, resized, sampled, shrunk
from ..geometry.raster import INK_SIZE, cells_of, mark
from ..geometry.volume import BAND, Volume
from ..parts.areas import AREA_SIZE, unit_areas
from ..parts.template import Template
from ..sketch.normalise import Sketch
from ..views.network import MAP_SIZE
from ..wire.data import Options, Strokes
from ..wire.memory import Memory
from ..wire.vocabulary import CATEGORIES
from .fields import layer_seen
from .first_pass import FirstPass, tilted
from .joining import joined
from .sightings import View

# In pixels of the ink.
_SAME, _SPECK = 2.5, 6  # How far a line may lie from where it was; and how much ink is no change.
_AROUND, _SEAM = 5, 8  # How far a change reaches past its lines; and the width over which new gives way to old.
_REDRAWN = 0.4  # A unit with more than this share of new ink is read anew as a whole.
_MOST_AREA, _MOST_INK = 0.45, 0.9  # With more changed at once, or since the last whole reading, all is read anew.
_FINER = 1.3  # Voxels of two qualities differ by more than this factor, and those of one by less.
_PIXELS = np.stack(np.meshgrid(*2 * [pixel_centres(INK_SIZE)]), -1)


def held(
    first: FirstPass, template: Template, sketch: Sketch, options: Options, previous: bytes | None
) -> tuple[FirstPass, bytes]:
    """With the memory to give as `previous` next time. A preview leaves a finer result's memory as it is."""
    last, key = Memory.unpacked(previous) if previous else None, _key(sketch, options)
    redrawn = 0
    if last and last.key == key and last.voxel < _FINER * first.solid.voxel and options.symmetry != "on":
        first, redrawn = _held(first, template, sketch, last)
    if previous and last and options.quality == "preview" and _FINER * last.voxel < first.solid.voxel:
        return first, previous
    frame, solid = sketch.to_sketch_frame, first.solid
    places = frame[:3, 3], frame[0, 0], solid.origin, solid.voxel, first.camera
    return first, Memory(*places, key, redrawn, first.category, sketch.ink, solid.values).packed()


def _key(sketch: Sketch, options: Options) -> int:
    hints = options.category, options.view, options.symmetry, bool(options.flip_depth), float(options.thickness)
    key = zlib.crc32(repr((hints, options.variants)).encode())
    for source in (other.artwork.source for other in sketch.others):
        key = zlib.crc32(source.points.tobytes() if isinstance(source, Strokes) else source.tobytes(), key)
    return key


def _held(first: FirstPass, template: Template, sketch: Sketch, last: Memory) -> tuple[FirstPass, int]:
    """With how much has been redrawn, which is 0 if nothing was held."""
    frame = sketch.to_sketch_frame
    scale, shift = last.scale / frame[0, 0], (last.centre - frame[:3, 3]) / frame[0, 0]
    if not (0.5 < scale < 2 and np.abs(shift).max() < 1 and last.ink.shape == sketch.ink.shape):
        return first, 0
    spots = _PIXELS[last.ink] * scale + shift[:2]
    come, gone = sketch.ink & (depth_in(~mark(spots)) > _SAME), spots[sampled(depth_in(~sketch.ink), spots) > _SAME]
    redrawn = last.redrawn + int(come.sum()) + len(gone)
    # A drawing that has only been added to is still being made, and a first stroke says little of what it will be.
    if (len(gone) < _SPECK and not last.redrawn) or redrawn > _MOST_INK * sketch.ink.sum():
        return first, 0

    old = Volume(last.values, last.origin * scale + shift, last.voxel * scale)
    shadow = Volume(old.values.max(2, keepdims=True).repeat(2, 2), old.origin, old.voxel)
    was, now = shadow.at(np.pad(_PIXELS, ((0, 0), (0, 0), (0, 1)))) > 0, resized(first.visible.outline, INK_SIZE) > 0
    changed = _changed(come, mark(gone), was, now, template, sketch.ink)
    kept = was & now & ~changed
    if (changed & (was | now)).sum() > _MOST_AREA * (was | now).sum() or not kept.any() or not old.values.max() > 0:
        return first, 0

    view = View("main", np.eye(3), [first.visible], first.solid.voxel)
    share = blurred((1 - (depth_in(~changed) - _AROUND) / _SEAM).clip(0, 1), 1)
    solid, rise = _blended(first.solid, old, share, resized(shrunk(kept, 5), MAP_SIZE) > 0.5, view)
    visible = replace(layer_seen(solid, view), outline=first.visible.outline)
    mirror = first.mirror and replace(first.mirror, offset=first.mirror.offset + rise * first.mirror.normal[2])
    others = []
    for other, seen in first.others:
        layer = layer_seen(solid, View(other.name, other.camera, [seen.visible], solid.voxel))
        others.append((other, replace(seen, solid=solid, visible=replace(layer, outline=seen.visible.outline))))
    normal = tilted(first.normal, visible.front - first.visible.front)
    category = last.category if last.category in CATEGORIES else first.category
    return FirstPass(
        solid, visible, mirror, last.camera, category, normal, first.edge, first.back_normal, tuple(others)
    ), redrawn


def _changed(
    come: np.ndarray, gone: np.ndarray, was: np.ndarray, now: np.ndarray, template: Template, ink: np.ndarray
) -> np.ndarray:
    """The lines that have `come` or `gone`, the area that they add or take away, and each unit that is mostly new."""
    changed = come | gone
    pieces, count = labelled(grown(shrunk(was ^ now, 3), 3), 8)
    by_a_line = np.bincount(pieces[grown(changed, 5)], minlength=count + 1) > 0
    changed |= by_a_line[pieces] & (pieces > 0)
    units = unit_areas(template, True)[cells_of(_PIXELS, AREA_SIZE)]
    for unit in np.unique(units[come]):
        pieces, count = labelled((units == unit) & grown(now, 5), 8)
        new, every = (np.bincount(pieces[each], minlength=count + 1) for each in (come, ink))
        changed |= (new > _REDRAWN * every)[pieces] & (pieces > 0)
    return changed


def _blended(new: Volume, old: Volume, share: np.ndarray, kept: np.ndarray, view: View) -> tuple[Volume, float]:
    """The new solid's `share` of each column, moved to meet the old where that is `kept`; and its mean move."""
    own, wanted = layer_seen(new, view), layer_seen(old, view)
    front, back = wanted.front - own.front, wanted.back - own.back
    rise = float((front + back)[kept].mean() / 2) if kept.any() else 0
    # Near the seam both faces meet the old ones. Further in, a part keeps its own thickness.
    middle = rise + blurred_within(kept, 8, (front + back) / 2 - rise)[0]
    near = blurred(kept, 2.5) + 0.02
    front, back = (middle + blurred((each - middle) * kept, 2.5) / near for each in (front, back))

    corners = np.array([[[0], [1]]] * 2) * (np.array([each.values.shape for each in (new, old)])[:, None] - 1)
    corners = corners * [[[new.voxel]], [[old.voxel]]] + [[new.origin], [old.origin]]
    corners[0, :, 2] += middle.min(), middle.max()
    # On the old grid, if it has the same voxel, the old values are kept as they are.
    origin = old.origin + np.floor((corners.min((0, 1)) - old.origin) / new.voxel) * new.voxel
    shape = np.ceil((corners.max((0, 1)) - origin) / new.voxel).astype(int) + 1
    grid = Volume(np.zeros(shape, np.float32), origin, new.voxel)
    places = grid.positions(grid.box(-np.inf, np.inf))
    values, columns = old.at(places), places[:, :, 0].reshape(-1, 3)
    weights = sampled(share, columns)
    at = np.flatnonzero(weights > 0.01)
    moved, maps = places.reshape(len(columns), -1, 3)[at], np.stack([front, back, own.front + front, own.back + back])
    ahead, behind, top, bottom = sampled(maps, columns[at])[..., None]
    moved[..., 2] -= behind + (ahead - behind) * ((moved[..., 2] - bottom) / (top - bottom).clip(new.voxel)).clip(0, 1)
    flat = values.reshape(len(columns), -1)
    flat[at] += (new.at(moved) - flat[at]) * weights[at, None]

    filled = np.argwhere(values > 0)
    box = tuple(map(slice, (filled.min(0) - 4).clip(0), filled.max(0) + 5))
    solid = Volume(values[box], origin + new.voxel * np.array([span.start for span in box]), new.voxel)
    return joined(solid.sealed(-BAND)), rise
