"""Running one piece of work on a drawing, or on each drawing in a folder."""

import os
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from ..sketch.decode import check_pixels, eight_bit, is_strokes, page_count, strokes_in
from ..wire.data import Drawing, Options, Strokes
from ..wire.errors import InputError, NoServerError, SketchliftError, VersionError, is_lack_of_memory
from ..wire.files import read_bytes
from .paths import PathLike, drawings_in, is_folder, passed_over, result_names
from .protection import Writer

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

    def about(self, message: str) -> str:
        return f"{self.source}: {message}" if isinstance(self.source, Path) else message


def tasks_for(source: Source) -> list[Task]:
    source = as_path(source)
    if not isinstance(source, Path):
        return [Task(source, "drawing", False)]
    many = is_folder(source)
    paths = drawings_in(source) if many else [source]
    return [Task(path, name, many) for path, name in zip(paths, result_names(paths))]


@dataclass(frozen=True)
class Outcome:
    """What became of a task: its `value`, or an `error`, or it was `skipped`. The user should hear the `remarks`."""

    value: Any = None
    error: SketchliftError | None = None
    skipped: bool = False
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Batch:
    """`work` gives a task's outcome and the files to write, for `lanes` tasks at a time.

    No input, of the tasks or `also_read`, is ever replaced, and other drawings only with `overwrite`.
    """

    tasks: list[Task]
    work: Callable[[Task, Drawing], tuple[Outcome, dict[Path, bytes]]]
    lanes: int
    options: Options
    overwrite: bool
    also_read: Sequence[Path] = ()

    def outcomes(self) -> Iterator[Outcome]:
        """One for each task, in order. Only trouble with the server, which all would share, is raised."""
        writer = Writer([*(task.source for task in self.tasks), *self.also_read], self.overwrite)
        attempt = partial(self._attempt, writer)
        if self.lanes == 1:
            yield from map(attempt, self.tasks)
            return
        with ThreadPoolExecutor(self.lanes) as lanes:
            running = deque(lanes.submit(attempt, task) for task in self.tasks[: self.lanes])
            for task in self.tasks[self.lanes :]:
                yield running.popleft().result()
                running.append(lanes.submit(attempt, task))
            yield from (each.result() for each in running)

    def passed_over(self) -> str:
        """A sentence that names a folder's other files, if it has any."""
        names = passed_over(Path(str(self.tasks[0].source)).parent) if self.tasks[0].in_folder else []
        return f"Passed over, since they are not named as drawings: {', '.join(names)}" if names else ""

    def finish(self) -> Any:
        """The one drawing's value, or for a folder a dict of them by path."""
        if others := self.passed_over():
            warnings.warn(others, stacklevel=3)
        outcomes = list(self.outcomes())
        for remark in (remark for outcome in outcomes for remark in outcome.remarks):
            warnings.warn(remark, stacklevel=3)
        if not self.tasks[0].in_folder:
            if outcomes[0].error:
                raise outcomes[0].error
            return outcomes[0].value
        by_path: dict[Any, Outcome] = {task.source: outcome for task, outcome in zip(self.tasks, outcomes)}
        values = {path: outcome.value for path, outcome in by_path.items() if not outcome.error}
        if errors := {path: outcome.error for path, outcome in by_path.items() if outcome.error}:
            raise FolderError(errors, values)
        return values

    def _attempt(self, writer: Writer, task: Task) -> Outcome:
        """An error is made anew, since its traceback would hold the drawing's memory until the batch ends."""
        try:
            outcome, files = self._work_on(task, as_drawing(task.source))
            writer.write(files)
            return outcome
        except (NoServerError, VersionError):
            raise
        except SketchliftError as error:
            return Outcome(error=type(error)(str(error)))
        except Exception as error:
            if not is_lack_of_memory(error):
                raise
            return Outcome(error=SketchliftError(task.about("There is not enough memory for this drawing.")))

    def _work_on(self, task: Task, drawing: Drawing) -> tuple[Outcome, dict[Path, bytes]]:
        try:
            remarks = _unused_options(self.options, task) if is_strokes(drawing) else []
            outcome, files = self.work(task, drawing)
            if self.options.page == 1 and (pages := page_count(drawing)) > 1:
                remarks.append(f"Page 1 of {pages} was read; --page chooses another.")
        except (NoServerError, VersionError):
            raise
        except SketchliftError as error:
            raise type(error)(task.about(str(error))) from None
        return replace(outcome, remarks=(*map(task.about, remarks), *outcome.remarks)), files


def _unused_options(options: Options, task: Task) -> list[str]:
    """Remarks for a drawing that is strokes. In a folder, the crop may be meant for the images beside it."""
    if any(options.crop) and not task.in_folder:
        raise InputError("A crop is for images, and this drawing is strokes, so delete the strokes instead.")
    given = {"crop": any(options.crop), "sensitivity": options.sensitivity != Options.sensitivity}
    return [f"The {name} is for images, and does nothing to these strokes." for name in given if given[name]]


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
    return strokes_in(source) if isinstance(source, dict) else Strokes.from_lists(source)
