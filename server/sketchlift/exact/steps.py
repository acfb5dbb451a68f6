"""The steps in order: the soft solid in, and an exact mesh out, with soft parts where no form explains the drawing."""

import logging
from dataclasses import replace

import cv2
import numpy as np
from manifold3d import ManifoldError

from ..sketch.intent import marks_of, perspective_of
from ..sketch.lines import Lines
from ..sketch.normalise import Sketch
from ..solid.checking import shows_the_others
from ..solid.first_pass import FirstPass
from ..wire.data import Mesh, Options, PointCloud
from ..wire.errors import InputError
from .aligning import aligned
from .assembly import assembled, finished
from .elevation import elevation
from .evidence import Evidence, evidence_of
from .fitting import fitted
from .forms import Extrusion, Form, Lathe
from .grooves import with_grooves, with_hoops_and_staves
from .hollows import hollowed
from .ink import Ink
from .joining import joined, together
from .lens import Lens, lens_for
from .model import Model
from .overlay import Overlay, overlay_of
from .panels import with_panels
from .portions import Portion, by_layer, whole_of, without_sticks
from .probing import probes_of
from .remainder import remainder_of
from .spokes import with_spokes_and_spines
from .sticks import with_sticks
from .truing import MEANT_SQUARE, trued
from .uniting import Lighten, is_in_pieces, united
from .verdict import (
    borne_out,
    explains_its_part,
    has_the_shape,
    is_only_traced,
    is_simple,
    is_symmetric,
    keeps_a_meant_outline,
    keeps_the_lines,
    keeps_the_others_lines,
    made_look,
)

_ONLY: dict[str, type[Form]] = {"lathe": Lathe, "extrude": Extrusion}
_INK_POINTS = (10, 5000)  # A drawing with more is a scribble, and would only be slow to fail.
_ROUND = 0.8  # The share of a thing seen square on that a lathe must gather, or else it is taken area by area.


def exact_mesh(
    sketch: Sketch,
    cloud: PointCloud,
    first: FirstPass,
    layers: list[tuple[str, Lines]],
    options: Options,
    lighten: Lighten,
) -> tuple[Mesh, Lens, Sketch] | None:
    """With the sketch that it lies on, which may have been trued."""
    try:
        with np.errstate(all="ignore"):
            may_true = [surface for surface, _ in layers] in (["auto"], ["exact"], ["lathe"])
            if found := trued(sketch, first) if may_true else None:
                (sketch, first), cloud = found, found[1].solid.surface()
            whole = replace(whole_of(sketch, cloud, first), is_boxy=bool(found) and first.category in MEANT_SQUARE)
            made = _remodelled(sketch, whole, by_layer(whole, layers), options, lighten)
            return made and (*made, sketch)
    except (ArithmeticError, LookupError, ValueError, InputError, ManifoldError, cv2.error):
        # Forms can shrink to nothing in many ways, and the soft surface is a right answer to all of them.
        logging.getLogger(__name__).debug("No exact form could be fitted.", exc_info=True)
        return None


def _remodelled(
    sketch: Sketch, whole: Portion, layers: list[tuple[str, Portion]], options: Options, lighten: Lighten
) -> tuple[Mesh, Lens] | None:
    cautious, marks = all(surface in ("auto", "soft") for surface, _ in layers), marks_of(sketch)
    if len(whole.ink.points) > _INK_POINTS[1] or (len(layers) == 1 and cautious and not is_simple(whole.ink)):
        return None
    model, overlay, sticks, left = None, None, [], []
    for surface, portion in layers:
        body, lines = (portion, None) if surface == "soft" else without_sticks(portion)
        fit = (
            _fit(body, surface, model.lens if model else None, perspective_of(sketch), options)
            if surface != "soft"
            else None
        )
        if fit:
            model, overlay = together(model, fit[0]) if model else fit[0], fit[1]
        elif surface == "soft" or len(body.ink.points) > _INK_POINTS[0]:
            left.append(portion.region)
            continue
        sticks += [lines] if lines else []
    if model is None:
        return None
    if len(layers) > 1:
        body = whole.less(sticks)
        overlay = overlay_of(model, body.first.solid, body.ink, np.any(left, 0) if left else None)

    rest = None
    if overlay and overlay.parts.any():  # What no form explains stays soft.
        rest, is_patched = remainder_of(overlay, body.first, sketch.ink, marks, options.quality == "preview")
        if cautious and is_patched:
            return None
    if sticks:
        overlay = overlay or overlay_of(model, body.first.solid, body.ink)
        model = with_sticks(model, sticks, overlay, whole.first, rest)
    if options.symmetry == "on" and (rest or not is_symmetric(model)):
        return None
    if not (mesh := united(model, rest, marks, options.faces, lighten)):
        return None
    if cautious and (is_in_pieces(mesh, whole.first) or not shows_the_others(mesh, whole.first)):
        return None
    return (mesh, model.lens) if not cautious or keeps_a_meant_outline(mesh, model, whole.first, sketch) else None


def _fit(
    body: Portion, surface: str, lens: Lens | None, perspective: float | None, options: Options
) -> tuple[Model, Overlay | None] | None:
    """With an overlay if it leaves parts out. A `lens` that is given is kept."""
    cautious, ink, first = surface == "auto", body.ink, body.first
    if len(ink.points) <= _INK_POINTS[0] or len(body.cloud.points) < 100:
        return None
    probes = probes_of(body.cloud, first.solid)
    camera, turned = aligned(first.camera, probes)
    lens = replace(lens, held=True) if lens else lens_for(ink, first.camera, camera, turned, perspective)
    look = "flat" if body.is_boxy or not cautious else made_look(probes, lens, ink, turned)
    if not look:
        return None
    evidence = evidence_of(first, probes, lens, ink)
    evidence = replace(evidence, mirrors=()) if options.symmetry == "off" else evidence

    # Seen square on, a round thing's outline would pass for that of a slab.
    is_round = cautious and lens.facing is not None and (look == "round" or evidence.is_meant_round)
    only = Lathe if is_round else _ONLY.get(surface, Extrusion if body.is_boxy else None)
    if (plain := _plain(evidence, ink, only, cautious)) is None:
        return None
    plain, overlay = borne_out(plain, evidence, ink) if cautious else plain, None
    if not has_the_shape(plain, evidence, ink, body.is_boxy):
        overlay = overlay_of(plain, first.solid, ink)
        ink = overlay.own(ink)
        if cautious and (first.others or not explains_its_part(plain, overlay, evidence, ink)):
            return None
    model = with_spokes_and_spines(plain, ink)
    model = with_hoops_and_staves(with_panels(model, evidence, ink), ink)
    if cautious and not (keeps_the_lines(model, plain, evidence, ink) and keeps_the_others_lines(model, first)):
        return None
    return with_grooves(model, ink, evidence.has_like_sides), overlay


def _plain(evidence: Evidence, ink: Ink, only: type[Form] | None, cautious: bool) -> Model | None:
    """The model without its relief."""
    if evidence.lens.facing is None or only is Lathe:
        model = assembled(evidence, ink, only, cautious)
    else:
        model = None if only else assembled(evidence, ink, Lathe, cautious, _ROUND)
        if model is None and (model := elevation(evidence, ink)):
            model = finished(fitted(model, ink, (0.04,)), ink)
            model = None if cautious and is_only_traced(model, ink) else model
    sound = model and all(form.is_sound() for form in model.forms)
    return hollowed(joined(model), evidence, ink) if model and sound else None
