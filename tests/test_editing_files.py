"""`sketchlift edit`, on each kind of mesh file."""

import json
import struct

import numpy as np
import pytest
import trimesh
from helpers import EXAMPLES, is_sound, oval, validated
from shapes import BALL, HORN, ball_with_uvs

import sketchlift
from sketchlift.asset.brought.gltf import Gltf
from sketchlift.asset.brought.reading import read_mesh
from sketchlift.asset.glb import glb
from sketchlift.cli import main

CORNERS = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def edit(mesh, output, mode, line, *more):
    drawing = mesh.with_name("stroke.json")
    drawing.write_text(json.dumps({"strokes": [(np.array(line) * [1, -1]).tolist()]}))
    return main(["edit", str(mesh), str(drawing), "--mode", mode, "-o", str(output), *more])


def welded(path):
    shape = trimesh.load(path, force="mesh", process=False)
    return trimesh.Trimesh(shape.vertices, shape.faces)


def rows(*columns):
    return set(map(bytes, np.hstack(columns).astype(float) + 0))


@pytest.mark.parametrize("kinds", ["glb glb", "obj obj", "ply ply", "stl stl", "glb obj", "stl glb", "obj ply"])
def test_each_format_is_read_and_written_in_the_meshs_own_frame(tmp_path, kinds):
    given, output = (tmp_path / f"{name}.{kind}" for name, kind in zip(("ball", "horned"), kinds.split()))
    trimesh.Trimesh(BALL.vertices, BALL.faces).export(given)
    assert edit(given, output, "add", HORN, "--direction", "side") == 0
    shape = welded(output)
    assert shape.is_watertight and np.allclose(shape.bounds, [[-1, -1, -1], [1, 1.68, 1]], atol=0.05)
    assert shape.vertices[shape.vertices[:, 1].argmax(), 2] == pytest.approx(-0.88, abs=0.05)


def test_a_glb_that_is_split_at_seams_keeps_its_texture_and_its_nodes_place(tmp_path):
    file = Gltf(glb(ball_with_uvs(), ""))
    file.tree["nodes"] = [{"mesh": 0, "translation": [x, 0, 0], "scale": [-2, 2, 2], "name": "Ball"} for x in (0, -9)]
    file.tree["scenes"] = [{"nodes": [0, 1]}]
    (given := tmp_path / "ball.glb").write_bytes(file.content())
    output = tmp_path / "horned.glb"
    assert edit(given, output, "add", 2 * HORN) == 0
    before, after = read_mesh(given), read_mesh(output)
    assert after.texture() == before.texture() and Gltf(output.read_bytes()).tree["nodes"][1]["name"] == "Ball"
    old, new = (np.dstack([each.mesh.vertices[each.mesh.faces], each.mesh.uvs]) for each in (before, after))
    assert rows(old[(old[..., 0] < 0).all(1)].reshape(-1, 15)) <= rows(new.reshape(-1, 15))
    shape = welded(output)
    assert shape.is_watertight and shape.volume > 2 * 33 and shape.vertices[shape.vertices[:, 1] > 2.1, 0].min() > 0
    assert not validated(output)


def test_a_rigged_glb_keeps_its_skin_and_so_does_a_result(tmp_path):
    given = tmp_path / "bear.glb"
    bear = sketchlift.reconstruct(EXAMPLES / "bear.json", given, rig=True, faces=2000, texture=256, quality="preview")
    height = bear.mesh.vertices[:, 1].max()
    nose = oval(0, 0.8 * height, 0.04 * height)
    assert edit(given, tmp_path / "file.glb", "add", nose) == 0
    result = sketchlift.edit(bear, [nose * [1, -1]], tmp_path / "result.glb", mode="add")
    assert result.part_names[-1] == "added" and (result.vertex_parts == len(bear.part_names)).sum() > 50
    assert not validated(tmp_path / "file.glb", tmp_path / "result.glb")

    def table(path):
        file = Gltf(path.read_bytes())
        names = file.tree["meshes"][0]["primitives"][0]["attributes"]
        return np.hstack([file.array(names[each]) for each in ("POSITION", "TEXCOORD_0", "JOINTS_0", "WEIGHTS_0")])

    old, new = table(given), table(tmp_path / "file.glb")
    assert rows(old[old[:, 1] < 0.65 * height]) <= rows(new)
    tip = new[(new[:, 2] + 1e9 * (np.hypot(new[:, 0], new[:, 1] - 0.8 * height) < 0.02 * height)).argmax()]
    assert bear.rig.skeleton.names[int(tip[5 + tip[9:].argmax()])] in ("head", "neck")


