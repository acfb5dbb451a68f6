"""Live mode on the pad: what is drawn there becomes an edit once the pen has rested."""

import time

import bpy

from ..link import errors
from ..reading.edit_strokes import gesture_in
from ..reading.page import View
from ..reading.strokes import pencil_layers
from ..status import status
from ..steps import Pause, Routine, Runner
from .editing import edit

_SECONDS_OF_REST = 0.8  # Time enough to begin a part's second stroke.


class LiveEditing:
    """Strokes that are on the pad at the start are left alone, or an undo would make the edit that it undid again."""

    def __init__(self, pad: bpy.types.Object) -> None:
        self._marks = _marks(pad)
        self._making: Runner[None] | None = None

    @property
    def busy(self) -> bool:
        return self._making is not None

    def advance(self, pad: bpy.types.Object, view: View | None, last: tuple[int, View] | None) -> None:
        if not (self._making and self._making.committed) and (marks := _marks(pad)) != self._marks:
            self.stop()
            self._marks, self._making = marks, Runner(_update(view, last)) if marks else None
        try:
            if self._making and self._making.advance():
                self._making = None
        except errors.InputError as error:  # Another stroke may yet complete it.
            self._making = None
            status.say(str(error), failed=True)

    def stop(self) -> None:
        if self._making:
            if status.progress is not None:
                status.say("")
            self._making.close()
        self._making = None


def _marks(pad: bpy.types.Object) -> list[int]:
    return [mark for ink in pencil_layers(pad).values() for mark in ink.marks.tolist()]


def _update(view: View | None, last: tuple[int, View] | None) -> Routine[None]:
    until = time.monotonic() + _SECONDS_OF_REST
    while time.monotonic() < until:
        yield Pause.WAITING
    mode = bpy.context.scene.sketchlift.edit_mode
    status.say((yield from edit(gesture_in(bpy.context, view, last), mode)))
    bpy.ops.ed.undo_push(message=mode.title())
