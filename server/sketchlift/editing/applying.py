"""One edit, from the drawing and the mesh to the edited mesh."""

import numpy as np
from PIL import Image
from scipy.spatial import cKDTree

from ..geometry.vectors import face_crosses
from ..wire.data import Mesh, Options, Strokes
from ..wire.edit import Edit
from ..wire.edited import Edited
from .adding import add
from .carrying import carried
from .colouring import drawn_colour, painted
from .cutting import cut
from .paths import paths_in
from .reshaping import reshape
from .shell import Shell, shell_of
from .view import View


def edited(mesh: Mesh, drawing: Strokes | Image.Image, edit: Edit, options: Options) -> Edited:
    """In the mesh's own frame. It has a texture only if that had to change."""
    before, paths = shell_of(mesh), paths_in(drawing, options)
    inside_out = before.volumes().sum() < 0
    shell, views = before.turned() if inside_out else before, [View(edit.view.astype(float))]
    if edit.mirror is not None:
        views.append(views[0].mirrored(_plane(edit.mirror.astype(float), shell)))
    if edit.mode == "add":
        shell = add(shell, paths, views, options.thickness, edit.tubes)
    else:
        shell = (cut if edit.mode == "cut" else reshape)(shell, paths, views)
    result = carried(mesh, before, shell.turned() if inside_out else shell, edit.mode == "cut")
    colour = drawn_colour(drawing, paths) if edit.mode == "add" else None
    return result if colour is None else painted(result, colour, mesh.texture)


def _plane(mirror: np.ndarray, shell: Shell) -> np.ndarray:
    """Given only a normal, it goes through the origin, unless the mesh is clearly more symmetric about its middle."""
    mirror = mirror / np.linalg.norm(mirror[:3])
    if len(mirror) == 4:
        return mirror
    points = shell.vertices[np.unique(shell.faces)]
    along, areas = points @ mirror, np.linalg.norm(face_crosses(shell.vertices, shell.faces), axis=1)
    centroid = np.average((shell.vertices @ mirror)[shell.faces].mean(1), weights=areas)
    levels = np.array([0, (along.min() + along.max()) / 2, centroid])
    tree, step = cKDTree(points, balanced_tree=False, compact_nodes=False), len(points) // 200 + 1
    images = points[::step] - 2 * (along[::step] - levels[:, None])[..., None] * mirror
    misses = np.percentile(tree.query(images, eps=1)[0], 60, axis=1) + 1e-4 * np.ptp(along)
    return np.append(mirror, -levels[(misses * [0.6, 1, 1.1]).argmin()])
