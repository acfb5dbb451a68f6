"""Sketchlift for Blender: a drawing goes to the server, and a mesh and a point cloud come back."""

import bpy

from . import edit_settings, settings
from .ui import editing, marking, menus, operators, page, panel, rigging, set_up, waiting
from .work import background, server, setting_up

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        *settings.CLASSES,
        *edit_settings.CLASSES,
        *operators.CLASSES,
        marking.Mark,
        page.Overrule,
        *panel.CLASSES,
        *editing.CLASSES,
        *rigging.CLASSES,
        *set_up.CLASSES,
    )
)


def register() -> None:
    _register_classes()
    settings.attach()
    edit_settings.attach()
    menus.attach()
    background.start()


def unregister() -> None:
    waiting.abandon()
    background.stop()
    setting_up.stop()
    server.stop()
    menus.detach()
    edit_settings.detach()
    settings.detach()
    _unregister_classes()
