"""Training stage 1: a part for each point of the ink, and the drawing's category."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from sketchlift.parts.names import BELONGS
from sketchlift.parts.network import SAMPLES, Logits, PartNet, fused, point_features, sample_points
from sketchlift.parts.picture import dotted
from sketchlift.wire.vocabulary import CATEGORIES

from ..drawing.labelled import Labelled, by_a_person, from_a_shape
from ..report import tiled
from ..sources import Sources
from .stage import Batch, Stage

_BY_PEOPLE_WITH_PARTS, _BY_PEOPLE = 0.45, 0.15
# How much a category depends on synthetic drawings, for want of labelled ones by people.
_NEED: dict[str | None, float] = {"human": 1, "quadruped": 1, "chair": 0.6}
_AS_IMAGES = 0.25
_MOST_STROKES = 64


class PartSample(NamedTuple):
    ink: np.ndarray
    features: np.ndarray
    owner: np.ndarray
    labels: np.ndarray
    category: int


def labelled_drawings(sources: Sources, rng: np.random.Generator) -> Iterator[Labelled]:
    subjects = sources.subjects(rng, real=0.3, uses=25)
    with_parts = [drawing for drawing in sources.drawings if drawing.parts]
    names = sorted({drawing.subject for drawing in with_parts})
    names += ["chair"] * ("chair" in names)  # The most varied, and the worst labelled.
    kinds = [[drawing for drawing in with_parts if drawing.subject == name] for name in names]
    while True:
        if kinds and rng.random() < _BY_PEOPLE_WITH_PARTS:
            kind = kinds[rng.integers(len(kinds))]
            yield by_a_person(kind[rng.integers(len(kind))], rng)
        elif sources.drawings and rng.random() < _BY_PEOPLE / (1 - _BY_PEOPLE_WITH_PARTS):
            yield by_a_person(sources.drawing(rng), rng)
        elif drawing := from_a_shape(next(s for s in subjects if rng.random() < _NEED.get(s.category, 0.35)), rng):
            yield drawing


def _samples(sources: Sources, rng: np.random.Generator) -> Iterator[PartSample]:
    for drawing in labelled_drawings(sources, rng):
        ink = drawing.lines.raster()
        if rng.random() < _AS_IMAGES:
            drawing = drawing.as_image()
        drawing = drawing.on(sample_points(drawing.lines), same_strokes=True)
        # Max-pooling hardly notices points that are left out or repeated, so a batch can take a fixed number.
        chosen = np.resize(rng.permutation(np.flatnonzero(drawing.lines.owner < 4 * _MOST_STROKES)), SAMPLES // 2)
        owner = np.unique(drawing.lines.owner[chosen], return_inverse=True)[1] % _MOST_STROKES
        category = CATEGORIES.index(drawing.category or "prop")
        yield PartSample(ink, point_features(drawing.lines)[chosen], owner, drawing.labels[chosen], category)


def _predict(network: PartNet, batch: Batch) -> tuple[Logits, Logits]:
    return network(batch["ink"][:, None].float(), batch["features"], batch["owner"])


def _within_category(parts: Tensor, batch: Batch) -> Tensor:
    return parts - 1e4 * ~torch.from_numpy(BELONGS).to(parts.device)[batch["category"], None]


def _losses(out: tuple[Logits, Logits], batch: Batch) -> dict[str, Tensor]:
    labels = batch["labels"].ravel()
    parts = [
        F.cross_entropy(_within_category(say.parts, batch).flatten(0, 1), labels, ignore_index=-1, reduction="sum")
        / len(labels)
        for say in out
    ]
    categories = [F.cross_entropy(say.category, batch["category"], label_smoothing=0.02) for say in out]
    return {"parts": 2 * fused(*parts), "category": 0.15 * (categories[0] + categories[1])}


def _sheet(out: tuple[Logits, Logits], batch: Batch) -> Image.Image:
    """Each drawing with its true labels, then with the fused ones."""
    found = _within_category(fused(out[0].parts, out[1].parts), batch).argmax(2).cpu().numpy()
    rows = zip(batch["features"][:32, :, :2].cpu().numpy(), batch["labels"].cpu().numpy(), found)
    return tiled([dotted(points, labels) for points, *both in rows for labels in both], across=8)


STAGE = Stage(PartNet, _samples, _predict, _losses, _sheet)
