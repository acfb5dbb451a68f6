"""What an edit by drawing is to do, and where it is seen from."""

from dataclasses import dataclass, field

import numpy as np

from .errors import InputError

MODES = ("add", "cut", "reshape")


@dataclass(frozen=True)
class Edit:
    """`view` (4, 4) takes the mesh's frame to the drawing's sketch frame. It is projective for a view in perspective.

    `mirror` is a plane (a, b, c, d) in the mesh's frame, or only its normal if the mesh's own middle is to be found.
    With `tubes`, each line that is added is a tube, and not an outline.
    """

    mode: str
    view: np.ndarray = field(default_factory=lambda: np.eye(4))
    mirror: np.ndarray | None = None
    tubes: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.mode, str) or self.mode not in MODES:
            raise InputError(f"Unknown mode {self.mode!r:.60}: choose from {', '.join(MODES)}.")
        view, mirror = self.view, self.mirror
        if view.shape != (4, 4) or not (np.abs(view) < 1e30).all() or not np.linalg.det(view):
            raise InputError("A view must be a 4 by 4 matrix of finite numbers that has an inverse.")
        if mirror is not None and not (mirror.shape in [(3,), (4,)] and np.isfinite(mirror).all() and mirror[:3].any()):
            raise InputError("A mirror must be an axis, a plane's normal, or a plane's four coefficients.")
        if not isinstance(self.tubes, bool):
            raise InputError("Tubes must be true or false.")


def perspective(eye: np.ndarray) -> np.ndarray:
    """(4, 4) within a sketch frame: it takes each point to where an `eye` (3,) in front of the page sees it."""
    matrix = np.eye(4)
    matrix[[0, 1, 3], 2] = -np.array([eye[0], eye[1], 1]) / eye[2]
    return matrix
