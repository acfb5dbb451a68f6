"""Shapes, the drawings that are made of them, and their targets."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from helpers import apart, oval
from scipy import ndimage

from sketchlift.geometry.raster import INK_SIZE
from sketchlift.views.maps import Maps
from sketchlift.wire.errors import InputError
from sketchlift_training.drawing.hand import Hand
from sketchlift_training.drawing.people import Doodle, as_sample
from sketchlift_training.drawing.sample import Wobble, draw_view, synthesise
from sketchlift_training.drawing.subject import prepare
from sketchlift_training.drawing.targets import target_maps
from sketchlift_training.render import face_normals, render
from sketchlift_training.shapes.builder import Builder
from sketchlift_training.shapes.families import FAMILIES, procedural_shape
from sketchlift_training.shapes.library import Entry, list_shapes, sampling_odds
from sketchlift_training.shapes.shape import PARTS, Shape
from sketchlift_training.shapes.variations import spliced

ALWAYS_HAS = {
    "chair": {"seat", "leg"},
    "stick chair": {"seat", "leg", "back"},
    "balloon airplane": {"body", "wing"},
    "primitive": {"body"},
    "cabinet": {"body"},
    "airplane": {"body", "wing"},
    "humanoid": {"head", "torso", "arm", "leg"},
    "quadruped": {"head", "torso", "leg"},
    "bird": {"head", "torso", "beak"},
    "fish": {"body", "tail"},
    "table": {"top", "leg"},
    "lamp": {"base", "stem", "shade"},
    "vessel": {"body"},
    "vehicle": {"body", "wheel"},
    "gun": {"barrel", "grip"},
    "assembly": {"body"},
    "round teapot": {"body", "handle", "spout"},
    "plump fish": {"body", "tail"},
    "cart": {"body", "wheel"},
    "house": {"body", "top"},
    "crate": {"body"},
    "barrel": {"body"},
    "ring": set(),
    "hat": {"body"},
}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_labelled_and_varied_and_its_outline_follows_its_ink(family):
    rng = np.random.default_rng(0)
    shapes = [procedural_shape(rng, family) for _ in range(30)]
    for shape in shapes:
        assert np.isfinite(shape.vertices).all()
        assert {PARTS[part] for part in shape.parts} >= ALWAYS_HAS[family]
    assert len({len(shape.faces) for shape in shapes}) >= 4
    assert np.std([np.log(np.ptp(s.vertices[:, 1]) / np.ptp(s.vertices[:, 2])) for s in shapes]) > 0.1

    sample = synthesise(prepare(replace(shapes[0], only_doodled=False)), rng, "clean")
    mask = np.kron(Maps.split(sample.maps).mask[0] >= 0.5, np.ones((2, 2), bool))
    assert np.percentile(apart(mask ^ ndimage.binary_erosion(mask), sample.ink), 95) <= 2.5


def test_a_painted_sample_has_shades_within_its_outline_and_a_line_drawing_has_none():
    rng = np.random.default_rng(0)
    subject = prepare(procedural_shape(rng, "quadruped"))
    assert not synthesise(subject, rng, "clean").shades.any()
    samples = [synthesise(subject, rng, "painted") for _ in range(12)]
    for sample in samples:
        mask = Maps.split(sample.maps).mask[0] >= 0.5
        assert not sample.shades[:, ~ndimage.binary_dilation(mask, iterations=3)].any()
        fine = np.kron(mask, np.ones((2, 2), bool))
        assert np.percentile(apart(fine ^ ndimage.binary_erosion(fine), sample.ink), 95) <= 3
    assert np.median([sample.shades.max() for sample in samples]) > 0.5


def boxes(*specifications):
    builder = Builder(np.random.default_rng(0))
    for centre, half in specifications:
        builder.box("body", centre, half)
    subject = prepare(builder.finish(None))
    return subject, subject.vertices / np.abs(subject.vertices).max() * 0.8


def test_targets_hold_a_hidden_layer_only_where_there_is_air_between():
    """Left: two plates, one behind the other. Right: a block with a face buried in it."""
    plates = [((-0.5, 0, z), (0.3, 0.8, 0.05)) for z in (0.75, -0.75)]
    subject, posed = boxes(*plates, ((0.5, 0, 0), (0.3, 0.8, 0.5)), ((0.5, 0, 0), (0.2, 0.2, 0.2)))
    source = Wobble(np.random.default_rng(0), 0).source()
    maps = target_maps(
        subject, posed, render(posed, subject.faces, INK_SIZE), face_normals(posed, subject.faces), source, True
    )
    named = Maps.split(maps)
    depths = np.concatenate(
        [named.mask, named.front, named.thickness, named.layered, named.far_front, named.far_thickness]
    )
    assert depths[:, 64, 32] == pytest.approx([1, 0.8, 0.1, 1, -0.7, 0.1], abs=1e-3)
    assert depths[:, 64, 96] == pytest.approx([1, 0.5, 1, 0, 0, 0], abs=1e-3)
    assert not maps[:, 64, 64].any()


def ink_of(subject, posed, **habits):
    return draw_view(subject, posed, replace(Hand(), **habits), np.random.default_rng(1))


def test_a_thin_leg_can_be_drawn_as_one_line_down_its_middle():
    leg = boxes(((0, 0, 0), (0.03, 1, 0.03)))
    assert ndimage.label(ink_of(*leg)[128])[1] == 2
    assert np.flatnonzero(ink_of(*leg, merge=10)[128]) == pytest.approx(127.5, abs=1.6)


def test_each_habit_leaves_its_mark():
    pair = boxes(((-0.3, -0.3, 0.5), (0.6, 0.6, 0.1)), ((0.3, 0.3, -0.5), (0.6, 0.6, 0.1)))
    clean = ink_of(*pair)
    for habit in ({"see_through": 1}, {"marks": 4}, {"hatches": 2}):
        assert (apart(ink_of(*pair, **habit), clean) > 4).sum() > 20
    assert ink_of(*pair, slip=1.5, redraw=1).sum() > 1.5 * clean.sum()
    loose = ink_of(*pair, slip=0.01, ends=14)
    gaps, overshoot = apart(clean, loose).max(), apart(loose, clean).max()
    assert gaps > 4 and overshoot > 4


def test_a_tree_of_meshes_in_any_format_is_read_with_its_categories(tmp_path):
    names = ["03001627/a1/models/model_normalized.obj", "Airplane/x.GLB", "misc/b.ply", "misc/c.off"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        trimesh.creation.box((1, 2, 3)).export(tmp_path / name)
    (tmp_path / "misc/broken.ply").write_text("ply")
    *entries, broken, last = list_shapes(tmp_path, "train")
    assert [entry.category for entry in entries] == ["chair", "airplane", None]
    for entry in [*entries, last]:
        assert np.ptp(entry.load().vertices, axis=0) == pytest.approx([1, 2, 3])
    with pytest.raises(InputError, match=r"broken\.ply"):
        broken.load()


def test_a_packs_dev_rows_are_kept_out_of_training(tmp_path):
    box = trimesh.creation.box()
    arrays = {
        "vertices": np.tile(box.vertices, (2, 1)),
        "faces": np.tile(box.faces, (2, 1)),
        "parts": np.zeros(24, int),
    }
    np.savez(tmp_path / "shapes.npz", **arrays, vertex_start=[0, 8, 16], face_start=[0, 12, 24])
    (tmp_path / "shapes.csv").write_text("id,category,group,split\nseen,chair,a,train\nheld,chair,b,dev\n")
    assert [[entry.name for entry in list_shapes(tmp_path, split)] for split in ("train", "dev")] == [
        ["seen"],
        ["held"],
    ]


def test_a_labelled_doodle_gets_a_level_seat_and_an_upright_leg_or_wings_that_slope():
    def depth_gain_upward(subject, strokes, names, rows, columns):
        parts = [[name] * len(stroke) for stroke, name in zip(strokes, names)]
        maps = as_sample(Doodle([np.array(s, float) for s in strokes], parts, subject), np.random.default_rng(3)).maps
        row, column = np.nonzero(Maps.split(maps).front_normal[2, rows, columns])
        return np.polyfit(row / 64, Maps.split(maps).front[0, rows, columns][row, column], 1)[0]

    seat, back = [(0, 5), (6, 5), (6, 8), (0, 8), (0, 5)], [(0, 5), (0, 0), (6, 0), (6, 5)]
    chair = "chair", [seat, back, [(0, 8), (0, 13)]], ["seat", "back", "leg"]
    assert depth_gain_upward(*chair, np.s_[56:72], np.s_[54:74]) < -1.2
    assert depth_gain_upward(*chair, np.s_[10:40], np.s_[:]) > 0.2
    wings = [[(-1, way), (0, 6 * way), (1.5, way)] for way in (1, -1)]
    assert (
        depth_gain_upward("airplane", [oval(0, 0, 7, 1.3), *wings], ["body", "wing", "wing"], np.s_[85:], np.s_[:])
        < -0.8
    )


def test_toy_bricks_are_a_fifth_of_what_is_drawn_from_their_pack():
    rows = [("a", "ldraw")] * 60 + [("a", "other")] * 40 + [("b", "other")] * 100
    odds = sampling_odds([Entry(str(k), "prop", str(k), list, Path(pack), by) for k, (pack, by) in enumerate(rows)])
    assert odds[:60].sum() / odds[:100].sum() == pytest.approx(0.2)


def test_a_splice_has_the_foot_of_one_shape_and_the_top_of_another_unless_they_are_too_unlike():
    def shape(mesh):
        return Shape(mesh.vertices[:, [0, 2, 1]], mesh.faces, np.zeros(len(mesh.faces), np.uint8), "prop")

    box, (drum, pole) = (
        shape(trimesh.creation.box((2, 2, 2))),
        (shape(trimesh.creation.cylinder(r, 2)) for r in (0.8, 0.1)),
    )
    x, y, z = spliced(box, drum, np.random.default_rng(0)).vertices.T
    assert np.hypot(x, z)[y < -0.99].max() == pytest.approx(2**0.5)
    assert np.hypot(x, z)[y > 0.99].max() == pytest.approx(1, abs=0.02)
    assert spliced(box, pole, np.random.default_rng(0)) is None
