"""Means over the neighbours of a mesh's vertices and faces, on tensors."""

from functools import cache

import numpy as np
import torch
import torch.nn.functional as F
from numpy.polynomial.chebyshev import poly2cheb
from torch import Tensor

from .contour import Contour


class Gather:
    """Row k of the answer is the mean of the rows that `index` names, from `starts[k]` to the next start."""

    def __init__(self, index: np.ndarray, starts: np.ndarray, device: torch.device) -> None:
        self.index, self.starts = (torch.as_tensor(each, dtype=torch.int32, device=device) for each in (index, starts))
        counts = np.diff(starts)
        self.shares = torch.as_tensor(np.repeat(1 / counts.clip(1).astype(np.float32), counts), device=device)

    def __call__(self, values: Tensor, shares: Tensor | None = None) -> Tensor:
        # Several times faster than a sparse product, for so few columns.
        shares = self.shares if shares is None else shares
        return F.embedding_bag(
            self.index, values, self.starts, mode="sum", per_sample_weights=shares, include_last_offset=True
        )


class Neighbours:
    """For vertices, those `around` and the mean `of_faces`. For faces, those `beside` and the corners' `middle`."""

    def __init__(self, contour: Contour, device: torch.device) -> None:
        self.contour, edges, faces = contour, contour.edges, contour.mesh.faces
        self.around, self.of_faces = (
            Gather(each, edges.indptr, device) for each in (edges.indices, (edges.data - 1) // 3)
        )
        triples = np.arange(0, faces.size + 1, 3)
        self.beside, self.middle = (Gather(index.ravel(), triples, device) for index in (contour.across, faces))
        self._corners = [torch.tensor(corner, device=device) for corner in faces.T]

    def diffused(self, values: Tensor, steps: int) -> Tensor:
        """Nearly as so many steps of `around`, from the first few terms of that power's Chebyshev series."""
        terms = _series(steps)
        before, now = values, self.around(values)
        total = terms[0] * before + terms[1] * now
        for term in terms[2:]:
            before, now = now, self.around(now).mul_(2).sub_(before)
            total.add_(now, alpha=term)
        return total / sum(terms)

    def crosses(self, vertices: Tensor) -> Tensor:
        """(F, 3) each face's normal, twice as long as its area."""
        a, b, c = (vertices.index_select(0, corner) for corner in self._corners)
        return torch.linalg.cross(b - a, c - a)


@cache
def _series(power: int) -> list[float]:
    return poly2cheb([0] * power + [1])[: round(2 * power**0.5)].tolist()
