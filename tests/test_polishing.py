"""The polisher, and how a mesh is given what it asks for."""

import numpy as np
import pytest
from helpers import as_trimesh, drawn, is_sound, shadow
from scipy.spatial import cKDTree
from test_surface import crossings, soft

import sketchlift
from sketchlift import pipeline
from sketchlift.geometry.frames import camera
from sketchlift.surface.warp import warp_through


def box_in_view(azimuth, sides):
    """The nine edges that show, and the box's three axes in the sketch frame."""
    turn = camera(azimuth, 22)
    near = np.sign(turn[2]) * sides
    edges = []
    for axis, step in enumerate(np.diag(2 * near)):
        others = np.delete(np.diag(2 * near), axis, 0)
        edges += [np.array([start, start - step]) for start in (near, near - others[0], near - others[1])]
    return [(256 + 110 * edge @ turn[:2].T * [1, -1]).tolist() for edge in edges], turn


def off_square(mesh, turn):
    """The mean angle in degrees between a hidden face and the nearest axis."""
    mesh = as_trimesh(mesh)
    hidden = mesh.face_normals[:, 2] < 0
    angles = np.degrees(np.arccos(np.abs(mesh.face_normals @ turn).max(1).clip(max=1)))
    return np.average(angles, weights=mesh.area_faces * hidden)


@pytest.mark.parametrize(("azimuth", "sides"), [(35, (1.4, 0.9, 0.7)), (-50, (0.8, 1.3, 0.8))])
def test_the_back_of_a_soft_cabinet_is_made_squarer_and_its_outline_stays(monkeypatch, azimuth, sides):
    strokes, turn = box_in_view(azimuth, np.array(sides))
    polished = soft(drawn(strokes), category="furniture")
    monkeypatch.setattr(pipeline, "suits_polisher", lambda first: False)
    plain = soft(drawn(strokes), category="furniture")
    assert off_square(polished, turn) < 0.85 * off_square(plain, turn)
    assert np.mean(shadow(polished) ^ shadow(plain)) < 0.01 * np.mean(shadow(plain))
    assert is_sound(polished) and not len(crossings(polished))


def test_the_cloud_goes_with_the_polished_mesh():
    result = sketchlift.reconstruct(
        drawn(box_in_view(35, np.array([1.4, 0.9, 0.7]))[0]), surface="soft", category="furniture"
    )
    gaps = cKDTree(result.mesh.vertices).query(result.cloud.points)[0]
    assert np.quantile(gaps, 0.95) < 0.015 * np.ptp(result.mesh.vertices, axis=0).max()


def test_a_warp_follows_a_broad_move_and_keeps_the_two_sides_of_a_plate_apart():
    rng = np.random.default_rng(0)
    points = (rng.uniform(-0.8, 0.8, (4000, 3)) * [1, 1, 0]).astype(np.float32)
    sides = rng.choice([-1, 1], (4000, 1)) * np.float32([0, 0, 1])
    tilt = 0.1 * points[:, :1] * [0, 0, 1]
    warp = warp_through(points + 0.015 * sides, tilt - 0.03 * sides, np.ones(4000))
    front, back = (spots + warp.at(spots) for spots in (points + np.float32([0, 0, z]) for z in (0.015, -0.015)))
    assert (front - back)[:, 2].min() > 0.015
    assert np.abs((front + back) / 2 - points - tilt).mean(0).max() < 0.005
