"""Parting a limb from what it only touches, such as a hand from a hip, so that no web stretches between them.

The strip of faces across the crease gives way to a cap on each side. The vertices stay, and no face is gained.
"""

import re
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order, dijkstra, maximum_flow
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ...geometry.topology import half_edges, opposite, pieces_of, unpaired
from ...geometry.vectors import dots, face_crosses, summed, unit
from ...wire.data import Mesh
from ...wire.skeleton import Skeleton
from .body import Body
from .chains import chains_in

_LIMB = re.compile("arm|thigh|leg|wing")
_CREASED = 0.04  # The least mean bend, in radians, from one side of a strip to the other.
_LONGEST_RIM = 400


def parted(
    mesh: Mesh, body: Body, skeleton: Skeleton, owners: np.ndarray, may_cut: bool
) -> tuple[Mesh, np.ndarray, np.ndarray]:
    """With each vertex's bone again, and for each face the old one that it is, or that it lies beside."""
    chains, sources = chains_in(skeleton), np.arange(len(mesh.faces))
    for root in np.flatnonzero(chains == np.arange(len(chains))):
        bones = np.flatnonzero(chains == root)
        if len(bones) < 2 or not _LIMB.search(skeleton.names[root]):
            continue
        radius = max(float(np.median(body.interior.depth(skeleton.tails[bones[:-1]]))), body.interior.voxel)
        away = np.linalg.norm(mesh.vertices - skeleton.heads[root], axis=1)
        # Near its root a limb is truly joined. Only a contact that goes on past the armpit is a fault.
        # A thigh may be one with the flank down to the knee.
        start, past = (0.45, 0.9) if "arm" in skeleton.names[root] else (0.9, 1.4)
        armpit = max(2.2 * radius, start * skeleton.lengths[root])
        beyond = away > max(3 * radius, past * skeleton.lengths[root])
        own = chains[owners] == root
        if not (_mixed(own, mesh.faces) & beyond[mesh.faces].all(1)).any():
            continue
        normals = unit(summed(mesh.faces.ravel(), face_crosses(mesh.vertices, mesh.faces).repeat(3, 0), len(own)))
        own, whole = _rooted(mesh, _along_creases(mesh, normals, own, away > 0.7 * armpit, radius), away), mesh
        for strip, ours, theirs, is_ring in _strips(mesh.faces, own, away > armpit):
            across = mesh.vertices[theirs] - mesh.vertices[ours]
            if may_cut and beyond[ours].any() and dots(normals[ours] - normals[theirs], unit(across)).mean() > _CREASED:
                mesh, sources = _capped(mesh, sources, strip, ours, theirs, is_ring)
        # A limb that was parted before has now found its own rim again.
        change = (own & beyond).sum() / max(((chains[owners] == root) & beyond).sum(), 1)
        if mesh is not whole or (
            0.7 < change < 1.4 and not (_mixed(own, mesh.faces) & beyond[mesh.faces].all(1)).any()
        ):
            owners = _by_side(mesh.vertices, owners, chains[owners] == root, own)
            # A bone that has lost its skin takes the nearest of the limb's.
            for bone in bones[np.bincount(owners, minlength=len(chains))[bones] < 3]:
                apart = np.linalg.norm(mesh.vertices - skeleton.tails[bone], axis=1) + 9 * ~own + 9 * (owners > bone)
                owners[np.argsort(apart)[: own.sum() // 12 + 3]] = bone
    return mesh, owners, sources


def _mixed(own: np.ndarray, faces: np.ndarray) -> np.ndarray:
    return own[faces].sum(1) % 3 > 0


def _along_creases(mesh: Mesh, normals: np.ndarray, own: np.ndarray, free: np.ndarray, radius: float) -> np.ndarray:
    """The limb's vertices, with its border moved by up to its radius to a minimum cut, which is cheap in a crease."""
    count, tails, heads = len(own), mesh.faces.ravel(), mesh.faces[:, [1, 2, 0]].ravel()
    steps = mesh.vertices[heads] - mesh.vertices[tails]
    lengths = np.sqrt(dots(steps, steps)) + 1e-9
    border = np.unique(tails[own[tails] != own[heads]])
    near = dijkstra(csr_matrix((lengths, (tails, heads)), (count, count)), indices=border, min_only=True, limit=radius)
    free = free & np.isfinite(near)
    # Each edge costs the width that it stands for, less as the surface is hollow along it.
    widths = np.linalg.norm(face_crosses(mesh.vertices, mesh.faces), axis=1).repeat(3) / lengths
    widths = (widths + widths[opposite(mesh.faces)]).clip(max=4 * lengths)
    hollow = (dots(normals[tails] - normals[heads], steps) / lengths**2 * radius).clip(0)
    capacities = (1e5 * widths / (1 + 2 * hollow) + 1).astype(np.int32)
    node = np.where(free, np.cumsum(free) + 1, ~own)  # 0 is the limb and 1 the rest.
    used = (node[tails] != node[heads]) & (free[tails] | free[heads])
    graph = csr_matrix((capacities[used], (node[tails[used]], node[heads[used]])), (free.sum() + 2,) * 2)
    left = graph - maximum_flow(graph, 0, 1).flow
    return np.isin(node, breadth_first_order(left > 0, 0, return_predecessors=False))


def _rooted(mesh: Mesh, own: np.ndarray, away: np.ndarray) -> np.ndarray:
    """Without patches of the limb's skin that lie on something else. A loose piece of the mesh may be the limb's."""
    edges = np.column_stack([mesh.faces.ravel(), mesh.faces[:, [1, 2, 0]].ravel()])
    patch = pieces_of(edges[own[edges].all(1)], len(own))
    bordered = np.isin(patch, patch[edges[own[edges[:, 0]] & ~own[edges[:, 1]], 0]])
    return own & (~bordered | (patch == np.bincount(patch, own / (away + 0.02) ** 2).argmax()))


def _strips(
    faces: np.ndarray, own: np.ndarray, far: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray, bool]]:
    """Each run of far faces along the limb's border, the two ends of each edge across it, and whether it closes."""
    tails, heads = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    wanted = (_mixed(own, faces) & far[faces].all(1)).repeat(3)
    entries, exits = (np.flatnonzero(wanted & own[a] & ~own[b]) for a, b in ((tails, heads), (heads, tails)))
    following = dict(zip(entries.tolist(), opposite(faces)[exits].tolist()))
    found = []
    for rung in [*sorted(set(following) - set(following.values())), *following]:
        rungs = [rung]
        while rungs[-1] in following:
            rungs.append(following.pop(rungs[-1]))
        if len(rungs) > 5:
            found.append((faces[np.array(rungs[:-1]) // 3], tails[rungs], heads[rungs], rungs[0] == rungs[-1]))
    return found


def _capped(
    mesh: Mesh, sources: np.ndarray, strip: np.ndarray, ours: np.ndarray, theirs: np.ndarray, is_ring: bool
) -> tuple[Mesh, np.ndarray]:
    """As it was, unless the result is closed and in as many pieces."""
    rims = [side[np.diff(side, prepend=side[-1] if is_ring else -1) != 0] for side in (ours[::-1], theirs)]
    if not all(3 <= len(rim) == len(set(rim)) <= _LONGEST_RIM for rim in rims):
        return mesh, sources
    count = len(mesh.vertices)
    keys = np.array([count**2, count, 1], np.int64)
    kept = np.flatnonzero(~np.isin(mesh.faces @ keys, strip @ keys))
    edges = half_edges(replace(mesh, faces=mesh.faces[kept]))
    caps = [rim[_spanned(mesh.vertices[rim], edges[rim][:, rim].toarray() > 0)] for rim in rims]
    if not is_ring:  # The armpit.
        caps.append(np.array([(ours[0], theirs[0], theirs[-1]), (ours[0], theirs[-1], ours[-1])]))
    added = np.concatenate(caps).astype(mesh.faces.dtype)
    new = replace(mesh, faces=np.concatenate([mesh.faces[kept], added]))
    if len(unpaired(half_edges(new), new)) or pieces_of(new.faces, count).max() > pieces_of(mesh.faces, count).max():
        return mesh, sources
    beside = np.zeros(count, int)
    beside[mesh.faces[kept].ravel()] = kept.repeat(3)
    return new, sources[np.r_[kept, beside[added[:, 0]]]]


def _spanned(points: np.ndarray, joined: np.ndarray) -> np.ndarray:
    """(N - 2, 3) the triangulation of a loop with the shortest chords, none of them already `joined`."""
    count, costs = len(points), cdist(points, points) + 1e3 * (joined | joined.T)
    total, apex = np.zeros((count, count)), np.zeros((count, count), int)
    for span in range(2, count):
        first = np.arange(count - span)
        between = first[:, None] + np.arange(1, span)
        options = total[first[:, None], between] + total[between, first[:, None] + span]
        apex[first, first + span] = first + 1 + options.argmin(1)
        total[first, first + span] = options.min(1) + costs[first, first + span]
    triangles, chords = [], [(0, count - 1)]
    for start, stop in chords:
        if stop - start > 1:
            triangles.append((start, middle := apex[start, stop], stop))
            chords += [(start, middle), (middle, stop)]
    return np.array(triangles)


def _by_side(vertices: np.ndarray, owners: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """A vertex that has changed sides takes the bone of the nearest on its new side."""
    owners = owners.copy()
    for side in (True, False):
        stayed, came = (before == side) & (after == side), (before != side) & (after == side)
        if came.any() and stayed.any():
            owners[came] = owners[stayed][cKDTree(vertices[stayed]).query(vertices[came])[1]]
    return owners
