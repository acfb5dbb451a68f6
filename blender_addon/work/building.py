"""From a captured drawing to geometry that is ready for the scene."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ..arrays import FRONT, placed
from ..link import data, errors
from ..reading.capture import Capture
from ..scene.geometry import Geometry
from ..scene.results import Built
from ..status import status
from ..steps import Task
from .asking import Report, ask
from .finishing import finished
from .painting import facing_of, painting_of

_USUAL_QUADS = 4000


@dataclass(frozen=True)
class Recipe:
    """The scene's settings when the work began. `quads` is how many to make, or 0 to keep triangles."""

    options: data.Options
    upright: bool
    smooth: bool
    colours: bool
    quads: int
    uvs: bool

    @classmethod
    def of(cls, settings: bpy.types.PropertyGroup, finish: bool = True) -> "Recipe":
        options = settings.options()
        quads = options.faces or _USUAL_QUADS if finish and settings.quads else 0
        upright = settings.placement == "UPRIGHT"
        return cls(options, upright, settings.smooth, settings.colours, quads, finish and settings.uvs)

    def lacks_quads(self, mesh: Geometry) -> bool:
        return bool(self.quads and mesh.sizes.max() == 3)


def build(capture: Capture, recipe: Recipe, report: Report) -> Task[tuple[Built, str]]:
    """With the category that the drawing was read as."""
    made: list[tuple[Built, str]] = []

    def triangles(options: data.Options) -> Task[Geometry]:
        made.append((yield from _in_triangles(capture, replace(recipe, options=options), report)))
        return made[-1][0].mesh

    mesh = yield from with_finish(triangles, recipe, report)
    built, category = made[-1]
    return replace(built, mesh=mesh), category


def _in_triangles(capture: Capture, recipe: Recipe, report: Report) -> Task[tuple[Built, str]]:
    result = yield from ask(data.Request("reconstruct", capture.drawing, capture.side, recipe.options), report)
    mesh = Geometry(result.mesh.vertices, result.part_names, result.vertex_parts).with_triangles(result.mesh.faces)
    cloud = Geometry(result.cloud.points, result.part_names, result.point_parts, normals=result.cloud.normals)
    if recipe.colours and capture.ink and isinstance(capture.drawing, data.Strokes):
        painting = yield from painting_of(capture.drawing, capture.ink)
        if painting:
            yield None
            facing = yield from facing_of(result.mesh)
            mesh = replace(mesh, colours=painting.at(mesh.vertices, facing))
            yield None
            cloud = replace(cloud, colours=painting.at(cloud.vertices, result.cloud.normals[:, 2]))

    # Layers stand upright only together, and each would be stood by itself.
    upright, matrix = recipe.upright and not capture.layer, capture.to_world
    if upright:
        matrix = placed(FRONT * np.cbrt(abs(np.linalg.det(matrix))), np.zeros(3)) @ result.to_upright
    yield None
    mesh = mesh.moved(matrix)
    yield None
    return Built(capture, mesh, cloud.moved(matrix), upright, recipe.smooth), result.category


def with_finish(triangles: Callable[[data.Options], Task[Geometry]], recipe: Recipe, report: Report) -> Task[Geometry]:
    """The mesh that `triangles` makes, with the recipe's quads and UVs. If no quads are sound, it has none."""
    if recipe.quads:
        # QuadriFlow's time grows with what it is given, and it needs little more than it makes.
        dense = yield from triangles(replace(recipe.options, faces=max(4 * recipe.quads, 20_000)))
        report("Making quads…", 0.85)
        if quads := (yield from finished(dense, recipe.quads, recipe.uvs)):
            return quads
    mesh = yield from triangles(recipe.options)
    if not recipe.uvs:
        return mesh
    report("Unwrapping…", 0.85)
    if unwrapped := (yield from finished(mesh, 0, True)):
        return unwrapped
    raise errors.InputError("Unwrapping failed on this mesh: try another number of faces, or turn UVs off.")


def reporter(number: int, count: int) -> Report:
    """Shows the progress of one of `count` pieces of work."""
    prefix = f"{number + 1} of {count}: " if count > 1 else ""
    return lambda step, share: status.say(prefix + step, (number + share) / count)
