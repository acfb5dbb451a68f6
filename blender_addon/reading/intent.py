"""What the artist has said of strokes and layers. It is kept in attributes, so it follows them wherever they go."""

import bpy
import numpy as np

from ..arrays import read_or, write
from ..link import vocabulary

MEANING = "sketchlift_meaning"  # Of strokes: a position in MEANINGS.
_SURFACE = "sketchlift_surface"  # Of layers: a position in the choices of surface.
HOLE = vocabulary.MEANINGS.index("hole")


def surface_of(pencil: bpy.types.ID, layer: str) -> int:
    """0, which is Auto, leaves it to the subject."""
    index, stored = pencil.layers.find(layer), pencil.attributes.get(_SURFACE)
    number = int(stored.data[index].value) if stored and index >= 0 else 0
    return number if 0 <= number < len(vocabulary.CHOICES["surface"]) else 0


def set_surface(pencil: bpy.types.ID, layer: str, number: int) -> None:
    stored = pencil.attributes.get(_SURFACE) or pencil.attributes.new(_SURFACE, "INT", "LAYER")
    stored.data[pencil.layers.find(layer)].value = number
    pencil.update_tag()


def set_meaning(drawing: bpy.types.GreasePencilDrawing, strokes: np.ndarray, meaning: int) -> None:
    """For those that an (S,) bool array picks."""
    meanings = np.where(strokes, meaning, read_or(drawing, MEANING, np.zeros(len(strokes), np.int32)))
    write(drawing, MEANING, "INT", meanings, "CURVE")
    drawing.id_data.update_tag()


def inner_rims(positions: np.ndarray, starts: np.ndarray, counts: np.ndarray, fill_ids: np.ndarray) -> np.ndarray:
    """(S,) bool: of strokes that share one fill, the holes, which lie within an odd number of the others."""
    inner = np.zeros(len(starts), bool)
    names, sizes = np.unique(fill_ids[fill_ids != 0], return_counts=True)
    for name in names[sizes > 1]:
        members = np.flatnonzero(fill_ids == name)
        loops = [positions[starts[k] : starts[k] + counts[k]] for k in members]
        plane = np.argsort(np.ptp(np.concatenate(loops), axis=0))[1:]
        probes = positions[starts[members]][:, plane] @ [1, 1j]
        for number, loop in enumerate(loops):
            spokes = loop[:, plane] @ [1, 1j] - probes[:, None]
            wound = np.abs(np.angle(np.roll(spokes, -1, 1) * spokes.conj()).sum(1)) > np.pi
            inner[members] ^= wound & (np.arange(len(members)) != number)
    return inner
