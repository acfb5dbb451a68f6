"""Whatever comes in, what comes out is a result or one of our own errors. The examples are the same in every run."""

import json

import msgpack
import numpy as np
import pytest
from helpers import drawn, is_sound
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import cKDTree

import sketchlift
from sketchlift.sketch.normalise import normalise
from sketchlift.wire.data import KINDS, Options, Request, Strokes
from sketchlift.wire.errors import InputError, ProtocolError
from sketchlift.wire.messages import PROTOCOL, decode, encode
from sketchlift.wire.payloads import read_request, request_message
from sketchlift.wire.vocabulary import CHOICES


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, database=None, deadline=None)


scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text(max_size=5)
anything = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner)
)
points = st.tuples(st.integers(0, 500), st.integers(0, 500))
strokes = st.lists(st.lists(points, max_size=12), min_size=1, max_size=12)
options = st.builds(Options, **{name: st.sampled_from(CHOICES[name]) for name in ("symmetry", "category", "view")})
options = st.builds(lambda o, flip: vars(o) | {"flip_depth": flip}, options, st.booleans())

array_names = st.sampled_from([f"{r}.{n}" for r in ("drawing", "side") for n in ("points", "counts", "pixels", "file")])
layouts = st.tuples(
    array_names | anything, st.sampled_from(["|u1", "<f8", "<i4", "|O"]), st.lists(st.integers(-1, 4)) | anything
)
bodies = st.dictionaries(
    st.sampled_from(["options", "count", "strength", "seed", "live"]),
    anything | st.dictionaries(st.sampled_from(list(vars(Options()))), anything),
)
headers = st.fixed_dictionaries(
    {
        "protocol": st.just(PROTOCOL),
        "id": st.just("x"),
        "kind": st.sampled_from(KINDS) | anything,
        "body": bodies | anything,
        "arrays": st.just([["drawing.file", "|u1", [-1]]]) | st.lists(layouts, max_size=2) | anything,
    }
)


@seeded(400)
@given(
    headers.map(msgpack.packb) | anything.map(msgpack.packb) | st.binary(), st.lists(st.binary(max_size=16), max_size=2)
)
def test_any_frames_give_a_request_or_a_clear_error(header, frames):
    try:
        assert read_request(decode([header, *frames])).kind in KINDS
    except (ProtocolError, InputError) as error:
        assert str(error).endswith(".")


@seeded(50)
@given(strokes, options)
def test_a_request_arrives_as_it_was_sent(lines, chosen):
    sent = Request("vary", Strokes.from_lists(lines), b"side", Options(**chosen), 3, 0.5, 9, "pen")
    got = read_request(decode(encode(request_message("x", sent))))
    assert got.source.to_lists() == [list(map(list, line)) for line in lines]
    assert vars(got) | {"source": None} == vars(sent) | {"source": None}


@seeded(300)
@given(
    anything
    | st.lists(st.lists(st.lists(scalars, max_size=3) | st.tuples(st.floats(), st.floats()), max_size=4))
    | strokes
)
def test_any_strokes_file_gives_ink_or_a_clear_error(content):
    try:
        assert normalise(json.dumps({"strokes": content}).encode()).ink.any()
    except InputError as error:
        assert str(error).endswith(".")


@seeded(60)
@given(strokes, st.none() | strokes, options, st.sampled_from(["preview", "preview", "standard"]), st.booleans())
def test_any_drawing_gives_a_closed_mesh_or_a_clear_error(lines, side, chosen, quality, as_image):
    drawing = drawn([line for line in lines if line]) if as_image else lines
    try:
        result = sketchlift.reconstruct(drawing, side=side, **chosen | {"quality": quality})
    except InputError as error:
        assert any(cause in str(error) for cause in ("empty", "dot", "blank", "height"))
    else:
        assert is_sound(result.mesh) and np.isfinite(result.cloud.normals).all()


@seeded(30)
@given(strokes)
def test_any_drawing_can_be_segmented_and_varied(lines):
    ink = np.array([point for line in lines for point in line])
    if len(np.unique(ink, axis=0)) < 2:
        with pytest.raises(InputError, match=r"empty|dot"):
            sketchlift.segment(lines)
        return
    found = sketchlift.segment(lines)
    assert list(map(len, found.parts)) == list(map(len, lines))
    assert np.array_equal(found.lines.points, ink)
    still, varied = (sketchlift.vary(lines, count=1, strength=strength)[0] for strength in (0, 1))
    assert len(still.counts) == sum(map(bool, lines)) and np.array_equal(varied.counts, still.counts)
    assert cKDTree(still.points).query(ink)[0].max() < 1e-3
    assert np.abs(varied.points - still.points).max() < 0.5 * np.ptp(ink, axis=0).max()
