"""Running one piece of work on a drawing, or on each drawing in a folder."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from ..sketch.decode import check_pixels, eight_bit
from ..wire.data import Drawing, Strokes
from ..wire.errors import InputError, NoServerError, SketchliftError, VersionError
from ..wire.files import read_bytes, write_atomically
from .paths import PathLike, drawings_in, result_names

Source = PathLike | Drawing | Image.Image | Sequence[Any] | dict[str, Any]


class FolderError(SketchliftError):
    """Some drawings in a folder failed. The others were finished, and are in `results`."""

    def __init__(self, errors: dict[Path, SketchliftError], results: dict[Path, Any]) -> None:
        super().__init__("\n".join(map(str, errors.values())))
        self.errors, self.results = errors, results


@dataclass(frozen=True)
class Task:
    """`name` is what its files are called."""

    source: Source
    name: str
    in_folder: bool


def tasks_for(source: Source) -> list[Task]:
    source = as_path(source)
    if not isinstance(source, Path):
        return [Task(source, "drawing", False)]
    paths = drawings_in(source) if source.is_dir() else [source]
    return [Task(path, name, source.is_dir()) for path, name in zip(paths, result_names(paths))]


@dataclass(frozen=True)
class Batch:
    """`work` gives a task's value and the files to write, for `lanes` tasks at a time.

    No input, of the tasks or `also_read`, is overwritten. Tasks that are `finished` are passed over.
    """

    tasks: list[Task]
    work: Callable[[Task, Drawing], tuple[Any, dict[Path, bytes]]]
    lanes: int
    also_read: Sequence[Path] = ()
    finished: Callable[[Task], bool] = lambda task: False

    def outcomes(self) -> Iterator[tuple[Any, Any]]:
        """Each source with its value or its error. Only trouble with the server, which all would share, is raised."""
        sources = [*(task.source for task in self.tasks), *self.also_read]
        inputs = {_identity(source) for source in sources if isinstance(source, Path)} - {None}

        def attempt(task: Task) -> tuple[Any, Any]:
            try:
                return task.source, None if self.finished(task) else self._run(task, inputs)
            except (NoServerError, VersionError):
                raise
            except SketchliftError as error:
                return task.source, error

        if self.lanes == 1:
            yield from map(attempt, self.tasks)
            return
        with ThreadPoolExecutor(self.lanes) as lanes:
            running = deque(lanes.submit(attempt, task) for task in self.tasks[: self.lanes])
            for task in self.tasks[self.lanes :]:
                yield running.popleft().result()
                running.append(lanes.submit(attempt, task))
            yield from (each.result() for each in running)

    def finish(self) -> Any:
        """The one drawing's value, or for a folder a dict of them by path."""
        if not self.tasks[0].in_folder:
            ((_, outcome),) = self.outcomes()
            if isinstance(outcome, SketchliftError):
                raise outcome
            return outcome
        outcomes = dict(self.outcomes())
        errors = {path: outcome for path, outcome in outcomes.items() if isinstance(outcome, SketchliftError)}
        if errors:
            raise FolderError(errors, {path: outcome for path, outcome in outcomes.items() if path not in errors})
        return outcomes

    def _run(self, task: Task, inputs: set[tuple[int, int] | None]) -> Any:
        drawing = as_drawing(task.source)
        try:
            value, files = self.work(task, drawing)
        except (NoServerError, VersionError):
            raise
        except SketchliftError as error:
            raise type(error)(f"{task.source}: {error}") if isinstance(task.source, Path) else error from None
        for path in files:
            if _identity(path) in inputs:
                raise InputError(f"{path} is an input, so choose another place for the output.")
        for path, content in files.items():
            write_atomically(path, content)
        return value


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for a file under any of its names."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino


def as_path(source: Any) -> Any:
    """A Path if it is any kind of path, and otherwise what it was."""
    return Path(source) if isinstance(source, str | os.PathLike) else source


def as_drawing(source: Any) -> Drawing:
    if isinstance(source, Path):
        return read_bytes(source)
    if isinstance(source, Image.Image):
        return np.asarray(eight_bit(ImageOps.exif_transpose(source)))
    if isinstance(source, np.ndarray):
        check_pixels(source)
    if isinstance(source, Drawing):
        return source
    return Strokes.from_lists(source.get("strokes", ()) if isinstance(source, dict) else source)
