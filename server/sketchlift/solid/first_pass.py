"""From a reading to a solid that matches the drawing, with the artist's options applied."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..geometry.planes import blurred, gentler_slopes, resized
from ..geometry.raster import INK_SIZE
from ..geometry.volume import THINNEST, Volume
from ..sketch.covering import Cover
from ..sketch.normalise import Sketch
from ..views.network import MAP_SIZE, PIXEL
from ..views.reading import Reading
from ..views.silhouette import silhouette
from ..wire.data import Options
from .bending import agreed
from .covered import held_to
from .fields import layer_seen
from .hidden import with_hidden_layer, without_doubtful_layers
from .joining import joined
from .layers import Layer
from .merging import check_outlines, merged
from .mirror import Mirror, balanced
from .sightings import Sighting, View
from .symmetry import completed, mirrored
from .visible import core, refined, visible_layer
from .voxels import solid_from

# Automatic symmetry needs the network's belief in it, and then this share of the surface to have a twin.
_BELIEF, _AGREEMENT = 0.25, 0.5
_COARSE = 1.7 * PIXEL  # A grid with larger voxels would show nothing of the ink's detail.


@dataclass(frozen=True)
class FirstPass:
    """The `solid` in the canvas frame, its `visible` layer, its `mirror` if one was used, and the (3, 3) `camera`.

    `normal` (3, R, C) and `edge` are the sharpener's maps, made to agree with the solid, and `back_normal` is as read.
    For each further drawing, `others` has its Sighting, and what this would be if that were the main drawing, but for
    the `solid`.
    """

    solid: Volume
    visible: Layer
    mirror: Mirror | None
    camera: np.ndarray
    category: str
    normal: np.ndarray
    edge: np.ndarray
    back_normal: np.ndarray
    others: tuple[tuple[Sighting, "FirstPass"], ...] = ()


def first_pass(
    reading: Reading, category: str, sketch: Sketch, options: Options, voxel: float, others: Sequence[Sighting] = ()
) -> FirstPass:
    if not others:  # They would bear a doubtful layer out, or else carve it away.
        reading = replace(reading, maps=without_doubtful_layers(reading.maps))
    layers = _layers_of(reading, sketch.ink, voxel, sketch.pen, sketch.cover)
    camera, normal, back_normal = reading.camera, reading.normal, reading.maps.back_normal
    if options.flip_depth:
        layers, camera = [layer.flipped() for layer in layers], camera * np.outer([1, 1, -1], [-1, 1, 1])
        normal = np.stack([resized(axis * way, INK_SIZE) for axis, way in zip(back_normal, (1, 1, -1))])
        back_normal = reading.maps.front_normal * np.array([1, 1, -1], np.float32)[:, None, None]
    as_read = layers[0].front
    layers = [layer.thickened(options.thickness) for layer in layers]
    own = [_layers_of(other.reading, other.ink, voxel, sketch.pen) for other in others]
    views = [
        View(other.name, other.camera, [layer.thickened(options.thickness) for layer in each], voxel)
        for other, each in zip(others, own)
    ]

    def with_others(layers: list[Layer]) -> list[View]:
        check_outlines(every := [View("main", np.eye(3), layers, voxel), *views])
        return agreed(every)

    # An outline from the side or the top is firmer evidence of depth than symmetry is, which then only finds its plane.
    if measured := any(view.axis != 2 for view in views):
        views = with_others(layers)
        layers = views[0].layers
    forced, likely = options.symmetry == "on", reading.symmetric > _BELIEF
    mirror = None
    if forced or (options.symmetry == "auto" and likely and options.quality != "preview"):
        bent, found = balanced(layers, camera, 1 if forced else reading.symmetric)
        if forced or found.agreement > _AGREEMENT:
            layers, mirror = bent, found
            camera = Rotation.align_vectors([found.normal], [camera[:, 0]])[0].as_matrix() @ camera
    if others and not measured:
        views = with_others(layers)
    solid = merged(views) if others else solid_from(layers, voxel)
    solid = joined(completed(solid, layers[0], mirror) if mirror and not forced and not others else solid)
    solid = mirrored(solid, mirror) if mirror and forced else solid
    visible, *seen = [layer_seen(solid, view) for view in views] if others else layers[:1]
    sides = []
    for other, each, layer in zip(others, own, seen):
        maps = (
            tilted(other.reading.normal, layer.front - each[0].front),
            other.reading.edge,
            other.reading.maps.back_normal,
        )
        sides.append((other, FirstPass(solid, layer, None, other.camera @ camera, category, *maps)))
    normal = tilted(normal, visible.front - as_read)
    return FirstPass(solid, visible, mirror, camera, category, normal, reading.edge, back_normal, tuple(sides))


def _layers_of(reading: Reading, ink: np.ndarray, voxel: float, pen: float, cover: Cover | None = None) -> list[Layer]:
    mask, thinnest, fine = reading.mask, THINNEST * voxel, voxel < _COARSE
    if not fine:
        mask, ink = resized(mask, MAP_SIZE), resized(ink, MAP_SIZE) > 0
    outline = resized(held_to(silhouette(mask, ink, pen, thinnest), cover, thinnest), MAP_SIZE)
    visible = visible_layer(reading.maps, outline)
    visible = refined(visible, reading.maps, ink) if fine else visible
    visible, *hidden = with_hidden_layer(reading.maps, visible, thinnest)
    return [visible.extrapolated(core(outline)), *hidden]


def tilted(normal: np.ndarray, rise: np.ndarray) -> np.ndarray:
    """The normals of a surface that has come forward by `rise`. They are not of unit length."""
    if not rise.any():
        return normal
    up, right = (resized(blurred(slope, 1), INK_SIZE) / PIXEL for slope in gentler_slopes(rise))
    x, y, z = normal
    return np.stack([x - z * right, y - z * up, z])
