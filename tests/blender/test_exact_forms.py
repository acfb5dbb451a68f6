"""A made thing arrives as a modeller would make it."""

import bpy
import numpy as np
import pytest
from scenes import pencil, select, settings

from sketchlift.geometry.frames import camera


def box_in_perspective():
    rim = [(-1, 1, -1), (1, 1, -1), (1, -1, -1), (1, -1, 1), (-1, -1, 1), (-1, 1, 1), (-1, 1, -1)]
    lines = (rim, [(-1, 1, 1), (1, 1, 1), (1, 1, -1)], [(1, 1, 1), (1, -1, 1)])
    seen = [(np.array(line) * [1, 0.6, 0.75]) @ camera(35, 25).T for line in lines]
    return [256 + line[:, :2] / (1 - 0.2 * line[:, 2:]) * [100, -100] for line in seen]


def test_an_upright_box_is_six_square_quads_whatever_its_perspective(addon):
    pencil(box_in_perspective())
    settings().placement = "UPRIGHT"
    bpy.ops.sketchlift.generate()
    faces = bpy.data.objects["Sketch Mesh"].data.polygons
    assert [len(face.vertices) for face in faces] == [4] * 6
    assert np.abs([face.normal for face in faces]).max(1) == pytest.approx(1, abs=1e-6)


def test_each_drawing_keeps_its_own_surface(addon):
    for name, surface in (("First", "soft"), ("Second", "extrude")):
        pencil(box_in_perspective(), name)
        settings().surface = surface
    select("First")
    assert settings().options().surface == "soft"
