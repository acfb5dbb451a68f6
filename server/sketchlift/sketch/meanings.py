"""What strokes say besides where they run: checking it, and telling marks on a thing from its own lines."""

from dataclasses import replace

import numpy as np

from ..wire.errors import InputError
from ..wire.strokes import Strokes
from ..wire.vocabulary import CHOICES, MEANINGS
from .lines import Lines

LINE, HOLE, RECESS, BUMP, PAINT = range(len(MEANINGS))
MOST_MARKS = 256  # Holes, recesses and bumps.
_WORDS = {"meanings": MEANINGS, "surfaces": CHOICES["surface"]}


def with_meanings(strokes: Strokes, document: dict[object, object]) -> Strokes:
    """With the meanings, the surfaces and the eye that a strokes file gives."""
    found: dict[str, np.ndarray] = {}
    for key, words in _WORDS.items():
        if (given := document.get(key)) is None:
            continue
        if not isinstance(given, list | tuple) or any(word not in (None, *words) for word in given):
            raise InputError(f'"{key}" must be a list with, for each stroke, null or one of {", ".join(words)}.')
        found[key] = np.array([words.index(word) if word else 0 for word in given], np.int32)
    if (eye := document.get("eye")) is not None:
        try:
            found["eye"] = np.array(eye, float)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError('"eye" must be [x, y, distance].') from error
    return replace(strokes, **found)  # type: ignore[arg-type]


def check_meanings(strokes: Strokes) -> None:
    for key, words in _WORDS.items():
        given = getattr(strokes, key)
        if given is not None and (given.shape != strokes.counts.shape or given.dtype.kind == "f"):
            raise InputError(f"There must be as many {key} as strokes.")
        if given is not None and ((given < 0) | (given >= len(words))).any():
            raise InputError(f"The strokes' {key} must be the numbers of {', '.join(words)}.")
    if strokes.meanings is not None and np.isin(strokes.meanings, (HOLE, RECESS, BUMP)).sum() > MOST_MARKS:
        raise InputError(f"The drawing has more than {MOST_MARKS} holes, recesses and bumps.")
    eye = strokes.eye
    if eye is not None and (eye.shape != (3,) or not (np.abs(eye[:2]) < 1e30).all() or not eye[2] > 0):
        raise InputError("The eye must be [x, y, distance], with a distance above 0.")


def only_marks(strokes: Strokes) -> np.ndarray:
    """(S,) bool: the strokes that the networks are not shown. They do see a hole that lies within the thing."""
    if strokes.meanings is None:
        return np.zeros(len(strokes.counts), bool)
    drawn = strokes.counts > 0
    meanings, first = strokes.meanings[drawn], Lines(strokes.points, strokes.counts[drawn]).first
    if not (own := meanings == LINE).any():
        raise InputError("Every stroke is marked as a hole, a recess, a bump or paint, so there is nothing to mark.")
    low, high = (bound.reduceat(strokes.points, first) for bound in (np.minimum, np.maximum))
    within = ((low > low[own].min(0)) & (high < high[own].max(0))).all(1)
    drawn[drawn] = ~own & ~((meanings == HOLE) & within)
    return drawn
