"""What a file lists for each polygon and each corner, carried through an edit."""

from dataclasses import dataclass

import numpy as np
from manifold3d import triangulate

from ...geometry.triangles import counted
from ...geometry.vectors import dots, face_crosses, summed, unit
from ...wire.data import Mesh
from ...wire.edited import NEW, Edited
from ...wire.errors import InputError
from ..edges import shading


class Polygons:
    """Each takes its share, in `sizes`, of the vertices in `corners`. `triangles` (F, 3) index those corners."""

    def __init__(self, vertices: np.ndarray, corners: np.ndarray, sizes: np.ndarray) -> None:
        if not len(sizes):
            raise InputError("The file has no faces.")
        if sizes.min() < 3 or corners.min() < 0 or corners.max() >= len(vertices) or not np.isfinite(vertices).all():
            raise ValueError("a face does not match the vertices")
        self.corners, self.sizes = corners, sizes
        self.numbers, place = counted(sizes - 2)
        starts, firsts = np.cumsum(sizes) - sizes, np.cumsum(sizes - 2) - (sizes - 2)
        self.triangles = starts[self.numbers, None] + np.column_stack([0 * place, place + 1, place + 2])
        # A fan serves unless it folds back, as it may in a polygon that is not convex, or has a triangle of no area.
        crosses = face_crosses(vertices, corners[self.triangles])
        normals = summed(self.numbers, crosses)
        folded = dots(crosses, normals[self.numbers]) < 1e-9 * dots(normals, normals)[self.numbers]
        for number in np.unique(self.numbers[folded]):
            right = np.cross(normals[number], np.eye(3)[np.abs(normals[number]).argmin()])
            axes = unit(np.stack([right, np.cross(normals[number], right)]))
            found = triangulate([vertices[corners[starts[number] :][: sizes[number]]] @ axes.T], allow_convex=False)
            if len(found) == sizes[number] - 2:
                self.triangles[firsts[number] :][: len(found)] = starts[number] + found

    @property
    def faces(self) -> np.ndarray:
        return self.corners[self.triangles]

    @property
    def polygons(self) -> np.ndarray | None:
        return self.numbers if self.sizes.max() > 3 else None

    def after(self, edited: Edited) -> "Relisted":
        """A polygon that the edit left whole keeps its corners in their order."""
        whole, rest, sizes = edited.regrouped(self.numbers)
        first = rest[np.cumsum(sizes) - sizes] // 3
        # For each old corner, one of the edited mesh's that is the same.
        same, kept = np.zeros(len(self.corners), int), np.flatnonzero(edited.kinds != NEW)
        kept = kept[whole[self.numbers[edited.origins[kept]]]]
        same[self.triangles[edited.origins[kept]]] = 3 * kept[:, None] + np.arange(3)
        corners = np.r_[same[whole.repeat(self.sizes)], rest]
        used = np.arange(len(edited.vertices)) < len(edited.kept)
        used[edited.faces.ravel()[corners]] = True
        return Relisted(
            used,
            (np.cumsum(used) - 1)[edited.faces.ravel()[corners]],
            corners,
            np.r_[self.sizes[whole], sizes],
            np.r_[np.flatnonzero(whole), self.numbers[edited.origins[first]]],
            np.r_[np.zeros(whole.sum(), bool), edited.kinds[first] == NEW],
        )


@dataclass(frozen=True)
class Relisted:
    """The vertices of an edited mesh that are `used`; and each corner's number among those, and in the mesh's corners.

    Each polygon has a size and an old one to take after, and may be `new`.
    """

    used: np.ndarray
    numbers: np.ndarray
    corners: np.ndarray
    sizes: np.ndarray
    origins: np.ndarray
    new: np.ndarray


def normals_after(given: Mesh, normals: np.ndarray, edited: Edited) -> np.ndarray:
    """(F, 3, 3) from a file's own normals at the given mesh's corners. They turn as their faces have."""
    found, new = edited.at_corners(normals).reshape(-1, 3), (edited.kinds == NEW).repeat(3)
    if new.any():
        own, index = shading(edited)
        found[new] = own[index.ravel()[new]]
    elif len(moved := np.flatnonzero(edited.moved(given.vertices)[edited.faces].any(1))):
        around = np.flatnonzero(np.isin(edited.faces, edited.faces[moved]).any(1))
        now = face_crosses(edited.vertices, edited.faces[around])
        turns = unit(now) - unit(face_crosses(given.vertices, given.faces[edited.origins[around]]))
        corners, areas = (3 * around[:, None] + np.arange(3)).ravel(), np.linalg.norm(now, axis=1, keepdims=True)
        alike = distinct(edited.vertices[edited.faces.ravel()[corners]], found[corners].round(3))[1]
        sums = summed(alike, np.hstack([turns * areas, areas]).repeat(3, 0))
        found[corners] += (sums[:, :3] / sums[:, 3:].clip(1e-300))[alike]
    lengths = np.linalg.norm(found, axis=1)
    off = np.abs(lengths - 1) > 2e-4
    found[off] = unit(found[off])
    found[lengths < 1e-6] = (0, 0, 1)
    return found.reshape(-1, 3, 3)


def distinct(*tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For tables with the same (N, ...) rows: the first row of each kind, in their order, and each row's kind."""
    rows = np.hstack([np.ascontiguousarray(each + 0).reshape(len(each), -1).view(np.uint8) for each in tables])
    _, first, kind = np.unique(rows.view(f"V{rows.shape[1]}").ravel(), return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[kind]
