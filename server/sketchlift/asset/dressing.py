"""A bare mesh given its shading, colours, UVs and textures, as the options ask."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from ..sketch.normalise import Sketch
from ..solid.first_pass import FirstPass
from ..wire.data import Mesh, Options, PointCloud
from ..wire.errors import InputError
from .atlas import unwrapped
from .baking import Texels
from .edges import shading, sharp_edges
from .painting import Painter
from .png import png_of

_VERTEX_PICTURE = 256
_BARE = 255


def dressed(
    mesh: Mesh, dense: Mesh, cloud: PointCloud, sketch: Sketch, first: FirstPass, options: Options
) -> tuple[Mesh, PointCloud]:
    """All are on the canvas. `dense` is the mesh before it was made lighter."""
    if dense.polygons is not None:  # If edges had to collapse, each triangle is a polygon, and creases stay sharp.
        mesh = mesh if mesh.polygons is not None else replace(mesh, polygons=np.arange(len(mesh.faces)))
        mesh = replace(mesh, sharp=sharp_edges(mesh))
    if not (options.texture or options.colours):
        return mesh, cloud
    # OpenCV and SciPy let go of Python's lock, so a second core can share the work.
    with ThreadPoolExecutor(1) as beside:
        painting = beside.submit(Painter, mesh, sketch, first, max(options.texture, _VERTEX_PICTURE))
        if options.texture:
            texels = Texels(mesh, unwrapped(mesh, first.camera), options.texture)
            normal_map = beside.submit(_normal_map, texels, dense)
            texture = png_of(texels.texture(*painting.result().layers(texels.points, texels.facings))[::-1])
            mesh = replace(mesh, uvs=texels.atlas.uvs, texture=texture, normal_map=normal_map.result())
    if options.colours:
        normals, index = shading(mesh)
        by_vertex = np.zeros_like(mesh.vertices)
        by_vertex[mesh.faces] = normals[index]
        mesh = replace(mesh, colours=painting.result().colours(mesh.vertices, by_vertex))
        cloud = replace(cloud, colours=painting.result().colours(cloud.points, cloud.normals))
    return mesh, cloud


def dressed_from_points(
    mesh: Mesh, dense: Mesh, colours: np.ndarray | None, tree: cKDTree, nearest: np.ndarray, options: Options
) -> Mesh:
    """For a cloud that may be edited off its drawing. `tree` finds its points, and each vertex's is `nearest`."""
    colours = np.full((tree.n, 3), _BARE, np.uint8) if colours is None else colours
    if colours.shape != (tree.n, 3) or colours.dtype != np.uint8:
        raise InputError("A point cloud's colours must be uint8, of shape (N, 3).")
    if options.colours:
        mesh = replace(mesh, colours=colours[nearest])
    if options.texture:
        texels = Texels(mesh, unwrapped(mesh, np.eye(3)), options.texture)
        distances, nearest = tree.query(texels.points.T, 3, eps=1)
        weights = 1 / (distances + 1e-6) ** 2
        mixed = np.einsum("nk,nkc->nc", weights / weights.sum(1, keepdims=True), colours[nearest])
        texture = png_of(texels.texture((mixed + 0.5).astype(np.uint8), [])[::-1])
        mesh = replace(mesh, uvs=texels.atlas.uvs, texture=texture, normal_map=_normal_map(texels, dense))
    return mesh


def _normal_map(texels: Texels, dense: Mesh) -> bytes | None:
    """An exact mesh has no relief to lose."""
    if dense.polygons is not None or len(dense.faces) <= len(texels.mesh.faces):
        return None
    return png_of(texels.normal_map(dense)[::-1])
