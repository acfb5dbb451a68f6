"""Running the two branches on a sketch."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial import cKDTree
from scipy.special import softmax

from ..geometry.raster import INK_SIZE
from ..networks.device import fast_arithmetic
from ..sketch.lines import Lines, trace
from ..sketch.normalise import Sketch
from ..wire.vocabulary import CATEGORIES
from .names import BELONGS, PARTS_OF
from .network import Logits, PartNet, fused, point_features, sample_points

BRANCHES = ("pixel", "point", "fused")
# Past this many, strokes are a way of shading or of feathering a line, and say nothing about parts.
_MOST_STROKES = 80
_MOST_LINES = 400  # Of a texture's thousands, only the longest are labelled.
_SURE = 0.5


@dataclass(frozen=True)
class Labelling:
    """`labels` (N,) index PARTS_OF[category] at each sample. Both are None for a thing whose parts we do not know.

    `leaning` has the network's logit for each of CATEGORIES.
    """

    samples: Lines
    on_own_strokes: bool
    leaning: np.ndarray
    category: str | None
    labels: np.ndarray | None

    def nearest(self, lines: Lines) -> np.ndarray:
        """For each point of the sketch's lines, the sample that speaks for it: the nearest on the same stroke."""
        samples, points = (
            np.column_stack([s.points, 9.0 * self.on_own_strokes * s.owner]) for s in (self.samples, lines)
        )
        asked = lines.spaced(0.5 / INK_SIZE)  # A tablet gives many points to a pixel.
        return cKDTree(samples).query(points[asked])[1][np.cumsum(asked) - 1]


@torch.inference_mode()
def label(network: PartNet, sketch: Sketch, hint: str, branch: str = "fused", quick: bool = False) -> Labelling:
    """`hint` is a category, or "auto". Unless it is to be `quick`, the mirror image gives a second opinion."""
    lines = trace(sketch.ink) if sketch.stroked and len(sketch.lines.counts) > _MOST_STROKES else sketch.lines
    if len(lines.counts) > _MOST_LINES:
        lines = lines.only(np.argsort(np.argsort(-lines.travelled()[1], kind="stable")) < _MOST_LINES)
    samples, on_own_strokes = sample_points(lines), lines is sketch.lines
    ways = (1,) if quick else (1, -1)
    seen = [point_features(Lines(samples.points * [way, 1], samples.counts)) for way in ways]
    inputs = ([sketch.ink[:, ::way] for way in ways], seen, [samples.owner] * len(ways))
    ink, features, owner = (torch.tensor(np.array(x), device=next(network.parameters()).device) for x in inputs)
    with fast_arithmetic(ink.device):
        says = [] if branch == "point" else [network.pixel(ink[:, None].float(), features[..., :2])]
        says += [] if branch == "pixel" else [network.point(features, owner)]
    say, *others = (Logits(*(x.mean(0).cpu() for x in each)) for each in says)
    for point in others:
        say = Logits(fused(say.parts, point.parts), (say.category + point.category) / 2)

    category, sure = category_from(say.category.numpy(), hint)
    if not sure or category not in PARTS_OF:
        return Labelling(samples, on_own_strokes, say.category.numpy(), None, None)
    scores = say.parts[:, BELONGS[CATEGORIES.index(category)]].softmax(1).numpy()
    return Labelling(samples, on_own_strokes, say.category.numpy(), category, _steadied(scores, samples).argmax(1))


def category_from(logits: np.ndarray, hint: str) -> tuple[str, bool]:
    """The `hint`, or else the likeliest category; and whether that is sure enough to name parts by."""
    if hint in CATEGORIES:
        return hint, True
    return CATEGORIES[logits.argmax()], bool(softmax(logits).max() > _SURE)


def _steadied(scores: np.ndarray, samples: Lines) -> np.ndarray:
    """A line is most often one part, so each point leans toward its line's mean; a confident change still shows."""
    means = np.add.reduceat(scores, samples.first) / samples.counts[:, None]
    return Lines(scores, samples.counts).smoothed(4).points + means[samples.owner] ** 2 / 2
