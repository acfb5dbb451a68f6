"""The preferences, and what is saved in a .blend file. A choice is stored as its number, which never changes."""

from collections.abc import Callable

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

from . import edit_settings, hints
from .link import address, data, vocabulary
from .reading import intent
from .reading.sources import is_pencil, source_if_any

_TIPS = {
    ("quality", "preview"): "Coarse, and about twice as quick",
    ("quality", "standard"): "Fine enough for most work",
    ("quality", "high"): "Keeps thinner parts and narrower gaps",
    ("surface", "auto"): "Exact forms if they account for the drawing, and otherwise a soft surface",
    ("surface", "soft"): "A dense, rounded surface of triangles",
    ("surface", "exact"): "Flat faces, lathes, extrusions and sweeps, with sharp edges",
    ("surface", "lathe"): "Exact, with a body that is turned about an upright axis",
    ("surface", "extrude"): "Exact, with a body that is one outline pushed back",
    ("symmetry", "auto"): "Add hidden parts from their mirror images, if the subject seems symmetric",
    ("symmetry", "on"): "Make the two halves equal",
    ("symmetry", "off"): "Never mirror",
    ("device", "auto"): "The graphics card if it works, and otherwise the processor",
    ("device", "cpu"): "The processor, which leaves the graphics card's memory to Blender",
    ("device", "cuda"): "An NVIDIA graphics card",
    ("device", "mps"): "The graphics of an Apple silicon Mac",
    ("subjects", "auto"): "An object for each thing on the page, without notes, ground lines and other clutter",
    ("subjects", "one"): "One object for all that is taken",
    ("subjects", "all"): "One object for every mark, clutter included",
    ("category", "auto"): "Let Sketchlift decide",
    ("view", "auto"): "Let Sketchlift decide",
}


def _label(word: str) -> str:
    return word.upper() if word in ("cpu", "cuda", "mps") else word.capitalize()


_TURNAROUNDS = ("front, side", "front, back", "front, side, back", "front, left, back", "front, side, back, left")
SIDES = [(name, name.title(), f"As it looks from the {name}", n) for n, name in enumerate(data.OTHER_SIDES)]


def _choice(option: str, label: str, description: str, tip: str = "", **more: object) -> object:
    words, default = enumerate(vocabulary.CHOICES[option]), getattr(data.Options, option)
    items = [(word, _label(word), _TIPS.get((option, word), tip.format(word)), number) for number, word in words]
    return EnumProperty(name=label, description=description, items=items, default=default, **more)


def _hints(access: Callable[[str], dict[str, object]]) -> dict[str, object]:
    """The properties of hints.py, each with the further arguments that `access` gives for its name."""

    def share(name: str, label: str, description: str, most: float) -> object:
        limits = {"default": hints.DEFAULTS[name], "min": 0, "max": most}
        return FloatProperty(name=label, description=description, subtype="FACTOR", **limits, **access(name))

    return {
        "category": _choice(
            "category",
            "Subject",
            "Say what it is a drawing of, if it is misread",
            "Read it as: {}",
            **access("category"),
        ),
        "view": _choice(
            "view",
            "Seen From",
            "Say where the subject is seen from, if it is misread",
            "Read it as a {} view",
            **access("view"),
        ),
        "surface": _choice("surface", "Surface", "Whether it is soft or made of exact forms", "", **access("surface")),
        "subjects": _choice("subjects", "Objects", "How the page is divided", "", **access("subjects")),
        "turnaround": StringProperty(
            name="Turnaround",
            description="If the page has several views of one thing, their names from left to right",
            search=lambda self, context, text: _TURNAROUNDS,
            **access("turnaround"),
        ),
        "flip_depth": BoolProperty(
            name="Flip Depth",
            description="Swap near and far, for a drawing that reads both ways",
            **access("flip_depth"),
        ),
        "thickness": FloatProperty(
            name="Thickness",
            description="Make every part fatter or thinner in depth. A side or top sketch takes its place",
            default=hints.DEFAULTS["thickness"],
            min=data.THICKNESSES[0],
            max=data.THICKNESSES[1],
            soft_max=2,
            **access("thickness"),
        ),
        "sensitivity": share(
            "sensitivity",
            "Sensitivity",
            "Raise it to find faint lines in an image, and lower it to lose smudges",
            1,
        ),
    } | {
        f"crop_{side}": share(f"crop_{side}", side.title(), f"The share of the image to leave out at its {side}", 0.95)
        for side in ("left", "top", "right", "bottom")
    }


