"""Whether `auto` may use an exact model. In any doubt it may not, and the cheapest doubts come first."""

from typing import Literal

import numpy as np

from ..geometry.planes import grown, sampled
from ..geometry.volume import THINNEST
from ..solid.first_pass import FirstPass
from ..wire.data import PointCloud
from .evidence import FAR, Evidence
from .ink import SPACING, Ink
from .judging import beside_share, depth_errors, spare_ink, stray_share
from .lens import Lens
from .model import Model
from .turning import hub_of

NEVER_EXACT = ("airplane", "bird", "creature", "fish", "food", "human", "plant", "quadruped")
_MOST_INK = 28  # In canvas units, of which the drawing is 1.8 across. With more, a few forms will not do.
_EXTRUDED, _EXTRUDED_SQUARE_ON, _FACETED = 0.78, 0.58, 0.92  # Shares of the visible surface that suggest a form.
_BLUR = 0.15  # The share that a preview's coarse grid rounds off.
_LITTLE_INK = 17  # A few straight lines are a made thing's, even if the network has rounded it as much.
_MOST_STICKS = 0.06  # A share of the ink.
_LYING = 0.68
_MOST_STRAY = 0.16  # The share of a model's lines that may have no ink, since a quick hand leaves some out.
_MISPLACED = 0.13
_MOST_BESIDE = 0.05  # The share of the ink that may lie off the model.
_MOST_UNCOVERED, _MOST_DEEPER = 0.03, 0.25  # Shares of the silhouette: missed, and at another depth than the soft one.
_OTHER_DEPTH = 0.12
_FEW_GROOVES, _MOST_GROOVES = 0.12, 0.35  # Shares of the ink. More than a few need a model that is plainly right.
_PLAINLY_RIGHT = 0.07
_GRID = np.stack(np.meshgrid(*2 * [np.linspace(-0.93, 0.93, 32)]), -1).reshape(-1, 2)


def made_look(surface: PointCloud, lens: Lens, ink: Ink, turned: bool, coarse: bool) -> Literal["flat", "round"] | None:
    """Round if it is `turned`, upright or lying; flat if its visible normals lie mostly along or across an axis."""
    seen = surface.normals[:, 2] > 0.1
    if len(ink.points) * SPACING > _MOST_INK or seen.sum() < 20:
        return None
    normals = np.abs(surface.normals[seen] @ lens.turn)
    extruded = ((normals < 0.17) | (normals > 0.97)).mean(0).max()
    faceted = (normals < 0.18).any(1).mean()  # As a pyramid or a hipped roof is.
    ruled_plainly = lens.ruled and len(ink.points) * SPACING < _LITTLE_INK
    least = (_EXTRUDED if lens.facing is None else _EXTRUDED_SQUARE_ON) - _BLUR * (coarse or ruled_plainly)
    if turned or extruded > least or faceted > _FACETED:
        return "round" if turned else "flat"
    points, normals = surface.points @ lens.turn, surface.normals @ lens.turn
    lying = (hub_of(points[:, plane], normals[:, plane])[1] for plane in ([0, 1], [1, 2]))  # As a dumbbell is.
    return "round" if any(np.mean(np.abs(misses) < 0.15) > _LYING for misses in lying) else None


def has_sticks(ink: Ink, first: FirstPass) -> bool:
    """Whether parts are drawn as single lines. Both edges of a form would be fitted to one, leaving a hair."""
    outline, thinnest = first.visible.outline, THINNEST * first.solid.voxel
    on_axis = sampled(outline, ink.points) > 0.8 * thinnest
    return bool(np.mean(on_axis & (sampled(grown(outline, 5), ink.points) < 1.3 * thinnest)) > _MOST_STICKS)


def has_the_shape(model: Model, evidence: Evidence, ink: Ink) -> bool:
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
    uncovered = one_only & (np.abs(ink.inset(_GRID)) > 0.035)
    errors = errors[shown & ~one_only]
    if len(errors) < 10 or uncovered.sum() > _MOST_UNCOVERED * shown.sum():
        return False
    # Where it accounts for the drawing line by line, it is the soft surface that is wrong.
    deeper = np.mean(np.abs(errors - np.median(errors)) > _OTHER_DEPTH)
    return bool(stray + spare < _PLAINLY_RIGHT or deeper < _MOST_DEEPER)


def keeps_the_lines(model: Model, plain: Model, ink: Ink) -> bool:
    """Whether the ink that is left once the `plain` model has its relief can be taken for grooves."""
    if len(model.draft.manifold.decompose()) != len(plain.draft.manifold.decompose()):
        return False
    left = spare_ink(model, ink, 1.3).mean()
    return bool(left < (_MOST_GROOVES if stray_share(plain.draft, ink) < _PLAINLY_RIGHT else _FEW_GROOVES))


def is_symmetric(model: Model) -> bool:
    solid = model.draft.manifold
    return (solid - solid.mirror((1, 0, 0))).volume() < 1e-6 * solid.volume()
