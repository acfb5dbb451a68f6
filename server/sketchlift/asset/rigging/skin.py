"""Skin weights by bone heat, after Baran and Popović: each bone warms its own skin, and the heat spreads."""

import re
from itertools import combinations

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix, diags
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import splu
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ...geometry.topology import pieces_of
from ...geometry.vectors import dots, face_crosses
from ...wire.data import Mesh
from ...wire.skeleton import WEIGHT_STEPS, Rig, Skeleton
from .body import Body
from .chains import chains_in

_SPREAD = 0.45  # How far a weight fades, as a share of the skin's distance from its bone.
_INWARD = 0.6  # How far toward its ball's centre a vertex is taken, to find its bone.
_BULK = 0.15  # How much of its radius a bone reaches out by.
_FEW, _PATCH = 6000, 2.6  # With more vertices, the heat is solved on patches that are so many edges wide.
_STATIONS = np.linspace(0.1, 0.9, 5)


def skinned(mesh: Mesh, body: Body, skeleton: Skeleton, owners: np.ndarray) -> Rig:
    """`owners` (V,) is each vertex's own bone."""
    heads, spans = skeleton.heads[owners], (skeleton.tails - skeleton.heads)[owners]
    shares = (dots(mesh.vertices - heads, spans) / dots(spans, spans)).clip(0, 1)
    away = np.linalg.norm(mesh.vertices - heads - shares[:, None] * spans, axis=1)
    reach = (_SPREAD * away).clip(2 * body.interior.voxel, 0.04)
    weights = _diffused(mesh, np.eye(len(skeleton.names))[owners], reach)
    return strongest(skeleton, _each_leading(_shared_by_twins(weights, mesh, body, skeleton)))


def strongest(skeleton: Skeleton, weights: np.ndarray) -> Rig:
    """From (V, B) weights, each vertex's four largest. The fifth is taken off them, so that a bone fades out."""
    weights = np.pad(weights, [(0, 0), (0, max(5 - weights.shape[1], 0))])
    bones = np.argsort(-weights, axis=1)[:, :5]
    largest = np.take_along_axis(weights, bones, 1)
    largest = (largest[:, :4] - largest[:, 4:]) + [1e-9, 0, 0, 0]
    steps = np.floor(largest / largest.sum(1, keepdims=True) * WEIGHT_STEPS)
    steps[:, 0] += WEIGHT_STEPS - steps.sum(1)
    return Rig(skeleton, (bones[:, :4] * (steps > 0)).astype(np.int32), (steps / WEIGHT_STEPS).astype(np.float32))


