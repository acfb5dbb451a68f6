"""The mesh that is being edited, as one closed surface whose faces remember where they came from."""

from dataclasses import dataclass, replace

import numpy as np
from manifold3d import Manifold, ManifoldError, Mesh64
from scipy.spatial import cKDTree

from ..geometry.topology import pieces_of
from ..geometry.vectors import dots, face_crosses
from ..wire.data import MOST_POINTS, Mesh
from ..wire.edited import KEPT, NEW, SPLIT
from ..wire.errors import InputError

_SAME = 2e-6  # As a share of the mesh's size: about what a file's rounding leaves between two copies of a vertex.


@dataclass(frozen=True)
class Shell:
    """The first `vertices` are the given mesh's, though `faces` use only one of any that were split at a seam.

    `kinds`, `origins` and `shares` are as an Edited's, but a NEW face's origin is a face of the tools.
    """

    vertices: np.ndarray
    faces: np.ndarray
    kinds: np.ndarray
    origins: np.ndarray
    shares: np.ndarray

    def only(self, faces: np.ndarray) -> "Shell":
        return Shell(self.vertices, self.faces[faces], self.kinds[faces], self.origins[faces], self.shares[faces])

    def turned(self) -> "Shell":
        """Inside out."""
        return replace(self, faces=self.faces[:, ::-1], shares=self.shares[:, ::-1])

    def volumes(self) -> np.ndarray:
        """(F,) what each face adds to the volume."""
        centred = self.vertices - self.vertices[self.faces[0, 0]]
        return dots(centred[self.faces[:, 0]], face_crosses(centred, self.faces)) / 6

    def solid(self) -> Manifold:
        return solid_of(self.vertices, self.faces, 0)

    def after(self, result: Manifold) -> "Shell":
        """What is left of an unedited shell in a boolean of its `solid` with tools, whose faces are numbered after."""
        out = result.to_mesh64()
        points, faces = np.asarray(out.vert_properties), np.asarray(out.tri_verts, int).reshape(-1, 3)
        source = np.asarray(out.face_id, int)
        old = np.flatnonzero(source < len(self.faces))
        given = self.faces[source[old]]
        # A boolean leaves its inputs' vertices exactly where they were, which is how they are told again.
        marks, given_marks = (each[:, 0] + np.e * each[:, 1] + np.pi * each[:, 2] for each in (points, self.vertices))
        same = marks[faces[old]][:, :, None] == given_marks[given][:, None, :]
        face, corner, match = np.nonzero(same)
        number = np.full(len(points), -1)
        number[faces[old[face], corner]] = given[face, match]
        fresh = np.flatnonzero(number < 0)
        number[fresh] = len(self.vertices) + np.arange(len(fresh))
        vertices, faces = np.vstack([self.vertices, points[fresh]]), number[faces]

        kinds, origins = np.full(len(faces), NEW, np.uint8), source - len(self.faces)
        shares = np.zeros((len(faces), 3, 3), np.float32)
        whole = np.bincount(face, minlength=len(old)) == 3
        kinds[old], origins[old] = np.where(whole, KEPT, SPLIT), self.origins[source[old]]
        faces[old[whole]], shares[old[whole]] = given[whole], self.shares[source[old[whole]]]
        split = old[~whole]
        within = _barycentric(vertices[faces[split]], self.vertices[given[~whole]])
        exact = same[~whole]
        within = np.where(exact.any(2, keepdims=True), np.eye(3)[exact.argmax(2)], within)
        shares[split] = within @ self.shares[source[split]]
        return Shell(vertices, faces, kinds, origins, shares)


def solid_of(vertices: np.ndarray, faces: np.ndarray, first: int) -> Manifold:
    """Its faces are numbered from `first`."""
    numbers = np.arange(first, first + len(faces), dtype=np.uint64)
    try:
        return Manifold(Mesh64(np.ascontiguousarray(vertices, float), faces.astype(np.uint64, "C"), face_id=numbers))
    except ManifoldError as error:
        raise InputError("The mesh is not a solid: it has edges at which more than two faces meet.") from error


