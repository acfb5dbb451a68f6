"""Scoring one segmentation, by the paper's two measures."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from sketchlift.networks.weights import ready
from sketchlift.parts.labelling import BRANCHES
from sketchlift.parts.network import PartNet
from sketchlift.parts.picture import coloured
from sketchlift.parts.segmentation import segmentation, units_of
from sketchlift.sketch.normalise import normalise
from sketchlift.wire.data import Options, Strokes

from ..drawing.people import Doodle


def score_parts(
    drawing: Doodle, options: Options, weights: Path | None
) -> tuple[str, dict[str, float], Callable[[], Image.Image]]:
    """The subject, the figures for each branch alone and fused, and a way to picture the fused result."""
    sketch = normalise(Strokes.from_lists(drawing.strokes))
    assert drawing.parts and sketch.stray is not None
    truth = np.concatenate([parts for parts, stray in zip(drawing.parts, sketch.stray) if not stray])
    figures = {}
    for branch in BRANCHES:
        template, units = units_of(ready(PartNet, weights), sketch, options.category, branch)
        found = np.array([name or "" for name in template.names])[units]
        figures[f"P-{branch}"], figures[f"C-{branch}"] = accuracies(found, truth, sketch.lines.owner)
    return drawing.subject, figures, lambda: coloured(segmentation(sketch, template, units)).reduce(3)


def accuracies(found: np.ndarray, truth: np.ndarray, stroke: np.ndarray) -> tuple[float, float]:
    """The share of points that are right, and of components over 75% right. A component is one part of one stroke."""
    component = np.unique(np.char.add(stroke.astype(str), np.char.add(" ", truth)), return_inverse=True)[1]
    right = found == truth
    return right.mean(), float(np.mean(np.bincount(component, right) > 0.75 * np.bincount(component)))
