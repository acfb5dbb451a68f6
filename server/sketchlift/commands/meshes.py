"""`reconstruct`: drawings to meshes."""

from pathlib import Path
from typing import Any

from ..asset.export import FORMATS, Z_UP_FORMATS, cloud_file, mesh_file, png
from ..asset.preview import picture
from ..geometry.frames import Z_UP
from ..wire.data import Drawing, Options, Request, Result, check_choice
from ..wire.errors import InputError
from .batch import Batch, Source, Task, as_drawing, as_path, tasks_for
from .paths import POINTS_SUFFIX, PREVIEW_SUFFIX, Destination, PathLike, by_stem, drawings_in, partner_of
from .places import place_for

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
    skip_finished: bool = False,
    **settings: Any,
) -> Batch:
    check_choice("frame", frame, FRAMES)
    if output is None and (format or points or preview):
        raise InputError("A format, a point cloud file or a preview picture needs an output path.")
    tasks, side = tasks_for(source), as_path(side)
    destination = None if output is None else Destination.of(Path(output), format, FORMATS, tasks[0].in_folder)
    side_folder = drawings_in(side) if isinstance(side, Path) and side.is_dir() else []
    if tasks[0].in_folder and side is not None and not side_folder:
        raise InputError("A folder of drawings needs a folder of side drawings with the same names.")
    place, options = place_for(settings), Options.from_dict(settings)

    sides = by_stem(side_folder)

    def side_of(task: Task) -> Any:
        return partner_of(Path(str(task.source)), side_folder[0].parent, sides) if sides else side

    def targets(task: Task) -> list[Path]:
        """The mesh, then the cloud and the picture if they are wanted."""
        assert destination
        mesh = destination.path(task.name)
        return [mesh, *[mesh.with_suffix(POINTS_SUFFIX)] * points, *[mesh.with_suffix(PREVIEW_SUFFIX)] * preview]

    def finished(task: Task) -> bool:
        if not skip_finished or not destination:
            return False
        inputs: list[Any] = [each for each in (task.source, side_of(task)) if each is not None]
        if not all(isinstance(each, Path) for each in inputs):
            return False
        try:
            return min(path.stat().st_mtime for path in targets(task)) >= max(path.stat().st_mtime for path in inputs)
        except OSError:
            return False

    def work(task: Task, drawing: Drawing) -> tuple[Result, dict[Path, bytes]]:
        beside = None if side is None else as_drawing(side_of(task))
        result = place.ask(Request("reconstruct", drawing, beside, options))
        if frame == "upright":
            result = result.moved(result.to_upright)
        if destination is None:
            return result, {}

        def as_in(format: str) -> Result:
            return result.moved(Z_UP) if frame == "upright" and format in Z_UP_FORMATS else result

        contents = [mesh_file(as_in(destination.format), destination.format)]
        if points:
            contents.append(cloud_file(as_in("ply")))
        if preview:
            contents.append(png(picture(result.mesh)))
        return result, dict(zip(targets(task), contents))

    return Batch(tasks, work, place.lanes, [side, *side_folder] if isinstance(side, Path) else [], finished)