def shell_of(mesh: Mesh) -> Shell:
    """Refuses a mesh that is not closed, once vertices that are split at seams count as one."""
    _check(mesh)
    vertices, faces = mesh.vertices.astype(float), mesh.faces.astype(int)
    if len(rim := np.unique(_unmatched(faces, len(vertices)))):
        _, first, place = np.unique(vertices[rim].view("V24").ravel(), return_index=True, return_inverse=True)
        near = cKDTree(vertices[rim[first]]).query_pairs(_SAME * np.ptp(vertices, axis=0).max(), output_type="ndarray")
        piece, welded = pieces_of(near, len(first)), np.arange(len(vertices))
        welded[rim] = rim[first[np.unique(piece, return_index=True)[1]]][piece[place]]
        faces = welded[faces]
        if len(gaps := _unmatched(faces, len(vertices))):
            raise InputError(_fault(gaps, faces, len(vertices)))
    proper = np.flatnonzero((faces != faces[:, [1, 2, 0]]).all(1))
    if len(proper) < 4:
        raise InputError("The mesh has no volume.")
    same = np.broadcast_to(np.eye(3, dtype=np.float32), (len(proper), 3, 3))
    return Shell(vertices, faces[proper], np.full(len(proper), KEPT, np.uint8), proper, same)


def _check(mesh: Mesh) -> None:
    vertices, faces = mesh.vertices, mesh.faces
    if vertices.shape[1:] != (3,) or faces.shape[1:] != (3,) or faces.dtype.kind not in "iu":
        raise InputError("A mesh needs vertices of shape (V, 3), and whole numbers of shape (F, 3) for its faces.")
    if not 4 <= len(faces) <= MOST_POINTS or faces.min() < 0 or faces.max() >= len(vertices):
        raise InputError(f"Only a closed mesh can be edited, of 4 to {MOST_POINTS:,} faces that name its own vertices.")
    if not (np.abs(vertices) < 1e30).all():
        raise InputError("The mesh has coordinates that are not finite numbers.")
    shapes = {"polygons": (len(faces),), "sharp": faces.shape, "colours": vertices.shape, "uvs": (*faces.shape, 2)}
    for name, shape in shapes.items():
        if (values := getattr(mesh, name)) is not None and (values.shape != shape or not np.isfinite(values).all()):
            raise InputError(f"The mesh's {name} must be finite numbers of shape {shape}.")


def _edge_keys(faces: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Of each edge, and of its reverse."""
    tails, heads = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    return tails * count + heads, heads * count + tails


def _unmatched(faces: np.ndarray, count: int) -> np.ndarray:
    """(N, 2) the edges that are walked more often one way than back."""
    there, back = map(np.sort, _edge_keys(faces, count))
    if np.array_equal(there, back):
        return np.zeros((0, 2), int)
    keys, uses = np.unique(there, return_counts=True)
    keys = keys[uses > np.searchsorted(back, keys, "right") - np.searchsorted(back, keys)]
    return np.column_stack(np.divmod(keys, count))


def _fault(gaps: np.ndarray, faces: np.ndarray, count: int) -> str:
    keys, uses = np.unique(np.minimum(*_edge_keys(faces, count)), return_counts=True)
    if rims := int((uses[np.searchsorted(keys, gaps.min(1) * count + gaps.max(1))] % 2).sum()):
        return f"The mesh is open: {rims:,} of its edges lack a face. Close its holes, and edit it again."
    return "Some of the mesh's faces are inside out. Recalculate its normals, and edit it again."


def _barycentric(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """(N, 3, 3) three points' shares of each triangle's corners."""
    sides = triangles[:, 1:] - triangles[:, :1]
    later = (points - triangles[:, :1]) @ np.linalg.pinv(sides, 1e-12)
    shares = np.concatenate([1 - later.sum(2, keepdims=True), later], 2)
    shares[shares < 1e-7] = 0
    return shares / shares.sum(2, keepdims=True)
