"""Forms united into one solid, and the lines that a drawing of it would have."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np
from manifold3d import Manifold, Mesh64

from ..geometry.vectors import dots, face_crosses, unit
from .forms import Form
from .ink import SPACING, Marks, normals_of
from .lens import Lens

DRAFT = 24  # The segments in a circle while it is fitted.
_CREASE = np.cos(np.radians(24))
_FAINT = np.cos(np.radians(50))  # A gentler crease is often left out of a drawing.
_CLEARANCE = 0.012  # A line is hidden by what is this far in front of it.


@dataclass(frozen=True)
class Model:
    forms: tuple[Form, ...]
    lens: Lens

    @cached_property
    def draft(self) -> "Solid":
        return built(self, DRAFT)

    @cached_property
    def uncut(self) -> "Model":
        return self.only([not form.cut for form in self.forms])

    def only(self, wanted: list[bool]) -> "Model":
        return self if all(wanted) else Model(tuple(compress(self.forms, wanted)), self.lens)

    def plus(self, forms: Iterable[Form]) -> "Model":
        more = tuple(forms)
        return Model(self.forms + more, self.lens) if more else self


@dataclass(frozen=True)
class Edges(Marks):
    """Points on a solid's visible creases and outlines. `at` (N, 3) is each in the object frame, and `sides` (N, 2)
    the triangles that meet there. A drawing may well lack those that are `faint`."""

    at: np.ndarray
    sides: np.ndarray
    faint: np.ndarray


@dataclass(frozen=True)
class Solid:
    """A model's mesh in the object frame. Each of its `faces` is part of the triangle `sources` (F, 3) of the form
    `owners` (F,), in that form's own numbering of vertices."""

    manifold: Manifold
    vertices: np.ndarray
    faces: np.ndarray
    owners: np.ndarray
    sources: np.ndarray
    lens: Lens

    @cached_property
    def normals(self) -> np.ndarray:
        return unit(face_crosses(self.vertices, self.faces))

    @cached_property
    def seen(self) -> np.ndarray:
        """(V, 3) the vertices in the canvas frame."""
        return self.lens.project(self.vertices)

    @cached_property
    def toward(self) -> np.ndarray:
        """(F,) which triangles face the eye."""
        return face_crosses(self.seen, self.faces)[:, 2] > 1e-10

    def first_hits(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At each of (N, 2) canvas points, the nearest triangle and its canvas z; or -1 and minus infinity."""
        facing = np.flatnonzero(self.toward)
        corners = self.seen[self.faces[facing]]
        low, high = corners.min(1).astype(np.float32), corners.max(1).astype(np.float32)
        x, y = points.T.astype(np.float32)[:, :, None]
        boxed = (x >= low[:, 0]) & (x <= high[:, 0]) & (y >= low[:, 1]) & (y <= high[:, 1])
        point, face = np.divmod(np.flatnonzero(boxed), max(len(facing), 1))
        dx, dy = corners[face, :, 0] - points[point, :1], corners[face, :, 1] - points[point, 1:]
        shares = dx[:, [1, 2, 0]] * dy[:, [2, 0, 1]] - dx[:, [2, 0, 1]] * dy[:, [1, 2, 0]]
        hit = (shares > -1e-12).all(1)
        point, face, depth = point[hit], face[hit], (dots(shares, corners[face, :, 2]) / shares.sum(1))[hit]
        order = np.argsort(depth)
        faces, depths = np.full(len(points), -1), np.full(len(points), -np.inf)
        faces[point[order]], depths[point[order]] = facing[face[order]], depth[order]
        return faces, depths

    @cached_property
    def edges(self) -> Edges:
        ends, sides = edges_of(self.faces)
        cosines, toward = dots(self.normals[sides[:, 0]], self.normals[sides[:, 1]]), self.toward[sides].sum(1)
        drawn = ((toward == 1) & (cosines < 1 - 1e-6)) | ((toward == 2) & (cosines < _CREASE))
        ends, sides, faint = ends[drawn], sides[drawn], ((toward == 2) & (cosines > _FAINT))[drawn]
        start, span = self.seen[ends[:, 0]], self.seen[ends[:, 1]] - self.seen[ends[:, 0]]
        counts = np.diff(np.round(np.r_[0, np.hypot(*span[:, :2].T).cumsum()] / SPACING)).astype(int)
        edge = np.repeat(np.arange(len(counts)), counts)
        share = (np.arange(len(edge)) - (counts.cumsum() - counts)[edge] + 0.5) / counts[edge]
        points = start[edge] + share[:, None] * span[edge]
        normals, own = normals_of(span[:, :2])[edge], self.toward[sides[edge]]
        # An outline is tested just beside its own face, which also finds whether the background is there.
        behind = self.first_hits(points[:, :2] + 1e-4 * normals * (own @ [1, -1])[:, None])[1]
        seen = behind < points[:, 2] + _CLEARANCE
        points, edge = points[seen], edge[seen]
        at = self.lens.unproject(points)
        return Edges(points[:, :2], normals[seen], np.isinf(behind[seen]), at, sides[edge], faint[edge])


def built(model: Model, segments: int) -> Solid:
    whole, sources = Manifold(), []
    owners: list[int] = []
    for number, form in enumerate(model.forms):
        part, largest = _part(form, segments, len(owners))
        whole = whole - part if form.cut else whole + part
        sources.append(largest)
        owners += [number] * len(largest)
    mesh = whole.to_mesh64()
    names = np.asarray(mesh.face_id, int)
    vertices, faces = np.array(mesh.vert_properties)[:, :3], np.asarray(mesh.tri_verts, int)
    return Solid(whole, vertices, faces, np.array(owners)[names], np.concatenate(sources)[names], model.lens)


@lru_cache(64)  # Each trial of a further form builds the earlier ones again.
def _part(form: Form, segments: int, first: int) -> tuple[Manifold, np.ndarray]:
    """With its polygons numbered from `first`; and the largest triangle of each, which best says how it moves."""
    (faces, polygons), vertices = form.faces(segments), form.vertices(form.values, segments)
    order = np.argsort(np.abs(face_crosses(vertices, faces)).sum(1))
    largest = np.zeros((polygons.max() + 1, 3), int)
    largest[polygons[order]] = faces[order]
    return _manifold(vertices, faces, polygons + first), largest


def manifold_of(form: Form, segments: int) -> Manifold:
    return _manifold(form.vertices(form.values, segments), *form.faces(segments))


def triangles_of(vertices: np.ndarray, faces: np.ndarray) -> Manifold:
    """A closed mesh in which each triangle is a polygon, and shares its number with none of a model's."""
    return _manifold(vertices, faces, (1 << 24) + np.arange(len(faces)))


def _manifold(vertices: np.ndarray, faces: np.ndarray, polygons: np.ndarray) -> Manifold:
    triangles, names = np.ascontiguousarray(faces, np.uint64), polygons.astype(np.uint64)
    return Manifold(Mesh64(np.array(vertices, float, order="C"), triangles, face_id=names))


def edges_of(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(E, 2) the ends of each edge of a closed mesh, and (E, 2) the triangles on its two sides."""
    start, end = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    halves = np.argsort(np.minimum(start, end) << 32 | np.maximum(start, end)).reshape(-1, 2)
    return np.column_stack([start[halves[:, 0]], end[halves[:, 0]]]), halves // 3
