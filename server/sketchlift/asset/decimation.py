"""Fewer faces, by Garland and Heckbert's quadrics. Many edges collapse at once, and the mesh stays closed."""

from functools import partial

import numpy as np
from scipy.sparse import csr_matrix
from scipy.spatial import cKDTree

from ..geometry.crossings import crossing
from ..geometry.triangles import counted
from ..geometry.vectors import dots, face_crosses, summed, unit
from ..solid.mirror import Mirror
from ..wire.data import Mesh
from .roughing import CLEAR, Roughing, Watch, proper

_EVEN = 2e-4  # How much a long edge costs for its length alone, which keeps triangles well shaped on a flat face.
_OUTLINE = 4  # How much more a face counts if the drawing sees it edge-on.
_ROUGH = 2.2  # The faces that roughing leaves, against the budget.
_NUDGES, _NUDGE = 6, 0.008  # How many steps may part crossed faces, and the longest on the canvas.
_WATCHED = (0, 0.12, 0.2, 0.3, np.inf)  # At each try, how far around earlier crossings new ones are looked for.


def decimated(mesh: Mesh, budget: int) -> Mesh:
    """At most `budget` faces, unless the mesh's holes and pieces need more. It is never made to cut itself.

    The mesh is on the canvas.
    """
    return decimated_half(mesh, np.zeros(len(mesh.vertices), bool), None, budget)[0]


def decimated_half(mesh: Mesh, seam: np.ndarray, mirror: Mirror | None, budget: int) -> tuple[Mesh, np.ndarray]:
    """Likewise for a mesh that lies above a `mirror`, and is open along it at the (V,) `seam`. With its new seam."""
    roughing, trouble = Roughing(mesh, seam, mirror, int(_ROUGH * budget)), np.zeros((0, 3))
    # Checking each round for crossings is slow and seldom needed, so it is done only where an earlier try had any.
    for reach in _WATCHED:
        watched = partial(_near, trouble, reach)
        light, light_seam = _collapsed(*roughing.result(watched), mirror, budget, watched)
        crossed = crossing(light.vertices, light.faces, np.arange(len(light.faces)))
        if not len(crossed):
            break
        if eased := _eased(light, light_seam, mirror, crossed):
            return eased, light_seam
        trouble = np.concatenate([trouble, light.vertices[np.unique(light.faces[crossed])]])
    return light, light_seam


def _eased(mesh: Mesh, seam: np.ndarray, mirror: Mirror | None, crossed: np.ndarray) -> Mesh | None:
    """With the `crossed` faces' corners slid toward their neighbours, and a little outward, if that parts them."""
    vertices, faces, corners = mesh.vertices.copy(), mesh.faces, mesh.faces.ravel()
    for _ in range(_NUDGES):
        moving = np.unique(faces[crossed])
        moving = moving[~seam[moving]]
        normals = unit(summed(corners, face_crosses(vertices, faces).repeat(3, 0))[moving])
        pull = (summed(corners, vertices[faces[:, [1, 2, 0]].ravel()]) / np.bincount(corners)[:, None] - vertices)[
            moving
        ]
        pull -= normals * dots(pull, normals)[:, None]
        vertices[moving] += (
            unit(pull) * np.minimum(np.sqrt(dots(pull, pull)) / 2, _NUDGE)[:, None] + _NUDGE / 4 * normals
        )
        if mirror:
            vertices[moving] += (CLEAR - mirror.height(vertices[moving])).clip(0)[:, None] * mirror.normal
        crossed = crossing(vertices, faces, _near(vertices[moving], _WATCHED[1], vertices, faces))
        if not len(crossed) and not len(crossed := crossing(vertices, faces, np.arange(len(faces)))):
            return Mesh(vertices, faces)
    return None


