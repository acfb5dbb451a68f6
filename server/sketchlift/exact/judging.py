"""How well a model agrees with the drawing and with the soft solid."""

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from .evidence import FAR, Evidence
from .forms import Extrusion
from .ink import SPACING, Ink, around
from .model import Model, Solid

_FAINT = 0.25  # How much a gentle crease counts where it is not drawn.
PLAINLY = 1.6  # Ink that is this many times the slack from any line is not just that line drawn twice.
_MISSED = 0.6  # Ink that is missed may yet be another form's, but a line without ink is plainly wrong.
_NUMBER_PRICE = 0.03  # The length of ink that one more number must explain.


def misfit(solid: Solid, ink: Ink, reach: float) -> tuple[float, float]:
    """The length of ink that has no line of the solid within reach, and the length of its lines that have no ink."""
    edges = solid.edges
    if not len(edges.points):
        return len(ink.points) * SPACING, np.inf
    missed, extra = (np.minimum(a.nearest(b)[0] / reach, 1) ** 2 for a, b in ((edges, ink), (ink, edges)))
    return missed.sum() * SPACING, extra @ np.where(edges.faint | ink.hides(edges.points), _FAINT, 1) * SPACING


def cost(model: Model, ink: Ink, reach: float) -> float:
    if not model.forms[-1].is_sound():
        return np.inf
    missed, extra = misfit(model.draft, ink, reach)
    return _MISSED * missed + extra + _NUMBER_PRICE * sum({form.freedom for form in model.forms})


def depth_errors(solid: Solid, evidence: Evidence, points: np.ndarray) -> np.ndarray:
    """How far its visible surface is in front of the soft one at (N, 2) canvas points. A miss counts as very far."""
    return solid.first_hits(points)[1].clip(FAR) - evidence.front_at(points)


def spare_ink(model: Model, ink: Ink, strictness: float = 1) -> np.ndarray:
    """(N,) which ink is on none of the solid's lines. A shakier hand is allowed to stray further."""
    solid = model.draft
    if not len(solid.edges.points):
        return np.ones(len(ink.points), bool)
    slack = strictness * slack_of(solid, ink)
    spare = solid.edges.nearest(ink)[0] > slack
    if model.lens.facing is not None:  # In an elevation, people draw a part's whole outline, hidden or not.
        for form in model.forms:
            if isinstance(form, Extrusion) and not form.cut and form.axis == model.lens.facing and spare.any():
                outline = around(form.profile.loops(24)[0])
                points = model.lens.onto(ink.points[spare], form.axis, 0)[:, form.plane]
                spare[spare] = cKDTree(outline).query(points)[0] > 0.8 * slack
    return ndimage.binary_opening(spare, np.ones(3))  # A point or two is only a rounded corner.


def slack_of(solid: Solid, ink: Ink) -> float:
    """How far from its ink a line may be. It is more for a shakier hand."""
    return float(np.clip(0.008 + 2.2 * np.median(ink.nearest(solid.edges)[0]), 0.024, 0.05))


def beside_share(model: Model, ink: Ink) -> float:
    """The share of the ink that lies off the model altogether."""
    return float((model.draft.first_hits(ink.points[spare_ink(model, ink)])[0] < 0).sum() / len(ink.points))


def stray_share(solid: Solid, ink: Ink) -> float:
    """The share of the solid's lines that have no ink. A gentle crease needs none, nor does a gap in the outline."""
    return float(np.mean(strays(solid, ink))) if len(solid.edges.points) else 1


def strays(solid: Solid, ink: Ink) -> np.ndarray:
    """(N,) which points of the solid's lines those are."""
    edges = solid.edges
    distances = ink.nearest(edges)[0]
    in_gap = edges.outer & (distances > 0.06) & (np.abs(ink.inset(edges.points)) < 0.03)
    return (distances > slack_of(solid, ink)) & ~edges.faint & ~in_gap & ~ink.hides(edges.points)
