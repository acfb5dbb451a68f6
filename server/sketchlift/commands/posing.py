"""Posing a rigged result by strokes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..geometry.frames import camera
from ..sketch.decode import decode
from ..wire.data import Request, Result, Strokes, check_number
from ..wire.errors import InputError
from .batch import Source, as_drawing, as_path


def pose_strokes(source: Source, view: Sequence[float]) -> Strokes:
    if not isinstance(view, tuple | list) or len(view) != 2:
        raise InputError("The view of a pose is an azimuth and an elevation, in degrees.")
    for angle in view:
        check_number("angle of a pose's view", angle, float, -360, 360)
    drawing = as_drawing(as_path(source))
    strokes = decode(drawing) if isinstance(drawing, bytes) else drawing
    if not isinstance(strokes, Strokes):
        raise InputError("A pose is drawn as strokes, each along a limb, and cannot be an image.")
    return strokes


def posed(result: Result, strokes: Strokes, view: Sequence[float], ask: Callable[[Request], Any]) -> Result:
    """The strokes are in the result's own x and y, as those are seen from the `view`."""
    if not result.rig:
        raise InputError("Only a rigged result can be posed, so make it with the option rig.")
    turn = camera(*view)
    seen = (result.rig.pose or result.rig.skeleton).moved(lambda points: points @ turn.T)
    pose = ask(Request("pose", strokes, skeleton=seen)).moved(lambda points: points @ turn)
    return replace(result, rig=replace(result.rig, pose=pose))
