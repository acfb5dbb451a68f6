"""The figures, on shapes whose distances are known, and the command."""

import gzip
import json
from functools import partial

import numpy as np
import pytest
import trimesh
from helpers import drawn, example, oval

from sketchlift import Mesh
from sketchlift.cli import main
from sketchlift.wire.data import Options
from sketchlift_training.evaluation.cases import case_from
from sketchlift_training.evaluation.meshes import score_mesh
from sketchlift_training.evaluation.metrics import against_truth, in_drawn_view, soundness
from sketchlift_training.evaluation.parts import accuracies
from sketchlift_training.shapes.families import procedural_shape
from sketchlift_training.shapes.library import Entry


def ball(radius, centre=(0, 0, 0)):
    sphere = trimesh.creation.icosphere(4, radius)
    return Mesh(sphere.vertices + centre, np.array(sphere.faces))


def evaluate(capsys, *arguments):
    assert main(["evaluate", *map(str, arguments)]) == 0
    return json.loads(capsys.readouterr().out.splitlines()[-1])


def test_a_ball_within_a_ball_is_the_gap_away():
    figures = against_truth(ball(1.8), ball(2))
    assert figures["chamfer"] == pytest.approx(0.1, abs=0.002)
    assert figures["hausdorff"] == pytest.approx(0.1, abs=0.01)
    assert figures["volume"] == pytest.approx(1 - 0.9**3, abs=0.02)
    assert figures["normal"] < 3 and figures["fscore"] == 0 and 0.1 < figures["depth"] < 0.2


def test_only_an_offset_in_depth_is_forgiven():
    assert against_truth(ball(1, (0, 0, 7)), ball(1))["chamfer"] < 1e-3
    assert against_truth(ball(1, (0.2, 0, 0)), ball(1))["chamfer"] == pytest.approx(0.1, abs=0.01)


def test_open_and_inside_out_meshes_are_not_closed():
    good = ball(1)
    assert [soundness(Mesh(good.vertices, f))["closed"] for f in (good.faces, good.faces[1:], good.faces[:, ::-1])] == [
        1,
        0,
        0,
    ]


def test_a_component_counts_when_over_three_quarters_of_it_is_right():
    truth, found = np.array(list("aaaaabbbbcc")), np.array(list("aaaaxbbbxcc"))
    assert accuracies(found, truth, np.array([0] * 9 + [1] * 2)) == pytest.approx((9 / 11, 2 / 3))


def test_the_shipped_weights_rebuild_new_shapes_and_a_side_drawing_helps(tmp_path, capsys):
    rng = np.random.default_rng(2027)
    for number, family in enumerate(["chair", "airplane", "humanoid", "quadruped"] * 2):
        shape = procedural_shape(rng, family)
        trimesh.Trimesh(shape.vertices, shape.faces, process=False).export(tmp_path / f"{number}.ply")
    alone = evaluate(capsys, tmp_path, "--sheet", tmp_path / "sheet.png")
    assert alone["chamfer"] < 0.045 and alone["closed"] == 1 and min(alone["covered"], alone["outline"]) > 0.95
    assert evaluate(capsys, tmp_path, "--side")["chamfer"] < 0.9 * alone["chamfer"]
    assert (tmp_path / "sheet.png").exists()


def test_a_folder_of_cases_is_scored_and_a_blank_one_gets_the_worst_score(tmp_path, capsys):
    for folder in ("clean", "truth"):
        (tmp_path / folder).mkdir()
    for name, strokes in {"ball": [oval(256, 256, 128)], "blank": []}.items():
        drawn(strokes).save(tmp_path / f"clean/{name}.png")
        trimesh.creation.icosphere(3, 0.25).export(tmp_path / f"truth/{name}.ply")
    (tmp_path / "cases.csv").write_text("id,category\nball,food\nblank,food\n")
    figures = evaluate(capsys, tmp_path)
    assert 0.5 < figures["chamfer"] < 0.56 and figures["closed"] == 0.5


def test_labelled_drawings_are_scored_for_each_branch_on_dev_rows_alone(tmp_path, capsys):
    strokes = [stroke.tolist() for stroke in example("mug")]
    parts = [["handle" if k > 3 else "body"] * len(stroke) for k, stroke in enumerate(strokes)]
    rows = [
        {"category": "coffee_cup", "split": split, "strokes": strokes, "parts": parts} for split in ("dev", "train")
    ]
    (tmp_path / "cups.ndjson.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    figures = evaluate(capsys, tmp_path)
    assert figures.pop("n") == 1
    assert len(figures) == 6 and min(figures.values()) > 0.8


def test_a_drawn_crease_counts_only_if_the_mesh_has_it():
    block = trimesh.creation.box((0.5, 0.5, 0.5), trimesh.transformations.rotation_matrix(np.pi / 4, [0, 1, 0]))
    truth, ink = Mesh(block.vertices, block.faces), np.asarray(drawn([[(256, 128), (256, 384)]], 2, 1, 0, "1"))
    assert in_drawn_view(truth, truth, ink) == pytest.approx({"front": 0, "lines": 1}, abs=0.05)
    rounded = in_drawn_view(ball(0.4), truth, ink)
    assert rounded["lines"] == 0 and rounded["front"] > 20


def test_a_persons_mesh_has_the_parts_of_the_body_that_was_drawn():
    rng = np.random.default_rng(5)
    shapes = [procedural_shape(rng, "humanoid") for _ in range(3)]
    cases = [partial(case_from, Entry(str(k), "human", "", lambda s=s: s), "clean", ()) for k, s in enumerate(shapes)]
    assert np.mean([score_mesh(case, Options(), None)[1]["parts"] for case in cases]) > 0.7
