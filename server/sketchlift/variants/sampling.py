"""Drawing variants from the Sketch-VAE."""

from dataclasses import dataclass

import numpy as np
import torch

from ..geometry.frames import FILL
from ..parts.template import MOST_UNITS
from ..sketch.lines import Lines
from .features import Features
from .lattice import SPACING
from .network import LATENT, Condition, SketchVAE, condition_arrays, tied
from .puppet import Puppet

MILD, BOLD = 0.2, 1.4  # Standard deviations: for fusing, and for showing.
_WIDEST_KNOT = 0.008 * 2 * FILL
_SMALLEST_AREA = 0.1
_FURTHEST = 1.8  # Standard deviations.


@dataclass(frozen=True)
class Variant:
    """The puppet's mesh with its vertices `moved` (V, 2), in the canvas frame."""

    puppet: Puppet
    moved: np.ndarray

    def carry(self, points: np.ndarray) -> np.ndarray:
        return self.puppet.lattice.carry(points, self.moved)

    def redrawn(self, lines: Lines) -> Lines:
        """Long straight segments gain points, so that they can bend."""
        fine = lines.subdivided(SPACING / 2)
        return Lines(self.carry(fine.points), fine.counts)

    def widest_knot(self) -> float:
        """How much further apart any knot's two sides have come."""
        ends = self.puppet.template.points[self.puppet.template.knots]
        before, after = (
            np.hypot(*(e[:, 1] - e[:, 0]).T) for e in (ends, self.carry(ends.reshape(-1, 2)).reshape(ends.shape))
        )
        return float((after - before).max(initial=0))

    def smallest_area(self) -> float:
        """The least that any triangle keeps of its area; negative if one has flipped."""
        deformer = self.puppet.deformer
        return float((deformer.areas(self.moved) / deformer.areas(deformer.rest)).min())


@torch.inference_mode()
def sample(network: SketchVAE, puppet: Puppet, count: int, strength: float, seed: int) -> list[Variant]:
    """Variants come in opposite pairs, so that their mean is the drawing and two are never alike."""
    noise = (
        np.random.default_rng(seed).normal(size=((count + 1) // 2, 1, MOST_UNITS, LATENT)).clip(-_FURTHEST, _FURTHEST)
    )
    device = network.part.weight.device
    latent = torch.tensor(
        np.concatenate([noise, -noise], 1).reshape(-1, MOST_UNITS, LATENT)[:count], dtype=torch.float32, device=device
    )
    given = Condition(**{name: torch.tensor(x[None], device=device) for name, x in condition_arrays(puppet).items()})
    motions = network.motions(given, strength * tied(latent, given.kin.expand(count, -1)))
    turns, strains = (x.cpu().numpy().astype(float) for x in network.decode(given, motions))
    return [
        _sound(puppet, Features(t, np.eye(2) + s[:, [0, 1, 1, 2]].reshape(-1, 2, 2))) for t, s in zip(turns, strains)
    ]


def _sound(puppet: Puppet, features: Features) -> Variant:
    """The losses make an open knot or a flipped triangle rare. Easing off until there is none makes it impossible."""
    for amount in 0.8 ** np.arange(20):
        variant = Variant(puppet, puppet.deformer.positions(features.times(amount), puppet.own[:, 0] + 1e-6))
        if variant.widest_knot() <= _WIDEST_KNOT and variant.smallest_area() >= _SMALLEST_AREA:
            return variant
    return Variant(puppet, puppet.deformer.rest)
