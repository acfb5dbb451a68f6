"""The method, in order: a drawing in, a point cloud and a closed mesh out."""

from pathlib import Path

from .frames import SURROUND
from .sketch.normalise import normalise
from .surface.fusion import fuse
from .surface.grid import solve_on_grid
from .surface.meshing import mesh_from
from .surface.screened import solve_screened
from .views.joining import joined
from .views.layers import flipped, layers_from
from .views.reading import loaded_network, read
from .views.side import fitted_to_side
from .views.solid import THINNEST, solid_from
from .views.surround import view_of
from .views.symmetry import symmetrised
from .views.upright import to_upright
from .wire.data import Drawing, Options, Result

# Voxels across the canvas.
_GRID = {"preview": 72, "standard": 128, "high": 192}
_SOLVERS = {"grid": solve_on_grid, "screened": solve_screened}


def lift(drawing: Drawing, side: Drawing | None, options: Options, weights: Path | None = None) -> Result:
    """The result is in the sketch frame."""
    sketch = normalise(drawing, side)
    voxel = 2 / _GRID[options.quality]

    # Stage 3, first pass: maps in line with the drawing, and the solid that they describe.
    reading = read(loaded_network(weights), sketch, options.category, options.view)
    layers, camera = layers_from(reading, sketch.ink, THINNEST * voxel), reading.camera
    if options.flip_depth:
        layers, camera = flipped(layers, camera)
    if sketch.side is not None and reading.side_mask is not None:
        layers = fitted_to_side(layers, reading.side_mask, sketch.side, THINNEST * voxel)
    solid = solid_from(layers, voxel)
    solid = joined(solid)

    # Second pass: that solid from all around, fused into oriented points, and the surface through them.
    surface = solid.surface()
    cloud = fuse([view_of(surface, view, voxel) for view in SURROUND], voxel)
    mesh = mesh_from(_SOLVERS[options.solver](cloud, voxel))

    upright = to_upright(mesh, camera, reading.category, sketch.to_sketch_frame[0, 0])
    return Result(mesh, cloud, reading.category, upright).moved(sketch.to_sketch_frame)
