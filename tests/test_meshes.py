"""What any result can be relied on for, with the shipped weights."""

import numpy as np
import pytest
from helpers import EXAMPLES, apart, as_trimesh, drawn, example, is_sound, oval, pieces, shadow
from scipy import ndimage
from scipy.spatial import cKDTree

import sketchlift
from sketchlift.surface.grid import solve_on_grid
from sketchlift.surface.meshing import mesh_from
from sketchlift.surface.screened import solve_screened


def on_page(strokes, **settings):
    return sketchlift.reconstruct(strokes, frame="sketch", **settings).mesh


@pytest.mark.parametrize("name", ["airplane", "bear", "mug"])
@pytest.mark.parametrize(("quality", "tolerance"), [("preview", 9), ("standard", 6), ("high", 6)])
def test_the_mesh_is_one_sound_piece_that_lies_on_the_drawing(name, quality, tolerance):
    mesh = on_page(example(name), quality=quality)
    ink, covered = np.asarray(drawn(example(name), 1, 1, 0, "1")), shadow(mesh)
    assert is_sound(mesh) and pieces(mesh) == 1
    assert np.percentile(apart(ink, covered), 99) < tolerance
    assert np.percentile(apart(covered ^ ndimage.binary_erosion(covered), ink), 95) < tolerance


def test_the_cloud_lies_on_the_mesh_and_faces_outward():
    result = sketchlift.reconstruct(EXAMPLES / "duck.png")
    distance, nearest = cKDTree(result.mesh.vertices).query(result.cloud.points)
    assert np.percentile(distance, 99) < 0.01
    assert np.percentile((as_trimesh(result.mesh).vertex_normals[nearest] * result.cloud.normals).sum(1), 2) > 0.8


def test_a_circle_gives_a_smooth_ball():
    shape = as_trimesh(on_page([oval(0, 0, 1)], surface="soft"))
    assert 1.4 < shape.extents[2] < 2.4
    assert np.degrees(np.percentile(shape.face_adjacency_angles, 99)) < 6


def test_a_drawn_box_has_flat_faces_and_crisp_creases():
    from sketchlift.geometry.frames import camera

    axes = camera(35, 25)
    corners = {(x, y, z): (axes @ [x, 0.8 * y, z])[:2] * [1, -1] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)}
    edges = [(a, b) for a in corners for b in corners if a < b and np.abs(np.subtract(a, b)).sum() == 2]
    shape = as_trimesh(on_page([[corners[a], corners[b]] for a, b in edges if a != (-1, -1, -1)]))
    front = shape.face_normals[shape.face_normals[:, 2] > 0.25]
    side = (front @ axes).argmax(1)
    for k in range(3):
        mean = np.median(front[side == k], 0)
        spread = np.degrees(np.arccos((front[side == k] @ mean / np.linalg.norm(mean)).clip(max=1)))
        assert np.median(spread) < 4
        assert np.mean(spread > 15) < 0.15


def feet(mesh):
    """How many separate things stand near the ground."""
    low = mesh.vertices[:, 1] < 0.17 * mesh.vertices[:, 1].max()
    legs = as_trimesh(mesh)
    legs.update_faces(low[mesh.faces].all(1))
    legs.remove_unreferenced_vertices()
    return legs.body_count


def test_legs_drawn_as_single_lines_come_out_whole_and_attached():
    mesh = sketchlift.reconstruct(EXAMPLES / "chair.png").mesh
    assert (feet(mesh), pieces(mesh)) == (4, 1)


def test_a_chair_seen_from_the_front_gets_the_two_legs_that_are_hidden():
    def rectangle(left, top, right, bottom):
        return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]

    back = [[(0, 100), (0, 0), (100, 0), (100, 100)]]
    chair = [*back, rectangle(-2, 100, 102, 110), rectangle(0, 110, 9, 195), rectangle(91, 110, 100, 195)]
    assert feet(sketchlift.reconstruct(chair).mesh) == 4


def test_a_handles_hole_stays_a_hole():
    covered = shadow(on_page(example("mug")))
    assert not covered[230:260, 360:395].any()
    assert covered[230:260, 430].all() and covered[200:380, 130:310].all()


@pytest.mark.parametrize("turns", [0.93, 0.8])
def test_a_gap_in_the_outline_does_not_empty_the_shape(turns):
    assert shadow(on_page([oval(256, 256, 200, 140, turns=turns)]))[230:330, 130:330].all()


