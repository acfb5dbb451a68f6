"""Made things come out flat, round and light, and everything else stays soft."""

import numpy as np
import pytest
from helpers import EXAMPLES, as_trimesh, drawn, example, is_sound, oval, pieces
from manifold3d import ManifoldError
from trimesh.intersections import mesh_plane

import sketchlift
from sketchlift.exact import uniting
from sketchlift.geometry.crossings import crossing
from sketchlift.geometry.frames import camera

BOX = np.array([1.0, 0.6, 0.75])


def seen(lines, strength=0, wobble=0):
    """Strokes for polylines in space, from above and to the right. The eye is 1 / `strength` away."""
    rng, strokes = np.random.default_rng(0), []
    for line in lines:
        for a, b in zip(line, line[1:]):
            points = np.linspace(a, b, 30) @ camera(35, 25).T
            shake = wobble * np.sin(np.linspace(0, 7, 30)[:, None] + rng.uniform(0, 7, 2))
            strokes.append(points[:, :2] / (1 - strength * points[:, 2:]) * [1, -1] + shake)
    return strokes


def box_lines():
    rim = [(-1, 1, -1), (1, 1, -1), (1, -1, -1), (1, -1, 1), (-1, -1, 1), (-1, 1, 1), (-1, 1, -1)]
    return [np.array(line) * BOX for line in (rim, [(-1, 1, 1), (1, 1, 1), (1, 1, -1)], [(1, 1, 1), (1, -1, 1)])]


def oblong(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)], float)


def hut():
    roof = [(-1.2, 0), (0, -0.9), (1.2, 0), (-1.2, 0)]
    return [oblong(-1, 0, 1, 1.2), roof, oblong(-0.7, 0.45, -0.25, 1.2), oblong(0.2, 0.3, 0.7, 0.7)]


def exact(strokes, **settings):
    mesh = sketchlift.reconstruct(strokes, **settings).mesh
    assert mesh.polygons is not None and is_sound(mesh) and pieces(mesh) == 1
    a, b = as_trimesh(mesh).face_normals[crossing(mesh.vertices, mesh.faces, np.arange(len(mesh.faces))).T]
    assert (a * b).sum(1) == pytest.approx(1)  # Triangles of one flat face can seem to cross, by rounding.
    for polygon in np.unique(mesh.polygons):  # Each is a disc with no vertex inside it.
        faces = mesh.faces[mesh.polygons == polygon]
        assert len(np.unique(faces)) == len(faces) + 2
    return mesh


def base(mesh):
    shape = as_trimesh(mesh)
    return np.bincount(mesh.polygons, -shape.face_normals[:, 1] * shape.area_faces).argmax()


def proportions(mesh):
    x, y, z = np.ptp(mesh.vertices, axis=0)
    return [max(x, z) / y, min(x, z) / y]


@pytest.mark.parametrize(("strength", "wobble"), [(0, 0), (0.2, 0), (0.15, 0.012)])
def test_a_box_is_six_square_faces_with_the_proportions_drawn(strength, wobble):
    mesh = exact(seen(box_lines(), strength, wobble))
    assert len(mesh.faces) == 12 and len(np.unique(mesh.polygons)) == 6
    assert np.abs(as_trimesh(mesh).face_normals).max(1) == pytest.approx(1, abs=1e-9)
    assert proportions(mesh) == pytest.approx(BOX[[0, 2]] / BOX[1], rel=0.08)


def test_a_box_in_perspective_lies_on_its_ink_in_the_sketch_frame():
    strokes = seen(box_lines(), strength=0.2)
    corners = exact(strokes, frame="sketch").vertices[:, :2] * [1, -1]
    assert max(np.linalg.norm(corners - stroke[0], axis=1).min() for stroke in strokes) < 0.03


def test_a_shaky_box_in_a_broad_pen_is_exact_too():
    exact(drawn([256 + 170 * stroke for stroke in seen(box_lines(), wobble=0.02)], width=9))


def test_a_panel_is_sunk_as_deep_as_it_is_drawn():
    x, y, z = BOX - [0.2, 0.2, 0]
    rim = np.array([(-x, -y, z), (x, -y, z), (x, y, z), (-x, y, z), (-x, -y, z)])
    floor = [np.array([(-x, y - 0.08, z - 0.15), (-x, -y, z - 0.15), (x - 0.1, -y, z - 0.15)])]
    shape = as_trimesh(exact(seen([*box_lines(), rim, *floor])))
    assert shape.convex_hull.volume - shape.volume == pytest.approx(4 * x * y * 0.15, rel=0.25)


