"""Training the tracer, on patches of painted shapes."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from sketchlift.sketch.tracer import Tracer, features

from ..dice import Rng, between, colour, one_of, turn
from ..drawing.subject import Subject, prepare
from ..pages.canvas import stroked
from ..pages.figures import Figure, painted
from ..pages.paper import worn
from ..report import strips
from ..shapes.families import procedural_shape
from ..sources import Sources, reusing
from .stage import Batch, Stage

_SIDE = 128
_USES = 6
_SIMPLE = 0.2  # Clip art is full of large, smooth bodies, which few real shapes have.
_INKED = 0.15  # Where a pen has gone over all of the lines, they are traced without this network.


class Patch(NamedTuple):
    """`seen` is (_SIDE, _SIDE, 8) features, and `lines` is from 0 to 1."""

    seen: np.ndarray
    lines: np.ndarray


def _samples(sources: Sources, rng: Rng) -> Iterator[Patch]:
    subjects = sources.subjects(rng, real=0.8, uses=4)

    def subject() -> Subject:
        is_simple = rng.random() < _SIMPLE
        return prepare(procedural_shape(rng, one_of(rng, ["primitive", "assembly"]))) if is_simple else next(subjects)

    for figure in reusing(lambda: painted(subject(), rng, _INKED), _USES, rng):
        if figure.truth.any():
            yield _patch(figure, rng)


def _patch(figure: Figure, rng: Rng) -> Patch:
    """Around a point of the figure, which is turned a little and given other colours."""
    assert figure.paint is not None and figure.strokes is not None
    middle = divmod(int(rng.choice(np.flatnonzero(figure.truth[..., 0]))), len(figure.truth))[::-1]
    matrix = np.diag([rng.choice([-1, 1]), 1]) * rng.uniform(0.88, 1.05) @ turn(rng.normal(0, 0.1))
    shift = _SIDE / 2 - (middle + 0.3 * (figure.box.mean(0) - middle)) @ matrix
    paint = cv2.warpAffine(figure.paint, np.column_stack([matrix.T, shift]), (_SIDE, _SIDE), flags=cv2.INTER_CUBIC)
    paper = np.ones(3, np.float32) if rng.random() < 0.75 else colour(rng)
    colours = paint[..., rng.permutation(3)] * np.float32(rng.uniform(0.75, 1)) + (255 - paint[..., 3:]) * paper
    strokes = [stroke @ matrix + shift for stroke in figure.strokes]
    if figure.inked:
        inked = [stroke for stroke in strokes if rng.random() < 0.8]
        colours *= 1 - stroked(inked, between(rng, 0.5, 3), size=_SIDE)[..., None] * np.float32(rng.uniform(0.5, 1))
    return Patch(features(worn(cv2.convertScaleAbs(colours), rng)), stroked(strokes, 1.5, size=_SIDE))


def _predict(network: Tracer, batch: Batch) -> Tensor:
    return network(batch["seen"])


def _losses(out: Tensor, batch: Batch) -> dict[str, Tensor]:
    return {"lines": 5 * F.binary_cross_entropy_with_logits(out[:, 0].float(), batch["lines"])}


def _sheet(out: Tensor, batch: Batch) -> Image.Image:
    """For each patch: its lightness, its lines as found, and its true lines."""
    columns = [1 + batch["seen"][:, None, ..., 0], 1 - out.sigmoid(), 1 - batch["lines"][:, None]]
    return strips([column.flip(2) for column in columns], across=3)


STAGE = Stage(Tracer, _samples, _predict, _losses, _sheet)
