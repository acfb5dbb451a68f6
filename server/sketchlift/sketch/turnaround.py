"""A turnaround sheet: one page with several views of one thing."""

from dataclasses import replace

import numpy as np

from ..wire.data import Strokes
from ..wire.errors import InputError
from ..wire.turnaround import sides_of
from .covering import UNSAID
from .lines import Lines
from .subject import Page, Subject

_LESSER = 0.5  # What is no larger than this beside the views is a prop or a detail.
_BINS = 1024
_NARROWEST, _LEAST_GAP = 0.05, 0.006  # A figure's width against its height, and a gap against the whole.


def views_on(page: Page, names: tuple[str, ...]) -> tuple[Subject, dict[str, Subject]]:
    """The main drawing, and the others by the side that they show. The `names` are in reading order."""
    found = page.subjects()
    sizes = np.array([np.ptp(each.box, axis=0).max() for each in found])
    if len(found) > len(names) and np.sort(sizes)[-len(names) - 1] < _LESSER * np.sort(sizes)[-len(names)]:
        found = [found[k] for k in np.sort(np.argsort(-sizes)[: len(names)])]
    while len(found) < len(names):  # Figures that stand close together were taken for one.
        gaps = [_widest_gap(each) for each in found]
        if max(gaps)[0] <= 0:
            break
        k = gaps.index(max(gaps))
        found[k : k + 1] = [_between(found[k], -np.inf, gaps[k][1]), _between(found[k], gaps[k][1], np.inf)]
    if len(found) != len(names):
        advice = "so name each, with 'skip' for any to pass over" if len(found) > len(names) else "with gaps between"
        raise InputError(f"The turnaround names {len(names)} views, but the page has {len(found)}, {advice}.")
    views = {side: subject for side, subject in zip(sides_of(names), found) if side}
    return views.pop("main"), views


def _widest_gap(subject: Subject) -> tuple[float, float]:
    """The width and the middle of the widest upright strip that has no ink, and a figure on each side."""
    counts, edges = np.histogram(subject.points[:, 0], _BINS)
    inked = np.flatnonzero(counts)
    left, right = edges[inked[:-1] + 1], edges[inked[1:]]
    margin = _NARROWEST * np.ptp(subject.points[:, 1])
    widths = (right - left) * (np.minimum(left - edges[0], edges[-1] - right) > margin)
    widths = np.append(widths * (widths > _LEAST_GAP * np.ptp(subject.box, axis=0).max()), 0)
    return (widths.max(), (left + right)[widths.argmax()] / 2) if widths.any() else (0, 0)


def _between(subject: Subject, left: float, right: float) -> Subject:
    def within(x: np.ndarray) -> np.ndarray:
        return (x > left) & (x < right)

    subject = replace(subject, points=subject.points[within(subject.points[:, 0])])
    if (cover := subject.cover) and subject.covered is not None:
        own = within(np.linspace(subject.covered[0, 0], subject.covered[1, 0], cover.plane.shape[1]))
        cover = replace(cover, plane=np.where(own, cover.plane, UNSAID), doubts=cover.doubts * own)
        subject = replace(subject, cover=cover)
    source, lines = subject.source, subject.lines
    if not isinstance(source, Strokes) or not isinstance(lines, Lines) or subject.stray is None:
        return subject
    starts = (np.cumsum(source.counts) - source.counts).clip(max=len(source.points) - 1)
    own = within(source.points[starts, 0]) & (source.counts > 0)
    lines = lines.only(within(lines.points[lines.first, 0]))
    return replace(subject, source=source.only(own), lines=lines, stray=subject.stray[own])
