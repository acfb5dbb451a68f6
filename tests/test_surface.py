"""The drawing is kept in the surface, and the surface is sound."""

import numpy as np
import pytest
import trimesh
from helpers import apart, as_trimesh, drawn, example, is_sound, oval
from open3d import geometry, utility
from scipy import ndimage

import sketchlift
from sketchlift.asset.decimation import decimated
from sketchlift.geometry.crossings import crossing
from sketchlift.geometry.marching import marching_cubes
from sketchlift.geometry.planes import blurred, labelled, shrunk
from sketchlift.geometry.thinning import skeleton_of
from sketchlift.geometry.volume import THINNEST, Volume, voxel_pieces, voxels_of
from sketchlift.solid.hidden import without_doubtful_layers
from sketchlift.surface.contour import contoured
from sketchlift.surface.holes import mended
from sketchlift.surface.meshing import mesh_from
from sketchlift.views.maps import Maps
from sketchlift.views.silhouette import silhouette
from sketchlift.wire.data import Mesh
from sketchlift_training.render import render


def soft(strokes, **settings):
    return sketchlift.reconstruct(strokes, frame="sketch", surface="soft", **settings).mesh


def heights(mesh, way=1):
    """The front's z, or minus the back's. Drawn (x, y) from -1 to 1 is at [128 (1 - y), 128 (1 + x)]."""
    return render(mesh.vertices * [1, 1, way], mesh.faces, 256, layers=1).z[0]


def crossings(mesh):
    return crossing(mesh.vertices, mesh.faces, np.arange(len(mesh.faces)))


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


def bump(z, row, column, reach):
    """How far a spot stands out from the cubic surface through a ring around it."""
    rows, columns = np.indices(z.shape) - np.array([row, column])[:, None, None]
    ring = np.abs(np.hypot(rows, columns) - reach - 2) < 2
    terms = [rows[ring] ** i * columns[ring] ** j for i in range(4) for j in range(4 - i)]
    return z[row, column] - np.linalg.lstsq(np.column_stack(terms), z[ring], rcond=None)[0][0]


@pytest.mark.parametrize("settings", [{}, {"flip_depth": True}, {"thickness": 0.5}, {"quality": "high"}])
def test_eyes_stand_out_on_the_drawn_side_only(settings):
    mesh = soft([oval(0, 0, 0.9), oval(-0.3, -0.2, 0.09), oval(0.3, -0.2, 0.09)], **settings)
    for column in (90, 166):
        assert bump(heights(mesh), 154, column, 16) > 0.012
        assert abs(bump(heights(mesh, -1), 154, column, 16)) < 0.008


def test_a_mouth_that_is_one_line_is_a_crease():
    smile = oval(0, 0.1, 0.4, 0.3, turns=0.5)
    shape = as_trimesh(soft([oval(0, 0, 0.9), oval(-0.3, -0.3, 0.09), oval(0.3, -0.3, 0.09), smile]))
    folds = shape.vertices[shape.face_adjacency_edges[shape.face_adjacency_angles > np.radians(20)]].mean(1)
    assert (folds[:, 2] > shape.centroid[2]).all()
    assert np.percentile(np.linalg.norm(smile[:, None] * [1, -1] - folds[:, :2], axis=2).min(1), 80) < 0.02


def test_a_window_shows_in_front_and_not_behind():
    roof = [(-0.9, -0.2), (0, -0.85), (0.9, -0.2), (-0.9, -0.2)]
    windows = [box(x - 0.13, 0, x + 0.13, 0.26) for x in (-0.45, 0.45)]
    mesh = soft([box(-0.75, -0.2, 0.75, 0.8), roof, *windows, box(-0.13, 0.25, 0.13, 0.8)])
    front, back = (np.ptp(np.diff(heights(mesh, way)[111, 42:100], 2)) for way in (1, -1))
    assert front > 0.008 and back < front / 4
    z = heights(mesh)  # Each of a window's four sides is a step.
    for side in (z[111, 48:60], z[111, 81:93], z[89:101, 70], z[122:134, 70]):
        assert np.abs(np.diff(side, 2)).max() > 0.004


def gear():
    angles = np.linspace(0, 2 * np.pi, 41)
    return np.column_stack([np.cos(angles), np.sin(angles)]) * np.resize([0.9, 0.9, 0.7, 0.7], 41)[:, None]


