"""Training the polisher: on the method's own meshes of synthetic drawings, against the true surface."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from sketchlift.surface.patches import MIRRORED, Patches
from sketchlift.surface.polisher import Polish, Polisher, mean_beside

from ..lessons import Lesson, lessons
from ..report import strips
from ..sources import Sources, reusing
from .stage import Batch, Stage

_USES = 10  # Making a mesh costs as much as learning from it twenty times.
_MOST_PATCHES = 4000
_ROOM = dict.fromkeys(Patches._fields[:-1], _MOST_PATCHES + 1) | dict.fromkeys(("beside", "shares"), 8 * _MOST_PATCHES)
_TILE = 48


class Padded(NamedTuple):
    """The fields of a Lesson and of its Patches. Those in _ROOM are padded from their `lengths`."""

    vectors: np.ndarray
    scalars: np.ndarray
    areas: np.ndarray
    regions: np.ndarray
    blocks: np.ndarray
    beside: np.ndarray
    starts: np.ndarray
    shares: np.ndarray
    category: np.ndarray
    lengths: np.ndarray
    patch: np.ndarray
    pairs: np.ndarray


def _samples(sources: Sources, rng: np.random.Generator) -> Iterator[Padded]:
    def fits(lesson: Lesson) -> bool:
        return all(len(values) <= room for values, room in zip(lesson.patches, _ROOM.values()))

    for patches, patch, pairs in reusing(filter(fits, lessons(sources, rng)).__next__, _USES, rng):
        if rng.random() < 0.5:
            patches, pairs = patches._replace(vectors=patches.vectors * MIRRORED), pairs * MIRRORED
        padded = (np.resize(values, (room, *values.shape[1:])) for values, room in zip(patches, _ROOM.values()))
        yield Padded._make([*padded, patches.category, np.array([len(each) for each in patches[:-1]]), patch, pairs])


def _predict(network: Polisher, batch: Batch) -> list[tuple[Patches, Polish]]:
    """Meshes differ in size, so each is taken alone."""
    meshes = [
        Patches._make([*(batch[name][row, :length] for name, length in zip(_ROOM, lengths)), batch["category"][row]])
        for row, lengths in enumerate(batch["lengths"].tolist())
    ]
    with torch.autocast(batch["pairs"].device.type, enabled=False):
        return [(patches, network(patches)) for patches in meshes]


def _losses(outs: list[tuple[Patches, Polish]], batch: Batch) -> dict[str, Tensor]:
    terms = [_errors(*out, patch, pairs) for out, patch, pairs in zip(outs, batch["patch"], batch["pairs"])]
    angle, distance, mottling = torch.stack(terms).mean(0)
    return {"angle": angle, "distance": 2 * distance, "mottling": 0.1 * mottling}


def _errors(patches: Patches, out: Polish, patch: Tensor, pairs: Tensor) -> Tensor:
    """Three means: the angle to the true normal, whichever way that is wound; the distance; and how uneven turns are.

    None is squared, so that in doubt a face takes the likeliest direction, and not a blend of two.
    """
    (own, true, way), normals = pairs.unbind(1), patches.vectors[:, 1]
    answers = torch.cat([out.normal - out.detail * normals, out.move, out.detail], 1)
    base, move, detail = answers.index_select(0, patch).split(3, 1)
    cosine = (F.normalize(base + detail * own, dim=1) * true).sum(1).abs()
    angle = torch.atan2((1.0004 - cosine.square()).clip(1e-4).sqrt(), cosine)
    turns = F.normalize(out.normal, dim=1) - normals
    uneven = _length(mean_beside(patches, turns) - turns) @ patches.areas / patches.areas.sum()
    return torch.stack([angle.mean(), _length(move - way).mean(), uneven])


def _length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(1) + 1e-5).sqrt()


def _sheet(outs: list[tuple[Patches, Polish]], batch: Batch) -> Image.Image:
    """For each mesh, from behind: its patches' normals, then the polisher's."""
    tiles = torch.ones(2, len(outs), 3, _TILE, _TILE)
    for row, (patches, out) in enumerate(outs):
        centres, own, wanted = (each.cpu() for each in (patches.vectors[:, 0], patches.vectors[:, 1], out.normal))
        away = own[:, 2] < 0
        x, y = ((centres[away, :2] + 1.2) * (_TILE / 2.4)).long().clip(0, _TILE - 1).T
        tiles[:, row, :, y, x] = F.normalize(torch.stack([own[away], wanted[away]]), dim=2).mT / 2 + 0.5
    return strips(list(tiles), across=4)


STAGE = Stage(Polisher, _samples, _predict, _losses, _sheet)
