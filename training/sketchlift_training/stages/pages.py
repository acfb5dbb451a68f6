"""Training the page network, on made pages."""

from collections import deque
from collections.abc import Iterator

import cv2
import numpy as np
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from sketchlift.sketch.network import Found, PageNet

from ..dice import one_of
from ..pages.figures import Figure, by_hand, outlined, painted, pictured
from ..pages.page import Page, made_page
from ..pages.writing import words
from ..report import strips
from ..sources import Sources, reusing
from .stage import Batch, Stage

_USES = 16  # Drawing a figure costs as much as putting it on ten pages.
_WAITING = 100
_PICTURES, _BY_PEOPLE = 0.36, 0.35  # Of the figures in colour, and of those in lines.


def _samples(sources: Sources, rng: np.random.Generator) -> Iterator[Page]:
    subjects = sources.subjects(rng, real=0.65, uses=2)

    def drawn() -> Figure:
        by_people = sources.drawings and rng.random() < _BY_PEOPLE
        return by_hand(sources.drawing(rng), rng) if by_people else outlined(next(subjects), rng)

    def coloured() -> Figure:
        wanted = sources.pictures and rng.random() < _PICTURES / 0.7  # Some pictures are of no use.
        figure = pictured(one_of(rng, sources.pictures)) if wanted else None
        return figure or painted(next(subjects), rng)

    pools, texts = [reusing(make, _USES, rng) for make in (drawn, coloured)], reusing(lambda: words(rng), 60, rng)
    waiting = deque[Page]()
    while True:  # Each page comes again, mirrored, some batches later.
        waiting.append(made_page(pools[0].__next__, pools[1].__next__, texts, rng))
        yield waiting[-1]
        if len(waiting) > _WAITING:
            yield Page(*(cv2.flip(plane, 1) for plane in waiting.popleft()))


def _predict(network: PageNet, batch: Batch) -> Found:
    return network(batch["seen"])


def _losses(out: Found, batch: Batch) -> dict[str, Tensor]:
    """What counts is the verdict on each mark, and on the bare paper within a subject: is it white, or a hole?"""
    weight = batch["seen"][..., 5].square().clamp(max=0.5).mul(16).add(1)
    bare = (batch["seen"][..., 3] < 0.3) * batch["subject"]

    def entropy(logits: Tensor, name: str, weight: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(logits[:, 0].float(), batch[name], weight)

    return {
        "subject": entropy(out.subject, "subject", weight),
        "solid": entropy(out.solid, "solid", (weight + bare * (9 - 4 * batch["solid"])) * batch["solid_known"]),
        "lines": 3 * entropy(out.lines, "lines", (weight + 2 * batch["lines"]) * batch["lines_known"]),
    }


def _sheet(out: Found, batch: Batch) -> Image.Image:
    """For each page: the picture; its subjects, solids and lines as found; and its true lines."""
    picture = 1 - batch["seen"].permute(0, 3, 1, 2)[:, :3]
    columns = [picture, *(1 - each.sigmoid() for each in out), 1 - batch["lines"][:, None]]
    return strips([column.flip(2) for column in columns], across=2)


STAGE = Stage(PageNet, _samples, _predict, _losses, _sheet)
