"""The files that a game or a printer is given, read back by other people's code."""

import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from helpers import EXAMPLES, drum, is_sound, names, oval, reconstruct, validated
from PIL import Image

import sketchlift
from sketchlift.asset.atlas import unwrapped
from sketchlift.asset.glb import glb
from sketchlift.asset.obj import obj
from sketchlift.wire.data import Mesh
from sketchlift.wire.polygons import outlines


@pytest.fixture
def ball(tmp_path):
    (path := tmp_path / "ball.json").write_text(json.dumps({"strokes": [oval(0, 0, 9).tolist()], "fills": [[1, 0, 0]]}))
    return path


def welded(shape):
    vertices, index = np.unique(shape.vertices, axis=0, return_inverse=True)
    return Mesh(vertices, index.ravel()[shape.faces])


def test_a_glb_is_valid_closed_and_has_one_material_with_its_textures_inside(tmp_path):
    cases = {
        "usual": {},
        "light": {"faces": 2000, "surface": "soft"},
        "bare": {"texture": 0},
        "tinted": {"texture": 0, "colours": True},
    }
    for name, settings in cases.items():
        sketchlift.reconstruct(EXAMPLES / "duck.png", tmp_path / f"{name}.glb", **settings)
    sketchlift.reconstruct(EXAMPLES / "mug.json", tmp_path / "exact.glb", surface="exact")
    assert validated(*tmp_path.iterdir()) == []
    loaded = {path.stem: trimesh.load(path, force="mesh", process=False) for path in tmp_path.iterdir()}
    assert all(is_sound(welded(shape)) for shape in loaded.values())
    usual, light, bare = (loaded[name].visual.material for name in ("usual", "light", "bare"))
    assert usual.metallicFactor == 0 and usual.baseColorTexture.size == (1024, 1024) and usual.normalTexture is None
    assert light.normalTexture and bare.baseColorTexture is None


def test_a_server_gives_the_same_file(ball, tmp_path, server):
    for name, more in (("here", ()), ("there", ("--server", server))):
        assert reconstruct(ball, tmp_path / f"{name}.glb", "--faces", 500, *more) == 0
    here, there = (trimesh.load(tmp_path / f"{name}.glb", force="mesh").visual for name in ("here", "there"))
    assert here.uv == pytest.approx(there.uv, abs=0.01) and there.material.baseColorTexture.getpixel((9, 9)) == (
        255,
        0,
        0,
    )


def test_an_obj_has_a_material_and_pictures_only_if_asked_and_a_painted_one_is_kept(ball, tmp_path):
    out = tmp_path / "out"
    assert reconstruct(ball, out / "ball.obj") == 0 and names(out) == ["ball.obj"]
    more = ("--texture", 64, "--faces", 300, "--surface", "soft")
    assert reconstruct(ball, out / "ball.obj", *more) == 0
    assert names(out) == ["ball.colour.png", "ball.mtl", "ball.normal.png", "ball.obj"]
    shape = trimesh.load(out / "ball.obj")
    assert is_sound(welded(shape)) and (shape.visual.to_color().vertex_colors[:, :3] == (255, 0, 0)).all()
    assert (
        sketchlift.reconstruct(
            ball, out / "ball.obj", quality="preview", texture=64, faces=300, surface="soft", skip_finished=True
        )
        is None
    )

    Image.new("RGB", (64, 64), "green").save(out / "ball.colour.png")
    before = (out / "ball.obj").read_bytes()
    assert reconstruct(ball, out / "ball.obj", "--texture", 32) == 1 and (out / "ball.obj").read_bytes() == before


def test_an_awkward_name_cannot_add_to_an_obj_and_textures_are_not_taken_for_drawings(ball, tmp_path):
    ball.rename(tmp_path / "a ball\nv 1 2 3 #.json")
    for _ in range(2):
        assert reconstruct(tmp_path, tmp_path, "--format", "obj", "--texture", 32) == 0
    (mesh,) = tmp_path.glob("*.obj")
    assert len(names(tmp_path)) == 4 and trimesh.load(mesh).visual.material.image.size == (32, 32)


def test_a_ply_has_vertex_colours_unless_told_not_to(ball, tmp_path):
    assert reconstruct(ball, tmp_path / "red.ply") == reconstruct(ball, tmp_path / "bare.ply", "--texture", 0) == 0
    assert (trimesh.load(tmp_path / "red.ply").visual.vertex_colors[:, :3] == (255, 0, 0)).all()
    assert not trimesh.load(tmp_path / "bare.ply").visual.defined


def test_size_is_the_longest_side_of_what_stands_on_the_bed(tmp_path):
    assert reconstruct(EXAMPLES / "duck.png", tmp_path / "duck.stl", "--size", 80) == 0
    shape = trimesh.load(tmp_path / "duck.stl")
    assert shape.extents.max() == pytest.approx(80) and shape.bounds[0, 2] == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "more", "cause"),
    [
        ("a.glb", ("--texture", 5), "texture's side"),
        ("a.glb", ("--size", "nan"), "size"),
        ("a.glb", ("--size", 2, "--frame", "sketch"), "upright"),
        ("a.stl", ("--texture", 64), "no colour"),
    ],
)
def test_what_cannot_be_done_is_refused(ball, tmp_path, capsys, name, more, cause):
    assert reconstruct(ball, tmp_path / name, *more) == 1 and cause in capsys.readouterr().err
    assert names(tmp_path) == ["ball.json"]


def test_polygons_stay_whole_with_their_uvs_and_normals_are_split_only_at_sharp_edges(tmp_path):
    mesh = drum()
    atlas = unwrapped(mesh, np.eye(3))
    assert len(set(zip(mesh.polygons, atlas.island))) == 14
    lines = [line.split() for line in obj(replace(mesh, uvs=atlas.uvs), "").decode().splitlines()]
    assert sorted(len(line) - 1 for line in lines if line[0] == "f") == [4] * 12 + [12] * 2
    assert sum(line[0] == "vn" for line in lines) == 48

    (tmp_path / "drum.glb").write_bytes(glb(mesh, ""))
    (shape,) = trimesh.load(tmp_path / "drum.glb", process=False).geometry.values()
    assert len(shape.vertices) == 48 and is_sound(welded(shape))
    assert np.sort(np.abs(shape.vertex_normals[:, 2])) == pytest.approx([0] * 24 + [1] * 24, abs=1e-6)


def test_triangles_that_make_no_simple_polygon_stay_triangles():
    mesh = drum()
    assert sorted(outlines(replace(mesh, polygons=mesh.polygons.clip(max=2)))[1]) == [3] * 24 + [12] * 2
