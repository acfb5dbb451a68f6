"""Sketchlift turns a line drawing into a point cloud and a closed mesh."""

from .api import FolderError, reconstruct
from .wire.data import Mesh, PointCloud, Result
from .wire.errors import InputError, NoServerError, SketchliftError

__all__ = ["FolderError", "InputError", "Mesh", "NoServerError", "PointCloud", "Result", "SketchliftError", "reconstruct"]
