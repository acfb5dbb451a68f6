"""The same drawing becomes the same ink, however it was saved."""

import base64
import io
import json
import select
import socket
import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from helpers import apart, drawn, example, oval
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo
from scipy import ndimage
from scipy.spatial import cKDTree

import sketchlift
from sketchlift.sketch.normalise import normalise
from sketchlift.wire.data import Strokes
from sketchlift.wire.errors import InputError

MUG = example("mug")


def saved(image, format="PNG", **settings):
    image.save(content := io.BytesIO(), format, **settings)
    return content.getvalue()


def rotated_by_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(drawn(MUG).transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif)


def photographed():
    page = np.asarray(drawn([s + 150 for s in MUG], 4, "#444", size=(800, 900)), float)
    page *= np.linspace(0.45, 0.9, 800)[:, None] * [1, 0.95, 0.85]
    page[-25:] = 40
    return saved(Image.fromarray((page + np.random.default_rng(0).normal(0, 3, page.shape)).astype(np.uint8)), "JPEG")


def coloured_in():
    image = drawn(MUG, 5)
    ImageDraw.floodfill(image, (220, 300), (200, 40, 40))
    ImageDraw.floodfill(image, (220, 120), (120, 200, 255))
    return saved(image)


def with_long_history():
    texts = PngInfo()
    texts.add_itxt("XML:com.adobe.xmp", "<rdf:li>xmp.did:0123456789</rdf:li>" * 100_000, zip=True)
    return saved(drawn(MUG), pnginfo=texts)


def as_xs_and_ys(key, timed=False):
    strokes = [[*stroke.T.tolist(), *[list(range(len(stroke)))] * timed] for stroke in MUG]
    return json.dumps({"word": "mug", key: strokes}).encode()


def dry_marker():
    page = np.array(drawn(MUG, 13))
    inner = ndimage.distance_transform_edt(page[..., 0] == 0) > 3
    page[inner & (np.random.default_rng(0).random(inner.shape) < 0.01)] = 255
    return saved(Image.fromarray(page))


def svg(size='viewBox="0 0 512 512"', more=""):
    lines = "".join(f'<polyline points="{" ".join(map(str, stroke.ravel()))}"/>' for stroke in MUG)
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'<svg {names} {size}><g fill="none" stroke="#000" stroke-width="3">{lines}</g>{more}</svg>'.encode()


