"""A file that release 0.1.0 saved.

Pin has an untouched mesh, a copy of it named Backup, and a variation. Edited's mesh has a vertex moved, and Grouped's
has a vertex group renamed.
"""

import bpy
import numpy as np
import pytest
from helpers import ROOT
from scenes import contents, edit_points, extent, meshes, reopen, select, settings, vertices_of


@pytest.fixture
def old(addon):
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests" / "fixtures" / "0.1.0.blend"))


def test_its_settings_are_kept_and_stay_with_its_sketches(old, tmp_path):
    bpy.ops.sketchlift.new_sketch()
    bpy.ops.object.mode_set(mode="OBJECT")
    reopen(tmp_path)
    assert settings().thickness == 1
    for name in ("Pin", "Edited Mesh"):
        select(name)
        chosen = settings().options()
        assert (chosen.thickness, chosen.category, chosen.view, chosen.flip_depth) == (0.5, "tool", "front", True)
        assert (chosen.quality, chosen.faces, chosen.sensitivity, chosen.crop[0]) == ("preview", 200, 0.75, 0.25)


def test_its_untouched_mesh_is_replaced_and_the_copy_is_not(old):
    before, backup = contents(), vertices_of("Backup")
    select("Pin").data.layers[0].scale = (1, 1, 2)
    bpy.ops.sketchlift.generate()
    assert contents() == before and (vertices_of("Backup") == backup).all()
    assert extent("Pin Mesh")[2] == pytest.approx(2 * extent("Backup")[2], rel=0.1)


@pytest.mark.parametrize("name", ["Edited", "Grouped"])
def test_its_edited_meshes_are_kept(old, name):
    mesh = select(f"{name} Mesh")
    before = vertices_of(mesh.name).tolist(), mesh.vertex_groups.keys()
    bpy.ops.sketchlift.generate()
    assert (vertices_of(mesh.name).tolist(), mesh.vertex_groups.keys()) == before and f"{name} Mesh.001" in meshes()


def test_its_variation_can_take_the_meshs_place(old):
    size = extent(select("Pin Variation").name)
    bpy.ops.sketchlift.keep()
    assert "Pin Variation" not in meshes() and extent("Pin Mesh") == pytest.approx(size, abs=1e-4)


def test_its_points_turn_their_normals(old):
    size = extent("Pin Mesh")
    edit_points(lambda at: True, lambda: bpy.ops.transform.rotate(value=np.pi / 2, orient_axis="Y"), "Pin Mesh")
    assert extent("Pin Mesh") == pytest.approx(size[::-1], abs=0.15)
