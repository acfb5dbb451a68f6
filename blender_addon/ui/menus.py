"""The main buttons in Blender's own menus."""

import bpy

from ..reading.sources import is_pencil
from .operators import Generate, NewSketch


def _generate(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    if is_pencil(context.active_object):
        menu.layout.separator()
        menu.layout.operator_context = "INVOKE_DEFAULT"
        menu.layout.operator(Generate.bl_idname, icon="MESH_MONKEY")


def _new_sketch(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator(NewSketch.bl_idname, icon="GREASEPENCIL")


_ENTRIES = {
    "VIEW3D_MT_paint_grease_pencil": _generate,
    "VIEW3D_MT_edit_greasepencil": _generate,
    "VIEW3D_MT_object": _generate,
    "VIEW3D_MT_grease_pencil_add": _new_sketch,
}


def attach() -> None:
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).append(entry)


def detach() -> None:
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
