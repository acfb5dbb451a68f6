"""Sketchlift for Blender: a drawing goes to the server, and a mesh and a point cloud come back."""

import bpy

from . import operators, panel, server, settings

_CLASSES = (settings.Preferences, settings.SceneSettings, operators.Generate, panel.Sidebar)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register_classes()
    bpy.types.Scene.sketchlift = bpy.props.PointerProperty(type=settings.SceneSettings)


def unregister() -> None:
    operators.abandon()
    server.stop()
    del bpy.types.Scene.sketchlift
    _unregister_classes()