def _of_current_drawing(name: str) -> dict[str, object]:
    return {"get": lambda self: hints.get(self, name), "set": lambda self, value: hints.put(self, name, value)}


def _layer_surface(settings: bpy.types.PropertyGroup) -> int:
    sketch = source_if_any(bpy.context)
    layer = sketch.data.layers.active if sketch and is_pencil(sketch) else None
    return intent.surface_of(layer.id_data, layer.name) if layer else 0


def _set_layer_surface(settings: bpy.types.PropertyGroup, number: int) -> None:
    sketch = source_if_any(bpy.context)
    if sketch and is_pencil(sketch) and sketch.data.is_editable and (layer := sketch.data.layers.active):
        intent.set_surface(sketch.data, layer.name, number)


def _restart_server(preferences: "Preferences", context: bpy.types.Context) -> None:
    from .work import server

    server.stop()


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    address: StringProperty(
        name="Server Address",
        description="A server that already runs at this address is used, and otherwise one is started",
        default=address.DEFAULT_ADDRESS,
    )
    program: StringProperty(
        name="Server Program",
        description="The sketchlift program, or the Python that it is installed in. Leave it empty to use Set Up",
        subtype="FILE_PATH",
    )
    key: StringProperty(
        name="Key File",
        description="This computer's key from 'sketchlift keys', for a server on another machine",
        subtype="FILE_PATH",
    )
    device: _choice("device", "Device", "Where the server computes", update=_restart_server)

    def draw(self, context: bpy.types.Context) -> None:
        from .ui import set_up

        if not (self.program or self.key):
            set_up.draw(self.layout, context)
        self.layout.prop(self, "device")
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
            ("ANNOTATION", "Annotations", "The scene's visible annotations", 2),
        ],
    )
    image: PointerProperty(name="Image", description="The drawing to turn into a mesh", type=bpy.types.Image)
    selected_only: BoolProperty(name="Selected Strokes", description="Use only the strokes selected in Edit mode")
    each_layer: BoolProperty(name="A Mesh per Layer", description="Build each visible layer by itself, on its strokes")
    layer_surface: _choice(
        "surface",
        "Layer's Surface",
        "The surface of what is drawn on the active layer. Auto leaves it to the drawing's own Surface",
        get=_layer_surface,
        set=_set_layer_surface,
    )
    hold: BoolProperty(
        name="Hold Unchanged Parts",
        description="When a part is redrawn, keep the others as they are. Turn it off to read the whole drawing anew",
        default=True,
    )
    variations: IntProperty(name="Count", description="How many variations to offer", default=4, min=1, max=12)
    boldness: FloatProperty(
        name="Boldness", description="How far variations stray from the drawing", default=1, min=0.1, max=2.5
    )

    quality: _choice("quality", "Quality", "How fine the mesh is")
    symmetry: _choice("symmetry", "Symmetry", "Use the subject's mirror plane")
    placement: EnumProperty(
        name="Place",
        description="Where the mesh goes",
        items=[
            ("STROKES", "On the Drawing", "In line with the strokes, with its origin at its middle", 0),
            ("UPRIGHT", "Upright at Cursor", "Standing at the 3D cursor, facing front, with its origin at its feet", 1),
        ],
    )
    size: FloatProperty(
        name="Size",
        description="The longest side of an upright mesh, or 0 to keep the drawing's scale",
        min=0,
        max=1_000_000,
        unit="LENGTH",
    )
    limit_faces: BoolProperty(name="Limit Faces", description="Keep to a number of faces")
    faces: IntProperty(
        name="Faces",
        description="The most triangles to make, or about how many quads",
        default=5000,
        min=data.FEWEST_FACES,
        max=1_000_000,
    )
    quads: BoolProperty(name="Quads", description="Remesh with QuadriFlow. It takes some seconds, and Live skips it")
    uvs: BoolProperty(name="UVs", description="Unwrap even a mesh that has no texture")
    smooth: BoolProperty(name="Shade Smooth", description="Shade the faces smoothly, and not flat", default=True)
    colours: BoolProperty(
        name="Colors", description="Paint the drawing into a texture and a color attribute", default=True
    )
    texture: IntProperty(
        name="Texture",
        description="The texture's side, or 0 for only the color attribute",
        default=data.USUAL_TEXTURE,
        min=0,
        max=data.TEXTURE_SIZES[1],
        subtype="PIXEL",
    )

    def options(self) -> data.Options:
        return data.Options(
            **{
                name: getattr(self, name)
                for name in ("quality", "symmetry", "subjects", "sensitivity", *hints.OF_DEPTH)
            },
            remember=self.hold,
            faces=self.faces if self.limit_faces else None,
            crop=(self.crop_left, self.crop_top, self.crop_right, self.crop_bottom),
        )


