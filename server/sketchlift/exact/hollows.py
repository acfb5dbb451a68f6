"""The inside of a turned vessel."""

from dataclasses import replace

import numpy as np
from manifold3d import CrossSection

from ..geometry.planes import labelled
from .evidence import Evidence
from .forms import Lathe
from .ink import Ink, around
from .judging import spare_ink
from .model import Model
from .sweep import Sweep
from .tracing import half_of, traced_from_axis

_WALL, _THINNEST = 0.055, 0.035  # Where the rim is drawn as one line; and the least.
_PRICE = 1e-6  # Of an edge. The inside follows the outside closely, or it would break through.
_SUNKEN = 0.08
_EDGE_ON = 0.2  # The sine of the steepest view from above in which a mouth may pass for a line.


def hollowed(model: Model, evidence: Evidence, ink: Ink) -> Model | None:
    """A lathe is bored out, with an even wall, if the soft solid is open at the top or a rim is drawn there.

    The cut comes after its handles and spouts, so that they stop in its wall. None if it should be hollow, and
    cannot be.
    """
    lathe = model.forms[0]
    if not isinstance(lathe, Lathe) or lathe.axis != 1 or lathe.sides or lathe.profile.edges[:, 0].min() > 0:
        return model
    outline = lathe.profile.points(48)
    low, top = np.quantile(outline[:, 1], [0, 1])
    # Its rim is the widest place near the top, which the fit may have left a little domed or dished.
    near = outline[outline[:, 1] > top - _SUNKEN]
    outer, level = near[(near @ [1, 1.5]).argmax()]
    rim = _drawn_rim(model, ink, lathe, level, outer)
    is_hollow = rim or _is_open(evidence, lathe, top) or _is_a_cup(model, evidence, ink, outer, level)
    if outer < 2 * _WALL or not is_hollow:
        return model
    wall = float(np.clip(rim or _WALL, _THINNEST, 0.4 * (top - low)))
    halves = CrossSection([outline]) + CrossSection([outline[::-1] * [-1, 1]])
    # A neck that goes on up keeps the top from being taken for a wall.
    middle = min(level, outline[outline[:, 0] == 0, 1].max()) - 0.015
    width = min(outer, lathe.wall(np.array([middle]))[0])
    inside = (halves + CrossSection.square((2 * width, 2)).translate((-width, middle))).offset(-wall)
    inside ^= CrossSection.square((9, 9)).translate((-4.5, top + 0.02 - 9))
    contour = around(max(inside.to_polygons(), key=lambda loop: loop[:, 1].max()))
    if (half := half_of(contour, np.ones(len(contour)))) is None:
        return None
    hollow = replace(lathe, profile=traced_from_axis(*half, _PRICE), cut=True)
    within = [
        not isinstance(form, Sweep) or np.hypot(*(form.path(3)[0][1, lathe.plane] - lathe.place)) < outer
        for form in model.forms[1:]
    ]
    handles, others = ([form for form, each in zip(model.forms[1:], within) if each == kind] for kind in (False, True))
    return Model((lathe, *handles, hollow, *others), model.lens) if hollow.is_sound() else None


def _drawn_rim(model: Model, ink: Ink, lathe: Lathe, top: float, outer: float) -> float:
    """The width of the ring that is drawn on its top, or 0."""
    if model.lens.turn[2, 1] < 0.1:
        return 0
    spare = ink.points[spare_ink(model, ink, 0.85)]
    spokes = (model.lens.onto(spare, 1, top)[:, lathe.plane] - lathe.place) @ [1, 1j]
    radii = np.abs(spokes[np.abs(spokes) < outer])
    if len(radii) < 10 or (inner := np.quantile(radii, 0.65)) < 0.55 * outer:
        return 0
    sectors = np.unique(np.angle(spokes[np.abs(np.abs(spokes) - inner) < 0.15 * outer]) // (np.pi / 4))
    return float(outer - inner) if len(sectors) >= 4 else 0


def _is_a_cup(model: Model, evidence: Evidence, ink: Ink, outer: float, level: float) -> bool:
    """A vessel whose top is out of sight is open if it has a broad mouth, and either flares or has a handle."""
    lathe = model.forms[0]
    assert isinstance(lathe, Lathe)
    low, top = np.quantile(lathe.profile.edges[:, 1], [0, 1])
    if evidence.first.category != "vessel" or model.lens.turn[2, 1] > _EDGE_ON:
        return False
    walls = lathe.wall(np.linspace(0.85 * low + 0.15 * top, level - 0.01, 16))
    has_handle = labelled(ink.outline <= 0)[1] > 1
    return bool(outer > 0.4 * walls.max() and (has_handle or outer > 1.2 * walls.min()))


def _is_open(evidence: Evidence, lathe: Lathe, top: float) -> bool:
    z, x = (np.abs(evidence.ticks(axis) - at).argmin() for axis, at in zip(lathe.plane, lathe.place))
    ticks = evidence.ticks(1)
    highest = min(top, ticks[(evidence.values > 0).any((0, 2))].max())
    return bool((evidence.values[x, (ticks > highest - _SUNKEN) & (ticks < highest), z] < 0).all())
