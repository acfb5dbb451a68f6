"""`edit`: a mesh and a drawing to another mesh."""

import io
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..asset.export import mesh_file
from ..asset.obj import mtl
from ..geometry.frames import camera, similarity
from ..sketch.images import read_image
from ..wire.data import Drawing, Mesh, Options, PointCloud, Request, Result, check_choice, check_number
from ..wire.edit import Edit, perspective
from ..wire.edited import Edited
from ..wire.errors import InputError
from .batch import Batch, Outcome, Source, Task, as_path, tasks_for
from .paths import PathLike, companions_of
from .places import place_for

DIRECTIONS = {"front": (0, 0), "side": (90, 0), "back": (180, 0), "left": (-90, 0), "top": (0, 90), "bottom": (0, -90)}
AXES = ("x", "y", "z")
_ADDED = "added"


def plan_edit(
    mesh: PathLike | Mesh | Result,
    source: Source,
    output: PathLike | None,
    *,
    mode: str,
    direction: str | Sequence[float] = "front",
    distance: float | None = None,
    origin: Sequence[float] = (0, 0, 0),
    scale: float = 1,
    mirror: bool | str | Sequence[float] | None = None,
    tubes: bool = False,
    overwrite: bool = False,
    **settings: Any,
) -> Batch:
    from ..asset.brought.reading import format_of, read_mesh

    mesh, tasks, target = as_path(mesh), tasks_for(source), None if output is None else Path(output)
    if tasks[0].in_folder or not isinstance(mesh, Path | Mesh | Result):
        raise InputError("An edit takes one mesh, as a file, a Mesh or a Result, and one drawing.")
    format = target and format_of(target)
    edit = Edit(mode, _view(direction, distance, origin, scale), _mirror(mirror, mesh), tubes)
    file = read_mesh(mesh) if isinstance(mesh, Path) else None
    same = isinstance(mesh, Path) and format == format_of(mesh)
    given: Any = replace(file.mesh, texture=file.texture()) if file else mesh.mesh if isinstance(mesh, Result) else mesh
    place, options = place_for(settings), Options.from_dict(settings)
    bare = replace(Mesh(**{each.name: getattr(given, each.name) for each in fields(Mesh)}), normal_map=None)

    def work(task: Task, drawing: Drawing) -> tuple[Outcome, dict[Path, bytes]]:
        edited = place.ask(Request("edit", drawing, options=options, onto=bare, edit=edit))
        edited = replace(edited, texture=edited.texture or given.texture, normal_map=given.normal_map)
        group = _ADDED * (mode == "add")
        result = _with_mesh(mesh if isinstance(mesh, Result) else _as_result(given), edited, group)
        outcome = Outcome(result if isinstance(mesh, Result) else edited)
        if not (target and format):
            return outcome, {}
        return outcome, {target: file.rewritten(edited, target, group)} if file and same else _files(
            result, target, format
        )

    return Batch(tasks, work, 1, options, overwrite, [mesh] if isinstance(mesh, Path) else [])


def _numbers(name: str, values: Any, counts: tuple[int, ...]) -> np.ndarray:
    if not isinstance(values, tuple | list | np.ndarray) or len(values) not in counts:
        raise InputError(f"The {name} must be {' or '.join(map(str, counts))} numbers.")
    for value in values:
        check_number(name, value, float, -1e12, 1e12)
    return np.array(values, float)


def _view(
    direction: str | Sequence[float], distance: float | None, origin: Sequence[float], scale: float
) -> np.ndarray:
    if isinstance(direction, str):
        check_choice("direction", direction, tuple(DIRECTIONS))
    turn = camera(*_numbers("direction", DIRECTIONS[direction] if isinstance(direction, str) else direction, (2,)))
    check_number("scale", scale, float, 1e-12, 1e12)
    view = similarity(turn.round(15) / scale, -turn @ _numbers("origin", origin, (3,)) / scale)
    if distance is None:
        return view
    check_number("distance", distance, float, 1e-12, 1e12)
    return perspective(np.array([0, 0, distance / scale])) @ view


def _mirror(mirror: bool | str | Sequence[float] | None, mesh: object) -> np.ndarray | None:
    """A result knows its own plane, in whichever frame it is."""
    if mirror is None or isinstance(mirror, bool):
        return None if not mirror else mesh.to_upright[0] if isinstance(mesh, Result) else np.eye(3)[0]
    if isinstance(mirror, str):
        check_choice("mirror axis", mirror, AXES)
        return np.eye(3)[AXES.index(mirror)]
    return _numbers("mirror", mirror, (3, 4))


def _as_result(mesh: Mesh) -> Result:
    none, parts = np.zeros((0, 3)), np.zeros(len(mesh.vertices), int)
    return Result(mesh, PointCloud(none, none), "prop", np.eye(4), ("rest",), parts, parts[:0])


def _with_mesh(result: Result, edited: Edited, group: str) -> Result:
    """An added part is one more part. The cloud stays that of the drawing."""
    names, parts, rig = result.part_names, result.vertex_parts[edited.nearest], result.rig
    if group:
        parts[edited.new_vertices] = len(names)
        count = sum(name.startswith(group) for name in names)
        names += (f"{group} {count + 1}" if count else group,)
    if rig:
        bones, weights = edited.skin(rig.bones, rig.weights)
        rig = replace(rig, bones=bones, weights=weights)
    return replace(result, mesh=edited, part_names=names, vertex_parts=parts, mirrored=False, rig=rig)


def _files(result: Result, path: Path, format: str) -> dict[Path, bytes]:
    """In a format that the mesh did not come in."""
    mesh = result.mesh
    if mesh.texture and not mesh.texture.startswith(b"\x89PNG"):
        read_image(mesh.texture).save(png := io.BytesIO(), "PNG")
        result = replace(result, mesh=(mesh := replace(mesh, texture=png.getvalue())))
    if format != "obj" or not mesh.texture:
        return {path: mesh_file(result, format)}
    material, texture, normal_map = companions_of(path)
    files = {path: mesh_file(result, format, "", material.name), texture: mesh.texture}
    files[material] = mtl("", texture.name, normal_map.name if mesh.normal_map else None)
    return files | ({normal_map: mesh.normal_map} if mesh.normal_map else {})
