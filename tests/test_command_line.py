"""Files in and files out."""

import json
import os
import shutil

import cv2
import numpy as np
import pytest
import torch
import trimesh
from helpers import EXAMPLES, drawn, example, names, reconstruct, run
from PIL import Image

import sketchlift
from sketchlift.cli import main


def test_the_installed_program_writes_a_mesh_a_cloud_and_a_picture(tmp_path):
    done = run("reconstruct", EXAMPLES / "chair.png", "-o", "chair.ply", "--points", "--preview", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    mesh, cloud = trimesh.load(tmp_path / "chair.ply"), trimesh.load(tmp_path / "chair.points.ply")
    assert np.allclose(mesh.bounds, cloud.bounds, atol=0.02)
    assert np.asarray(Image.open(tmp_path / "chair.preview.png")).std() > 20


@pytest.mark.parametrize(("format", "up"), [("ply", 2), ("stl", 2), ("obj", 1), ("glb", 1)])
def test_each_format_is_closed_and_stands_the_way_that_it_is_read(tmp_path, format, up):
    assert reconstruct(EXAMPLES / "bear.json", tmp_path / f"bear.{format}") == 0
    mesh = trimesh.load_mesh(tmp_path / f"bear.{format}")
    mesh.merge_vertices(merge_tex=True, merge_norm=True)
    assert mesh.is_watertight and mesh.volume > 0
    assert mesh.extents.argmax() == up
    assert mesh.bounds[0, up] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "settings"),
    [
        (["--symmetry", "on"], {"symmetry": "on"}),
        (["--category", "plant"], {"category": "plant"}),
        (["--view", "side"], {"view": "side"}),
        (["--flip-depth"], {"flip_depth": True}),
        (["--frame", "sketch"], {"frame": "sketch"}),
        (["--side", EXAMPLES / "side"], {"side": EXAMPLES / "side" / "bear.json"}),
    ],
)
def test_an_option_does_what_it_does_in_python(tmp_path, arguments, settings):
    reconstruct(EXAMPLES / "bear.json", tmp_path / "bear.glb", "--texture", 0, *arguments)
    written = trimesh.load_mesh(tmp_path / "bear.glb", process=False).vertices
    plain, changed = (sketchlift.reconstruct(example("bear"), quality="preview", **s).mesh for s in ({}, settings))
    assert np.allclose(written, changed.vertices, atol=1e-2)
    assert written.shape != plain.vertices.shape or not np.allclose(written, plain.vertices, atol=1e-2)


def test_a_folder_goes_on_past_a_bad_file_and_keeps_results_with_one_stem_apart(tmp_path, capsys):
    shutil.copy(EXAMPLES / "duck.png", tmp_path / "Übung 1.PNG")
    shutil.copy(EXAMPLES / "chair.png", tmp_path / "twin.png")
    shutil.copy(EXAMPLES / "mug.json", tmp_path / "twin.json")
    (tmp_path / "broken.jpg").write_bytes(b"not an image")
    (tmp_path / "notes.txt").write_text("passed over")

    assert reconstruct(tmp_path, tmp_path / "out", "--format", "obj") == 1
    assert names(tmp_path / "out") == ["twin.json.obj", "twin.png.obj", "Übung 1.obj"]
    (line,) = capsys.readouterr().err.splitlines()
    assert "broken.jpg" in line

    with pytest.raises(sketchlift.FolderError) as raised:
        sketchlift.reconstruct(tmp_path, quality="preview")
    assert (len(raised.value.results), list(raised.value.errors)) == (3, [tmp_path / "broken.jpg"])


def png(image, path):
    image.save(path, "PNG")


