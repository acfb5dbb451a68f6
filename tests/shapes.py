"""Meshes and strokes that the tests of edits share. Strokes have y up."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold
from scipy.interpolate import CubicSpline

from sketchlift.asset.png import png_of
from sketchlift.wire.data import Mesh


def solid(manifold):
    mesh = manifold.to_mesh64()
    return Mesh(np.array(mesh.vert_properties), np.array(mesh.tri_verts, int))


def curve(*points):
    return CubicSpline(np.arange(len(points)), points)(np.linspace(0, len(points) - 1, 60))


BALL = solid(Manifold.sphere(1, 96))
HORN = np.vstack([curve((0.3, 0.9), (0.5, 1.35), (0.9, 1.7)), curve((0.9, 1.7), (0.75, 1.2), (0.7, 0.66))])


def ball_with_uvs():
    """Its front and its back are two islands, in a texture of noise."""
    random, corners = np.random.default_rng(0), BALL.vertices[BALL.faces]
    uvs = corners[..., :2] * 0.2 + np.where(corners[..., 2:].mean(1, keepdims=True) > 0, 0.25, 0.75)
    pixels, colours = (random.integers(256, size=size, dtype=np.uint8) for size in [(256, 256, 3), BALL.vertices.shape])
    return replace(BALL, uvs=uvs, texture=png_of(pixels), colours=colours)
