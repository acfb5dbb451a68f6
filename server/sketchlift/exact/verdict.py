"""Whether `auto` may use an exact model. In any doubt it may not, and the cheapest doubts come first."""

from typing import Literal

import numpy as np
from manifold3d import CrossSection, JoinType

from ..sketch.lines import trace
from ..sketch.normalise import Sketch
from ..solid.checking import astray
from ..solid.first_pass import FirstPass
from ..wire.data import Mesh, PointCloud
from .evidence import FAR, Evidence
from .forms import Extrusion, Lathe
from .ink import SPACING, Ink, ink_of
from .joining import joined
from .judging import PLAINLY, beside_share, depth_errors, slack_of, spare_ink, stray_share, strays
from .lens import Lens
from .model import Model
from .overlay import Overlay, overlay_of
from .profile import ARC, HALF, LINE
from .sweep import Sweep
from .turning import hub_of

_MOST_INK = 28  # In canvas units, of which the drawing is 1.8 across. With more, a few forms will not do.
_EXTRUDED, _EXTRUDED_SQUARE_ON, _FACETED = 0.78, 0.58, 0.92  # Shares of the visible surface that suggest a form.
_LITTLE_INK, _BLUR = 17, 0.15  # A few straight lines are a made thing's, even if the network has rounded this share.
_LYING = 0.68
_MOST_STRAY = 0.16  # The share of a model's lines that may have no ink, since a quick hand leaves some out.
_HOPELESS, _ASTRAY, _LOPSIDED_STRAY = 0.21, 0.27, 0.3  # Likewise for a main form, a further part, and a doodled cup.
_MISPLACED, _CONFUSED = 0.13, 0.025
_LEAST_EXPLAINED = 0.55  # A share of the silhouette. With less, exact forms would be patches on a soft thing.
_MISFIT, _LOPSIDED, _DEPARTURE = 0.105, 0.13, 0.055  # The most that outlines may differ by, and depths on average.
_MOST_BESIDE = 0.05  # The share of the ink that may lie off the model.
_MOST_UNCOVERED, _MOST_DEEPER = 0.03, 0.25  # Shares of the silhouette: missed, and at another depth than the soft one.
_OTHER_DEPTH = 0.12
_FEW_GROOVES, _MOST_GROOVES = 0.12, 0.55  # Shares of the ink. More than a few need a model with few stray lines.
_PLAINLY_RIGHT = 0.07
_NEAR = 0.012  # To an outline that is meant.
_MOST_UNPAINTED, _MOST_UNROUND = 0.003, 0.008  # Shares of its area that may be further off.
_HAIR = 0.016
_BIT, _MOST_BITS = 0.035, 2  # The soft solid gives no sure depth to a smaller area that is seen square on.
_GRID = np.stack(np.meshgrid(*2 * [np.linspace(-0.93, 0.93, 32)]), -1).reshape(-1, 2)


def is_simple(ink: Ink) -> bool:
    return len(ink.points) * SPACING < _MOST_INK


def made_look(surface: PointCloud, lens: Lens, ink: Ink, turned: bool) -> Literal["flat", "round"] | None:
    """Round if it is `turned`, upright or lying; flat if its visible normals lie mostly along or across an axis."""
    seen = surface.normals[:, 2] > 0.1
    if not is_simple(ink) or seen.sum() < 20:
        return None
    normals = np.abs(surface.normals[seen] @ lens.turn)
    extruded = ((normals < 0.17) | (normals > 0.97)).mean(0).max()
    faceted = (normals < 0.18).any(1).mean()  # As a pyramid or a hipped roof is.
    ruled_plainly = lens.ruled and len(ink.points) * SPACING < _LITTLE_INK
    least = (_EXTRUDED if lens.facing is None else _EXTRUDED_SQUARE_ON) - _BLUR * ruled_plainly
    if turned or extruded > least or faceted > _FACETED:
        return "round" if turned else "flat"
    points, normals = surface.points @ lens.turn, surface.normals @ lens.turn
    lying = (hub_of(points[:, plane], normals[:, plane])[1] for plane in ([0, 1], [1, 2]))  # As a dumbbell is.
    return "round" if any(np.mean(np.abs(misses) < 0.15) > _LYING for misses in lying) else None


