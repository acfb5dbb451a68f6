"""Saying what strokes and layers are, where the drawing leaves it open."""

import bpy
import numpy as np
from bpy.props import EnumProperty

from ..arrays import read_or
from ..link import vocabulary
from ..reading.intent import set_meaning
from ..reading.sources import current_source, is_pencil, source_if_any
from ..reading.strokes import spans_of
from ..status import status

_TIPS = {
    "line": ("Line", "Let Sketchlift decide what it is"),
    "hole": ("Hole", "It goes right through"),
    "recess": ("Recess", "What it encloses is sunk"),
    "bump": ("Bump", "What it encloses stands out"),
    "paint": ("Paint", "It is only painted on, and does not change the shape"),
}


class Mark(bpy.types.Operator):
    """Say what the selected strokes are in Edit mode, and in any other mode the stroke that was drawn last"""

    bl_idname, bl_label, bl_options = "sketchlift.mark", "Mark Strokes", {"UNDO"}

    meaning: EnumProperty(name="As", items=[(word, *_TIPS[word]) for word in vocabulary.MEANINGS])  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        sketch = source_if_any(context)
        cls.poll_message_set("Select a Grease Pencil drawing")
        return bool(sketch and is_pencil(sketch) and sketch.data.is_editable)

    def execute(self, context: bpy.types.Context) -> set[str]:
        sketch, count = current_source(context), 0
        editing = sketch.mode == "EDIT"
        for layer in sketch.data.layers:
            frame = layer.current_frame()
            if layer.hide or layer.lock or not (frame and len(frame.drawing.strokes)):
                continue
            starts = spans_of(frame.drawing)[0]
            if editing:
                chosen = read_or(frame.drawing, ".selection", np.ones(len(starts))) > 0
                chosen = chosen if len(chosen) == len(starts) else np.logical_or.reduceat(chosen, starts)
            else:
                last = 0 if context.scene.tool_settings.use_gpencil_draw_onback else len(starts) - 1
                chosen = (np.arange(len(starts)) == last) & (layer == sketch.data.layers.active)
            if chosen.any():
                set_meaning(frame.drawing, chosen, vocabulary.MEANINGS.index(self.meaning))
                count += int(chosen.sum())
        if not count:
            self.report({"WARNING"}, "Select some strokes first." if editing else "Draw a stroke on this layer first.")
            return {"CANCELLED"}
        status.say(f"Marked {count} stroke{'s' * (count > 1)} as {_TIPS[self.meaning][0]}.")
        return {"FINISHED"}


def draw(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    """For a Grease Pencil drawing."""
    row = layout.row(align=True)
    for word in vocabulary.MEANINGS:
        row.operator(Mark.bl_idname, text=_TIPS[word][0]).meaning = word
    if layer := current_source(context).data.layers.active:
        row = layout.split(factor=0.55)
        row.label(text=layer.name, icon="OUTLINER_DATA_GP_LAYER")
        row.prop(context.scene.sketchlift, "layer_surface", text="")
