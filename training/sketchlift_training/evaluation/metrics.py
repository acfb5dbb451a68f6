"""The figures that score a mesh. docs/figures.md defines them."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from sketchlift.geometry.crossings import crossing
from sketchlift.geometry.frames import SURROUND, pixel_centres, to_pixels
from sketchlift.geometry.planes import depth_in, resized
from sketchlift.geometry.topology import half_edges, unpaired
from sketchlift.geometry.vectors import dots, face_crosses
from sketchlift.wire.data import Mesh, PointCloud, Result

from ..render import MISS, face_normals, hidden_from_all, render
from ..shapes.shape import PARTS

_REACH = 1.3  # Half the width of a view, in bounding radii of the true shape.
_PIXELS, _VOXELS, _SPACING, _NEAR = 160, 64, 0.012, 0.05
_VIEW, _WITHIN, _FOLD, _STEP = 512, 3, np.cos(np.radians(40)), 0.02
WORST = {"chamfer": 1.0, "hausdorff": 1.0, "normal": 90.0, "depth": 1.0, "volume": 1.0, "fscore": 0.0}
WORST |= {"front": 90.0, "lines": 0.0, "parts": np.nan}
UNSOUND = {"closed": 0.0, "whole": 0.0, "uncut": 0.0, "tunnels": np.nan}
_IN_A_PACK = {"body": "torso"} | dict.fromkeys(["ear", "eye", "nose", "mouth"], "head")
NO_FIT = dict.fromkeys(["covered", "outline", "filled", "deep"], 0.0)


@dataclass(frozen=True)
class _Seen:
    """A shape as the surrounding cameras see it, in units of _REACH."""

    heights: np.ndarray
    points: np.ndarray
    normals: np.ndarray

    @classmethod
    def of(cls, vertices: np.ndarray, faces: np.ndarray) -> "_Seen":
        vertices, ticks = vertices / _REACH, pixel_centres(_PIXELS)
        heights, points, hit_faces = [], [], []
        for camera in SURROUND:
            _, (z,), (face,) = render(vertices @ camera.T, faces, _PIXELS, layers=1)
            rows, columns = np.nonzero(face >= 0)
            heights.append(z)
            points.append(np.column_stack([ticks[columns], ticks[rows], z[rows, columns]]) @ camera)
            hit_faces.append(face[rows, columns])
        cells = np.floor(np.concatenate(points) * _REACH / _SPACING).astype(np.int64)
        one_per_cell = np.unique(cells @ [1 << 40, 1 << 20, 1], return_index=True)[1]
        normals = face_normals(vertices, faces)[np.concatenate(hit_faces)[one_per_cell]]
        return cls(np.stack(heights), np.concatenate(points)[one_per_cell], normals)

    def solid(self) -> np.ndarray:
        centres = np.stack(np.meshgrid(*[pixel_centres(_VOXELS)] * 3, indexing="ij"), -1).reshape(-1, 3)
        solid = hidden_from_all(centres, SURROUND, self.heights).reshape((_VOXELS,) * 3)
        solid[tuple(np.round(to_pixels(self.points, _VOXELS)).clip(0, _VOXELS - 1).astype(int).T)] = True
        return solid


def _ball(mesh: Mesh) -> tuple[np.ndarray, float]:
    centre = (mesh.vertices.min(0) + mesh.vertices.max(0)) / 2
    return centre, np.linalg.norm(mesh.vertices - centre, axis=1).max()


def outside_of(mesh: Mesh) -> PointCloud:
    """Evenly spread points on what the surrounding cameras see. Their normals may point either way."""
    centre, radius = _ball(mesh)
    seen = _Seen.of((mesh.vertices - centre) / radius, mesh.faces)
    return PointCloud(seen.points * (_REACH * radius) + centre, seen.normals)


def against_truth(mesh: Mesh, truth: Mesh) -> dict[str, float]:
    """Both are in the sketch frame. An offset in depth is forgiven, since a drawing cannot tell it."""
    centre, radius = _ball(truth)
    true = _Seen.of((truth.vertices - centre) / radius, truth.faces)
    vertices = (mesh.vertices - centre) / radius
    vertices[:, 2] -= (vertices[:, 2].min() + vertices[:, 2].max()) / 2
    unmoved = _Seen.of(vertices, mesh.faces).points
    if not len(unmoved):
        return WORST
    vertices[:, 2] += (true.points[:, 2].mean() - unmoved[:, 2].mean()) * _REACH
    ours = _Seen.of(vertices, mesh.faces)

    distances, angles = [], []
    for source, target in [(ours, true), (true, ours)]:
        distance, nearest = cKDTree(target.points, 32, balanced_tree=False).query(source.points)
        cosines = np.abs(dots(source.normals, target.normals[nearest]))
        distances.append(distance * _REACH)
        angles.append(np.degrees(np.arccos(cosines.clip(max=1))).mean())
    precision, recall = ((distance < _NEAR).mean() for distance in distances)
    both = (ours.heights > MISS) & (true.heights > MISS)
    solid, true_solid = ours.solid(), true.solid()
    return {
        "chamfer": float(np.mean([distance.mean() for distance in distances])),
        "hausdorff": max(distance.max() for distance in distances),
        "normal": float(np.mean(angles)),
        "depth": np.abs(ours.heights - true.heights)[both].mean() * _REACH if both.any() else WORST["depth"],
        "volume": 1 - (solid & true_solid).sum() / (solid | true_solid).sum(),
        "fscore": 2 * precision * recall / max(precision + recall, 1e-9),
    }


def in_drawn_view(mesh: Mesh, truth: Mesh, ink: np.ndarray) -> dict[str, float]:
    """How much of the drawing is in the surface. `lines` is NaN if next to no inner line is drawn."""
    ours, true = _DrawnView.of(mesh), _DrawnView.of(truth)
    cosines = (ours.normals * true.normals).sum(2)[ours.mask & true.mask]
    on_ink = depth_in(resized(ink, _VIEW) < 0.25) <= _WITHIN
    wanted = true.edges & on_ink & (depth_in(true.mask) > 2 * _WITHIN)
    return {
        "front": np.degrees(np.arccos(cosines.clip(-1, 1))).mean() if len(cosines) else WORST["front"],
        "lines": np.mean(depth_in(~ours.edges)[wanted] <= _WITHIN) if wanted.sum() > 100 else np.nan,
    }


@dataclass(frozen=True)
class _DrawnView:
    """What the drawing's camera sees. `edges` are where the surface folds by 40 degrees, or steps."""

    mask: np.ndarray
    normals: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(cls, mesh: Mesh) -> "_DrawnView":
        _, (z,), (face,) = render(mesh.vertices * 2, mesh.faces, _VIEW, layers=1)
        normals, edges = face_normals(mesh.vertices, mesh.faces)[face] * (face >= 0)[..., None], np.zeros_like(z, bool)
        for axis in (0, 1):
            edges |= np.einsum("...k,...k", np.roll(normals, 1, axis), np.roll(normals, -1, axis)) < _FOLD
            edges |= np.abs(np.roll(z, 1, axis) + np.roll(z, -1, axis) - 2 * z) > _STEP
        return cls(face >= 0, normals, edges & (face >= 0))


