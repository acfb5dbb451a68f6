"""From a reading to a solid that matches the drawing, with the artist's options applied."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ..geometry.planes import blurred, gentler_slopes, resized
from ..geometry.raster import INK_SIZE
from ..geometry.volume import THINNEST, Volume
from ..sketch.normalise import Sketch
from ..views.network import MAP_SIZE, PIXEL
from ..views.reading import Reading
from ..views.silhouette import silhouette
from ..wire.data import Options
from .hidden import with_hidden_layer
from .joining import joined
from .layers import Layer
from .mirror import Mirror, balanced
from .side import fitted_to_side
from .symmetry import completed, mirrored
from .visible import core, visible_layer
from .voxels import solid_from

# Automatic symmetry needs the network's belief in it, and then this share of the surface to have a twin.
_BELIEF, _AGREEMENT = 0.25, 0.5


@dataclass(frozen=True)
class FirstPass:
    """The `solid` in the canvas frame, its `visible` layer, its `mirror` if one was used, and the (3, 3) `camera`.

    `normal` (3, R, C) and `edge` are the sharpener's maps, made to agree with the solid.
    """

    solid: Volume
    visible: Layer
    mirror: Mirror | None
    camera: np.ndarray
    category: str
    normal: np.ndarray
    edge: np.ndarray


def first_pass(reading: Reading, category: str, sketch: Sketch, options: Options, voxel: float) -> FirstPass:
    outline = resized(silhouette(reading.mask, sketch.ink, THINNEST * voxel), MAP_SIZE)
    layers = with_hidden_layer(reading.maps, visible_layer(reading.maps, outline, sketch.ink), THINNEST * voxel)
    layers[0] = layers[0].extrapolated(core(outline))
    camera, normal = reading.camera, reading.normal
    if options.flip_depth:
        layers, camera = [layer.flipped() for layer in layers], camera * np.outer([1, 1, -1], [-1, 1, 1])
        normal = np.stack([resized(axis * way, INK_SIZE) for axis, way in zip(reading.maps.back_normal, (1, 1, -1))])
    as_read = layers[0].front
    layers = [layer.thickened(options.thickness) for layer in layers]
    if sketch.side is not None and reading.side_mask is not None:
        layers = fitted_to_side(layers, reading.side_mask, sketch.side, THINNEST * voxel)

    # A side drawing is firmer evidence of depth than symmetry is.
    forced, likely = options.symmetry == "on", reading.symmetric > _BELIEF and sketch.side is None
    mirror = None
    if forced or (options.symmetry == "auto" and likely and options.quality != "preview"):
        bent, found = balanced(layers, camera[:, 0])
        if forced or found.agreement > _AGREEMENT:
            layers, mirror = bent, found
            camera = Rotation.align_vectors([found.normal], [camera[:, 0]])[0].as_matrix() @ camera
    solid = solid_from(layers, voxel)
    solid = joined(completed(solid, layers[0], mirror) if mirror and not forced else solid)
    solid = mirrored(solid, mirror) if mirror and forced else solid
    normal = _tilted(normal, layers[0].front - as_read)
    return FirstPass(solid, layers[0], mirror, camera, category, normal, reading.edge)


def _tilted(normal: np.ndarray, rise: np.ndarray) -> np.ndarray:
    """The normals of a surface that has come forward by `rise`. They are not of unit length."""
    up, right = (resized(blurred(slope, 1), INK_SIZE) / PIXEL for slope in gentler_slopes(rise))
    x, y, z = normal
    return np.stack([x - z * right, y - z * up, z])