def _near(places: np.ndarray, reach: float, vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """The faces that have a corner within reach of any of the (N, 3) places."""
    if not len(places):
        return np.zeros(0, int)
    close = np.isfinite(cKDTree(places).query(vertices, distance_upper_bound=reach)[0])
    return np.flatnonzero(close[faces].any(1))


def _collapsed(
    mesh: Mesh, seam: np.ndarray, mirror: Mirror | None, budget: int, watched: Watch
) -> tuple[Mesh, np.ndarray]:
    vertices, faces, rng = mesh.vertices.astype(float), mesh.faces, np.random.default_rng(0)
    quadrics, share = _quadrics(vertices, faces, seam, mirror), 0.4
    while len(faces) > budget and share < 4:
        tails, heads = faces.ravel(), faces[:, [1, 2, 0]].ravel()
        along = seam[tails] & seam[heads]  # These edges have only one face, and so run only one way.
        ends = np.r_[tails, heads[along]], np.r_[heads, tails[along]]
        links = csr_matrix((np.ones(len(ends[0]), np.int8), ends), (len(vertices),) * 2)
        a, b = (end[along | ((tails < heads) & (seam[tails] == seam[heads]))] for end in (tails, heads))
        middles = np.column_stack([(vertices.take(a, 0) + vertices.take(b, 0)) / 2, np.ones(len(a))])
        costs = dots(middles, np.einsum("nij,nj->ni", quadrics.take(a, 0) + quadrics.take(b, 0), middles))
        cheap = rng.permutation(np.argsort(costs)[: int(share * len(costs)) + 1])
        chosen = cheap[_apart(a[cheap], b[cheap], links)]
        chosen = chosen[np.argsort(costs[chosen])]
        a, b = a[chosen], b[chosen]
        places = _best_places(quadrics[a] + quadrics[b], middles[chosen, :3])
        sound = _keeps_manifold(a, b, links, seam)
        if mirror:
            places -= (mirror.height(places) * seam[a])[:, None] * mirror.normal
            sound &= seam[a] | (mirror.height(places) >= CLEAR)
        sound = np.flatnonzero(sound & ~_flips(vertices, faces, a, b, places))
        if len(faces) - budget == 1:  # A collapse on the seam takes one face, and any other two.
            sound = sound[np.argsort(~seam[a[sound]], kind="stable")]
        sound = sound[: max(np.searchsorted(np.cumsum(2 - seam[a[sound]]), len(faces) - budget, "right"), 1)]
        sound = sound[_uncrossed(vertices, faces[watched(vertices, faces)], a[sound], b[sound], places[sound])]
        a, b = a[sound], b[sound]
        share *= 1.3 if len(sound) < 0.004 * len(faces) else 1

        vertices[a], quadrics[a] = places[sound], quadrics[a] + quadrics[b]
        kept = np.ones(len(vertices), bool)
        kept[b] = False
        renumber = np.cumsum(kept, dtype=np.int32) - 1
        renumber[b] = renumber[a]
        vertices, quadrics, seam, faces = vertices[kept], quadrics[kept], seam[kept], proper(renumber.take(faces))
    return Mesh(vertices, faces), seam


def _uncrossed(vertices: np.ndarray, faces: np.ndarray, a: np.ndarray, b: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Which collapses can be made together without one of these faces cutting another."""
    allowed = np.ones(len(a), bool)
    while len(faces):
        moved, renumber = vertices.copy(), np.arange(len(vertices))
        moved[a[allowed]], renumber[b[allowed]] = places[allowed], a[allowed]
        left = proper(renumber.take(faces))
        guilty = allowed & np.isin(a, left[crossing(moved, left, np.arange(len(left)))])
        if not guilty.any():
            break
        allowed &= ~guilty
    return allowed


def _quadrics(vertices: np.ndarray, faces: np.ndarray, seam: np.ndarray, mirror: Mirror | None) -> np.ndarray:
    """(V, 4, 4) matrices that give a point's squared distance to the faces around each vertex, weighted by area."""
    crosses = face_crosses(vertices, faces)
    normals, areas = unit(crosses), np.sqrt(dots(crosses, crosses))
    facing = np.abs(normals[:, 2])
    if mirror:  # A face stands for its twin too.
        facing = np.minimum(facing, np.abs(Mirror(mirror.normal, 0).reflect(normals)[:, 2]))
    areas *= 1 + (_OUTLINE - 1) * (1 - facing / 0.3).clip(0)
    planes = np.column_stack([normals, -dots(normals, vertices[faces[:, 0]])])
    starts = np.arange(0, faces.size + 1, 3)
    corners = csr_matrix((np.repeat(areas, 3), faces.ravel(), starts), (len(faces), len(vertices))).T
    quadrics = (corners @ (planes[:, :, None] * planes[:, None]).reshape(-1, 16)).reshape(-1, 4, 4)
    offsets = np.concatenate([np.broadcast_to(np.eye(3), (len(vertices), 3, 3)), -vertices[:, :, None]], 2)
    around = (corners @ np.ones(len(faces)))[:, None, None]
    if mirror:
        plane = np.append(mirror.normal, -mirror.offset)
        quadrics[seam] += around[seam] * np.outer(plane, plane)
    return quadrics + _EVEN * around * (offsets.transpose(0, 2, 1) @ offsets)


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


def _keeps_manifold(a: np.ndarray, b: np.ndarray, links: csr_matrix, seam: np.ndarray) -> np.ndarray:
    """The ends must share only the neighbours beside the edge, and not be those of a lone tetrahedron."""
    degree = np.diff(links.indptr)
    edge, place = counted(np.r_[degree[a], degree[b]])
    pairs = np.sort(
        edge % max(len(a), 1) * np.int64(len(degree)) + links.indices[links.indptr[np.r_[a, b]][edge] + place]
    )
    shared = np.bincount(pairs[1:][pairs[1:] == pairs[:-1]] // len(degree), minlength=len(a))
    return (shared == 2 - seam[a]) & (seam[a] | (degree[a] + degree[b] > 6))


def _flips(vertices: np.ndarray, faces: np.ndarray, a: np.ndarray, b: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Which collapses would turn a face over."""
    collapse, moved = np.full(len(vertices), -1), vertices.copy()
    collapse[a] = collapse[b] = np.arange(len(a))
    moved[a] = moved[b] = places
    x, y, z = collapse.take(faces.T)
    bent = (x >= 0).view(np.int8) + (y >= 0) + (z >= 0) == 1
    turned = dots(unit(face_crosses(vertices, faces[bent])), unit(face_crosses(moved, faces[bent]))) < 0.3
    return np.bincount(np.maximum(np.maximum(x, y), z)[bent][turned], minlength=len(a)) > 0
