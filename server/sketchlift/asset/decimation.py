"""Fewer faces, by Garland and Heckbert's quadrics. Many edges collapse at once, and the mesh stays closed."""

import numpy as np
from scipy.sparse import csr_matrix

from ..geometry.crossings import crossing
from ..geometry.vectors import dots, face_crosses, unit
from ..wire.data import Mesh

_EVEN = 2e-4  # How much a long edge costs for its length alone, which keeps triangles well shaped on a flat face.


def decimated(mesh: Mesh, budget: int) -> Mesh:
    """At most `budget` faces, unless the mesh's holes and pieces need more. It is never made to cut itself."""
    quadrics = _quadrics(mesh.vertices.astype(float), mesh.faces)
    # Checking each round for crossings is slow and seldom needed, so only a stage that has any is done again so.
    for goal in [4 * budget] * (len(mesh.faces) > 8 * budget) + [budget]:
        hasty, summed = _collapsed(mesh, quadrics, goal, careful=False)
        crossed = len(crossing(hasty.vertices, hasty.faces, np.arange(len(hasty.faces))))
        mesh, quadrics = _collapsed(mesh, quadrics, goal, careful=True) if crossed else (hasty, summed)
    return mesh


def _collapsed(mesh: Mesh, quadrics: np.ndarray, budget: int, careful: bool) -> tuple[Mesh, np.ndarray]:
    vertices, faces, rng = mesh.vertices.astype(float), mesh.faces, np.random.default_rng(0)
    quadrics, share = quadrics.copy(), 0.4
    while len(faces) > budget and share < 4:
        tails, heads = faces.ravel(), faces[:, [1, 2, 0]].ravel()
        links = csr_matrix((np.ones(len(tails), np.int8), (tails, heads)), (len(vertices),) * 2)
        a, b = tails[tails < heads], heads[tails < heads]
        middles = np.column_stack([(vertices.take(a, 0) + vertices.take(b, 0)) / 2, np.ones(len(a))])
        costs = dots(middles, np.einsum("nij,nj->ni", quadrics.take(a, 0) + quadrics.take(b, 0), middles))
        cheap = rng.permutation(np.flatnonzero(costs <= np.quantile(costs, min(share, 1))))
        chosen = cheap[_apart(a[cheap], b[cheap], links)]
        chosen = chosen[np.argsort(costs[chosen])]
        a, b = a[chosen], b[chosen]
        places = _best_places(quadrics[a] + quadrics[b], middles[chosen, :3])
        sound = np.flatnonzero(_keeps_manifold(a, b, links) & ~_flips(vertices, faces, a, b, places))
        sound = sound[: (len(faces) - budget + 1) // 2]
        if careful:
            sound = sound[_uncrossed(vertices, faces, a[sound], b[sound], places[sound])]
        a, b = a[sound], b[sound]
        share *= 1.3 if len(sound) < 0.004 * len(faces) else 1

        vertices[a], quadrics[a] = places[sound], quadrics[a] + quadrics[b]
        kept = np.ones(len(vertices), bool)
        kept[b] = False
        renumber = np.cumsum(kept, dtype=np.int32) - 1
        renumber[b] = renumber[a]
        vertices, quadrics, faces = vertices[kept], quadrics[kept], renumber.take(faces)
        faces = _proper(faces)
    return Mesh(vertices, faces), quadrics


def _proper(faces: np.ndarray) -> np.ndarray:
    return faces[(faces[:, 0] != faces[:, 1]) & (faces[:, 1] != faces[:, 2]) & (faces[:, 2] != faces[:, 0])]


def _uncrossed(vertices: np.ndarray, faces: np.ndarray, a: np.ndarray, b: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Which collapses can be made together without one face cutting another."""
    allowed = np.ones(len(a), bool)
    while True:
        moved, renumber = vertices.copy(), np.arange(len(vertices))
        moved[a[allowed]], renumber[b[allowed]] = places[allowed], a[allowed]
        left = _proper(renumber.take(faces))
        guilty = allowed & np.isin(a, left[crossing(moved, left, np.arange(len(left)))])
        if not guilty.any():
            return allowed
        allowed &= ~guilty


def _quadrics(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(V, 4, 4) matrices that give a point's squared distance to the faces around each vertex, weighted by area."""
    crosses = face_crosses(vertices, faces)
    normals, areas = unit(crosses), np.sqrt(dots(crosses, crosses))
    planes = np.column_stack([normals, -dots(normals, vertices[faces[:, 0]])])
    corners = csr_matrix((np.repeat(areas, 3), faces.ravel(), np.arange(0, faces.size + 1, 3))).T
    quadrics = (corners @ (planes[:, :, None] * planes[:, None]).reshape(-1, 16)).reshape(-1, 4, 4)
    offsets = np.concatenate([np.broadcast_to(np.eye(3), (len(vertices), 3, 3)), -vertices[:, :, None]], 2)
    return quadrics + _EVEN * (corners @ np.ones(len(faces)))[:, None, None] * (offsets.transpose(0, 2, 1) @ offsets)


def _apart(a: np.ndarray, b: np.ndarray, links: csr_matrix) -> np.ndarray:
    """Which edges to take, earlier ones first, so that no two have ends that are the same or neighbours."""
    taken, left = np.zeros(len(a), bool), np.arange(len(a))
    for _ in range(3):
        first = np.full(links.shape[0], len(a))
        np.minimum.at(first, np.r_[a[left], b[left]], np.r_[left, left])
        first = np.minimum(first, np.minimum.reduceat(first.take(links.indices), links.indptr[:-1]))
        taken[left[(first[a[left]] == left) & (first[b[left]] == left)]] = True
        ends = np.zeros(links.shape[0], np.int8)
        ends[a[taken]] = ends[b[taken]] = 1
        blocked = links @ ends > 0
        left = left[~blocked[a[left]] & ~blocked[b[left]]]
    return taken


def _best_places(quadrics: np.ndarray, middles: np.ndarray) -> np.ndarray:
    """Held a little toward the edge's middle, since on a flat face any place is as good."""
    pull = 2e-3 * np.einsum("nii->n", quadrics[:, :3, :3])[:, None] + 1e-30
    system = quadrics[:, :3, :3] + pull[:, None] * np.eye(3)
    return np.linalg.solve(system, (pull * middles - quadrics[:, :3, 3])[:, :, None])[:, :, 0]


def _keeps_manifold(a: np.ndarray, b: np.ndarray, links: csr_matrix) -> np.ndarray:
    """The ends must share only the two neighbours beside the edge, and not be those of a lone tetrahedron."""
    degree = np.diff(links.indptr)
    return (links[a].multiply(links[b]).getnnz(1) == 2) & (degree[a] + degree[b] > 6)


def _flips(vertices: np.ndarray, faces: np.ndarray, a: np.ndarray, b: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Which collapses would turn a face over."""
    collapse, moved = np.full(len(vertices), -1), vertices.copy()
    collapse[a] = collapse[b] = np.arange(len(a))
    moved[a] = moved[b] = places
    x, y, z = collapse.take(faces.T)
    bent = (x >= 0).view(np.int8) + (y >= 0) + (z >= 0) == 1
    turned = dots(unit(face_crosses(vertices, faces[bent])), unit(face_crosses(moved, faces[bent]))) < 0.3
    return np.bincount(np.maximum(np.maximum(x, y), z)[bent][turned], minlength=len(a)) > 0
