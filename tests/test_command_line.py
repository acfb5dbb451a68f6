"""Files in and files out."""

import json
import os
import shutil

import numpy as np
import pytest
import trimesh
from helpers import EXAMPLES, drawn, example, run
from PIL import Image

import sketchlift
from sketchlift.cli import main


def reconstruct(source, output, *more):
    return main(["reconstruct", str(source), "-o", str(output), "--quality", "preview", *map(str, more)])


def names(folder):
    return sorted(path.name for path in folder.iterdir())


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
    reconstruct(EXAMPLES / "bear.json", tmp_path / "bear.glb", *arguments)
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


def test_a_rerun_can_skip_what_is_finished_and_redoes_what_has_changed(tmp_path):
    for name in ("same", "changed", "lost"):
        shutil.copy(EXAMPLES / "mug.json", tmp_path / f"{name}.json")
    reconstruct(tmp_path, tmp_path / "out")
    for name in ("same", "changed"):
        (tmp_path / f"out/{name}.ply").write_text("from before")
    (tmp_path / "out/lost.ply").unlink()
    os.utime(tmp_path / "out/changed.ply", (0, 0))
    assert reconstruct(tmp_path, tmp_path / "out", "--skip-finished") == 0
    assert [path.read_bytes()[:3] for path in sorted((tmp_path / "out").iterdir())] == [b"ply", b"ply", b"fro"]
