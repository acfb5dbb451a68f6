"""A mesh or a point cloud as arrays, apart from Blender."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import following, moved, ranges
from ..steps import Routine


@dataclass(frozen=True)
class Geometry:
    """`parts` (V,) index `part_names`, or are -1. Each face takes its share, in `sizes`, of the vertices in `corners`.

    `colours` (V, 4) are linear, and only a cloud has `normals`. Each corner has its `uvs`, and whether the edge that
    leaves it is `sharp`. `textures` are PNG files by their use; with None, an object's materials are left as they are.
    A drawing's mesh knows its `category`, and the (4, 4) matrix that takes it `to_upright`. If its `edges` have been
    found, they are (E, 2) vertices, and the number of the one that leaves each corner.
    """

    vertices: np.ndarray
    part_names: tuple[str, ...]
    parts: np.ndarray
    corners: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    sizes: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    colours: np.ndarray | None = None
    uvs: np.ndarray | None = None
    normals: np.ndarray | None = None
    sharp: np.ndarray | None = None
    textures: dict[str, bytes] | None = None
    category: str = ""
    to_upright: np.ndarray | None = None
    edges: tuple[np.ndarray, np.ndarray] | None = None

    @property
    def starts(self) -> np.ndarray:
        return (np.cumsum(self.sizes) - self.sizes).astype(np.int32)

    def taken(self, index: np.ndarray) -> "Geometry":
        """Only these vertices, and no faces."""
        colours = None if self.colours is None else self.colours[index]
        return Geometry(self.vertices[index], self.part_names, self.parts[index], colours=colours)

    def moved(self, matrix: np.ndarray) -> "Geometry":
        """Under a (4, 4) matrix, with its faces and normals still outward."""
        result = replace(self, vertices=moved(self.vertices, matrix))
        if self.to_upright is not None:
            result = replace(result, to_upright=self.to_upright @ np.linalg.inv(matrix))
        if self.normals is not None:
            normals = moved(self.normals, np.pad(np.linalg.inv(matrix[:3, :3]).T, (0, 1)))
            result = replace(
                result, normals=normals / (np.sqrt(np.einsum("ij,ij->i", normals, normals))[:, None] + 1e-20)
            )
        if np.linalg.det(matrix) < 0:
            uvs = None if self.uvs is None else self.uvs[::-1]
            sharp = None if self.sharp is None else self.sharp[np.argsort(self._following())][::-1]
            result = replace(
                result, corners=self.corners[::-1], sizes=self.sizes[::-1], uvs=uvs, sharp=sharp, edges=None
            )
        return result

    def with_edges(self) -> Routine["Geometry"]:
        """Blender would find them in the step that replaces a mesh, which is the longest that there is."""
        keys = _edge_keys(self.corners, self.corners[self._following()])
        yield None
        order = np.argsort(keys)
        yield None
        is_first, numbers = np.diff(keys[order], prepend=-1) != 0, np.empty(len(keys), np.int32)
        numbers[order] = np.cumsum(is_first) - 1
        keys = keys[order[is_first]]
        ends = np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)
        yield None
        return replace(self, edges=(ends, numbers))

    def face_parts(self) -> np.ndarray:
        """The part of each face's first vertex, or of its second if its second and third agree."""
        first, second, third = (self.parts[self.corners[self.starts + k]] for k in range(3))
        return np.where(second == third, second, first)

    def piece(self, faces: np.ndarray) -> "Geometry":
        """The faces that a bool array picks, with the holes that this leaves capped."""
        index = ranges(self.starts[faces], self.sizes[faces])
        used = np.flatnonzero(np.bincount(self.corners[index], minlength=len(self.vertices)))
        renumber = np.zeros(len(self.vertices), np.int32)
        renumber[used] = np.arange(len(used))
        uvs, sharp = (None if each is None else each[index] for each in (self.uvs, self.sharp))
        return replace(
            self.taken(used), corners=renumber[self.corners[index]], sizes=self.sizes[faces], uvs=uvs, sharp=sharp
        )._capped()

    def _following(self) -> np.ndarray:
        return following(self.starts, self.sizes)

    def _capped(self) -> "Geometry":
        """Each hole gets a fan of triangles around a new vertex."""
        tails, heads = self.corners, self.corners[self._following()]
        keys = _edge_keys(tails, heads)  # An edge has one face if its key occurs once.
        order = np.argsort(keys)
        changes = np.diff(keys[order], prepend=-1, append=-1) != 0
        rim = order[changes[:-1] & changes[1:]]
        loops = _loops(tails[rim], heads[rim])
        if not loops:
            return self
        edges, hubs = rim[np.concatenate(loops)], len(self.vertices) + np.arange(len(loops))
        fans = np.column_stack([heads[edges], tails[edges], np.repeat(hubs, [len(loop) for loop in loops])])
        capped = self.taken(np.r_[np.arange(len(self.vertices)), [tails[rim[loop[0]]] for loop in loops]])
        capped.vertices[hubs] = [self.vertices[tails[rim[loop]]].mean(0) for loop in loops]
        uvs = None if self.uvs is None else np.concatenate([self.uvs, self.uvs[edges].repeat(3, 0)])
        sharp = None if self.sharp is None else np.r_[self.sharp, np.tile([True, False, False], len(fans))]
        return replace(
            capped,
            corners=np.r_[self.corners, fans.ravel()],
            sizes=np.r_[self.sizes, [3] * len(fans)],
            uvs=uvs,
            sharp=sharp,
        )


def _edge_keys(tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """A number for each edge, which is the same from either side."""
    return np.minimum(tails, heads).astype(np.int64) << 32 | np.maximum(tails, heads)


def _loops(tails: np.ndarray, heads: np.ndarray) -> list[list[int]]:
    """Edges in closed loops, none of which passes a vertex twice."""
    leaving: dict[int, list[int]] = {}
    for edge, tail in enumerate(tails.tolist()):
        leaving.setdefault(tail, []).append(edge)
    loops = []
    for vertex in list(leaving):
        path: list[int] = []
        visited: dict[int, int] = {}
        while leaving.get(vertex):
            visited[vertex] = len(path)
            path.append(leaving[vertex].pop())
            vertex = int(heads[path[-1]])
            if vertex in visited:
                loops.append(path[visited[vertex] :])
                del path[visited[vertex] :]
                visited = {each: place for each, place in visited.items() if place < len(path)}
    return loops
