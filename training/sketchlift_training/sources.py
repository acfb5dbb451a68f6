"""Where samples come from: real shapes, procedural shapes, and drawings by people."""

import logging
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import TypeVar

import numpy as np

from sketchlift.wire.errors import InputError

from .drawing.people import Doodle
from .drawing.subject import Subject, prepare
from .shapes.families import procedural_shape
from .shapes.library import Entry, sampling_odds
from .shapes.shape import Shape
from .shapes.variations import combined, reshaped, spliced

_POOL = 600
_COMBINED, _SPLICED = 0.08, 0.4  # Shares of the real shapes. About half of the splices are given up.
_HELD_BACK = 40  # One in so many.

Item = TypeVar("Item")


class Sources:
    """`by_people` is the share of the view network's samples that are `drawings`; of the rest, `painted`.

    A stage that learns from the view network's maps finds that network in `weights`. `pictures` are for pages.
    """

    def __init__(
        self,
        shapes: list[Entry],
        drawings: list[Doodle],
        by_people: float = 0,
        weights: Path | None = None,
        pictures: Sequence[Path] = (),
        painted: float = 0,
    ) -> None:
        self.pictures, self.painted = pictures, painted
        self.shapes, self.drawings, self.by_people, self.weights = shapes, drawings, by_people, weights
        self._shape_odds = sampling_odds(shapes) if shapes else np.zeros(0)
        self._categories = np.array([entry.category or "" for entry in shapes])
        counts = Counter(drawing.subject for drawing in drawings)
        self._drawing_odds = np.cumsum([counts[drawing.subject] ** -0.5 for drawing in drawings])

    def drawing(self, rng: np.random.Generator) -> Doodle:
        return self.drawings[np.searchsorted(self._drawing_odds, rng.random() * self._drawing_odds[-1])]

    def subjects(self, rng: np.random.Generator, real: float, uses: int) -> Iterator[Subject]:
        """Shapes to draw, of which the share `real` are real ones if there are any."""
        return reusing(lambda: self._subject(rng, real), uses, rng)

    def _subject(self, rng: np.random.Generator, real: float) -> Subject:
        if not self.shapes or rng.random() >= real:
            return prepare(procedural_shape(rng))
        shape, luck = self._real(rng), rng.random()
        if luck < _COMBINED:
            shape = combined(shape, self._real(rng), rng)
        elif luck < _COMBINED + _SPLICED and shape.category:
            alike = self._categories == shape.category
            shape = next(filter(None, (spliced(shape, self._real(rng, alike), rng) for _ in range(3))), shape)
        return prepare(shape)

    def _real(self, rng: np.random.Generator, among: np.ndarray | bool = True) -> Shape:
        if (odds := self._shape_odds * among).any():
            chosen = rng.choice(len(self.shapes), p=odds / odds.sum())
            try:
                return reshaped(self.shapes[chosen].load(), rng)
            except InputError as error:
                logging.getLogger(__name__).warning("%s It is left out.", error)
                self._shape_odds[chosen] = 0
        return procedural_shape(rng)


def held_back(items: list[Item], key: Callable[[Item], bytes]) -> tuple[list[Item], list[Item]]:
    """Those to train on, and those to score on. The `key` alone decides, so every run holds back the same."""
    held = [len(items) >= 2 * _HELD_BACK and zlib.crc32(key(item)) % _HELD_BACK == 0 for item in items]
    if all(held):
        return items, []
    return list(compress(items, np.logical_not(held))), list(compress(items, held))


def reusing(make: Callable[[], Item], uses: int, rng: np.random.Generator) -> Iterator[Item]:
    """Items that are costly to make, each given `uses` times on average, well shuffled."""
    pool: list[Item] = []
    while len(pool) < _POOL:
        pool.append(make())
        yield pool[rng.integers(len(pool))]
    while True:
        pool[rng.integers(_POOL)] = make()
        yield from (pool[i] for i in rng.integers(_POOL, size=uses))
