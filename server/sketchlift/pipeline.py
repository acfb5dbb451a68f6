"""The method, in order: a drawing in, a point cloud and a closed mesh out."""

from pathlib import Path

from .frames import SURROUND
from .sketch.normalise import normalise
from .surface.fusion import fuse
from .surface.grid import solve_on_grid
from .surface.meshing import mesh_from
from .surface.screened import solve_screened
from .views.first_pass import first_pass
from .views.reading import loaded_network, read
from .views.surround import view_of
from .views.upright import to_upright
from .wire.data import Drawing, Options, Result

# Voxels across the canvas.
_GRID = {"preview": 72, "standard": 128, "high": 192}
_SOLVERS = {"grid": solve_on_grid, "screened": solve_screened}


def lift(drawing: Drawing, side: Drawing | None, options: Options, weights: Path | None = None) -> Result:
    """The result is in the sketch frame."""
    sketch = normalise(drawing, side)
    voxel = 2 / _GRID[options.quality]

    # Stage 3: maps in line with the drawing, the solid that they describe, and that solid from all around.
    reading = read(loaded_network(weights), sketch, options.category, options.view)
    solid, camera = first_pass(reading, sketch, options, voxel)
    surface = solid.surface()
    views = [view_of(surface, viewpoint, voxel) for viewpoint in SURROUND]

    cloud = fuse(views, voxel)
    mesh = mesh_from(_SOLVERS[options.solver](cloud, voxel))
    upright = to_upright(mesh, camera, reading.category, sketch.to_sketch_frame[0, 0])
    return Result(mesh, cloud, reading.category, upright).moved(sketch.to_sketch_frame)
