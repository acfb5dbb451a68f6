"""Add, Cut and Reshape in Blender."""

import bpy
import numpy as np
import pytest
from helpers import example, oval
from mathutils import Matrix
from scenes import (
    add_strokes,
    assert_refused,
    box,
    drawing_of,
    is_outward_and_closed,
    meshes,
    paint,
    pencil,
    reopen,
    select,
    settings,
    settle,
    tick_until,
    vertices_of,
    viewport,
)
from shapes import HORN, curve

BULGE = curve((0.5, 0.866), (0.85, 0.7), (1.25, 0.3), (1.1, -0.1), (0.866, -0.5))
STROKES = {"add_part": HORN, "cut": oval(0.5, 0.4, 0.2), "reshape": BULGE}
MESH = "Sketch Mesh"


def in_front(line):
    return np.insert(line, 1, 0, axis=1)


def own_ball():
    """With quads, two UV maps, two materials, weights, a seam, a crease, a colour attribute and a shape key."""
    bpy.ops.mesh.primitive_uv_sphere_add()
    ball, random = bpy.context.object, np.random.default_rng(0)
    mesh = ball.data
    mesh.uv_layers.new(name="Second").uv.foreach_set("vector", random.random(2 * len(mesh.loops)))
    mesh.color_attributes.new("Dirt", "BYTE_COLOR", "CORNER").data.foreach_set(
        "color", random.random(4 * len(mesh.loops))
    )
    for name in ("Top", "Bottom"):
        mesh.materials.append(bpy.data.materials.new(name))
    for face in mesh.polygons:
        face.material_index = int(face.center.z < 0)
    for edge in mesh.edges:
        edge.use_seam, edge.use_edge_sharp = edge.index % 3 == 0, edge.index % 5 == 0
    group = ball.vertex_groups.new(name="Height")
    ball.shape_key_add()
    key = ball.shape_key_add(name="Wide")
    key.value = 0
    for vertex in mesh.vertices:
        group.add([vertex.index], (vertex.co.z + 1) / 2, "REPLACE")
        key.data[vertex.index].co.y += 0.5
    return ball


def records(thing, wanted=lambda face: True):
    """All that each face holds."""
    mesh, keys = thing.data, thing.data.shape_keys.key_blocks if thing.data.shape_keys else ()

    def corner(number):
        loop = mesh.loops[number]
        vertex, edge = mesh.vertices[loop.vertex_index], mesh.edges[loop.edge_index]
        layers = [each.uv[number].vector[:] for each in mesh.uv_layers]
        layers += [
            each.data[number if each.domain == "CORNER" else vertex.index].color[:] for each in mesh.color_attributes
        ]
        layers += [key.data[vertex.index].co[:] for key in keys]
        weights = sorted((thing.vertex_groups[each.group].name, each.weight) for each in vertex.groups)
        return vertex.co[:], edge.use_seam, edge.use_edge_sharp, *layers, *weights

    return {(face.material_index, *map(corner, face.loop_indices)) for face in mesh.polygons if wanted(face)}


def members(name, group):
    thing = bpy.data.objects[name]
    index = thing.vertex_groups[group].index
    return [vertex for vertex in thing.data.vertices if any(each.group == index for each in vertex.groups)]


def bear(**chosen):
    """And a horn for the top of its head, in the world."""
    sketch = pencil(example("bear"))
    for name, value in ({"quality": "preview", "texture": 256} | chosen).items():
        setattr(settings(), name, value)
    bpy.ops.sketchlift.generate()
    points = vertices_of(MESH)
    middle = (points.min(0) + points.max(0)) / 2
    crown = points[np.abs(points[:, 0] - middle[0]) < 0.05, 2].max()
    return sketch, in_front(np.array([[-0.15, -0.06], [0, 0.9], [0.15, -0.06]])) + [middle[0], 0, crown]


def draw_edit(line):
    bpy.ops.sketchlift.draw_edit()
    bpy.context.view_layer.update()
    pad = bpy.context.object
    add_strokes(drawing_of(pad), [line - np.array(pad.location)])
    return pad


def top(name=MESH):
    return vertices_of(name)[:, 2].max()


