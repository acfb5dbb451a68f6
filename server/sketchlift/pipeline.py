"""The method, in order: a drawing in, a point cloud and a closed mesh out."""

from pathlib import Path

from .frames import SURROUND
from .parts.labelling import label
from .parts.network import PartNet
from .parts.template import Template, template_of
from .parts.transfer import part_names, units_at
from .sketch.normalise import Sketch, normalise
from .surface.fusion import fuse
from .surface.grid import solve_on_grid
from .surface.joining import joined
from .surface.meshing import mesh_from
from .surface.screened import solve_screened
from .variants.network import SketchVAE
from .variants.rig import rig_of
from .variants.sampling import MILD, sample
from .views.first_pass import FirstPass, first_pass
from .views.network import ViewNet
from .views.reading import read
from .views.surround import view_of
from .views.upright import to_upright
from .weights import ready
from .wire.data import Drawing, Options, Result

# Voxels across the canvas, and how many variants are fused.
_QUALITIES = {"preview": (72, 0), "standard": (128, 2), "high": (192, 6)}
_SOLVERS = {"grid": solve_on_grid, "screened": solve_screened}


def lift(drawing: Drawing, side: Drawing | None, options: Options, weights: Path | None = None) -> Result:
    """The result is in the sketch frame."""
    sketch = normalise(drawing, side)
    template, first = three_stages(sketch, options, weights)

    # The solid's maps from all around, fused into oriented points, and the surface through them.
    surface, voxel = first.solid.surface(), first.solid.voxel
    cloud = fuse([view_of(surface, camera, voxel) for camera in SURROUND], voxel)
    mesh = mesh_from(joined(_SOLVERS[options.solver](cloud, voxel), neck=0))

    names, part_of = part_names(template)
    parts = (part_of[units] for units in units_at([mesh.vertices, cloud.points], template, first))
    upright = to_upright(mesh, first.camera, first.category, sketch.to_sketch_frame[0, 0])
    return Result(mesh, cloud, first.category, upright, names, *parts).moved(sketch.to_sketch_frame)


def three_stages(sketch: Sketch, options: Options, weights: Path | None) -> tuple[Template, FirstPass]:
    grid, usual = _QUALITIES[options.quality]

    # 1. Parts, and the template of units and knots.
    labelling = label(ready(PartNet, weights), sketch, options.category)
    template = template_of(labelling.samples, labelling.category, labelling.labels)[0]

    # 2. Mild variants. They would no longer line up with a side drawing.
    count = 0 if sketch.side is not None else usual if options.variants is None else options.variants
    variants = sample(ready(SketchVAE, weights), rig_of(sketch.lines, template), count, MILD, seed=0) if count else []

    # 3. Maps in line with the drawing, and the solid that they describe.
    reading = read(ready(ViewNet, weights), sketch, variants, labelling.category or options.category, options.view)
    return template, first_pass(reading, sketch, options, 2 / grid)


def load_all(weights: Path | None) -> None:
    """Load the networks now, so that bad weights are reported before any work starts."""
    for kind in (PartNet, SketchVAE, ViewNet):
        ready(kind, weights)
