"""The edited shell as a mesh again, with the polygons, creases, UVs and colours of the one that was given."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ..geometry.topology import discs, groups, opposite
from ..geometry.vectors import dots, face_crosses, unit
from ..wire.data import Mesh
from ..wire.edited import KEPT, NEW, SPLIT, Edited
from .colouring import typical
from .shell import Shell

_CREASE = np.cos(np.radians(40))
_DOT = 0.02  # The size of a new surface's UVs, as a share of the face that they lie in.
_ROOTS = 6  # So many of a seam's vertices are mixed into each vertex of the surface that it bounds.


def carried(given: Mesh, before: Shell, shell: Shell, crisp: bool) -> Edited:
    """`before` is the shell as it was, wound as the `given` mesh is. A `crisp` edit's new surface is flat walls."""
    shell = shell.only(np.argsort(np.where(shell.kinds == NEW, len(given.faces), shell.origins), kind="stable"))
    count, new = len(given.vertices), shell.kinds == NEW
    across = opposite(shell.faces).reshape(-1, 3) // 3 if new.any() else np.zeros_like(shell.faces)
    patch = _patches(new, across)
    origins, shares = _with_donors(given, shell, patch, across)

    # Vertices that were split at a seam are split again, so that each keeps what it held.
    own = np.take_along_axis(given.faces[origins], shares.argmax(2), 1)
    faces = np.where((shell.faces < count) & ~new[:, None], own, shell.faces)
    used = np.r_[np.bincount(given.faces.ravel(), minlength=count) == 0, np.zeros(len(shell.vertices) - count, bool)]
    used[faces] = True
    number, vertices = np.cumsum(used) - 1, shell.vertices.copy()
    vertices[faces] = shell.vertices[shell.faces]
    moved = np.zeros(len(vertices), bool)
    moved[faces] = np.r_[(shell.vertices[:count] != before.vertices).any(1), np.ones(len(used) - count, bool)][
        shell.faces
    ]
    vertices[:count][~moved[:count]] = given.vertices[~moved[:count]]

    links, weights = _mixes(given, shell, patch)
    links[:, 0] = number[links[:, 0]]
    sources = shell.kinds, origins.astype(np.int32), shares, np.flatnonzero(used[:count]), links, weights
    result = Edited(vertices[used], number[faces].astype(np.int32), *sources)
    polygons = _polygons(given, shell, crisp, across)
    return replace(
        result,
        polygons=polygons,
        sharp=_sharp(given, result, crisp, across),
        colours=None if given.colours is None else result.at_vertices(given.colours),
        uvs=None if given.uvs is None else result.at_corners(given.uvs),
    )


def _patches(new: np.ndarray, across: np.ndarray) -> np.ndarray:
    """(F,) a number for each connected piece of new surface, and -1 on the old."""
    patch, faces = np.full(len(new), -1), np.flatnonzero(new)
    if len(faces):
        local = np.cumsum(new) - 1
        patch[faces] = groups(local[np.where(new[across[faces]], across[faces], faces[:, None])])
    return patch


