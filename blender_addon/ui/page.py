"""What was taken from the page and what was left out, and the buttons that overrule it."""

import bpy
from bpy.props import IntProperty

from ..link import errors
from ..reading.sources import current_source, image_of, source_if_any
from ..status import status
from ..work import background, subjects
from .text import paragraph


class Overrule(bpy.types.Operator):
    """Take this piece of the page if it is left out, and leave it out if it is taken"""

    bl_idname, bl_label, bl_options = "sketchlift.overrule", "Take or Leave Out", {"UNDO"}

    piece: IntProperty(name="Piece", description="Its number", default=1, min=1)  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool((source := source_if_any(context)) and source.is_editable)

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            subjects.overrule(current_source(context), self.piece)
        except errors.InputError as error:
            status.say(str(error), failed=True)
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if background.state.live:
            background.state.live.changed = True
        return {"FINISHED"}


def draw(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    """An image is always shown. Strokes are shown as they were last read, if there was any choice."""
    source, ink = source_if_any(context), background.state.ink
    page = subjects.latest(source)
    several = page is not None and len(page.contents.owners) > 1
    if not (ink and (several or image_of(source))):
        return
    icon = ink.icon()
    if ink.problem:
        paragraph(layout, context, ink.problem, failed=True)
    else:
        layout.template_icon(icon, scale=9)
    if page and several:
        layout.label(text="Taken")
        grid = layout.grid_flow(row_major=True, columns=6, even_columns=True, align=True)
        for number, owner in enumerate(page.contents.owners.tolist(), 1):
            grid.operator(Overrule.bl_idname, text=str(number), depress=owner >= 0).piece = number
