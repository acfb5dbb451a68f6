"""The settings that say how one drawing is read. They are kept on the drawing, in `sketchlift_hints`.

`scene.sketchlift` shows those of the current drawing. What is set through it is kept on the scene too, for drawings
that have no value of their own yet. Values here are as Blender stores them: a choice is its number.
"""

import bpy

from .link import data
from .reading.sources import source_if_any

DEFAULTS: dict[str, float | str] = {
    "category": 0,
    "view": 0,
    "surface": 0,
    "flip_depth": False,
    "thickness": 1.0,
    "turnaround": "",
    "subjects": 0,
    "sensitivity": data.Options.sensitivity,
    **{f"crop_{side}": 0.0 for side in ("left", "top", "right", "bottom")},
}
OF_DEPTH = ("category", "view", "surface", "flip_depth", "thickness", "turnaround")

# What a script has set before choosing a drawing. It is meant for the next one, whatever that has of its own.
_pending: set[str] = set()


def get(settings: bpy.types.PropertyGroup, name: str) -> float | str:
    return _value(settings, _current(settings), name)


def put(settings: bpy.types.PropertyGroup, name: str, value: float | str) -> None:
    settings[name] = value
    if source := _current(settings):
        source.sketchlift_hints[name] = value
        _pending.discard(name)
    else:
        _pending.add(name)


def holder(settings: bpy.types.PropertyGroup, source: bpy.types.ID | None, name: str) -> bpy.types.PropertyGroup:
    """Whose value counts: the drawing's, or the scene's."""
    if not source or name in _pending or (name in settings and name not in source.sketchlift_hints):
        return settings
    return source.sketchlift_hints


def pin(settings: bpy.types.PropertyGroup, source: bpy.types.ID) -> None:
    """The values that count for a drawing now become its own."""
    for name in DEFAULTS:
        source.sketchlift_hints[name] = _value(settings, source, name)
    forget_pending()


def reset(settings: bpy.types.PropertyGroup, sketch: bpy.types.Object) -> None:
    """For a new sketch, to which nothing that was said about the last one applies."""
    for name in OF_DEPTH:
        settings.pop(name, None)
    pin(settings, sketch)


def forget_pending() -> None:
    _pending.clear()


def _current(settings: bpy.types.PropertyGroup) -> bpy.types.ID | None:
    return source_if_any(bpy.context) if settings.id_data == bpy.context.scene else None


def _value(settings: bpy.types.PropertyGroup, source: bpy.types.ID | None, name: str) -> float | str:
    return type(DEFAULTS[name])(holder(settings, source, name).get(name, DEFAULTS[name]))
