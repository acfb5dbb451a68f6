"""Two kinds of line that change the form they are drawn on: a wheel's spokes, and a blade's spine."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from .copies import Copy
from .forms import Extrusion, Form, Lathe
from .ink import SPACING, Ink
from .judging import spare_ink
from .model import Model
from .profile import ARC, HALF, LINE, Profile, polygon, together

_RIM, _HUB, _SPOKE = 0.8, 0.3, 0.065  # For a wheel's radius: where its gaps end and start, and half a spoke's width.
_SPOKES = np.arange(3, 13)


def with_spokes_and_spines(model: Model, ink: Ink) -> Model:
    spare, forms = ink.points[spare_ink(model, ink)], list(model.forms)
    for number, form in enumerate(forms):
        if isinstance(form, Extrusion) and not form.cut and len(form.profile.counts) == 1 and len(spare):
            if abs(toward := model.lens.turn[2, form.axis]) < 0.3:
                continue
            alike = [f for f in model.forms if isinstance(f, Extrusion) and _same_profile(f, form)]
            level = max(f.place[int(toward > 0)] * np.sign(toward) for f in alike) * np.sign(toward)
            points = model.lens.onto(spare, form.axis, level)[:, form.plane]
            points = points[form.profile.contains(points)]
            if len(points) > 5:
                forms[number] = _spoked(form, points) if HALF in form.profile.types else _ridged(form, points)
    return model if all(a is b for a, b in zip(forms, model.forms)) else Model(tuple(forms), model.lens)


def _same_profile(a: Extrusion, b: Extrusion) -> bool:
    same = a.axis == b.axis and a.profile.counts == b.profile.counts
    return same and np.allclose(a.profile.edges, b.profile.edges, atol=0.02)


def _spoked(wheel: Extrusion, points: np.ndarray) -> Form:
    """With gaps between its spokes, if the ink on it repeats evenly round its hub."""
    ends = wheel.profile.edges[:, :2] @ [1, 1j]
    centre, radius = ends.mean(), abs(ends[1] - ends[0]) / 2
    spokes = (points @ [1, 1j] - centre) / radius
    spokes = spokes[(np.abs(spokes) > _HUB) & (np.abs(spokes) < 0.9)]
    if len(spokes) * SPACING < radius:
        return wheel
    harmonics = np.exp(1j * _SPOKES[:, None] * np.angle(spokes)).mean(1)
    best = int((np.abs(harmonics) > 0.7 * np.abs(harmonics).max()).argmax())
    count = _SPOKES[best]
    if abs(harmonics[best]) < 0.5 or len(spokes) * SPACING < 0.25 * count * radius:
        return wheel
    gaps, half = [], np.pi / count
    for middle in (np.angle(harmonics[best]) + 2 * np.pi * np.arange(count)) / count + half:
        inner, outer = (half - np.arcsin(_SPOKE / at) for at in (_HUB, _RIM))
        corners = np.array([_HUB, _HUB, _RIM, _RIM]) * np.exp(1j * (middle + np.array([-inner, inner, outer, -outer])))
        corners = centre + radius * corners
        edges = np.column_stack([corners.real, corners.imag, [0, 0, -outer, 0]])
        gaps.append(Profile(edges, np.array([LINE, LINE, ARC, LINE]), (4,)))
    spoked = replace(wheel, profile=together([wheel.profile, *gaps]))
    return spoked if spoked.is_sound() else wheel


def _ridged(blade: Extrusion, points: np.ndarray) -> Form:
    """With the section of a diamond, if it is long, flat and symmetric, and has a line down its middle."""
    outline = blade.profile.points(24)
    size, middle = np.ptp(outline, axis=0), (outline.min(0) + outline.max(0)) / 2
    along, across = size.argmax(), size.argmin()
    offsets = outline[:, across] - middle[across]
    on_spine = np.abs(points[:, across] - middle[across]) < 0.15 * size[across]
    slender = size[along] > 3 * size[across] and np.ptp(blade.place) < 1.2 * size[across]
    symmetric = np.abs(np.sort(offsets) + np.sort(offsets)[::-1]).max() < 0.015
    if not (slender and symmetric and on_spine.sum() * SPACING > 0.6 * size[along]):
        return blade
    half = np.column_stack([offsets, outline[:, along]])[offsets > 0.01]
    half, ends = half[np.argsort(half[:, 1])], np.quantile(outline[:, along], [0, 1])
    # A four-sided lathe, turned onto its corners and flattened.
    axis, offset, scale = blade.plane[along], np.zeros(3), np.ones(3)
    lathe = Lathe(polygon(np.vstack([[0, ends[0]], half, [0, ends[1]]])), axis, np.zeros(2), sides=4)
    offset[[blade.plane[across], blade.axis]] = middle[across], blade.place.mean()
    scale[[blade.plane[across], blade.axis]] = np.array([1, min(np.ptp(blade.place) / size[across], 0.45)]) / np.sqrt(2)
    ridged = Copy(lathe, scale[:, None] * Rotation.from_rotvec(np.eye(3)[axis] * np.pi / 4).as_matrix(), offset)
    return ridged if ridged.is_sound() else blade
