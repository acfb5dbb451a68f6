"""Splitting long edges, with no change of shape."""

from collections.abc import Callable

import numpy as np

from ..wire.edited import SPLIT
from .shell import Shell

_MOST_ROUNDS = 24
_MOST_NEW_FACES = 200_000


def refined(shell: Shell, excess: Callable[[np.ndarray, np.ndarray], np.ndarray], among: np.ndarray) -> Shell:
    """Edges of the faces in (F,) bool `among` are halved until `excess`, given their (N, 3) ends, is at most 1.

    `among` must hold both faces of any edge that can be too long.
    """
    done, work = [shell.only(~among)], shell.only(among)
    for _ in range(_MOST_ROUNDS):
        tails, heads = work.faces.ravel(), work.faces[:, [1, 2, 0]].ravel()
        keys, edge = np.unique(np.minimum(tails, heads) << 32 | np.maximum(tails, heads), return_inverse=True)
        ends = work.vertices[keys >> 32], work.vertices[keys & 0xFFFFFFFF]
        long = excess(*ends) > 1
        if not long.any() or len(work.faces) > among.sum() + _MOST_NEW_FACES:
            break
        middle = np.where(long, len(work.vertices) + np.cumsum(long) - 1, -1)[edge].reshape(-1, 3)
        vertices = np.vstack([work.vertices, (ends[0][long] + ends[1][long]) / 2])
        busy = (middle >= 0).any(1)
        done.append(work.only(~busy))
        work = _split(vertices, work.only(busy), middle[busy])
    parts = [*done, work]
    names = ("faces", "kinds", "origins", "shares")
    return Shell(work.vertices, *(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def _split(vertices: np.ndarray, shell: Shell, middle: np.ndarray) -> Shell:
    """Each face is bisected at each of its edges that has a `middle` (F, 3), the longest first."""
    faces, origins, shares = shell.faces, shell.origins, shell.shares
    for _ in range(3):
        busy = (middle >= 0).any(1)
        lengths = np.linalg.norm(vertices[faces[busy]] - vertices[faces[busy][:, [1, 2, 0]]], axis=2)
        turn = (np.where(middle[busy] >= 0, lengths, -1).argmax(1)[:, None] + np.arange(3)) % 3
        rows = np.flatnonzero(busy)[:, None]
        (a, b, c), (m, after, before) = faces[rows, turn].T, middle[rows, turn].T
        at_a, at_b, at_c = shares[rows, turn].transpose(1, 0, 2)
        at_m, none = (at_a + at_b) / 2, np.full_like(m, -1)
        faces = np.vstack([faces[~busy], np.column_stack([a, m, c]), np.column_stack([m, b, c])])
        middle = np.vstack([middle[~busy], np.column_stack([none, none, before]), np.column_stack([none, after, none])])
        shares = np.vstack([shares[~busy], np.stack([at_a, at_m, at_c], 1), np.stack([at_m, at_b, at_c], 1)])
        origins = np.r_[origins[~busy], origins[busy], origins[busy]]
    return Shell(vertices, faces, np.full(len(faces), SPLIT, np.uint8), origins, shares)
