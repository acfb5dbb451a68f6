"""Shading by lines and dots is not shape, though slats are."""

import numpy as np
import pytest
from helpers import drawn
from PIL import Image

import sketchlift
from sketchlift.geometry.planes import blurred, grown, labelled
from sketchlift.sketch.normalise import normalise
from sketchlift.views.reading import _calmed
from sketchlift.wire.data import Strokes

CORNERS = np.array([(100, 160), (260, 220), (420, 150), (260, 100), (100, 380), (260, 450), (420, 370)], float)
EDGES = ((0, 1), (1, 2), (2, 3), (3, 0), (0, 4), (1, 5), (2, 6), (4, 5), (5, 6))
BOX = [np.linspace(CORNERS[a], CORNERS[b], 12) for a, b in EDGES]


def on_face(u, v):
    """Points on the box's right face, of which u runs across and v down."""
    return CORNERS[1] + np.outer(u, CORNERS[2] - CORNERS[1]) + np.outer(v, CORNERS[5] - CORNERS[1])


def hatching(slant, margin, count, backward=False):
    u, lines = np.linspace(margin, 1 - margin, 40), []
    for level in np.linspace(0, 1 + slant, count):
        v = level - slant * u
        if (within := (v > margin) & (v < 1 - margin)).sum() > 2:
            lines.append(on_face(1 - u[within] if backward else u[within], v[within]))
    return lines


SHADES = {
    "slanted": hatching(0.6, 0.08, 22),
    "from edge to edge": hatching(0.6, 0, 28),
    "along an edge": hatching(0, 0.1, 20),
    "dots": [np.array([at, at + 1]) for at in on_face(*np.random.default_rng(0).uniform(0.07, 0.93, (2, 300)))],
}
STROKED_SHADES = {
    "crossed": hatching(0.8, 0.05, 24) + hatching(0.8, 0.05, 24, backward=True),
    "zigzag": [on_face(np.tile([0.08, 0.92], 14), np.linspace(0.06, 0.94, 28))],
}
FORMS = {"strokes": Strokes.from_lists, "image": lambda lines: np.asarray(drawn(lines, size=(520, 520)))}


@pytest.mark.parametrize(
    ("shade", "form"), [*((s, f) for s in SHADES for f in FORMS), *((s, "strokes") for s in STROKED_SHADES)]
)
def test_shading_is_no_part_of_the_ink(shade, form):
    plain, shaded = (normalise(FORMS[form](BOX + more)).ink for more in ([], (SHADES | STROKED_SHADES)[shade]))
    assert grown(shaded, 5)[plain].mean() > 0.98
    assert (shaded & ~grown(plain, 7)).sum() < 0.08 * plain.sum()


@pytest.mark.parametrize("form", FORMS)
def test_slats_stay_and_so_does_hatching_with_no_outline(form):
    plain = normalise(FORMS[form](BOX)).ink.sum()
    assert normalise(FORMS[form](BOX + hatching(0, 0, 20))).ink.sum() > 2 * plain
    assert normalise(Strokes.from_lists(SHADES["slanted"])).ink.sum() > 2 * plain


def test_a_hatched_box_has_flat_faces_and_its_hatching_is_in_the_texture_and_in_its_variations():
    strokes = Strokes.from_lists(BOX + SHADES["along an edge"])
    assert len(sketchlift.reconstruct(strokes).mesh.faces) < 50
    sketch = normalise(strokes)
    assert (sketch.artwork.picture(256, sketch.ink)[0][~grown(sketch.ink, 7)].max(1) < 200).sum() > 500
    assert np.abs(sketchlift.vary(strokes, count=1)[0].points[-1] - strokes.points[-1]).max() > 0.1


def test_only_where_lines_crowd_is_the_surface_calmed():
    ink = np.zeros((64, 64), bool)
    ink[4:30:3, 4:30] = ink[50, 4:60] = True
    normal = np.random.default_rng(0).normal(size=(3, 64, 64)).astype(np.float32)
    edge, calm = _calmed(ink, np.ones((64, 64), np.float32), normal)
    assert edge[10:24, 10:24].max() < 0.01 and calm[:, 10:24, 10:24].std() < 0.3
    assert (edge[40:] == 1).all() and np.allclose(calm[:, 40:], normal[:, 40:])


def test_a_box_in_grainy_pencil_has_no_specks_cut_into_it():
    ink = 1 - np.asarray(drawn(BOX, size=(520, 520)).convert("L").resize((1040, 1040), Image.BICUBIC)) / 255
    grain = blurred(np.random.default_rng(0).normal(size=ink.shape), 1)
    pixels = np.uint8(240 * (1 - (blurred(ink, 1.2) * (0.5 + 0.22 * grain / grain.std())).clip(0, 1)))
    assert labelled(normalise(pixels).ink, 8)[1] < 40 and len(sketchlift.reconstruct(pixels).mesh.faces) < 50
