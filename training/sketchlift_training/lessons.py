"""What the polisher learns from: the method's draft of a synthetic drawing, its points paired with true ones."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from sketchlift.geometry.planes import sampled
from sketchlift.geometry.raster import cells_of
from sketchlift.pipeline import fused, poisson, three_stages
from sketchlift.sketch.normalise import normalise
from sketchlift.solid.first_pass import FirstPass
from sketchlift.surface.drawn import DrawnSide
from sketchlift.surface.fairing import Draft
from sketchlift.surface.meshing import POLISHED, draft_as_drawn
from sketchlift.surface.patches import Patches, patched
from sketchlift.wire.data import Mesh, Options, PointCloud, transformed
from sketchlift.wire.errors import InputError

from .dice import one_of
from .evaluation.cases import case_of
from .evaluation.metrics import outside_of
from .sources import Sources

_PAIRS = (1800, 1800, 1200)  # From the mesh to the nearest true point, the other way, and along the drawing's rays.
_SPOTS = 64  # Across the canvas, for finding what the drawing sees of a cloud.


class Lesson(NamedTuple):
    """`pairs` (P, 3, 3) has the mesh's normal, the true one and the way to the true point, in each `patch` (P,)."""

    patches: Patches
    patch: np.ndarray
    pairs: np.ndarray


def lessons(sources: Sources, rng: np.random.Generator) -> Iterator[Lesson]:
    options = Options()
    for subject in sources.subjects(rng, real=0.8, uses=1):
        if subject.category not in POLISHED:
            continue
        case = case_of(subject, one_of(rng, ["clean", "rough"], [0.75, 0.25]), (), rng)
        with suppress(InputError):  # A shape that is seen edge on may give no solid.
            sketch = normalise(case.drawing, {}, options, sources.weights)
            first = three_stages(sketch, options, sources.weights)[1]
            field = poisson(fused(first.solid.surface(), first.solid.voxel), first.solid.voxel, options)
            assert case.truth
            truth = Mesh(transformed(case.truth.vertices, np.linalg.inv(sketch.to_sketch_frame)), case.truth.faces)
            yield _lesson(draft_as_drawn(field, DrawnSide(sketch.ink, first)), first, outside_of(truth), rng)


def _lesson(draft: Draft, first: FirstPass, truth: PointCloud, rng: np.random.Generator) -> Lesson:
    """All are on the canvas. An offset in depth is forgiven."""
    points, normals = draft.points(), draft.vertex_normals()
    whole = patched(points, normals, draft.near.contour.edges, first)
    true = truth.points + [0, 0, points[:, 2].mean() - truth.points[:, 2].mean()]
    front = np.full((_SPOTS, _SPOTS), -np.inf)
    np.maximum.at(front, cells := cells_of(true, _SPOTS), true[:, 2])
    shown = np.flatnonzero(true[:, 2] > front[cells] - 0.07)
    seen = np.flatnonzero((points[:, 2] > sampled(first.visible.front, points) - 0.04) & (normals[:, 2] > 0.3))
    pools = np.arange(len(points)), np.arange(len(true)), seen if len(seen) else np.arange(len(points))
    out, back, along = (rng.choice(pool, count) for pool, count in zip(pools, _PAIRS))
    vertex = np.r_[out, cKDTree(points).query(true[back])[1], along]
    target = np.r_[
        cKDTree(true).query(points[out])[1], back, shown[cKDTree(true[shown, :2]).query(points[along, :2])[1]]
    ]
    pairs = np.stack([normals[vertex], truth.normals[target], true[target] - points[vertex]], 1)
    return Lesson(whole.patches, whole.of_vertices[vertex], (pairs @ first.camera).astype(np.float32))
