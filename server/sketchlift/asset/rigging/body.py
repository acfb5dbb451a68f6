"""A body as a graph of medial balls, on which limbs are paths."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, dijkstra, minimum_spanning_tree
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ...geometry.triangles import fragments
from ...geometry.vectors import face_crosses, summed, unit
from ...wire.data import Mesh
from ...wire.errors import InputError

_ACROSS, _MOST_CELLS = 120, 400_000
_RIDGE = 0.62  # The depth's slope is 1 but at the medial axis, where it is less than this.
_MOST_BALLS = 700
_BRIDGE = 3  # How many times its length a step through the air costs.


@dataclass(frozen=True)
class Interior:
    """`depths[i, j, k]` is how far inside the mesh the point `origin + voxel * (i, j, k)` is, or 0."""

    depths: np.ndarray
    origin: np.ndarray
    voxel: float

    @classmethod
    def of(cls, mesh: Mesh) -> "Interior":
        low, extent = mesh.vertices.min(0), np.ptp(mesh.vertices, axis=0)
        voxel = max(extent.max() / _ACROSS, np.cbrt(extent.prod() / _MOST_CELLS))
        shape = (extent / voxel).astype(int) + 5
        origin = low + extent / 2 - voxel * (shape // 2 + 0.013)  # Off any face that lies square in the middle.
        x, y, z = np.ascontiguousarray((mesh.vertices - origin).T / voxel, np.float32).take(mesh.faces.T, 1)
        size = int(shape[:2].max())
        hits = fragments(x, y, size)
        entering = np.sign((x[2] - x[0]) * (y[1] - y[0]) - (x[1] - x[0]) * (y[2] - y[0]))
        cells = np.ravel_multi_index((hits.pixel % size, hits.pixel // size, np.ceil(hits.blend(z)).astype(int)), shape)
        inside = np.bincount(cells, entering[hits.face], shape.prod()).reshape(shape).cumsum(2) > 0.5
        inside[:, :, -1] = False
        if not inside.any():
            raise InputError("The mesh has no inside to put bones in: it is too thin, or its faces point inward.")
        depths = (ndimage.distance_transform_edt(inside) - 0.5).clip(0) * voxel
        return cls(depths.astype(np.float32), origin, float(voxel))

    def depth(self, points: np.ndarray) -> np.ndarray:
        """At (..., 3) points."""
        where = np.moveaxis((np.atleast_2d(points) - self.origin) / self.voxel, -1, 0)
        return ndimage.map_coordinates(self.depths, where, order=1).reshape(points.shape[:-1])

    def reach(self, start: np.ndarray, way: np.ndarray, depth: float = 0) -> float:
        """How far one can go along a unit vector, and stay deeper than `depth`."""
        steps = np.arange(0, 1.8, self.voxel / 2)
        shallow = self.depth(start + steps[:, None] * way) <= max(depth, self.voxel / 4)
        return float(steps[max(int(shallow.argmax()) - 1, 0)])

    def within(self, point: np.ndarray) -> np.ndarray:
        """The point if it is safely inside, and otherwise the middle of a voxel near it that is."""
        if self.depth(point) >= self.voxel * 0.75:
            return point
        cell = np.round((point - self.origin) / self.voxel).astype(int)
        for span in (2, 8, max(self.depths.shape) * 4):
            corner = (cell - span).clip(0)
            near = self.depths[tuple(slice(a, max(b, 0)) for a, b in zip(corner, cell + span + 1))]
            if near.any():
                break
        places = self.origin + self.voxel * (corner + np.argwhere(near))
        return places[(np.linalg.norm(places - point, axis=1) - 1.5 * near[near > 0].clip(max=2 * self.voxel)).argmin()]


@dataclass(frozen=True)
class Routes:
    """The cheapest way to each ball from some sources: the ball `before` it, and the length of that last step."""

    before: np.ndarray
    steps: np.ndarray

    def total(self, density: np.ndarray | float = 1) -> np.ndarray:
        """The integral along each ball's route of a value that each ball has, by pointer jumping."""
        totals, before = self.steps * density, self.before
        while (before != before[before]).any():
            totals, before = totals + totals[before], before[before]
        return totals

    def to(self, ball: int | np.integer) -> np.ndarray:
        """The balls from the source to this one."""
        path = [int(ball)]
        while self.before[path[-1]] != path[-1]:
            path.append(self.before[path[-1]])
        return np.array(path[::-1])


