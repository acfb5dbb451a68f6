"""From a reading to a solid that matches the drawing, with the artist's options applied."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ..geometry.volume import THINNEST, Volume
from ..sketch.normalise import Sketch
from ..views.reading import Reading
from ..wire.data import Options
from .joining import joined
from .layers import Layer, flipped, layers_from, thickened
from .mirror import Mirror, balanced
from .side import fitted_to_side
from .symmetry import completed, mirrored
from .voxels import solid_from

# Automatic symmetry needs the network's belief in it, and then this share of the surface to have a twin.
_BELIEF, _AGREEMENT = 0.5, 0.6


@dataclass(frozen=True)
class FirstPass:
    """The `solid` in the canvas frame, its `visible` layer, its `mirror` if one was used, and the (3, 3) `camera`."""

    solid: Volume
    visible: Layer
    mirror: Mirror | None
    camera: np.ndarray
    category: str


def first_pass(reading: Reading, sketch: Sketch, options: Options, voxel: float) -> FirstPass:
    layers, camera = layers_from(reading, sketch.ink, THINNEST * voxel), reading.camera
    layers = [thickened(layer, options.thickness) for layer in layers]
    if options.flip_depth:
        layers, camera = flipped(layers, camera)
    if sketch.side is not None and reading.side_mask is not None:
        layers = fitted_to_side(layers, reading.side_mask, sketch.side, THINNEST * voxel)

    # A side drawing is firmer evidence of depth than symmetry is.
    forced, likely = options.symmetry == "on", reading.symmetric > _BELIEF and sketch.side is None
    if forced or (options.symmetry == "auto" and likely and options.quality != "preview"):
        bent, mirror = balanced(layers, camera[:, 0])
        if forced or mirror.agreement > _AGREEMENT:
            solid = solid_from(bent, voxel)
            solid = mirrored(joined(solid), mirror) if forced else joined(completed(solid, bent[0], mirror))
            turn = Rotation.align_vectors([mirror.normal], [camera[:, 0]])[0].as_matrix()
            return FirstPass(solid, bent[0], mirror, turn @ camera, reading.category)
    return FirstPass(joined(solid_from(layers, voxel)), layers[0], None, camera, reading.category)
