"""The Sketch→Mesh button."""

from dataclasses import dataclass
from pathlib import Path

import bpy

from .capture import Capture, capture
from .job import Job
from .link import data, errors
from .objects import add_result
from .settings import preferences

_SECONDS_PER_POLL = 0.02


@dataclass
class State:
    """What the panel shows. It is kept out of Blender's data, so that it is neither saved nor undone."""

    job: Job | None = None
    message: str = ""
    failed: bool = False


state = State()


def abandon() -> None:
    if state.job:
        state.job.close()
    state.job = None


class Generate(bpy.types.Operator):
    """Turn the drawing into a mesh and a point cloud"""

    bl_idname = "sketchlift.generate"
    bl_label = "Sketch→Mesh"
    bl_options = {"UNDO"}  # noqa: RUF012

    _source: Capture
    _timer: bpy.types.Timer

    def execute(self, context: bpy.types.Context) -> set[str]:
        """From a script: returns when the objects exist."""
        if outcome := self._begin(context):
            return outcome
        try:
            while outcome is None:
                outcome = self._advance(context, _SECONDS_PER_POLL)
        finally:
            abandon()
        return outcome

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if outcome := self._begin(context):
            return outcome
        self._timer = context.window_manager.event_timer_add(_SECONDS_PER_POLL, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            outcome: set[str] | None = {"CANCELLED"}
        else:
            # Objects must not appear in the middle of a stroke or a move that began since the click.
            busy = context.window.modal_operators[0].bl_idname != self.bl_idname
            outcome = self._advance(context, 0) if event.type == "TIMER" and not busy else None
        if outcome:
            self.cancel(context)
        return outcome or {"PASS_THROUGH"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this too, when another file is opened or the window closes."""
        context.window_manager.event_timer_remove(self._timer)
        if state.job and state.message == state.job.stage:
            _show(context, "Cancelled.")
        abandon()

    def _begin(self, context: bpy.types.Context) -> set[str] | None:
        if state.job:
            self.report({"INFO"}, "Sketchlift is still working on the last drawing.")
            return {"CANCELLED"}
        chosen = preferences(context)
        try:
            self._source = capture(context)
            request = data.Request("reconstruct", self._source.drawing, options=context.scene.sketchlift.options())
            key = Path(bpy.path.abspath(chosen.key)) if chosen.key else None
            state.job = Job(request, chosen.address, key, bpy.path.abspath(chosen.program), bpy.app.online_access)
        except errors.SketchliftError as error:
            return self._fail(context, error)
        _show(context, state.job.stage)
        return None

    def _advance(self, context: bpy.types.Context, wait: float) -> set[str] | None:
        if state.job is None:
            return {"CANCELLED"}
        try:
            result = state.job.poll(wait)
        except errors.SketchliftError as error:
            return self._fail(context, error)
        if result is None:
            _show(context, state.job.stage)
            return None
        # An edit mode's undo holds only the edited data, and would leave new objects behind.
        if context.mode.startswith("EDIT"):
            bpy.ops.object.mode_set(mode="OBJECT")
        add_result(context, self._source, result)
        _show(context, f"Read as {result.category}: {len(result.mesh.faces):,} faces.")
        return {"FINISHED"}

    def _fail(self, context: bpy.types.Context, error: errors.SketchliftError) -> set[str]:
        _show(context, str(error), failed=True)
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


def _show(context: bpy.types.Context, message: str, failed: bool = False) -> None:
    if message != state.message:
        state.message, state.failed = message, failed
        for window in context.window_manager.windows:
            for area in window.screen.areas:
                area.tag_redraw()
