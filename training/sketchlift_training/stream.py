"""An endless stream of training samples, made on the fly."""

import logging
from collections import Counter
from collections.abc import Iterator

import numpy as np
from torch.utils.data import IterableDataset, get_worker_info

from sketchlift.wire.errors import InputError

from .drawing.people import Drawing, as_sample
from .drawing.sample import Sample, synthesise
from .drawing.subject import Subject, prepare, reshaped
from .shapes.families import procedural_shape
from .shapes.library import Entry, sampling_odds

_POOL = 600
# Preparing a shape costs more than drawing it, so each is drawn this many times on average.
_USES = 7
_REAL_SHAPES = 0.55
_REAL_DRAWINGS = 0.05


class SampleStream(IterableDataset[Sample]):
    def __init__(self, shapes: list[Entry], drawings: list[Drawing], seed: list[int]) -> None:
        self.shapes, self.drawings, self.seed = shapes, drawings, seed
        self.shape_odds = sampling_odds(shapes) if shapes else np.zeros(0)
        counts = Counter(drawing.subject for drawing in drawings)
        odds = np.array([counts[drawing.subject] ** -0.5 for drawing in drawings])
        self.drawing_odds = odds / odds.sum()

    def __iter__(self) -> Iterator[Sample]:
        worker = get_worker_info()
        rng = np.random.default_rng([*self.seed, worker.id if worker else 0])
        pool: list[Subject] = []
        while True:
            subject = self._new_subject(rng)
            if len(pool) < _POOL:
                pool.append(subject)
            else:
                pool[rng.integers(_POOL)] = subject
            for _ in range(_USES if len(pool) == _POOL else 1):
                if self.drawings and rng.random() < _REAL_DRAWINGS:
                    yield as_sample(self.drawings[rng.choice(len(self.drawings), p=self.drawing_odds)], rng)
                else:
                    yield synthesise(pool[rng.integers(len(pool))], rng)

    def _new_subject(self, rng: np.random.Generator) -> Subject:
        if self.shape_odds.any() and rng.random() < _REAL_SHAPES:
            chosen = rng.choice(len(self.shapes), p=self.shape_odds / self.shape_odds.sum())
            try:
                return prepare(reshaped(self.shapes[chosen].load(), rng))
            except InputError as error:
                logging.getLogger(__name__).warning("%s It is left out.", error)
                self.shape_odds[chosen] = 0
        return prepare(procedural_shape(rng))