def _with_donors(given: Mesh, shell: Shell, patch: np.ndarray, across: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Origins and shares. Each patch is mapped onto a dot on one face beside it, whose material and colour it takes."""
    origins, shares = shell.origins.copy(), shell.shares.copy()
    for number in range(patch.max() + 1):
        faces = np.flatnonzero(patch == number)
        beside = np.unique(across[faces])
        beside = beside[patch[beside] < 0] if (patch[beside] < 0).any() else np.flatnonzero(patch < 0)[:1]
        middles = shell.shares[beside].mean(1)
        lengths = np.sqrt(np.linalg.norm(face_crosses(shell.vertices, shell.faces[beside]), axis=1))
        donor = typical(given, shell.origins[beside], middles, lengths)
        flat = shell.vertices[shell.faces[faces]] @ np.array([[0.8, -0.3], [0.1, 0.85], [-0.5, -0.4]])
        flat = (flat - flat.mean((0, 1))) * _DOT / np.ptp(flat, axis=(0, 1)).max().clip(1e-30)
        middle = middles[donor] * (1 - 6 * _DOT) + 2 * _DOT
        origins[faces], shares[faces] = shell.origins[beside[donor]], middle + flat @ [[-1, 1, 0], [-1, 0, 1]]
    return origins, shares


def _mixes(given: Mesh, shell: Shell, patch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Links and weights. A vertex on an old face mixes its corners, and one on a patch mixes the patch's seam."""
    count, split = len(given.vertices), np.flatnonzero(shell.kinds == SPLIT)
    sources, weights = np.zeros((len(shell.vertices), 3), int), np.zeros((len(shell.vertices), 3))
    sources[:count], weights[:count, 0] = np.arange(count)[:, None], 1
    face, corner = np.nonzero(shell.faces[split] >= count)
    on_old, face = shell.faces[split[face], corner], split[face]
    sources[on_old], weights[on_old] = given.faces[shell.origins[face]], shell.shares[face, corner]
    known, on_old = weights.any(1), np.unique(on_old)
    rows = [(on_old.repeat(3), sources[on_old].ravel(), weights[on_old].ravel())]
    for number in range(patch.max() + 1):
        corners = np.unique(shell.faces[patch == number])
        inner, seam = corners[~known[corners]], corners[known[corners]]
        seam = seam if len(seam) else shell.faces[:1, 0]
        places, spread = shell.vertices[seam], [0]
        for _ in range(_ROOTS - 1):  # Each as far as can be from those before.
            spread.append(int(cdist(places, places[spread]).min(1).argmax()))
        nearest = cKDTree(places).query(shell.vertices[inner])[1]
        roots = seam[np.column_stack([nearest, np.tile(spread, (len(inner), 1))])]
        pull = 1 / (((shell.vertices[roots] - shell.vertices[inner, None]) ** 2).sum(2) + 1e-100)
        mixed = weights[roots] * (pull / pull.sum(1, keepdims=True))[..., None]
        rows.append((inner.repeat(3 * roots.shape[1]), sources[roots].ravel(), mixed.ravel()))
    vertex, source, weight = map(np.concatenate, zip(*rows))
    order = np.flatnonzero(weight > 0)
    order = order[np.argsort(vertex[order], kind="stable")]
    weight = weight[order] / np.bincount(vertex, weight)[vertex[order]]  # Two patches can share a vertex.
    return np.column_stack([vertex, source])[order].astype(np.int32), weight


def _polygons(given: Mesh, shell: Shell, crisp: bool, across: np.ndarray) -> np.ndarray | None:
    """What is left of a polygon stays one, or a few if it has a hole. One that was refined and bent is triangles."""
    if given.polygons is None:
        return None
    new, old = shell.kinds == NEW, np.unique(given.polygons, return_inverse=True)[1]
    numbers = np.where(new, old.max() + 1 + shell.origins, old[np.where(new, 0, shell.origins)])
    touched = np.isin(numbers, numbers[shell.kinds != KEPT])
    alone = touched & (np.bincount(old, minlength=numbers.max() + 1)[numbers] == 1) if new.any() else touched
    numbers[alone] = numbers.max() + 1 + np.arange(alone.sum())
    if crisp:
        faces, normals = np.flatnonzero(new), unit(face_crosses(shell.vertices, shell.faces))
        flat = new[across[faces]] & (np.einsum("fj,fkj->fk", normals[faces], normals[across[faces]]) > 1 - 1e-7)
        numbers[faces] = numbers.max() + 1 + groups((np.cumsum(new) - 1)[np.where(flat, across[faces], faces[:, None])])
    if (shared := touched & ~alone).any():
        local = np.unique(numbers[shared], return_inverse=True)[1]
        numbers[shared] = numbers.max() + 1 + discs(shell.faces[shared], local)
    return np.unique(numbers, return_inverse=True)[1].astype(np.int32)


def _sharp(given: Mesh, result: Edited, crisp: bool, across: np.ndarray) -> np.ndarray | None:
    """Old creases stay. A cut's rim is one too, and so is a seam on a large flat face, which it would shade askew."""
    if given.sharp is None and not crisp:
        return None
    old, sources = (
        np.zeros(given.faces.size, bool) if given.sharp is None else given.sharp.ravel(),
        result.edge_origins(),
    )
    sharp, new = old[sources] & (sources >= 0), result.kinds == NEW
    faces, corners = np.nonzero(new[:, None] | new[across]) if new.any() else (np.zeros(0, int),) * 2
    others = across[faces, corners]
    own, other = (face_crosses(result.vertices, result.faces[each]) for each in (faces, others))
    seam = new[faces] != new[others]
    if crisp:
        sharp[faces, corners] = seam | (dots(unit(own), unit(other)) < _CREASE)
    elif seam.any() and old.any():
        hosts = result.origins[np.where(new[faces], others, faces)[seam]]
        large = np.linalg.norm(face_crosses(given.vertices, given.faces[hosts]), axis=1)
        sharp[faces[seam], corners[seam]] = large > 20 * np.linalg.norm(own[new[faces]], axis=1).mean()
    return sharp