def test_a_stick_figure_stays_sticks():
    sticks = [[(256, 130), (256, 300)], [(140, 230), (256, 170), (372, 230)], [(170, 480), (256, 300), (342, 480)]]
    covered = shadow(on_page([oval(256, 80, 50), *sticks]))
    assert covered[80, 256] and not covered[400:480, 245:267].any() and not covered[240:300, 180:225].any()


def test_a_hat_drawn_apart_stays_apart_and_there_are_no_crumbs():
    hat = [[(200, -10), (312, -10), (290, -25), (285, -80), (227, -80), (222, -25), (200, -10)]]
    bodies = as_trimesh(on_page(example("bear") + hat)).split(only_watertight=False)
    assert sorted(body.bounds[0, 1] > 0 for body in bodies) == [False, True]


def test_a_chair_drawn_at_an_angle_stands_level_and_faces_forward():
    vertices = sketchlift.reconstruct(EXAMPLES / "chair.png").mesh.vertices
    tall = vertices[:, 1].max()
    assert vertices[:, 1].min() == pytest.approx(0, abs=1e-6)
    for x in (-1, 1):
        for z in (-1, 1):
            assert vertices[(vertices[:, 0] * x > 0) & (vertices[:, 2] * z > 0), 1].min() < 0.1 * tall
    back = vertices[vertices[:, 1] > 0.8 * tall]
    assert back[:, 2].max() < 0
    assert np.ptp(back[:, 0]) > 2.5 * np.ptp(back[:, 2])


def test_an_animal_drawn_in_profile_faces_forward():
    result = sketchlift.reconstruct(EXAMPLES / "duck.png")
    assert result.mesh.vertices[result.mesh.vertices[:, 1].argmax(), 2] > 0.05
    assert result.category == "bird"


def test_the_side_drawing_is_obeyed():
    def misfit(mesh):
        turned = sketchlift.Mesh(mesh.vertices[:, ::-1] * [-1, 1, 1], mesh.faces)
        turned.vertices[:, 0] += wanted_centre - (turned.vertices[:, 0].min() + turned.vertices[:, 0].max()) / 2
        return (shadow(turned) ^ wanted).sum() / wanted.sum()

    front, side = (np.concatenate(example(name))[:, 1] for name in ("bear", "side/bear"))
    side = [(s - [0, side.min()]) * np.ptp(front) / np.ptp(side) + [0, front.min()] for s in example("side/bear")]
    wanted = ndimage.binary_fill_holes(np.asarray(drawn(side, 2, 1, 0, "1")))
    wanted_centre = np.mean([np.concatenate(side)[:, 0].min(), np.concatenate(side)[:, 0].max()])
    assert misfit(on_page(example("bear"), side=side)) < 0.1 < 0.2 < misfit(on_page(example("bear")))


@pytest.mark.parametrize("depth", [0.3, 2.5])
def test_a_side_drawing_sets_the_depth(depth):
    mesh = on_page([oval(0, 0, 1)], side=[oval(50, 7, 10 * depth, 10)])
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx([2, 2, 2 * depth], rel=0.08)


def test_flip_depth_swaps_near_and_far():
    plain, flipped = (on_page(example("airplane"), flip_depth=flip).vertices for flip in (False, True))
    assert np.median(cKDTree(plain * [1, 1, -1]).query(flipped)[0]) < 4
    assert np.median(cKDTree(plain).query(flipped)[0]) > 12


def test_the_view_hint_decides_how_a_drawing_is_read():
    def height(view):
        return np.ptp(sketchlift.reconstruct([oval(0, 0, 1, 3)], view=view).mesh.vertices[:, 1])

    assert height("front") > 5 and height("top") < 4


def test_the_category_hint_decides_how_a_drawing_is_read():
    fish, vessel = (np.ptp(on_page([oval(0, 0, 3, 1)], category=c).vertices[:, 2]) for c in ("fish", "vessel"))
    assert fish < 0.8 * vessel


@pytest.mark.parametrize("strokes", [[[(0, 0), (5, 0)]], [[(0, 0), (0, 5)]], [[(0, 0)], [(3, 4)]]])
def test_a_single_line_or_two_dots_give_a_sound_mesh(strokes):
    assert is_sound(on_page(strokes))


