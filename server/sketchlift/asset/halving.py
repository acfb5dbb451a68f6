"""Mirrored topology: half of a symmetric mesh, and that half made whole again."""

import numpy as np

from ..geometry.planes import grown, shrunk
from ..geometry.raster import cells_of
from ..geometry.topology import pieces_of
from ..geometry.triangles import NOTHING
from ..geometry.vectors import summed
from ..solid.mirror import Mirror
from ..wire.data import Mesh

_VIEW_SIZE = 56
_DEPTH_SLACK = 0.035  # On the canvas.
_MOST_CHANGED = 0.03  # As a share of the drawn view.
_PINHOLE = 16  # Vertices around it.
_OFF_PLANE = 2e-5


def facing_viewer(mirror: Mirror) -> Mirror:
    """The same plane, whose upper side is the half that the drawing shows more of."""
    sign = np.sign(mirror.normal @ [0.2, 0.02, 1]) or 1
    return Mirror(sign * mirror.normal, sign * mirror.offset)


def keeps_the_drawing(mesh: Mesh, mirror: Mirror) -> bool:
    """Whether the upper half and its reflection look as the mesh does from the drawing's side. It is on the canvas."""
    half = mesh.vertices[mirror.height(mesh.vertices) > 0]
    old, new = fronts = np.full((2, _VIEW_SIZE, _VIEW_SIZE), NOTHING)
    for front, points in zip(fronts, (mesh.vertices, np.concatenate([half, mirror.reflect(half)]))):
        np.maximum.at(front, cells_of(points, _VIEW_SIZE), points[:, 2].astype(np.float32))
    moved = sum(((a > NOTHING) & (grown(b, 3) == NOTHING)).sum() for a, b in (fronts, fronts[::-1]))
    changed = (new > grown(old, 3) + _DEPTH_SLACK) | (new < shrunk(old, 3) - _DEPTH_SLACK)
    return bool(moved <= 2 and changed.sum() < _MOST_CHANGED * (old > NOTHING).sum())


def upper_half(mesh: Mesh, mirror: Mirror) -> tuple[Mesh, np.ndarray]:
    """It is open along the plane, and (V,) bool tells the vertices of that seam."""
    heights, count = mirror.height(mesh.vertices), len(mesh.vertices)
    above = heights > _OFF_PLANE
    heights = np.where(above, heights, np.minimum(heights, -_OFF_PLANE))
    corners = above.take(mesh.faces)
    number = corners @ np.ones(3, np.int8)
    cut = np.flatnonzero((number == 1) | (number == 2))
    # Each face that is cut starts from the corner that is alone on its side.
    alone = number[cut] == 1
    start = (corners[cut] == alone[:, None]).argmax(1)
    a, b, c = (mesh.faces[cut, (start + k) % 3].astype(np.int64) for k in range(3))
    edges = np.concatenate([np.minimum(a, end) * count + np.maximum(a, end) for end in (b, c)])
    edges, index = np.unique(edges, return_inverse=True)
    (p, q), (ab, ac) = np.divmod(edges, count), index.reshape(2, -1) + count
    share = (heights[p] / (heights[p] - heights[q]))[:, None]
    seam = mesh.vertices[p] + share * (mesh.vertices[q] - mesh.vertices[p])
    seam -= mirror.height(seam)[:, None] * mirror.normal

    pieces = [
        np.column_stack(face)[kept]
        for face, kept in [((a, ab, ac), alone), ((ab, b, c), ~alone), ((ab, c, ac), ~alone)]
    ]
    faces = np.concatenate([mesh.faces[number == 3], *pieces]).astype(np.int32)
    return _tidied(np.concatenate([mesh.vertices, seam]), faces, np.arange(count + len(seam)) >= count, mirror)


def _tidied(vertices: np.ndarray, faces: np.ndarray, seam: np.ndarray, mirror: Mirror) -> tuple[Mesh, np.ndarray]:
    """Where the plane only grazes the surface it cuts off crumbs, which go, and leaves pinholes, which are closed."""
    piece = pieces_of(faces, len(vertices))
    crumbs = (np.bincount(piece) < 3 * _PINHOLE) & (np.bincount(piece, seam) > 0)
    faces = faces[~crumbs[piece[faces[:, 0]]]]
    edges = np.column_stack([faces.ravel(), faces[:, [1, 2, 0]].ravel()])[
        (seam[faces] & seam[faces[:, [1, 2, 0]]]).ravel()
    ]
    loop = pieces_of(edges, len(vertices))
    shut = np.flatnonzero(seam & (np.bincount(loop)[loop] < _PINHOLE) & ~crumbs[piece])
    if len(shut):
        _, first, own = np.unique(loop[shut], return_index=True, return_inverse=True)
        hubs = summed(own, vertices[shut]) / np.bincount(own)[:, None] + _OFF_PLANE * mirror.normal
        rims = edges[np.isin(edges[:, 0], shut)]
        fans = np.column_stack([rims[:, ::-1], len(vertices) + np.searchsorted(loop[shut[first]], loop[rims[:, 0]])])
        vertices[shut] += _OFF_PLANE * mirror.normal
        vertices, faces, seam = np.r_[vertices, hubs], np.r_[faces, fans], np.r_[seam, np.zeros(len(hubs), bool)]
        seam[shut] = False
    used = np.bincount(faces.ravel(), minlength=len(vertices)) > 0
    return Mesh(vertices[used], (np.cumsum(used, dtype=np.int32) - 1).take(faces)), seam[used]


def doubled(half: Mesh, seam: np.ndarray, mirror: Mirror) -> Mesh:
    twin = np.where(seam, np.arange(len(seam)), len(seam) + np.cumsum(~seam) - 1)
    vertices = np.concatenate([half.vertices, mirror.reflect(half.vertices[~seam])])
    return Mesh(vertices, np.concatenate([half.faces, twin[half.faces[:, ::-1]]]).astype(np.int32))
