"""The mirror plane: correcting depth, completing hidden parts, and making the halves equal."""

import numpy as np
import pytest
from helpers import EXAMPLES, example
from scipy.spatial import cKDTree

import sketchlift
from sketchlift.geometry.frames import pixel_centres
from sketchlift.solid.layers import Layer
from sketchlift.solid.mirror import Mirror
from sketchlift.solid.symmetry import completed
from sketchlift.solid.voxels import solid_from
from sketchlift.views.network import MAP_SIZE

X, Y = np.meshgrid(*[pixel_centres(MAP_SIZE)] * 2)


def lopsidedness(source, symmetry):
    """In the upright frame the mirror is x = 0, give or take the small turn that rests the shape on the ground."""
    vertices = sketchlift.reconstruct(source, symmetry=symmetry).mesh.vertices
    return np.mean(cKDTree(vertices).query(vertices * [-1, 1, 1])[0]) / np.ptp(vertices, axis=0).max()


def test_automatic_symmetry_evens_out_an_airplane():
    assert lopsidedness(example("airplane"), "auto") < 0.85 * lopsidedness(example("airplane"), "off")


def test_symmetry_on_makes_the_halves_equal_and_automatic_leaves_a_pose_alone():
    waving = example("bear")
    waving[7] = (waving[7] - [320, 225]) @ [[0.3, -0.95], [0.95, 0.3]] * 1.3 + [320, 225]
    assert lopsidedness(waving, "on") < 0.006 < lopsidedness(waving, "auto")


def test_the_hidden_leg_of_a_chair_that_was_drawn_with_three_is_there():
    from PIL import Image, ImageDraw

    chair = Image.open(EXAMPLES / "chair.png")
    ImageDraw.Draw(chair).rectangle((200, 331, 225, 405), "white")
    vertices = sketchlift.reconstruct(chair, symmetry="on").mesh.vertices
    low = vertices[vertices[:, 1] < 0.2 * vertices[:, 1].max()]
    assert len(np.unique(np.sign(low[:, ::2]), axis=0)) == 4


@pytest.mark.parametrize(("normal", "appears"), [((0, 0, 1), True), ((1, 0, 0), False)])
def test_a_twin_is_added_only_where_the_drawing_would_hide_it(normal, appears):
    """A slab in profile, with a wing that points at the viewer and an antenna on its right."""
    slab, antenna = (
        np.minimum(0.6 - np.abs(X), 0.25 - np.abs(Y)),
        np.minimum(0.05 - np.abs(X - 0.5), 0.4 - np.abs(Y - 0.4)),
    )
    wing = (np.abs(X) < 0.12) & (np.abs(Y) < 0.04)
    layer = Layer(np.maximum(slab, antenna), np.where(wing, 0.8, 0.1).astype(np.float32), np.full_like(X, -0.1))
    before = solid_from([layer], 2 / 128)
    after = completed(before, layer, Mirror(np.array(normal, float), 0))
    far_wing, left_antenna = after.at(np.array([[0, 0, -0.7], [-0.5, 0.6, 0]]))
    assert (far_wing > 0) == appears
    assert left_antenna < 0


@pytest.mark.parametrize("walking", [False, True])
def test_a_near_leg_gets_a_twin_unless_the_far_one_is_drawn_beside_it(walking):
    body = np.minimum(0.6 - np.abs(X), 0.2 - np.abs(Y - 0.3))
    near, far = (np.minimum(0.04 - np.abs(X - x), 0.4 - np.abs(Y + 0.2)) for x in (-0.15, 0.15))
    middle = np.select([body > -0.02, X < 0], [0, 0.2], -0.2).astype(np.float32)
    half = np.where(body > -0.02, 0.25, 0.04).astype(np.float32)
    layer = Layer(np.max([body, near] + [far] * walking, 0), middle + half, middle - half)
    after = completed(solid_from([layer], 2 / 128), layer, Mirror(np.array([0.0, 0, 1]), 0))
    assert (after.at(np.array([[-0.15, -0.4, -0.2]]))[0] > 0) != walking
