"""A wobbly contour becomes the lines and arcs that were meant."""

import numpy as np
import pytest

from sketchlift.exact.forms import Extrusion, Lathe
from sketchlift.exact.ink import around
from sketchlift.exact.model import manifold_of
from sketchlift.exact.polygons import polygonal
from sketchlift.exact.profile import ARC, HALF, LEVEL, PLUMB, circle, rectangle, together
from sketchlift.exact.regions import profile_of


def traced(corners):
    points = around(np.array(corners, float))
    points += 0.004 * np.sin(np.arange(len(points))[:, None] * [0.21, 0.17])
    return profile_of([(points, np.ones(len(points)))], 3.5e-5)


def arc(start, stop):
    turns = np.linspace(start, stop, 40)
    return 0.5 * np.column_stack([np.cos(turns), np.sin(turns)])


def test_steps_become_level_and_plumb_lines_with_sharp_corners():
    corners = [(0, 0), (1, 0), (1, 0.3), (0.4, 0.3), (0.4, 0.8), (0, 0.8)]
    profile = traced(corners)
    assert sorted(profile.types) == [LEVEL] * 3 + [PLUMB] * 3
    assert np.abs(profile.edges[:, None, :2] - corners).max(2).min(0).max() < 0.01


def test_an_arch_has_arcs_and_is_its_own_reflection():
    profile = traced([(-0.5, -0.6), (0.5, -0.6), *arc(0, np.pi)])
    xs = np.sort(profile.points(64)[:, 0])
    assert ARC in profile.types and len(profile.types) <= 5
    assert xs + xs[::-1] == pytest.approx(xs[0] + xs[-1], abs=1e-9)


def test_a_round_contour_is_a_circle():
    assert list(traced(arc(0, 1.95 * np.pi)).types) == [HALF, HALF]


def test_forms_and_their_reflections_have_the_volumes_of_geometry():
    washer = Extrusion(together([circle(np.ones(2), 1), circle(np.ones(2), 0.5, hole=True)]), 2, np.array([0, 2.0]))
    torus = Lathe(circle(np.array([2, 0.3]), 0.5), 1, np.array([1, 0.0]))
    for form, volume in ((washer, 1.5 * np.pi), (torus, np.pi**2)):
        for each in (form, *map(form.mirrored, range(3))):
            assert manifold_of(each, 64).volume() == pytest.approx(volume, rel=0.005)


def test_two_boxes_side_by_side_are_one_box_of_six_polygons():
    halves = [Extrusion(rectangle(np.zeros(2), np.ones(2)), 0, np.array([k, k + 1.0])) for k in (0, 1)]
    mesh = polygonal(manifold_of(halves[0], 8) + manifold_of(halves[1], 8))
    assert len(mesh.vertices) == 8 and list(np.bincount(mesh.polygons)) == [2] * 6
