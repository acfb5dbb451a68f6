"""Which of a sketch's strokes a result was made from, so that each prop in one sketch keeps its own."""

from dataclasses import dataclass

import bpy
import numpy as np


@dataclass(frozen=True)
class Selection:
    """The marks of the strokes that are `chosen` and of the `others`, and their (2, 3) `box` in the sketch's space."""

    chosen: frozenset[int]
    others: frozenset[int]
    box: np.ndarray


def store(link: bpy.types.PropertyGroup, selection: Selection | None) -> None:
    link.strokes = np.array(sorted(selection.chosen), "<u4").tobytes().hex() if selection else ""
    link.box = selection.box.ravel() if selection else np.zeros(6)


def stored(link: bpy.types.PropertyGroup) -> Selection | None:
    marks = frozenset(np.frombuffer(bytes.fromhex(link.strokes), "<u4").tolist())
    return Selection(marks, frozenset(), np.reshape(link.box, (2, 3))) if marks else None


def likeness(link: bpy.types.PropertyGroup, selection: Selection | None) -> float:
    """Up to 1 if a result is of the same thing as the selection, and 0 if it is not. None is the whole drawing.

    It is the same thing if most of its strokes that remain are chosen; or, if all have changed, if it lies there.
    """
    old = stored(link)
    if not (old and selection):
        return float(not (old or selection))
    shared, left = len(old.chosen & selection.chosen), len(old.chosen & selection.others)
    if shared or left:
        return shared / (len(selection.chosen) + left) if shared > left else 0
    # A box is widened a little, since a flat one has no volume.
    margin = 0.05 * np.ptp(old.box, axis=0).max() + 1e-9
    common = np.minimum(old.box[1], selection.box[1]) - np.maximum(old.box[0], selection.box[0]) + margin
    share = common.clip(0).prod() / max((np.ptp(each.box, axis=0) + margin).prod() for each in (old, selection))
    return share / (len(selection.chosen) + 1) if share > 0.25 else 0
