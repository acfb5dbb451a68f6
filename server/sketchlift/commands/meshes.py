"""`reconstruct`: drawings to meshes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..asset.export import FORMATS, Z_UP_FORMATS, cloud_file, mesh_file, png
from ..asset.obj import mtl
from ..asset.png import noted
from ..asset.preview import PAGE_SIDE, picture, with_page
from ..geometry.frames import Z_UP
from ..wire.data import USUAL_TEXTURE, Drawing, Options, Request, Result, check_choice
from ..wire.errors import InputError
from .batch import Batch, Outcome, Source, Task, as_drawing, tasks_for
from .origins import finished, origin_of
from .partners import Partners
from .paths import (
    POINTS_SUFFIX,
    PREVIEW_SUFFIX,
    Destination,
    PathLike,
    companions_of,
)
from .places import place_for
from .posing import pose_strokes, posed

FRAMES = ("upright", "sketch")
_KEPT = "{} does not say what it was made from, so it was kept as newer than its drawing; --overwrite makes it again."


def plan_reconstruct(
    source: Source,
    output: PathLike | None,
    *,
    format: str | None = None,
    frame: str = "upright",
    side: Source | None = None,
    back: Source | None = None,
    top: Source | None = None,
    previous: Source | Result | None = None,
    pose: Source | None = None,
    pose_view: Sequence[float] = (0, 0),
    each: bool = False,
    points: bool = False,
    preview: bool = False,
    skip_finished: bool = False,
    overwrite: bool = False,
    **settings: Any,
) -> Batch:
    check_choice("frame", frame, FRAMES)
    if output is None and (format or points or preview):
        raise InputError("A format, a point cloud file or a preview picture needs an output path.")
    tasks = tasks_for(source)
    bends = None if pose is None else pose_strokes(pose, pose_view)
    settings |= {"rig": True} if bends or settings.get("rest_pose") else {}
    formats = sorted(FORMATS, key=lambda each: each != "glb") if settings.get("rig") else FORMATS
    destination = None if output is None else Destination.of(output, format, tuple(formats), tasks[0].in_folder)
    if settings.get("rig") and destination and destination.format != "glb":
        raise InputError("Only a GLB file holds a rig, so choose that format.")
    if each and (settings.get("turnaround") or not (side is back is top is None)):
        raise InputError("Drawings from other sides are of one thing, so they cannot go with a file for each subject.")
    partners = Partners(tasks[0].in_folder, side=side, back=back, top=top, previous=previous)
    settings |= _colouring(
        destination.format if destination else None, settings.get("texture"), settings.get("colours")
    )
    place, options = place_for(settings), Options.from_dict(settings)
    if options.size and frame != "upright":
        raise InputError("A size is for the upright frame: the sketch frame always lies on the drawing.")

    how_posed = [repr((bends.to_lists(), *map(float, pose_view)))] if bends else []

    def made(request: Request) -> Result:
        result = place.ask(request)
        result = result.moved(result.to_upright) if frame == "upright" else result
        return posed(result, bends, pose_view, place.ask) if bends else result

    def as_in(format: str, result: Result) -> Result:
        return result.moved(Z_UP) if frame == "upright" and format in Z_UP_FORMATS else result

    def work(task: Task, drawing: Drawing) -> tuple[Outcome, dict[Path, bytes]]:
        others = partners.of(task)
        drawn: dict[str, Any] = {name: as_drawing(other) for name, other in others.items() if name != "previous"}
        request = Request("reconstruct", drawing, options=options, stand=frame == "upright", **drawn)
        if "previous" in others:
            request = replace(request, previous=_memory_of(others["previous"], request, place.ask))
        contents = cache(lambda: place.ask(Request("page", drawing, options=options)))

        @cache
        def page() -> np.ndarray | None:
            """A picture of what was taken and what was left out, if there was any choice."""
            wanted = Request("ink", drawing, options=replace(options, texture=PAGE_SIDE))
            return place.ask(wanted).pixels if len(contents().owners) > 1 else None

        requests = {"": request}
        if each:
            subjects = range(contents().count)
            requests = {f"-{k + 1}": replace(request, options=contents().only(k, options)) for k in subjects}
        outcomes, files = [], dict[Path, bytes]()
        for suffix, one in requests.items():
            if destination is None:
                outcomes.append(Outcome(made(one)))
                continue
            mesh = destination.path(task.name)
            outcome, more = written(one, mesh.with_stem(mesh.stem + suffix), [task.source, *others.values()], page)
            outcomes.append(outcome)
            files |= more
        values = [outcome.value for outcome in outcomes]
        remarks = tuple(remark for outcome in outcomes for remark in outcome.remarks)
        return Outcome(values if each else values[0], None, not files and bool(destination), remarks), files

    def written(
        request: Request, mesh: Path, inputs: list[Any], page: Callable[[], np.ndarray | None]
    ) -> tuple[Outcome, dict[Path, bytes]]:
        assert destination
        origin = origin_of(request, frame, place.maker(), *how_posed)
        material, texture, normal_map = companions_of(mesh)
        beside_obj = destination.format == "obj" and bool(options.texture)
        named = material.name * beside_obj
        writers = {mesh: lambda r: mesh_file(as_in(destination.format, r), destination.format, origin, named)}
        if beside_obj:
            writers[material] = lambda r: mtl(origin, texture.name, r.mesh.normal_map and normal_map.name)
            writers[texture] = lambda r: noted(r.mesh.texture, origin)
        if points:
            writers[mesh.with_suffix(POINTS_SUFFIX)] = lambda r: cloud_file(as_in("ply", r), origin)
        if preview:
            writers[mesh.with_suffix(PREVIEW_SUFFIX)] = lambda r: png(with_page(picture(r.mesh), page()), origin)
        if skip_finished:
            done, unnoted = finished(list(writers), origin, inputs)
            if done and not (unnoted and overwrite):
                return Outcome(skipped=True, remarks=tuple(_KEPT.format(path) for path in unnoted)), {}
        result = made(request)
        files = {path: write(result) for path, write in writers.items()}
        if beside_obj and result.mesh.normal_map:
            files[normal_map] = noted(result.mesh.normal_map, origin)
        return Outcome(result), files

    return Batch(tasks, work, place.lanes, options, overwrite, partners.paths)


def _memory_of(previous: Any, request: Request, ask: Callable[[Request], Result]) -> bytes | None:
    """Of a result, or of the drawing as it was, which is read again."""
    if not isinstance(previous, Result):
        bare = replace(request.options, remember=True, faces=None, texture=0, colours=False, rig=False, rest_pose=False)
        previous = ask(replace(request, source=as_drawing(previous), options=bare))
    if previous.memory is None:
        raise InputError("The previous version must be of one subject; and if it is a result, made with remember=True.")
    return previous.memory


def _colouring(format: str | None, texture: int | None, colours: bool | None) -> dict[str, Any]:
    """Unless told otherwise, a GLB has a texture and a PLY has vertex colours. A texture of 0 leaves either bare."""
    if format == "stl" and (texture or colours):
        raise InputError("An STL file holds no colour, so choose GLB, OBJ or PLY.")
    if format == "ply":
        return {"texture": 0, "colours": texture != 0 if colours is None else colours}
    usual = USUAL_TEXTURE if format == "glb" else 0
    return {"texture": usual if texture is None else texture, "colours": False if colours is None else colours}
