"""Hatching and stippling are shade, and not shape. Lengths are in pixels of the ink, on a canvas that it fills."""

from dataclasses import replace

import numpy as np

from ..geometry.frames import FILL
from ..geometry.planes import blurred, closed, grown, labelled, shrunk
from ..geometry.raster import INK_SIZE, cells_of, mark
from ..wire.data import Strokes
from .lines import Lines, trace
from .regions import enclosed, means_by, reached
from .subject import Subject

_PIXEL = 2 / INK_SIZE
_CELLS, _WAYS = INK_SIZE // 4, 12  # Across the canvas, and in half a turn.
_BLUR = 1.8  # In cells.
_SPACING = 12  # The widest between two lines of hatching.
_PATCH = 7  # In cells: the least width of hatching, or of stippling, somewhere.
_DOT, _DOTS_APART = 7, 9  # The longest dot, and the furthest that they lie apart.
_LOOSE = 0.2  # The least share of hatching's ends that stop short of any other line.
_STRAIGHT = 0.95  # The least mean length of its doubled directions, if its ends are not loose.
_FEWEST = 10  # Times that the pen crosses a patch of it.
_GAP = 31  # The widest in an outline.
_TRACED = 480  # An image's points are dense enough for a raster of this size.


def unshaded(subject: Subject) -> Subject:
    """Such strokes become stray marks, which only colour it. In paint, the page network has left patterns out."""
    box = subject.box
    centre, scale = box.mean(0), np.ptp(box, axis=0).max() / 2 / FILL
    ink = mark(points := (subject.points - centre) / scale)
    is_crowded = shrunk(closed(ink, _SPACING + 1), 4 * _PATCH + 1).any()
    if not is_crowded or (subject.cover and subject.cover.painted):
        return subject
    if subject.lines is None or subject.stray is None or not isinstance(subject.source, Strokes):
        lines = trace(mark(points, _TRACED))
        if not (shade := _shading(lines)).any():
            return subject
        gone = grown(lines.only(shade).raster(_TRACED), 5) & ~grown(lines.only(~shade).raster(_TRACED), 3)
        return replace(subject, points=subject.points.compress(~gone[cells_of(points, _TRACED)], 0))
    shade = _shading(Lines((subject.lines.points - centre) / scale, subject.lines.counts))
    if not shade.any():
        return subject
    lines, stray = subject.lines.only(~shade), subject.stray.copy()
    stray[np.flatnonzero(~stray & (subject.source.counts > 0))[shade]] = True
    return replace(subject, points=lines.subdivided(scale * _PIXEL / 2).points, lines=lines, stray=stray)


def _shading(lines: Lines) -> np.ndarray:
    """(S,) bool: the lines on a canvas that are dots or hatching, within an outline that the others make."""
    lengths = lines.travelled()[1] / _PIXEL
    if lengths.sum() > INK_SIZE**2:  # A scribble that blackens the canvas, and could take any amount of memory.
        return np.zeros(len(lengths), bool)
    even = lines.resampled(1.5 * _PIXEL)
    ways, at = _ways(even), cells_of(even.points, INK_SIZE)
    dots, (parallel, flanked) = _in_a_crowd(even, lengths), _side_by_side(even, ways, lengths)
    if not (shade := dots | parallel).any() or shade.all():
        return np.zeros_like(shade)
    low, high = lines.boxes
    sizes = np.hypot(*(high - low).T) / _PIXEL
    ends = np.stack([even.first, even.first + even.counts - 1])
    # The last line of a patch may be the thing's own edge, and then it is long and meets another.
    loose = ~grown(lines.only(~shade).raster(), 7)[at][ends]
    shade &= dots | flanked | loose.all(0) | (sizes < 0.4 * np.percentile(sizes[shade], 75))
    shade &= means_by(even.owner, shrunk(enclosed(lines.only(~shade).raster(), _GAP, _GAP), 5)[at]) > 0.6
    if not (parallel := shade & ~dots).any():
        return shade

    # Slats and ribs run from one edge of a thing to another, and either bend or lie along its other edges.
    patch = labelled(grown(lines.only(parallel).raster(), _SPACING + 1), 8)[0][at][even.first] * parallel
    common = np.bincount(ways[~shade[even.owner]], minlength=_WAYS) / np.count_nonzero(~shade[even.owner])
    turns = ways * (2 * np.pi / _WAYS)
    shared, *heading = (means_by(patch[even.owner], each) for each in (common[ways], np.cos(turns), np.sin(turns)))
    is_slanted = (shared < 1.5 / _WAYS) & (np.hypot(*heading) > _STRAIGHT)
    passes = lengths / np.maximum(sizes, 3 * _DOT)
    is_loose = means_by(patch, loose.mean(0) + (passes > 4)) > _LOOSE  # A zigzag turns back wherever it likes.
    is_hatching = (is_loose | is_slanted) & (np.bincount(patch, passes) >= _FEWEST)
    return shade & (dots | is_hatching[patch])


def _ways(even: Lines) -> np.ndarray:
    """(N,) each point's direction, as one of _WAYS."""
    x, y = even.headings(2).T
    return np.round(np.arctan2(y, x) * (_WAYS / np.pi)).astype(int) % _WAYS


def _side_by_side(even: Lines, ways: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(S,) bools: lines that lie mostly in a broad patch of others with their direction; and that are between two."""
    at, ink = (*cells_of(even.points, _CELLS), ways), np.zeros((_CELLS, _CELLS, _WAYS), np.float32)
    np.add.at(ink, at, (lengths / even.counts).astype(np.float32)[even.owner])
    alike = blurred(ink + np.roll(ink, 1, 2) + np.roll(ink, -1, 2), _BLUR) * (_CELLS / INK_SIZE) ** 2 * _SPACING
    within = grown(shrunk(alike > 1, _PATCH), _PATCH + 6) & (alike > 0.7)
    across = np.column_stack([-np.sin(ways * np.pi / _WAYS), np.cos(ways * np.pi / _WAYS)]) * _SPACING * _PIXEL
    flanks = np.minimum(*(alike[*cells_of(even.points + side, _CELLS), ways] for side in (across, -across)))
    return means_by(even.owner, within[at]) > 0.6, means_by(even.owner, flanks > 0.45) > 0.5


def _in_a_crowd(even: Lines, lengths: np.ndarray) -> np.ndarray:
    """(S,) bool: dots in a broad patch of their like, with those there that have run together."""
    pieces = labelled(even.raster(_TRACED), 8)[0][cells_of(even.points[even.first], _TRACED)]
    reach = np.bincount(pieces, lengths)[pieces]
    at, counts = cells_of(even.points[even.first], _CELLS), np.zeros((_CELLS, _CELLS), np.float32)
    np.add.at(counts, at, reach < _DOT)
    crowding = blurred(counts, _BLUR) * (_CELLS / INK_SIZE) ** 2 * _DOTS_APART**2
    crowds = grown(reached(crowding > 0.5, shrunk(crowding > 1, _PATCH)), 3)
    return crowds[at] & (reach < 12 * _DOT) & (lengths < 3 * _DOT)
