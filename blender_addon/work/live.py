"""Live mode: a preview after every change, and the chosen quality once the pen has rested."""

import time
from dataclasses import replace

import bpy

from ..link import errors
from ..reading.capture import capture
from ..reading.page import View
from ..scene.links import find
from ..status import status
from ..steps import Pause, Runner, Task
from .building import Recipe
from .commands import make

_SECONDS_OF_REST = 0.8


class Live:
    """Follows one source. A change ends the work on the one before it, unless that is already reaching the scene."""

    def __init__(self, source: int, start_now: bool) -> None:
        self.source, self.changed = source, True
        self._recipe: Recipe | None = None
        # For each layer, the drawing and recipe that its mesh was last made from. None until the first look.
        self._shown: dict[str, tuple[bytes, Recipe]] | None = {} if start_now else None
        self._runner: Runner[None] | None = None

    @property
    def busy(self) -> bool:
        return self.changed or self._runner is not None

    def advance(self, view: View | None) -> None:
        try:
            recipe = Recipe.of(bpy.context.scene.sketchlift, finish=False)
            if (self.changed or recipe != self._recipe) and not (self._runner and self._runner.committed):
                self.stop()
                self.changed, self._recipe, self._runner = False, recipe, Runner(self._update(recipe, view))
            if self._runner and self._runner.advance():
                self._runner = None
        except errors.InputError as error:
            # Every drawing is empty, and then a dot, on its way to being one.
            self.changed, self._runner, self._shown = False, None, {}
            status.say(str(error))

    def stop(self) -> None:
        if self._runner:
            self._runner.close()
            if status.progress is not None:
                status.say("")
        self._runner = None

    def _update(self, recipe: Recipe, view: View | None) -> Task[None]:
        captures = yield from capture(find(self.source), view)
        digests = {each.layer: each.digest() for each in captures}
        if self._shown is None:
            self._shown = {layer: (digest, recipe) for layer, digest in digests.items()}
        shown, preview = self._shown, replace(recipe, options=replace(recipe.options, quality="preview"))

        def bring_to(wanted: Recipe, *good_enough: Recipe) -> Task[None]:
            states = {layer: [(digest, r) for r in (wanted, *good_enough)] for layer, digest in digests.items()}
            if stale := [each for each in captures if shown.get(each.layer) not in states[each.layer]]:
                message, added = yield from make(stale, wanted, leave_edit_mode=False)
                shown.update({each.layer: states[each.layer][0] for each in stale})
                status.say(message)
                if added:
                    # The one undo step that Live adds: without it, an undo could free objects that are still in use.
                    bpy.ops.ed.undo_push(message="Sketch→Mesh")

        yield from bring_to(preview, recipe)
        until = time.monotonic() + _SECONDS_OF_REST
        while time.monotonic() < until and any(shown[layer][1] != recipe for layer in digests):
            yield Pause.WAITING
        yield from bring_to(recipe)
