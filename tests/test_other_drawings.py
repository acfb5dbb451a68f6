"""Drawings from the side, the back and the top, one by one or on a turnaround sheet."""

import numpy as np
import pytest
from helpers import as_trimesh, drawn, oval, seen_from
from PIL import ImageDraw, ImageFont

import sketchlift
from sketchlift.sketch.normalise import normalise
from sketchlift.wire.data import Options, Strokes
from sketchlift.wire.errors import InputError
from sketchlift.wire.turnaround import sides_of

RED, GREEN, BLUE = np.eye(3).tolist()


def box(left, top, right, bottom):
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]], float)


# A snowman 300 tall. From the side he has a nose and a pack.
FRONT = [oval(0, 50, 50), oval(0, 200, 80, 100), oval(-18, 38, 6), oval(18, 38, 6)]
SIDE = [oval(0, 50, 50), oval(0, 200, 60, 100), np.array([[-49, 45], [-95, 56], [-48, 66]]), box(55, 150, 115, 230)]
BACK = FRONT[:2]


def made(strokes, **settings):
    return sketchlift.reconstruct(strokes, frame="sketch", **settings).mesh


def painted(strokes, *fills):
    return {"strokes": [stroke.tolist() for stroke in strokes], "fills": list(fills)}


def assert_has_nose_and_pack(vertices):
    x, y, z = (
        (vertices - [vertices[:, 0].mean(), vertices[:, 1].max(), vertices[:, 2].max()]).T
        * 300
        / np.ptp(vertices[:, 1])
    )
    assert z.min() == pytest.approx(-210, abs=10)
    nose, pack = z > -30, z < -180
    assert np.abs(x[nose]).max() < 25 and np.abs(y[nose] + 55).max() < 18
    assert (y[pack].min(), y[pack].max()) == pytest.approx((-230, -150), abs=10)
    assert 40 < np.ptp(x[pack]) < 130


def test_what_only_the_side_shows_is_there_in_its_own_colour():
    mesh = made(painted(FRONT, RED, RED, BLUE, BLUE), side=painted(SIDE, RED, RED, RED, GREEN), texture=256)
    assert_has_nose_and_pack(mesh.vertices)
    assert seen_from(mesh, [(0, -190), (0, -275)], back=True) == pytest.approx(255 * np.array([GREEN, RED]), abs=25)
    assert as_trimesh(mesh).is_watertight and as_trimesh(mesh).body_count == 1


def test_the_nose_and_the_pack_are_there_with_all_three_drawings_too():
    top = [oval(0, 0, 80, 60), oval(0, 0, 50), np.array([[-10, 49], [0, 95], [10, 49]]), box(-40, -115, 40, -55)]
    assert_has_nose_and_pack(made(FRONT, side=SIDE, back=[*BACK, box(-40, 150, 40, 230)], top=top).vertices)


def test_the_back_drawing_gives_relief_and_colour_to_the_back_alone():
    front, back = painted([oval(0, 0, 100)], RED), painted([oval(0, 0, 100), oval(30, 0, 20)], GREEN, BLUE)
    mesh = made(front, back=back, texture=256)
    assert seen_from(mesh, [(-30, 0), (30, 0)], back=True) == pytest.approx(255 * np.array([BLUE, GREEN]), abs=25)
    assert seen_from(mesh, [(-30, 0)]) == pytest.approx(255 * np.array([RED]), abs=25)
    x, y, z = mesh.vertices.T
    spot, twin = (np.hypot(x - at, y) < 8 for at in (-30, 30))
    assert abs(z[spot].min() - z[twin].min()) > 1.5 > abs(z[spot].max() - z[twin].max())


def test_a_top_drawing_has_the_nearest_side_at_the_bottom():
    top = [np.array([[-100, -60], [100, -60], [100, 0], [0, 90], [-100, 0], [-100, -60]])]
    x, _, z = made([box(-100, -50, 100, 50)], top=top, quality="preview").vertices.T
    assert np.ptp(z) == pytest.approx(150, abs=12)
    assert np.ptp(x[z > z.max() - 25]) < 90 < 170 < np.ptp(x[z < z.min() + 25])


def test_drawings_that_disagree_a_little_lose_no_limb():
    """The side drawing has no arms, and the top drawing has them too short and too deep."""
    front = [*FRONT, oval(-125, 150, 55, 12), oval(125, 150, 55, 12)]
    top = [oval(0, 0, 84, 63), oval(-125, -25, 50, 8), oval(125, 30, 50, 8)]
    mesh = made(front, side=SIDE[:2], top=top, back=[stroke * [1.04, 1] + 9 for stroke in front], quality="preview")
    for x in (-170, -140, -110, 110, 140, 170):
        assert np.ptp(mesh.vertices[np.abs(mesh.vertices[:, 0] - x) < 4, 1]) > 9
    assert as_trimesh(mesh).is_watertight and as_trimesh(mesh).body_count == 1


