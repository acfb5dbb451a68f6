"""Sketchlift turns a line drawing into a point cloud and a closed mesh."""

from .api import edit, pose, rebuild, reconstruct, redraw, segment, vary
from .commands.batch import FolderError
from .wire.data import Mesh, PointCloud, Result, Strokes
from .wire.edited import Edited
from .wire.errors import InputError, NoServerError, SketchliftError

__all__ = [
    "Edited",
    "FolderError",
    "InputError",
    "Mesh",
    "NoServerError",
    "PointCloud",
    "Result",
    "SketchliftError",
    "Strokes",
    "edit",
    "pose",
    "rebuild",
    "reconstruct",
    "redraw",
    "segment",
    "vary",
]
