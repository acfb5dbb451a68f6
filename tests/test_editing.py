"""Add, cut and reshape, on meshes whose true shapes are known."""

import io
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from helpers import as_trimesh, drawn, drum, is_sound, oval, pieces
from manifold3d import Manifold, Mesh64
from PIL import Image
from scipy.spatial import cKDTree
from shapes import BALL, HORN, ball_with_uvs, curve, solid

import sketchlift
from sketchlift.geometry.crossings import crossing
from sketchlift.geometry.frames import camera
from sketchlift.wire.edited import KEPT, NEW
from sketchlift.wire.polygons import outlines

BULGE = curve((0.5, 0.866), (0.85, 0.7), (1.25, 0.3), (1.1, -0.1), (0.866, -0.5))
DENT = curve((0.5, 0.866), (0.66, 0.5), (0.75, 0.1), (0.866, -0.5))
STROKES = {"add": HORN, "cut": oval(0.5, 0.4, 0.2), "reshape": BULGE}


def edit(mesh, mode, *lines, **settings):
    """The lines have y up, as the mesh does."""
    return sketchlift.edit(mesh, [np.array(line) * [1, -1] for line in lines], mode=mode, **settings)


def holds(mesh, *points):
    shape = Manifold(Mesh64(np.array(mesh.vertices, float), mesh.faces.astype(np.uint64)))
    return [bool(turns) for turns in shape.winding_number(np.array(points, float))]


def tunnels(mesh):
    return pieces(mesh) - as_trimesh(mesh).euler_number // 2


def crosses_itself(mesh):
    return len(crossing(mesh.vertices, mesh.faces, np.arange(len(mesh.faces)))) > 0


def outline_misses(mesh, line):
    shadow = Manifold(Mesh64(np.array(mesh.vertices), mesh.faces.astype(np.uint64))).project()
    rim = max(shadow.to_polygons(), key=len)
    dense = rim + np.linspace(0, 1, 30)[:, None, None] * (np.roll(rim, 1, 0) - rim)
    return cKDTree(dense.reshape(-1, 2)).query(line)[0].max()


def test_a_horn_grows_from_the_outline_as_one_solid_with_a_rounded_seam():
    horned = edit(BALL, "add", HORN)
    assert is_sound(horned) and pieces(horned) == 1 and not tunnels(horned) and not crosses_itself(horned)
    assert outline_misses(horned, HORN[8:-8]) < 0.05
    assert holds(horned, (0.6, 1.1, 0.1), (0.6, 1.1, -0.1), (0.6, 1.1, 0.25)) == [True, True, False]
    shape, new = as_trimesh(horned), horned.kinds == NEW
    seam = new[shape.face_adjacency].sum(1) == 1
    assert np.degrees(np.percentile(shape.face_adjacency_angles[seam], 90)) < 30
    assert np.linalg.norm(horned.vertices[horned.new_vertices] - [0.6, 1.1, 0], axis=1).max() < 0.75