@pytest.mark.parametrize("button", STROKES)
def test_the_artists_own_mesh_keeps_all_it_holds_beyond_an_edit_and_gets_it_all_back(addon, button):
    ball = own_ball()
    whole, far = records(ball), records(ball, lambda face: face.center.x < -0.35)
    pencil([in_front(STROKES[button])], "Pen")
    getattr(bpy.ops.sketchlift, button)()
    assert is_outward_and_closed("Sphere") and far <= records(ball) != whole
    wide, basis = (np.array([each.co for each in key.data]) for key in reversed(ball.data.shape_keys.key_blocks))
    assert np.allclose(wide - basis, [0, 0.5, 0], atol=1e-5) and np.allclose(basis, vertices_of("Sphere"))
    if button == "add_part":
        horn = members("Sphere", "Part 1")
        assert max(vertex.co.z for vertex in horn) > 1.6 and min(vertex.co.z for vertex in horn) > 0.4
        assert all(0.7 < ball.vertex_groups["Height"].weight(vertex.index) <= 1 for vertex in horn)
    edited, (stored,) = records(ball), ball.sketchlift_edits
    bpy.ops.sketchlift.switch_edit(name=stored.name)
    assert records(ball) == whole and ball.vertex_groups.keys() == ["Height"]
    bpy.ops.sketchlift.switch_edit(name=stored.name)
    assert len(records(ball)) == len(edited) and far <= records(ball)
    ball.data.vertices[0].co.x += 0.1
    with pytest.raises(RuntimeError, match="would lose those changes"):
        bpy.ops.sketchlift.remove_edit(name=stored.name)


def test_an_open_mesh_is_left_alone_and_an_imported_glb_is_not_open(addon, tmp_path):
    bpy.ops.mesh.primitive_monkey_add()
    before = records(bpy.context.object)
    assert_refused(addon, "Draw the edit first", "cut")
    pen = pencil([in_front(oval(0, 0, 0.2))], "Pen")
    assert_refused(addon, "The mesh is open", "cut")
    assert records(bpy.data.objects["Suzanne"]) == before and len(drawing_of(pen).strokes) == 1
    bpy.data.objects.remove(bpy.data.objects["Suzanne"])
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "cube.glb"), use_selection=True)
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "cube.glb"))
    assert len(vertices_of("Cube")) == 24
    select("Pen")
    bpy.ops.sketchlift.cut()
    assert np.hypot(*vertices_of("Cube")[:, ::2].T).min() == pytest.approx(0.2, abs=0.01)


def test_an_edit_lands_where_it_was_seen_in_perspective_on_a_moved_mesh(addon):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=4, location=(0.3, 0, 0.2), rotation=(1, 2, 3))
    bpy.context.object.scale = (1, -1.2, 0.9)
    with viewport((1.1, 0, 0.8), perspective=True) as axes:
        draw_edit(np.pad(oval(0.5, 0.3, 0.2), ((0, 0), (0, 1))) @ axes.T)
        bpy.ops.sketchlift.cut()
    seen = vertices_of("Icosphere") @ axes
    assert np.hypot(*(seen[:, :2] * 6 / (6 - seen[:, 2:]) - [0.5, 0.3]).T).min() == pytest.approx(0.2, abs=0.005)


@pytest.mark.parametrize("placement", ["STROKES", "UPRIGHT"])
def test_edits_are_kept_with_the_sketch_and_made_again_with_its_mesh(addon, tmp_path, placement):
    _, horn = bear(placement=placement)
    before = vertices_of(MESH)
    paint(draw_edit(horn), 0, fill=(1, 0, 0))
    bpy.ops.sketchlift.add_part()
    tip = top()
    assert tip > horn[1, 2] - 0.2 > before[:, 2].max() and not len(drawing_of(bpy.context.object).strokes)
    reopen(tmp_path)
    settings().thickness = 1.2
    bpy.ops.sketchlift.generate()
    assert meshes() == [MESH] and top() == pytest.approx(tip, abs=0.1) and is_outward_and_closed(MESH)
    assert len(bpy.data.objects[MESH].data.materials) == len(bpy.data.images) == 1
    mesh, highest = bpy.data.objects[MESH].data, int(vertices_of(MESH)[:, 2].argmax())
    u, v = mesh.uv_layers[0].uv[next(loop.index for loop in mesh.loops if loop.vertex_index == highest)].vector
    assert np.reshape(bpy.data.images[0].pixels, (256, 256, 4))[int(v * 256), int(u * 256)].tolist() == [1, 0, 0, 1]

    bpy.ops.sketchlift.switch_edit(name="Part 1")
    assert top() < tip - 0.4
    bpy.ops.sketchlift.generate()
    assert meshes() == [MESH] and top() < tip - 0.4
    bpy.ops.sketchlift.switch_edit(name="Part 1")
    assert top() == pytest.approx(tip, abs=0.1) and members(MESH, "Part 1")
    bpy.data.objects.remove(bpy.data.objects[MESH])
    bpy.ops.sketchlift.generate()
    assert top() == pytest.approx(tip, abs=0.1)
    bpy.ops.sketchlift.remove_edit(name="Part 1")
    assert top() < tip - 0.4 and not len(bpy.data.objects["Sketch"].sketchlift_edits)


