"""The Rig panel and its buttons. Each docstring is a tooltip."""

import bpy
import numpy as np
from bpy_extras.view3d_utils import region_2d_to_location_3d

from ..arrays import FRONT, placed
from ..link import errors
from ..reading.page import View
from ..scene.armatures import armature_of, bound_to
from ..steps import Routine
from ..work import rigging
from ..work.pen import current_view
from .operators import active_mesh, needs
from .panel import Sidebar
from .waiting import Waiting

_PEN = (1.0, 0.45, 0.1, 1.0)


def figure_in(context: bpy.types.Context) -> bpy.types.Object | None:
    """The mesh that is meant, also if its armature or its points are active."""
    active = context.view_layer.objects.active
    mesh = next(iter(bound_to(active)), None) if active and active.type == "ARMATURE" else active_mesh(context)
    mesh = mesh.parent if mesh and mesh.sketchlift.role == "POINTS" else mesh
    return mesh if mesh and mesh.type == "MESH" and len(mesh.data.polygons) and mesh.data.is_editable else None


class _OnFigure(Waiting):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return needs(cls, figure_in(context), "Select a mesh first")


class Rig(_OnFigure):
    """Give the mesh an armature and weights. Bones and weights that you have changed are kept"""

    bl_idname, bl_label = "sketchlift.rig", "Rig"

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        return rigging.rig(figure_in(context))


class RestPose(_OnFigure):
    """Make a T the rest pose of a person, or straight legs that of an animal, so that other motion fits the rig"""

    bl_idname, bl_label = "sketchlift.rest_pose", "Rest Pose"

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        return rigging.rest_pose(figure_in(context))


class StrokePoint(bpy.types.PropertyGroup):
    at: bpy.props.FloatVectorProperty(description="In the world")  # type: ignore[valid-type]


class DrawPose(Waiting):
    """Drag from a shoulder, a hip or another joint, in any view, and the limb bends onto your stroke"""

    bl_idname, bl_label = "sketchlift.draw_pose", "Draw Pose"

    stroke: bpy.props.CollectionProperty(type=StrokePoint, options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    _pen: object = None

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        mesh = figure_in(context)
        return needs(cls, mesh and armature_of(mesh), "Rig a mesh first")

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        """Outside a 3D view, the stroke is seen from the front."""
        if len(self.stroke) < 2:
            raise errors.InputError("Drag along the limb: a click is no stroke.")
        view = current_view(context) or View(placed(FRONT, np.zeros(3)), perspective=False)
        return rigging.pose(figure_in(context), np.array([point.at for point in self.stroke]), view)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if len(self.stroke) or not current_view(context):
            return super().invoke(context, event)
        self._pen = bpy.types.SpaceView3D.draw_handler_add(self._show, (), "WINDOW", "POST_VIEW")
        context.window.cursor_modal_set("PAINT_BRUSH")
        context.workspace.status_text_set("Drag along a limb, from its joint. Esc cancels.")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if not self._pen:
            return super().modal(context, event)
        is_down, is_button = len(self.stroke) > 0, event.type == "LEFTMOUSE"
        if event.type in ("ESC", "RIGHTMOUSE") or not (mesh := figure_in(context)):
            self._lift(context)
            return {"CANCELLED"}
        if (is_button and event.value == "PRESS") or (is_down and event.type == "MOUSEMOVE"):
            region = next(each for each in context.area.regions if each.type == "WINDOW")
            pixel, middle = (event.mouse_x - region.x, event.mouse_y - region.y), mesh.matrix_world.translation
            self.stroke.add().at = region_2d_to_location_3d(region, context.space_data.region_3d, pixel, middle)
            context.area.tag_redraw()
        elif is_down and is_button:
            self._lift(context)
            return self.begin(context) or {"RUNNING_MODAL"}
        # Until the pen is down, the view can be turned.
        return {"RUNNING_MODAL"} if is_down or is_button else {"PASS_THROUGH"}

    def cancel(self, context: bpy.types.Context) -> None:
        self._lift(context) if self._pen else super().cancel(context)

    def _lift(self, context: bpy.types.Context) -> None:
        bpy.types.SpaceView3D.draw_handler_remove(self._pen, "WINDOW")
        self._pen = None
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        if context.area:
            context.area.tag_redraw()

    def _show(self) -> None:
        import gpu
        from gpu_extras.batch import batch_for_shader

        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", 4)
        shader.uniform_float("color", _PEN)
        if len(self.stroke) > 1:
            batch_for_shader(shader, "LINE_STRIP", {"pos": [point.at[:] for point in self.stroke]}).draw(shader)


class Rigging(Sidebar):
    bl_idname, bl_label = "SKETCHLIFT_PT_rig", "Rig"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator(Rig.bl_idname, icon="ARMATURE_DATA")
        row = self.layout.row(align=True)
        row.operator(DrawPose.bl_idname)
        row.operator(RestPose.bl_idname)


CLASSES = (Rig, RestPose, StrokePoint, DrawPose, Rigging)
