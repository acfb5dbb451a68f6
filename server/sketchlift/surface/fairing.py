"""Smoothing a closed mesh so that ripples go and creases stay. Lengths are in voxels."""

from functools import cache
from typing import Literal

import numpy as np
import torch
import torch.nn.functional as F
from numpy.polynomial.chebyshev import poly2cheb
from torch import Tensor

from ..networks.device import best_device
from ..wire.data import Mesh
from .contour import Contour
from .drawn import DrawnSide

# Quick only evens out the slivers of marching cubes, and crisp also flattens faces. Round then hides the seam along
# the outline, which would blunt the edges of a box.
Finish = Literal["quick", "crisp", "round"]

_CREASE = 0.3  # About the angle, in radians, above which two faces are not smoothed into each other.


class _Gather:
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


@torch.inference_mode()
def faired(contour: Contour, finish: Finish, drawn: DrawnSide | None = None) -> Mesh:
    """The faces that are `drawn` take the drawing's normals."""
    device, mesh, edges, voxel = best_device(), contour.mesh, contour.edges, contour.volume.voxel
    around = _Gather(edges.indices, edges.indptr, device)
    vertices = torch.tensor(mesh.vertices / np.float32(voxel), device=device)
    # Taubin's two steps do not shrink thin parts.
    for step in (0.6, -0.62) * 4:
        vertices = vertices.lerp(around(vertices), step)
    if finish != "quick":
        of_faces = _Gather((edges.data - 1) // 3, edges.indptr, device)
        if finish == "round":
            vertices = _without_seam(vertices, mesh, around, of_faces)
        triples = np.arange(0, mesh.faces.size + 1, 3)
        beside, middle = (_Gather(index.ravel(), triples, device) for index in (contour.across, mesh.faces))
        crosses = _crosses(vertices, mesh)
        normals = _bilateral(_unit(crosses), beside)
        if drawn:
            wanted = drawn.normals(
                middle(vertices).cpu().numpy() * np.float32(voxel), normals.cpu().numpy(), finish == "round"
            )
            # A broad slope cannot change in a few steps, and asking for it would only leave terraces.
            turns = torch.from_numpy(wanted).to(device) - normals
            normals = _unit(normals + turns - middle(_diffused(of_faces(turns), around, 25)))
        vertices = _fitted(vertices, normals, _dots(crosses, crosses).sqrt(), middle, of_faces)
    return Mesh(vertices.cpu().numpy() * np.float32(voxel), mesh.faces)


def _without_seam(vertices: Tensor, mesh: Mesh, around: _Gather, of_faces: _Gather) -> Tensor:
    """Front and back meet in a low, broad ridge along the outline. Smooth there, unless that would move things far."""
    normals = _unit(around(of_faces(_crosses(vertices, mesh))))
    rise = _dots(_diffused(vertices, around, 30) - vertices, normals)
    broad = _diffused(rise, around, 40)  # What the surroundings move too is left, so that a ball does not shrink.
    weight = torch.exp(-((normals[:, 2:] / 0.5).square().square() + (broad / 0.7).square().square()).clip(max=20))
    return vertices + normals * weight * (1.5 * (rise - broad)).clip(-0.7, 0.7)


def _diffused(values: Tensor, around: _Gather, steps: int) -> Tensor:
    """Nearly as so many steps of `around`, from the first few terms of that power's Chebyshev series."""
    terms = _series(steps)
    before, now = values, around(values)
    total = terms[0] * before + terms[1] * now
    for term in terms[2:]:
        before, now = now, around(now).mul_(2).sub_(before)
        total.add_(now, alpha=term)
    return total / sum(terms)


@cache
def _series(power: int) -> list[float]:
    return poly2cheb([0] * power + [1])[: round(2 * power**0.5)].tolist()


def _bilateral(normals: Tensor, beside: _Gather) -> Tensor:
    """Bilateral filtering: each face turns toward the like-facing ones around it."""
    for _ in range(3):
        products = normals.index_select(0, beside.index).view(-1, 9).mul_(_thrice(normals))
        weights = _sums(products.view(-1, 3)).ravel().sub_(1).div_(_CREASE**2).exp_()
        for _ in range(5):
            normals = beside(normals, weights).add_(normals, alpha=0.3)
        normals = _unit(normals)
    return normals


def _fitted(vertices: Tensor, normals: Tensor, areas: Tensor, middle: _Gather, of_faces: _Gather) -> Tensor:
    """The vertices moved until the faces take these normals, by gradient descent with momentum."""
    # Unless small faces count for more, they take up the misfit and show as terraces.
    weights = (areas.mean() / (areas + 1e-9)).clip(0.5, 4)
    weighted, rate, move = normals * weights, (1.7 / of_faces(weights)).repeat(1, 3), torch.zeros_like(vertices)
    facing = torch.cat([of_faces(weighted * normals[:, [axis]]) for axis in range(3)], 1)
    for _ in range(8):
        pull = of_faces(weighted * _dots(normals, middle(vertices)))
        pull -= _sums(_thrice(vertices).mul_(facing).view(-1, 3)).view(-1, 3)
        vertices = vertices + move.mul_(0.65).addcmul_(rate, pull)
    return vertices


def _crosses(vertices: Tensor, mesh: Mesh) -> Tensor:
    a, b, c = (vertices.index_select(0, torch.tensor(corner, device=vertices.device)) for corner in mesh.faces.T)
    return torch.linalg.cross(b - a, c - a)


def _dots(a: Tensor, b: Tensor) -> Tensor:
    return _sums(a * b)


def _sums(rows: Tensor) -> Tensor:
    return rows @ rows.new_ones(3, 1)


def _thrice(rows: Tensor) -> Tensor:
    """(N, 9) each row three times over. A product is quicker than a copy."""
    return rows @ torch.eye(3, device=rows.device).repeat(1, 3)


def _unit(vectors: Tensor) -> Tensor:
    return vectors * (_dots(vectors, vectors) + 1e-30).rsqrt()
