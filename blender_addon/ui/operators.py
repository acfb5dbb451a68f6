"""The buttons. Each docstring is a tooltip."""

import bpy
import numpy as np

from .. import hints
from ..arrays import FRONT
from ..reading.page import remember_view
from ..reading.sources import current_source, is_pencil, source_if_any
from ..scene import sketches
from ..scene.layout import NORMALS
from ..scene.links import clouds_of, made_from, points_of
from ..settings import SIDES
from ..status import status
from ..steps import Routine
from ..work import background, commands, other_sides
from ..work.pen import current_view
from .waiting import Waiting, abandon, current


def active_mesh(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active object if it is a mesh, and otherwise the latest mesh of the current drawing."""
    active = context.view_layer.objects.active
    if active and active.type == "MESH":
        return active
    source = source_if_any(context)
    meshes = made_from(source, "MESH") if source else []
    return next((mesh for mesh in meshes if not mesh.sketchlift.layer), None)


def active_points(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active cloud, or that of the active mesh."""
    active = active_mesh(context)
    if not active or NORMALS in active.data.attributes:
        return active
    return points_of(active) or next(iter(clouds_of(active)), None)


def needs(operator: type[bpy.types.Operator], condition: object, advice: str) -> bool:
    if not condition:
        operator.poll_message_set(advice)
    return bool(condition)


class NewSketch(bpy.types.Operator):
    """Start a Grease Pencil drawing at the 3D cursor, facing the view"""

    bl_idname, bl_label, bl_options = "sketchlift.new_sketch", "New Sketch", {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        view, settings = current_view(context), context.scene.sketchlift
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        axes = view.to_world[:3, :3] if view else FRONT
        sketch = sketches.add_sketch("Sketch", axes, np.array(context.scene.cursor.location))
        sketches.start_drawing(sketch)
        # These were about the last drawing.
        for name in ("source", "selected_only"):
            settings.property_unset(name)
        hints.reset(settings, sketch)
        status.say("")
        background.warm_up()
        return {"FINISHED"}


class Generate(Waiting):
    """Turn the drawing into a mesh and a point cloud. The last mesh is replaced, unless you have edited it"""

    bl_idname, bl_label = "sketchlift.generate", "Sketch→Mesh"

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        return commands.generate(current_source(context), current_view(context))


class SideSketch(Waiting):
    """Lay the view from this side next to the drawing, as strokes. Redraw them, and the mesh follows"""

    bl_idname, bl_label = "sketchlift.side_sketch", "Side Sketch"

    side: bpy.props.EnumProperty(name="Side", items=SIDES, options={"SKIP_SAVE"})  # type: ignore[valid-type]

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        return other_sides.side_sketch(current_source(context), current_view(context), self.side)


class Variations(Waiting):
    """Make a row of meshes in other poses and proportions. Press again for another row"""

    bl_idname, bl_label = "sketchlift.variations", "Variations"

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        return commands.variations(current_source(context), current_view(context))


class Keep(Waiting):
    """Put the selected variation in the place of the drawing's mesh, and remove the others"""

    bl_idname, bl_label = "sketchlift.keep", "Keep"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        active = active_mesh(context)
        return needs(cls, active and active.sketchlift.role == "VARIATION", "Select a variation first")

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        return commands.keep(active_mesh(context))


class EditPoints(bpy.types.Operator):
    """Show the mesh's point cloud in Edit mode, to move, delete or duplicate points"""

    bl_idname, bl_label, bl_options = "sketchlift.edit_points", "Edit Points", {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return needs(cls, active_points(context), "Select a mesh that Sketchlift made")

    def execute(self, context: bpy.types.Context) -> set[str]:
        points = active_points(context)
        assert points
        points.show_in_front, context.scene.tool_settings.mesh_select_mode = True, (True, False, False)
        sketches.activate(points, "EDIT")
        bpy.ops.mesh.select_all(action="DESELECT")
        return {"FINISHED"}


class Rebuild(Waiting):
    """Make the mesh again from its point cloud, as you have edited it"""

    bl_idname, bl_label = "sketchlift.rebuild", "Rebuild Mesh"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return needs(cls, active_points(context), "Select a mesh that Sketchlift made, or its points")

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        return commands.rebuild(active_points(context))


class Split(Waiting):
    """Make a closed object of each of the mesh's vertex groups, and hide the whole"""

    bl_idname, bl_label = "sketchlift.split", "Split into Parts"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        active = active_mesh(context)
        return needs(cls, active and len(active.data.polygons), "Select a mesh first")

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        return commands.split(active_mesh(context))


class UseView(bpy.types.Operator):
    """Read the sketch as it looks from here, and not from the view that its first stroke was drawn in"""

    bl_idname, bl_label, bl_options = "sketchlift.use_view", "Read from This View", {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return needs(cls, is_pencil(source_if_any(context)) and current_view(context), "Select a sketch first")

    def execute(self, context: bpy.types.Context) -> set[str]:
        view, sketch = current_view(context), current_source(context)
        assert view
        remember_view(sketch, view)
        sketch.update_tag()
        return {"FINISHED"}


class RefreshInk(bpy.types.Operator):
    """Look for the ink again, after painting on the image or reloading it"""

    bl_idname, bl_label, bl_options = "sketchlift.refresh_ink", "Refresh", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if background.state.ink:
            background.state.ink.refresh()
        return {"FINISHED"}


class Connect(bpy.types.Operator):
    """Look for the server, and start one if none answers"""

    bl_idname, bl_label = "sketchlift.connect", "Connect to Server"

    def execute(self, context: bpy.types.Context) -> set[str]:
        background.warm_up()
        return {"FINISHED"}


class Cancel(bpy.types.Operator):
    """Stop the work, as Esc does"""

    bl_idname, bl_label, bl_options = "sketchlift.cancel", "Cancel", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if current.runner and not current.runner.committed:
            abandon()
        return {"FINISHED"}


CLASSES = (
    NewSketch,
    Generate,
    SideSketch,
    Variations,
    Keep,
    EditPoints,
    Rebuild,
    Split,
    UseView,
    RefreshInk,
    Connect,
    Cancel,
)
