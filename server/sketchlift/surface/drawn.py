"""The drawn side of a mesh. A grid rounds every crease, and the ink and the sharpened normals put them back."""

from dataclasses import dataclass

import numpy as np

from ..geometry.planes import sampled, shrunk
from ..geometry.raster import INK_SIZE, cells_of
from ..geometry.topology import touching
from ..geometry.vectors import dots, face_crosses, summed, unit
from ..sketch.covering import Cover
from ..solid.first_pass import FirstPass
from ..views.network import PIXEL
from ..wire.data import Mesh
from .relief import Creases, creases_of, marks_of

_SKIN = 1.5  # In voxels. What lies deeper than this behind the visible layer's front is hidden.
_DEEP, _WIDE = 0.6, 2.2  # A fold's depth and half width, in voxels. At its middle it turns by about 50 degrees.
_STEEP = 0.8  # The slope of a step, beyond what the normals say.
_AGREE, _WALL = 0.4, 0.75  # Cosines to the drawn normal: the least that follows it, and the most for a steep wall.


@dataclass(frozen=True)
class DrawnSide:
    """All points are in the canvas frame, and meshes have edges about a voxel long. `cover` is the Sketch's."""

    ink: np.ndarray
    first: FirstPass
    cover: Cover | None = None

    def shows(self, points: np.ndarray) -> np.ndarray:
        """Which of the (N, 3) points on the surface are not behind anything."""
        front = self.first.visible.front
        return points[:, 2] > shrunk(front, 3)[cells_of(points, len(front))] - _SKIN * self.first.solid.voxel

    def normals(self, centres: np.ndarray, normals: np.ndarray, rounded: bool) -> np.ndarray:
        """The (F, 3) normals of faces, with the drawn ones in place of those that show.

        Toward the rim of a `rounded` thing they fade out, or they would leave a crease all along it. The wall of a
        step is stood on end, since one part passes behind another there.
        """
        seen = np.flatnonzero(normals[:, 2] > 0.1)
        seen = seen[self.shows(centres[seen])]
        own, wanted = normals[seen], unit(sampled(self.first.normal, centres[seen]).T)
        likeness = dots(wanted, own)
        share = (likeness > _AGREE) * (((own[:, 2] - 0.2) / 0.4).clip(0, 1) if rounded else 1.0)
        wall = (likeness < _WALL) & (own[:, 2] < np.minimum(wanted[:, 2], 0.55))
        # The grid leaves a low step as a gentle ramp, which the drawn normals on its two sides would flatten.
        rise = sampled(np.stack(np.gradient(self.first.visible.front / np.float32(PIXEL))[::-1]), centres[seen]).T
        unexplained = rise * wanted[:, 2:] + wanted[:, :2]
        wall |= (dots(unexplained, unexplained) > _STEEP**2) & (dots(unexplained, own[:, :2]) < -_STEEP / 4)
        wanted[wall], share[wall] = unit(own[wall] * [1, 1, 0]), 1
        normals = normals.copy()
        normals[seen] = unit(own + share[:, None] * (wanted - own))
        return normals

    def engraved(self, mesh: Mesh) -> Mesh:
        """With edges along the inner lines, a fold at each that is an edge, and relief within closed marks."""
        vertices, voxel = mesh.vertices.astype(np.float32), self.first.solid.voxel
        creases = creases_of(self.ink, self.first)
        if not creases.inner.any():
            return mesh
        marks = marks_of(self.ink, self.first, creases)
        cells = cells_of(vertices, INK_SIZE)
        crease, seen = creases.nearest[cells], self.shows(vertices)
        offset = creases.points[crease] - vertices[:, :2]
        beside = seen & creases.inner[crease] & (dots(offset, offset) < (_WIDE * voxel) ** 2)
        touched = beside | seen & (marks[cells] != 0)
        faces = touching(mesh.faces, touched)
        normals = unit(summed(faces.ravel(), face_crosses(vertices, faces).repeat(3, 0), len(vertices)))
        facing = normals[:, 2] > 0.3

        vertices = _snapped(vertices, faces, normals, np.flatnonzero(beside & facing), creases, voxel)
        moved = np.flatnonzero(touched & facing)
        offset, crease = creases.points[crease[moved]] - vertices[moved, :2], crease[moved]
        # The line's points are a little apart, so only past its end does the way along it count.
        aside = np.maximum(np.abs(dots(offset, creases.across[crease])), np.sqrt(dots(offset, offset)) - voxel / 2)
        profile = (1 - aside / np.sqrt(normals[moved, 2]) / (_WIDE * voxel)).clip(0) ** 2
        rise = profile * creases.lacking[crease] * _DEEP * voxel + sampled(marks, vertices[moved])
        vertices[moved] += rise[:, None] * normals[moved]
        return Mesh(vertices, mesh.faces)


def _snapped(
    vertices: np.ndarray, faces: np.ndarray, normals: np.ndarray, free: np.ndarray, creases: Creases, voxel: float
) -> np.ndarray:
    """Of each edge that crosses a line, the nearer end slides onto it if it is `free`."""
    crease = creases.nearest[cells_of(vertices[free], INK_SIZE)]
    across = creases.across[crease]
    flat = across * dots(creases.points[crease] - vertices[free, :2], across)[:, None]
    move, far = np.zeros_like(vertices), np.full(len(vertices), 9 * voxel)
    move[free] = np.column_stack([flat, -dots(flat, normals[free, :2]) / normals[free, 2]])
    far[free] = np.sqrt(dots(move[free], move[free]))
    a, b = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    nearer = (far[a] <= far[b]) & (far[a] < 0.8 * voxel)
    a, b = a[nearer], b[nearer]
    chosen = np.zeros(len(vertices), bool)
    chosen[a[dots(move[a, :2], (vertices[a] + move[a] - vertices[b])[:, :2]) <= 0]] = True

    # A face with all its corners on one line would be a sliver that points anywhere.
    near = touching(faces, chosen)
    before = face_crosses(vertices, near)
    for _ in range(2):
        after = face_crosses(vertices + move * chosen[:, None], near)
        thin = near[dots(before, after) < 0.12 * dots(before, before)]
        chosen[thin[np.arange(len(thin)), (far[thin] * chosen[thin]).argmax(1)]] = False
    return vertices + move * chosen[:, None]
