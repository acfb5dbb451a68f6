"""`reconstruct`: drawings to meshes, in this process or through a server."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..files import png
from ..frames import Z_UP
from ..surface.export import FORMATS, Z_UP_FORMATS, cloud_file, mesh_file
from ..surface.preview import picture
from ..wire.data import Drawing, Options, Result, check_choice
from ..wire.errors import InputError
from .batch import Batch, PathLike, Source, Task, as_drawing, as_path, tasks_for
from .paths import POINTS_SUFFIX, PREVIEW_SUFFIX, Destination, drawings_in, partner_of

FRAMES = ("upright", "sketch")


def plan_reconstruct(
    source: Source,
    output: PathLike | None,
    *,
    format: str | None = None,
    frame: str = "upright",
    side: Source | None = None,
    points: bool = False,
    preview: bool = False,
    server: str | None = None,
    weights: PathLike | None = None,
    **options: Any,
) -> Batch:
    check_choice("frame", frame, FRAMES)
    if output is None and (format or points or preview):
        raise InputError("A format, a point cloud file or a preview picture needs an output path.")
    tasks, side = tasks_for(source), as_path(side)
    destination = None if output is None else Destination.of(Path(output), format, FORMATS, tasks[0].in_folder)
    side_folder = drawings_in(side) if isinstance(side, Path) and side.is_dir() else []
    if tasks[0].in_folder and side is not None and not side_folder:
        raise InputError("A folder of drawings needs a folder of side drawings with the same names.")
    lift = _lifter(server, as_path(weights), Options.from_dict(options))

    def work(task: Task, drawing: Drawing) -> tuple[Result, dict[Path, bytes]]:
        beside = partner_of(Path(str(task.source)), side_folder) if side_folder else side
        result = lift(drawing, None if beside is None else as_drawing(beside))
        if frame == "upright":
            result = result.moved(result.to_upright)
        if destination is None:
            return result, {}

        def as_in(format: str) -> Result:
            return result.moved(Z_UP) if frame == "upright" and format in Z_UP_FORMATS else result

        target = destination.path(task.name)
        files = {target: mesh_file(as_in(destination.format), destination.format)}
        if points:
            files[target.with_suffix(POINTS_SUFFIX)] = cloud_file(as_in("ply"))
        if preview:
            files[target.with_suffix(PREVIEW_SUFFIX)] = png(picture(result.mesh))
        return result, files

    return Batch(tasks, work, [side, *side_folder] if isinstance(side, Path) else [])


def _lifter(server: str | None, weights: Path | None, options: Options) -> Callable[[Drawing, Drawing | None], Result]:
    """Imported late, because a call to a server must not wait for torch."""
    if server is None:
        from ..pipeline import lift, load_all

        load_all(weights)
        return partial(lift, options=options, weights=weights)
    if weights:
        raise InputError("A server uses its own weights, so give them to 'sketchlift serve'.")
    from ..wire.address import loopback
    from ..wire.client import lift_remotely

    return partial(lift_remotely, loopback(server), options=options)
