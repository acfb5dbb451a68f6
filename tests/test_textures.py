"""Colours, UVs and textures: from a drawing, through the shipped weights, to what a game loads."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import trimesh
from helpers import drawn, example, is_sound, oval, seen_from
from PIL import Image, ImageDraw
from scipy.spatial import cKDTree

import sketchlift
from sketchlift.asset.edges import shading
from sketchlift.asset.tangents import tangents_of
from sketchlift.operations import perform
from sketchlift.wire.data import Mesh, Options, Request, Strokes
from sketchlift.wire.strokes import Paint

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)


def made(source, **settings):
    return sketchlift.reconstruct(source, **{"frame": "sketch", "texture": 1024, "surface": "soft"} | settings).mesh


def on_page(*pixels):
    """Places in a 512 pixel image, in its sketch frame."""
    return (np.array(pixels) - 256) / [512, -512]


def texels(mesh):
    return np.asarray(Image.open(io.BytesIO(mesh.texture))).astype(int)


def snowman():
    """A green head with two eyes, on a red body with a blue belt."""
    image = Image.new("RGB", (512, 512), "white")
    pen = ImageDraw.Draw(image)
    pen.ellipse((126, 220, 386, 480), RED)
    pen.rectangle((130, 335, 382, 365), BLUE)
    pen.ellipse((126, 220, 386, 480), None, BLACK, 6)
    pen.ellipse((166, 50, 346, 230), GREEN, BLACK, 6)
    for x in (226, 286):
        pen.ellipse((x - 14, 116, x + 14, 144), WHITE, BLACK, 3)
        pen.ellipse((x - 6, 124, x + 6, 136), BLACK)
    return image


@cache
def snowman_mesh(faces):
    return made(snowman(), faces=faces, view="front")


@pytest.mark.parametrize("faces", [None, 300])
def test_the_front_is_the_drawing_and_the_back_has_its_bands_but_no_face_or_outline(faces):
    mesh = snowman_mesh(faces)
    places = on_page((226, 130), (286, 130), (256, 190), (256, 290), (256, 350), (256, 420))
    assert seen_from(mesh, places) == pytest.approx(np.array([BLACK, BLACK, GREEN, RED, BLUE, RED]), abs=12)
    behind = seen_from(mesh, on_page(*((x, y) for x in (226, 256, 286) for y in range(90, 440, 8))), back=True)
    assert (behind.max(1) > 120).all() and (behind.min(1) < 60).all() and BLUE in map(tuple, behind)
    sideways = replace(mesh, vertices=mesh.vertices[:, ::-1] * [-1, 1, 1])
    low, high = sideways.vertices[sideways.vertices[:, 1] < -0.1, 0].mean() + np.array([-0.08, 0.08])
    assert seen_from(sideways, [(x, y) for x in np.linspace(low, high, 9) for y in (-0.1, -0.27)]).max(1).min() > 120


@pytest.mark.parametrize("faces", [None, 2000])
def test_uvs_are_a_few_padded_islands_that_never_overlap_and_favour_the_drawn_side(faces):
    mesh = made(example("bear"), faces=faces)
    (ax, bx), (ay, by) = (mesh.uvs[:, 1:] - mesh.uvs[:, :1]).T.astype(float)
    areas, shape = (ax * by - ay * bx) / 2, trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    assert mesh.uvs.min() > 0 and mesh.uvs.max() < 1 and areas.min() > -1e-9 and areas.sum() > 0.3
    front, back = shape.face_normals[:, 2] > 0.7, shape.face_normals[:, 2] < -0.7
    assert areas[front].sum() / shape.area_faces[front].sum() > 2 * areas[back].sum() / shape.area_faces[back].sum()

    corners, index = np.unique(mesh.uvs.reshape(-1, 2), axis=0, return_inverse=True)
    flat = trimesh.Trimesh(np.pad(corners, ((0, 0), (0, 1))), index.reshape(-1, 3), process=False)
    island = trimesh.graph.connected_component_labels(flat.edges, len(corners))
    assert np.sort(np.bincount(island[flat.faces[:, 0]], areas))[-12:].sum() > 0.9 * areas.sum()
    close = cKDTree(corners).query_pairs(3 / 1024, output_type="ndarray")
    assert (island[close[:, 0]] == island[close[:, 1]]).all()
    # No face's middle lies in another face.
    middles = mesh.uvs.mean(1).astype(float)
    others = cKDTree(middles).query(middles, 9)[1][:, 1:]
    x, y = np.moveaxis(mesh.uvs[others] - middles[:, None, None], -1, 0)
    assert (x * np.roll(y, -1, 2) - y * np.roll(x, -1, 2) > 0).all(2).any(1) @ areas < 1e-5


def test_a_photo_of_a_line_drawing_keeps_its_lines_and_loses_its_paper():
    lines = np.asarray(drawn([oval(256, 256, 170), oval(220, 220, 20)], 5)) / 255
    light = np.linspace(0.55, 1, 512)[:, None, None] * [235, 215, 170]
    noise = np.random.default_rng(0).normal(0, 2, lines.shape)
    mesh = made(((0.15 + 0.85 * lines) * light + noise).clip(0, 255).astype(np.uint8), quality="preview")
    assert seen_from(mesh, on_page((256, 130), (256, 380), (330, 256))).min() > 245
    assert seen_from(mesh, on_page((240, 220))).max() < 90


def test_light_lines_on_dark_paper_come_out_dark_on_white():
    mesh = made(drawn([oval(256, 256, 170), oval(220, 220, 20)], 5, "white", (20, 30, 60)), quality="preview")
    assert seen_from(mesh, on_page((256, 330), (240, 220))) == pytest.approx(np.array([WHITE, BLACK]), abs=30)


def test_fine_detail_keeps_the_pictures_own_resolution():
    image = Image.new("RGB", (2048, 2048), "white")
    pen = ImageDraw.Draw(image)
    pen.ellipse((200, 200, 1848, 1848), (200, 120, 120))
    for x in range(960, 1088, 8):
        pen.rectangle((x, 1000, x + 3, 1048), (200, 160, 120))
    mesh = made(image, texture=2048, quality="preview")
    greens = seen_from(mesh, on_page(*((x / 4, 256) for x in range(962, 1020, 4))))[:, 1]
    assert greens[::2].min() > greens[1::2].max() + 10


def test_a_side_drawing_brings_its_own_colours():
    front = {"strokes": [oval(0, 0, 100).tolist()], "fills": [[1, 0, 0]]}
    side = {"strokes": [oval(0, 0, 100).tolist(), oval(10, 0, 30).tolist()], "fills": [[1, 0, 0], [0, 0, 1]]}
    mesh = made(front, side=side, quality="preview")
    sideways = replace(mesh, vertices=mesh.vertices[:, ::-1] * [-1, 1, 1])
    assert seen_from(sideways, [(15, 0), (15, 60)]) == pytest.approx(np.array([BLUE, RED]), abs=12)
    assert seen_from(mesh, [(0, 0)]).tolist() == [list(RED)]


def test_a_fish_in_profile_has_its_eye_on_both_sides():
    strokes = [oval(0, 0, 200, 80), np.array([(190, 0), (280, -70), (280, 70), (190, 0)]), oval(-120, -15, 14)]
    mesh = made({"strokes": strokes, "fills": [[1, 0, 0], [1, 0, 0], [0, 0, 1]]}, category="fish", view="side")
    assert seen_from(mesh, [(-120, 15), (0, 0)], back=True) == pytest.approx(np.array([BLUE, RED]), abs=12)


def test_the_normal_map_gives_a_light_mesh_the_dense_ones_normals():
    light, dense = snowman_mesh(300), snowman_mesh(None)
    assert dense.normal_map is None
    shares = np.random.default_rng(0).dirichlet([2, 2, 2], len(light.faces))

    def at(values, index):
        return np.einsum("fk,fkj->fj", shares, values[index])

    normals, tangents = at(*shading(light)), at(*tangents_of(light, light.uvs))
    picture = np.asarray(Image.open(io.BytesIO(light.normal_map)))[::-1]
    column, row = (np.einsum("fk,fkj->jf", shares, light.uvs) * len(picture)).astype(int)
    x, y, z = picture[row, column].T[..., None] / 127.5 - 1
    mapped = x * tangents + y * np.cross(normals, tangents) + z * normals
    true = shading(dense)[0][cKDTree(dense.vertices).query(at(light.vertices, light.faces))[1]]
    before, after = (np.linalg.norm(trimesh.unitize(each) - true, axis=1).mean() for each in (normals, mapped))
    assert after < 0.6 * before


def test_a_symmetric_thing_gets_mirrored_topology_within_its_budget_and_a_lopsided_one_keeps_its_shape():
    result = sketchlift.reconstruct(example("bear"), faces=1000, symmetry="on", surface="soft")
    mesh = result.mesh
    gaps, twin = cKDTree(mesh.vertices).query(mesh.vertices * [-1, 1, 1])
    assert result.mirrored and is_sound(mesh) and 990 <= len(mesh.faces) <= 1000 and gaps.max() < 1e-3
    assert set(map(frozenset, twin[mesh.faces])) == set(map(frozenset, mesh.faces))
    waving = [oval(0, 0, 100, 150), oval(0, -200, 60), oval(170, -60, 90, 20)]
    assert not sketchlift.reconstruct(waving, faces=1000, view="front", surface="soft").mirrored


def test_a_rebuilt_mesh_takes_its_points_colours():
    cloud = sketchlift.reconstruct(snowman(), frame="sketch", quality="preview", colours=True).cloud
    mesh = sketchlift.rebuild(cloud, texture=128, faces=500)
    assert seen_from(mesh, on_page((256, 190), (256, 420))) == pytest.approx(np.array([GREEN, RED]), abs=12)


@pytest.mark.parametrize("side", [16, 100])
def test_any_size_of_texture_is_as_asked(side):
    assert texels(made([oval(0, 0, 100)], texture=side, quality="preview")).shape == (side, side, 3)


def test_bad_paint_and_bad_meshes_get_clear_errors():
    strokes = Strokes.from_lists([oval(0, 0, 100)])
    plain, options = Paint.plain(strokes.counts), Options("preview", texture=64)
    for wrong in ({"radii": np.ones(3)}, {"fills": plain.fills * np.nan}, {"blends": np.array([9])}):
        with pytest.raises(sketchlift.InputError, match="stroke"):
            perform(Request("reconstruct", replace(strokes, paint=replace(plain, **wrong)), options=options), None)
    box = trimesh.creation.box([100] * 3)
    for faces in (box.faces[1:], box.faces + 1, box.faces.ravel()):
        with pytest.raises(sketchlift.InputError, match="mesh"):
            perform(Request("reconstruct", strokes, options=options, onto=Mesh(box.vertices, faces)), None)
