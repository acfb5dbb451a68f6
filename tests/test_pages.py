"""Real pages: clutter is left out, paint is not shape, alpha is followed, and each subject is read by itself."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from helpers import apart, as_trimesh, drawn, example, oval, shadow
from PIL import Image, ImageDraw, ImageFont, ImageOps

import sketchlift
from sketchlift.cli import main
from sketchlift.geometry.planes import grown, shrunk
from sketchlift.sketch.grouping import grouped
from sketchlift.sketch.normalise import normalise
from sketchlift.sketch.page import read_page
from sketchlift.wire.data import Options, Strokes

SIZE = (760, 700)
BEAR = [stroke + [120, 40] for stroke in example("bear")]
(LEFT, TOP), (RIGHT, BOTTOM) = np.concatenate(BEAR).min(0), np.concatenate(BEAR).max(0)
GROUND = np.column_stack([np.linspace(30, 730, 50), BOTTOM + np.sin(np.arange(50) / 4)])
NOTE = [
    np.column_stack([x + 11 * t + 7 * np.cos(6.3 * t), 640 + (9 + 5 * np.sin(2.1 * t)) * np.sin(6.3 * t)])
    for x, t in ((250, np.linspace(0, 6, 90)), (345, np.linspace(0, 9, 130)))
]


def page(add):
    """The bear, drawn over whatever `add` puts on the paper."""
    paper = Image.new("RGB", SIZE, "white")
    add(ImageDraw.Draw(paper))
    return np.minimum(np.asarray(paper), np.asarray(drawn(BEAR, size=SIZE)))


def photographed(pixels):
    light = np.linspace(0.72, 0.93, SIZE[0])[:, None] * [1, 0.97, 0.9]
    return (pixels * light + np.random.default_rng(0).normal(0, 2, pixels.shape)).clip(0, 255).astype(np.uint8)


def ruled(pen, across=False):
    for at in range(11, 760, 27):
        pen.line([0, at, 760, at + 6], (150, 175, 220), 2)
        if across:
            pen.line([at, 0, at - 6, 700], (150, 175, 220), 2)


def checkered(pen):
    for x, y in np.ndindex(38, 35):
        pen.rectangle([20 * x, 20 * y, 20 * x + 19, 20 * y + 19], "white" if (x + y) % 2 else (205, 205, 205))


def spiral(pen):
    for y in range(10, 700, 30):
        pen.ellipse([30, y, 42, y + 12], (40, 40, 40))
        pen.line([0, y - 3, 36, y + 6], (70, 70, 70), 4)


CLUTTER = {
    "ruled": lambda: photographed(page(ruled)),
    "squared": lambda: photographed(page(lambda pen: ruled(pen, across=True))),
    "spiral": lambda: photographed(page(spiral)),
    "checkerboard": lambda: page(checkered),
    "frame": lambda: page(lambda pen: pen.rectangle([25, 15, 735, 680], outline="black", width=4)),
    "ground": lambda: page(lambda pen: pen.line(GROUND.ravel().tolist(), "black", 3)),
    "caption": lambda: page(lambda pen: pen.text((230, 600), "Bruno the bear", "black", ImageFont.load_default(42))),
    "ground stroke": lambda: Strokes.from_lists([*BEAR, GROUND]),
    "written note": lambda: Strokes.from_lists([*BEAR, *NOTE]),
}


@pytest.mark.parametrize("kind", CLUTTER)
def test_clutter_is_left_out(kind):
    wanted, found = normalise(Strokes.from_lists(BEAR)).ink, normalise(CLUTTER[kind]()).ink
    assert np.percentile(apart(found, wanted), 95) < 3 and np.percentile(apart(wanted, found), 95) < 3


def test_the_artist_can_overrule_what_is_taken():
    strokes = CLUTTER["ground stroke"]()
    assert read_page(strokes, Options()).owners.tolist() == [0, -1]
    for drawing in (strokes, CLUTTER["ground"]()):
        count = len(read_page(drawing, Options()).owners)
        plain = normalise(drawing).to_sketch_frame[0, 0]
        for options in (Options(take=list(range(2, count + 1))), Options(subjects="all")):
            assert normalise(drawing, options=options).to_sketch_frame[0, 0] > 1.3 * plain
    with pytest.raises(sketchlift.InputError, match="no piece 3"):
        sketchlift.reconstruct(strokes, take=[3])
    with pytest.raises(sketchlift.InputError, match="Everything"):
        sketchlift.reconstruct(strokes, leave=[1])


def test_a_word_with_nothing_beside_it_is_the_subject():
    assert not normalise(Strokes.from_lists(NOTE)).stray.any()


@pytest.mark.parametrize("inside", [[], [oval(256, 256, 40)]])
def test_a_box_seen_from_the_front_is_no_frame(inside):
    box = np.array([(60, 130), (450, 130), (450, 390), (60, 390), (60, 130)])
    wanted, found = normalise(Strokes.from_lists([box, *inside])), normalise(np.asarray(drawn([box, *inside])))
    assert apart(wanted.ink, found.ink).max() < 3


@pytest.mark.parametrize("shape", [(1, 400), (400, 1, 3), (12, 5000)])
def test_a_sliver_of_an_image_is_read(shape):
    assert normalise(np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)).ink.any()


def test_ruled_paper_stays_out_of_the_texture():
    picture = normalise(CLUTTER["ruled"]()).artwork.picture(256, np.ones((8, 8), bool))[0].astype(int)
    assert (picture[..., 2] - picture[..., 0] > 20).mean() < 0.01 < (picture.max(2) < 100).mean()


def test_stripes_and_a_highlight_are_not_taken_for_edges():
    x, y = np.meshgrid(*[np.arange(512) - 256] * 2)
    colours = np.where((x // 40 % 2 == 0)[..., None], [220, 60, 50], [245, 150, 60])
    colours[np.hypot(x + 70, y + 50) < 22] = (255, 235, 230)
    ink = normalise(np.where((np.hypot(x / 200, y / 150) < 1)[..., None], colours, 255).astype(np.uint8)).ink
    outline = normalise(Strokes.from_lists([oval(0, 0, 200, 150)])).ink
    assert (apart(ink, outline) > 3).sum() < 0.2 * outline.sum() and apart(outline, ink).max() < 3


def sprite(middle):
    image = Image.new("RGBA", (300, 300))
    ImageDraw.Draw(image).ellipse([30, 30, 270, 270], (60, 130, 200, 255))
    ImageDraw.Draw(image).ellipse([105, 105, 195, 195], middle)
    return image


@pytest.mark.parametrize(("middle", "holes"), [((255, 255, 255, 255), 0), ((255, 255, 255, 0), 1)])
def test_alpha_says_what_is_a_hole(middle, holes):
    shape = as_trimesh(sketchlift.reconstruct(sprite(middle), quality="preview").mesh)
    assert shape.euler_number == 2 - 2 * holes


def test_white_paint_on_transparency_is_part_of_the_thing():
    image = Image.new("RGBA", (300, 300))
    ImageDraw.Draw(image).ellipse([60, 100, 240, 280], "white")
    ImageDraw.Draw(image).rectangle([110, 30, 190, 120], "black")
    sketch = normalise(np.asarray(image))
    assert sketch.to_sketch_frame[0, 0] * 1.8 == pytest.approx(250 / 300, abs=0.02)
    assert (sketch.cover.plane > 0.8).mean() > 0.3


def test_paint_that_is_nearly_white_is_part_of_the_thing():
    image = Image.new("RGB", (512, 512), "white")
    ImageDraw.Draw(image).ellipse([120, 200, 400, 470], (120, 80, 40))
    ImageDraw.Draw(image).ellipse([170, 70, 350, 260], (245, 245, 240))
    top = sketchlift.reconstruct(image, frame="sketch").mesh.vertices[:, 1].max()
    assert (0.5 - top) * 512 == pytest.approx(70, abs=4)


@pytest.mark.parametrize("handle", [True, False])
def test_white_within_a_handle_is_a_hole_and_a_white_highlight_is_not(handle):
    image = Image.new("RGB", (512, 512), "white")
    pen = ImageDraw.Draw(image)
    if handle:
        pen.ellipse([290, 170, 470, 350], outline=(40, 110, 190), width=30)
    pen.rounded_rectangle([70, 110, 350, 420], 40, (40, 110, 190))
    pen.ellipse([110, 170, 135, 270], "white")
    mesh = sketchlift.reconstruct(image, frame="sketch", surface="soft").mesh
    found = shadow(replace(mesh, vertices=mesh.vertices * 512 + [256, -256, 0]))
    assert found[170:270, 110:135].all() and not found[230:290, 365:425].any() and found[260, 455] == handle
    assert as_trimesh(mesh).euler_number == 2 - 2 * handle


def test_a_lopsided_painted_outline_is_not_made_round():
    angles = np.linspace(0, 2 * np.pi, 200)
    outline = 256 + (190 + 7 * np.sin(2 * angles))[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    image = Image.new("RGB", (512, 512), "white")
    ImageDraw.Draw(image).polygon(outline.ravel().tolist(), (220, 40, 30))
    mesh = sketchlift.reconstruct(image, frame="sketch", category="vessel").mesh
    found, wanted = (
        shadow(replace(mesh, vertices=mesh.vertices * 512 + [256, -256, 0])),
        np.asarray(image)[..., 1] < 128,
    )
    assert (found ^ wanted).sum() < 0.015 * wanted.sum()


def fitted(name, x, y):
    points = np.concatenate(strokes := example(name))
    return [(stroke - points.mean(0)) * 260 / np.ptp(points, axis=0).max() + [x, y] for stroke in strokes]


PROPS = [fitted("mug", 190, 200), fitted("bear", 580, 230), fitted("airplane", 330, 560)]
ALL = [stroke for prop in PROPS for stroke in prop]


def test_several_subjects_are_each_read_as_they_would_be_alone_and_stay_in_place():
    together = sketchlift.reconstruct(ALL, quality="preview", frame="sketch")
    alone = [sketchlift.reconstruct(prop, quality="preview", frame="sketch") for prop in PROPS]
    assert together.categories == tuple(each.category for each in alone) and len(set(together.categories)) == 3
    assert np.allclose(together.mesh.vertices, np.concatenate([each.mesh.vertices for each in alone]))
    names = np.array(together.part_names)[together.vertex_parts]
    assert names.tolist() == [each.part_names[part] for each in alone for part in each.vertex_parts]
    assert not sketchlift.reconstruct(ALL, quality="preview", subjects="one").categories


def test_upright_subjects_stand_apart_on_the_ground_and_share_a_budget_a_texture_and_a_rig(tmp_path):
    filled = {"strokes": [oval(0, 0, 50, 80), oval(200, 0, 60)], "fills": [[1, 0, 0], [0, 0, 1]]}
    result = sketchlift.reconstruct(filled, tmp_path / "two.glb", quality="preview", faces=600, texture=256, rig=True)
    mesh, shapes = result.mesh, as_trimesh(result.mesh).split()
    assert len(mesh.faces) <= 600 and [shape.bounds[0, 1] for shape in shapes] == pytest.approx([0, 0], abs=1e-6)
    assert shapes[0].bounds[1, 0] < shapes[1].bounds[0, 0]
    texture = Image.open(io.BytesIO(mesh.texture))
    colours = trimesh.visual.uv_to_color(mesh.uvs.mean(1), texture)[:, :3]
    right = mesh.vertices[mesh.faces, 0].mean(1) > shapes[0].bounds[1, 0]
    assert texture.size == (256, 256) and (colours.argmax(1) == 2 * right).mean() > 0.9
    heads = result.rig.skeleton.heads[result.rig.bones[:, 0], 0]
    assert np.array_equal(heads > shapes[0].bounds[1, 0], mesh.vertices[:, 0] > shapes[0].bounds[1, 0])


def test_each_writes_a_file_for_each_subject_in_reading_order_and_the_preview_shows_the_page(tmp_path, capsys):
    image = drawn(ALL, size=(760, 760))
    ImageDraw.Draw(image).text((520, 640), "my props", "black", ImageFont.load_default(36))
    image.save(tmp_path / "props.png")
    command = ["reconstruct", str(tmp_path / "props.png"), "-o", str(tmp_path / "out"), "--each", "--preview"]
    command += ["--frame", "sketch", "--quality", "preview", "--skip-finished"]
    assert main(command) == 0
    for number, prop in enumerate(PROPS, 1):
        points = (np.concatenate(prop) / 760 - 0.5) * [1, -1]
        bounds = trimesh.load(tmp_path / f"out/props-{number}.ply").bounds[:, :2]
        assert bounds == pytest.approx(np.array([points.min(0), points.max(0)]), abs=0.02)
    assert len(list((tmp_path / "out").iterdir())) == 6
    red, _, blue = np.asarray(Image.open(tmp_path / "out/props-1.preview.png"), int)[256:].transpose(2, 0, 1)
    assert (red - blue > 100).sum() > 3000 and (blue - red > 100).sum() > 100
    assert main(command) == 0 and "Skipped 1 of 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("pieces", "subjects"),
    [
        ([oval(0, 0, 20, 100), oval(0, -130, 8, 15)], [0, 0]),  # A candle and its flame.
        ([oval(0, 0, 60, 100), oval(100, 0, 18), oval(400, 0, 80), oval(290, 0, 15)], [0, 0, 1, 1]),  # Hands.
        ([oval(0, 0, 100), oval(135, 0, 18), oval(190, 0, 18), oval(300, 0, 80)], [0, 0, 1, 1]),  # No bridge.
        ([oval(300, 300, 90), oval(300, 20, 70), oval(0, 0, 100), oval(0, 280, 50)], [3, 1, 0, 2]),
    ],
)
def test_loose_pieces_stay_with_their_thing(pieces, subjects):
    assert grouped(pieces, np.ones(len(pieces), bool)).tolist() == subjects


def test_a_strokes_file_with_several_subjects_is_still_segmented_whole(tmp_path):
    (tmp_path / "props.json").write_text(json.dumps({"strokes": [stroke.tolist() for stroke in ALL]}))
    assert len(sketchlift.segment(tmp_path / "props.json").strokes) == len(ALL)


def test_a_black_fill_is_not_taken_for_dense_ink():
    image = Image.new("L", (512, 400), "white")
    pen = ImageDraw.Draw(image)
    for box in ([30, 120, 150, 260], [135, 150, 215, 220], [200, 145, 290, 225], [270, 110, 490, 280]):
        pen.ellipse(box, "black")
    for x in (170, 230, 290):
        pen.line([x, 200, x - 30, 290, x - 10, 370], "black", 12)
    sketch = normalise(np.asarray(image))
    assert sketch.cover.painted and not (sketch.ink & shrunk(sketch.cover.plane == 1, 9)).any()


def test_a_heavy_outline_around_fine_lines_is_one_line():
    def read(outline):
        image = Image.new("L", (500, 500), "white")
        pen = ImageDraw.Draw(image)
        pen.ellipse([30, 30, 470, 470], outline="black", width=outline)
        for y in range(130, 380, 25):
            pen.line([110, y, 390, y], "black", 2)
        return normalise(np.asarray(image))

    fine, heavy = read(2), read(7)
    assert heavy.ink.sum() < 1.08 * fine.ink.sum()
    assert heavy.pen > 2 * fine.pen


@pytest.mark.parametrize("zoom", [4, 5.3])
def test_a_large_photo_is_read_where_a_small_one_is(zoom):
    small = Image.fromarray(page(ruled))
    sketches = [normalise(np.asarray(each)) for each in (small, ImageOps.scale(small, zoom))]
    assert np.allclose(*(sketch.to_sketch_frame for sketch in sketches), atol=0.003)
    assert grown(sketches[0].ink, 5)[sketches[1].ink].mean() > 0.97


def construction(pen, colour=(140, 195, 245)):
    middle = (LEFT + RIGHT) / 2
    pen.rectangle([LEFT, TOP, RIGHT, BOTTOM], outline=colour, width=2)
    pen.ellipse([LEFT + 20, TOP + 90, RIGHT - 20, BOTTOM - 40], outline=colour, width=2)
    pen.line([middle, TOP - 20, middle, BOTTOM + 20], colour, 2)


@pytest.mark.parametrize("colour", [(140, 195, 245), (148, 148, 148), (245, 150, 140)])
def test_construction_lines_under_ink_are_left_out_of_shape_and_texture(colour):
    pixels = page(lambda pen: construction(pen, colour))
    plain, guided = normalise(page(lambda pen: None)), normalise(pixels)
    assert grown(plain.ink, 5)[guided.ink].mean() > 0.99 and grown(guided.ink, 5)[plain.ink].mean() > 0.99
    assert (guided.artwork.picture(256, plain.ink)[0][~grown(plain.ink, 7)] > 245).all()
    assert normalise(pixels, options=Options(subjects="all")).ink.sum() > 1.2 * plain.ink.sum()


def test_pale_lines_that_stay_inside_the_ink_are_details():
    image = Image.new("RGB", (500, 500), "white")
    pen = ImageDraw.Draw(image)
    pen.ellipse([30, 30, 470, 470], outline="black", width=4)
    outline = normalise(np.asarray(image)).ink.sum()
    pen.rectangle([140, 140, 360, 360], outline=(140, 195, 245), width=4)
    assert normalise(np.asarray(image)).ink.sum() > 1.4 * outline
