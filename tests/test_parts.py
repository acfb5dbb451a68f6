"""Stage 1, with the shipped weights."""

import json

import numpy as np
import pytest
import trimesh
from helpers import EXAMPLES, drawn, example, oval
from PIL import Image

import sketchlift
from sketchlift.cli import main


def name_near(found, x, y):
    points, names = np.concatenate(found.strokes), np.concatenate(found.parts)
    return names[np.hypot(*(points - [x, y]).T).argmin()]


KNOWN = {
    "airplane": ("airplane", {(60, 320): "body", (345, 400): "wing", (140, 120): "wing", (450, 82): "tail"}),
    "bear": ("human", {(256, 50): "head", (90, 280): "arm", (422, 280): "arm", (175, 320): "torso", (200, 488): "leg"}),
    "mug": ("vessel", {(98, 260): "body", (452, 215): "handle"}),
}


@pytest.mark.parametrize("name", KNOWN)
def test_strokes_and_a_picture_of_them_get_the_category_and_the_parts(name):
    category, spots = KNOWN[name]
    strokes, picture = sketchlift.segment(example(name)), sketchlift.segment(drawn(example(name)))
    assert strokes.category == picture.category == category
    assert {spot: name_near(strokes, *spot) for spot in spots} == spots
    assert {spot: name_near(picture, *(np.array(spot) / 512 - 0.5)) for spot in spots} == spots


def test_a_four_legged_animal_is_known():
    legs = [[(x, 60), (x + 3, 150)] for x in (-85, -55, 50, 80)]
    found = sketchlift.segment(
        [oval(0, 0, 125, 65), oval(-150, -65, 48, 42), *legs, [(122, -15), (165, -45), (180, -85)]]
    )
    assert found.category == "quadruped"
    assert [set(names) for names in found.parts] == [{"body"}, {"head"}, *[{"leg"}] * 4, {"tail"}]


def test_stroke_order_direction_position_and_scale_make_no_difference():
    strokes = example("airplane")
    changed = [stroke[::-1] * 0.013 + [40, -7] for stroke in strokes[::-1]]
    assert [names[::-1] for names in sketchlift.segment(changed).parts[::-1]] == sketchlift.segment(strokes).parts


def test_each_leg_is_a_unit_that_hangs_from_the_seat_by_a_knot():
    found = sketchlift.segment(EXAMPLES / "chair.png")
    assert found.template[0] == {"name": "seat", "parent": None}
    assert {unit["name"] for unit in found.template[1:]} == {"back", "leg"}
    legs = [u for u, unit in enumerate(found.template) if unit == {"name": "leg", "parent": 0}]
    assert len(legs) >= 3
    assert {(0, leg) for leg in legs} <= {tuple(knot["units"]) for knot in found.knots}
    left_leg_top = np.array([126, 312]) / 512 - 0.5
    assert min(np.hypot(*(knot["at"] - left_leg_top)) for knot in found.knots) < 0.04


def test_an_unknown_thing_gets_units_without_names_and_a_hint_gives_names():
    tree = [oval(0, 0, 100, 85), [(-12, 85), (-14, 260), (14, 260), (12, 85)]]
    found = sketchlift.segment(tree)
    assert found.category is None
    assert {name for names in found.parts for name in names} == {None}
    assert found.units[0][60] != found.units[1][1]
    assert "leg" in sketchlift.segment(tree, category="bird").parts[1]


def test_the_command_writes_a_name_for_each_input_point_or_a_picture(tmp_path):
    strokes = [[], *(stroke.tolist() for stroke in example("mug")), [[220, 300]], []]
    (tmp_path / "mug.json").write_text(json.dumps({"strokes": strokes}))
    assert main(["segment", str(tmp_path), "-o", str(tmp_path / "out")]) == 0
    assert main(["segment", str(tmp_path), "-o", str(tmp_path / "out"), "--format", "png"]) == 0
    assert list(map(len, json.loads((tmp_path / "out/mug.json").read_text())["parts"])) == list(map(len, strokes))
    assert (np.ptp(np.asarray(Image.open(tmp_path / "out/mug.png")), axis=2) > 100).sum() > 2000


def test_segmenting_a_folder_into_itself_leaves_the_drawings_alone(tmp_path, capsys):
    content = (EXAMPLES / "mug.json").read_bytes()
    (tmp_path / "mug.json").write_bytes(content)
    assert main(["segment", str(tmp_path), "-o", str(tmp_path)]) == 1
    assert "is an input" in capsys.readouterr().err
    assert (tmp_path / "mug.json").read_bytes() == content


def test_parts_reach_the_mesh_and_the_cloud_on_the_hidden_side_too(tmp_path):
    result = sketchlift.reconstruct(example("bear"), tmp_path / "bear.ply", frame="sketch")
    for points, parts in [(result.mesh.vertices, result.vertex_parts), (result.cloud.points, result.point_parts)]:
        names = np.array(result.part_names)[parts]
        for (x, y), name in {(256, 100): "head", (125, 262): "arm", (256, 300): "torso", (205, 465): "leg"}.items():
            column = np.hypot(points[:, 0] - x, points[:, 1] + y) < 10
            assert np.ptp(points[column, 2]) > 25
            assert set(names[column]) == {name}
    written = trimesh.load(tmp_path / "bear.ply", process=False).metadata["_ply_raw"]["vertex"]["data"]
    assert np.array_equal(written["part"], result.vertex_parts)
