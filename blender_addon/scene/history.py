"""The edits that a mesh has had. They are kept on its drawing, so that they outlast the mesh."""

import json
import zlib
from dataclasses import dataclass

import bpy
import numpy as np

from ..arrays import bounds, read
from ..edit_settings import OPTIONS
from ..link import data, edit, strokes
from .armatures import armature_of
from .links import originals

_SAME_MESH = 0.3  # Two meshes of a drawing are of one thing if their boxes share this much.
_NO_WORK = (".select_", ".uv_select_", ".vs.", ".es.", ".hide_")


@dataclass(frozen=True)
class Step:
    """An edit apart from Blender. `view` (4, 4) starts in the mesh's own space, and `options` are those of OPTIONS."""

    name: str
    strokes: str
    view: np.ndarray
    options: dict[str, object]
    mirror: np.ndarray | None

    def request(self, mesh: data.Mesh) -> data.Request:
        mode, tubes, thickness = (self.options[name] for name in ("mode", "tubes", "thickness"))
        options = data.Options(thickness=float(np.clip(thickness, *data.THICKNESSES)))  # type: ignore[call-overload]
        what = edit.Edit(str(mode), self.view, self.mirror, bool(tubes))
        return data.Request("edit", _strokes_in(self.strokes), options=options, onto=mesh, edit=what)


def holder_of(thing: bpy.types.Object) -> bpy.types.ID:
    """The drawing, if making it again would make this mesh again; and otherwise the mesh's own object."""
    link = thing.sketchlift
    drawn = link.source and not (isinstance(link.source, bpy.types.Object) and link.source.type == "MESH")
    made = drawn and link.role == "MESH" and link.source.is_editable and thing in originals()
    return link.source if made and _placing(thing).any() else thing


def edits_of(thing: bpy.types.Object) -> list[bpy.types.PropertyGroup]:
    """In their order, with those that are switched off."""
    holder = holder_of(thing)
    if holder == thing or not len(holder.sketchlift_edits):
        return holder.sketchlift_edits[:]
    link, box = thing.sketchlift, _box(thing)
    edits = [each for each in holder.sketchlift_edits if each.layer == link.layer]
    return [
        each for each in edits if each.mesh == link.serial or _shared(box, np.reshape(each.box, (2, 3))) > _SAME_MESH
    ]


def new_step(thing: bpy.types.Object, mode: str, drawing: data.Strokes, view: np.ndarray) -> Step:
    """With the scene's settings, and a name that is free for a vertex group."""
    options = {name: getattr(bpy.context.scene.sketchlift, f"edit_{name}") for name in OPTIONS} | {"mode": mode}
    taken = {*thing.vertex_groups.keys(), *holder_of(thing).sketchlift_edits.keys()}
    word = "Part" if mode == "add" else mode.title()
    name = next(name for number in range(1, len(taken) + 2) if (name := f"{word} {number}") not in taken)
    return Step(name, _as_text(drawing), view, options, _mirror(thing, options))


def step_of(thing: bpy.types.Object, stored: bpy.types.PropertyGroup) -> Step:
    options = {name: getattr(stored, name) for name in OPTIONS}
    view = np.reshape(stored.view, (4, 4)) @ np.linalg.pinv(_to_own(thing))
    return Step(stored.name, stored.strokes, view, options, _mirror(thing, options))


def store(thing: bpy.types.Object, step: Step) -> None:
    edits = holder_of(thing).sketchlift_edits
    serial = 1 + max([thing.sketchlift_editing.baked, *(each.serial for each in edits)])
    stored = edits.add()
    stored.name, stored.serial, stored.strokes = step.name, serial, step.strokes
    stored.view, stored.box = (step.view @ _to_own(thing)).ravel(), _box(thing).ravel()
    stored.layer, stored.mesh = thing.sketchlift.layer, thing.sketchlift.serial
    stored.at_rest = bool((armature := armature_of(thing)) and armature.sketchlift.at_rest)
    for name, value in step.options.items():
        setattr(stored, name, value)


