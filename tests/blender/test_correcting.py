"""Side sketches, thickness, variations and edited points."""

import bpy
import numpy as np
import pytest
from helpers import EXAMPLES, example, oval
from mathutils import Matrix
from scenes import (
    add_strokes,
    box,
    contents,
    drawing_of,
    edit_points,
    extent,
    meshes,
    pencil,
    select,
    settings,
    vertices_of,
)


@pytest.fixture
def ball(addon):
    pencil([oval(0, 0, 100)])
    bpy.ops.sketchlift.generate()
    return bpy.data.objects["Sketch Mesh"]


def test_the_side_sketch_lies_beside_the_drawing_and_the_mesh_follows_it_until_it_is_hidden(ball):
    deep = extent("Sketch Mesh")[1]
    bpy.ops.sketchlift.side_sketch()
    side = bpy.context.active_object
    assert side.name == "Sketch Side" and bpy.context.mode == "PAINT_GREASE_PENCIL"
    laid = box(np.array([side.matrix_world @ p.vector for p in drawing_of(side).attributes["position"].data]))
    assert laid[1, 0] < -1 and laid[:, 1:] == pytest.approx(np.array([[0, -1], [0, 1]]), abs=0.08)
    assert laid[1, 0] - laid[0, 0] == pytest.approx(deep, abs=0.1)

    drawing_of(side).remove_strokes()
    add_strokes(drawing_of(side), [oval(0, 0, 160, 100)])
    before = contents()
    bpy.ops.sketchlift.side_sketch()
    bpy.ops.sketchlift.generate()
    assert contents() == before and extent("Sketch Mesh") == pytest.approx([2, 3.2, 2], rel=0.08)
    side.hide_set(True)
    bpy.ops.sketchlift.generate()
    assert extent("Sketch Mesh")[1] == pytest.approx(deep, rel=0.01)


def test_an_image_can_have_a_side_sketch_too(addon):
    settings().source, settings().image = "IMAGE", bpy.data.images.load(str(EXAMPLES / "duck.png"))
    bpy.ops.sketchlift.generate()
    deep = extent("duck Mesh")[1]
    bpy.ops.sketchlift.side_sketch()
    bpy.data.objects["duck Side"].scale.x = 1.5
    bpy.ops.sketchlift.generate()
    assert extent("duck Mesh")[1] == pytest.approx(1.5 * deep, rel=0.12)


def test_thickness_changes_only_the_depth(ball):
    before, settings().thickness = extent("Sketch Mesh"), 0.5
    bpy.ops.sketchlift.generate()
    assert extent("Sketch Mesh") == pytest.approx(before * [1, 0.5, 1], rel=0.06)


def test_flip_depth_and_the_hints_reach_the_server(addon):
    pencil(example("airplane"))
    leans = []
    for settings().flip_depth in (False, True):
        bpy.ops.sketchlift.generate()
        leans.append(np.corrcoef(vertices_of("Sketch Mesh").T)[1, 2])
    assert leans[0] * leans[1] < -0.1
    settings().category = "plant"
    bpy.ops.sketchlift.generate()
    assert "plant" in addon.status.status.message


@pytest.fixture
def row(addon):
    pencil(example("bear"))
    settings().quality, settings().variations = "preview", 3
    bpy.ops.sketchlift.generate()
    bpy.ops.sketchlift.variations()
    return ["Sketch Mesh", "Sketch Variation", "Sketch Variation.001", "Sketch Variation.002"]


def test_variations_stand_in_a_row_and_the_one_that_is_kept_takes_the_meshs_place_for_good(row):
    assert meshes() == row and len({vertices_of(name).tobytes() for name in row}) == 4
    ends = np.array([box(vertices_of(name))[:, 0] for name in row]).ravel()
    assert (np.diff(ends) > 0).all()

    home, chosen = box(vertices_of(row[0])).mean(0), extent(row[2])
    select(row[2])
    bpy.ops.sketchlift.keep()
    assert contents()[1:] == 2 * ["Sketch Mesh"] + 2 * ["Sketch Points"]
    assert extent(row[0]) == pytest.approx(chosen, abs=1e-4)
    assert box(vertices_of(row[0])).mean(0) == pytest.approx(home, abs=0.8)
    assert box(vertices_of("Sketch Points")) == pytest.approx(box(vertices_of(row[0])), abs=0.1)
    bpy.ops.sketchlift.generate()
    assert extent(row[0]) == pytest.approx(chosen, abs=1e-4) and len(meshes()) == 2


def test_another_row_replaces_the_last_but_for_a_variation_that_was_edited(row):
    edited = bpy.data.objects[row[1]]
    edited.data.vertices[0].co.x += 0.1
    bpy.ops.sketchlift.variations()
    assert len(meshes()) == 5 and edited.name in meshes()


def test_rebuilding_follows_points_that_were_moved(ball):
    edit_points(lambda at: at.z > 0.7, lambda: bpy.ops.transform.translate(value=(0, 0, 0.1)))
    assert box(vertices_of("Sketch Mesh"))[:, 2] == pytest.approx([-1, 1.1], abs=0.04)


