"""A source as drawings for the server, with where each lies in the world."""

import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import bpy
import numpy as np

from .. import hints
from ..arrays import FRONT, bounds, moved, placed
from ..link import data, errors
from ..scene.links import find, side_of
from ..scene.selections import Selection
from ..scene.slots import Slot
from ..steps import Routine
from . import images
from .edge_on import drawn_edge_on
from .page import View, page_of, remember_view, remembered_view
from .sources import image_of, is_pencil
from .strokes import Ink, annotation_layers, joined, pencil_layers

_LOOSE_IMAGE_SIZE = 2.0

Digest = tuple[int, int]


@dataclass(frozen=True)
class Capture:
    """`to_world` (4, 4) places the drawing's sketch frame, and `base` the source's own space.

    `source` is a session_uid. `layer` is empty unless `layers` are built one by one, lowest first.
    `others` show it from other sides, and `previous` is its last mesh's memory.
    `left_out` counts the strokes of the whole source that were drawn edge-on. `marks` name the strokes.
    `overruled` is the artist's word on what is taken. A capture of one subject has its `slot`, and options by which
    it is `chosen` from the drawing.
    """

    source: int
    name: str
    drawing: data.Drawing
    to_world: np.ndarray
    base: np.ndarray
    layer: str = ""
    selection: Selection | None = None
    left_out: int = 0
    others: dict[str, data.Strokes] = field(default_factory=dict)
    layers: tuple[str, ...] = ()
    previous: bytes | None = None
    marks: np.ndarray | None = None
    overruled: str = ""
    chosen: data.Options | None = None
    slot: Slot | None = None

    def digest(self) -> Digest:
        """The same for the same drawing in the same colours."""
        others = hash(tuple((name, checksum(each)) for name, each in self.others.items()))
        return checksum(self.drawing) ^ zlib.crc32(self.overruled.encode()), others


def checksum(drawing: data.Drawing) -> int:
    if not isinstance(drawing, data.Strokes):
        return zlib.crc32(drawing if isinstance(drawing, bytes) else np.ascontiguousarray(drawing).data)
    found = 0
    for array in (drawing.points, drawing.counts, *(vars(drawing.paint).values() if drawing.paint else ())):
        found = zlib.crc32(array.tobytes(), found)
    for array in (drawing.meanings, drawing.surfaces, drawing.eye):
        found = zlib.crc32(b"-" if array is None else array.tobytes(), found)
    return found


def capture(source: bpy.types.ID, view: View | None, whole: bool = False) -> Routine[list[Capture]]:
    """One capture, or one for each layer if the settings say so and it need not be `whole`. `view` is the current."""
    scene, uid, name = bpy.context.scene, source.session_uid, source.name
    settings, is_object = scene.sketchlift, isinstance(source, bpy.types.Object)
    each_layer = settings.each_layer and not whole
    hints.pin(settings, source)
    bpy.context.view_layer.update()
    base = np.array(source.matrix_world) if is_object else np.eye(4)

    if image := image_of(source):
        loose = placed(FRONT * _LOOSE_IMAGE_SIZE, np.array(scene.cursor.location))
        base = to_world = images.reference_to_world(source) if is_object else loose
        content = yield from images.content(image, as_shown=is_object)
        captures = [Capture(uid, name if is_object else Path(name).stem, content, to_world, base)]
    else:
        if not np.linalg.det(base):
            raise errors.InputError(f"{name} is scaled to nothing along one axis: apply its scale first.")
        layers, selected_only = _layers(source), settings.selected_only and is_pencil(source)
        if is_pencil(source):
            if view and not remembered_view(source):
                remember_view(source, view)
            view = remembered_view(source) or view
        turn = np.array(source.matrix_world.to_quaternion().to_matrix()) if is_object else np.eye(3)
        yield None
        if not all(np.isfinite(ink.points).all() for ink in layers.values()):
            raise errors.InputError(f"{name} has points that are not finite numbers.")
        every = joined(list(layers.values()))
        wanted = every.selected.copy() if selected_only else every.counts > 0
        if not wanted.any():
            raise errors.InputError("No strokes are selected: select some in Edit mode, or turn Selected Strokes off.")
        edge_on = drawn_edge_on(every.taken(wanted), view)
        wanted[np.flatnonzero(wanted)[edge_on]] = False
        yield None
        page = page_of(every.taken(wanted), turn, view)
        inks = layers if each_layer else {"": every}
        captures = []
        for layer, picks in zip(inks, np.split(wanted, np.cumsum([len(ink.counts) for ink in inks.values()]))):
            if picks.any():
                ink = inks[layer].taken(picks)
                selection = _selection(ink, every.marks[~wanted], base) if selected_only else None
                drawing, title = page.flattened(ink), f"{name} {layer}".strip()
                captures.append(
                    Capture(uid, title, *drawing, base, layer, selection, int(edge_on.sum()), marks=ink.marks)
                )
    yield None
    captures[0] = replace(captures[0], overruled=find(uid).sketchlift_hints.overruled)
    if captures[0].layer:
        return [replace(each, layers=tuple(other.layer for other in captures)) for each in captures]
    others = {}
    for side in data.OTHER_SIDES:
        if strokes := _side(find(uid), captures[0].selection, side):
            others[side] = strokes
            yield None
    return [replace(captures[0], others=others)]


def _layers(source: bpy.types.ID) -> dict[str, Ink]:
    if layers := pencil_layers(source) if is_pencil(source) else annotation_layers(source):
        return layers
    raise errors.InputError(f"{source.name} is empty: it has no visible strokes on this frame.")


def _selection(ink: Ink, others: np.ndarray, base: np.ndarray) -> Selection:
    box = bounds(moved(ink.points, np.linalg.inv(base)))
    return Selection(frozenset(ink.marks.tolist()), frozenset(others.tolist()), box)


def _side(source: bpy.types.ID, selection: Selection | None, name: str) -> data.Strokes | None:
    """A view that is still as it was laid out says nothing new, and would only hold back the others."""
    side = side_of(source, selection, name)
    strokes = strokes_of_side(side) if side and side.visible_get() else None
    return strokes if side and strokes and shape_digest(strokes) != side.sketchlift.digest else None


def strokes_of_side(side: bpy.types.Object) -> data.Strokes | None:
    if not (layers := pencil_layers(side)):
        return None
    ink, turn = joined(list(layers.values())), np.array(side.matrix_world.to_quaternion().to_matrix())
    ink = ink.taken(~drawn_edge_on(ink, remembered_view(side)))
    return page_of(ink, turn, View(placed(turn @ FRONT, np.zeros(3)), False)).flattened(ink)[0]


def shape_digest(strokes: data.Strokes) -> str:
    """Coarse enough to outlast moving the sketch."""
    spread = " ".join(f"{each:.4g}" for each in strokes.points.std(0))
    paint = strokes.paint and zlib.crc32(strokes.paint.lines.tobytes() + strokes.paint.fills.tobytes())
    return f"{zlib.crc32(strokes.counts.tobytes())} {spread} {paint}"
