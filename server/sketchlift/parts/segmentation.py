"""Stage 1 for its own sake: a drawing's parts, stroke by stroke."""

import numpy as np

from ..sketch.lines import Lines
from ..sketch.normalise import Sketch
from ..wire.data import Segmentation, Strokes
from .labelling import label
from .network import PartNet
from .template import Template, template_of


def units_of(network: PartNet, sketch: Sketch, hint: str, branch: str = "fused") -> tuple[Template, np.ndarray]:
    """The template, and the (N,) unit of each point of the sketch's lines."""
    labelling = label(network, sketch, hint, branch)
    template, units = template_of(labelling.samples, labelling.category, labelling.labels)
    return template, units[labelling.nearest(sketch.lines)]


def segmentation(sketch: Sketch, template: Template, units: np.ndarray) -> Segmentation:
    counts = sketch.lines.counts if sketch.stroke_counts is None else sketch.stroke_counts
    knots = Lines(template.points[template.knots].mean(1), np.ones(len(template.knots), int))
    return Segmentation(
        template.category,
        template.names,
        (None, *template.parent[1:].tolist()),
        Strokes(sketch.as_strokes(sketch.lines).points, counts),
        units,
        sketch.as_strokes(knots).points,
        np.sort(template.unit[template.knots], axis=1),
    )
