"""How a closed mesh is shaded where its faces meet. Corner 3f + k begins the edge to face f's next corner."""

import numpy as np

from ..geometry.topology import groups, opposite
from ..geometry.vectors import dots, face_crosses, summed, unit
from ..wire.data import Mesh

# Between polygons; and between lone triangles, which are mostly a soft surface's.
_CREASE, _SOFT_CREASE = np.cos(np.radians([40, 62]))
_LIGHT = 20_000  # Faces. With more, it hardly matters how they are weighted.


def sharp_edges(mesh: Mesh) -> np.ndarray | None:
    """(F, 3) bool, for a mesh that has polygons."""
    if mesh.polygons is None:
        return None
    crosses, own = face_crosses(mesh.vertices, mesh.faces), mesh.polygons.repeat(3)
    normals = unit(summed(mesh.polygons, crosses))
    other, lone = own[opposite(mesh.faces)], np.bincount(mesh.polygons) == 1
    return (dots(normals[own], normals[other]) < np.where(lone[own] & lone[other], _SOFT_CREASE, _CREASE)).reshape(
        -1, 3
    )


def shading(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """(N, 3) unit normals, and the (F, 3) one that each corner has. They are split at sharp edges."""
    crosses, index = face_crosses(mesh.vertices, mesh.faces), mesh.faces
    if mesh.polygons is not None:
        crosses = summed(mesh.polygons, crosses)[mesh.polygons]
    crosses = crosses / (np.abs(crosses).max() or 1)
    if mesh.sharp is not None:  # Large faces count for more, and so stay flat.
        other = opposite(mesh.faces)
        across = np.where(mesh.sharp.ravel(), np.arange(len(other)), other - other % 3 + (other + 1) % 3)
        index = groups(across[:, None]).reshape(-1, 3)
        crosses = crosses.repeat(3, 0) * corner_angles(mesh).reshape(-1, 1)
    elif len(index) <= _LIGHT:  # As Blender does, so that a normal map means the same there.
        crosses = unit(crosses).repeat(3, 0) * corner_angles(mesh).reshape(-1, 1)
    else:
        crosses = crosses.repeat(3, 0)
    normals = unit(summed(index.ravel(), crosses))
    normals[dots(normals, normals) < 0.99] = (0, 0, 1)
    return normals, index


def corner_angles(mesh: Mesh) -> np.ndarray:
    """(F, 3) in radians."""
    corners = mesh.vertices[mesh.faces]
    sides = unit((np.roll(corners, -1, 1) - corners).reshape(-1, 3)).reshape(-1, 3, 3)
    return np.arccos(-np.einsum("fkj,fkj->fk", sides, np.roll(sides, 1, 1)).clip(-1, 1))
