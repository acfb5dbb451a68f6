"""Ink that no form accounts for, cut as grooves. On a lathe, hoops and staves go all the way round."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from .copies import copy_of
from .forms import Form, Lathe
from .ink import SPACING, Ink
from .judging import PLAINLY, spare_ink
from .model import DRAFT, Model, manifold_of
from .profile import polygon
from .sweep import Sweep, spline_basis

_WIDTH = 0.011  # A groove's depth, and half of its width.
_SHORTEST = 5  # In points of ink.
_MOST = 80
_WIDEST_HOOP = 0.17
_PROUD = 0.02  # How far a hoop stands out.
_CORNER = np.radians(35)


def with_hoops_and_staves(model: Model, ink: Ink) -> Model:
    if not isinstance(lathe := model.forms[0], Lathe) or lathe.sides:
        return model
    runs = _runs(model, ink)
    return model.plus(form for form in _staves(lathe, runs) + _hoops(lathe, runs) if form.is_sound())


def with_grooves(model: Model, ink: Ink, both_sides: bool) -> Model:
    grooves = [_groove(piece) for run in _runs(model, ink) for piece in _between_corners(run, model)]
    if both_sides:
        grooves += [
            groove.mirrored(0) for groove in grooves if groove.controls[:, 0].min() * groove.controls[:, 0].max() > 0.01
        ]
    # One that runs under another form, or across a thin one, would bore a tunnel.
    solid, kept = model.draft.manifold, []
    for groove in [each for each in grooves if each.is_sound()][:_MOST]:
        if (cut := solid - manifold_of(groove, DRAFT)).genus() == solid.genus():
            solid = cut
            kept.append(groove)
    return model.plus(kept)


def _runs(model: Model, ink: Ink) -> list[np.ndarray]:
    """Each unbroken stretch of spare ink, as (N, 3) points on the solid."""
    solid = model.draft
    spare = np.flatnonzero(spare_ink(model, ink, PLAINLY) & ~ink.outer)
    faces, depths = solid.first_hits(ink.points[spare])
    # Ink inside a vessel or along a handle is one of their own outlines, a little misplaced.
    smooth = np.array([isinstance(form, Lathe if form.cut else Sweep) for form in model.forms])
    outside = (faces >= 0) & ~smooth[solid.owners[faces]]
    spare, depths = spare[outside], depths[outside]
    points = model.lens.unproject(np.column_stack([ink.points[spare], depths]))
    breaks = (np.diff(spare) > 1) | (np.diff(ink.lines.owner[spare]) != 0) | (np.abs(np.diff(depths)) > 4 * SPACING)
    return [run for run in np.split(points, np.flatnonzero(breaks) + 1) if len(run) >= _SHORTEST]


def _between_corners(run: np.ndarray, model: Model) -> list[np.ndarray]:
    drawn = model.lens.project(run)[:, :2].astype(np.float32)
    knots = np.unique(np.r_[0, np.abs(cv2.approxPolyDP(drawn, 0.012, False) - drawn).sum(2).argmin(1), len(run) - 1])
    chords = np.diff(drawn[knots] @ [1, 1j])
    ends = knots[np.r_[True, np.abs(np.angle(chords[1:] * chords[:-1].conj())) > _CORNER, True]]
    return [run[start : stop + 1] for start, stop in zip(ends, ends[1:])]


def _groove(run: np.ndarray) -> Sweep:
    for count in (2, 3, 4, 6, 9):
        basis = spline_basis(min(count, len(run)), len(run))
        controls = np.linalg.lstsq(basis, run, rcond=None)[0]
        if np.linalg.norm(basis @ controls - run, axis=1).max() < _WIDTH:
            break
    if len(controls) == 2:
        span = controls[1] - controls[0]
        span *= np.abs(span) > 0.07 * np.abs(span).max()
        controls = controls.mean(0) + np.outer([-0.5, 0.5], span) * (1 + SPACING / (np.linalg.norm(span) + 1e-9))
    return Sweep(controls, np.full(2, _WIDTH), sides=4, cut=True)


def _polar(lathe: Lathe, points: np.ndarray) -> np.ndarray:
    return (points[:, lathe.plane] - lathe.place) @ [1, 1j]


def _on_wall(lathe: Lathe, run: np.ndarray) -> bool:
    return bool(np.median(np.abs(np.abs(_polar(lathe, run)) - lathe.wall(run[:, lathe.axis]))) < 0.02)


def _grouped(values: list[float], gap: float) -> np.ndarray:
    """The mean of each run of values that are less than `gap` apart."""
    ordered = np.sort(values)
    return np.array([run.mean() for run in np.split(ordered, np.flatnonzero(np.diff(ordered) > gap) + 1) if len(run)])


def _hoops(lathe: Lathe, runs: list[np.ndarray]) -> list[Form]:
    """A raised band for two level lines close together, or a groove for one."""
    level = [_on_wall(lathe, r) and np.ptp(r[:, lathe.axis]) < min(0.07, 0.006 * len(r)) for r in runs]
    heights = [float(run[:, lathe.axis].mean()) for run, is_level in zip(runs, level) if is_level]
    drawn = np.array([len(run) * SPACING for run, is_level in zip(runs, level) if is_level])
    rings = _grouped(heights, 0.03)
    rings = np.array([h for h in rings if drawn[np.abs(heights - h) < 0.04].sum() > lathe.wall(np.array([h]))[0]])
    # A line along a gentle crease of the profile is that crease.
    creases = lathe.profile.edges[lathe.profile.following, 1][np.abs(lathe.profile.kinks(lathe.profile.edges)) > 0.2]
    waiting, forms = [h for h in rings if not (np.abs(creases - h) < 0.04).any()], []
    while waiting:
        low = waiting.pop(0)
        if waiting and waiting[0] - low < _WIDEST_HOOP:
            v = np.array([low, high := waiting.pop(0), high, low])
            u, cut = lathe.wall(v) + [_PROUD, _PROUD, -_PROUD, -_PROUD], False
        else:
            v = low + np.array([-2, 2, 0]) * _WIDTH
            u, cut = lathe.wall(v) + [_WIDTH, _WIDTH, -_WIDTH], True
        forms.append(replace(lathe, profile=polygon(np.column_stack([u, v])), cut=cut))
    return list(forms)


def _staves(lathe: Lathe, runs: list[np.ndarray]) -> list[Form]:
    """Grooves all round, if three or more lines run evenly spaced up the wall."""
    spokes = [_polar(lathe, run) for run in runs]
    upright = [
        _on_wall(lathe, run) and np.ptp(np.angle(spoke / spoke.mean())) * abs(spoke.mean()) < 0.3 * len(run) * SPACING
        for run, spoke in zip(runs, spokes)
    ]
    if sum(upright) < 3:
        return []
    middle = np.mean([spoke.mean() for spoke, wanted in zip(spokes, upright) if wanted])
    turns = _grouped([float(np.angle(s.mean() / middle)) for s, wanted in zip(spokes, upright) if wanted], 0.12)
    if len(turns) < 3 or np.diff(turns).max() > 1.7 * np.diff(turns).min():
        return []
    drawn = np.concatenate([run[:, lathe.axis] for run, wanted in zip(runs, upright) if wanted])
    ends = np.quantile(lathe.profile.edges[:, 1], [0, 1])
    heights = np.linspace(max(drawn.min() - 0.04, ends[0] + 1e-4), min(drawn.max() + 0.04, ends[1] - 1e-4), 24)
    points, centre = np.zeros((len(heights), 3)), np.zeros(3)
    around = lathe.wall(heights) * np.exp(1j * (np.angle(middle) + turns[len(turns) // 2]))
    centre[lathe.plane] = lathe.place
    points[:, lathe.axis], points[:, lathe.plane] = heights, np.column_stack([around.real, around.imag])
    points[[0, -1]] += 0.1 * (points[[0, -1]] - points[[1, -2]])
    groove, count = _groove(points + centre), int(np.clip(round(2 * np.pi / np.diff(turns).mean()), 4, 24))
    spins = Rotation.from_rotvec(np.outer(np.arange(count) * 2 * np.pi / count, np.eye(3)[lathe.axis])).as_matrix()
    return [copy_of(groove, spin, centre) for spin in spins]