BAD = {
    "No such file": lambda path: None,
    "file is empty": lambda path: path.write_bytes(b""),
    "neither": lambda path: path.write_text("Dear diary"),
    "cut short": lambda path: path.write_bytes((EXAMPLES / "duck.png").read_bytes()[:900]),
    "not valid JSON": lambda path: path.write_text('{"strokes": [[[1, 2'),
    "must look like": lambda path: path.write_text("[1, 2]"),
    "[x, y] points": lambda path: path.write_text('{"strokes": [[[1], [2]]]}'),
    "no strokes": lambda path: path.write_text('{"strokes": [[]]}'),
    "not finite": lambda path: path.write_text(json.dumps({"strokes": [[[0, 0], [np.nan, 1]]]})),
    "only a dot": lambda path: path.write_text('{"strokes": [[[3, 3], [3, 3]]]}'),
    "blank": lambda path: png(drawn([]), path),
    "a dot": lambda path: png(drawn([[(99, 99), (101, 99)]]), path),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_drawing_gets_one_sentence_and_the_old_result_stays(tmp_path, capsys, cause):
    BAD[cause](tmp_path / "drawing.png")
    (tmp_path / "kept.ply").write_text("an earlier result")
    before = names(tmp_path)

    assert reconstruct(tmp_path / "drawing.png", tmp_path / "kept.ply", "--points") == 1
    assert reconstruct(tmp_path / "drawing.png", tmp_path / "new" / "folder.ply") == 1

    first, second = capsys.readouterr().err.splitlines()
    assert first == second and cause in first and "drawing.png" in first
    assert names(tmp_path) == before
    assert (tmp_path / "kept.ply").read_text() == "an earlier result"


def test_an_input_is_never_overwritten(tmp_path, capsys):
    source = shutil.copy(EXAMPLES / "duck.png", tmp_path / "duck.preview.png")
    assert reconstruct(source, tmp_path / "duck.ply", "--preview") == 1
    assert "is an input" in capsys.readouterr().err
    assert source.read_bytes() == (EXAMPLES / "duck.png").read_bytes()


@pytest.mark.parametrize(
    ("output", "more", "cause"),
    [
        ("a.fbx", [], "Unknown format"),
        ("a.obj", ["--format", "stl"], "ends in .obj"),
        ("file/a.ply", [], "Cannot write"),
    ],
)
def test_a_bad_output_is_explained(tmp_path, capsys, output, more, cause):
    (tmp_path / "file").touch()
    assert reconstruct(EXAMPLES / "duck.png", tmp_path / output, *more) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(("command", "written"), [("reconstruct", "mug.ply"), ("segment", "mug.json")])
def test_a_last_slash_makes_the_output_a_folder(tmp_path, command, written):
    assert main([command, str(EXAMPLES / "mug.json"), "-o", f"{tmp_path}/out.v2/"]) == 0
    assert names(tmp_path / "out.v2") == [written]


def test_a_glb_with_no_texture_has_a_material_that_is_not_metal(tmp_path):
    reconstruct(EXAMPLES / "mug.json", tmp_path / "mug.glb", "--texture", 0)
    content = (tmp_path / "mug.glb").read_bytes()
    tree = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])
    (primitive,) = tree["meshes"][0]["primitives"]
    surface = tree["materials"][primitive["material"]]["pbrMetallicRoughness"]
    assert surface["metallicFactor"] == 0 and min(surface["baseColorFactor"]) > 0.5


def test_options_for_images_are_not_passed_over_in_silence_for_strokes(tmp_path, capsys):
    crop = ["--crop", 0.05, 0, 0, 0]
    assert reconstruct(EXAMPLES / "mug.json", tmp_path / "mug.ply", *crop) == 1
    assert "A crop is for images" in capsys.readouterr().err and not names(tmp_path)

    for name in ("mug.json", "duck.png"):
        shutil.copy(EXAMPLES / name, tmp_path)
    assert reconstruct(tmp_path, tmp_path / "out", *crop) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "mug.json: The crop is for images" in line
    with pytest.warns(UserWarning, match="sensitivity is for images"):
        sketchlift.segment(example("mug"), sensitivity=0.9)


@pytest.mark.parametrize("role", ["source", "output", "--side", "--weights", "keys"])
def test_a_name_that_is_too_long_gets_one_sentence(tmp_path, capsys, role):
    long, mug, out = tmp_path / ("n" * 300 + ".ply"), EXAMPLES / "mug.json", tmp_path / "mug.ply"
    if role == "keys":
        assert main(["keys", str(long), "laptop"]) == 1
    else:
        assert reconstruct(*{"source": (long, out), "output": (mug, long)}.get(role, (mug, out, role, long))) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert long.name in line and not names(tmp_path)


def test_a_folder_that_cannot_be_entered_is_named(tmp_path, monkeypatch):
    """The refusal is played, since the tests may run as a user to whom nothing is closed."""
    shut, stat = tmp_path / "shut", os.stat
    shut.mkdir()
    shutil.copy(EXAMPLES / "mug.json", shut)

    def refusing(path, **settings):
        if str(path).startswith(f"{shut}{os.sep}"):
            raise PermissionError(13, "Permission denied", str(path))
        return stat(path, **settings)

    monkeypatch.setattr(os, "stat", refusing)
    for source, output in [(shut, None), (shut / "mug.json", None), (EXAMPLES / "mug.json", shut / "parts.json")]:
        with pytest.raises(sketchlift.SketchliftError, match=r"Cannot (read|write) .*shut.*: Permission denied"):
            sketchlift.segment(source, output)


@pytest.mark.parametrize(
    "exhaust",
    [
        lambda: np.empty(1 << 60, np.uint8),
        lambda: torch.empty(1 << 60, dtype=torch.uint8),
        lambda: cv2.resize(np.zeros((2, 2), np.uint8), (1 << 30, 1 << 30)),
    ],
    ids=["numpy", "torch", "opencv"],
)
def test_a_folder_goes_on_past_a_picture_that_memory_cannot_hold(tmp_path, capsys, monkeypatch, exhaust):
    for name in ("duck.png", "mug.json"):
        shutil.copy(EXAMPLES / name, tmp_path)
    monkeypatch.setattr(Image.Image, "reduce", lambda *_: exhaust())
    assert reconstruct(tmp_path, tmp_path / "out") == 1
    assert capsys.readouterr().err == f"{tmp_path / 'duck.png'}: There is not enough memory for this drawing.\n"
    assert names(tmp_path / "out") == ["mug.ply"]
