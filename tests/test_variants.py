"""Stage 2, with the shipped weights."""

import json

import numpy as np
import pytest
from helpers import EXAMPLES, apart, example, oval, shadow
from scipy.spatial import cKDTree

import sketchlift
from sketchlift.cli import main
from sketchlift.geometry.frames import FILL
from sketchlift.networks.weights import ready
from sketchlift.parts.network import PartNet
from sketchlift.parts.segmentation import units_of
from sketchlift.sketch.normalise import normalise
from sketchlift.variants.features import rotations
from sketchlift.variants.network import SketchVAE
from sketchlift.variants.puppet import puppet_of
from sketchlift.variants.sampling import BOLD, sample

SIZE = 2 * FILL


def puppet_for(name):
    sketch = normalise((EXAMPLES / name).read_bytes())
    return puppet_of(sketch.lines, units_of(ready(PartNet, None), sketch, "auto")[0])


def bent(points):
    return np.einsum("nij,nj->ni", rotations(0.5 * points[:, 1]), points * [1.2, 0.85])


def aligned(points, onto):
    """Moved and turned to fit."""
    a, b = (p - p.mean(0) for p in (points, onto))
    left, _, right = np.linalg.svd(a.T @ b)
    return a @ left @ right + onto.mean(0)


def test_features_turn_back_into_the_same_deformation():
    deformer = puppet_for("bear.json").deformer
    moved = bent(deformer.rest)
    again = deformer.positions(deformer.features(moved), np.ones(len(moved)))
    assert np.abs(aligned(deformer.rest, moved) - moved).max() > 0.1 * SIZE
    assert np.abs(aligned(again, moved) - moved).max() < 0.003 * SIZE


@pytest.mark.parametrize("angle", [0.4, np.pi, -2.5])
def test_a_rigid_motion_leaves_features_unchanged(angle):
    deformer = puppet_for("bear.json").deformer
    moved = bent(deformer.rest)
    before, after = (deformer.features(v) for v in (moved, moved @ rotations(np.array([angle]))[0] + [3, -8]))
    assert np.abs(before.turns).max() > 0.01
    assert np.allclose(before.turns, after.turns) and np.allclose(before.scales, after.scales)


def test_edge_weights_are_cotangents():
    weights = puppet_for("mug.json").deformer.weights
    assert set(np.round(weights * 3**0.5, 6)) == {0.5, 1.0}


@pytest.mark.parametrize("name", ["bear.json", "airplane.json", "chair.png", "duck.png", "mug.json"])
@pytest.mark.parametrize("strength", [BOLD, 3 * BOLD])
def test_no_knot_opens_and_no_triangle_flips(name, strength):
    puppet = puppet_for(name)
    ends = [puppet.template.points[side] for side in puppet.template.knots.T]
    assert len(ends[0])
    for variant in sample(ready(SketchVAE, None), puppet, 12, strength, seed=1):
        opening = np.hypot(*(variant.carry(ends[0]) - variant.carry(ends[1])).T) - np.hypot(*(ends[0] - ends[1]).T)
        a, b, c = variant.moved[puppet.lattice.triangles.T]
        assert opening.max() <= 0.01 * SIZE
        assert ((b - a)[:, 0] * (c - a)[:, 1] > (b - a)[:, 1] * (c - a)[:, 0]).all()
        assert np.abs(variant.moved - puppet.lattice.vertices).max() > 0.003 * SIZE


def test_an_arm_swings_at_the_shoulder():
    arms = [[np.array(points) for points in v.to_lists()][6] for v in sketchlift.vary(example("bear"), count=20)]
    shoulders, hands = (
        np.array([(arm[0] + arm[-1]) / 2 for arm in arms]),
        np.array([arm[len(arm) // 2] for arm in arms]),
    )
    assert np.degrees(np.ptp(np.arctan2(*(shoulders - hands).T[::-1]))) > 30
    assert np.linalg.norm(hands.std(0)) > 2 * np.linalg.norm(shoulders.std(0))


def test_a_chairs_back_grows_taller_and_stays_straight():
    puppet = puppet_for("chair.png")
    rail = np.linspace([0.5, 0.05], [0.54, 0.77], 20)
    heights = []
    for variant in sample(ready(SketchVAE, None), puppet, 20, BOLD, seed=0):
        line = variant.carry(rail)
        heights.append(np.ptp(line[:, 1]))
        assert np.abs(np.polyval(np.polyfit(line[:, 1], line[:, 0], 1), line[:, 1]) - line[:, 0]).max() < 0.008 * SIZE
    assert max(heights) > 1.1 * np.ptp(rail[:, 1]) and min(heights) < 0.9 * np.ptp(rail[:, 1])


def test_the_seed_repeats_and_the_strength_scales():
    def first(**settings):
        return sketchlift.vary(example("bear"), count=1, **settings)[0].points

    still = first(strength=0)
    assert cKDTree(still).query(np.concatenate(example("bear")))[0].max() < 1e-6
    assert np.array_equal(first(seed=5), first(seed=5)) and not np.allclose(first(seed=5), first(seed=6))
    assert 0 < np.abs(first(strength=0.3) - still).mean() < np.abs(first(strength=1) - still).mean() / 2


def test_the_command_writes_drawings_of_the_kind_that_it_was_given(tmp_path):
    for name in ("mug.json", "duck.png"):
        assert main(["vary", str(EXAMPLES / name), "-o", str(tmp_path), "-n", "2"]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["duck-1.png", "duck-2.png", "mug-1.json", "mug-2.json"]
    assert len(json.loads((tmp_path / "mug-2.json").read_text())["strokes"]) == len(example("mug"))
    assert sketchlift.segment(tmp_path / "duck-1.png").category == "bird"
    assert main(["vary", str(EXAMPLES / "mug.json"), "-o", str(tmp_path), "-n", "0"]) == 1


def test_fusing_variants_changes_the_mesh_but_keeps_it_on_the_drawing():
    fused, alone = (sketchlift.reconstruct(example("bear"), frame="sketch", variants=n).mesh for n in (4, 0))
    assert not np.array_equal(fused.vertices, alone.vertices)
    a, b = shadow(fused), shadow(alone)
    assert max(apart(a, b).max(), apart(b, a).max()) < 0.01 * np.ptp(alone.vertices[:, 1])
    assert cKDTree(alone.vertices).query(fused.vertices)[0].mean() < 0.006 * np.ptp(alone.vertices[:, 1])


def test_drawings_from_other_viewpoints_are_clean_strokes_of_the_right_size(tmp_path):
    drawings = sketchlift.redraw(example("bear"), tmp_path)
    width, height, depth = np.ptp(sketchlift.reconstruct(example("bear"), frame="sketch").mesh.vertices, axis=0)
    for name, size in {"side": (depth, height), "top": (width, depth), "back": (width, height)}.items():
        assert np.ptp(drawings[name].points, axis=0) == pytest.approx(size, abs=10)
        assert len(drawings[name].counts) < 15
        assert (tmp_path / f"drawing-{name}.json").exists()


def test_a_generated_side_drawing_can_be_changed_and_given_back():
    ball = [oval(0, 0, 1)]
    side = sketchlift.redraw(ball)["side"]
    flatter = sketchlift.Strokes(side.points * [0.5, 1], side.counts)
    depth = np.ptp(sketchlift.reconstruct(ball, side=flatter, frame="sketch").mesh.vertices[:, 2])
    assert depth == pytest.approx(np.ptp(flatter.points[:, 0]), rel=0.1)
