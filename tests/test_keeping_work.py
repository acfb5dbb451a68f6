"""No command loses what a person has made, or keeps a result that is wrong."""

import json
import os
import shutil
from pathlib import Path

import pytest
from helpers import EXAMPLES, names, reconstruct
from PIL import Image
from PIL.PngImagePlugin import PngInfo

import sketchlift
from sketchlift.cli import main
from sketchlift.networks.weights import SHIPPED


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "duck.png", "duck.png")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def corrected(path):
    """As by an editor that keeps what it does not know."""
    if path.suffix == ".json":
        path.write_text(path.read_text().replace('"strokes": [', '"strokes": [[[0, 0], [1, 1]], '))
        assert json.loads(path.read_text())["strokes"][0] == [[0, 0], [1, 1]]
        return
    with Image.open(path) as image:
        texts = PngInfo()
        for name, text in image.text.items():
            texts.add_text(name, text)
        image.paste("black", (9, 9, 20, 20))
        image.save(path, pnginfo=texts)


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("redraw duck.png -o .", "duck-top.png"),
        ("vary duck.png -o . -n 2", "duck-2.png"),
        ("vary duck.png -o . -n 2 --format json", "duck-1.json"),
        ("segment duck.png -o .", "duck.json"),
        ("segment duck.png -o parts.png", "parts.png"),
        ("reconstruct duck.png -o . --quality preview --faces 300 --preview", "duck.preview.png"),
    ],
)
def test_a_drawing_is_replaced_only_if_it_is_as_written_or_with_overwrite(folder, capsys, command, written):
    assert main(command.split()) == 0 and main(command.split()) == 0
    made = contents(folder)
    corrected(folder / written)
    before = contents(folder)
    assert main(command.split()) == 1
    assert written in (said := capsys.readouterr().err) and "--overwrite" in said
    assert contents(folder) == before
    assert main([*command.split(), "--overwrite"]) == 0
    assert contents(folder) == made


def test_python_keeps_a_strokes_file_too_and_never_overwrites_an_input(folder):
    strokes = Path(shutil.copy(EXAMPLES / "mug.json", "duck.json"))
    with pytest.raises(sketchlift.InputError, match="may be a drawing"):
        sketchlift.segment("duck.png", ".")
    with pytest.raises(sketchlift.InputError, match="is an input"):
        sketchlift.segment(strokes, ".", overwrite=True)
    assert strokes.read_bytes() == (EXAMPLES / "mug.json").read_bytes()
    sketchlift.segment("duck.png", ".", overwrite=True)
    assert json.loads(strokes.read_text())["category"] == "bird"


def test_a_drawing_that_is_named_like_a_preview_is_read_and_a_preview_is_not(folder):
    shutil.copy(EXAMPLES / "chair.png", "duck.preview.png")
    for _ in range(2):
        assert reconstruct(".", ".", "--preview", "--faces", 300) == 1
        assert names(folder) == ["duck.png", "duck.preview.ply", "duck.preview.png", "duck.preview.preview.png"]
    assert Path("duck.preview.png").read_bytes() == (EXAMPLES / "chair.png").read_bytes()


@pytest.mark.parametrize("format", ["ply", "obj", "glb", "stl"])
def test_a_rerun_skips_by_content_and_counts(folder, capsys, format):
    for name, example in {"1": "mug", "2": "bear", "3": "mug"}.items():
        shutil.copy(EXAMPLES / f"{example}.json", f"{name}.json")
    Path("duck.png").unlink()
    reconstruct(".", "out", "--format", format)
    before, written = contents(folder / "out"), Path(f"out/3.{format}").stat().st_ino
    Path("2.json").replace("1.json")
    Path("3.json").touch()
    assert reconstruct(".", "out", "--format", format, "--skip-finished") == 0
    assert capsys.readouterr() == ("Skipped 1 of 2 as finished.\n", "")
    assert Path(f"out/1.{format}").read_bytes() == before[f"2.{format}"]
    assert Path(f"out/3.{format}").stat().st_ino == written


def test_a_rerun_notices_other_options_weights_and_side_drawings(capsys):
    def skipped(*more):
        assert reconstruct("duck.png", "duck.ply", "--skip-finished", *more) == 0
        return bool(capsys.readouterr().out)

    weights = Path(shutil.copytree(SHIPPED, "weights")) / "variants.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    more = []
    for change in [[], ["--thickness", 2], ["--frame", "sketch"], ["--points"], ["--weights", "weights"]]:
        more += change
        assert (skipped(*more), skipped(*more)) == (False, True)
    for side in ("mug.json", "bear.json"):
        shutil.copy(EXAMPLES / side, "side.json")
        assert (skipped("--side", "side.json"), skipped("--side", "side.json")) == (False, True)


def test_a_rerun_keeps_a_mesh_that_was_saved_by_another_program_and_says_so(capsys):
    Path("duck.obj").write_text("sculpted")
    os.utime("duck.png", (0, 0))
    assert reconstruct("duck.png", "duck.obj", "--skip-finished") == 0
    assert "duck.obj" in capsys.readouterr().err and Path("duck.obj").read_text() == "sculpted"
    assert reconstruct("duck.png", "duck.obj", "--skip-finished", "--overwrite") == 0
    assert "\nf " in Path("duck.obj").read_text()


@pytest.mark.parametrize("cause", ["not a file", "read-only", "in use"])
def test_when_one_file_cannot_be_written_none_is(folder, capsys, monkeypatch, cause):
    Path("duck.ply").write_text("an earlier mesh")
    preview, rename = Path("duck.preview.png"), Path.replace

    def held_open(path, target):
        if Path(target).name == preview.name:
            raise PermissionError(13, "The file is in use")
        return rename(path, target)

    if cause == "in use":
        monkeypatch.setattr(Path, "replace", held_open)
    else:
        preview.mkdir() if cause == "not a file" else preview.touch(0o444)
    before = contents(folder)
    assert reconstruct("duck.png", "duck.ply", "--preview", "--points", "--overwrite", "--faces", 300) == 1
    assert cause in capsys.readouterr().err
    assert contents(folder) == before


def test_a_link_stays_and_its_target_is_written_with_its_own_permissions():
    (target := Path("in the game.ply")).touch(0o600)
    Path("duck.ply").symlink_to(target)
    assert reconstruct("duck.png", "duck.ply") == 0
    assert Path("duck.ply").is_symlink()
    assert target.read_bytes().startswith(b"ply") and target.stat().st_mode & 0o777 == 0o600


def test_files_are_told_apart_on_a_drive_that_gives_them_no_numbers(folder, capsys, monkeypatch):
    stat = Path.stat

    def unnumbered(path, **settings):
        found = stat(path, **settings)
        return os.stat_result((found.st_mode, 0, *found[2:]))

    monkeypatch.setattr(Path, "stat", unnumbered)
    Path("duck.ply").write_text("an earlier mesh")
    assert reconstruct("duck.png", "duck.ply") == 0
    assert main(["segment", "duck.png", "-o", str(folder / "duck.png"), "--overwrite"]) == 1
    assert "is an input" in capsys.readouterr().err
