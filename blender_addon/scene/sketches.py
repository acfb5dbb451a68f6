"""New Grease Pencil objects."""

import bpy
import numpy as np
from mathutils import Matrix

from ..arrays import FRONT, placed, write
from ..link import data
from ..reading.paint import PEN
from ..versions import grease_pencils
from .links import add_linked

_MATERIAL = "Sketchlift Pen"


def add_sketch(
    name: str, axes: np.ndarray, origin: np.ndarray, side_of: bpy.types.ID | None = None
) -> bpy.types.Object:
    """An empty sketch whose front plane is the page with these (3, 3) `axes`: right, up and toward the viewer."""
    pencil = grease_pencils().new(name)
    layer = pencil.layers.new("Lines")
    layer.use_lights = False
    layer.frames.new(min(bpy.context.scene.frame_start, bpy.context.scene.frame_current))
    if not (material := bpy.data.materials.get((_MATERIAL, None))):
        bpy.data.materials.create_gpencil_data(material := bpy.data.materials.new(_MATERIAL))
        material.grease_pencil.color = PEN
    pencil.materials.append(material)
    sketch = add_linked(name, pencil, "SIDE" if side_of else "NONE", side_of)
    sketch.matrix_world, sketch.show_in_front = Matrix(placed(axes @ FRONT.T, origin).tolist()), True
    return sketch


def draw_on(sketch: bpy.types.Object, strokes: data.Strokes, radius: float) -> None:
    """The strokes are in the sketch's own units, y down."""
    drawing, count = sketch.data.layers[0].frames[0].drawing, len(strokes.points)
    drawing.add_strokes(strokes.counts.tolist())
    write(drawing, "position", "FLOAT_VECTOR", np.insert(strokes.points * [1, -1], 1, 0, axis=1))
    write(drawing, "radius", "FLOAT", np.full(count, radius))
    write(drawing, "opacity", "FLOAT", np.ones(count))


def activate(thing: bpy.types.Object, mode: str) -> None:
    """Make it the one selected object, in this mode."""
    context = bpy.context
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for other in context.view_layer.objects.selected:
        other.select_set(False)
    thing.hide_viewport = False
    thing.hide_set(False)
    thing.select_set(True)
    context.view_layer.objects.active = thing
    bpy.ops.object.mode_set(mode=mode)


def start_drawing(sketch: bpy.types.Object) -> None:
    """Strokes are held to the sketch's page, so that orbiting between two of them does no harm."""
    tools = bpy.context.scene.tool_settings
    tools.gpencil_stroke_placement_view3d, tools.gpencil_sculpt.lock_axis = "ORIGIN", "AXIS_Y"
    activate(sketch, "PAINT_GREASE_PENCIL")
