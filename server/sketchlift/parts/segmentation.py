"""Stage 1 for its own sake: a drawing's parts, stroke by stroke."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..sketch.lines import Lines
from ..sketch.normalise import Sketch
from ..sketch.picture import on_page
from .labelling import label
from .network import PartNet
from .picture import colour
from .template import Template, template_of
from .transfer import part_names

_PICTURE = 640


@dataclass(frozen=True)
class Segmentation:
    """The content of `sketchlift segment`'s JSON, which docs/command-line.md describes."""

    category: str | None
    parts: list[list[str | None]]
    units: list[list[int]]
    template: list[dict[str, Any]]
    knots: list[dict[str, Any]]
    strokes: list[list[list[float]]]


def units_of(network: PartNet, sketch: Sketch, hint: str, branch: str = "fused") -> tuple[Template, np.ndarray]:
    """The template, and the (N,) unit of each point of the sketch's lines."""
    labelling = label(network, sketch, hint, branch)
    template, units = template_of(labelling.samples, labelling.category, labelling.labels)
    return template, units[labelling.nearest(sketch.lines)]


def segmentation(sketch: Sketch, template: Template, units: np.ndarray) -> Segmentation:
    ends = np.cumsum(sketch.lines.counts if sketch.stroke_counts is None else sketch.stroke_counts)[:-1]
    by_stroke = [each.tolist() for each in np.split(units, ends)]
    places = sketch.as_strokes(Lines(template.points[template.knots].mean(1), np.zeros(0, int))).points.tolist()
    return Segmentation(
        template.category,
        [[template.names[unit] for unit in stroke] for stroke in by_stroke],
        by_stroke,
        [{"name": n, "parent": int(p) if p >= 0 else None} for n, p in zip(template.names, template.parent)],
        [{"at": at, "units": sorted(pair)} for at, pair in zip(places, template.unit[template.knots].tolist())],
        [stroke.tolist() for stroke in np.split(sketch.as_strokes(sketch.lines).points, ends)],
    )


def coloured(sketch: Sketch, template: Template, units: np.ndarray) -> Image.Image:
    """The ink with a colour for each part, a ring at each knot, and a key."""
    names, part_of = part_names(template)
    size, parts = 2 * _PICTURE, part_of[units]
    image = Image.new("RGB", (size + 300, size), "white")
    pen = ImageDraw.Draw(image)
    points, owner = on_page(sketch.lines.points, size), sketch.lines.owner
    for run in np.split(np.arange(len(points)), np.flatnonzero(np.diff(owner) | np.diff(parts.astype(int))) + 1):
        # Each run goes on to the next point of its stroke, so that no gap shows where the colour changes.
        after = run[-1] + (run[-1] + 1 < len(owner) and owner[run[-1] + 1] == owner[run[-1]])
        pen.line(points[[*run, after]].ravel().tolist(), colour(int(parts[run[0]])), 8, "curve")
        pen.ellipse([*points[run[0]] - 4, *points[run[0]] + 4], colour(int(parts[run[0]])))
    for knot in on_page(template.points[template.knots].mean(1), size):
        pen.ellipse([*knot - 17, *knot + 17], outline="black", width=5)
    font = ImageFont.load_default(40)
    pen.text((size + 10, 50), template.category or "unknown", "black", font)
    for row, name in enumerate(names):
        pen.text((size + 10, 115 + 48 * row), name, colour(row), font)
    return image.reduce(2)