def owners_of(mesh: Mesh, body: Body, skeleton: Skeleton) -> np.ndarray:
    """(V,) the bone that is nearest through the inside of the body."""
    stations = skeleton.heads[:, None] + _STATIONS[:, None] * (skeleton.tails - skeleton.heads)[:, None]
    bulk = np.median(body.interior.depth(stations), axis=1)
    bulk = np.where(np.isin(np.arange(len(bulk)), skeleton.parents), bulk, body.interior.depth(stations).max(1))
    balls = (cdist(stations.reshape(-1, 3), body.centres) - body.radii / 2).argmin(1)
    straight = cdist(body.centres[balls], body.centres)
    through = dijkstra(body.links, indices=balls)
    # The way round, from a ball to the stretch of a bone that is nearest to it.
    straight, through = (each.reshape(len(bulk), len(_STATIONS), -1).min(1) for each in (straight, through))
    detours = (through - 1.3 * straight).clip(0)

    points = (mesh.vertices + _INWARD * (body.centres[body.ball_of] - mesh.vertices)).astype(np.float32)
    heads, spans = skeleton.heads.astype(np.float32), (skeleton.tails - skeleton.heads).astype(np.float32)
    lengths = dots(spans, spans)
    ahead = points @ spans.T - dots(heads, spans)
    shares = (ahead / lengths).clip(0, 1)
    squares = (
        dots(points, points)[:, None]
        - 2 * points @ heads.T
        + dots(heads, heads)
        - shares * (2 * ahead - shares * lengths)
    )
    distances = np.sqrt(squares.clip(0))
    chains = chains_in(skeleton)
    costs = distances + detours.T[body.ball_of]
    # A rib cage is wider than the ball that fits it, and a person's most of all.
    ribs = 1.0 if "forearm.L" in skeleton.names else 0.35
    spread = np.where(np.isin(skeleton.names, ("spine", "chest")), ribs, _BULK)
    # A cape or a belly is out of a thin limb's reach, even if that is the nearest.
    best = (costs - spread * bulk + 0.8 * (costs - 2 * bulk).clip(0)).argmin(1)
    # Within a chain the joints alone decide, however thick its bones are.
    owners = np.where(chains == chains[best, None], costs, np.inf).argmin(1)
    # A limb that is sunk in the trunk takes the skin over it.
    for bone in np.flatnonzero((np.bincount(owners, minlength=len(bulk)) < 3) & (bulk > 0)):
        owners[np.argsort(distances[:, bone])[: len(owners) // 400 + 3]] = bone
    return owners


def _diffused(mesh: Mesh, own: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Solves w - div(reach² grad w) = own, with the cotangent Laplacian."""
    count, faces = len(mesh.vertices), mesh.faces
    doubled = np.linalg.norm(face_crosses(mesh.vertices, faces), axis=1) + 1e-14
    a, b, c = (faces[:, np.roll([0, 1, 2], -k)].ravel() for k in range(3))
    here = mesh.vertices[a]
    # Only positive weights keep the heat between 0 and 1.
    cotangents = (dots(mesh.vertices[b] - here, mesh.vertices[c] - here) / doubled.repeat(3)).clip(0.01, 50)
    links = coo_matrix((cotangents * reach[b] * reach[c] / 2, (b, c)), (count, count))
    links = (links + links.T).tocoo()
    hold = np.bincount(a, doubled.repeat(3) / 6, count) + 1e-14
    if count < _FEW:
        return _solved(links, hold, own * hold[:, None])

    # Two grids: a solve on small patches of the surface, and then Jacobi's iteration on the mesh itself.
    lengths = np.linalg.norm(mesh.vertices[links.row] - mesh.vertices[links.col], axis=1)
    cells = np.floor(mesh.vertices / (_PATCH * np.median(lengths) + 1e-9)) @ [1, 1e5, 1e10]
    patch = pieces_of(np.column_stack([links.row, links.col])[cells[links.row] == cells[links.col]], count)
    members = csr_matrix((np.ones(count), (patch, np.arange(count))))
    middles, ends = members @ mesh.vertices / np.bincount(patch)[:, None], (patch[links.row], patch[links.col])
    shorter = (lengths / (np.linalg.norm(middles[ends[0]] - middles[ends[1]], axis=1) + 1e-12)).clip(max=1)
    coarse, warmth = (
        coo_matrix((links.data * shorter * (ends[0] != ends[1]), ends), (len(middles),) * 2),
        own * hold[:, None],
    )
    weights, links = _solved(coarse, members @ hold, members @ warmth)[patch], links.tocsr()
    totals = (links @ np.ones(count) + hold)[:, None]
    for _ in range(4):
        weights = (links @ weights + warmth) / totals
    return weights


def _solved(links: coo_matrix, hold: np.ndarray, warmth: np.ndarray) -> np.ndarray:
    system = (diags(links @ np.ones(len(hold)) + hold) - links).tocsc()
    return splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve(warmth)


def _shared_by_twins(weights: np.ndarray, mesh: Mesh, body: Body, skeleton: Skeleton) -> np.ndarray:
    """Two legs that are one at their feet cannot part there. Each moves both by half, less so toward its root."""
    chains = chains_in(skeleton)
    legs = [np.flatnonzero(chains == bone) for bone, name in enumerate(skeleton.names) if re.search("thigh|leg", name)]
    for first, second in combinations([bones for bones in legs if len(bones) == 3], 2):
        tails = skeleton.tails[[first[1], second[1]]]
        is_one = np.linalg.norm(tails[0] - tails[1]) < body.interior.depth(tails.mean(0)) + body.interior.voxel / 2
        touch = (weights[:, first[1:]].sum(1) > 0.25) & (weights[:, second[1:]].sum(1) > 0.25)
        # A person's feet may touch, and are still meant to walk.
        if touch.any() and (is_one or "forearm.L" not in skeleton.names):
            near = np.flatnonzero(weights[:, [*first, *second]].sum(1) > 0.005)
            apart = cKDTree(mesh.vertices[touch]).query(mesh.vertices[near], eps=0.5)[0]
            share = 0.45 * np.exp(-((apart / skeleton.lengths[first].sum() / (3 if is_one else 0.6)) ** 2))[:, None]
            passed = share * (weights[near[:, None], second] - weights[near[:, None], first])
            weights[near[:, None], first] += passed
            weights[near[:, None], second] -= passed
    return weights


def _each_leading(weights: np.ndarray) -> np.ndarray:
    """A short bone's heat may be drowned by its neighbours', and is then raised until it leads somewhere."""
    for _ in range(3):
        if not len(idle := np.flatnonzero(np.bincount(weights.argmax(1), minlength=weights.shape[1]) < 3)):
            break
        for bone in idle:
            third = np.sort(weights[:, bone] / weights.max(1))[-3]
            weights[:, bone] *= 1.1 / max(third, 0.02)
    return weights