def test_rebuilding_follows_points_that_were_duplicated(ball):
    edit_points(lambda at: True, lambda: bpy.ops.mesh.duplicate_move(TRANSFORM_OT_translate={"value": (1.6, 0, 0)}))
    assert box(vertices_of("Sketch Mesh"))[:, 0] == pytest.approx([-1, 2.6], abs=0.06)


def turn(degrees, axis="Y", **more):
    bpy.ops.transform.rotate(value=np.radians(degrees), orient_axis=axis, **more)


def mirror():
    bpy.ops.transform.mirror(constraint_axis=(True, False, False))


def copy_to(x):
    bpy.ops.mesh.duplicate_move(TRANSFORM_OT_translate={"value": (x, 0, 0)})


def test_rebuilding_follows_a_copy_that_was_mirrored_and_turned(ball):
    edit_points(lambda at: True, lambda: (copy_to(1.6), mirror(), turn(120, "X")))
    assert box(vertices_of("Sketch Mesh"))[:, 0] == pytest.approx([-1, 2.6], abs=0.2)
    assert bpy.context.edit_object is None and ball.data.polygons
    centres = np.array([face.center for face in ball.data.polygons])
    right = centres[:, 0] > 1.6
    outward = np.array([face.normal for face in ball.data.polygons])[right] * (centres[right] - [1.6, 0, 0])
    assert right.mean() > 0.2 and (outward.sum(1) > 0).all()


def on_a_sphere(count=20_000):
    heights, angles = np.linspace(-1, 1, count), np.arange(count) * np.pi * (3 - 5**0.5)
    return np.column_stack(
        [np.cos(angles) * (1 - heights**2) ** 0.5, np.sin(angles) * (1 - heights**2) ** 0.5, heights]
    )


def by(matrix, points):
    return points @ np.array(matrix).T


def twisted(points):
    x, y, z = points.T
    return np.column_stack([x * np.cos(2 * z) - y * np.sin(2 * z), x * np.sin(2 * z) + y * np.cos(2 * z), z])


TURN, MIRROR, SQUASH = Matrix.Rotation(2.5, 3, (1, 2, 3)), np.diag([-1, 1, 1]), np.diag([1, 0.3, 2])
# A sphere's points to their new places and their true normals.
CHANGES = {
    "turned": lambda p: (by(TURN, p) + 3, by(TURN, p)),
    "mirrored": lambda p: (by(MIRROR, p), by(MIRROR, p)),
    "squashed": lambda p: (by(SQUASH, p), by(np.linalg.inv(SQUASH), p)),
    "each half its own way": lambda p: 2 * (np.where(p[:, :1] > 0.1, by(TURN, p), by(MIRROR, p)),),
    "a cap turned": lambda p: 2 * (np.where(p[:, 2:] > 0.8, by(TURN, p), p),),
    "twisted": lambda p: 2 * (twisted(p),),
    "mirrored and twisted": lambda p: 2 * (twisted(by(MIRROR, p)),),
}


@pytest.mark.parametrize("change", CHANGES)
def test_normals_turn_with_their_points_and_with_a_copys(installed, change):
    sphere = on_a_sphere()
    points, wanted = CHANGES[change](sphere)
    if "twisted" not in change:
        sphere, points, wanted = (
            np.r_[each, by(turn, each)] for each, turn in [(sphere, np.eye(3)), (points, TURN), (wanted, TURN)]
        )
    runner = installed.steps.Runner(installed.scene.normals.turned(*map(np.float32, (sphere, points, sphere))))
    while not runner.advance():
        pass
    agreement = (runner.value * wanted).sum(1) / np.linalg.norm(runner.value, axis=1) / np.linalg.norm(wanted, axis=1)
    assert np.quantile(agreement, 0.005) > np.cos(np.radians(15 if "twisted" in change else 1))


def test_rebuilding_closes_over_points_that_were_deleted_and_keeps_the_parts(addon):
    pencil(example("bear"))
    bpy.ops.sketchlift.generate()
    before = box(vertices_of("Sketch Mesh"))
    edit_points(lambda at: at.x > 0.8, lambda: bpy.ops.mesh.delete(type="VERT"))
    after = box(vertices_of("Sketch Mesh"))
    assert after[1, 0] < before[:, 0].mean() + 1.05 < before[1, 0]
    # The points do not hold the fine relief, so the nose comes back a little shorter.
    assert (np.abs(after[0] - before[0]) < [0.05, 0.08, 0.05]).all()
    assert set(bpy.data.objects["Sketch Mesh"].vertex_groups.keys()) == {"head", "torso", "arm", "leg"}


def test_rebuilding_leaves_an_edited_mesh_alone(ball):
    ball.data.vertices[0].co.x += 0.5
    edited = vertices_of("Sketch Mesh")
    select("Sketch Mesh")
    for _ in range(2):
        bpy.ops.sketchlift.rebuild()
    assert meshes() == ["Sketch Mesh", "Sketch Points Mesh"] and (vertices_of("Sketch Mesh") == edited).all()
    assert vertices_of("Sketch Points Mesh")[:, 0].min() > 1
