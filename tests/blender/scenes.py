"""Making drawings in real Blender, and measuring what comes back."""

import contextlib
import time

import bpy
import numpy as np
import pytest
import trimesh
from mathutils import Euler


def pencil(strokes=(), name="Sketch"):
    """A Grease Pencil object with strokes, given in pixels, on its front plane at 100 pixels a unit."""
    store = getattr(bpy.data, "grease_pencils_v3", None)
    sketch = bpy.data.objects.new(name, (bpy.data.grease_pencils if store is None else store).new(name))
    bpy.context.collection.objects.link(sketch)
    bpy.context.view_layer.objects.active = sketch
    add_layer(sketch, strokes)
    return sketch


def add_layer(sketch, strokes, name="Lines"):
    layer = sketch.data.layers.new(name)
    add_strokes(layer.frames.new(1).drawing, strokes)
    return layer


def drawing_of(sketch, layer=0):
    return sketch.data.layers[layer].frames[0].drawing


def add_strokes(drawing, strokes):
    """Strokes of [x, y] are in pixels, and those of [x, y, z] in the layer's own space."""
    if len(strokes):
        drawing.add_strokes([len(stroke) for stroke in strokes])
        added, points = np.concatenate(strokes), np.empty((len(drawing.attributes["position"].data), 3), np.float32)
        drawing.attributes["position"].data.foreach_get("vector", points.ravel())
        points[-len(added) :] = added if added.shape[1] == 3 else np.insert(added * [0.01, -0.01], 1, 0, axis=1)
        drawing.attributes["position"].data.foreach_set("vector", points.ravel())
        drawing.tag_positions_changed()
        drawing.id_data.update_tag()


def set_on_strokes(drawing, name, kind, values):
    attribute = drawing.attributes.get(name) or drawing.attributes.new(name, kind, "CURVE")
    attribute.data.foreach_set("value", values)


def paint(sketch, stroke, line=None, fill=None, layer=0):
    """Gives one stroke a material of its own."""
    material, drawing = bpy.data.materials.new("Paint"), drawing_of(sketch, layer)
    bpy.data.materials.create_gpencil_data(material)
    style, only = material.grease_pencil, np.arange(len(drawing.strokes)) == stroke
    style.color, style.fill_color = (*(line or (0, 0, 0)), 1), (*(fill or (0, 0, 0)), 1)
    if not sketch.data.materials:
        sketch.data.materials.append(None)
    sketch.data.materials.append(material)
    drawing.strokes[stroke].material_index = len(sketch.data.materials) - 1
    if bpy.app.version < (5, 1):
        style.show_stroke, style.show_fill = bool(line), bool(fill)
    else:
        for name, kind, value in [("fill_id", "INT", (stroke + 1) * bool(fill)), ("hide_stroke", "BOOLEAN", not line)]:
            old = (
                [item.value for item in drawing.attributes[name].data]
                if name in drawing.attributes
                else [False] * len(only)
            )
            set_on_strokes(drawing, name, kind, np.where(only, value, old).tolist())
    return material


def settings():
    return bpy.context.scene.sketchlift


def select(name):
    bpy.context.view_layer.objects.active = bpy.data.objects[name]
    return bpy.data.objects[name]


def reopen(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "saved.blend"))


def duplicate(*names, linked=False):
    """As Shift+D or Alt+D does. Gives the copy of the first."""
    bpy.ops.object.select_all(action="DESELECT")
    for name in reversed(names):
        select(name).hide_set(False)
        select(name).select_set(True)
    bpy.ops.object.duplicate(linked=linked)
    return bpy.context.active_object


def edit_points(where, change, mesh="Sketch Mesh"):
    """As an artist does it: in Edit mode, with Blender's own operators. Then the mesh is rebuilt."""
    import bmesh

    (points,) = select(mesh).children
    bpy.ops.sketchlift.edit_points()
    assert bpy.context.mode == "EDIT_MESH" and bpy.context.edit_object == points
    for vertex in bmesh.from_edit_mesh(points.data).verts:
        vertex.select = where(vertex.co)
    change()
    bpy.ops.sketchlift.rebuild()
    assert is_outward_and_closed(mesh)


@contextlib.contextmanager
def viewport(turn=(np.pi / 2, 0, 0), perspective=False):
    """As if in a 3D view that looks at the origin from 6 units away."""
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    view = area.spaces.active.region_3d
    view.view_rotation, view.view_location, view.view_distance = Euler(turn).to_quaternion(), (0, 0, 0), 6
    view.view_perspective = "PERSP" if perspective else "ORTHO"
    with bpy.context.temp_override(
        window=window, area=area, region=next(r for r in area.regions if r.type == "WINDOW")
    ):
        yield np.array(view.view_rotation.to_matrix())


def tick_until(addon, condition):
    """Timers never fire without a window, so the add-on's is called by hand."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, addon.status.status
        bpy.context.view_layer.update()
        addon.work.background.tick()


def settle(addon):
    state = addon.work.background.state
    bpy.context.view_layer.update()
    addon.work.background.tick()
    tick_until(addon, lambda: not (state.greeting or state.ink.busy or (state.live and state.live.busy)))


def vertices_of(name, frame=None):
    """In the world, or in the space of the matrix `frame`."""
    bpy.context.view_layer.update()
    thing = bpy.data.objects[name]
    matrix = np.array(frame.inverted() @ thing.matrix_world if frame else thing.matrix_world)
    return np.array([vertex.co for vertex in thing.data.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]


def box(points):
    return np.array([points.min(0), points.max(0)])


def is_outward_and_closed(name):
    shape = trimesh.Trimesh(
        vertices_of(name), [t.vertices[:] for t in bpy.data.objects[name].data.loop_triangles], process=False
    )
    return shape.is_watertight and shape.volume > 0


def contents():
    return sorted(block.name for block in [*bpy.data.objects, *bpy.data.meshes])


def extent(name):
    return np.ptp(vertices_of(name), axis=0)


def meshes():
    return sorted(thing.name for thing in bpy.context.scene.objects if thing.type == "MESH" and thing.data.polygons)


def assert_refused(addon, cause, button="generate"):
    before = contents()
    with pytest.raises(RuntimeError, match=cause) as raised:
        getattr(bpy.ops.sketchlift, button)()
    assert "Traceback" not in str(raised.value)
    assert addon.status.status.failed and cause in addon.status.status.message
    assert contents() == before
    assert addon.ui.waiting.current.runner is None
