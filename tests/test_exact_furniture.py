"""Things of thin boards and legs, which the soft solid shows only faintly."""

import numpy as np
import pytest
from helpers import as_trimesh
from test_exact import exact, oblong
from trimesh.intersections import mesh_plane

from sketchlift.exact.probing import probes_of
from sketchlift.geometry.frames import camera
from sketchlift.geometry.topology import pieces_of
from sketchlift.geometry.volume import BAND, THINNEST, Volume


def slice_at(mesh, share):
    """The number of separate loops in a level cut, that share of the way up; and their width and depth."""
    low, high = mesh.vertices[:, 1].min(), mesh.vertices[:, 1].max()
    ends = mesh_plane(as_trimesh(mesh), (0, 1, 0), (0, low + share * (high - low), 0)).reshape(-1, 3)
    points, numbers = np.unique(ends.round(6), axis=0, return_inverse=True)
    return pieces_of(numbers.reshape(-1, 2), len(points)).max() + 1, np.ptp(points[:, [0, 2]], axis=0)


TABLE = [(0, 0), (16, 0), (16, 10), (15, 10), (15, 1), (1, 1), (1, 10), (0, 10), (0, 0)]
UNDER_A_TOP = [oblong(-1, -1, 17, 0), oblong(0, 0, 1, 10), oblong(15, 0, 16, 10)]


@pytest.mark.parametrize("strokes", [[TABLE], UNDER_A_TOP])
def test_a_table_that_is_drawn_square_on_has_four_legs_and_a_whole_top(strokes):
    mesh = exact(strokes, frame="sketch", category="table")
    (legs, _), (tops, (width, depth)) = slice_at(mesh, 0.3), slice_at(mesh, 0.96)
    assert (legs, tops) == (4, 1) and depth > 0.3 * width and len(mesh.faces) < 200


def test_a_chair_in_one_outline_has_four_legs_a_whole_seat_and_a_back():
    outline = [(0, 0), (1, 0), (1, 8), (8, 8), (8, 17), (7, 17), (7, 9.3), (1, 9.3), (1, 17), (0, 17), (0, 0)]
    mesh = exact([outline], frame="sketch", category="chair")
    (legs, _), (seats, (width, depth)) = slice_at(mesh, 0.2), slice_at(mesh, 0.49)
    assert (legs, seats) == (4, 1) and depth > 0.6 * width
    assert slice_at(mesh, 0.95)[0] == 1


def test_a_ladder_is_exact_with_every_rung():
    rungs = [oblong(1, y, 6, y + 0.8) for y in (3, 7, 11, 15)]
    assert as_trimesh(exact([oblong(0, 0, 1, 20), oblong(6, 0, 7, 20), *rungs])).euler_number == 2 - 2 * 3


@pytest.mark.parametrize("elevation", [15, 25, 35])
def test_the_normals_of_the_thinnest_plate_are_not_drawn_toward_the_grid(elevation):
    normal, cells = camera(0, elevation)[:, 1], np.moveaxis(np.indices((40, 40, 40)), 0, -1) - 19.3
    plate = Volume((THINNEST - np.abs(cells @ normal)).clip(-BAND).astype(np.float32), np.full(3, -19.3), 1.0)
    probes = probes_of(plate.sealed(-BAND).surface(), plate)
    upper = (np.abs(probes.points).max(1) < 15) & (probes.points @ normal > 0)
    mean = probes.normals[upper].mean(0)
    assert np.degrees(np.arccos(mean @ normal / np.linalg.norm(mean))) < 1
