"""What a .blend file holds of edits. A choice is stored as its number, which never changes."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from .link import data

MODES = [
    ("add", "Add", "Grow a part from where the strokes touch the mesh", "ADD", 0),
    ("cut", "Cut", "Drill a hole with a closed stroke, or slice with one across", "SCULPTMODE_HLT", 1),
    ("reshape", "Reshape", "Redraw a stretch of the outline", "MOD_SMOOTH", 2),
]
# The settings of the next edit, which are in `scene.sketchlift` with the prefix "edit_". Each edit keeps a copy.
OPTIONS = {
    "mode": EnumProperty(name="Edit", description="What the strokes do in Live mode", items=MODES),
    "mirror": BoolProperty(name="Mirror", description="Do the same on the mesh's other side"),
    "axis": EnumProperty(
        name="Axis",
        description="The mesh's own axis to mirror across. For a drawn subject, X is its left and right",
        items=[(axis, axis, f"Mirror across its {axis} axis", number) for number, axis in enumerate("XYZ")],
    ),
    "tubes": BoolProperty(name="Tubes", description="Add each line as a tube, and not as an outline"),
    "thickness": FloatProperty(
        name="Thickness",
        description="Make an added part fatter or thinner in depth",
        default=1,
        min=data.THICKNESSES[0],
        max=data.THICKNESSES[1],
        soft_max=2,
    ),
}


class Edit(bpy.types.PropertyGroup):
    """In a list on the drawing that a mesh was made from, or else on the mesh's object, and in that one's space."""

    serial: IntProperty()
    enabled: BoolProperty(default=True)
    strokes: StringProperty()  # JSON.
    view: FloatVectorProperty(size=16)  # To the strokes' sketch frame, row by row.
    at_rest: BoolProperty()  # It was drawn on the mesh in the standard rest pose.
    # Which of a drawing's meshes it is for.
    layer: StringProperty()
    mesh: IntProperty()
    box: FloatVectorProperty(size=6)


Edit.__annotations__ |= OPTIONS


class Editing(bpy.types.PropertyGroup):
    """On each object."""

    # Of a mesh.
    unedited: PointerProperty(type=bpy.types.Mesh)
    baked: IntProperty()  # The edits up to this serial are in the unedited mesh for good.
    fingerprint: StringProperty()  # As the last edit left it.
    pending: BoolProperty()  # It has been made again, and lacks its edits.
    standing: FloatVectorProperty(size=16)  # From its drawing's space to the upright frame. Zeros if it is not known.
    # Of a Grease Pencil object.
    used: StringProperty()  # The marks of the strokes that have been made into a mesh or an edit.
    is_pad: BoolProperty()  # It is there to draw edits on.
    target: StringProperty()  # The name of the mesh that a pad was last opened for.


CLASSES = (Edit, Editing)


def attach() -> None:
    bpy.types.ID.sketchlift_edits = CollectionProperty(type=Edit)
    bpy.types.Object.sketchlift_editing = PointerProperty(type=Editing)


def detach() -> None:
    del bpy.types.ID.sketchlift_edits, bpy.types.Object.sketchlift_editing
