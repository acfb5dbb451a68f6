"""From a captured drawing to geometry that is ready for the scene."""

from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ..arrays import FRONT, placed
from ..link import colours, data, polygons, vocabulary
from ..reading.capture import Capture
from ..scene.geometry import Geometry
from ..scene.layout import NORMAL_MAP, TEXTURE
from ..scene.results import Built
from ..status import status
from ..steps import Routine
from .asking import Report, ask
from .finishing import in_quads

_USUAL_QUADS = 4000
_PREVIEW_TEXTURE = 512
_SOFT = vocabulary.CHOICES["surface"].index("soft")  # Those after it are exact.


@dataclass(frozen=True)
class Recipe:
    """The scene's settings when the work began. `quads` is how many to make, or 0 to keep the server's faces."""

    options: data.Options
    upright: bool
    smooth: bool
    textured: bool
    quads: int

    @classmethod
    def of(cls, settings: bpy.types.PropertyGroup, finish: bool = True) -> "Recipe":
        options = settings.options()
        can_be_soft = options.surface in ("auto", "soft")
        quads = options.faces or _USUAL_QUADS if finish and settings.quads and can_be_soft else 0
        upright, textured = settings.placement == "UPRIGHT", bool(settings.colours and settings.texture)
        # UVs come with a texture, so the smallest stands in when only they are wanted.
        texture = max(settings.texture * textured, data.TEXTURE_SIZES[0]) if textured or settings.uvs else 0
        size = max(settings.size, 1e-6) if upright and settings.size else None
        options = replace(options, texture=texture, colours=settings.colours, size=size)
        return cls(options, upright, settings.smooth, textured, quads)

    def preview(self) -> "Recipe":
        if self.options.quality == "preview":
            return self
        texture = min(self.options.texture, _PREVIEW_TEXTURE)
        return replace(self, options=replace(self.options, quality="preview", texture=texture))

    def lacks_quads(self, mesh: Geometry) -> bool:
        return bool(self.quads and mesh.sizes.max() == 3)


def build(capture: Capture, recipe: Recipe, report: Report) -> Routine[tuple[Built, str]]:
    """With the category that the drawing was read as."""
    if (surfaces := getattr(capture.drawing, "surfaces", None)) is not None and (surfaces > _SOFT).any():
        recipe = replace(recipe, quads=0)
    chosen = capture.chosen or data.Options(subjects=recipe.options.subjects.replace("auto", "one"))
    options = replace(recipe.options, subjects=chosen.subjects, take=chosen.take, leave=chosen.leave)
    recipe = replace(recipe, options=options)
    request = replace(request_for("reconstruct", capture, options), previous=capture.previous)
    result = yield from made(request, recipe, report)
    # Layers stand upright only together, and each would be stood by itself.
    upright, matrix = recipe.upright and not capture.layer, capture.to_world
    standing = result.to_upright @ np.linalg.inv(matrix) @ capture.base
    if upright and result.to_upright[3, :3].any():  # It undoes perspective, which Blender's matrices cannot.
        result = result.moved(result.to_upright)
    mesh = yield from geometry_of(result.mesh, result.part_names, result.vertex_parts, recipe)
    mesh, points = replace(mesh, category=result.category, to_upright=result.to_upright), result.cloud
    cloud = Geometry(
        points.points, result.part_names, result.point_parts, colours=_linear(points.colours), normals=points.normals
    )

    if upright:
        scale = 1 if recipe.options.size else np.cbrt(abs(np.linalg.det(matrix)))
        matrix = placed(FRONT * scale, np.zeros(3)) @ result.to_upright
    yield None
    mesh = mesh.moved(matrix)
    yield None
    return Built(capture, mesh, cloud.moved(matrix), upright, recipe.smooth, standing, result.memory), result.category


def request_for(kind: str, capture: Capture, options: data.Options) -> data.Request:
    """A turnaround sheet is one object in the scene, but the server must tell its views apart."""
    options = replace(options, subjects="auto") if options.turnaround and options.subjects == "one" else options
    side, top, back = (capture.others.get(name) for name in ("side", "top", "back"))
    return data.Request(kind, capture.drawing, side, options, back=back, top=top)


def made(request: data.Request, recipe: Recipe, report: Report) -> Routine[Any]:
    """The server's answer, with the recipe's quads. If no quads are sound, it has none."""
    if recipe.quads:
        # QuadriFlow's time grows with what it is given, and it needs little more than it makes.
        request = replace(request, options=replace(request.options, surface="soft"))
        bare = replace(request.options, faces=max(4 * recipe.quads, 20_000), texture=0, colours=False)
        dense = yield from ask(replace(request, options=bare), report)
        report("Making quads…", 0.85)
        if isinstance(dense, data.Result):
            quads = yield from in_quads(dense.mesh, recipe.quads, dense.to_upright if dense.mirrored else None)
        else:
            quads = yield from in_quads(dense, recipe.quads, None)
        request = replace(request, onto=quads)
    return (yield from ask(request, (lambda step, share: report("Painting…", 0.95)) if request.onto else report))


def geometry_of(mesh: data.Mesh, part_names: tuple[str, ...], parts: np.ndarray, recipe: Recipe) -> Routine[Geometry]:
    yield None
    corners, sizes = polygons.outlines(mesh)
    yield None
    files = {TEXTURE: mesh.texture, NORMAL_MAP: mesh.normal_map}
    return Geometry(
        mesh.vertices,
        part_names,
        parts,
        mesh.faces.take(corners),
        sizes,
        _linear(mesh.colours),
        None if mesh.uvs is None else mesh.uvs.reshape(-1, 2).take(corners, 0),
        sharp=None if mesh.sharp is None else mesh.sharp.take(corners),
        textures={role: png for role, png in files.items() if png and recipe.textured},
    )


def _linear(srgb: np.ndarray | None) -> np.ndarray | None:
    return None if srgb is None else colours.to_linear(np.insert(srgb, 3, 255, axis=1))


def reporter(number: int, count: int) -> Report:
    """Shows the progress of one of `count` pieces of work."""
    prefix = f"{number + 1} of {count}: " if count > 1 else ""
    return lambda step, share: status.say(prefix + step, (number + share) / count)
