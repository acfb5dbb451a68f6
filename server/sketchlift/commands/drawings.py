"""`segment`, `vary` and `redraw`: drawings to other drawings."""

import json
from pathlib import Path
from typing import Any

from ..files import png
from ..frames import VIEWPOINTS
from ..parts.network import PartNet
from ..parts.segmentation import Segmentation, coloured, segmentation, units_of
from ..pipeline import load_all, three_stages
from ..sketch.normalise import Sketch, normalise
from ..sketch.picture import inked
from ..variants.network import SketchVAE
from ..variants.rig import rig_of
from ..variants.sampling import BOLD, sample
from ..views.contours import drawing_of
from ..views.surround import view_of
from ..weights import ready
from ..wire.data import Drawing, Options, Strokes, check_choice, check_number
from ..wire.vocabulary import CHOICES
from .batch import Batch, PathLike, Source, Task, as_path, tasks_for
from .paths import DRAWING_FORMATS, Destination


def plan_segment(
    source: Source,
    output: PathLike | None,
    *,
    format: str | None = None,
    category: str = "auto",
    weights: PathLike | None = None,
) -> Batch:
    check_choice("category", category, CHOICES["category"])
    tasks, network = tasks_for(source), ready(PartNet, as_path(weights))
    destination = None if output is None else Destination.of(Path(output), format, DRAWING_FORMATS, tasks[0].in_folder)

    def work(task: Task, drawing: Drawing) -> tuple[Segmentation, dict[Path, bytes]]:
        sketch = normalise(drawing)
        template, units = units_of(network, sketch, category)
        found = segmentation(sketch, template, units)
        if destination is None:
            return found, {}
        as_json = destination.format == "json"
        content = json.dumps(vars(found)).encode() if as_json else png(coloured(sketch, template, units))
        return found, {destination.path(task.name): content}

    return Batch(tasks, work)


def plan_vary(
    source: Source,
    output: PathLike | None,
    *,
    count: int = 4,
    strength: float = 1,
    seed: int = 0,
    format: str | None = None,
    category: str = "auto",
    weights: PathLike | None = None,
) -> Batch:
    check_number("number of variants", count, int, 1, 1000)
    check_number("strength", strength, float, 0, 3)
    check_number("seed", seed, int, 0, 2**63)
    check_choice("category", category, CHOICES["category"])
    check_choice("format", format or DRAWING_FORMATS[0], DRAWING_FORMATS)
    parts, vae = ready(PartNet, as_path(weights)), ready(SketchVAE, as_path(weights))

    def work(task: Task, drawing: Drawing) -> tuple[list[Strokes], dict[Path, bytes]]:
        sketch = normalise(drawing)
        rig = rig_of(sketch.lines, units_of(parts, sketch, category)[0])
        drawings = [sketch.as_strokes(v.redrawn(sketch.lines)) for v in sample(vae, rig, count, BOLD * strength, seed)]
        named = {f"{task.name}-{k:0{len(str(count))}}": strokes for k, strokes in enumerate(drawings, 1)}
        return drawings, _files(named, output, format, sketch)

    return Batch(tasks_for(source), work)


def plan_redraw(
    source: Source,
    output: PathLike | None,
    *,
    format: str | None = None,
    weights: PathLike | None = None,
    **options: Any,
) -> Batch:
    check_choice("format", format or DRAWING_FORMATS[0], DRAWING_FORMATS)
    chosen = Options.from_dict(options)
    load_all(as_path(weights))

    def work(task: Task, drawing: Drawing) -> tuple[dict[str, Strokes], dict[Path, bytes]]:
        sketch = normalise(drawing)
        solid = three_stages(sketch, chosen, as_path(weights))[1].solid
        surface = solid.surface()
        drawings = {
            name: sketch.as_strokes(drawing_of(view_of(surface, camera, solid.voxel, facing=0.1)))
            for name, camera in VIEWPOINTS.items()
        }
        return drawings, _files({f"{task.name}-{name}": d for name, d in drawings.items()}, output, format, sketch)

    return Batch(tasks_for(source), work)


def _files(named: dict[str, Strokes], folder: PathLike | None, format: str | None, like: Sketch) -> dict[Path, bytes]:
    """With no format given, strokes give strokes files and an image gives images."""
    if folder is None:
        return {}
    if format == "json" or (format is None and like.stroked):
        return {
            Path(folder, f"{name}.json"): json.dumps({"strokes": s.to_lists()}).encode() for name, s in named.items()
        }
    return {Path(folder, f"{name}.png"): png(inked(strokes)) for name, strokes in named.items()}
