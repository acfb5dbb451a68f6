"""Training stage 2: the Sketch-VAE."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from sketchlift.parts.names import LABELS, PARTS_OF
from sketchlift.parts.network import sample_points
from sketchlift.parts.picture import dotted
from sketchlift.parts.template import template_of
from sketchlift.variants.network import PROPORTION, Condition, SketchVAE, condition_arrays, tied
from sketchlift.variants.puppet import Puppet, puppet_of

from ..drawing.labelled import Labelled
from ..drawing.posing import posed, proportions
from ..report import tiled
from ..sources import Sources, reusing
from .parts import labelled_drawings
from .stage import Batch, Stage

_VERTICES, _EDGES = 192, 256


class VariantSample(NamedTuple):
    """A Condition and the features of one deformation, at some of the mesh's vertices and edges."""

    label: np.ndarray
    kin: np.ndarray
    description: np.ndarray
    own: np.ndarray
    turning: np.ndarray
    turns: np.ndarray
    strains: np.ndarray
    vertices: np.ndarray
    parent: np.ndarray
    span: np.ndarray


class Output(NamedTuple):
    mean: Tensor
    log_variance: Tensor
    motions: Tensor
    turns: Tensor
    strains: Tensor


def _puppet(drawing: Labelled) -> Puppet:
    drawing = drawing.on(sample_points(drawing.lines), same_strokes=True)
    if drawing.category not in PARTS_OF or (drawing.labels < 0).any():
        return puppet_of(drawing.lines, template_of(drawing.lines, None, None)[0])
    labels = drawing.labels - LABELS.index((drawing.category, PARTS_OF[drawing.category][0]))
    return puppet_of(drawing.lines, template_of(drawing.lines, drawing.category, labels)[0])


def _samples(sources: Sources, rng: np.random.Generator) -> Iterator[VariantSample]:
    drawings = labelled_drawings(sources, rng)
    models: dict[str | None, deque[dict[str, np.ndarray]]] = defaultdict(lambda: deque(maxlen=200))

    def prepared() -> tuple[Puppet, dict[str, np.ndarray]]:
        puppet = _puppet(next(drawings))
        models[puppet.template.category].append(proportions(puppet))
        return puppet, condition_arrays(puppet)

    for puppet, given in reusing(prepared, 40, rng):
        others = models[puppet.template.category]
        features = puppet.deformer.features(posed(puppet, others[rng.integers(len(others))], rng))
        # Nearly all turning happens at the joints, so their edges come first.
        edges = np.resize(np.argsort(-np.abs(given["turning"]).sum((1, 2)) * rng.random(len(features.turns))), _EDGES)
        vertices = np.resize(rng.permutation(len(puppet.own)), _VERTICES)
        yield VariantSample(
            **given | {"own": given["own"][vertices], "turning": given["turning"][edges]},
            turns=features.turns[edges],
            strains=(features.scales - np.eye(2))[vertices].reshape(-1, 4)[:, [0, 1, 3]],
            vertices=puppet.lattice.vertices[vertices],
            parent=np.pad(puppet.template.parent.clip(0), (0, len(puppet.kin) - len(puppet.template.parent))),
            span=puppet.span,
        )


def _predict(network: SketchVAE, batch: Batch) -> Output:
    with torch.autocast(batch["own"].device.type, enabled=False):
        given = Condition(*(batch[name] for name in Condition._fields))
        mean, log_variance = network.encode(given, batch["turns"], batch["strains"])
        motions = network.motions(given, mean + (log_variance / 2).exp() * tied(torch.randn_like(mean), given.kin))
        return Output(mean, log_variance, motions, *network.decode(given, motions))


def _losses(out: Output, batch: Batch) -> dict[str, Tensor]:
    divergence = (out.mean**2 + out.log_variance.exp() - 1 - out.log_variance) / 2
    sharers = (batch["kin"][:, :, None] == batch["kin"][:, None]).sum(2)
    divergence = divergence[..., :PROPORTION].sum(2) / sharers + divergence[..., PROPORTION:].sum(2)

    # If a unit and its parent each moved as a whole, a joint would open by the difference in what they make of it.
    twist, xx, xy, yy = out.motions[..., 2:].unbind(2)
    own = torch.stack([xx, xy - twist, xy + twist, yy], 2)
    difference = own - own.gather(1, batch["parent"][..., None].expand_as(own))
    opening = difference.unflatten(2, (2, 2)) @ batch["span"][..., None]
    errors = (out.turns - batch["turns"]).square().sum(1) + 0.5 * (out.strains - batch["strains"]).square().sum((1, 2))
    return {
        "reconstruction": 10 * errors.mean(),
        "divergence": 0.3 * (divergence * (batch["label"] > 0)).sum(1).mean(),
        "knots": 20 * opening.square().sum((1, 2, 3)).mean(),
        "distortion": 20
        * sum(
            (x.abs() - most).relu().square().flatten(1).sum(1) for x, most in [(out.strains, 0.3), (out.turns, 0.25)]
        ).mean(),  # type: ignore[union-attr]
    }


def _sheet(out: Output, batch: Batch) -> Image.Image:
    """Each mesh by unit, then where it truly grows or shrinks, then where the reconstruction says that it does."""
    vertices, units = batch["vertices"][:24].cpu().numpy(), batch["own"].argmax(2).cpu().numpy()
    growth = [(x[..., 0] + x[..., 2]).cpu().numpy() for x in (batch["strains"], out.strains)]
    columns = [units, *(np.select([g > 0.08, g < -0.08], [1, 0], -1) for g in growth)]
    return tiled([dotted(points, column[i]) for i, points in enumerate(vertices) for column in columns], across=9)


STAGE = Stage(SketchVAE, _samples, _predict, _losses, _sheet)