def test_a_neck_that_is_drawn_lower_from_the_side_is_lined_up():
    def neck(ink):
        rows = np.arange(140, 190)
        return rows[np.argmin([np.ptp(np.flatnonzero(ink[row])) for row in rows])]

    lower = [oval(0, 57, 50, 57), oval(0, 207, 60, 93)]
    sketch = normalise(Strokes.from_lists(FRONT), {"side": Strokes.from_lists(lower)})
    assert abs(neck(sketch.side) - neck(sketch.ink)) <= 4  # It was drawn 11 pixels lower.


@pytest.mark.parametrize(
    ("others", "words"),
    [
        ({"back": [oval(0, 0, 200, 100)]}, "the back drawing makes it 3.* times as wide as the main"),
        ({"side": SIDE, "top": [oval(0, 0, 80, 30)]}, "times as deep as the top drawing"),
        ({"back": [np.array([[-80, 0], [80, 0], [0, 300], [-80, 0]])]}, "lies where the others show nothing"),
        ({"top": [np.array([[0, 0], [0, 100]])]}, "matched by width"),
        ({"back": []}, "Back drawing: .*empty"),
    ],
)
def test_drawings_that_cannot_be_of_one_thing_get_a_clear_message(others, words):
    with pytest.raises(InputError, match=words):
        made(FRONT, quality="preview", **others)


def sheet(spacing=300):
    views = [FRONT, SIDE, BACK]
    return [stroke + np.array([170 + spacing * k, 60]) for k, view in enumerate(views) for stroke in view]


def test_a_turnaround_sheet_with_captions_and_guide_lines_is_one_thing():
    page = drawn(sheet(), size=(950, 460)).convert("RGB")
    pen = ImageDraw.Draw(page)
    for y in (60, 160, 360):
        pen.line([(20, y), (930, y)], (150, 170, 220), 1)
    for k, word in enumerate(("FRONT", "SIDE", "BACK")):
        pen.text((170 + 300 * k, 410), word, "black", ImageFont.load_default(26), "mm")
    mesh = made(page, turnaround="front,side,back")
    assert_has_nose_and_pack(mesh.vertices)
    assert mesh.vertices[:, 0].mean() == pytest.approx((170 - 475) / 950, abs=0.01)
    assert np.ptp(mesh.vertices[:, :2], axis=0) == pytest.approx(np.array([160, 300]) / 950, abs=0.012)


def test_figures_that_stand_close_are_told_apart_and_left_faces_the_other_way():
    strokes = [*FRONT, *(stroke * [-1, 1] + [203, 0] for stroke in SIDE)]
    assert_has_nose_and_pack(made(strokes, turnaround=["front", "left"], quality="preview").vertices)


def test_a_turnaround_must_name_each_view_on_the_page():
    for names, words in [("front,side", "names 2 views, but the page has 3"), ("a,side,back,top", "has 3")]:
        with pytest.raises(InputError, match=words):
            made(sheet(), turnaround=names)
    for names in ("front", "front,side,side", "front,below", "front,front", 3):
        with pytest.raises(InputError, match=r"turnaround|Unknown view"):
            Options(turnaround=names)


def test_the_first_view_is_the_main_one_whatever_it_is_called():
    assert sides_of(("hero", "left", "three-quarter", "back")) == ["main", "left", None, "back"]
    assert sides_of(("side", "front", "top", "back")) == ["main", "left", "top", "side"]
    assert sides_of(("skip", "front", "side")) == [None, "main", "side"]


def test_a_box_stays_exact_and_takes_its_depth_from_the_other_drawings():
    mesh = made([box(0, 0, 200, 120)], side=[box(0, 0, 70, 120)], top=[box(0, 0, 200, 70)])
    assert len(mesh.faces) == 12
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx([200, 120, 70], abs=5)


def test_a_top_drawing_that_is_longer_than_the_main_one_gives_a_smooth_egg():
    mesh = sketchlift.reconstruct([oval(0, 0, 100, 140)], top=[oval(0, 0, 100, 220)], frame="sketch").mesh
    shape = as_trimesh(mesh)
    assert shape.extents == pytest.approx([200, 280, 440], rel=0.05)
    assert np.mean(shape.face_adjacency_angles > np.radians(40)) < 0.002