@dataclass(frozen=True)
class Body:
    """Balls with `centres` (M, 3) and `radii` fill the mesh. `links` (M, M) has the distance between those that meet.

    Each vertex lies on its one of `ball_of` (V,). `labels` has, by a part's name, its share of each ball's surface.
    A ball is `loose` if it is not in the largest piece.
    """

    interior: Interior
    centres: np.ndarray
    radii: np.ndarray
    links: csr_matrix
    ball_of: np.ndarray
    areas: np.ndarray
    labels: dict[str, np.ndarray]
    loose: np.ndarray

    @classmethod
    def of(cls, mesh: Mesh, part_names: tuple[str, ...], parts: np.ndarray) -> "Body":
        interior = Interior.of(mesh)
        centres, radii = _packed(interior)
        apart = cdist(centres, centres)
        crosses = face_crosses(mesh.vertices, mesh.faces).repeat(3, 0)
        normals = summed(mesh.faces.ravel(), crosses, len(mesh.vertices))
        ball_of = _balls_under(mesh.vertices - unit(normals) * interior.voxel, centres, radii)
        area = np.linalg.norm(normals, axis=1) / 6
        # A ball deep in a trunk may touch no vertex, so each takes some of its neighbours' surface.
        near = np.exp(-((apart / (radii[:, None] + interior.voxel)) ** 2) * 2 - np.log(radii[:, None] / radii) ** 2)
        areas = np.bincount(ball_of, area, len(radii))
        labels = {
            name: near @ np.bincount(ball_of, area * (parts == part), len(radii)) / (near @ areas + 1e-12)
            for part, name in enumerate(part_names)
        }
        links, pieces = _linked(interior, centres, radii, apart)
        loose = pieces != np.bincount(pieces, areas).argmax()
        return cls(interior, centres, radii, links, ball_of, areas, labels, loose)

    def share(self, *names: str) -> np.ndarray:
        """(M,) how much of each ball's surface has one of these labels."""
        return sum((self.labels[name] for name in names if name in self.labels), np.zeros(len(self.radii)))

    def nearest(self, point: np.ndarray) -> int:
        return int((np.linalg.norm(self.centres - point, axis=1) - self.radii / 2).argmin())

    def routes(self, sources: np.ndarray | int, toll: np.ndarray) -> Routes:
        """A step costs its length times the `toll` (M,) of its two balls."""
        costs = self.links.copy()
        costs.data *= toll[costs.indices] + toll.repeat(np.diff(costs.indptr))
        before = dijkstra(costs, indices=sources, min_only=True, return_predecessors=True)[1]
        before = np.where(before < 0, np.arange(len(before)), before)
        return Routes(before, np.linalg.norm(self.centres - self.centres[before], axis=1))

    def central(self, sources: np.ndarray | int) -> Routes:
        """Routes that keep to the middle of the body."""
        return self.routes(sources, self.radii**-1.5)

    def free_of(self, path: np.ndarray, slack: np.ndarray | float = 0) -> np.ndarray:
        """(M,) from 0 for a ball that lies within those of a path, or `slack` more, to 1 for one clear of it."""
        radii = self.radii[path] + slack + self.interior.voxel / 2
        out = (cdist(self.centres, self.centres[path]) / radii).min(1)
        return ((out - 0.9) / 0.5).clip(0, 1)


def _packed(interior: Interior) -> tuple[np.ndarray, np.ndarray]:
    """The largest balls first, each well apart from those before it."""
    cells = np.argwhere(interior.depths)
    flat, strides = interior.depths.ravel(), np.array(interior.depths.strides) // interior.depths.itemsize
    index = cells @ strides
    slopes = np.linalg.norm(flat[index[:, None] + strides] - flat[index[:, None] - strides], axis=1) / 2
    # Of equally deep cells, the one on the gentler slope is nearer to the middle.
    depths, voxel = flat[index].astype(float), interior.voxel
    ridge = slopes < np.where(depths < voxel, 0.3, _RIDGE) * voxel
    ridge[depths.argmax()] = True
    order = np.flatnonzero(ridge)[np.argsort(slopes[ridge] / 4 - depths[ridge], kind="stable")]
    points, depths = interior.origin + voxel * cells[order], depths[order]
    tree, open_ = cKDTree(points), np.ones(len(points), bool)
    chosen: list[np.intp] = []
    while open_[ball := open_.argmax()] and len(chosen) < _MOST_BALLS:
        chosen.append(ball)
        open_[tree.query_ball_point(points[ball], max(0.4 * depths[ball], 2.3 * voxel))] = False
        # A small ball that lies wholly in a larger one adds nothing.
        inner = np.array(tree.query_ball_point(points[ball], depths[ball]), int)
        open_[
            inner[np.linalg.norm(points[inner] - points[ball], axis=1) + depths[inner] < depths[ball] + voxel / 2]
        ] = 0
    return points[chosen], depths[chosen]


def _linked(
    interior: Interior, centres: np.ndarray, radii: np.ndarray, apart: np.ndarray
) -> tuple[csr_matrix, np.ndarray]:
    """Balls that see each other through the inside, and the shortest bridges between pieces. With each one's piece."""
    gaps = apart - radii - radii[:, None]
    first, second = np.nonzero(np.triu(gaps < 4 * interior.voxel, 1))
    shares = np.linspace(0, 1, 7)[1:-1, None, None]
    least = interior.depth(centres[first] * shares + centres[second] * (1 - shares)).min(0, initial=np.inf)
    seen = least > 0.45 * np.minimum(radii[first], radii[second])
    first, second = first[seen], second[seen]
    lengths = np.zeros_like(apart)
    # A little more than in proportion, so that a route takes in the balls that it passes.
    lengths[first, second] = apart[first, second] * (1 + apart[first, second] / (radii[first] + radii[second]) / 8)
    pieces = connected_components(lengths, directed=False)[1]
    bridges = minimum_spanning_tree(np.triu(np.where(lengths > 0, 1, 4 + gaps), 1)).toarray() > 1
    lengths[bridges] = _BRIDGE * apart[bridges]
    return csr_matrix(lengths + lengths.T), pieces


def _balls_under(points: np.ndarray, centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """The ball that each point is deepest in, of the few that are nearest by power distance."""
    lifted = np.column_stack([centres, np.sqrt(radii.max() ** 2 - radii**2)])
    near = cKDTree(lifted).query(np.insert(points, 3, 0, axis=1), range(1, min(3, len(radii)) + 1))[1]
    outside = np.linalg.norm(centres[near] - points[:, None], axis=2) - radii[near]
    return near[np.arange(len(near)), outside.argmin(1)]
