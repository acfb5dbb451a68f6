"""The artist's word overrules the networks, on soft and exact surfaces alike."""

import numpy as np
import pytest
from helpers import as_trimesh, is_sound, oval, shadow
from test_exact import BOX, box_lines, exact, oblong, proportions, seen

import sketchlift
from sketchlift.sketch.decode import strokes_in
from sketchlift.sketch.intent import filled_of
from sketchlift.sketch.meanings import with_meanings
from sketchlift.sketch.normalise import normalise
from sketchlift.wire.errors import InputError

BLOB, SPOT = oval(256, 256, 200, 150), oval(230, 240, 40)


def said(strokes, fills=None, **words):
    return with_meanings(strokes_in({"strokes": strokes, "fills": fills}), words)


def soft(strokes, **settings):
    mesh = sketchlift.reconstruct(strokes, surface="soft", frame="sketch", **{"quality": "preview"} | settings).mesh
    assert is_sound(mesh)
    return mesh


def front(mesh, x, y):
    return mesh.vertices[np.hypot(*(mesh.vertices[:, :2] - [x, -y]).T) < 10, 2].max()


def test_paint_leaves_the_shape_as_it_would_be_without_it():
    assert soft(said([BLOB, SPOT], meanings=[None, "paint"])).vertices == pytest.approx(soft([BLOB]).vertices)


@pytest.mark.parametrize("quality", ["preview", "standard"])
def test_a_soft_surface_gets_the_holes_recesses_and_bumps_that_are_marked(quality):
    strokes = [BLOB, oval(150, 256, 30), oval(256, 200, 30), oval(256, 312, 30)]
    mesh = soft(said(strokes, meanings=[None, "hole", "recess", "bump"]), quality=quality)
    assert as_trimesh(mesh).euler_number == 0 and not shadow(mesh)[245:267, 139:161].any()
    for y, way in ((200, -1), (312, 1)):
        assert way * (front(mesh, 256, y) - (front(mesh, 210, y) + front(mesh, 302, y)) / 2) > 6


@pytest.mark.parametrize("meaning", ["hole", "recess", "bump"])
def test_a_mark_on_a_box_is_square_to_its_face(meaning):
    ring = np.column_stack([oval(0, 0, 0.3), np.full(80, BOX[2])])
    strokes = [*seen(box_lines()), np.concatenate(seen([ring]))]
    shape = as_trimesh(exact(said(strokes, meanings=[None] * (len(strokes) - 1) + [meaning])))
    plain = as_trimesh(exact(seen(box_lines())))
    depth = (shape.volume - plain.volume) / (np.pi * 0.3**2)
    assert shape.euler_number == (0 if meaning == "hole" else 2)
    assert depth == pytest.approx({"hole": -2 * BOX[2], "recess": -0.15, "bump": 0.15}[meaning], rel=0.3)
    assert (np.abs(shape.face_normals[shape.area_faces > 1e-6]).min(1) < 1e-6).all()


def test_a_fill_is_solid_and_a_gap_between_fills_is_a_hole():
    red, ring = [1, 0, 0], [oval(256, 256, 200), oval(256, 256, 140)]
    assert shadow(soft(said(ring, [red, red]), category="prop"))[156:356, 256].all()
    bars = [oblong(*box) for box in ((50, 50, 450, 220), (50, 290, 450, 450), (50, 50, 220, 450), (290, 50, 450, 450))]
    assert not shadow(soft(said(bars, [red] * 4)))[240:270, 240:270].any()


def test_a_face_that_is_left_unpainted_is_no_hole():
    bars = [oblong(*box) for box in ((50, 50, 450, 180), (50, 330, 450, 450), (50, 50, 180, 450), (330, 50, 450, 450))]
    strokes = said([*bars, oval(230, 240, 10), oval(280, 240, 10)], [[1, 0, 0]] * 4 + [None] * 2)
    assert filled_of(normalise(strokes))[1].sum() == 0


def test_a_known_eye_is_undone_in_the_upright_frame():
    strokes = said(seen(box_lines(), strength=0.2), eye=[0, 0, 5])
    assert proportions(exact(strokes)) == pytest.approx(BOX[[0, 2]] / BOX[1], rel=0.04)
    for surface in ("exact", "soft"):
        matrix = sketchlift.reconstruct(strokes, surface=surface, quality="preview", frame="sketch").to_upright
        assert matrix[3, 2] / matrix[3, 3] == pytest.approx(0.2, rel=0.02)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ({"meanings": [None, "dent"]}, "null or one of"),
        ({"meanings": ["hole"]}, "as many meanings as strokes"),
        ({"meanings": ["hole", "paint"]}, "nothing to mark"),
        ({"surfaces": "soft"}, "must be a list"),
        ({"eye": [0, 0, -1]}, "distance above 0"),
        ({"eye": "near"}, "x, y, distance"),
    ],
)
def test_a_word_that_makes_no_sense_is_refused(words, cause):
    with pytest.raises(InputError, match=cause):
        soft(said([BLOB, SPOT], **words))


def test_a_hole_over_everything_is_refused():
    with pytest.raises(InputError, match="leave nothing"):
        soft(said([SPOT, BLOB], meanings=[None, "hole"]))
