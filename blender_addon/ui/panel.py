"""The sidebar's panels."""

import bpy

from .. import hints
from ..reading.sources import image_of, is_pencil, source_if_any
from ..status import status
from . import marking, page, set_up
from . import operators as op
from .text import paragraph
from .waiting import current


class Sidebar(bpy.types.Panel):
    bl_category, bl_space_type, bl_region_type = "Sketchlift", "VIEW_3D", "UI"
    bl_order = 1

    def form(self) -> bpy.types.UILayout:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        return column


class Main(Sidebar):
    bl_idname, bl_label, bl_order = "SKETCHLIFT_PT_sidebar", "Sketchlift", 0

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        if set_up.is_needed():
            set_up.draw(layout.box(), context)
        layout.operator(op.NewSketch.bl_idname, icon="GREASEPENCIL")
        row = layout.split(factor=0.7, align=True)
        row.scale_y = 1.7
        row.operator(op.Generate.bl_idname, icon="MESH_MONKEY")
        row.prop(context.window_manager, "sketchlift_live", toggle=True)

        row = layout.row()
        row.label(text=f"{status.server} on {status.device.upper()}" if status.device else status.server)
        row.operator(op.Connect.bl_idname, text="", icon="LINKED" if status.device else "UNLINKED", emboss=False)
        if status.notice:
            paragraph(layout, context, status.notice, failed=False)
        # The same height for progress and for most messages, so that the buttons below stay where they are.
        if status.progress is not None:
            row = layout.row(align=True)
            row.scale_y = 2
            row.progress(text=status.message, factor=status.progress)
            if current.runner:
                row.operator(op.Cancel.bl_idname, text="", icon="X")
        else:
            paragraph(layout, context, status.message, status.failed)


class Drawing(Sidebar):
    bl_idname, bl_label = "SKETCHLIFT_PT_drawing", "Drawing"

    def draw(self, context: bpy.types.Context) -> None:
        settings, source, form = context.scene.sketchlift, source_if_any(context), self.form()
        form.prop(settings, "source")
        if settings.source == "IMAGE":
            self.layout.template_ID(settings, "image", open="image.open")
        if source:
            _hint(form := self.form(), context, "subjects")
            _hint(form, context, "turnaround")
        page.draw(self.layout, context)
        if image_of(source):
            self._ink(context)
        elif settings.source != "IMAGE":
            self.layout.prop(settings, "each_layer")
        if is_pencil(source):
            self.layout.prop(settings, "selected_only")
            self.layout.operator(op.UseView.bl_idname, icon="HIDE_OFF")
            marking.draw(self.layout, context)

    def _ink(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        _hint(row, context, "sensitivity")
        row.operator(op.RefreshInk.bl_idname, text="", icon="FILE_REFRESH")
        self.layout.label(text="Crop")
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for side in ("left", "right", "top", "bottom"):
            _hint(grid, context, f"crop_{side}")


class Depth(Sidebar):
    bl_idname, bl_label = "SKETCHLIFT_PT_depth", "Depth"

    def draw(self, context: bpy.types.Context) -> None:
        form = self.form()
        form.enabled = source_if_any(context) is not None
        _hint(form, context, "thickness", slider=True)
        for name in ("category", "view", "flip_depth"):
            _hint(form, context, name)
        row = self.layout.split(factor=0.5, align=True)
        row.operator(op.SideSketch.bl_idname, icon="AXIS_SIDE")
        row = row.row(align=True)
        for side in ("back", "top"):
            row.operator(op.SideSketch.bl_idname, text=side.title()).side = side


class Refine(Sidebar):
    bl_idname, bl_label = "SKETCHLIFT_PT_refine", "Refine"

    def draw(self, context: bpy.types.Context) -> None:
        settings, column = context.scene.sketchlift, self.layout.column(align=True)
        row = column.row(align=True)
        row.operator(op.Variations.bl_idname)
        row.operator(op.Keep.bl_idname)
        row = column.row(align=True)
        row.prop(settings, "variations")
        row.prop(settings, "boldness")
        row = self.layout.row(align=True)
        row.operator(op.EditPoints.bl_idname)
        row.operator(op.Rebuild.bl_idname)
        self.layout.operator(op.Split.bl_idname)
        self.layout.prop(settings, "hold")


class Output(Sidebar):
    bl_idname, bl_label = "SKETCHLIFT_PT_output", "Mesh"

    def draw(self, context: bpy.types.Context) -> None:
        settings, form = context.scene.sketchlift, self.form()
        form.prop(settings, "quality")
        form.prop(settings, "surface")
        form.prop(settings, "symmetry")
        row = form.row()
        row.active = not settings.each_layer
        row.prop(settings, "placement")
        if settings.placement == "UPRIGHT":
            form.prop(settings, "size")
        row = form.row()
        row.active = settings.colours
        row.prop(settings, "texture")
        row = form.row(heading="Faces", align=True)
        row.prop(settings, "limit_faces", text="")
        row = row.row()
        row.active = settings.limit_faces
        row.prop(settings, "faces", text="")
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True)
        for name in ("quads", "uvs", "smooth", "colours"):
            grid.prop(settings, name)


def _hint(layout: bpy.types.UILayout, context: bpy.types.Context, name: str, slider: bool = False) -> None:
    layout.prop(hints.holder(context.scene.sketchlift, source_if_any(context), name), name, slider=slider)


CLASSES = (Main, Drawing, Depth, Refine, Output)