def set_unedited(thing: bpy.types.Object) -> None:
    """From now on, edits are switched on and off on the mesh as it is. Those that it holds already stay in it."""
    state, old = thing.sketchlift_editing, thing.sketchlift_editing.unedited
    state.unedited = copy = thing.data.copy()
    copy.name, copy.use_fake_user = f".{thing.data.name} Unedited", False
    for slot in range(len(copy.materials)):  # It must not count as another user of them.
        copy.materials[slot] = None
    if old and not old.users:
        bpy.data.meshes.remove(old)
    if holder_of(thing) == thing:
        thing.sketchlift_edits.clear()
    state.baked = max((each.serial for each in edits_of(thing)), default=0)


def shape_of(thing: bpy.types.Object) -> str:
    """A checksum of all that the mesh holds but its weights."""
    mesh, found = thing.data, zlib.crc32(repr((thing.vertex_groups.keys(), holder_of(thing) == thing)).encode())
    for name in sorted(mesh.attributes.keys()):
        # Blender adds and drops some empty attributes by itself.
        if not name.startswith(_NO_WORK) and (values := read(mesh, name)) is not None and values.any():
            found = zlib.crc32(values.data, zlib.crc32(name.encode(), found))
    for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        key.data.foreach_get("co", values := np.empty(3 * len(key.data), np.float32))
        found = zlib.crc32(values.data, found)
    return str(found)


def _placing(thing: bpy.types.Object) -> np.ndarray:
    link, standing = thing.sketchlift, np.reshape(thing.sketchlift_editing.standing, (4, 4))
    return (
        np.linalg.pinv(np.reshape(link.to_upright, (4, 4))) @ standing
        if link.upright
        else np.reshape(link.anchor, (4, 4))
    )


def _to_own(thing: bpy.types.Object) -> np.ndarray:
    """(4, 4) from the holder's space to the mesh's."""
    return np.eye(4) if holder_of(thing) == thing else _placing(thing)


def _box(thing: bpy.types.Object) -> np.ndarray:
    """In the holder's space."""
    points = read(thing.data, "position")
    if points is None or not len(points):
        return np.zeros((2, 3))
    return bounds(data.transformed(points[:: len(points) // 2000 + 1].astype(float), np.linalg.pinv(_to_own(thing))))


def _shared(a: np.ndarray, b: np.ndarray) -> float:
    common = (np.minimum(a[1], b[1]) - np.maximum(a[0], b[0])).clip(0).prod()
    return common / max(np.ptp(a, axis=0).prod(), np.ptp(b, axis=0).prod(), 1e-30)


def _mirror(thing: bpy.types.Object, options: dict[str, object]) -> np.ndarray | None:
    middle = np.array(thing.sketchlift.to_upright[:4])
    if not options["mirror"]:
        return None
    return middle if options["axis"] == "X" and middle.any() else np.eye(3)["XYZ".index(str(options["axis"]))]


def _as_text(drawing: data.Strokes) -> str:
    paint = drawing.paint or strokes.Paint.plain(drawing.counts)
    pen = {"radius": float(np.median(paint.radii)), "line": np.median(paint.lines, 0).tolist()}
    return json.dumps({"strokes": drawing.to_lists(), "fills": paint.fills[:, 0].tolist(), **pen})


def _strokes_in(text: str) -> data.Strokes:
    stored = json.loads(text)
    points, counts = np.concatenate(stored["strokes"]), np.array([len(each) for each in stored["strokes"]])
    plain, fills = strokes.Paint.plain(counts), np.array(stored["fills"])[:, None].repeat(2, 1)
    pen = np.full(len(points), stored["radius"]), np.tile(stored["line"], (len(points), 1))
    return data.Strokes(points, counts, strokes.Paint(*pen, fills, plain.ramps, plain.gradients, plain.blends))
