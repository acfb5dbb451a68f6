"""The bones of a made thing: one for each rigid part, at its joint with the next, and a wheel's along its axle."""

from collections import Counter

import numpy as np
from scipy.spatial import cKDTree

from ...geometry.topology import opposite, pieces_of
from ...geometry.vectors import dots, face_crosses, unit
from ...parts.names import MARKS
from ...wire.data import Mesh
from ...wire.skeleton import Skeleton
from .chains import FORWARD, LEFT, UP, direction, numbered

_SMALLEST = 0.006  # A part's share of the surface.
_MOST_PARTS = 32
_HOLLOW = np.cos(np.radians(25))


def rigid(mesh: Mesh, part_names: tuple[str, ...], parts: np.ndarray) -> tuple[Skeleton, np.ndarray]:
    """With the (V,) bone of each vertex."""
    vertices, corners = mesh.vertices, mesh.faces.ravel()
    area = np.bincount(corners, np.linalg.norm(face_crosses(vertices, mesh.faces), axis=1).repeat(3), len(vertices))
    area, names = area / area.sum() + 1e-12, np.array([*part_names, "body"])
    labels = np.where(np.isin(names[parts], MARKS) | (parts < 0), -1, parts.astype(int))
    trunk = np.bincount(labels + 1, area * (labels >= 0) * (names[labels] != "wheel")).argmax() - 1
    labels = _by_patch(mesh, np.where(labels < 0, trunk, labels), part_names)
    edges = np.column_stack([corners, mesh.faces[:, [1, 2, 0]].ravel()])
    piece = pieces_of(edges[labels[edges[:, 0]] == labels[edges[:, 1]]], len(vertices))
    piece, axles = _wheels(vertices, piece, names[labels] == "wheel", area)

    sizes = np.bincount(piece, area)
    ranked = np.argsort(-sizes * np.where(np.isin(np.arange(len(sizes)), list(axles)), 0.1, 1))[:_MOST_PARTS]
    ranked = np.array([each for each in ranked if sizes[each] > _SMALLEST or each in axles or each == ranked[0]])
    kept, loose = np.isin(piece, ranked), ~np.isin(piece, ranked)
    hosts = kept & ~np.isin(piece, list(axles)) | (piece == ranked[0])
    piece[loose] = piece[hosts][cKDTree(vertices[hosts]).query(vertices[loose])[1]]

    order, parents, joints = _tree(vertices, edges, piece, list(ranked))
    heads, tails, titles = [], [], []
    for each, joint in zip(order, joints):
        own = piece == each
        middle = np.average(vertices[own], 0, area[own])
        head = middle if joint is None else joint
        tail = head + (
            UP * 0.25 if joint is None else direction(middle - head) * max(1.8 * np.linalg.norm(middle - head), 0.05)
        )
        head, tail = axles.get(each, (head, tail))
        name = "wheel" if each in axles else names[np.bincount(labels[own] + 1, area[own]).argmax() - 1]
        across = (vertices[own, 0] - (vertices[:, 0].min() + vertices[:, 0].max()) / 2) / np.ptp(vertices[:, 0])
        titles.append(f"{name}{'.L' if across.min() > 0.02 else '.R' if across.max() < -0.02 else ''}")
        heads.append(head)
        tails.append(tail)
    seen = Counter[str]()
    for bone, title in enumerate(titles):
        seen[title] += 1
        titles[bone] = numbered(title, seen[title])[-1]
    ways = unit(np.array(tails) - heads)
    bends = np.where(np.abs(ways[:, 1:2]) > 0.7, FORWARD, UP)
    bone_of = np.zeros(piece.max() + 1, int)
    bone_of[order] = np.arange(len(order))
    return Skeleton(tuple(titles), np.array(parents), np.array(heads), np.array(tails), bends), bone_of[piece]


