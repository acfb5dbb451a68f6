"""Filling a mesh's textures. The surface is sampled at half their size, and the drawing is read at their full size."""

import cv2
import numpy as np
from scipy.spatial import cKDTree

from ..geometry.frames import to_pixels
from ..geometry.planes import spread
from ..geometry.triangles import Fragments, fragments
from ..geometry.vectors import dots, face_crosses, unit
from ..wire.data import Mesh
from .atlas import Atlas
from .edges import shading
from .painting import Decal
from .tangents import tangents_of

_SAMPLES = (256, 1024)  # Across.
_LEAST_AGREEMENT = 0.25  # The cosine between a dense face and the light one that stands for it.


class Texels:
    """The (3, N) `points` and `normals` of the surface under a mesh's texels, which a texture's padding repeats."""

    def __init__(self, mesh: Mesh, atlas: Atlas, size: int) -> None:
        self.mesh, self.atlas, self.size, self.across = mesh, atlas, size, int(np.clip(size // 2, *_SAMPLES))
        x, y = np.ascontiguousarray(atlas.uvs.T) * self.across - 0.5
        hits = fragments(x, y, self.across)
        # An island may be too thin to cover the middle of any texel.
        middles = np.round(y.mean(0)).astype(np.int32) * self.across + np.round(x.mean(0)).astype(np.int32)
        covered = np.zeros(self.across**2, bool)
        covered[hits.pixel] = True
        missed = np.flatnonzero(~covered.take(middles))
        shares = np.concatenate([hits.shares, np.full((2, len(missed)), 1 / 3, np.float32)], 1)
        self._hits = Fragments(np.r_[hits.pixel, middles[missed]], np.r_[hits.face, missed], shares)
        number = np.full(self.across**2, -1, np.int32)
        number[self._hits.pixel] = np.arange(len(self._hits.pixel))
        self._nearest = spread(number.reshape(self.across, -1), number.reshape(self.across, -1) >= 0)

        self._shading = shading(mesh)
        self.points, self.normals = self.blend(mesh.vertices, mesh.faces), self.blend(*self._shading)

    @property
    def facings(self) -> np.ndarray:
        """As the normals, but for a face's own where smooth shading turns far from it, as on a light mesh's walls."""
        normals, index = self._shading
        own = unit(face_crosses(self.mesh.vertices, self.mesh.faces)).repeat(3, 0)
        corners = normals.take(index.ravel(), 0)
        corners += (own - corners) * ((0.95 - dots(own, corners)) / 0.15).clip(0, 1)[:, None]
        return self.blend(corners, np.arange(index.size).reshape(-1, 3))

    def blend(self, values: np.ndarray, index: np.ndarray) -> np.ndarray:
        """(D, N) from the (V, D) values that the faces' corners `index`."""
        return self._hits.blend(np.ascontiguousarray(values.T, np.float32).take(index.T, 1))

    def texture(self, base: np.ndarray, decals: list[Decal]) -> np.ndarray:
        """(size, size, 3) with rows running upward, from the (N, 3) colours and what goes over them."""
        size = max(self.size, self.across)
        picture = self._enlarged(base, size)
        for decal in decals:
            places = self._enlarged(np.ascontiguousarray(to_pixels(decal.places, len(decal.picture)).T), size)
            over = cv2.remap(decal.picture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
            weights = self._enlarged(decal.weights, size)
            picture = cv2.blendLinear(picture, over, 1 - weights, weights)
        return self._at_most_size(picture)

    def normal_map(self, dense: Mesh) -> np.ndarray:
        """The `dense` mesh's normals in this one's tangent space, green up, with rows running upward."""
        vertices = dense.vertices.astype(np.float32)
        crosses = face_crosses(vertices, dense.faces)
        island = self.atlas.island.take(self._hits.face)
        every = slice(None, None, len(island) // 12_000 + 1)
        tree = cKDTree(self.points.T[every], balanced_tree=False, compact_nodes=False)
        # Each dense face goes to the island that is nearest, and lands on it as the light faces did.
        near = island[every].take(tree.query(vertices, eps=2)[1]).take(dense.faces[:, 0])
        middles, maps = sum(vertices.take(corner, 0) for corner in dense.faces.T) / 3, self.atlas.maps.take(near, 0)
        where = (np.einsum("fij,fj->if", maps[..., :3], middles) + maps[..., 3].T) * self.across
        column, row = where.astype(np.int32).clip(0, self.across - 1)
        texel = self._nearest[row, column]
        normals = unit(crosses)
        fits = (island.take(texel) == near) & (dots(normals, self.normals.T.take(texel, 0)) > _LEAST_AGREEMENT)
        at = (row * self.across + column)[fits]
        sums = cv2.merge([np.bincount(at, axis, self.across**2).astype(np.float32) for axis in normals[fits].T])
        width = 0.6 * np.sqrt(len(island) / len(crosses)) + 0.3
        found = cv2.GaussianBlur(sums.reshape(self.across, -1, 3), (0, 0), width).reshape(-1, 3)
        found = found.take(self._hits.pixel, 0).T + 0.01 / width**2 * self.normals

        (tx, ty, tz), (nx, ny, nz) = along, up = self.blend(*tangents_of(self.mesh, self.atlas.uvs)), self.normals
        across = np.stack([ny * tz - nz * ty, nz * tx - nx * tz, nx * ty - ny * tx])
        local = unit(np.column_stack([np.einsum("in,in->n", axis, found) for axis in (along, across, up)]))
        return self._at_most_size((local * 127.5 + 128).astype(np.uint8).take(self._nearest, 0))

    def _enlarged(self, values: np.ndarray, size: int) -> np.ndarray:
        return cv2.resize(values.take(self._nearest, 0), (size, size))

    def _at_most_size(self, picture: np.ndarray) -> np.ndarray:
        size = min(self.size, len(picture))
        return picture if size == len(picture) else cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA)
