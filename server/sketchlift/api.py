"""`sketchlift.reconstruct`: drawings to results and files, in this process or through a server."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from .files import read_bytes, write_atomically
from .frames import Z_UP
from .paths import POINTS_SUFFIX, PREVIEW_SUFFIX, SideFolder, drawings_in, mesh_path, result_names
from .sketch.decode import check_pixels, eight_bit
from .surface.export import Z_UP_FORMATS, cloud_file, mesh_file
from .surface.preview import picture
from .wire.data import Drawing, Options, Result, Strokes, check_choice
from .wire.errors import InputError, NoServerError, SketchliftError, VersionError

Source = str | os.PathLike[str] | Drawing | Image.Image | Sequence[Any] | dict[str, Any]
FRAMES = ("upright", "sketch")


class FolderError(SketchliftError):
    """Some drawings in a folder failed. The others were finished, and are in `results`."""

    def __init__(self, errors: dict[Path, SketchliftError], results: dict[Path, Result]) -> None:
        super().__init__("\n".join(map(str, errors.values())))
        self.errors, self.results = errors, results


def reconstruct(source: Source, output: str | os.PathLike[str] | None = None, **settings: Any) -> Any:
    """Turn a drawing into a Result, or each drawing in a folder into a dict of them by path.

    `source` is a path, a file's bytes, a Pillow image, a uint8 array of pixels, or strokes as a list or as
    {"strokes": ...}. With `output`, files are written too. `settings` are the options of `sketchlift reconstruct`:
    format, frame, side, points, preview, server, weights, quality, solver, symmetry, category, view and flip_depth.
    """
    batch = plan(source, output, **settings)
    if not batch.from_folder:
        return batch.run(batch.tasks[0])
    outcomes = dict(batch.outcomes())
    results = {path: outcome for path, outcome in outcomes.items() if isinstance(outcome, Result)}
    errors = {path: outcome for path, outcome in outcomes.items() if isinstance(outcome, SketchliftError)}
    if errors:
        raise FolderError(errors, results)
    return results


@dataclass(frozen=True)
class Task:
    source: Source
    target: Path | None


@dataclass(frozen=True)
class Batch:
    tasks: list[Task]
    from_folder: bool
    lift: Callable[[Drawing, Drawing | None], Result]
    side: Source | SideFolder | None
    frame: str
    points: bool
    preview: bool

    def outcomes(self) -> Iterator[tuple[Any, Result | SketchliftError]]:
        """Each source with its result or its error. Only trouble with the server, which all would share, is raised."""
        for task in self.tasks:
            try:
                yield task.source, self.run(task)
            except (NoServerError, VersionError):
                raise
            except SketchliftError as error:
                yield task.source, error

    def run(self, task: Task) -> Result:
        side = self.side.partner_of(Path(str(task.source))) if isinstance(self.side, SideFolder) else self.side
        drawings = _as_drawing(task.source), None if side is None else _as_drawing(side)
        try:
            result = self.lift(*drawings)
        except InputError as error:
            raise InputError(f"{task.source}: {error}") if isinstance(task.source, Path) else error from None
        if self.frame == "upright":
            result = result.moved(result.to_upright)
        if task.target:
            files = self._files(result, task.target)
            for path in files:
                if any(isinstance(given, Path) and path.exists() and path.samefile(given) for given in (task.source, side)):
                    raise InputError(f"{path} is an input, so choose another name for the output.")
            for path, content in files.items():
                write_atomically(path, content)
        return result

    def _files(self, result: Result, target: Path) -> dict[Path, bytes]:
        def as_in(format: str) -> Result:
            return result.moved(Z_UP) if self.frame == "upright" and format in Z_UP_FORMATS else result

        format = target.suffix[1:].lower()
        files = {target: mesh_file(as_in(format).mesh, format)}
        if self.points:
            files[target.with_suffix(POINTS_SUFFIX)] = cloud_file(as_in("ply").cloud)
        if self.preview:
            picture(result.mesh).save(png := io.BytesIO(), "PNG")
            files[target.with_suffix(PREVIEW_SUFFIX)] = png.getvalue()
        return files


def plan(
    source: Source,
    output: str | os.PathLike[str] | None,
    *,
    format: str | None = None,
    frame: str = "upright",
    side: Source | None = None,
    points: bool = False,
    preview: bool = False,
    server: str | None = None,
    weights: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Batch:
    """Check the settings and list the work, before any of it starts."""
    check_choice("frame", frame, FRAMES)
    if output is None and (format or points or preview):
        raise InputError("A format, a point cloud file or a preview picture needs an output path.")
    source, side = _as_path(source), _as_path(side)
    from_folder = isinstance(source, Path) and source.is_dir()
    sources: list[Any] = drawings_in(Path(str(source))) if from_folder else [source]
    names = result_names(sources) if isinstance(source, Path) else ["drawing"]
    targets = [None if output is None else mesh_path(Path(output), name, format, from_folder) for name in names]
    sides = SideFolder(side, drawings_in(side)) if isinstance(side, Path) and side.is_dir() else side
    if from_folder and not isinstance(sides, SideFolder | None):
        raise InputError("A folder of drawings needs a folder of side drawings with the same names.")
    lift = _lifter(server, Path(weights) if weights else None, Options.from_dict(options))
    return Batch(list(map(Task, sources, targets)), from_folder, lift, sides, frame, points, preview)


def _lifter(server: str | None, weights: Path | None, options: Options) -> Callable[[Drawing, Drawing | None], Result]:
    """Imported late, because a call to a server must not wait for torch."""
    if server is None:
        from .pipeline import lift

        return partial(lift, options=options, weights=weights)
    if weights:
        raise InputError("A server uses its own weights, so give them to 'sketchlift serve'.")
    from .wire.address import loopback
    from .wire.client import lift_remotely

    return partial(lift_remotely, loopback(server), options=options)


def _as_path(source: Any) -> Any:
    return Path(source) if isinstance(source, str | os.PathLike) else source


def _as_drawing(source: Any) -> Drawing:
    if isinstance(source, Path):
        return read_bytes(source)
    if isinstance(source, Image.Image):
        return np.asarray(eight_bit(ImageOps.exif_transpose(source)))
    if isinstance(source, np.ndarray):
        check_pixels(source)
    if isinstance(source, Drawing):
        return source
    return Strokes.from_lists(source.get("strokes", ()) if isinstance(source, dict) else source)
