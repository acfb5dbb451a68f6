"""Which drawing the artist means: a Grease Pencil object, a reference image, an image, or the annotations."""

import bpy

from ..link import errors
from ..scene.links import is_present, originals
from ..versions import annotation_of


def current_source(context: bpy.types.Context) -> bpy.types.ID:
    """With a result, its points, a side sketch or the pad for edits active, it is the drawing that they belong to."""
    settings, active = context.scene.sketchlift, context.view_layer.objects.active
    if settings.source == "IMAGE":
        source, advice = settings.image, "Choose an image first."
    elif settings.source == "ANNOTATION":
        source, advice = annotation_of(context.scene), "There are no annotations: draw some with the Annotate tool."
    else:
        source, advice = _behind(active), "Select a Grease Pencil object or a reference image, or press New Sketch."
    if source is None:
        raise errors.InputError(advice)
    return source


def source_if_any(context: bpy.types.Context) -> bpy.types.ID | None:
    try:
        return current_source(context)
    except errors.InputError:
        return None


def is_pencil(source: bpy.types.ID | None) -> bool:
    return isinstance(source, bpy.types.Object) and source.type == "GREASEPENCIL"


def image_of(source: bpy.types.ID | None) -> bpy.types.Image | None:
    image = source.data if isinstance(source, bpy.types.Object) else source
    return image if isinstance(image, bpy.types.Image) else None


def _behind(thing: bpy.types.ID | None) -> bpy.types.ID | None:
    if not isinstance(thing, bpy.types.Object):
        return thing
    if not is_present(thing):
        return None
    link = thing.sketchlift
    if is_pencil(thing) and not thing.sketchlift_editing.is_pad:
        return (link.role == "SIDE" and thing in originals() and _behind(link.source)) or thing
    return thing if image_of(thing) else _behind(thing.parent if link.role == "POINTS" else link.source)
