"""What the artist's hand is doing just now."""

import bpy

from ..reading.page import View

_DRAWING = ("GREASE_PENCIL_OT", "GPENCIL_OT")
# Blender's own tools only: some add-ons keep an operator running all the time.
_CHANGING = (*_DRAWING, "TRANSFORM_OT", "OBJECT_OT", "MESH_OT", "SCULPT_OT", "PAINT_OT")


def is_drawing() -> bool:
    return _running(_DRAWING)


def last_stroke() -> int:
    """A number that differs for each stroke of the brush, while that is the last thing done; and otherwise 0."""
    done = bpy.context.window_manager.operators
    return done[-1].as_pointer() if done and done[-1].bl_idname == "GREASE_PENCIL_OT_brush_stroke" else 0


def is_mid_gesture() -> bool:
    """The scene must not change in the middle of a stroke or a move."""
    return _running(_CHANGING) or bpy.context.window_manager.is_interface_locked


def current_view(context: bpy.types.Context) -> View | None:
    space = context.space_data
    return View.of(context.region_data or space.region_3d) if space and space.type == "VIEW_3D" else None


def main_view(window: bpy.types.Window) -> View | None:
    """That of the window's largest 3D viewport, for code that runs outside any."""
    areas = [area for area in window.screen.areas if area.type == "VIEW_3D"]
    return View.of(max(areas, key=lambda area: area.width * area.height).spaces.active.region_3d) if areas else None


def _running(kinds: tuple[str, ...]) -> bool:
    windows = bpy.context.window_manager.windows
    return any(operator.bl_idname.startswith(kinds) for window in windows for operator in window.modal_operators)
