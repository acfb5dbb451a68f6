"""Made things from a quick hand, which come out as they were meant."""

import numpy as np
import pytest
from helpers import as_trimesh, drawn
from PIL import ImageDraw
from test_exact import exact
from test_exact_furniture import slice_at

from sketchlift.exact.truing import trued
from sketchlift.pipeline import three_stages
from sketchlift.sketch.normalise import normalise
from sketchlift.wire.data import Options

HEIGHTS = np.linspace(0, 1, 40)
BOTTLE = np.interp(HEIGHTS, [0, 0.28, 0.45, 1], [28, 30, 85, 88])
VASE = 75 - 35 * np.cos(5.2 * HEIGHTS - 1.2)


def turned(radii, wander=0.0):
    """One outline, from the top down, whose middle wanders by so much."""
    middles, levels = 256 + wander * np.cos(4 * HEIGHTS), 50 + 400 * HEIGHTS
    right, left = (np.column_stack([middles + way * radii, levels]) for way in (1, -1))
    return np.vstack([right, left[::-1], right[:1]]).tolist()


def is_hollow(mesh):
    return slice_at(mesh, 0.8)[0] == 2


@pytest.mark.parametrize("radii", [BOTTLE, VASE])
def test_a_vessel_that_wanders_is_round_about_one_axis(radii):
    mesh = exact([turned(radii, wander=20)], frame="sketch", category="vessel")
    middles = []
    for share in (0.1, 0.5, 0.9):
        width, depth = slice_at(mesh, share)[1]
        assert width == pytest.approx(depth, rel=0.02)
        level = np.quantile(as_trimesh(mesh).bounds[:, 1], share)
        middles.append(as_trimesh(mesh).section((0, 1, 0), (0, level, 0)).bounds.mean(0))
    assert np.ptp(middles, axis=0)[[0, 2]].max() < 1


def test_seen_from_the_side_a_mug_and_a_flaring_pot_are_open_and_a_bottle_is_not():
    handle = [(256 + 150 + 90 * np.sin(turn), 290 - 90 * np.cos(turn)) for turn in np.linspace(0, np.pi, 20)]
    mug = exact([turned(np.full(40, 150)), handle], frame="sketch", category="vessel")
    pot, bottle = (exact([turned(each)], frame="sketch", category="vessel") for each in (190 - 70 * HEIGHTS, BOTTLE))
    assert slice_at(mug, 0.95)[0] == 2 and is_hollow(pot) and not is_hollow(bottle)


LEANING = [[(120, 230), (385, 212), (372, 330), (352, 452), (230, 440), (95, 446), (112, 340), (120, 230)]]
ROOF = [(120, 230), (255, 70), (385, 212)]


def test_a_doodled_house_has_plumb_walls_and_a_level_floor():
    mesh = as_trimesh(exact([*LEANING, ROOF], frame="sketch", category="building"))
    low = mesh.triangles_center[:, 1] < np.quantile(mesh.bounds[:, 1], 0.5)
    assert np.average(np.abs(mesh.face_normals[low]).max(1) > 0.9999, weights=mesh.area_faces[low]) > 0.98


@pytest.mark.parametrize(
    ("strokes", "category"),
    [
        ([[(150, 80), (360, 80), (410, 440), (100, 440), (150, 80)]], "furniture"),
        ([turned(VASE)], "vessel"),
        ([turned(VASE, wander=20)], "food"),
    ],
)
def test_a_ruled_taper_an_even_vase_and_a_gourd_are_left_as_they_are_drawn(strokes, category):
    options = Options(category=category)
    sketch = normalise(np.asarray(drawn(strokes)), {}, options)
    assert trued(sketch, three_stages(sketch, options, None)[1]) is None


def test_paint_follows_a_bottle_onto_its_axis():
    """The spot is in the middle of the neck, which is drawn well to the right of the body."""
    spot = np.transpose([[272, 290, 290, 272, 272], [90, 90, 120, 120, 90]]).tolist()
    page = drawn([turned(BOTTLE + 12, wander=26)], mode="RGB")
    ImageDraw.Draw(page).polygon([tuple(point) for point in spot], "orange")
    options = Options(category="vessel")
    sketch = normalise(np.asarray(page), {}, options)
    true, _ = trued(sketch, three_stages(sketch, options, None)[1])
    picture = true.artwork.picture(256, np.ones((256, 256), bool))[0].astype(int)
    rows, columns = np.nonzero(picture[..., 0] - picture[..., 2] > 100)
    walls = np.flatnonzero(true.ink[int(rows.mean())])[[0, -1]]
    assert abs(columns.mean() - walls.mean()) < 3 and abs(columns.mean() - 128) < 8
