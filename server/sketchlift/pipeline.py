"""The method, in order: a sketch in, a point cloud and a closed mesh out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from .asset.budget import within_budget
from .asset.decimation import decimated
from .asset.dressing import dressed
from .asset.upright import to_upright
from .exact.remodelling import remodelled
from .exact.sampling import cloud_on
from .geometry.frames import SURROUND
from .geometry.raster import INK_SIZE
from .geometry.volume import Volume
from .networks.weights import ready
from .parts.labelling import category_from, label
from .parts.names import PARTS_OF, part_names
from .parts.network import PartNet
from .parts.template import Template, template_of
from .sketch.intent import marks_of
from .sketch.normalise import Sketch
from .solid.covered import settled
from .solid.first_pass import FirstPass, first_pass
from .solid.holding import held
from .solid.marking import as_filled, marked
from .solid.sightings import sightings
from .solid.surround import view_of
from .surface.drawn import DrawnSide
from .surface.fusion import fuse
from .surface.grid import solve_on_grid
from .surface.meshing import mesh_as_drawn, polished_mesh, rough_mesh, suits_polisher
from .surface.parts import units_at
from .surface.polisher import Polisher
from .surface.screened import solve_screened
from .variants.network import SketchVAE
from .variants.puppet import puppet_of
from .variants.sampling import MILD, sample
from .views.network import ViewNet
from .views.reading import Reading, read
from .views.sharpener import Sharpener
from .wire.data import Mesh, Options, PointCloud, Result

Progress = Callable[[str], None]

# For paint or several drawings, for most things, and for those that are broad and plain.
_VOXELS_ACROSS = {"preview": (72, 72, 72), "standard": (128, 116, 100), "high": (192, 192, 192)}
_BROAD, _PLAIN = 1 / 8, 0.03  # Shares of the canvas: the least that it covers, and the most that its ink does.
_VARIANTS_FUSED = {"preview": 0, "standard": 0, "high": 4}


def lift(
    sketch: Sketch,
    options: Options,
    weights: Path | None,
    progress: Progress = lambda step: None,
    onto: Mesh | None = None,
    previous: bytes | None = None,
) -> Result:
    """The result is in the sketch frame. A mesh that is given as `onto`, on the canvas, takes its own mesh's place."""
    template, first = three_stages(sketch, options, weights, progress)
    first, memory = held(first, template, sketch, options, previous) if options.remember or previous else (first, None)

    progress("points")
    cloud, voxel = first.solid.surface(), first.solid.voxel
    exact = remodelled(sketch, cloud, first, options, decimated)  # A made thing, as extrusions, lathes and sweeps.
    if marks := marks_of(sketch):  # The artist's own holes, recesses and bumps.
        first = marked(first, marks)
        cloud = first.solid.surface()
    second_pass = not exact and (options.quality != "preview" or options.solver != "grid")
    cloud = fused(cloud, voxel) if second_pass else cloud

    progress("mesh")
    drawn = DrawnSide(sketch.ink, first, sketch.cover)
    if exact:
        mesh, sketch, first = exact.mesh, exact.sketch, replace(first, camera=exact.lens.turn)
        cloud = cloud_on(mesh, voxel)
    elif second_pass and suits_polisher(first):
        mesh, warp, first = polished_mesh(poisson(cloud, voxel, options), drawn, ready(Polisher, weights))
        cloud = replace(cloud, points=cloud.points + warp.at(cloud.points))
    elif second_pass:
        mesh = mesh_as_drawn(poisson(cloud, voxel, options), drawn)
    else:
        mesh = rough_mesh(first.solid)
    light, mirrored = (onto, False) if onto else within_budget(mesh, options, None if exact else first.mirror)
    mesh, cloud = dressed(light, mesh, cloud, sketch, first, options)
    names, part_of = part_names(template.names)
    of_vertices, of_points = (part_of[units] for units in units_at([mesh.vertices, cloud.points], template, first))
    upright = to_upright(mesh, exact.lens if exact else None, first, sketch)
    result = Result(mesh, cloud, first.category, upright, names, of_vertices, of_points, mirrored, memory=memory)
    return result.moved(sketch.to_sketch_frame)


def three_stages(
    sketch: Sketch, options: Options, weights: Path | None, progress: Progress = lambda step: None
) -> tuple[Template, FirstPass]:
    sketch = replace(sketch, lines=sketch.lines.thinned(1 / INK_SIZE))  # A tablet gives many points to a pixel.

    progress("parts")  # 1. Parts, and the template of units and knots.
    branch = "point" if options.quality == "preview" else "fused"
    labelled = partial(label, ready(PartNet, weights), sketch, branch=branch, quick=options.quality != "high")
    labelling = labelled(options.category)
    template = template_of(labelling.samples, labelling.category, labelling.labels)[0]

    progress("variants")  # 2. Mild variants. They would not line up with other drawings.
    count = _VARIANTS_FUSED[options.quality] if options.variants is None else options.variants
    variants = []
    if count and not sketch.others:
        variants = sample(ready(SketchVAE, weights), puppet_of(sketch.lines, template), count, MILD, seed=0)

    progress("views")  # 3. Maps in line with the drawing, and the solid that they describe.
    reader = partial(read, ready(ViewNet, weights), ready(Sharpener, weights))
    reading = reader(sketch, variants, options)
    category, sure = category_from((labelling.leaning + reading.leaning) / 2, options.category)
    told = replace(options, view="auto", category=category)  # From above, few things can be known for what they are.
    others = sightings(sketch, reading, lambda other: reader(other, [], told))
    if template.category != category and (template.category or (sure and category in PARTS_OF)):  # Overruled.
        labelling = labelled(category)
        template = template_of(labelling.samples, labelling.category, labelling.labels)[0]
    sketch = settled(sketch, reading.mask)
    voxel = voxel_for(options, _coarseness(sketch, reading))
    return template, first_pass(as_filled(reading, sketch), category, sketch, options, voxel, others)


def fused(surface: PointCloud, voxel: float) -> PointCloud:
    """The solid's maps from all around, as oriented points."""
    return fuse([view_of(surface, camera, voxel) for camera in SURROUND], voxel)


def poisson(cloud: PointCloud, voxel: float, options: Options) -> Volume:
    return (solve_screened if options.solver == "screened" else solve_on_grid)(cloud, voxel)


def voxel_for(options: Options, coarseness: int = 0) -> float:
    return 2 / _VOXELS_ACROSS[options.quality][coarseness]


def _coarseness(sketch: Sketch, reading: Reading) -> int:
    """Time grows with the surface. A fine grid pays most on sure outlines, then on slim things and many lines."""
    if sketch.cover or sketch.others:
        return 0
    return 2 if reading.mask.mean() > _BROAD and sketch.ink.mean() < _PLAIN else 1
