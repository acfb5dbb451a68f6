"""Redrawing one part changes that part alone."""

import numpy as np
import pytest
from helpers import example, oval
from scipy.spatial import cKDTree

import sketchlift
from sketchlift.wire.errors import InputError
from sketchlift.wire.memory import Memory, shifted

ARM = 7
RAISED = np.array([[307, 195], [330, 180], [380, 120], [420, 85], [445, 100], [440, 130], [390, 190], [329, 250]])


def made(strokes, **settings):
    return sketchlift.reconstruct(strokes, frame="sketch", remember=True, **settings)


def with_arm(*arm):
    return [*example("bear")[:ARM], *arm, *example("bear")[ARM + 1 :]]


def moves(old, new, left_of):
    """How far each point of the old surface is from the new, as a share of the height."""
    points = old.mesh.vertices[old.mesh.vertices[:, 0] < left_of][::10]
    return cKDTree(new.mesh.vertices).query(points)[0] / np.ptp(old.mesh.vertices[:, 1])


@pytest.fixture(scope="module")
def bear():
    return made(example("bear"))


def test_an_arm_that_is_erased_and_drawn_again_leaves_the_rest_within_a_hundredth(bear):
    erased = made(with_arm(), previous=bear)
    raised = made(with_arm(RAISED), previous=erased)
    assert moves(bear, raised, 285).max() < 0.01 < moves(bear, made(with_arm(RAISED)), 285).max()
    hand = raised.mesh.vertices[raised.mesh.vertices[:, 0] > 400]
    assert hand[:, 1].min() > -190 and np.ptp(hand[:, 2]) > 25
    assert erased.mesh.vertices[:, 0].max() < 360
    assert np.allclose(raised.to_upright[:3, :3], bear.to_upright[:3, :3], atol=0.01)


def test_the_rest_is_held_when_more_ink_moves_a_drawing_to_the_finer_grid(bear, monkeypatch):
    monkeypatch.setattr("sketchlift.pipeline._PLAIN", 0)
    raised = made(with_arm(RAISED), previous=bear)
    assert Memory.unpacked(raised.memory).voxel < Memory.unpacked(bear.memory).voxel
    assert moves(bear, raised, 285).max() < 0.015 < moves(bear, made(with_arm(RAISED)), 285).max()


def test_the_drawing_as_it_was_serves_as_well_as_its_result(bear):
    assert moves(bear, made(with_arm(RAISED), previous=example("bear")), 285).max() < 0.01


@pytest.mark.parametrize(
    ("strokes", "settings"),
    [
        ([oval(256, 256, 200)], {}),
        (with_arm(RAISED), {"thickness": 0.5}),
        ([*example("bear"), oval(256, 300, 40)], {}),
    ],
    ids=["another thing", "another hint", "only added to"],
)
def test_all_is_read_anew_unless_a_part_was_redrawn(bear, strokes, settings):
    fresh, after = (made(strokes, quality="preview", previous=previous, **settings) for previous in (None, bear))
    assert np.array_equal(fresh.mesh.vertices, after.mesh.vertices)
    assert after.memory == bear.memory != fresh.memory


def test_a_memory_follows_a_frame_that_has_moved(bear):
    moved = sketchlift.Result(**vars(bear) | {"memory": shifted(bear.memory, np.array([50.0, -20, 7]))})
    again = made([stroke + np.array([50, 20]) for stroke in with_arm(RAISED)], previous=moved)
    assert moves(bear.moved(np.eye(4) + np.outer([50, -20, 7, 0], [0, 0, 0, 1])), again, 335).max() < 0.01


def test_a_missing_or_damaged_memory_gets_a_clear_error(bear):
    for memory, words in [(None, "remember"), (bear.memory[:-40], "damaged"), (b"x" * 400, "damaged")]:
        with pytest.raises(InputError, match=words):
            made(with_arm(), quality="preview", previous=sketchlift.Result(**vars(bear) | {"memory": memory}))
