"""Giving a mesh what the polisher asks for: broad changes by a smooth warp, and fine ones by its faces' normals."""

import numpy as np
import torch
from scipy.sparse import csr_matrix
from scipy.sparse.linalg import LinearOperator, cg

from ..geometry.vectors import dots, unit
from ..solid.first_pass import FirstPass
from .fairing import Draft
from .patches import Patches, patched
from .polisher import Polish, Polisher
from .warp import Warp, warp_through

_ON_THE_INK = np.array([0.3, 0.3, 1], np.float32)  # How freely what is drawn moves along each axis.
_HOLD, _STEPS = 0.03, 14  # How firmly a patch keeps to the move that is asked for; and conjugate gradient steps.


def polished(draft: Draft, network: Polisher, first: FirstPass) -> tuple[Draft, Warp, np.ndarray]:
    """With the warp, and how far it takes each vertex on the canvas."""
    points, turn = draft.points(), first.camera.T.astype(np.float32)
    whole = patched(points, draft.vertex_normals(), draft.near.contour.edges, first)
    patches = whole.patches
    given = Patches._make(torch.as_tensor(each, device=draft.vertices.device) for each in patches)
    out = Polish._make(each.cpu().numpy() for each in network(given))
    own, wanted, free = patches.vectors[:, 1] @ turn, out.normal @ turn, np.where(whole.seen[:, None], _ON_THE_INK, 1)
    asked = out.move @ turn * free
    moves = asked + _to_meet(patches, whole.places, asked, own, unit(wanted), free)
    warp = warp_through(whole.places, moves, patches.areas)
    detail = np.maximum(out.detail, whole.seen[:, None])  # What is drawn is never blurred.
    turns = np.hstack([wanted - detail * own, detail]).take(whole.of_vertices, 0)
    return draft.changed(moves := warp.at(points), turns), warp, moves


def _to_meet(
    patches: Patches, places: np.ndarray, moves: np.ndarray, own: np.ndarray, wanted: np.ndarray, free: np.ndarray
) -> np.ndarray:
    """The least further moves after which touching patches would still meet, if they took the `wanted` normals."""
    a, b = np.repeat(np.arange(len(places)), np.diff(patches.starts)), patches.beside
    a, b, shares = (each.compress(a < b) for each in (a, b, patches.shares))
    weights = np.sqrt(2 * shares * np.sqrt(patches.areas[a]))[:, None]
    before, after = (unit(each.take(a, 0) + each.take(b, 0)) * weights for each in (own, wanted))
    apart, moved = (each.take(a, 0) - each.take(b, 0) for each in (places, moves))
    gaps = dots(apart + moved, after) - dots(apart, before)

    ease = free / np.sqrt(patches.areas)[:, None]  # In these units, every move costs the same.
    slopes = np.hstack([after * ease.take(a, 0), -after * ease.take(b, 0)])
    columns = 3 * np.column_stack([a, b])[..., None] + np.arange(3)
    matrix = csr_matrix((slopes.ravel(), columns.ravel(), np.arange(0, slopes.size + 1, 6)), (len(a), moves.size))
    back = matrix.T
    system = LinearOperator((moves.size,) * 2, lambda x: back @ (matrix @ x) + _HOLD * x, dtype=np.float32)
    return -ease * cg(system, back @ gaps, maxiter=_STEPS)[0].reshape(-1, 3)