def test_a_mug_is_round_and_hollow_and_has_its_handle():
    mesh = exact(example("mug"))
    shape, foot = as_trimesh(mesh), mesh.vertices[np.unique(mesh.faces[mesh.polygons == base(mesh)])]
    radii = np.linalg.norm(foot - foot.mean(0), axis=1)
    assert len(foot) >= 32 and radii.std() < 1e-6 * radii.mean()
    assert shape.euler_number == 0 and shape.volume < 0.4 * shape.convex_hull.volume
    assert len(mesh.faces) < 4000 and np.mean(np.bincount(mesh.polygons) == 2) > 0.7


def test_a_face_budget_takes_segments_and_keeps_the_polygons():
    assert 300 < len(exact(example("mug"), faces=800).faces) <= 800


def test_a_house_that_is_drawn_square_on_keeps_its_door_and_window_on_the_drawn_side():
    shape = as_trimesh(exact(hut(), frame="sketch", category="building"))
    front, back = (shape.face_normals[:, 2] * way > 0.999 for way in (1, -1))
    levels = [len(np.unique(shape.triangles_center[side, 2].round(6))) for side in (front, back)]
    assert levels == [3, 2]  # The gable, the wall, and on the front the two recesses.
    assert len(shape.faces) < 150


def test_a_circle_gives_a_true_ball():
    vertices = exact([oval(0, 0, 1)], surface="exact", frame="sketch").vertices
    assert np.linalg.norm(vertices - (vertices.min(0) + vertices.max(0)) / 2, axis=1) == pytest.approx(1, abs=0.04)


def test_the_artist_can_say_whether_an_outline_is_turned_or_pushed_back():
    outline = [[(-0.3, -1), (0.3, -1), (0.7, 1), (-0.7, 1), (-0.3, -1)]]
    turned, pushed = (exact(outline, surface=surface, view="front") for surface in ("lathe", "extrude"))
    assert as_trimesh(turned).extents == pytest.approx([1.4, 2, 1.4], abs=0.08) and len(turned.faces) > 100
    assert len(np.unique(pushed.polygons)) == 6


def test_a_bear_stays_soft_and_so_does_a_box_if_that_is_asked_for():
    for strokes, surface in ((example("bear"), "auto"), (seen(box_lines()), "soft")):
        mesh = sketchlift.reconstruct(strokes, surface=surface).mesh
        assert mesh.polygons is None and len(mesh.faces) > 2000


def test_a_failed_union_gives_the_soft_mesh(monkeypatch):
    def failing(*_):
        raise ManifoldError("failed")

    monkeypatch.setattr(uniting, "built", failing)
    mesh = sketchlift.reconstruct(seen(box_lines()), surface="exact", quality="preview").mesh
    assert mesh.polygons is None and is_sound(mesh)


@pytest.mark.parametrize("seed", range(3))
def test_a_scribble_gives_a_closed_mesh_even_if_it_is_to_be_exact(seed):
    strokes = np.random.default_rng(seed).normal(size=(3, 6, 2)).cumsum(1)
    assert is_sound(sketchlift.reconstruct(list(strokes), surface="exact", quality="preview").mesh)


def test_the_cloud_lies_on_an_exact_mesh_and_rebuilds_it():
    result = sketchlift.reconstruct([[(0, 0), (4, 0), (4, 3), (0, 3), (0, 0)]], surface="extrude")
    low, high = result.mesh.vertices.min(0), result.mesh.vertices.max(0)
    inset = np.minimum(result.cloud.points - low, high - result.cloud.points).min(1)
    assert len(result.mesh.faces) == 12 and np.abs(inset).max() < 0.01
    assert np.ptp(sketchlift.rebuild(result.cloud).vertices, axis=0) == pytest.approx(high - low, rel=0.03)


@pytest.mark.parametrize("surface", ["auto", "exact"])
def test_legs_drawn_as_single_lines_keep_a_thickness(surface):
    shape = as_trimesh(sketchlift.reconstruct(EXAMPLES / "chair.png", surface=surface).mesh)
    height = shape.extents[1]
    ends = mesh_plane(shape, [0, 1, 0], [0, 0.25 * height, 0])
    around = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).sum()
    assert shape.body_count == 1 and around > 3 * np.pi * 0.02 * height  # Three legs, each a fiftieth as thick.