def test_an_obj_keeps_its_quads_groups_and_materials(tmp_path):
    lines = ["mtllib my box.mtl", *(f"v {x} {y} {z}" for x, y, z in CORNERS), "vt 0 0", "vt 1 0", "vt 1 1", "vt 0 1"]
    for number, quad in enumerate(QUADS):
        lines += [f"usemtl paint {number}", "f " + " ".join(f"{v - 8}/{k + 1}" for k, v in enumerate(quad))]
    (given := tmp_path / "box.obj").write_text("\r\n".join(["o Box", *lines]))
    output = tmp_path / "out" / "box.obj"
    assert edit(given, output, "add", oval(0, 0, 0.3)) == 0
    text = output.read_text()
    assert "mtllib ../my box.mtl\n" in text and "o Box\n" in text and "g added\n" in text
    assert "usemtl paint 0\nf 1/1 2/2 4/3 3/4\nusemtl paint 1\nf 5/1 7/2 8/3 6/4\n" in text
    assert is_sound(read_mesh(output).mesh)


@pytest.mark.parametrize("form", ["ascii", "binary_big_endian"])
def test_a_ply_keeps_its_polygons_and_properties(tmp_path, form):
    faces = [*QUADS[:5], (1, 5, 7), (1, 7, 3)]
    head = f"ply\nformat {form} 1.0\ncomment mine\nelement vertex 8\n"
    head += "".join(f"property float {name}\n" for name in ("x", "y", "z", "heat"))
    head += "element face 7\nproperty list uchar int vertex_indices\nend_header\n"
    table = [("4f", (*corner, corner[0] + 5)) for corner in CORNERS] + [(f"B{len(f)}i", (len(f), *f)) for f in faces]
    body = [
        f"{' '.join(map(str, row))}\n".encode() if form == "ascii" else struct.pack(f">{k}", *row) for k, row in table
    ]
    (given := tmp_path / "box.ply").write_bytes(head.encode() + b"".join(body))
    output = tmp_path / "cut.ply"
    assert edit(given, output, "cut", [(0.5, -2), (0.5, 2)]) == 0
    after = read_mesh(output)
    assert b"comment mine" in output.read_bytes() and len(after.mesh.vertices) == 9 and after.mesh.polygons.max() < 8
    assert np.allclose(after._vertex["heat"], after.mesh.vertices[:, 0] + 5, atol=1e-4)
    assert trimesh.Trimesh(after.mesh.vertices, after.mesh.faces).volume == pytest.approx(6, abs=0.01)


def test_an_open_or_damaged_file_is_refused_and_the_input_is_never_replaced(tmp_path, capsys):
    trimesh.Trimesh(BALL.vertices, BALL.faces[2:]).export(given := tmp_path / "open.ply")
    assert edit(given, tmp_path / "out.ply", "add", HORN) == 1 and "is open" in capsys.readouterr().err
    for kind in ("glb", "ply", "stl", "obj"):
        content = trimesh.Trimesh(BALL.vertices, BALL.faces).export(file_type=kind)
        (given := tmp_path / f"short.{kind}").write_bytes((content.encode() if kind == "obj" else content)[:900])
        assert edit(given, tmp_path / "out.ply", "add", HORN) == 1 and str(given) in capsys.readouterr().err
    trimesh.Trimesh(BALL.vertices, BALL.faces).export(given := tmp_path / "ball.ply")
    assert edit(given, given, "add", HORN) == 1 and "is an input" in capsys.readouterr().err
    assert not (tmp_path / "out.ply").exists()
