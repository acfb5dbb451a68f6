"""Sketchlift turns a line drawing into a point cloud and a closed mesh."""

from .api import pose, rebuild, reconstruct, redraw, segment, vary
from .commands.batch import FolderError
from .wire.data import Mesh, PointCloud, Result, Strokes
from .wire.errors import InputError, NoServerError, SketchliftError

__all__ = [
    "FolderError",
    "InputError",
    "Mesh",
    "NoServerError",
    "PointCloud",
    "Result",
    "SketchliftError",
    "Strokes",
    "pose",
    "rebuild",
    "reconstruct",
    "redraw",
    "segment",
    "vary",
]
