"""The artist's word overrules the networks: fills are solid, and marked strokes are holes, recesses and bumps."""

from dataclasses import replace

import numpy as np

from ..geometry.planes import blurred, grown, resized, sampled, signed_distance, spread
from ..geometry.raster import INK_SIZE
from ..geometry.volume import BAND, THINNEST, Volume
from ..sketch.intent import Mark, filled_of
from ..sketch.meanings import BUMP, HOLE
from ..sketch.normalise import Sketch
from ..views.maps import Maps
from ..views.network import MAP_SIZE
from ..views.reading import Reading
from ..wire.errors import InputError
from .first_pass import FirstPass

_PIXEL = 2 / INK_SIZE


def as_filled(reading: Reading, sketch: Sketch) -> Reading:
    """Where the network saw nothing it gave no depths, so those of the nearest solid are carried on."""
    filled = (sketch.cover.plane > 0.8, sketch.cover.plane < 0.1) if sketch.cover else filled_of(sketch)
    if filled is None:
        return reading
    solid, gaps = filled
    seen = reading.maps.mask > 0.5
    unseen = (resized(solid, MAP_SIZE) > 0.5) & ~grown(seen, 3)
    maps, unseen = reading.maps, grown(unseen, 5) & ~seen
    if unseen.any():
        maps = Maps(*(np.where(unseen, spread(plane, reading.maps.mask > 0.9), plane) for plane in maps))
    normal = reading.normal * (resized(unseen, INK_SIZE) == 0)
    return replace(reading, maps=maps, normal=normal, mask=np.where(gaps, 0, np.maximum(reading.mask, solid)))


def relief_of(radius: float) -> float:
    """How deep a recess is, or how high a bump, if the largest circle within it has this radius."""
    return float(np.clip(0.6 * radius, 0.04, 0.12))


def marked(first: FirstPass, marks: list[Mark]) -> FirstPass:
    """A hole runs along the line of sight. A recess has steep walls, and a bump is a dome."""
    if not marks:
        return first
    voxel, outline, front = first.solid.voxel, first.visible.outline, first.visible.front
    room = relief_of(1) * sum(mark.meaning == BUMP for mark in marks[:3]) / voxel
    values = np.pad(first.solid.values, ((0, 0), (0, 0), (0, int(room) + 1)), constant_values=-BAND)
    x, y, z = (start + voxel * np.arange(count) for start, count in zip(first.solid.origin, values.shape))
    columns = np.stack(np.meshgrid(x, y, indexing="ij"), -1).reshape(-1, 2)
    flat = values.reshape(len(columns), -1)
    for mark in marks:
        inward = blurred(signed_distance(mark.area) - 0.5, 1) * _PIXEL
        inward += max(THINNEST * voxel - inward.max(), 0)
        radius, within = inward.max(), sampled(inward, columns)
        near = np.flatnonzero((within > -BAND * voxel) & (flat.max(1) > 0 if mark.meaning == BUMP else True))
        old, within, inward = flat[near], within[near, None], resized(inward, MAP_SIZE)
        if mark.meaning == HOLE:
            flat[near], outline = np.minimum(old, -within / voxel), np.minimum(outline, -inward)
            continue
        top, height = sampled(front, columns[near])[:, None], relief_of(radius)
        if mark.meaning == BUMP:
            dome = np.minimum(top + _dome(within / radius) * height - z, within) / voxel
            flat[near] = np.maximum(old, np.minimum(dome, (z - top) / voxel + THINNEST))
            front = front + _dome(inward / radius) * height
        else:  # It leaves a floor, even in what is thin.
            depth = np.minimum(height, front - first.visible.back - 2 * THINNEST * voxel).clip(0)
            floor = top - sampled(depth, columns[near])[:, None]
            flat[near] = np.minimum(old, np.maximum(-within, floor - z) / voxel)
            front = front - depth * (inward > 0)
    if (values > 0).sum() < 8:
        raise InputError("The holes leave nothing of the drawing.")
    # The sharpener's normals know nothing of the marks, and would smooth them away.
    kept = ~grown(np.logical_or.reduce([mark.area for mark in marks]), 7)
    return replace(
        first,
        solid=Volume(values.clip(-BAND, BAND), first.solid.origin, voxel).sealed(-BAND),
        visible=replace(first.visible, outline=outline, front=front.astype(np.float32)),
        normal=first.normal * kept,
        edge=first.edge * kept,
    )


def _dome(share: np.ndarray) -> np.ndarray:
    """From 0 at the rim to 1 at the middle, for the share of the way in."""
    return np.sqrt(1 - (1 - share.clip(0, 1)) ** 2)
