"""Live mode: a preview after every change, and the chosen quality once the pen has rested."""

import time

import bpy

from ..link import errors
from ..reading.capture import Capture, Digest, capture
from ..reading.page import View
from ..scene.links import find, made_from, mesh_of
from ..status import status
from ..steps import Pause, Routine, Runner
from .building import Recipe
from .commands import make

_SECONDS_OF_REST = 0.8

# For each layer, its drawing's digest and a recipe.
State = dict[str, tuple[Digest, Recipe]]


class Live:
    """Follows one source. `changed` is set whenever it may have, and it is then looked at again."""

    def __init__(self, source: int, start_now: bool) -> None:
        self.source, self.changed = source, True
        self._recipe: Recipe | None = None
        self._wanted: State | None = {} if start_now else None
        self._shown: State = {}
        self._looking: Runner[list[Capture]] | None = None
        self._making: Runner[None] | None = None

    @property
    def busy(self) -> bool:
        return bool(self.changed or self._looking or self._making)

    def advance(self, view: View | None) -> None:
        try:
            if not (self._making and self._making.committed):
                self._look(view)
            # While it is not known whether the drawing has changed, no answer may reach the scene.
            if self._making and not self._looking and self._making.advance():
                self._making = None
        except errors.InputError as error:
            # Every drawing is empty, and then a dot, on its way to being one.
            self.stop()
            self.changed, self._wanted = False, {}
            status.say(str(error))

    def stop(self) -> None:
        if self._making:
            if status.progress is not None:
                status.say("")
            self._making.close()
        self._looking = self._making = None

    def _look(self, view: View | None) -> None:
        recipe = Recipe.of(bpy.context.scene.sketchlift, finish=False)
        if self.changed or recipe != self._recipe:
            self.changed, self._recipe, self._looking = False, recipe, Runner(capture(find(self.source), view))
        if self._looking and self._looking.advance():
            captures, self._looking = self._looking.value, None
            if bpy.context.mode.startswith("EDIT"):
                # There, undo would not cover new objects.
                captures = [each for each in captures if mesh_of(find(self.source), each.layer, each.selection)]
            wanted = {each.layer: (each.digest(), recipe) for each in captures}
            if self._wanted is None:
                self._shown = dict(wanted)
            elif wanted != self._wanted:
                self.stop()
                self._making = Runner(self._update(captures, wanted, recipe))
            self._wanted = wanted

    def _update(self, captures: list[Capture], wanted: State, recipe: Recipe) -> Routine[None]:
        def bring_to(goal: Recipe, these: list[Capture]) -> Routine[None]:
            good = {layer: [(digest, goal), (digest, recipe)] for layer, (digest, _) in wanted.items()}
            if stale := [each for each in these if self._shown.get(each.layer) not in good[each.layer]]:
                message, added = yield from make(stale, goal, leave_edit_mode=False, settled=recipe)
                self._shown |= {each.layer: good[each.layer][0] for each in stale}
                status.say(message)
                if added:
                    # The one undo step that Live adds: without it, an undo could free objects that are still in use.
                    bpy.ops.ed.undo_push(message="Sketch→Mesh")

        # An exact mesh is followed with no previews, so that it never turns soft between two strokes.
        made = made_from(find(self.source), "MESH") if recipe.options.surface == "auto" else []
        exact = {each.sketchlift.layer for each in made if len(each.data.loops) > 3 * len(each.data.polygons)}
        yield from bring_to(recipe.preview(), [each for each in captures if each.layer not in exact])
        yield from bring_to(recipe, [each for each in captures if each.layer in exact])
        until = time.monotonic() + _SECONDS_OF_REST
        while time.monotonic() < until and self._shown | wanted != self._shown:
            yield Pause.WAITING
        yield from bring_to(recipe, captures)