@pytest.mark.parametrize("outline", [gear(), oval(0, 0, 0.9)[:: 79 // 6][[0, 1, 2, 3, 4, 5, 0]], oval(0, 0, 0.9)])
def test_the_hole_of_a_gear_a_nut_or_a_thick_ring_is_the_only_one(outline):
    mesh = soft([outline, oval(0, 0, 0.36)])
    assert heights(mesh)[128, 128] < -9 and as_trimesh(mesh).euler_number == 0


def test_a_crate_has_no_tunnel():
    brace = [[(-0.7, 0.55), (0.55, -0.7)], [(-0.55, 0.7), (0.7, -0.55)]]
    assert as_trimesh(soft([box(-0.9, -0.9, 0.9, 0.9), box(-0.7, -0.7, 0.7, 0.7), *brace])).euler_number == 2


def test_a_mug_has_no_tunnel_but_its_handle():
    assert as_trimesh(soft(example("mug"))).euler_number == 0


@pytest.mark.parametrize("seed", range(4))
def test_crossings_are_those_that_another_library_finds(seed):
    rng, ball = np.random.default_rng(seed), trimesh.creation.icosphere(2)
    vertices = ball.vertices + rng.normal(0, 0.15, ball.vertices.shape) * rng.choice([1, 6], (162, 1), p=[0.97, 0.03])
    other = geometry.TriangleMesh(utility.Vector3dVector(vertices), utility.Vector3iVector(ball.faces))
    # That library passes over faces that share a corner.
    found = {frozenset(pair) for pair in crossings(sketchlift.Mesh(vertices, ball.faces)).tolist()}
    apart = {pair for pair in found if len(np.unique(ball.faces[list(pair)])) == 6}
    assert apart and apart == set(map(frozenset, np.asarray(other.get_self_intersecting_triangles()).tolist()))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("quality", ["preview", "standard"])
def test_a_scribble_does_not_cut_itself_even_with_a_face_budget(seed, quality):
    mesh = soft(list(np.random.default_rng(seed).normal(size=(5, 6, 2)).cumsum(1)), quality=quality)
    for each in (mesh, decimated(mesh, 400)):
        assert is_sound(each) and not len(crossings(each))


@pytest.mark.parametrize("seed", range(5))
def test_a_field_full_of_ties_and_thin_sheets_gives_a_closed_mesh(seed):
    field = np.random.default_rng(seed).choice(np.float32([-2, -2, -1, 0, 1, 2]), (12, 12, 12))
    volume = Volume(field, np.zeros(3), 1).sealed(-2)
    assert is_sound(contoured(volume).mesh) and not len(crossings(mesh_from(volume, "crisp")))


def test_marching_cubes_closes_each_of_its_cases_and_leaves_the_ball_its_volume():
    for case in range(1, 256):
        corners = np.unpackbits(np.uint8([case])).reshape(2, 2, 2)
        mesh = Mesh(*marching_cubes(Volume(np.pad(corners, 2) - np.float32(0.3), np.zeros(3), 1), 0))
        assert is_sound(mesh) and not len(crossings(mesh))
    ball = 10 - np.linalg.norm(np.indices((24, 25, 26), np.float32) - 11.7, axis=0)
    assert as_trimesh(contoured(Volume(ball, np.zeros(3), 0.1)).mesh).volume == pytest.approx(4 / 3 * np.pi, rel=0.01)


def test_marching_cubes_joins_voxels_across_a_sides_diagonal_and_not_across_the_cubes():
    def pieces(other):
        values = np.full((6, 6, 6), -1, np.float32)
        values[2, 2, 2] = values[other] = 1
        return as_trimesh(Mesh(*marching_cubes(Volume(values, np.zeros(3), 1), 0))).body_count

    assert [pieces(other) for other in ((3, 3, 2), (2, 3, 1), (1, 2, 3), (3, 3, 3))] == [1, 1, 1, 2]


def test_a_doubtful_patch_of_second_layer_is_dropped_and_a_sure_one_keeps_its_doubtful_edge():
    layered = np.zeros((40, 40), np.float32)
    layered[5:15, 5:35] = layered[25:35, 5:35] = 0.55
    layered[9, 9] = layered[26:34, 6:34] = 0.9
    kept = without_doubtful_layers(Maps(*[np.ones_like(layered)] * len(Maps._fields))._replace(layered=layered)).layered
    assert not kept[:20].any() and np.array_equal(kept[20:], layered[20:])


def test_a_small_hidden_hole_is_closed_and_a_narrow_drawn_slit_is_opened():
    x, y, z = np.indices((30, 30, 30), np.float32) - 14.5
    block = np.minimum(np.minimum(11 - np.abs(x), 11 - np.abs(y)), 11 - np.abs(z)).clip(-2, 2)
    drawn = np.minimum(block, np.maximum(np.abs(x - 5) - 1.1, np.abs(y) - 6))
    torn = np.minimum(block, np.hypot(y, z + 3) - 1.2)
    field = mended(*(Volume(values, np.zeros(3), 1).sealed(-2) for values in (torn, drawn)))
    assert field.values[19:21, 12:18].max() < 0 < field.values[6:16, 14, 11].min()


@pytest.mark.parametrize("quality", ["preview", "standard"])
@pytest.mark.parametrize("half", [(5, 3), (3, 5), (5, 4), (2, 1)])
def test_a_bare_oval_is_an_egg_and_never_a_slab(half, quality):
    shape = as_trimesh(sketchlift.reconstruct([oval(0, 0, *half)], frame="sketch", quality=quality).mesh)
    assert shape.volume / shape.extents.prod() == pytest.approx(np.pi / 6, abs=0.08)


@pytest.mark.parametrize("gap", [3, 5, 8])
def test_a_narrow_gap_between_two_slats_stays_open_all_along(gap):
    mask = np.zeros((256, 256), np.float32)
    mask[60:200, 40:216] = 1
    mask[130 : 130 + gap, 60:] = 0
    ink = (mask > 0) & ~shrunk(mask > 0, 3)
    outline = silhouette(mask, ink, 0.006, THINNEST * 2 / 128)
    assert (outline[130 + gap // 2, 66:] < -1 / 128).all() and (outline[[120, 145], 45:210] > 0).all()


@pytest.mark.parametrize("share", [0, 0.2, 0.4])
def test_runs_of_voxels_fall_into_the_same_pieces_as_the_voxels_do(share):
    inside = np.pad(np.random.default_rng(0).random((9, 12, 15)) < share, 1)
    runs, piece = voxel_pieces(inside)
    assert np.array_equal(voxels_of(runs), np.argwhere(inside))
    assert np.array_equal(piece.repeat(runs[:, 3] - runs[:, 2]) + 1, ndimage.label(inside)[0][inside])


@pytest.mark.parametrize("width", [1, 7])
def test_the_rim_lies_on_the_outer_side_of_the_pen_at_its_tips_and_in_its_notches(width):
    angles = np.linspace(0, 2 * np.pi, 400)
    flower = 256 + (170 + 45 * np.cos(5 * angles))[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    image = drawn([flower], width)
    mesh, wanted = soft(image), ndimage.binary_fill_holes(np.asarray(image.convert("L")) < 128)[::-1]
    found = render(2 * mesh.vertices, mesh.faces, 512, layers=1).hits > 0
    assert (found ^ wanted).sum() < 0.012 * wanted.sum()
    assert max(apart(found, wanted).max(), apart(wanted, found).max()) < 3


def test_a_thing_that_is_drawn_from_the_front_faces_forward():
    turn = sketchlift.reconstruct(example("bear"), frame="sketch", symmetry="off", category="human").to_upright
    assert turn[:3, :3] == pytest.approx(np.eye(3))


@pytest.mark.parametrize("blur", [0.5, 1, 2.5])
def test_thinning_keeps_every_piece_and_hole_and_leaves_only_lines(blur):
    def counts(mask):
        return labelled(mask, 8)[1], labelled(~np.pad(mask, 1))[1]

    for noise in np.random.default_rng(0).random((10, 80, 90)):
        mask = blurred(noise, blur) > 0.51
        middle = skeleton_of(mask)
        assert counts(middle) == counts(mask) and not (middle & ~mask).any()
        assert not shrunk(middle, 3).any() and skeleton_of(middle).sum() > 0.99 * middle.sum()
