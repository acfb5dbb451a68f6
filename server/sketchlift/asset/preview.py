"""Pictures of a mesh, drawn with no display and no graphics library."""

import numpy as np
from PIL import Image, ImageDraw

from ..geometry.frames import camera
from ..geometry.vectors import face_crosses, unit
from ..wire.data import Mesh

PAGE_SIDE = 768
_LIGHT = np.array([-0.4, 0.5, 0.77])
_SHADOW, _CLAY = np.array([46, 52, 72]), np.array([240, 222, 198])
_VIEWPOINTS = ((0, 0), (45, 20), (90, 0), (0, 90))


def picture(mesh: Mesh, viewpoints: tuple[tuple[float, float], ...] = _VIEWPOINTS, size: int = 256) -> Image.Image:
    """A row of shaded views at one scale, from each (azimuth, elevation). The mesh has y up."""
    views = [mesh.vertices @ camera(*viewpoint).T for viewpoint in viewpoints]
    views = [view - (view.min(0) + view.max(0)) / 2 for view in views]
    scale = 0.92 * size / max(np.abs(view[:, :2]).max() for view in views)
    image = Image.new("RGB", (2 * size * len(views), 2 * size), "white")
    pen = ImageDraw.Draw(image)
    for number, view in enumerate(views):
        corners = view[mesh.faces]
        normals = unit(face_crosses(view, mesh.faces))
        order = np.argsort(corners[:, :, 2].sum(1))
        order = order[normals[order, 2] > 0]
        light = (0.2 + 0.8 * normals[order] @ _LIGHT).clip(0, 1)
        colours = (_SHADOW + light[:, None] * (_CLAY - _SHADOW)).astype(int)
        flat = corners[order, :, :2] * [scale, -scale] + [(2 * number + 1) * size, size]
        for triangle, colour in zip(flat.reshape(-1, 6).tolist(), colours.tolist()):
            pen.polygon(triangle, tuple(colour))
    return image.reduce(2)


def with_page(views: Image.Image, page: np.ndarray | None) -> Image.Image:
    """With the RGBA picture of a page under the views."""
    if page is None:
        return views
    shown = (image := Image.fromarray(page)).crop(image.getbbox())
    whole = Image.new("RGB", (views.width, views.height + shown.height), "white")
    whole.paste(views)
    whole.paste(shown, ((views.width - shown.width) // 2, views.height), shown)
    return whole