WAYS = {
    "png": lambda: saved(drawn(MUG)),
    "jpeg": lambda: saved(drawn(MUG), "JPEG", quality=60),
    "cmyk": lambda: saved(drawn(MUG).convert("CMYK"), "JPEG"),
    "webp": lambda: saved(drawn(MUG), "WEBP"),
    "one bit": lambda: saved(drawn(MUG, mode="1"), "TIFF"),
    "palette": lambda: saved(drawn(MUG).convert("P"), "BMP"),
    "sixteen bit": lambda: saved(Image.fromarray(np.asarray(drawn(MUG, 3, 60, 255, "L"), np.uint16) * 257)),
    "transparent": lambda: saved(drawn(MUG, paper=(0, 0, 0, 0), mode="RGBA")),
    "white on transparent": lambda: saved(drawn(MUG, ink="white", paper=(0, 0, 0, 0), mode="RGBA")),
    "white on black": lambda: saved(drawn(MUG, ink="white", paper="black")),
    "yellow pencil": lambda: saved(drawn(MUG, ink="#f5e960")),
    "marker": lambda: saved(drawn(MUG, 13)),
    "dry marker": dry_marker,
    "hairline in a corner": lambda: saved(drawn(MUG, 1, size=(4000, 3000))),
    "exif": rotated_by_exif,
    "coloured in": coloured_in,
    "svg": svg,
    "svg in millimetres, in UTF-16": lambda: (
        svg('width="21mm" height="21mm" viewBox="0 0 512 512"').decode().encode("utf-16")
    ),
    "svg with a broken viewBox": lambda: svg('width="512" height="512" viewBox="[0, 0, 512, 512]"'),
    "photo": photographed,
    "png with megabytes of XMP": with_long_history,
    "jpeg without its end mark": lambda: saved(drawn(MUG), "JPEG")[:-1],
    "jpeg without its last bytes": lambda: saved(drawn(MUG), "JPEG")[:-100],
    "progressive jpeg without its last bytes": lambda: saved(drawn(MUG), "JPEG", progressive=True)[:-40],
    "jpeg with restarts, without its last bytes": lambda: saved(drawn(MUG), "JPEG", restart_marker_blocks=3)[:-10],
    "xs and ys": lambda: as_xs_and_ys("strokes"),
    "Quick, Draw! with times": lambda: as_xs_and_ys("drawing", timed=True),
    "strokes with a stray dot": lambda: Strokes.from_lists([[(1e9, -1e9)], *MUG]),
    "strokes with slips all round": lambda: Strokes.from_lists(
        [*MUG, [(900, 900), (910, 905)], [(905, 910)], [(-60, 250)], [], [(250, -700), (250, -690)]]
    ),
    "specks": lambda: saved(drawn([*MUG, oval(1400, 1200, 4), oval(700, 90, 2)], size=(1500, 1300))),
    "strokes with extras": lambda: json.dumps(
        {"title": "mug", "strokes": [[[x / 50 - 9, y / 50, 0.7] for x, y in stroke] for stroke in MUG[::-1]]}
    ).encode("utf-8-sig"),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_ink_is_the_same(way):
    wanted, found = normalise(Strokes.from_lists(MUG)).ink, normalise(WAYS[way]()).ink
    assert np.percentile(apart(found, wanted), 98) < 2.5
    assert np.percentile(apart(wanted, found), 98) < 2.5
    assert found.sum() < 1.4 * wanted.sum()


@pytest.mark.parametrize("settings", [{}, {"progressive": True}, {"restart_marker_blocks": 1}])
def test_a_jpeg_that_lacks_part_of_its_picture_is_refused(settings):
    content = saved(drawn(MUG), "JPEG", **settings)
    with pytest.raises(InputError, match="cut short"):
        normalise(content[: len(content) // (4 if "progressive" in settings else 2)])


def test_xs_and_ys_are_told_from_short_strokes_or_the_doubt_is_named():
    for points in ([[[0, 1], [2, 3]], [[4, 5], [6, 7], [8, 9]]], [[[0, 1, 0.5], [2, 3, 0.5]]]):
        assert Strokes.from_lists(points).to_lists() == [[point[:2] for point in stroke] for stroke in points]
    assert Strokes.from_lists([[[0, 1], [2, 3]], [[4], [5]]]).to_lists() == [[[0, 2], [1, 3]], [[4, 5]]]
    square = [[[0, 9, 9, 0, 0], [0, 0, 9, 9, 0]]]
    with pytest.raises(InputError, match="xs and ys"):
        normalise(json.dumps({"strokes": square}).encode())
    found = normalise(json.dumps({"drawing": square}).encode()).given
    assert found.to_lists() == [[[0, 0], [9, 0], [9, 9], [0, 9], [0, 0]]]
    with pytest.raises(InputError, match="its own file"):
        normalise(b"\n".join([as_xs_and_ys("drawing")] * 2))


HEAD = oval(250, 350, 100)
LOOSE = {
    "a hat well above the head": [HEAD, np.array([(210, 130), (290, 130), (250, 80), (210, 130)])],
    "a small flame": [np.array([(230, 450), (230, 200), (270, 200), (270, 450), (230, 450)]), oval(250, 150, 5, 9)],
    "eyes far from any line": [HEAD, oval(230, 350, 2), oval(270, 350, 2)],
    "the dot of an antenna": [HEAD, oval(250, 228, 2)],
    "a halo of dots": [HEAD, *(oval(x, y, 1.5) for x, y in oval(250, 100, 200, 60)[::2])],
    "nothing but dashes": list(oval(250, 250, 200).reshape(-1, 2, 2)),
}


@pytest.mark.parametrize("piece", LOOSE)
def test_a_loose_piece_of_the_drawing_stays(piece):
    strokes = Strokes.from_lists(LOOSE[piece])
    assert not normalise(strokes).stray.any()
    sketch = normalise(saved(drawn(LOOSE[piece])))
    found = (np.argwhere(sketch.ink)[:, ::-1] + 0.5) / 128 - 1
    found = (found * sketch.to_sketch_frame[0, 0] + sketch.to_sketch_frame[:2, 3]) * [512, -512] + 256
    assert cKDTree(found).query(strokes.points)[0].max() < 6


def test_a_stray_dot_changes_nothing_but_is_still_answered_for():
    bear = [stroke.tolist() for stroke in example("bear")]
    dotted = [*bear[:2], [[256, -2000], [257, -2000]], [], *bear[2:]]
    meshes = [sketchlift.reconstruct(each, quality="preview").mesh for each in (bear, dotted)]
    assert np.array_equal(meshes[0].vertices, meshes[1].vertices)
    plain, found = sketchlift.segment(bear), sketchlift.segment(dotted)
    assert found.strokes == dotted
    assert found.parts == [*plain.parts[:2], ["head", "head"], [], *plain.parts[2:]]
    plain, varied = (sketchlift.vary(each, count=1)[0].to_lists() for each in (bear, dotted))
    assert varied == [*plain[:2], dotted[2], *plain[2:]]


def test_a_filled_shape_becomes_its_outline():
    image = drawn([])
    ImageDraw.Draw(image).ellipse((100, 150, 400, 350), "navy")
    wanted, found = normalise(Strokes.from_lists([oval(0, 0, 150, 100)])).ink, normalise(saved(image)).ink
    assert apart(found, wanted).max() < 3 and apart(wanted, found).max() < 3


def test_an_images_frame_is_centred_with_its_longer_side_one_long():
    back = normalise(saved(drawn([oval(600, 100, 80)], size=(800, 400)))).to_sketch_frame
    assert back @ [0.9, 0, 0, 1] == pytest.approx([(680 - 400) / 800, (200 - 100) / 800, 0, 1], abs=0.003)


def test_a_side_drawing_is_brought_to_the_same_height_and_both_fit():
    sketch = normalise(Strokes.from_lists([oval(0, 0, 1, 2)]), {"side": Strokes.from_lists([oval(70, 9, 60, 20)])})
    front, side = (np.ptp(np.argwhere(ink), axis=0) for ink in (sketch.ink, sketch.side))
    assert front[0] == pytest.approx(side[0], abs=1)
    assert side[1] == pytest.approx(3 * side[0], abs=4)


def test_an_svg_reads_no_other_file_and_calls_no_server_but_keeps_embedded_pixels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ring = saved(drawn([oval(256, 256, 240)], paper=(0, 0, 0, 0), mode="RGBA"))
    for name in ("ring.png", "#ring.png"):
        (tmp_path / name).write_bytes(ring)

    def ink_with(reference):
        images = "".join(f'<image {key}="{reference}" width="512" height="512"/>' for key in ("href", "xlink:href"))
        return normalise(svg(more=images)).ink

    plain = normalise(svg()).ink
    nested = base64.b64encode(svg(more=f'<image href="{tmp_path}/ring.png" width="512" height="512"/>')).decode()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        web = f"http://127.0.0.1:{listener.getsockname()[1]}/ring.png"
        for reference in ("ring.png", "#ring.png", tmp_path / "ring.png", web, f"data:image/svg+xml;base64,{nested}"):
            assert np.array_equal(ink_with(reference), plain)
        assert not select.select([listener], [], [], 0)[0]
    assert not np.array_equal(ink_with(f"data:image/png;base64,{base64.b64encode(ring).decode()}"), plain)
    with pytest.raises(InputError, match="damaged"):
        normalise(b'<!DOCTYPE svg [<!ENTITY x SYSTEM "ring.png">]>' + svg(more="&x;"))


def huge_png():
    content = bytearray(saved(drawn([])))
    content[16:24] = struct.pack(">II", 12_000, 9_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (huge_png, "100 megapixels"),
        (lambda: b'{"strokes": [[' + b"[1,2]," * 2_000_000 + b"[3,4]]]}", "2,000,000 points"),
    ],
)
def test_a_drawing_past_the_limits_is_refused_before_it_is_unpacked(make, cause):
    content = make()
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            normalise(content)
        assert tracemalloc.get_traced_memory()[1] < 5 << 20
    finally:
        tracemalloc.stop()
