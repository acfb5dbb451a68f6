"""The steps in order: the soft solid in, and an exact mesh out if the drawing bears it out."""

import logging
from dataclasses import dataclass, replace

import cv2
import numpy as np
from manifold3d import ManifoldError

from ..geometry.planes import grown, resized
from ..geometry.raster import INK_SIZE, cells_of
from ..sketch.intent import Mark, marks_of, perspective_of
from ..sketch.lines import Lines
from ..sketch.meanings import HOLE
from ..sketch.normalise import Sketch
from ..solid.first_pass import FirstPass
from ..wire.data import Mesh, Options, PointCloud
from .aligning import aligned
from .assembly import assembled, finished
from .elevation import elevation
from .evidence import Evidence, evidence_of
from .fitting import fitted
from .forms import Extrusion, Form, Lathe
from .grooves import with_grooves, with_hoops_and_staves
from .hollows import hollowed
from .ink import Ink, ink_of
from .joining import joined
from .lens import Lens, lens_for
from .marks import with_marks
from .model import Model, built
from .panels import with_panels
from .polygons import polygonal
from .probing import probes_of
from .profile import FINEST
from .spokes import with_spokes_and_spines
from .verdict import NEVER_EXACT, has_sticks, has_the_shape, is_symmetric, keeps_the_lines, made_look

_ONLY: dict[str, type[Form]] = {"lathe": Lathe, "extrude": Extrusion}
_SEGMENTS = (FINEST, 48, 32, 24, 16, 12, 8)  # In a circle: the first that meets the face budget.
_INK_POINTS = (10, 5000)  # A drawing with more is a scribble, and would only be slow to fail.
_ROUND = 0.8  # The share of a thing seen square on that a lathe must gather, or else it is taken area by area.


@dataclass(frozen=True)
class Exact:
    """A `mesh` in the canvas frame, and the `lens` through which it is seen there."""

    mesh: Mesh
    lens: Lens


def remodelled(sketch: Sketch, cloud: PointCloud, first: FirstPass, options: Options) -> Exact | None:
    """None where the surface is to be soft. The `cloud` lies on the soft solid, in the canvas frame."""
    # A form takes its depth from the ink and from its own roundness, whatever the artist has said of it.
    unsuited = first.category in NEVER_EXACT or options.thickness != 1 or sketch.side is not None
    if options.surface == "soft" or (options.surface == "auto" and unsuited):
        return None
    try:
        with np.errstate(all="ignore"):
            return _remodelled(sketch, cloud, first, options)
    except (ArithmeticError, LookupError, ValueError, ManifoldError, cv2.error):
        # Forms can shrink to nothing in many ways, and the soft surface is a right answer to all of them.
        logging.getLogger(__name__).debug("No exact form could be fitted.", exc_info=True)
        return None


def _remodelled(sketch: Sketch, cloud: PointCloud, first: FirstPass, options: Options) -> Exact | None:
    marks = marks_of(sketch)
    cautious, ink = options.surface == "auto", ink_of(_without_holes(sketch.lines, marks, first), first.visible.outline)
    if not _INK_POINTS[0] < len(ink.points) < _INK_POINTS[1] or (cautious and has_sticks(ink, first)):
        return None
    surface = probes_of(cloud, first.solid)
    camera, turned = aligned(first.camera, surface)
    lens = lens_for(ink, first.camera, camera, turned, perspective_of(sketch))
    look = made_look(surface, lens, ink, turned, options.quality == "preview")
    if cautious and not look:
        return None
    evidence = evidence_of(first, surface, lens)
    evidence = replace(evidence, mirrors=()) if options.symmetry == "off" else evidence

    # Seen square on, a round thing's outline would pass for that of a slab.
    is_round = cautious and lens.facing is not None and (look == "round" or first.category in ("lamp", "vessel"))
    plain = _plain(evidence, ink, Lathe if is_round else _ONLY.get(options.surface), cautious)
    if plain is None or (cautious and not has_the_shape(plain, evidence, ink)):
        return None
    model = with_spokes_and_spines(plain, ink)
    model = with_hoops_and_staves(with_panels(model, evidence, ink), ink)
    if cautious and not keeps_the_lines(model, plain, ink):
        return None
    model = with_grooves(model, ink, evidence.has_like_sides)
    return None if options.symmetry == "on" and not is_symmetric(model) else _meshed(model, marks, options.faces)


def _plain(evidence: Evidence, ink: Ink, only: type[Form] | None, cautious: bool) -> Model | None:
    """The model without its relief."""
    if evidence.lens.facing is None or only is Lathe:
        model = assembled(evidence, ink, only, cautious)
    else:
        model = None if only else assembled(evidence, ink, Lathe, cautious, _ROUND)
        if model is None and (model := elevation(evidence, ink)):
            model = finished(fitted(model, ink, (0.04,)), ink)
    sound = model and all(form.is_sound() for form in model.forms)
    return hollowed(joined(model), evidence, ink) if model and sound else None


def _without_holes(lines: Lines, marks: list[Mark], first: FirstPass) -> Lines:
    """A hole that the network did not see is cut afterwards, so no form is to account for its rim."""
    solid = resized(first.visible.outline, INK_SIZE) > 0
    unseen = [mark.area for mark in marks if mark.meaning == HOLE and solid[mark.area].mean() > 0.75]
    if not unseen:
        return lines
    within = grown(np.logical_or.reduce(unseen), 5)[cells_of(lines.points, INK_SIZE)]
    return lines.only(~np.logical_and.reduceat(within, lines.first))


def _meshed(model: Model, marks: list[Mark], budget: int | None) -> Exact | None:
    found = None
    for segments in _SEGMENTS if budget else _SEGMENTS[:2]:
        sound = all(form.is_sound(segments) for form in model.forms)
        if sound and (mesh := polygonal(with_marks(built(model, segments), marks, segments))):
            found = Exact(replace(mesh, vertices=model.lens.project(mesh.vertices)), model.lens)
            if budget is None or len(mesh.faces) <= budget:
                break
    return found
