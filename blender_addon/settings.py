"""The preferences, and the settings that are saved with a scene."""

import bpy
from bpy.props import BoolProperty, EnumProperty, PointerProperty, StringProperty

from .link import address, data, vocabulary


def _choice(option: str, label: str, description: str) -> object:
    """A .blend file stores a choice by its position, so the vocabulary only ever grows at the end."""
    items = [(word, word.capitalize(), "", number) for number, word in enumerate(vocabulary.CHOICES[option])]
    return EnumProperty(name=label, description=description, items=items, default=getattr(data.Options, option))


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    address: StringProperty(
        name="Server Address",
        description="A server that already runs at this address is used, and otherwise one is started",
        default=address.DEFAULT_ADDRESS,
    )
    program: StringProperty(
        name="Server Program",
        description="The sketchlift program, or the Python that it is installed in. If empty, PATH is searched",
        subtype="FILE_PATH",
    )

    key: StringProperty(
        name="Key File",
        description="This computer's key from 'sketchlift keys', for a server on another machine",
        subtype="FILE_PATH",
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")
        self.layout.prop(self, "address")
        self.layout.prop(self, "key")


class SceneSettings(bpy.types.PropertyGroup):
    source: EnumProperty(
        name="Source",
        description="What to turn into a mesh",
        items=[
            ("OBJECT", "Active Object", "The active Grease Pencil object or reference image", 0),
            ("IMAGE", "Image", "An image, placed at the 3D cursor", 1),
        ],
    )
    image: PointerProperty(name="Image", description="The drawing to turn into a mesh", type=bpy.types.Image)
    quality: _choice("quality", "Quality", "How fine the mesh is")
    symmetry: _choice(
        "symmetry", "Symmetry", "Complete hidden parts from their mirror images. On makes the halves equal"
    )
    category: _choice("category", "Subject", "Say what it is a drawing of, if it is misread")
    view: _choice("view", "Seen From", "Say where the subject is seen from, if it is misread")
    flip_depth: BoolProperty(name="Flip Depth", description="Swap near and far, for a drawing that reads both ways")

    def options(self) -> data.Options:
        names = ("quality", "symmetry", "category", "view", "flip_depth")
        return data.Options(**{name: getattr(self, name) for name in names})


def preferences(context: bpy.types.Context) -> Preferences:
    return context.preferences.addons[__package__].preferences