def test_new_strokes_on_the_sketch_itself_are_an_edit_which_is_one_undo_step(addon):
    sketch, horn = bear()
    count, before = len(drawing_of(sketch).strokes), vertices_of(MESH)
    add_strokes(drawing_of(sketch), [horn])
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    bpy.ops.sketchlift.add_part("EXEC_DEFAULT", True)
    assert top() > before[:, 2].max() + 0.3 and len(drawing_of(sketch).strokes) == count
    bpy.ops.ed.undo()
    sketch = bpy.data.objects["Sketch"]
    assert np.array_equal(vertices_of(MESH), before)
    assert len(drawing_of(sketch).strokes) == count + 1 and not len(sketch.sketchlift_edits)


def test_live_makes_an_edit_of_each_stroke_on_the_pad_and_keeps_it_as_the_sketch_changes(addon):
    sketch, horn = bear()
    before, state = top(), addon.work.background.state
    bpy.ops.sketchlift.draw_edit()
    bpy.context.window_manager.sketchlift_live = True
    settle(addon)
    with viewport():
        draw_edit(horn)
        tick_until(addon, lambda: len(sketch.sketchlift_edits) and not state.editing.busy)
    assert top() > before + 0.3
    surface = vertices_of(MESH)
    bpy.ops.sketchlift.finish_edits()
    assert bpy.context.object == sketch
    settings().thickness = 0.7
    settle(addon)
    assert meshes() == [MESH] and top() > before + 0.3 and np.ptp(vertices_of(MESH)[:, 1]) < np.ptp(surface[:, 1])


def test_each_subject_of_a_sketch_keeps_its_own_edits(addon):
    sketch = pencil([oval(150, 200, 100), oval(600, 200, 100, 60)])
    settings().quality, settings().colours = "preview", False
    bpy.ops.sketchlift.generate()
    left, right = sorted(meshes(), key=lambda name: vertices_of(name)[:, 0].mean())
    before = vertices_of(left)
    draw_edit(in_front(oval(6, -2, 0.25)))
    bpy.ops.sketchlift.cut()
    assert np.array_equal(vertices_of(left), before)
    settings().thickness = 1.3
    assert bpy.context.scene.sketchlift.thickness == sketch.sketchlift_hints.thickness
    bpy.ops.sketchlift.generate()
    assert len(meshes()) == 2 and "could not" not in addon.status.status.message
    assert np.hypot(*(vertices_of(right)[:, ::2] - [6, -2]).T).min() == pytest.approx(0.25, abs=0.01)


def test_a_part_drawn_on_a_posed_rig_lands_there_and_follows_its_bones(addon):
    _, horn = bear(limit_faces=True, faces=2000)
    bpy.ops.sketchlift.rig()
    thing = bpy.data.objects[MESH]
    (root,) = (bone for bone in thing.parent.pose.bones if not bone.parent)
    root.matrix = Matrix.Translation(thing.parent.matrix_world.inverted().to_3x3() @ Matrix().col[0].xyz) @ root.matrix
    low = records(thing, lambda face: face.center.z < 0)
    draw_edit(horn + [1, 0, 0])
    bpy.ops.sketchlift.add_part()
    assert low <= records(thing)
    for again in (False, True):
        if again:
            bpy.ops.sketchlift.generate()
        tip = vertices_of(MESH)[:, 2].argmax()
        assert meshes() == [MESH] and np.allclose(vertices_of(MESH)[tip, ::2], horn[1, ::2], atol=0.2)
        bones = [
            each.weight
            for each in thing.data.vertices[tip].groups
            if thing.vertex_groups[each.group].name in thing.parent.data.bones
        ]
        assert sum(bones) == pytest.approx(1, abs=1e-4) and len(bones) <= 4


def test_a_mirrored_part_drawn_on_the_rest_pose_comes_back_on_the_rest_pose(addon):
    bear(limit_faces=True, faces=2000, category="human", colours=False)
    bpy.ops.sketchlift.rest_pose()
    points = vertices_of(MESH)
    hand, middle = points[points[:, 0].argmax()], points[:, 0].min() + np.ptp(points[:, 0]) / 2
    settings().edit_mirror = True
    draw_edit(in_front(oval(0.1, 0, 0.2)) + hand)
    bpy.ops.sketchlift.add_part()
    reach = np.abs(box(vertices_of(MESH))[:, 0] - middle)
    assert np.allclose(reach, hand[0] - middle + 0.3, atol=0.1)
    bpy.ops.sketchlift.generate()
    assert meshes() == [MESH] and np.allclose(np.abs(box(vertices_of(MESH))[:, 0] - middle), reach, atol=0.05)
