"""The buttons and the panel for editing by drawing. Each docstring is a tooltip."""

import bpy
import numpy as np
from bpy.props import StringProperty

from ..arrays import FRONT, moved
from ..edit_settings import MODES
from ..link import errors
from ..reading.edit_strokes import gesture_in, is_pad, meshes_meant, pad_in, pending
from ..reading.sources import is_pencil
from ..scene import history, sketches
from ..status import status
from ..steps import Routine
from ..work import background, commands, editing
from ..work.pen import current_view
from .panel import Sidebar
from .waiting import Waiting

_ADVICE = {
    "add": "Draw a part's outline, or a line for a tail, against the mesh",
    "cut": "Draw a loop for a hole, or a line right across",
    "reshape": "Redraw a stretch of the outline",
}


class DrawEdit(bpy.types.Operator):
    """Draw on the mesh from any view. The strokes then become an edit with Add, Cut or Reshape, or at once in Live"""

    bl_idname, bl_label, bl_options = "sketchlift.draw_edit", "Draw Edit", {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Make or select a mesh first")
        return bool(meshes_meant(context))

    def execute(self, context: bpy.types.Context) -> set[str]:
        _open_pad(context)
        return {"FINISHED"}


class LeavePad(bpy.types.Operator):
    """Go back to drawing the sketch itself, or else to the mesh"""

    bl_idname, bl_label, bl_options = "sketchlift.finish_edits", "Finish Editing", {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return is_pad(context.view_layer.objects.active)

    def execute(self, context: bpy.types.Context) -> set[str]:
        source, meshes = context.view_layer.objects.active.sketchlift.source, meshes_meant(context)
        if is_pencil(source) and source.is_editable and source.visible_get():
            sketches.start_drawing(source)
        elif meshes:
            sketches.activate(meshes[0], "OBJECT")
        else:
            bpy.ops.object.mode_set(mode="OBJECT")
        status.say("")
        return {"FINISHED"}


def _open_pad(context: bpy.types.Context) -> None:
    """Strokes lie in the view's own plane, through the mesh's middle."""
    mesh, tools, mode = meshes_meant(context)[0], context.scene.tool_settings, context.scene.sketchlift.edit_mode
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    pad = pad_in(context.scene) or sketches.add_sketch("Edit Strokes", FRONT, np.zeros(3))
    if not any(len(frame.drawing.strokes) for layer in pad.data.layers for frame in layer.frames):
        pad.location = moved(np.array(mesh.bound_box), np.array(mesh.matrix_world)).mean(0)
    holder = history.holder_of(mesh)
    pad.sketchlift.source, pad.hide_render = None if holder == mesh else holder, True
    pad.sketchlift_editing.is_pad, pad.sketchlift_editing.target = True, mesh.name
    sketches.start_drawing(pad)
    tools.gpencil_sculpt.lock_axis = "VIEW"
    status.say(_ADVICE[mode] + ("." if context.window_manager.sketchlift_live else f", then press {mode.title()}."))
    background.warm_up()


class _Edit(Waiting):
    """With nothing drawn yet, a click starts the drawing."""

    mode: str

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.scene.sketchlift.edit_mode = self.mode
        if meshes_meant(context) and not pending(context):
            _open_pad(context)
            return {"FINISHED"}
        return super().invoke(context, event)

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        return editing.edit(gesture_in(context, current_view(context), background.state.last_view), self.mode)


class AddPart(_Edit):
    """Grow what you have drawn from where it touches the mesh: an outline, or a single line for a tail"""

    bl_idname, bl_label, mode = "sketchlift.add_part", "Add", "add"


class Cut(_Edit):
    """Drill a hole where you have drawn a loop, or slice off the smaller side of a line across the mesh"""

    bl_idname, bl_label, mode = "sketchlift.cut", "Cut", "cut"


class Reshape(_Edit):
    """Move the mesh's outline onto the stroke that redraws a stretch of it"""

    bl_idname, bl_label, mode = "sketchlift.reshape", "Reshape", "reshape"


class _Switch(Waiting):
    remove: bool

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        view = current_view(context)
        for mesh, stored in _listed(context):
            if stored.name == self.name:
                uid, serial = mesh.session_uid, stored.serial
                return editing.switch(uid, serial, self.remove, lambda source: commands.generate(source, view))
        raise errors.InputError(f"The selected mesh has no edit named {self.name!r}.")


class SwitchEdit(_Switch):
    """Turn this edit off, or on again"""

    bl_idname, bl_label, remove = "sketchlift.switch_edit", "Switch Edit", False
    name: StringProperty()  # type: ignore[valid-type]


class RemoveEdit(_Switch):
    """Take this edit out of the mesh, and forget it"""

    bl_idname, bl_label, remove = "sketchlift.remove_edit", "Remove Edit", True
    name: StringProperty()  # type: ignore[valid-type]


def _listed(context: bpy.types.Context) -> list[tuple[bpy.types.Object, bpy.types.PropertyGroup]]:
    """Each edit of the current drawing or mesh, with the latest mesh that it is for."""
    found: dict[int, tuple[bpy.types.Object, bpy.types.PropertyGroup]] = {}
    meshes = meshes_meant(context)
    holder = history.holder_of(meshes[0]) if meshes else None
    for mesh in meshes if holder and len(holder.sketchlift_edits) else ():
        for stored in history.edits_of(mesh) if history.holder_of(mesh) == holder else ():
            found.setdefault(stored.serial, (mesh, stored))
    return [found[serial] for serial in sorted(found)]


class Edits(Sidebar):
    bl_idname, bl_label, bl_order = "SKETCHLIFT_PT_edits", "Edit by Drawing", 0

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings, on_pad = self.layout, context.scene.sketchlift, is_pad(context.view_layer.objects.active)
        column = layout.column(align=True)
        drawing = on_pad and context.mode == "PAINT_GREASE_PENCIL"
        column.operator((LeavePad if drawing else DrawEdit).bl_idname, icon="GREASEPENCIL", depress=drawing)
        row = column.row(align=True)
        for button in (AddPart, Cut, Reshape):
            live = on_pad and context.window_manager.sketchlift_live
            row.operator(button.bl_idname, depress=live and settings.edit_mode == button.mode)
        row = layout.row()
        row.prop(settings, "edit_mirror")
        axes = row.row(align=True)
        axes.active = settings.edit_mirror
        axes.prop(settings, "edit_axis", expand=True)
        row = layout.split(factor=0.4)
        row.prop(settings, "edit_tubes")
        row.prop(settings, "edit_thickness")
        column, icons = layout.column(align=True), {mode: icon for mode, _, _, icon, _ in MODES}
        for _, stored in _listed(context):
            row = column.row(align=True)
            tick = "CHECKBOX_HLT" if stored.enabled else "CHECKBOX_DEHLT"
            row.operator(SwitchEdit.bl_idname, text="", icon=tick, emboss=False).name = stored.name
            row.label(text=stored.name, icon=icons[stored.mode], translate=False)
            row.operator(RemoveEdit.bl_idname, text="", icon="X", emboss=False).name = stored.name


CLASSES = (DrawEdit, LeavePad, AddPart, Cut, Reshape, SwitchEdit, RemoveEdit, Edits)
