"""Text that is longer than a line."""

import textwrap

import bpy

_PIXELS_PER_LETTER = 5.8


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, failed: bool) -> None:
    column = layout.column(align=True)
    column.alert = failed
    letters = int(context.region.width / context.preferences.system.ui_scale / _PIXELS_PER_LETTER) - 8
    lines = textwrap.wrap(text, max(letters, 12))
    for line in lines + [" "] * (2 - len(lines)):
        column.label(text=line)