@pytest.mark.parametrize("style", ["two strokes", "short", "overshooting", "sketchy", "image"])
def test_a_horn_may_be_drawn_as_people_draw(style):
    jitter = np.random.default_rng(0).normal(0, 0.004, (20, 2))
    lines = {
        "two strokes": [HORN[:58], HORN[60:][::-1]],
        "short": [HORN[4:-4]],
        "overshooting": [np.vstack([[0.26, 0.78], HORN, [0.7, 0.55]])],
        "sketchy": [HORN[k : k + 22] + jitter[k // 6] for k in range(0, 110, 6)],
    }.get(style)
    page = drawn([HORN * [128, -128] + 256])
    horned = edit(BALL, "add", *lines) if lines else sketchlift.edit(BALL, page, mode="add", scale=4)
    assert is_sound(horned) and pieces(horned) == 1 and not tunnels(horned)
    assert holds(horned, (0.6, 1.1, 0.1), (0.6, 1.1, -0.1), (0.72, 1.42, 0), (0.6, 1.1, 0.28)) == [1, 1, 1, 0]


def test_a_handle_keeps_its_hole_and_does_not_come_through_a_thin_wall():
    cup = Manifold.cylinder(2, 0.8, quality=32) - Manifold.cylinder(2, 0.74, quality=32).translate((0, 0, 0.1))
    cup = solid(cup.translate((0, 0, -1)).rotate((-90, 0, 0)))
    outer = curve((0.8, 0.7), (1.5, 0.5), (1.5, -0.4), (0.8, -0.65))
    inner = curve((0.82, 0.45), (1.28, 0.35), (1.28, -0.25), (0.8, -0.4))
    for mug in (edit(cup, "add", outer, inner), edit(cup, "add", outer)):
        assert is_sound(mug) and pieces(mug) == 1 and tunnels(mug) == 1 and len(mug.faces) < 2500
        assert holds(mug, (1.1, 0, 0), (1.56, 0.05, 0)) == [False, True]
        assert np.hypot(*mug.vertices[mug.new_vertices][:, ::2].T).min() > 0.75


@pytest.mark.parametrize("as_image", [False, True])
def test_many_small_spikes_are_as_many_parts(as_image):
    turns = np.arange(10)[:, None] * np.pi / 5 + [-0.12, 0, 0.12]
    spikes = np.stack([np.cos(turns), np.sin(turns)], 2) * [[0.98], [1.5], [0.98]]
    page = drawn(spikes * [128, -128] + 256)
    spiky = sketchlift.edit(BALL, page, mode="add", scale=4) if as_image else edit(BALL, "add", *spikes)
    assert is_sound(spiky) and all(holds(spiky, *np.pad(0.8 * spikes[:, 1], ((0, 0), (0, 1)))))


def test_a_small_arch_is_an_ear_unless_tubes_are_asked_for():
    arch = curve((-0.25, 0.96), (-0.22, 1.3), (0.22, 1.3), (0.25, 0.96))
    assert [tunnels(edit(BALL, "add", arch, tubes=tubes)) for tubes in (False, True)] == [0, 1]


def test_a_loop_on_the_surface_is_a_nose_and_a_single_line_is_a_tail():
    nosed = edit(BALL, "add", oval(0.1, 0, 0.25, 0.2, turns=1.12))
    assert is_sound(nosed) and nosed.vertices[:, 2].max() > 1.12 and nosed.vertices[nosed.new_vertices, 2].min() > 0.8
    line = curve((0.98, -0.3), (1.4, -0.3), (1.7, 0.1), (1.6, 0.6))
    tailed = edit(BALL, "add", line)
    assert is_sound(tailed) and pieces(tailed) == 1 and all(holds(tailed, *np.pad(line[:-3], ((0, 0), (0, 1)))))
    assert holds(tailed, (1.35, 0.1, 0)) == [False]


def test_a_part_drawn_over_two_things_at_different_depths_grows_from_the_nearer():
    posts = [Manifold.cube((0.1, 2, 0.1), True).translate((x, 0, z)) for x, z in [(-0.1, 1), (0.1, -1)]]
    knobbed = edit(solid(posts[0] + posts[1]), "add", oval(0, 0, 0.3))
    assert pieces(knobbed) == 2 and holds(knobbed, (0, 0, 1), (0, 0, 0)) == [True, False]


def test_a_loop_drills_and_a_line_slices_off_the_smaller_side_of_only_what_it_crosses():
    drilled = edit(BALL, "cut", oval(0.4, 0.2, 0.25))
    assert is_sound(drilled) and tunnels(drilled) == 1 and drilled.sharp.any()
    assert holds(drilled, (0.4, 0.43, 0.5), (0.4, 0.47, 0.5)) == [False, True]
    for line in ([(-1.1, 0.5), (1.1, 0.5)], [(0.8, 0.5), (-0.8, 0.5)]):
        sliced = edit(BALL, "cut", line)
        assert is_sound(sliced) and pieces(sliced) == 1
        assert sliced.vertices[:, 1].max() == pytest.approx(0.5, abs=2e-3) and sliced.vertices[:, 1].min() < -0.99
    fork = solid(Manifold.cube((3, 3, 1)) - Manifold.cube((1, 3, 2)).translate((1, 1, -0.5)))
    trimmed = edit(fork, "cut", [(-0.3, 2), (1.3, 2)])
    assert holds(trimmed, (0.5, 1.9, 0.5), (0.5, 2.1, 0.5), (2.5, 2, 0.5), (2.5, 2.9, 0.5)) == [1, 0, 1, 1]


@pytest.mark.parametrize("line", [BULGE, DENT])
def test_the_outline_follows_a_redrawn_stretch(line):
    reshaped = edit(BALL, "reshape", line)
    assert is_sound(reshaped) and not crosses_itself(reshaped) and outline_misses(reshaped, line) < 0.04
    assert np.array_equal(reshaped.faces, BALL.faces)


def test_a_coarse_mesh_gets_the_edges_that_it_needs_to_follow():
    line = curve((-0.7, 1), (-0.3, 1.2), (0, 1.4), (0.3, 1.2), (0.7, 1))
    roofed = edit(solid(Manifold.cube((2, 2, 2), True)), "reshape", line)
    assert is_sound(roofed) and outline_misses(roofed, line) < 0.05 and len(roofed.faces) < 3000
    assert all(holds(roofed, (0, 1.3, 0.95), (0, 1.3, -0.95)))


def test_reshaping_one_leg_leaves_the_leg_beside_it():
    legs = [Manifold.cylinder(2, 0.3, quality=24).translate((x, 0, 0)) for x in (-0.4, 0.4)]
    body = (legs[0] + legs[1] + Manifold.cube((1.4, 0.6, 0.3)).translate((-0.7, -0.3, 1.9))).rotate((-90, 0, 0))
    body = solid(body.refine_to_length(0.08))
    thicker = edit(body, "reshape", curve((0.7, 0.1), (0.95, 0.7), (0.7, 1.3)))
    moved = thicker.vertices[thicker.moved(body.vertices)]
    assert thicker.vertices[:, 0].max() > 0.93 and moved[:, 0].min() > 0 and holds(thicker, (0.13, 0.7, 0)) == [True]


@pytest.mark.parametrize("mode", STROKES)
def test_all_beyond_its_reach_keeps_its_exact_vertices_uvs_and_colours(mode):
    given = ball_with_uvs()
    edited, far = edit(given, mode, STROKES[mode]), np.flatnonzero((given.vertices[given.faces, 0] < -0.25).all(1))
    kept = np.flatnonzero(np.isin(edited.origins, far))
    assert len(kept) == len(far) and (edited.kinds[kept] == KEPT).all() and edited.texture == given.texture
    assert np.array_equal(edited.vertices[edited.faces[kept]], given.vertices[given.faces[far]])
    assert np.array_equal(edited.uvs[kept], given.uvs[far])
    assert np.array_equal(edited.colours[edited.faces[kept]], given.colours[given.faces[far]])
    # Where faces were split, what they held is shared out in proportion.
    old = np.unique(edited.faces[edited.kinds != NEW])
    assert mode == "reshape" or np.allclose(edited.at_vertices(given.vertices)[old], edited.vertices[old], atol=1e-6)


@pytest.mark.parametrize("mode", STROKES)
def test_a_mirrored_edit_is_symmetric_about_the_meshs_own_middle(mode):
    shifted = replace(BALL, vertices=BALL.vertices + [3, 0, 0])
    edited = edit(shifted, mode, STROKES[mode] + [3, 0], mirror=True)
    changed = edited.vertices[edited.moved(shifted.vertices)] - [3, 0, 0]
    assert is_sound(edited) and changed[:, 0].min() < -0.5
    assert cKDTree(changed).query(changed * [-1, 1, 1])[0].max() < 0.07


@pytest.mark.parametrize("mode", STROKES)
def test_an_edit_on_the_mirror_plane_is_made_once(mode):
    once, twice = (edit(BALL, mode, STROKES[mode], mirror=mirror) for mirror in (None, "z"))
    assert is_sound(twice) and as_trimesh(twice).volume == pytest.approx(as_trimesh(once).volume, rel=2e-3)
    assert tunnels(twice) == tunnels(once) and pieces(twice) == 1


@pytest.mark.parametrize("mode", STROKES)
def test_an_edit_lands_on_its_stroke_from_any_side_in_perspective(mode):
    line = STROKES[mode] * 1.06  # The ball looks that much larger from 3 units away.
    edited = edit(BALL, mode, line, direction=(130, 35), distance=3)
    turned = edited.vertices @ camera(130, 35).T
    seen = replace(edited, vertices=turned * 3 / (3 - turned[:, 2:]))
    assert is_sound(edited)
    if mode == "cut":
        assert np.allclose(np.hypot(*(seen.vertices[edited.new_vertices, :2] - [0.53, 0.424]).T), 0.212, atol=0.005)
    else:
        assert outline_misses(seen, line[8:-8]) < 0.06


@pytest.mark.parametrize("mode", STROKES)
def test_a_mesh_may_be_split_at_every_edge_inside_out_and_far_from_the_origin(mode):
    corners = BALL.vertices[BALL.faces[:, ::-1]].reshape(-1, 3) * 1000 + 50_000
    soup = sketchlift.Mesh(corners, np.arange(len(corners)).reshape(-1, 3))
    edited = edit(soup, mode, STROKES[mode] * 1000 + 50_000)
    welded, plain = trimesh.Trimesh(edited.vertices, edited.faces), as_trimesh(edit(BALL, mode, STROKES[mode]))
    assert welded.is_watertight and -welded.volume / 1e9 == pytest.approx(plain.volume, rel=2e-3)


def test_polygons_and_sharp_edges_stay_and_a_slice_is_one_flat_face():
    given = drum()
    sliced = edit(given, "cut", [(0.3, -1), (0.3, 1)])
    assert len(outlines(sliced)[1]) == 13 and len(set(sliced.polygons[sliced.kinds == NEW])) == 1 and is_sound(sliced)
    shape = as_trimesh(sliced)
    creases = shape.face_adjacency_edges[shape.face_adjacency_angles > 0.6]
    marked = np.stack([sliced.faces, np.roll(sliced.faces, -1, 1)], 2)[sliced.sharp]
    assert set(map(frozenset, marked.tolist())) == set(map(frozenset, creases.tolist()))
    drilled = edit(given, "cut", oval(0, 0, 0.2))
    assert (outlines(drilled)[1] == 4).sum() > 12 and outlines(drilled)[1].max() > 8 and tunnels(drilled) == 1


def test_a_filled_part_takes_its_colour_without_changing_any_texel_in_use():
    given = ball_with_uvs()
    horned = sketchlift.edit(given, {"strokes": [HORN * [1, -1]], "fills": [[1, 0, 0]]}, mode="add")
    before, after = (np.asarray(Image.open(io.BytesIO(each.texture)))[::-1] for each in (given, horned))
    texels = (horned.uvs.mean(1) * len(after)).astype(int)
    new, old = (tuple(texels[faces, ::-1].T) for faces in (horned.kinds == NEW, horned.kinds != NEW))
    assert (after[new] == [255, 0, 0]).all() and np.array_equal(after[old], before[old])


@pytest.mark.parametrize(
    ("mode", "line", "cause"),
    [
        ("add", oval(3, 3, 0.3), "does not touch"),
        ("cut", oval(3, 3, 0.3), "misses"),
        ("cut", oval(0, 0, 2), "leave nothing"),
        ("cut", [(-0.2, 0), (0.2, 0)], "ends on the mesh"),
        ("reshape", [(3, 3), (3.5, 3)], "not near"),
        ("reshape", oval(0, 0, 0.3), "open stroke"),
        ("add", [(1, 0)], "only a dot"),
        ("bend", HORN, "Unknown mode"),
    ],
)
def test_a_stroke_that_cannot_work_says_why(mode, line, cause):
    with pytest.raises(sketchlift.InputError, match=cause):
        edit(BALL, mode, line)


def test_a_mesh_that_is_no_solid_says_why():
    flipped = np.vstack([BALL.faces[:1, ::-1], BALL.faces[1:]])
    for faces, cause in [(BALL.faces[1:], "is open: 3 of its edges"), (flipped, "inside out"), (BALL.faces + 1, "own")]:
        with pytest.raises(sketchlift.InputError, match=cause):
            edit(replace(BALL, faces=faces), "add", HORN)


@pytest.mark.parametrize("seed", range(12))
def test_any_scribble_gives_a_closed_mesh_or_a_clear_error(seed):
    random = np.random.default_rng(seed)
    lines = [curve(*random.uniform(-1.5, 1.5, (random.integers(2, 6), 2))) for _ in range(1 + seed // 6)]
    try:
        edited = edit(BALL, list(STROKES)[seed % 3], *lines, mirror=bool(seed % 2), distance=4)
    except sketchlift.InputError as error:
        assert str(error).endswith(".")
    else:
        assert is_sound(edited) and np.abs(edited.vertices).max() < 4


def test_a_server_gives_the_same_edit(server):
    given = ball_with_uvs()
    here, there = (edit(given, "add", HORN, mirror="x", distance=5, **place) for place in ({}, {"server": server}))
    assert np.allclose(here.vertices, there.vertices, atol=1e-5) and np.array_equal(here.kinds, there.kinds)
    assert np.allclose(here.uvs, there.uvs, atol=1e-5) and there.texture == given.texture
