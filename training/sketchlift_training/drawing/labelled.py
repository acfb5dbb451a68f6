"""Drawings with a part label on each point: by people, or made from labelled shapes."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from sketchlift.geometry.frames import FILL
from sketchlift.geometry.planes import spread
from sketchlift.geometry.raster import INK_SIZE
from sketchlift.parts.names import LABELS
from sketchlift.sketch.lines import Lines, trace

from ..render import face_normals, render
from ..shapes.shape import PARTS, centred
from .hand import draw, pick_hand
from .people import Doodle, jostled
from .sample import STYLES, Wobble, pose
from .subject import Subject

# A shape's parts, by the names that people's labelled drawings use.
_RENAMED = {
    "airplane": {"engine": "wing", "wheel": "body"},
    "bird": {"torso": "body", "beak": "head", "wing": "body", "tail": "body"},
    "chair": {"arm": "armrest", "wheel": "leg"},
    "quadruped": {"torso": "body", "arm": "leg"},
    "vessel": {"base": "body", "spout": "body"},
}


@dataclass(frozen=True)
class Labelled:
    """`labels` (N,) index LABELS for each of the lines' points, and are -1 where the part is not known."""

    lines: Lines
    labels: np.ndarray
    category: str | None

    def on(self, lines: Lines, same_strokes: bool) -> "Labelled":
        """The labels carried to other points on the same ink."""
        old, new = (np.column_stack([each.points, each.owner * 9.0 * same_strokes]) for each in (self.lines, lines))
        return Labelled(lines, self.labels[cKDTree(old, balanced_tree=False).query(new)[1]], self.category)

    def as_image(self) -> "Labelled":
        """With the strokes lost, as they are in a picture."""
        return self.on(self.lines.resampled(0.02), True).on(trace(self.lines.raster()), False)


def label_of(category: str | None, part: str) -> int:
    name = (category, _RENAMED.get(category or "", {}).get(part, part))
    return LABELS.index(name) if name in LABELS else -1


def by_a_person(drawing: Doodle, rng: np.random.Generator) -> Labelled:
    drawing = _restyled(drawing, rng) if rng.random() < 0.6 else drawing
    strokes = jostled(drawing, rng)
    lines = Lines(np.concatenate(strokes), np.array([len(stroke) for stroke in strokes]))
    names = [name for stroke in drawing.parts or [] for name in stroke] or ["unlabelled"] * len(lines.points)
    index = {name: label_of(drawing.category, name) for name in set(names)}
    points = lines.points + Wobble(rng, 2.5).shift(lines.points * INK_SIZE / 2) * (2 / INK_SIZE)
    return Labelled(_filling(points, lines.counts), np.array([index[name] for name in names]), drawing.category)


def _restyled(drawing: Doodle, rng: np.random.Generator) -> Doodle:
    """In other proportions, with strokes moved, left out or doubled: a few hundred are soon learned by heart."""
    count, size = len(drawing.strokes), np.ptp(np.concatenate(drawing.strokes), axis=0).max()
    times = rng.choice([0, 1, 2], count, p=[0.12, 0.8, 0.08] if count > 6 else [0, 0.9, 0.1])
    if drawing.parts and rng.random() < 0.45:  # Unfinished, as most drawings are that Live mode sees.
        names = np.array([stroke[0] for stroke in drawing.parts])
        kept = [name for name in sorted(set(names)) if name in ("body", "seat", "back") or rng.random() < 0.3]
        times *= np.isin(names, kept) & (np.arange(count) < max(3, count * rng.uniform(0.3, 1.3)))
    chosen = np.repeat(np.arange(count), times) if times.any() else np.arange(count)
    stretch, slip = np.exp(rng.normal(0, 0.16, 2)), size * rng.uniform(0, 0.015)
    strokes = [(drawing.strokes[k] + rng.normal(0, slip, 2)) * stretch for k in chosen]
    return Doodle(strokes, drawing.parts and [drawing.parts[k] for k in chosen], drawing.subject)


def from_a_shape(subject: Subject, rng: np.random.Generator) -> Labelled | None:
    """None if nothing was drawn."""
    style = rng.choice(STYLES, p=[0.22, 0.13, 0.65] if subject.simple else [0.5, 0.25, 0.25])
    style = "doodle" if subject.shape.only_doodled else style
    # A hidden line cannot be labelled from what lies in front of it.
    hand = replace(pick_hand(rng, style), see_through=0, straight=1)
    posed = pose(subject, style, hand, rng, dimensions=2).vertices
    fragments = render(posed, subject.faces, INK_SIZE, layers=1)
    strokes = [s for s in draw(subject, posed, fragments, face_normals(posed, subject.faces), hand, rng) if len(s)]
    if not strokes:
        return None
    points, counts = np.concatenate(strokes), np.array([len(stroke) for stroke in strokes])

    # An edge belongs to the nearer of the parts that meet at it. Depth leads the key, and the label rides along.
    z, face = fragments.z[0, ::2, ::2], fragments.face[0, ::2, ::2]
    label = np.array([label_of(subject.category, part) for part in PARTS])[subject.shape.parts]
    key = ndimage.maximum_filter(np.where(face >= 0, ((z.clip(-9) + 9) * 99).astype(int) * 256 + label[face] + 1, 0), 3)
    column, row = (points / 2).clip(0, len(z) - 1).astype(int).T
    labels = ndimage.median_filter(spread(key, key > 0)[row, column] % 256 - 1, 7)
    if rng.random() < 0.5:  # Many people lift the pen between parts, and the others do not.
        counts = np.diff(np.union1d(np.r_[0, np.cumsum(counts)], np.flatnonzero(np.diff(labels)) + 1))
    return Labelled(_filling(points + Wobble(rng, hand.wobble).shift(points), counts), labels, subject.category)


def _filling(points: np.ndarray, counts: np.ndarray) -> Lines:
    points = centred(points)
    return Lines(points * FILL / max(np.abs(points).max(), 1e-6), counts)