def against_ink(mesh: Mesh, ink: np.ndarray) -> dict[str, float]:
    """`ink` is a square bool image, rows running upward, and the mesh is in that image's sketch frame."""
    shadow = render(mesh.vertices * 2, mesh.faces, len(ink), layers=1).hits > 0
    if not shadow.any() or not ink.any():
        return NO_FIT
    size, extent = np.ptp(np.argwhere(ink), axis=0).max(), np.ptp(mesh.vertices, axis=0)
    rim = shadow ^ ndimage.binary_erosion(shadow)
    return {
        "covered": np.mean(ndimage.distance_transform_edt(~shadow)[ink] <= 0.015 * size),
        "outline": np.mean(ndimage.distance_transform_edt(~ink)[rim] <= 0.03 * size),
        "filled": np.mean(shadow[ndimage.binary_fill_holes(ink)]),
        "deep": extent[2] / extent[:2].max(),
    }


def parts_right(result: Result, truth: Mesh, parts: np.ndarray) -> float:
    """The share of the labelled true surface whose nearest vertex has its part; NaN if none is labelled."""
    if not parts.any():
        return np.nan
    areas = np.linalg.norm(face_crosses(truth.vertices, truth.faces), axis=1) * (parts > 0)
    rng, vertices = np.random.default_rng(0), result.mesh.vertices
    chosen = rng.choice(len(areas), 3000, p=areas / areas.sum())
    points = np.einsum("nk,nkj->nj", rng.dirichlet([1, 1, 1], len(chosen)), truth.vertices[truth.faces[chosen]])
    points[:, 2] += vertices[:, 2].mean() - points[:, 2].mean()
    found = np.array([_IN_A_PACK.get(name, name) for name in result.part_names])[result.vertex_parts]
    names = ["leg" if name == "arm" and result.category == "quadruped" else name for name in PARTS]
    return float(np.mean(found[cKDTree(vertices).query(points)[1]] == np.array(names)[parts[chosen]]))


def soundness(mesh: Mesh) -> dict[str, float]:
    edges = half_edges(mesh)
    closed = not len(unpaired(edges, mesh)) and np.linalg.det(mesh.vertices[mesh.faces]).sum() > 0
    piece = connected_components(edges, directed=False)[1][mesh.faces[:, 0]]
    euler = len(np.unique(mesh.faces)) - len(mesh.faces) / 2
    return {
        "closed": float(closed),
        "whole": float(np.bincount(piece).max() >= 0.95 * len(piece)),
        "uncut": float(not len(crossing(mesh.vertices, mesh.faces, np.arange(len(mesh.faces))))),
        "tunnels": len(np.unique(piece)) - euler / 2,
    }
