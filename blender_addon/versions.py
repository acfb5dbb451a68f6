"""All that differs between Blender 4 and 5."""

import bpy

_FOUR = bpy.app.version < (5, 0)
# Until then a stroke's material says whether it has a line and a fill, and from then its own attributes do.
FILLS_BY_MATERIAL = bpy.app.version < (5, 1)


def grease_pencils() -> bpy.types.bpy_prop_collection:
    return bpy.data.grease_pencils_v3 if _FOUR else bpy.data.grease_pencils


def annotations() -> bpy.types.bpy_prop_collection:
    return bpy.data.grease_pencils if _FOUR else bpy.data.annotations


def annotation_of(scene: bpy.types.Scene) -> bpy.types.ID | None:
    return scene.grease_pencil if _FOUR else scene.annotation


def use_nodes(material: bpy.types.Material) -> None:
    if _FOUR:
        material.use_nodes = True
