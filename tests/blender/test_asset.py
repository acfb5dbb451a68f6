"""What an artist gets: where it stands, its faces, parts and UVs."""

import importlib
from dataclasses import replace

import bpy
import numpy as np
import pytest
from helpers import EXAMPLES, drum, example, oval
from mathutils import Matrix
from scenes import box, extent, is_outward_and_closed, meshes, pencil, select, settings, vertices_of

from sketchlift.asset.atlas import unwrapped


def test_parts_arrive_as_named_vertex_groups(addon):
    pencil(example("bear"))
    bpy.ops.sketchlift.generate()
    for name in ("Sketch Mesh", "Sketch Points"):
        thing = bpy.data.objects[name]
        assert set(thing.vertex_groups.keys()) == {"head", "torso", "arm", "leg"}
        leftmost = thing.data.vertices[int(vertices_of(name)[:, 0].argmin())]
        assert [thing.vertex_groups[member.group].name for member in leftmost.groups] == ["arm"]


def test_the_origin_is_at_the_middle_or_upright_at_the_cursor_under_the_feet(addon):
    settings().source, settings().image = "IMAGE", bpy.data.images.load(str(EXAMPLES / "chair.png"))
    bpy.ops.sketchlift.generate()
    chair = bpy.data.objects["chair Mesh"]
    assert box(vertices_of("chair Mesh")).mean(0) == pytest.approx(chair.location, abs=1e-4)

    settings().placement, bpy.context.scene.cursor.location = "UPRIGHT", (3, 4, 5)
    bpy.ops.sketchlift.generate()
    vertices = vertices_of("chair Mesh") - [3, 4, 5]
    assert chair.location[:] == (3, 4, 5) and chair.scale[:] == (1, 1, 1) and is_outward_and_closed("chair Mesh")
    assert vertices[:, 2].min() == pytest.approx(0, abs=1e-4)
    assert vertices[vertices[:, 2] > 0.8 * vertices[:, 2].max(), 1].min() > 0
    assert box(vertices_of("chair Points")) == pytest.approx(box(vertices_of("chair Mesh")), abs=0.05)


def test_quality_the_face_budget_and_shading(addon):
    pencil(example("bear"))
    counts = []
    for settings().quality in ("preview", "standard"):
        bpy.ops.sketchlift.generate()
        counts.append(len(vertices_of("Sketch Mesh")))
    faces, size = bpy.data.objects["Sketch Mesh"].data.polygons, extent("Sketch Mesh")
    assert counts[1] > 1.7 * counts[0] and faces[0].use_smooth
    settings().limit_faces, settings().faces, settings().smooth = True, 801, False
    bpy.ops.sketchlift.generate()
    assert len(faces) == 800 and not faces[0].use_smooth and is_outward_and_closed("Sketch Mesh")
    assert extent("Sketch Mesh") == pytest.approx(size, rel=0.04)


def test_symmetry_makes_the_halves_equal(addon):
    pencil([*example("bear"), oval(130, 420, 45)])
    lopsided = []
    for settings().symmetry in ("off", "on"):
        settings().placement, settings().view = "UPRIGHT", "front"
        bpy.ops.sketchlift.generate()
        lopsided.append(abs(vertices_of("Sketch Mesh")[:, 0].mean()))
    assert lopsided[1] < 0.4 * lopsided[0]


def test_quads_and_uvs_keep_the_shape_and_the_parts(addon):
    pencil(example("bear")).scale = (0.01,) * 3
    settings().limit_faces, settings().faces, settings().quads, settings().uvs = True, 1000, True, True
    settings().quality = "preview"
    bpy.ops.sketchlift.generate()
    thing = bpy.data.objects["Sketch Mesh"]
    assert {len(face.vertices) for face in thing.data.polygons} == {4} and 600 < len(thing.data.polygons) < 1300
    assert extent("Sketch Mesh") == pytest.approx(extent("Sketch Points"), rel=0.08)
    assert len(thing.vertex_groups) == 4
    uvs = np.array([corner.vector for corner in thing.data.uv_layers.active.uv]).reshape(-1, 4, 2)
    (ax, ay), (bx, by) = (uvs[:, 2] - uvs[:, 0]).T, (uvs[:, 3] - uvs[:, 1]).T
    assert uvs.min() >= 0 and uvs.max() <= 1 and 0.3 < np.abs(ax * by - ay * bx).sum() / 2 < 1

    settings().quads = False
    bpy.ops.sketchlift.generate()
    assert meshes() == ["Sketch Mesh"] and len(thing.data.uv_layers.active.uv) == 3000


