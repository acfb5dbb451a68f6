"""A mesh's polygons, as OBJ and Blender list them."""

import numpy as np

from .data import Mesh


def outlines(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """The corners around each polygon, end to end, and (P,) how many each has. Corner 3f + k is face f's kth.

    Triangles that do not make one loop through all their vertices stay triangles.
    """
    every = np.arange(mesh.faces.size).reshape(-1, 3)
    if mesh.polygons is None:
        return every.ravel(), np.full(len(every), 3, np.int32)
    lone = np.bincount(mesh.polygons)[mesh.polygons] == 1
    corners, sizes = every[~lone].ravel(), np.bincount(mesh.polygons) + 2
    polygon, tails = mesh.polygons[corners // 3].astype(np.int64), mesh.faces.ravel()[corners]
    heads, count = mesh.faces[~lone][:, [1, 2, 0]].ravel(), len(mesh.vertices)
    leaving, arriving = polygon * count + tails, polygon * count + heads
    rim = np.flatnonzero(~np.isin(leaving * count + heads, arriving * count + tails))
    rim = rim[np.argsort(leaving[rim])]
    following = np.searchsorted(leaving[rim], arriving[rim]).clip(max=len(rim) - 1)

    # A disc of n triangles with no vertex inside it has n + 2 corners, and walking round it visits each once.
    numbers, firsts, lengths = np.unique(polygon[rim], return_index=True, return_counts=True)
    walk, at, going = np.zeros(len(rim), int), firsts.copy(), np.arange(len(firsts))
    for step in range(lengths.max(initial=0)):
        going = going[lengths[going] > step]
        walk[firsts[going] + step] = at[going]
        at[going] = following[at[going]]
    sound = lengths == sizes[numbers]
    sound[np.searchsorted(numbers, polygon[rim[np.bincount(walk, minlength=len(rim)) != 1]])] = False
    apart = every[~np.isin(mesh.polygons, numbers[sound])]
    joined = corners[rim[walk[sound.repeat(lengths)]]]
    return np.r_[joined, apart.ravel()], np.r_[lengths[sound], np.full(len(apart), 3)].astype(np.int32)