SceneSettings.__annotations__ |= _hints(_of_current_drawing)
SceneSettings.__annotations__ |= {f"edit_{name}": each for name, each in edit_settings.OPTIONS.items()}


class Hints(bpy.types.PropertyGroup):
    """On each drawing, which is an object, an image or annotations."""


# `overruled` is JSON: for each piece that the artist has taken or left out, which of the two, and its corners.
Hints.__annotations__ = _hints(lambda name: {}) | {"overruled": StringProperty()}


class Original(bpy.types.PropertyGroup):
    """An entry in a scene's list of the objects that Sketchlift made, as against copies of them."""

    thing: PointerProperty(type=bpy.types.Object)


class Link(bpy.types.PropertyGroup):
    """On each object: what it was made from, or for a sketch, the view that it was drawn in."""

    role: EnumProperty(
        items=[(word, word, "", n) for n, word in enumerate(("NONE", "MESH", "POINTS", "SIDE", "VARIATION"))]
    )
    source: PointerProperty(type=bpy.types.ID)
    format: IntProperty()
    layer: StringProperty()  # Empty for a mesh of all layers.
    strokes: StringProperty()  # With `box`, the selection that it was made from. Empty for all strokes.
    box: FloatVectorProperty(size=6)
    slot: IntProperty()  # With `corners` and `digest`, which of its drawing's subjects it is, as in scene/slots.py.
    corners: FloatVectorProperty(size=12)
    digest: StringProperty()
    shows: EnumProperty(items=SIDES)  # Of a side sketch, whose `digest` is of its strokes as they were laid out.
    memory: StringProperty()  # With the frame that it is in, as in scene/memories.py.
    memory_frame: FloatVectorProperty(size=16)
    reshaped: BoolProperty()  # Rebuilt from points that the artist had edited.
    home: FloatVectorProperty()  # Where a variation was put.
    serial: IntProperty()  # Of a source's meshes, the highest is the one that is made again.
    upright: BoolProperty()
    anchor: FloatVectorProperty(size=16)  # From the source's own space to the mesh's, row by row.
    viewer: FloatVectorProperty(size=16)  # From the viewer's space to the sketch's. Zeros if it is not known.
    perspective: BoolProperty()
    category: StringProperty()  # What a mesh was read as.
    to_upright: FloatVectorProperty(size=16)  # From its own space to the upright frame. Zeros if it is not known.
    bound: BoolProperty()  # Its present surface has been given weights.
    at_rest: BoolProperty()  # An armature has the standard rest pose, and so must each new mesh.


CLASSES = (Preferences, SceneSettings, Hints, Original, Link)
_FINGERPRINTED = (bpy.types.Mesh, bpy.types.Material, bpy.types.Image, bpy.types.Armature)


def attach() -> None:
    bpy.types.Scene.sketchlift = PointerProperty(type=SceneSettings)
    bpy.types.Scene.sketchlift_originals = CollectionProperty(type=Original)
    bpy.types.ID.sketchlift_hints = PointerProperty(type=Hints)
    bpy.types.Object.sketchlift = PointerProperty(type=Link)
    for kind in _FINGERPRINTED:
        kind.sketchlift_fingerprint = StringProperty()
    bpy.types.WindowManager.sketchlift_live = BoolProperty(
        name="Live", description="Update the mesh after every stroke, and whenever a setting changes"
    )


def detach() -> None:
    del bpy.types.Scene.sketchlift, bpy.types.Scene.sketchlift_originals
    del bpy.types.ID.sketchlift_hints, bpy.types.Object.sketchlift
    del bpy.types.WindowManager.sketchlift_live
    for kind in _FINGERPRINTED:
        del kind.sketchlift_fingerprint


def preferences() -> Preferences:
    return bpy.context.preferences.addons[__package__].preferences