def test_quads_that_would_wreck_a_thin_blade_give_way_to_triangles_and_the_panel_says_so(addon):
    pencil([oval(0, 0, 8, 300), oval(0, 200, 70, 8)])
    settings().quality, settings().limit_faces, settings().faces, settings().quads = "preview", True, 100, True
    bpy.ops.sketchlift.generate()
    faces = bpy.data.objects["Sketch Mesh"].data.polygons
    assert {len(face.vertices) for face in faces} == {3} and len(faces) <= 100 and is_outward_and_closed("Sketch Mesh")
    assert extent("Sketch Mesh")[::2] == pytest.approx([1.4, 6], rel=0.15)
    assert "has triangles" in addon.status.status.message


BREAKS = {
    "nothing": lambda bmesh, mesh: None,
    "a hole": lambda bmesh, mesh: mesh.faces.remove(mesh.faces[:][0]),
    "a fin": lambda bmesh, mesh: bmesh.ops.extrude_edge_only(mesh, edges=mesh.edges[:1]),
    "a flipped face": lambda bmesh, mesh: mesh.faces[:][0].normal_flip(),
    "a second piece": lambda bmesh, mesh: bmesh.ops.create_cube(mesh, size=1, matrix=Matrix.Translation((51, 0, 0))),
    "a spike": lambda bmesh, mesh: bmesh.ops.scale(mesh, vec=(1.6,) * 3, verts=mesh.verts[:1]),
    "flattened": lambda bmesh, mesh: bmesh.ops.scale(mesh, vec=(1, 1, 0.5), verts=mesh.verts[:]),
}


@pytest.mark.parametrize("fault", BREAKS)
def test_a_remeshed_surface_is_taken_only_if_it_is_sound_and_like_the_original(addon, fault):
    import bmesh

    both = [bpy.data.meshes.new(name) for name in ("Remeshed", "Dense")]
    for mesh, change in zip(both, (fault, "nothing")):
        disc = bmesh.new()
        bmesh.ops.create_uvsphere(disc, u_segments=16, v_segments=8, radius=50, matrix=Matrix.Diagonal((1, 1, 0.1, 1)))
        disc.verts.sort(key=lambda vertex: vertex.co.x)
        BREAKS[change](bmesh, disc)
        disc.to_mesh(mesh)
    assert importlib.import_module(".work.finishing_script", addon.__name__).is_faithful(*both) == (fault == "nothing")


def test_splitting_gives_a_closed_object_for_each_part_and_keeps_the_whole(addon):
    pencil(example("bear"))
    bpy.ops.sketchlift.generate()
    select("Sketch Mesh").location.x += 3
    bpy.ops.sketchlift.split()
    parts = [f"Sketch Mesh {part}" for part in ("arm", "head", "leg", "torso")]
    assert meshes() == ["Sketch Mesh", *parts] and bpy.data.objects["Sketch Mesh"].hide_get()
    assert all(map(is_outward_and_closed, parts))
    assert box(np.concatenate([vertices_of(part) for part in parts])) == pytest.approx(
        box(vertices_of("Sketch Mesh")), abs=1e-4
    )
    assert vertices_of(parts[1])[:, 2].mean() > vertices_of(parts[3])[:, 2].max()


@pytest.mark.parametrize("scale", [1, -1])
def test_an_exact_mesh_has_its_polygons_sharp_edges_and_uvs_even_in_a_mirrored_sketch(addon, scale):
    shape = drum()
    shape = replace(shape, uvs=unwrapped(shape, np.eye(3)).uvs)
    recipe = addon.work.building.Recipe.of(settings())
    runner = addon.steps.Runner(addon.work.building.geometry_of(shape, ("body",), np.zeros(24, int), recipe))
    while not runner.advance():
        pass
    thing = bpy.data.objects.new("Drum", bpy.data.meshes.new("Drum"))
    bpy.context.collection.objects.link(thing)
    list(addon.scene.meshes.put(thing, runner.value.moved(np.diag([scale, 1, 1, 1]))))
    mesh, heights = thing.data, vertices_of("Drum")[:, 2]
    assert sorted(len(face.vertices) for face in mesh.polygons) == [4] * 12 + [12] * 2 and is_outward_and_closed("Drum")
    assert all(edge.use_edge_sharp == (np.ptp(heights[list(edge.vertices)]) == 0) for edge in mesh.edges)
    assert len(mesh.uv_layers.active.uv) == 72 and addon.scene.edits.is_as_made(thing)
    mesh.edges[0].use_edge_sharp ^= True
    assert not addon.scene.edits.is_as_made(thing)
