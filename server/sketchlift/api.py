"""The Python interface. Networks are loaded on first use, once in a process.

A `source` is a path, a file's bytes, a Pillow image, a uint8 array of pixels, or strokes as a list or as
{"strokes": ...}. A folder gives a dict by path. With `output`, files are written too. `settings` are the options of
the command of the same name, with underscores.
"""

from collections.abc import Sequence
from typing import Any

from .commands.batch import Source
from .commands.drawings import plan_redraw, plan_segment, plan_vary
from .commands.editing import plan_edit
from .commands.meshes import plan_reconstruct
from .commands.paths import PathLike
from .commands.places import place_for
from .commands.posing import pose_strokes, posed
from .wire.data import Mesh, Options, PointCloud, Rebuilt, Request, Result


def reconstruct(source: Source, output: PathLike | None = None, **settings: Any) -> Any:
    """A Result: the mesh, the point cloud and their parts."""
    return plan_reconstruct(source, output, **settings).finish()


def segment(source: Source, output: PathLike | None = None, **settings: Any) -> Any:
    """A Segmentation: the part of each point, the template and the knots."""
    return plan_segment(source, output, **settings).finish()


def vary(source: Source, output: PathLike | None = None, **settings: Any) -> Any:
    """A list of `count` Strokes: the drawing in other poses and proportions."""
    return plan_vary(source, output, **settings).finish()


def redraw(source: Source, output: PathLike | None = None, **settings: Any) -> Any:
    """Strokes for "side", "top" and "back": the drawing's subject as it looks from there."""
    return plan_redraw(source, output, **settings).finish()


def edit(mesh: PathLike | Mesh | Result, source: Source, output: PathLike | None = None, **settings: Any) -> Any:
    """The mesh with a part added, a piece cut away or its outline redrawn: an Edited, or for a Result a Result."""
    return plan_edit(mesh, source, output, **settings).finish()


def rebuild(cloud: PointCloud, **settings: Any) -> Rebuilt:
    """The closed mesh through a cloud that may have been edited, in the cloud's own frame."""
    place = place_for(settings)
    return place.ask(Request("rebuild", cloud, options=Options.from_dict(settings)))


def pose(result: Result, strokes: Source, view: Sequence[float] = (0, 0), **settings: Any) -> Result:
    """A rigged result with a limb bent onto each stroke. They are drawn from a `view`: an azimuth and an elevation."""
    ask = place_for(settings).ask
    Options.from_dict(settings)
    return posed(result, pose_strokes(strokes, view), view, ask)
