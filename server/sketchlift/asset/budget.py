"""A soft mesh within its budget of faces: outline first, and mirrored if it is symmetric."""

import numpy as np

from ..geometry.topology import pieces_of
from ..solid.mirror import Mirror
from ..wire.data import Mesh, Options
from .decimation import decimated, decimated_half
from .halving import doubled, facing_viewer, keeps_the_drawing, upper_half


def within_budget(mesh: Mesh, options: Options, mirror: Mirror | None = None) -> tuple[Mesh, bool]:
    """With whether it is now its own reflection in the `mirror`. It is on the canvas."""
    if not options.faces or len(mesh.faces) <= options.faces:
        return mesh, False
    mirror = mirror and facing_viewer(mirror)
    if mirror and (options.symmetry == "on" or keeps_the_drawing(mesh, mirror)):
        half, seam = upper_half(mesh, mirror)
        if len(half.faces):
            whole = doubled(*decimated_half(half, seam, mirror, options.faces // 2), mirror)
            # A limb that crosses the plane may come out loose or joined to its reflection, and a handle may be cut.
            is_like = options.symmetry == "on" or (_pieces_and_holes(whole) == _pieces_and_holes(mesh)).all()
            if len(whole.faces) <= options.faces and is_like:
                return whole, True
    return decimated(mesh, options.faces), False


def _pieces_and_holes(mesh: Mesh) -> np.ndarray:
    pieces = pieces_of(mesh.faces, len(mesh.vertices)).max() + 1
    return np.array([pieces, pieces - (len(mesh.vertices) - len(mesh.faces) / 2) / 2])
