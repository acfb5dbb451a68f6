"""The sidebar panel."""

import textwrap

import bpy

from .operators import Generate, state

_PIXELS_PER_LETTER = 7


class Sidebar(bpy.types.Panel):
    bl_idname = "SKETCHLIFT_PT_sidebar"
    bl_label = "Sketchlift"
    bl_category = "Sketchlift"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.sketchlift
        layout.row().prop(settings, "source", expand=True)
        if settings.source == "IMAGE":
            layout.template_ID(settings, "image", open="image.open")
        button = layout.row()
        button.scale_y = 1.8
        button.operator(Generate.bl_idname, icon="MESH_MONKEY")
        self._status(context)

        options = layout.column()
        options.use_property_split, options.use_property_decorate = True, False
        for name in ("quality", "symmetry", "category", "view", "flip_depth"):
            options.prop(settings, name)

    def _status(self, context: bpy.types.Context) -> None:
        if not state.message:
            return
        box = self.layout.box().column(align=True)
        box.alert = state.failed
        letters = int(context.region.width / context.preferences.system.ui_scale / _PIXELS_PER_LETTER) - 6
        for line in textwrap.wrap(state.message, max(letters, 12)) + ["Esc cancels."] * bool(state.job):
            box.label(text=line)
