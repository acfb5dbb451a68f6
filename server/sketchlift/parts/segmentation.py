"""Stage 1 for its own sake: a drawing's parts, stroke by stroke."""

import numpy as np
from scipy.spatial import cKDTree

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
    """It answers for every point that was given. A stray mark goes with the nearest ink."""
    lines = sketch.as_strokes(sketch.lines)
    if sketch.given is not None and sketch.stray is not None:
        stray = np.repeat(sketch.stray, sketch.given.counts)
        source = np.cumsum(~stray) - 1
        if stray.any():
            source[stray] = cKDTree(lines.points).query(sketch.given.points[stray])[1]
        lines, units = Strokes(sketch.given.points.astype(float), sketch.given.counts), units[source]
    knots = Lines(template.points[template.knots].mean(1), np.ones(len(template.knots), int))
    return Segmentation(
        template.category,
        template.names,
        (None, *template.parent[1:].tolist()),
        lines,
        units,
        sketch.as_strokes(knots).points,
        np.sort(template.unit[template.knots], axis=1),
    )
