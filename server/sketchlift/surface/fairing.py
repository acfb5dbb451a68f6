"""Smoothing a closed mesh so that ripples go and creases stay. Lengths are in voxels."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from ..networks.device import best_device
from ..wire.data import Mesh
from .contour import Contour
from .drawn import DrawnSide
from .neighbours import Gather, Neighbours

# Quick only evens out the slivers of marching cubes, and crisp also flattens faces. Round then hides the seam along
# the outline, which would blunt the edges of a box.
Finish = Literal["quick", "crisp", "round"]

_CREASE = 0.3  # About the angle, in radians, above which two faces are not smoothed into each other.


@dataclass(frozen=True)
class Draft:
    """(V, 3) evenly spaced `vertices`, and the (F, 3) unit `normals` that their faces are still to take."""

    near: Neighbours
    vertices: Tensor
    normals: Tensor

    def points(self) -> np.ndarray:
        """The vertices on the canvas."""
        return self.vertices.cpu().numpy() * np.float32(self.near.contour.volume.voxel)

    def vertex_normals(self) -> np.ndarray:
        return _unit(self.near.of_faces(self.normals)).cpu().numpy()

    def as_drawn(self, drawn: DrawnSide, rounded: bool) -> "Draft":
        """The faces that are `drawn` are to take the drawing's normals."""
        near, normals = self.near, self.normals
        centres = near.middle(self.vertices).cpu().numpy() * np.float32(near.contour.volume.voxel)
        turns = normals.new_tensor(drawn.normals(centres, normals.cpu().numpy(), rounded)) - normals
        # A broad slope cannot change in a few steps, and asking for it would only leave terraces.
        return replace(self, normals=_unit(normals + turns - near.middle(near.diffused(near.of_faces(turns), 25))))

    def changed(self, moves: np.ndarray, turns: np.ndarray) -> "Draft":
        """By (V, 3) `moves` on the canvas. The last of the (V, 4) `turns` scales a normal, and the rest is added."""
        near, normals = self.near, self.normals
        added, kept = near.middle(near.around(normals.new_tensor(turns))).split(3, 1)
        vertices = self.vertices + normals.new_tensor(moves) / near.contour.volume.voxel
        return Draft(near, vertices, _unit(added + kept * normals))

    def fitted(self) -> Mesh:
        """The vertices moved until the faces take those normals, by gradient descent with momentum."""
        near, vertices, normals = self.near, self.vertices, self.normals
        areas = _dots(crosses := near.crosses(vertices), crosses).sqrt()
        # Unless small faces count for more, they take up the misfit and show as terraces.
        weights = (areas.mean() / (areas + 1e-9)).clip(0.5, 4)
        weighted, rate = normals * weights, (2.5 / near.of_faces(weights)).repeat(1, 3)
        facing = torch.cat([near.of_faces(weighted * normals[:, [axis]]) for axis in range(3)], 1)
        move = torch.zeros_like(vertices)
        for _ in range(8):
            pull = near.of_faces(weighted * _dots(normals, near.middle(vertices)))
            pull -= _sums(_thrice(vertices).mul_(facing).view(-1, 3)).view(-1, 3)
            vertices = vertices + move.mul_(0.5).addcmul_(rate, pull)
        return Mesh(replace(self, vertices=vertices).points(), near.contour.mesh.faces)


def drafted(contour: Contour, seamless: bool = False) -> Draft:
    near = Neighbours(contour, device := best_device())
    vertices = torch.tensor(contour.mesh.vertices / np.float32(contour.volume.voxel), device=device)
    # Taubin's two steps do not shrink thin parts.
    for step in (0.6, -0.62) * 4:
        vertices = vertices.lerp(near.around(vertices), step)
    vertices = _without_seam(vertices, near) if seamless else vertices
    return Draft(near, vertices, _unit(near.crosses(vertices)))


@torch.inference_mode()
def faired(contour: Contour, finish: Finish, drawn: DrawnSide | None = None) -> Mesh:
    draft = drafted(contour, seamless=finish == "round")
    if finish == "quick":
        return Mesh(draft.points(), contour.mesh.faces)
    draft = replace(draft, normals=_bilateral(draft.normals, draft.near.beside))
    return (draft.as_drawn(drawn, finish == "round") if drawn else draft).fitted()


def _without_seam(vertices: Tensor, near: Neighbours) -> Tensor:
    """Front and back meet in a low, broad ridge along the outline. Smooth there, unless that would move things far."""
    normals = _unit(near.around(near.of_faces(near.crosses(vertices))))
    rise = _dots(near.diffused(vertices, 30) - vertices, normals)
    broad = near.diffused(rise, 40)  # What the surroundings move too is left, so that a ball does not shrink.
    weight = torch.exp(-((normals[:, 2:] / 0.5).square().square() + (broad / 0.7).square().square()).clip(max=20))
    return vertices + normals * weight * (1.5 * (rise - broad)).clip(-0.7, 0.7)


def _bilateral(normals: Tensor, beside: Gather) -> Tensor:
    """Bilateral filtering: each face turns toward the like-facing ones around it."""
    for _ in range(3):
        products = normals.index_select(0, beside.index).view(-1, 9).mul_(_thrice(normals))
        weights = _sums(products.view(-1, 3)).ravel().sub_(1).div_(_CREASE**2).exp_()
        for _ in range(5):
            normals = beside(normals, weights).add_(normals, alpha=0.3)
        normals = _unit(normals)
    return normals


def _dots(a: Tensor, b: Tensor) -> Tensor:
    return _sums(a * b)


def _sums(rows: Tensor) -> Tensor:
    return rows @ rows.new_ones(3, 1)


def _thrice(rows: Tensor) -> Tensor:
    """(N, 9) each row three times over. A product is quicker than a copy."""
    return rows @ torch.eye(3, device=rows.device).repeat(1, 3)


def _unit(vectors: Tensor) -> Tensor:
    return vectors * (_dots(vectors, vectors) + 1e-30).rsqrt()
