"""Closing the small gaps that fitting leaves between forms."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from manifold3d import Manifold
from scipy.spatial import cKDTree

from ..geometry.vectors import unit
from ..wire.data import Mesh
from .forms import Extrusion, Form
from .lens import Lens
from .model import DRAFT, Model, manifold_of
from .sampling import cloud_on
from .sweep import Sweep

_WIDEST_GAP = 0.22
_BITE = 0.015  # How far a form is run into the one that it joins.


def joined(model: Model) -> Model:
    """Each form that floats is stretched to the rest, or left out if that is too far. A sweep's ends are sunk."""
    forms = list(model.forms)
    for number, form in enumerate(forms):
        if isinstance(form, Sweep) and not form.cut and number:
            forms[number] = _sunk(form, Model(tuple(forms[:number]), model.lens).draft.manifold)
    if any(a is not b for a, b in zip(forms, model.forms)):
        model = Model(tuple(forms), model.lens)
    pieces = model.draft.manifold.decompose()
    if len(pieces) < 2:
        return model
    whole = max(pieces, key=lambda piece: piece.volume())
    parts = {number: manifold_of(form, DRAFT) for number, form in enumerate(forms) if not form.cut}
    floating = [number for number, part in parts.items() if (part ^ whole).is_empty()]
    lost = set()
    for number in floating:
        gap, part = parts[number].min_gap(whole, _WIDEST_GAP), parts[number]
        hosts = [k for k in parts if k not in floating and parts[k].min_gap(part, _WIDEST_GAP) < gap + 1e-6]
        trials = (
            (k, f) for k in (number, *hosts * (gap < _WIDEST_GAP / 3)) for f in _stretched(forms[k], 1.5 * gap + _BITE)
        )
        for k, longer in trials if gap < _WIDEST_GAP else ():
            if ((stretched := manifold_of(longer, DRAFT)) ^ (whole if k == number else part)).volume() > 0:
                forms[k], whole = longer, whole + stretched + part
                break
        else:
            lost.add(number)
    return Model(tuple(form for number, form in enumerate(forms) if number not in lost), model.lens)


def together(model: Model, other: Model) -> Model:
    """Their lenses differ only by a shift. The other is moved across a small gap, so that the two meet."""
    other = _moved(other, (other.lens.shift - model.lens.shift) @ model.lens.turn, model.lens)
    if (axis := model.lens.facing) is not None:  # Seen square on, parts at about one depth have one middle.
        own, others = (np.quantile(each.draft.vertices[:, axis], [0, 1]) for each in (model, other))
        if abs(offset := own.mean() - others.mean()) < max(np.ptp(own), np.ptp(others)) / 2:
            other = _moved(other, offset * np.eye(3)[axis], model.lens)
    gap = model.draft.manifold.min_gap(other.draft.manifold, _WIDEST_GAP)
    if gap < _WIDEST_GAP / 2 and (model.draft.manifold ^ other.draft.manifold).volume() < 1e-4:
        here, there = (cloud_on(Mesh(each.draft.vertices, each.draft.faces), 0.02) for each in (model, other))
        gaps, nearest = cKDTree(here.points).query(there.points, distance_upper_bound=_WIDEST_GAP)
        other = _moved(other, -(gap + _BITE) * here.normals[nearest[gaps.argmin()]], model.lens)
    return model.plus(other.forms)


def _moved(model: Model, offset: np.ndarray, lens: Lens) -> Model:
    return Model(tuple(form.moved(offset) for form in model.forms), lens)


def _stretched(form: Form, length: float) -> Iterator[Form]:
    """The form with each of its outermost faces moved out in turn, its ends first."""
    if isinstance(form, Extrusion):
        for axis in (form.axis, *form.plane):
            for way in (1, -1):
                outward = np.where(form.measures == axis, form.values * way, -np.inf)
                yield form.shaped(form.values + way * length * (outward > outward.max() - 1e-9))


def _sunk(sweep: Sweep, others: Manifold) -> Sweep:
    """An end that is near the others is run on until the whole of its cap is in them."""
    path, middle = sweep.path(16)[0], np.reshape(others.bounding_box(), (2, 3)).mean(0)
    free = np.ptp(sweep.controls, axis=0) > 0
    for end, before in ((0, 1), (-1, -2)):
        onward, inward = unit(np.stack([path[end] - path[before], (middle - path[end]) * [1, 0, 1] * free]))
        radius = sweep.radii[end]
        for way, reach in ((onward, _WIDEST_GAP), (unit((onward + 2 * inward)[None])[0], _WIDEST_GAP / 2 + radius)):
            hits = others.ray_cast(path[end] - 2 * radius * way, path[end] + reach * way)
            if hits and (slant := -np.dot(hits[0].normal, way)) > 0.3:
                controls = sweep.controls.copy()
                controls[end] = hits[0].position + way * (_BITE + radius * np.sqrt(max(1 - slant**2, 0)) / slant)
                if (sunk := replace(sweep, controls=controls)).is_sound():
                    sweep = sunk
                    break
    return sweep
