"""`segment`, `vary` and `redraw`: drawings to other drawings."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import json

from ..asset.export import png
from ..geometry.frames import VIEWPOINTS
from ..parts.picture import coloured
from ..sketch.picture import inked
from ..wire.data import Drawing, Drawings, Options, Request, check_choice
from .batch import Batch, Outcome, Source, Task, tasks_for
from .paths import DRAWING_FORMATS, Destination, PathLike
from .places import place_for

_JSON_KEYS = ("category", "parts", "units", "template", "knots", "strokes")


def plan_segment(
    source: Source, output: PathLike | None, *, format: str | None = None, overwrite: bool = False, **settings: Any
) -> Batch:
    tasks = tasks_for(source)
    destination = None if output is None else Destination.of(output, format, DRAWING_FORMATS, tasks[0].in_folder)
    place, options = place_for(settings), Options.from_dict(settings)

    def work(task: Task, drawing: Drawing) -> tuple[Outcome, dict[Path, bytes]]:
        found = place.ask(Request("segment", drawing, options=options))
        if destination is None:
            return Outcome(found), {}
        if destination.format == "png":
            return Outcome(found), {destination.path(task.name): png(coloured(found))}
        return Outcome(found), {destination.path(task.name): _json({key: getattr(found, key) for key in _JSON_KEYS})}

    return Batch(tasks, work, place.lanes, options, overwrite)


def plan_vary(
    source: Source, output: PathLike | None, *, format: str | None = None, overwrite: bool = False, **settings: Any
) -> Batch:
    check_choice("format", format or DRAWING_FORMATS[0], DRAWING_FORMATS)
    numbers = {name: settings.pop(name) for name in ("count", "strength", "seed") if name in settings}
    tasks, place = tasks_for(source), place_for(settings)
    options = Options.from_dict(settings)
    pattern = Request("vary", b"", options=options, **numbers)

    def work(task: Task, drawing: Drawing) -> tuple[Outcome, dict[Path, bytes]]:
        variants = place.ask(replace(pattern, source=drawing))
        names = (f"{task.name}-{k + 1:0{len(str(pattern.count))}}" for k in range(pattern.count))
        return Outcome(list(variants.each)), _files(names, variants, output, format)

    return Batch(tasks, work, place.lanes, options, overwrite)


def plan_redraw(
    source: Source, output: PathLike | None, *, format: str | None = None, overwrite: bool = False, **settings: Any
) -> Batch:
    check_choice("format", format or DRAWING_FORMATS[0], DRAWING_FORMATS)
    tasks, place = tasks_for(source), place_for(settings)
    options = Options.from_dict(settings)

    def work(task: Task, drawing: Drawing) -> tuple[Outcome, dict[Path, bytes]]:
        views = place.ask(Request("redraw", drawing, options=options))
        names = (f"{task.name}-{name}" for name in VIEWPOINTS)
        return Outcome(dict(zip(VIEWPOINTS, views.each))), _files(names, views, output, format)

    return Batch(tasks, work, place.lanes, options, overwrite)


def _files(names: Iterable[str], drawings: Drawings, folder: PathLike | None, format: str | None) -> dict[Path, bytes]:
    """With no format given, strokes give strokes files and an image gives images."""
    if folder is None:
        return {}
    named = zip(names, drawings.each)
    if format == "json" or (format is None and drawings.from_strokes):
        return {Path(folder, f"{name}.json"): _json({"strokes": s.to_lists()}) for name, s in named}
    return {Path(folder, f"{name}.png"): png(inked(strokes)) for name, strokes in named}


def _json(content: dict[str, Any]) -> bytes:
    return json.format(json.encode(content), indent=0)