@pytest.mark.parametrize("solve", [solve_on_grid, solve_screened])
def test_each_poisson_solver_recovers_a_torus_from_uneven_points(solve):
    rng = np.random.default_rng(0)
    around, across = 2 * np.pi * rng.random(30_000) ** 1.5, 2 * np.pi * rng.random(30_000)
    ring = np.stack([np.cos(around), np.sin(around), 0 * around], 1)
    normals = ring * np.cos(across)[:, None] + np.outer(np.sin(across), [0, 0, 1])
    mesh = mesh_from(solve(sketchlift.PointCloud(0.6 * ring + 0.2 * normals, normals), 0.025), "crisp")
    assert is_sound(mesh) and as_trimesh(mesh).euler_number == 0
    assert np.abs(np.hypot(np.hypot(*mesh.vertices[:, :2].T) - 0.6, mesh.vertices[:, 2]) - 0.2).max() < 0.008


def test_the_two_solvers_agree_on_a_drawing():
    grid, screened = (on_page(example("airplane"), solver=solver) for solver in ("grid", "screened"))
    assert is_sound(screened)
    assert np.percentile(cKDTree(grid.vertices).query(screened.vertices)[0], 99) < 5


@pytest.mark.parametrize(("name", "budget"), [("mug", 3000), ("airplane", 1001), ("bear", 100)])
def test_a_face_budget_is_met_and_the_mesh_stays_sound_and_keeps_its_holes(name, budget):
    full, reduced = (sketchlift.reconstruct(example(name), faces=n, surface="soft") for n in (None, budget))
    assert budget - 4 < len(reduced.mesh.faces) <= budget and is_sound(reduced.mesh)
    assert len(reduced.vertex_parts) == len(reduced.mesh.vertices)
    before, after = as_trimesh(full.mesh), as_trimesh(reduced.mesh)
    assert after.euler_number == before.euler_number
    # A mirrored mesh has the volume of twice its better half, so the reduction is judged without that.
    plain = (sketchlift.reconstruct(example(name), faces=n, surface="soft", symmetry="off") for n in (None, budget))
    before, after = (as_trimesh(result.mesh) for result in plain)
    assert after.volume == pytest.approx(before.volume, rel=0.03 if budget > 1000 else 0.3)


@pytest.mark.parametrize("thickness", [0.4, 2])
def test_thickness_changes_only_the_depth(thickness):
    meshes = (on_page([oval(0, 0, 2, 1)], **settings) for settings in ({"surface": "soft"}, {"thickness": thickness}))
    plain, changed = (np.ptp(mesh.vertices, axis=0) for mesh in meshes)
    assert changed == pytest.approx(plain * [1, 1, thickness], rel=0.05)


def test_a_mug_that_is_drawn_from_above_is_hollow():
    shape = as_trimesh(sketchlift.reconstruct(example("mug")).mesh)
    assert shape.volume < 0.45 * shape.convex_hull.volume


def test_a_crop_leaves_out_part_of_an_image_and_the_rest_stays_in_its_place():
    vertices = on_page(drawn([oval(128, 256, 80), oval(400, 100, 60)]), crop=(0.5, 0, 0, 0)).vertices
    assert (vertices.min(0) + vertices.max(0))[:2] / 2 == pytest.approx([144 / 512, 156 / 512], abs=0.01)


def test_sensitivity_finds_a_faint_line_or_loses_ruled_ones():
    with pytest.raises(sketchlift.InputError, match="blank"):
        on_page(faint := drawn([oval(256, 256, 100)], ink=(246, 246, 246)))
    assert np.ptp(on_page(faint, sensitivity=0.8).vertices[:, 0]) == pytest.approx(200 / 512, abs=0.02)

    ruled = drawn([[(0, y), (511, y)] for y in range(20, 512, 40)], 2, ink=(190, 200, 230))
    ruled = np.minimum(np.asarray(ruled), np.asarray(drawn([oval(256, 256, 100)])))
    assert np.ptp(on_page(ruled, sensitivity=0.1).vertices[:, 0]) == pytest.approx(200 / 512, abs=0.02)


@pytest.mark.parametrize(
    "bad", [{"faces": 3}, {"thickness": 0}, {"crop": (0.6, 0, 0.6, 0)}, {"crop": 1}, {"sensitivity": 2}]
)
def test_an_option_out_of_range_is_explained(bad):
    with pytest.raises(sketchlift.InputError, match=next(iter(bad))):
        on_page([oval(0, 0, 1)], **bad)
