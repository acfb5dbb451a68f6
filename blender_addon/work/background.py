"""The one timer, and the handlers, behind all that goes on with no button pressed."""

import traceback
from dataclasses import dataclass, field

import bpy
from bpy.app import handlers

from .. import hints
from ..link import errors
from ..reading.edge_on import Watch
from ..reading.edit_strokes import is_pad
from ..reading.page import View, remember_view, remembered_view
from ..reading.sources import is_pencil, source_if_any
from ..scene.links import forget_deleted, made_from
from ..scene.materials import forget_pixels
from ..scene.upgrade import upgrade
from ..status import status
from ..steps import Runner
from . import pen, server
from .asking import ask
from .ink import InkPicture
from .live import Live
from .live_editing import LiveEditing

_SECONDS_BUSY, _SECONDS_LIVE, _SECONDS_IDLE = 0.004, 0.02, 0.1


@dataclass
class Background:
    """`held` is set while a button's own work runs. `drew` is set from a stroke's start until it has been noticed.

    `changed` is set by any change to the scene, until the `watch` has looked. `last_view` is the latest stroke's, with
    the session_uid of what it was drawn on.
    """

    live: Live | None = None
    editing: LiveEditing | None = None
    ink: InkPicture | None = None
    greeting: Runner[None] | None = None
    watch: Watch = field(default_factory=Watch)
    held: bool = False
    changed: bool = True
    drew: bool = False
    last_stroke: int = 0
    last_view: tuple[int, View] | None = None
    was_live: bool = False


state = Background()


def start() -> None:
    state.ink = InkPicture()
    bpy.app.timers.register(tick, persistent=True)
    for event, handler in _HANDLERS:
        event.append(handler)


def stop() -> None:
    _on_load()
    if state.ink:
        state.ink.close()
    state.ink = None
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    for event, handler in _HANDLERS:
        event.remove(handler)


def warm_up() -> None:
    """Have a server ready by the time that there is a drawing."""
    state.greeting = state.greeting or Runner(ask(None))


def hold(held: bool) -> None:
    state.held = held
    _stop_editing()
    if state.live:
        state.live.stop()
        # What the button makes is newer than any preview, so only later changes count.
        state.live = Live(state.live.source, start_now=False)


def _stop_editing() -> None:
    if state.editing:
        state.editing.stop()
    state.editing = None


def tick() -> float:
    """Returns the seconds until it should run again."""
    context = bpy.context
    hints.forget_pending()  # No script is running now.
    if server.has_died():
        server.stop()
        status.of_server("The server has stopped")
    if pen.is_mid_gesture() or not context.window_manager.windows:
        return _SECONDS_LIVE
    window = context.window or context.window_manager.windows[0]
    try:
        with context.temp_override(window=window):
            _notice_stroke(window)
            _advance(window)
    except Exception as error:  # Blender would drop the timer for good.
        state.greeting, context.window_manager.sketchlift_live = None, False
        status.say(str(error), failed=True)
        if not isinstance(error, errors.SketchliftError):
            traceback.print_exc()
    if state.greeting or any(work and work.busy for work in (state.live, state.editing, state.ink)):
        return _SECONDS_BUSY
    return _SECONDS_LIVE if state.live or state.editing else _SECONDS_IDLE


def _advance(window: bpy.types.Window) -> None:
    context, live = bpy.context, bpy.context.window_manager.sketchlift_live
    source = source_if_any(context) if live or (state.ink and state.ink.wanted) else None
    if state.live and not (live and source and source.session_uid == state.live.source):
        state.live.stop()
        state.live = None
    if live and source and not state.live:
        upgrade()
        # Merely selecting another sketch must not make its mesh again, nor must following edits.
        on_pad = is_pad(context.view_layer.objects.active)
        state.live = Live(source.session_uid, start_now=not (state.was_live or on_pad))
        if is_pencil(source) and source.is_editable:
            source.show_in_front = True
    state.was_live = live

    if state.greeting and state.greeting.advance():
        state.greeting = None
    if state.ink:
        state.ink.advance(source)
    if live and is_pad(pad := context.view_layer.objects.active) and not state.held:
        state.editing = state.editing or LiveEditing(pad)
        if state.editing.busy or not (state.live and state.live.busy and not state.live.changed):
            state.editing.advance(pad, pen.main_view(window), state.last_view)
        if state.editing.busy:
            return
    else:
        _stop_editing()
    # A mesh that is being edited cannot be checked.
    if state.live and not state.held and (context.mode == "EDIT_GREASE_PENCIL" or not context.mode.startswith("EDIT")):
        state.live.advance(pen.main_view(window))


def _notice_stroke(window: bpy.types.Window) -> None:
    """A sketch is read from the view that its first stroke was drawn in."""
    # A quick stroke can begin and end between two updates of the scene, where no handler sees it.
    stroke = pen.last_stroke()
    drew, state.drew, state.last_stroke = state.drew or stroke not in (0, state.last_stroke), False, stroke
    sketch, in_draw_mode = bpy.context.view_layer.objects.active, bpy.context.mode == "PAINT_GREASE_PENCIL"
    view = pen.main_view(window) if drew and in_draw_mode else None
    if view:
        state.last_view = sketch.session_uid, view
        frames = [layer.current_frame() for layer in sketch.data.layers]
        if not remembered_view(sketch) or sum(len(frame.drawing.strokes) for frame in frames if frame) <= 1:
            remember_view(sketch, view)
    if in_draw_mode and (state.changed or drew):
        state.changed = False
        state.watch.look(sketch, view)


@handlers.persistent
def _on_change(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    """Called for every move of the pen, so it only takes note."""
    state.drew, state.changed = state.drew or pen.is_drawing(), True
    if state.live and not state.live.changed:
        things = [update.id for update in depsgraph.updates]
        state.live.changed = state.drew or not all(map(_is_beside_the_point, things))


def _is_beside_the_point(block: bpy.types.ID) -> bool:
    """Meshes above all, since Live changes them itself."""
    if isinstance(block, bpy.types.Object):
        return block.type == "MESH"
    return isinstance(block, bpy.types.Mesh | bpy.types.Collection)


@handlers.persistent
def _on_undo(*_: object) -> None:
    """The mesh may now be that of any earlier drawing. If it is gone, making it again would bar further undoing."""
    forget_pixels()
    _stop_editing()
    if is_pencil(active := bpy.context.view_layer.objects.active):
        state.watch.look(active, None)
    if state.live:
        state.live.stop()
        source = source_if_any(bpy.context)
        state.live = Live(
            state.live.source, start_now=bool(source and not is_pad(active) and made_from(source, "MESH"))
        )


@handlers.persistent
def _on_load(*_: object) -> None:
    _stop_editing()
    state.last_view = None
    for work in (state.live, state.ink):
        if work:
            work.stop()
    if state.greeting:
        state.greeting.close()
    state.live, state.greeting, state.was_live = None, None, False
    bpy.context.window_manager.sketchlift_live = False
    status.say("")
    hints.forget_pending()
    state.watch, state.changed = Watch(), True


@handlers.persistent
def _after_load(*_: object) -> None:
    upgrade()


@handlers.persistent
def _on_save(*_: object) -> None:
    forget_deleted()


_HANDLERS = [
    (handlers.depsgraph_update_post, _on_change),
    (handlers.undo_post, _on_undo),
    (handlers.redo_post, _on_undo),
    (handlers.load_pre, _on_load),
    (handlers.load_post, _on_load),
    (handlers.load_post, _after_load),
    (handlers.save_pre, _on_save),
]
