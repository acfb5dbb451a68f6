"""The Sketch-VAE. No two sketches share a topology, so it encodes and decodes unit by unit."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..networks.blocks import Network
from ..parts.names import LABELS
from .puppet import DESCRIPTION, Puppet

# A part's proportions are shared by all its units, so that legs stay of a length. Each unit has its own pose.
PROPORTION, POSE = 2, 2
LATENT = PROPORTION + POSE


class Condition(NamedTuple):
    """Fields of Puppet, batched. `turning` (B, E, U, 3) is how a unit's swing, bend and twist turn each edge."""

    label: Tensor
    kin: Tensor
    description: Tensor
    own: Tensor
    turning: Tensor


def condition_arrays(puppet: Puppet) -> dict[str, np.ndarray]:
    """The fields of Condition for one puppet."""
    angles = np.stack([puppet.carried, puppet.own * puppet.reach + puppet.carried - puppet.own, puppet.own], -1).astype(
        np.float32
    )
    first, second = puppet.deformer.edges.T
    floats = {"description": puppet.description, "own": puppet.own, "turning": angles[second] - angles[first]}
    return {"label": puppet.label, "kin": puppet.kin} | {name: x.astype(np.float32) for name, x in floats.items()}


def _mlp(inputs: int, width: int, depth: int) -> nn.Sequential:
    return nn.Sequential(
        *(layer for k in range(depth) for layer in (nn.Linear(width if k else inputs, width), nn.SiLU()))
    )


class SketchVAE(Network):
    """Features are `turns` (B, E) and `strains` (B, V, 3), the xx, xy and yy of S less the identity."""

    stage = "variants"

    def __init__(self, width: int = 96, depth: int = 3) -> None:
        super().__init__(width=width, depth=depth)
        self.part = nn.Embedding(len(LABELS) + 2, 16)
        context = 16 + DESCRIPTION
        self.encoder, self.encoder_head = _mlp(context + 8, width, depth), nn.Linear(width, 2 * LATENT)
        self.decoder, self.decoder_head = _mlp(context, width, depth), nn.Linear(width, 6 * LATENT)

    def encode(self, given: Condition, turns: Tensor, strains: Tensor) -> tuple[Tensor, Tensor]:
        """The (B, U, LATENT) mean and log variance of the posterior."""
        strain = (given.own**2).mT @ strains / ((given.own**2).sum(1)[..., None] + 0.1)
        # The swing and the bend that best explain the turns, by least squares.
        basis = given.turning[..., :2].flatten(2)
        ridge = 0.02 * torch.eye(basis.shape[2], device=basis.device)
        pose = torch.linalg.solve(basis.mT @ basis + ridge, basis.mT @ turns[..., None]).view(len(turns), -1, 2)
        pooled = 5 * torch.cat([strain, _among_kin(strain, given.kin), pose], 2)
        out = self.encoder_head(self.encoder(torch.cat([self._context(given), pooled], 2)))
        # Pose and narrow variances are there from the start, or training settles on ignoring the latent.
        out = out + torch.cat([torch.zeros_like(pose), pose, torch.full_like(out[..., LATENT:], -3)], 2)
        shared = _among_kin(out, given.kin)
        mean, log_variance = (
            torch.cat([a[..., :PROPORTION], b[..., PROPORTION:]], 2)
            for a, b in zip(shared.chunk(2, 2), out.chunk(2, 2))
        )
        return mean, log_variance

    def motions(self, given: Condition, latent: Tensor) -> Tensor:
        """(B, U, 6): each unit's swing, bend, twist and strain. Linear in the latent, so zero is the drawing itself."""
        effects = self.decoder_head(self.decoder(self._context(given))).unflatten(2, (6, LATENT))
        # Proportion must not swing a limb, nor pose resize it.
        allowed = torch.ones_like(effects[0, 0])
        allowed[:2, :PROPORTION] = allowed[2:, PROPORTION:] = 0
        return 0.2 * ((effects * allowed) @ latent[..., None])[..., 0] * (given.label > 0)[..., None]

    def decode(self, given: Condition, motions: Tensor) -> tuple[Tensor, Tensor]:
        return (given.turning.flatten(2) @ motions[..., :3].flatten(1)[..., None])[..., 0], given.own @ motions[..., 3:]

    def _context(self, given: Condition) -> Tensor:
        return torch.cat([self.part(given.label), given.description], 2)


def tied(noise: Tensor, kin: Tensor) -> Tensor:
    """(B, U, LATENT) noise in which the units of one part share their proportions."""
    return torch.cat([noise.gather(1, kin[..., None].expand(-1, -1, PROPORTION)), noise[..., PROPORTION:]], 2)


def _among_kin(values: Tensor, kin: Tensor) -> Tensor:
    same = (kin[:, :, None] == kin[:, None]).to(values.dtype)
    return same @ values / same.sum(2, keepdim=True)
