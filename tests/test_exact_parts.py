"""Forms are kept for the parts that they explain, and united with the soft surface for the rest."""

import numpy as np
import pytest
from helpers import as_trimesh, example, is_sound, oval, pieces, shadow
from skimage.measure import points_in_poly
from test_exact import BOX, box_lines, oblong, seen

import sketchlift
from sketchlift.geometry.crossings import crossing


def bush(x, y, radius, lobes=5):
    turns = np.linspace(0, 2 * np.pi, 160)
    radii = radius * (1 + 0.25 * np.abs(np.sin(lobes * turns / 2)))
    return np.column_stack([x + radii * np.cos(turns), y + radii * np.sin(turns)])


def box_with_a_bush():
    plant, lines = bush(0, -1.05, 0.45), []
    for line in seen(box_lines()):
        hidden = points_in_poly(line, plant)
        lines += [
            run for run in np.split(line, np.flatnonzero(np.diff(hidden)) + 1) if not points_in_poly(run, plant)[0]
        ]
    return [*lines, plant]


def doodled_cup():
    """Lopsided, with a handle of one line."""
    sides = [(100, 110), (112, 250), (118, 390), (200, 410), (290, 395), (303, 240), (300, 105)]
    return [oval(200, 108, 100, 28), np.array(sides, float), oval(305, 250, 95, 80)[np.r_[60:80, 1:21]]]


def made(strokes, **settings):
    mesh = sketchlift.reconstruct(strokes, **settings).mesh
    assert mesh.polygons is not None and is_sound(mesh) and pieces(mesh) == 1
    corners = np.unique(np.column_stack([mesh.polygons.repeat(3), mesh.faces.ravel()]), axis=0)[:, 0]
    assert (np.bincount(corners) == np.bincount(mesh.polygons) + 2).all()  # Each polygon is a disc.
    return mesh


def square_area(mesh):
    """Of the faces that lie exactly across an axis."""
    shape = as_trimesh(mesh)
    return shape.area_faces[np.abs(shape.face_normals).max(1) > 1 - 1e-9].sum()


@pytest.mark.parametrize("faces", [None, 1000])
def test_a_box_is_exact_and_the_bush_on_it_is_soft(faces):
    mesh = made(box_with_a_bush(), faces=faces)
    assert square_area(mesh) == pytest.approx(8 * BOX @ np.roll(BOX, 1), rel=0.15)
    above = mesh.vertices[mesh.faces].mean(1)[:, 1] > 2.2 * BOX[1]
    assert above.sum() > 300 and (np.bincount(mesh.polygons)[mesh.polygons[above]] == 1).all()
    assert len(mesh.faces) <= (faces or 40_000) and np.bincount(mesh.polygons).tolist().count(2) >= 5
    assert not len(crossing(mesh.vertices, mesh.faces, np.flatnonzero(above)))


def test_a_doodled_cup_is_round_and_its_single_line_is_a_handle():
    mesh = made(doodled_cup(), frame="sketch", category="vessel")
    assert len(mesh.faces) < 8000 and as_trimesh(mesh).euler_number == 0
    assert shadow(mesh)[250, 397:403].all() and not shadow(mesh)[250, 330:380].any()


def test_each_layer_has_the_surface_that_it_names():
    strokes = [[(200, 300), (312, 300), (290, 480), (222, 480), (200, 300)], bush(256, 200, 95)]
    mesh = made({"strokes": strokes, "surfaces": ["lathe", "soft"]}, frame="sketch", view="front")
    sizes, heights = np.bincount(mesh.polygons)[mesh.polygons], -mesh.vertices[mesh.faces].mean(1)[:, 1]
    assert (sizes[heights > 340] > 1).mean() > 0.9 and (sizes[heights < 270] == 1).all()
    assert shadow(mesh)[110:470, 256].all()


def test_layers_of_different_forms_are_united():
    strokes = [oblong(100, 400, 412, 470), [(226, 400), (180, 150), (332, 150), (286, 400)]]
    mesh = made({"strokes": strokes, "surfaces": ["extrude", "lathe"]}, frame="sketch", view="front")
    rim = mesh.vertices[mesh.vertices[:, 1] > -160][:, [0, 2]]
    assert len(mesh.faces) < 3000 and np.ptp(rim, axis=0) == pytest.approx(152, rel=0.1)
    assert square_area(mesh) > 2 * 312 * 70


def test_a_layer_that_is_soft_overrules_the_subject():
    strokes = seen(box_lines())
    drawing = {"strokes": strokes, "surfaces": ["soft"] * len(strokes)}
    assert sketchlift.reconstruct(drawing, surface="exact", quality="preview").mesh.polygons is None


def test_a_preview_is_exact_only_if_that_is_asked_for():
    previews = (sketchlift.reconstruct(example("mug"), surface=each, quality="preview") for each in ("auto", "exact"))
    assert [each.mesh.polygons is None for each in previews] == [True, False]


def test_a_side_drawing_keeps_a_box_exact_unless_it_shows_more():
    front, side = [oblong(0, 0, 300, 200)], [oblong(0, 0, 120, 200)]
    mesh = made(front, side=side, frame="sketch", view="front")
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx([300, 200, 120], rel=0.08)
    assert sketchlift.reconstruct(front, side=[*side, oblong(30, 60, 90, 140)], view="front").mesh.polygons is None