def has_the_shape(model: Model, evidence: Evidence, ink: Ink, is_boxy: bool) -> bool:
    """Whether its lines are drawn, it covers the drawing, and it lies about where the soft surface does."""
    solid = model.draft
    # Lines that are not drawn and ink that is not explained, both at once, mean that it is the wrong shape.
    stray, spare = stray_share(solid, ink), spare_ink(model, ink).mean()
    if len(solid.manifold.decompose()) > 1 or stray > _MOST_STRAY:
        return False
    if min(stray, spare) > _MISPLACED or beside_share(model, ink) > _MOST_BESIDE:
        return False
    errors, shown = depth_errors(solid, evidence, _GRID), evidence.front_at(_GRID) > FAR
    one_only = np.abs(errors) > -FAR / 2
    uncovered = one_only & (np.abs(ink.inset(_GRID)) > 0.035) & ~ink.hides(_GRID)
    errors = errors[shown & ~one_only]
    if len(errors) < 10 or uncovered.sum() > _MOST_UNCOVERED * shown.sum():
        return False
    # Where it accounts for the drawing line by line, it is the soft surface that is wrong.
    # A drawing that is square on says nothing of depth.
    oblique = model.lens.facing is None or isinstance(model.forms[0], Lathe)
    deeper = np.mean(np.abs(errors - np.median(errors)) > _OTHER_DEPTH * (1 if oblique else 0.6))
    return bool(is_boxy or (oblique and stray + spare < _PLAINLY_RIGHT) or deeper < _MOST_DEEPER)


def is_hopeless(main: Model, evidence: Evidence, ink: Ink) -> bool:
    """Whether the main form alone shows that no model of it will pass."""
    solid, loose = main.draft, _may_be_lopsided(main, evidence)
    stray, lopsided = stray_share(solid, ink), _lopsided(main, ink) if loose else _LOPSIDED
    if stray > 2 * _HOPELESS or ink.overshoot(solid.edges.points).max() > 1.3 * lopsided:
        return True
    if stray < _PLAINLY_RIGHT * (1.7 if main.lens.ruled else 0.5) or _is_the_soft_solid(main, evidence):
        return False
    overlay = overlay_of(main, evidence.first.solid, ink)
    stray = stray_share(solid, ink := overlay.own(ink))
    # Where straight lines bear it out, what reaches past it may yet be wheels.
    misfit = overlay.misfit * (not main.lens.ruled or stray > _MISPLACED)
    if stray > (_LOPSIDED_STRAY if loose else _HOPELESS) or misfit > 1.05 * (lopsided if loose else _MISFIT):
        return True
    # Lines that are not drawn, and ink on it that it does not explain, both at once, mean that it is the wrong shape.
    return bool(stray * np.mean(spare_ink(main, ink) & ~ink.outer) > _CONFUSED * (1 + loose))


def is_only_traced(model: Model, ink: Ink) -> bool:
    """Whether extrusions just trace the ink: into hairs or bits, or with few level, plumb, round or mirrored edges."""
    is_shaky = stray_share(model.draft, ink) + spare_ink(model, ink).mean() > _PLAINLY_RIGHT
    regular = total = 0.0
    bits = set()
    for profile in (form.profile for form in model.forms if isinstance(form, Extrusion)):
        section = CrossSection.even_odd(profile.loops(16))
        opened = section.offset(-_HAIR / 2).offset(_HAIR / 2, JoinType.Miter, 6)
        if opened.is_empty() or np.abs(np.subtract(section.bounds(), opened.bounds())).max() > 4 * _HAIR:
            return True
        is_meant = HALF in profile.types or (profile.is_rectangle and not is_shaky)  # As a wheel is, or a rung.
        bits |= {section.bounds()} if section.area() < _BIT and not is_meant else set()
        corners = profile.edges[:, :2]
        lengths = np.hypot(*(corners[profile.following] - corners).T)
        offsets = np.sort(corners - corners.mean(0), 0)
        mirrored = np.abs(offsets + offsets[::-1]).max(0).min() < 0.01
        regular, total = regular + lengths @ (mirrored | ~np.isin(profile.types, (LINE, ARC))), total + lengths.sum()
    return len(bits) > _MOST_BITS or (regular < total / 2 and is_shaky)


def borne_out(model: Model, evidence: Evidence, ink: Ink) -> Model:
    """Without each part whose own lines are not drawn, or that then floats. If none would stay, the main one does."""
    solid, parts = model.draft, np.array([form.part for form in model.forms])
    own, stray = parts[solid.owners[solid.edges.sides].max(1)], strays(solid, ink)
    # A handle or a leg is seldom drawn with just the lines that its form would have.
    most = [_ASTRAY * (1.6 if isinstance(form, Sweep) and form.is_slender else 1) for form in model.forms]
    kept = np.array([stray[own == part].sum() <= share * (own == part).sum() for part, share in zip(parts, most)])
    kept |= (parts == 0) & (_may_be_lopsided(model, evidence) or not kept.any())
    return model if kept.all() else joined(model.only(kept.tolist()))


