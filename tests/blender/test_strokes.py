"""Strokes are read as Blender shows them, and as the artist saw them."""

import bpy
import numpy as np
import pytest
from helpers import oval
from scenes import (
    add_layer,
    add_strokes,
    box,
    drawing_of,
    extent,
    paint,
    pencil,
    reopen,
    set_on_strokes,
    settings,
    settle,
    vertices_of,
    viewport,
)


def ink_of(addon, sketch):
    bpy.context.view_layer.update()
    strokes = addon.reading.strokes
    return strokes.joined(list(strokes.pencil_layers(sketch).values()))


def set_opacity(drawing, values):
    drawing.attributes.new("opacity", "FLOAT", "POINT").data.foreach_set("value", values)


UNSEEN = {
    "its layer": lambda sketch: setattr(sketch.data.layers[0], "opacity", 0),
    "its points": lambda sketch: set_opacity(drawing_of(sketch), [0] * 80),
    "its material": lambda sketch: setattr(paint(sketch, 0, line=(1, 0, 0)).grease_pencil, "color", (1, 0, 0, 0)),
    "its fill": lambda sketch: (
        paint(sketch, 0, fill=(1, 0, 0)),
        set_on_strokes(drawing_of(sketch), "fill_opacity", "FLOAT", [0]),
    ),
}


@pytest.mark.parametrize("what", UNSEEN)
def test_a_stroke_at_opacity_0_is_left_out(addon, what):
    sketch = pencil([oval(900, 0, 100)])
    add_layer(sketch, [oval(0, 0, 100)], "Faint").opacity = 0.1
    UNSEEN[what](sketch)
    assert box(ink_of(addon, sketch).points)[:, 0] == pytest.approx([-1, 1], abs=0.01)


def test_a_stroke_that_is_clear_in_its_middle_is_two(addon):
    sketch = pencil([np.column_stack([np.arange(7) * 100.0, np.zeros(7)])])
    set_opacity(drawing_of(sketch), [1, 1, 0, 0, 1, 0.5, 1])
    ink = ink_of(addon, sketch)
    assert ink.counts.tolist() == [2, 3] and ink.points[:, 0] == pytest.approx([0, 1, 4, 5, 6])


def as_blender_draws_it(sketch):
    tree = bpy.data.node_groups.new("Evaluate", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    given, resample, result = map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeResampleCurve", "NodeGroupOutput"))
    resample.inputs["Count"].default_value = 300
    tree.links.new(given.outputs[0], resample.inputs[0])
    tree.links.new(resample.outputs[0], result.inputs[0])
    sketch.modifiers.new("Evaluate", "NODES").node_group = tree
    drawing = drawing_of(sketch.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    return np.array([point.vector for point in drawing.attributes["position"].data])


def furthest(points, line):
    along = np.linspace(0, len(line) - 1, 3000)
    dense = np.column_stack([np.interp(along, np.arange(len(line)), axis) for axis in line.T])
    return np.linalg.norm(points[:, None] - dense, axis=2).min(1).max()


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize(("kind", "knots"), [("CATMULL_ROM", 0), *(("NURBS", mode) for mode in range(4))])
def test_a_curve_is_read_as_blender_draws_it(addon, kind, knots, cyclic):
    corners = np.array([[100.0, 0], [90, 120], [-60, 70], [-140, 10], [-70, -90], [40, -130], [30, -20]])
    sketch = pencil([corners[: 7 - cyclic]])
    drawing = drawing_of(sketch)
    drawing.set_types(type=kind)
    set_on_strokes(drawing, "knots_mode", "INT8", [knots])
    set_on_strokes(drawing, "resolution", "INT", [60])
    drawing.strokes[0].cyclic = cyclic
    weights = [1, 2, 1, 0.5, 1, 1, 1][: 7 - cyclic]
    drawing.attributes.new("nurbs_weight", "FLOAT", "POINT").data.foreach_set("value", weights)
    read, drawn = ink_of(addon, sketch).points, as_blender_draws_it(sketch)
    assert len(read) > 50 and max(furthest(read, drawn), furthest(drawn, read)) < 0.03


def drawn_from(axes, on_screen, perspective):
    """Where the pen's rays meet the front plane. The screen is that of `viewport`, in units at the origin."""
    through = np.insert(on_screen, 2, 0, axis=1) @ axes.T
    rays = through - 6 * axes[:, 2] if perspective else np.tile(axes[:, 2], (len(through), 1))
    return through - rays * (through[:, 1] / rays[:, 1])[:, None]


@pytest.fixture
def face(addon):
    """A new sketch of a ball, with its mesh."""
    settings().quality = "preview"
    with viewport(perspective=True):
        bpy.ops.sketchlift.new_sketch()
        add_strokes(drawing_of(bpy.context.active_object), [oval(0, 0, 100)])
        bpy.ops.sketchlift.generate()
    settle(addon)
    return bpy.context.active_object


def draw(addon, degrees, on_screen, perspective=True, seen=True):
    """As a stroke of the pen, if it is `seen`; and otherwise as one from a file."""
    with viewport((np.pi / 2, 0, np.radians(degrees)), perspective) as axes:
        add_strokes(drawing_of(bpy.data.objects["Sketch"]), [drawn_from(axes, on_screen, perspective)])
        addon.work.background.state.drew = seen
        settle(addon)


@pytest.mark.parametrize(
    ("middle", "perspective", "seen"),
    [(-0.7, True, False), (-0.5, True, False), (-0.7, True, True), (0.1, True, True), (0.3, False, True)],
)
def test_a_stroke_made_on_a_page_seen_edge_on_is_left_out_and_the_panel_says_so(
    addon, face, tmp_path, middle, perspective, seen
):
    before = vertices_of("Sketch Mesh")
    draw(addon, 83, oval(middle, 0, 0.2), perspective, seen)
    assert np.ptp(ink_of(addon, face).points[:, 0]) > 2.5
    reopen(tmp_path)
    bpy.ops.sketchlift.generate()
    assert np.array_equal(vertices_of("Sketch Mesh"), before) and "edge-on" in addon.status.status.message
    assert len(drawing_of(bpy.data.objects["Sketch"]).strokes) == 2


def test_it_stays_out_when_the_next_stroke_is_undone(addon, face):
    with viewport((np.pi / 2, 0, np.radians(83))) as axes:
        add_strokes(drawing_of(face), [drawn_from(axes, oval(0.3, 0, 0.2), False)])
        bpy.ops.ed.undo_push()
        addon.work.background.state.drew = True
        settle(addon)
    draw(addon, 0, oval(0, 0, 0.2))
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert ink_of(addon, bpy.data.objects["Sketch"]).edge_on.tolist() == [False, True]


def test_erasing_with_the_page_edge_on_leaves_nothing_out(addon, face):
    draw(addon, 0, oval(0, 0, 0.2))
    with viewport((np.pi / 2, 0, np.radians(83))):
        drawing_of(face).strokes[1].remove_points(10)
        face.data.update_tag()
        addon.work.background.state.drew = True
        settle(addon)
    assert ink_of(addon, face).edge_on.tolist() == [False, False]


def test_a_stroke_from_a_slanting_view_and_a_long_spear_are_kept(addon, face):
    draw(addon, 50, oval(0, 1.3, 0.4))
    draw(addon, 0, np.column_stack([np.linspace(1, 16, 60), np.zeros(60)]))
    bpy.ops.sketchlift.generate()
    assert extent("Sketch Mesh")[::2] == pytest.approx([17, 2.7], abs=0.5)
