"""The template laid on the triangle mesh: what the Sketch-VAE is conditioned on."""

from dataclasses import dataclass

import numpy as np

from ..geometry.raster import cells_of
from ..parts.areas import AREA_SIZE, unit_areas
from ..parts.names import LABELS
from ..parts.template import MOST_UNITS, Template
from ..sketch.lines import Lines
from .features import Deformer
from .lattice import Lattice, triangulate

DESCRIPTION = 14


@dataclass(frozen=True)
class Puppet:
    """Unit arrays are padded to MOST_UNITS, written U here.

    `own` (V, U) is each vertex's share in a unit, and `carried` its share in the unit or anything that hangs from
    it. `reach` (V, U) runs from 0 at a unit's joint to 1 at its far end. `axis` (U, 2) points along that way, and
    `span` (U, 2) lies across the joint. `label` (U,) is 0 for no unit, 1 for a nameless one, then follows LABELS.
    Units with one `kin` (U,) number are the same part. `description` (U, DESCRIPTION) is each unit's geometry.
    """

    template: Template
    lattice: Lattice
    deformer: Deformer
    own: np.ndarray
    carried: np.ndarray
    reach: np.ndarray
    axis: np.ndarray
    span: np.ndarray
    extent: np.ndarray
    label: np.ndarray
    kin: np.ndarray
    description: np.ndarray


def puppet_of(lines: Lines, template: Template) -> Puppet:
    lattice = triangulate(lines, template)
    deformer = Deformer(lattice.vertices, lattice.triangles)
    own = np.eye(MOST_UNITS)[unit_areas(template, with_marks=False)[cells_of(lattice.vertices, AREA_SIZE)]]
    own = deformer.blurred(deformer.blurred(own))
    carried, reach = own.copy(), np.zeros_like(own)
    axis, span, extent = np.zeros((3, MOST_UNITS, 2))
    label, kin, description = np.zeros(MOST_UNITS, int), np.arange(MOST_UNITS), np.zeros((MOST_UNITS, DESCRIPTION))
    for u, name in reversed(list(enumerate(template.names))):
        points = template.points[template.unit == u]
        joint = template.joint(u) if u else points[[points[:, 1].argmin()]]
        pivot = joint.mean(0)
        out = points.mean(0) - pivot + [0, 1e-4] if u else np.array([0.0, 1])
        axis[u] = out / np.linalg.norm(out)
        across = axis[u] @ [[0, -1], [1, 0]]
        extent[u] = np.ptp(points @ axis[u]) + 0.05, np.ptp(points @ across) + 0.05
        span[u] = joint[(joint @ across).argmax()] - joint[(joint @ across).argmin()]
        reach[:, u] = ((lattice.vertices - pivot) @ axis[u] / extent[u, 0]).clip(0, 1)
        if u:
            carried[:, template.parent[u]] += carried[:, u]
        label[u] = LABELS.index((template.category, name)) + 2 if name else 1
        kin[u] = template.names.index(name) if name else u
        slant = np.arctan2(span[u] @ axis[u], span[u] @ across + 0.1)
        description[u] = np.r_[
            axis[u], np.log(extent[u]), np.log(np.ptp(points, axis=0) + 0.05), 3 * span[u], pivot,
            u == 0, slant, 4 * np.linalg.norm(span[u]), own[:, u].mean() ** 0.5,
        ]  # fmt: skip
    return Puppet(template, lattice, deformer, own, carried, reach, axis, span, extent, label, kin, description)