def explains_its_part(model: Model, overlay: Overlay, evidence: Evidence, ink: Ink) -> bool:
    """As `has_the_shape`, for a model that leaves parts to the soft solid, or that a shaky hand has drawn."""
    stray = stray_share(model.draft, ink)
    loose = _may_be_lopsided(model, evidence)
    is_elevation = model.lens.facing is not None and not isinstance(model.forms[0], Lathe)  # It takes every area.
    if is_elevation or overlay.explained < _LEAST_EXPLAINED * (0.7 if loose else 1):
        return False
    if loose:
        is_near = overlay.misfit < _lopsided(model, ink) and overlay.departure < 1.6 * _DEPARTURE
        return stray < _LOPSIDED_STRAY and is_near
    near = overlay.departure < _DEPARTURE or (stray < _PLAINLY_RIGHT and model.lens.ruled and not overlay.parts.any())
    misfit = max(overlay.misfit, ink.overshoot(model.draft.edges.points).max())
    return stray < _MOST_STRAY and misfit < min(_MISFIT, 2.8 * slack_of(model.draft, ink)) and near


def keeps_the_lines(model: Model, plain: Model, evidence: Evidence, ink: Ink) -> bool:
    """Whether the ink that is left once the `plain` model has its relief can be taken for grooves."""
    if len(model.draft.manifold.decompose()) != len(plain.draft.manifold.decompose()):
        return False
    left = (spare_ink(model, ink, 1.3) & ~ink.outer).mean()
    most = np.clip(_CONFUSED / (stray_share(plain.draft, ink) + 1e-9), _FEW_GROOVES, _MOST_GROOVES)
    return bool(left < most or (left < _MOST_GROOVES and _is_the_soft_solid(plain, evidence)))


def keeps_the_others_lines(model: Model, first: FirstPass) -> bool:
    """Whether it has what the side, back and top drawings show. Forms are fitted to the main one alone."""
    middle = model.draft.seen[:, 2].min() / 2 + model.draft.seen[:, 2].max() / 2
    for other, seen in first.others:
        lens = Lens(other.camera @ model.lens.turn, other.camera @ (model.lens.shift - [0, 0, middle]))
        ink = ink_of(trace(other.ink), seen.visible.outline)
        if (spare_ink(Model(model.forms, lens), ink, PLAINLY) & ~ink.outer).mean() > _MOST_BESIDE:
            return False
    return True


def keeps_a_meant_outline(mesh: Mesh, model: Model, first: FirstPass, sketch: Sketch) -> bool:
    """A pen may wobble. But paint is meant as it lies, and a roundish thing of no known kind may well be a fruit."""
    is_roundish = _is_round(model) and first.category == "prop"
    most = _MOST_UNPAINTED if sketch.cover and sketch.cover.painted else _MOST_UNROUND if is_roundish else None
    return most is None or astray(mesh.vertices, mesh.faces, first.visible.outline, _NEAR + sketch.pen) <= most


def is_symmetric(model: Model) -> bool:
    solid = model.draft.manifold
    return (solid - solid.mirror((1, 0, 0))).volume() < 1e-6 * solid.volume()


def _is_round(model: Model) -> bool:
    return isinstance(main := model.forms[0], Lathe) and not main.sides


def _may_be_lopsided(model: Model, evidence: Evidence) -> bool:
    """A cup is meant to be round, however unlike its two sides are drawn."""
    return evidence.is_meant_round and _is_round(model)


def _lopsided(model: Model, ink: Ink) -> float:
    """How far the outline of such a thing may be from the drawn one. It is more for a shakier hand."""
    return max(_LOPSIDED, 4.5 * slack_of(model.draft, ink))


def _is_the_soft_solid(model: Model, evidence: Evidence) -> bool:
    """A plain box that the soft solid fills is right, however much is drawn on it."""
    if len(model.forms) > 1 or not isinstance(box := model.forms[0], Extrusion) or not box.profile.is_rectangle:
        return False
    errors = depth_errors(model.draft, evidence, _GRID)[evidence.front_at(_GRID) > FAR]
    return bool(np.mean(np.abs(errors - np.median(errors)) < 0.05) > 0.93)