def _by_patch(mesh: Mesh, labels: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    """On an exact mesh, parts meet in hollow creases, so each patch between those takes its commonest label."""
    if mesh.polygons is None:
        return labels
    faces, other = mesh.faces, opposite(mesh.faces)
    crosses, own = face_crosses(mesh.vertices, faces), np.arange(faces.size) // 3
    normals, middles = unit(crosses), mesh.vertices[faces].mean(1)
    hollow = (dots(normals[own], normals[other // 3]) < _HOLLOW) & (
        dots(normals[own], middles[other // 3] - middles[own]) > 0
    )
    patch = pieces_of(np.column_stack([own, other // 3])[~hollow], len(faces))
    votes = np.zeros((patch.max() + 1, labels.max() + 2))
    np.add.at(votes, (patch.repeat(3), labels[faces.ravel()] + 1), np.linalg.norm(crosses, axis=1).repeat(3))
    winners = votes.argmax(1) - 1
    if "wheel" in names:  # One that the labels missed is a disc that stands on the ground.
        for each in np.flatnonzero(np.bincount(patch) > 16):
            corners = mesh.vertices[faces[patch == each].ravel()]
            low, (_, height, length) = corners.min(0), np.ptp(corners, axis=0)
            is_round = np.linalg.norm(corners[:, 1:] - low[1:] - length / 2, axis=1).max() < 0.54 * length
            if is_round and height > 0.5 * length > 0.02 and low[1] < mesh.vertices[:, 1].min() + 0.1 * length:
                winners[each] = names.index("wheel")
    # A vertex in a crease stays with the larger patch, whose faces would otherwise warp.
    by_size = np.argsort(votes.sum(1)[patch], kind="stable")
    labels = labels.copy()
    labels[faces[by_size].ravel()] = winners[patch[by_size]].repeat(3)
    return labels


def _wheels(
    vertices: np.ndarray, piece: np.ndarray, is_wheel: np.ndarray, area: np.ndarray
) -> tuple[np.ndarray, dict[int, tuple[np.ndarray, np.ndarray]]]:
    """Each wheel takes in its hub and spokes. With its axle's two ends, by its piece."""
    piece, axles = piece.copy(), {}
    sizes = np.bincount(piece, area * is_wheel)
    for each in np.argsort(-sizes)[: (sizes > _SMALLEST / 2).sum()]:
        if not (own := piece == each).any():
            continue
        low, high = vertices[own].min(0), vertices[own].max(0)
        radius = (high[2] - low[2]) / 2  # The body may hide its top, but it stands on its bottom.
        if radius < 0.015 or high[1] - low[1] < 0.5 * radius:
            continue
        centre = np.array([(low[0] + high[0]) / 2, min(low[1] + radius, high[1]), low[2] + radius])
        within = np.linalg.norm(vertices[:, 1:] - centre[1:], axis=1) < 1.03 * radius
        within &= np.abs(vertices[:, 0] - centre[0]) < (high[0] - low[0]) / 2 + 0.4 * radius
        whole = np.bincount(piece, ~within) == 0
        piece[whole[piece]] = each
        way = 1 if centre[0] >= (vertices[:, 0].min() + vertices[:, 0].max()) / 2 - 0.02 else -1
        axles[int(each)] = centre, centre + way * LEFT * max(radius, (high[0] - low[0]) / 2)
    return piece, {each: axle for each, axle in axles.items() if (piece == each).any()}


def _tree(
    vertices: np.ndarray, edges: np.ndarray, piece: np.ndarray, ranked: list[int]
) -> tuple[list[int], list[int], list[np.ndarray | None]]:
    """The pieces in order, each one's parent, and where it is joined to that. A loose one hangs from the first."""
    seams = edges[piece[edges[:, 0]] != piece[edges[:, 1]]]
    order, parents = ranked[:1], [-1]
    joints: list[np.ndarray | None] = [None]
    while len(order) < len(ranked):
        meeting = seams[np.isin(piece[seams[:, 0]], order) & ~np.isin(piece[seams[:, 1]], order)]
        if len(meeting):
            parent = min(order.index(each) for each in np.unique(piece[meeting[:, 0]]))
            meeting = meeting[piece[meeting[:, 0]] == order[parent]]
            child = min(np.unique(piece[meeting[:, 1]]), key=ranked.index)
            joints.append(vertices[meeting[piece[meeting[:, 1]] == child, 0]].mean(0))
        else:
            parent, child = 0, next(each for each in ranked if each not in order)
            joints.append(None)
        order.append(child)
        parents.append(parent)
    return order, parents, joints
