"""Running a button's routine: to its end from a script, and a little at a time from a click."""

import time
from dataclasses import dataclass

import bpy

from ..link import errors
from ..scene.upgrade import upgrade
from ..status import status
from ..steps import Routine, Runner
from ..work import background, pen

_SECONDS_PER_TURN = 0.005


@dataclass
class Current:
    runner: Runner[str] | None = None
    timer: bpy.types.Timer | None = None


current = Current()


def abandon() -> None:
    if current.runner:
        current.runner.close()
        background.hold(False)
    if current.timer:
        bpy.context.window_manager.event_timer_remove(current.timer)
    current.runner = current.timer = None
    if status.progress is not None:
        status.say("Cancelled.")


class Waiting(bpy.types.Operator):
    """A second press takes the place of the first."""

    bl_options = {"UNDO"}  # noqa: RUF012

    _runner: Runner[str]

    def routine(self, context: bpy.types.Context) -> Routine[str]:
        """It takes its first step at once, so it may be given Blender data."""
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            outcome = self._advance(context, begin=True)
            while outcome is None:
                time.sleep(0.0005)
                outcome = self._advance(context)
        finally:
            abandon()
        return outcome

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if outcome := self.begin(context):
            return outcome
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def begin(self, context: bpy.types.Context) -> set[str] | None:
        """The outcome, if there is one at once. Otherwise `modal` goes on with the routine."""
        if not (outcome := self._advance(context, begin=True)):
            current.timer = context.window_manager.event_timer_add(_SECONDS_PER_TURN, window=context.window)
        return outcome

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if current.runner is not self._runner:
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "ESC" and event.value == "PRESS" and not self._runner.committed:
            abandon()
            return {"CANCELLED"}
        return (event.type == "TIMER" and not pen.is_mid_gesture() and self._advance(context)) or {"PASS_THROUGH"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this when another file is opened or the window closes."""
        if current.runner is self._runner:
            abandon()

    def _advance(self, context: bpy.types.Context, begin: bool = False) -> set[str] | None:
        try:
            if begin:
                while current.runner and current.runner.committed and not current.runner.advance():
                    pass
                abandon()
                upgrade()
                current.runner = self._runner = Runner(self.routine(context))
                background.hold(True)
                status.say("Working…", 0)
            if not self._runner.advance():
                return None
        except errors.SketchliftError as error:
            status.say(str(error), failed=True)
            abandon()
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        except BaseException:
            abandon()
            raise
        status.say(self._runner.value)
        abandon()
        return {"FINISHED"}
