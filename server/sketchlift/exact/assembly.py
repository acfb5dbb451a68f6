"""Building a model form by form. The soft solid proposes each, and the drawing decides whether it stays."""

from dataclasses import replace
from typing import TypeGuard

import numpy as np

from .candidates import EDGE_PRICE
from .circles import wheels_on
from .evidence import Evidence, grown_cells
from .fitting import fitted
from .forms import Extrusion, Form, Lathe, Profiled
from .ink import Ink
from .judging import cost, depth_errors, misfit, spare_ink, stray_share
from .lens import Lens
from .model import Model
from .pockets import pocketed
from .profile import FINEST, circle, rectangle
from .proposal import Candidate, Cover
from .regions import profile_of
from .rooms import drawn_end, rooms_of
from .sweep import Sweep
from .tidying import tidied
from .tracing import SMALL
from .turning import as_outlined
from .verdict import is_hopeless

_MOST_PIECES = 9  # A thing that needs more is not simple enough to be trusted. In doubt, half as many are tried.
_MOST_REFUSALS = 2
_MOST_TRIED = 3
_STEP = 0.06  # A form must change the visible depth by this much to be more than the soft surface's error.
_BULKY = 0.05  # A form with this share of the solid stays even if the drawing hides it.
_SOLID_WORTH = 8  # The length of ink that is worth as much as all the evidence.
_SLIGHT, _LUMP = 0.28, 0.75  # Shares of the solid that a main form gathers: the least, and the most for a mere lump.
_ASTRAY = 0.4  # Once this share of a model's lines is not drawn, more forms will not help.
_ALL_DRAWN = 0.01
_NOTCH = 0.35  # The length of ink that a short edge must explain.
_ROUGH = 0.06  # How near to the ink a form's lines are before it is fitted.


def assembled(evidence: Evidence, ink: Ink, only: type[Form] | None, cautious: bool, least: float = 0) -> Model | None:
    """The main form is of the type `only`, if that is given, and gathers the `least` share of the evidence.

    If it is `cautious`, it gives up as soon as the main form is a poor one.
    """
    cover = Cover.of(evidence)
    if not (candidates := cover.proposals(only)) or candidates[0].gathers < max(least, _SLIGHT * cautious):
        return None
    model = _main(candidates, cover, ink)
    is_lump = evidence.lens.ruled and isinstance(model.forms[0], Lathe) and candidates[0].gathers < _LUMP
    if cautious and is_lump and stray_share(model.draft, ink) > _ASTRAY / 2:
        # It stands on something that is drawn with straight lines, as a plant on a table does.
        if not (candidates := (cover := Cover.of(evidence)).proposals(Extrusion)):
            return None
        model = _main(candidates, cover, ink)
    if wheels := wheels_on(model, evidence, ink):
        model = model.plus(wheels)
        cover.spend(grown_cells(np.logical_or.reduce([evidence.inside(wheel) for wheel in wheels]), 3), taken=False)
    if cautious and is_hopeless(model, evidence, ink):
        return None
    refusals, slight = 0, []
    for _ in range(_MOST_PIECES if not cautious else _MOST_PIECES // 2 + 1):
        # Once every line of the drawing is accounted for, more forms could only be the soft solid's errors.
        if cautious and spare_ink(model, ink).mean() < _ALL_DRAWN:
            break
        if refusals == _MOST_REFUSALS or (candidates := cover.proposals()) is None:
            break
        before = cover.share(cover.taken)
        larger = _with_one_of(candidates, model, cover, ink) if candidates else None
        if larger and cover.share(cover.taken) - before < _BULKY:
            slight.append(range(len(model.forms), len(larger.forms)))
        model, refusals = larger or model, refusals + (larger is None)
        if cautious and larger and stray_share(model.draft, ink) > _ASTRAY:
            break
    if len(model.forms) > 1 or not model.lens.ruled:
        model = _pruned(fitted(_rounded(model, ink), ink, (_ROUGH, 0.04)), slight, ink)
    return finished(model, ink)


def finished(model: Model, ink: Ink) -> Model:
    """Tidied, tied and fitted closely. A form that then cuts itself is kept as it was."""
    close = _tidied(fitted(_tidied(model, 0.02), ink, (0.03,), (0.025,)), 0.004)
    return Model(tuple(new if new.is_sound() else old for new, old in zip(close.forms, model.forms)), close.lens)


def _main(candidates: list[Candidate], cover: Cover, ink: Ink) -> Model:
    """The soft solid cannot tell a lump from a ledge, so the likeliest few are fitted to the ink."""
    evidence, lens, candidates = cover.evidence, cover.evidence.lens, candidates[:5]
    shaped = {
        each.form.axis: each.form
        for each in candidates[::-1]
        if isinstance(each.form, Extrusion) and not each.form.profile.is_rectangle
    }
    for form in shaped.values():
        candidates += [
            Candidate(each, cover.share(evidence.inside(each))) for each in _as_drawn(form, lens, ink, (8, 1, 0.2))
        ]
        if ink.hidden is not None:  # Another layer may hide much of a plain slab.
            slab = replace(form, profile=rectangle(*np.quantile(form.profile.points(16), [0, 1], axis=0)))
            candidates.append(Candidate(slab, candidates[0].gathers))
    best, is_in_profile = candidates[0], evidence.is_meant_round and lens.facing in (0, 2)
    if is_in_profile and isinstance(best.form, Lathe) and best.form.axis == 1:
        candidates += [replace(best, form=each) for each in as_outlined(best.form, evidence) if each.is_sound()]
    trials = []
    for each in candidates:
        twins, cells = cover.with_twins(each.form)
        forms = twins if len(twins) > 1 else pocketed(each.form, evidence, ink)
        if len(forms) > len(twins):
            cells = evidence.inside(forms[0]) & ~evidence.inside(forms[1])
        trials.append(
            (
                Model(tuple(forms), lens),
                cells,
                _SOLID_WORTH * max(each.gathers, cover.share(cells)) - _NOTCH * _notches(each.form),
            )
        )
    trials.sort(key=lambda trial: cost(trial[0], ink, _ROUGH) - trial[2])
    distinct = {(type(trial[0].forms[0]), trial[0].forms[0].freedom): trial for trial in trials[1::-1]}
    trials = [(fitted(model, ink, (0.07, 0.04)), cells, worth) for model, cells, worth in distinct.values()]
    model, cells, _ = min(trials, key=lambda trial: cost(trial[0], ink, 0.03) - trial[2] / 2)
    cover.spend(cells, taken=True)
    if isinstance(main := model.forms[0], Profiled) and (isinstance(main, Lathe) or model.forms[-1].cut):
        # What the soft solid has inside a vessel or a pocket is only its own floor.
        along = main.plane[0]
        cover.spend((cells.cumsum(along) > 0) & np.flip(np.flip(cells, along).cumsum(along) > 0, along), taken=False)
    return model


def _as_drawn(
    form: Extrusion, lens: Lens, ink: Ink, prices: tuple[float, ...], partial: bool = False
) -> list[Extrusion]:
    """With the outline that the ink gives to its end, at each level of detail."""
    end = drawn_end(form, lens, rooms_of(ink), partial)
    profiles = {len(each.types): each for each in (profile_of(end, EDGE_PRICE * k) for k in (prices if end else ()))}
    return [replace(form, profile=each) for each in profiles.values() if each.is_simple(FINEST)]


def _notches(form: Form) -> int:
    """The short edges of an extrusion that has many. They are likelier a door's sill than a slot from end to end."""
    if not isinstance(form, Extrusion) or len(form.profile.types) < 7:
        return 0
    corners = form.profile.edges[:, :2]
    return min(2, int((np.hypot(*(corners[form.profile.following] - corners).T) < 0.08).sum()))


def _with_one_of(candidates: list[Candidate], model: Model, cover: Cover, ink: Ink) -> Model | None:
    """None if the piece is only a lump of the soft solid: the drawing is then no better matched for having it."""
    evidence, best = cover.evidence, candidates[0].form
    cells = evidence.inside(best)
    new = np.argwhere(cells & ~cover.taken)
    points = evidence.lens.project(evidence.origin + evidence.cell * new[:: len(new) // 150 + 1])[:, :2]
    before = np.abs(depth_errors(model.draft, evidence, points))
    bulky = cover.share(cells & ~cover.spent) > _BULKY and not isinstance(model.forms[0], Lathe)
    if len(new) and (bulky or np.mean(before > _STEP) > 0.1):
        simplest = sorted(candidates, key=lambda each: 0.01 * each.form.freedom - each.gathers)[:_MOST_TRIED]
        # A doodled seat is no rectangle, and lies at whatever depth the soft solid has.
        if bulky and (sheet := next((each.form for each in candidates if _is_sheet(each.form)), None)):
            drawn = _as_drawn(sheet, evidence.lens, ink, (6,), partial=True)
            simplest += [Candidate(each, candidates[0].gathers) for each in drawn]
        twins = [cover.with_twins(each.form, _carried(each.form, evidence.lens, model.lens)) for each in simplest]
        trials = [model.plus(replace(form, part=len(model.forms) + 1) for form in forms) for forms, _ in twins]
        costs = np.array([cost(trial, ink, _ROUGH) for trial in trials])
        chosen = np.argmin(costs - np.array([each.gathers for each in simplest]) * (2 if bulky else 0.5))
        # The share of its points at which the model comes nearer to the soft surface pays for lines that miss the ink.
        after = np.abs(depth_errors(trials[chosen].draft, evidence, points))
        gain = np.mean(after < before - _STEP) - np.mean(after > before + _STEP)
        allowed = 0.4 + 6 * gain if bulky else 1.5 * gain - 0.1
        if gain > (-0.1 if bulky else 0.08) and costs.min() - cost(model, ink, _ROUGH) < allowed:
            cover.spend(twins[chosen][1], taken=True)
            cover.spend(cells, taken=False)
            return trials[chosen]
    cover.spend(cover.with_twins(best)[1], taken=False)
    return None


def _is_sheet(form: Form) -> TypeGuard[Extrusion]:
    return isinstance(form, Extrusion) and np.ptp(form.place) < 0.3 * np.ptp(form.profile.edges[:, :2], axis=0).min()


def _pruned(model: Model, groups: list[range], ink: Ink) -> Model:
    """Without each group of forms that, now that all are in place, the drawing has no need of."""
    for group in reversed(groups):
        fewer = Model(model.forms[: group.start] + model.forms[group.stop :], model.lens)
        if sum(misfit(fewer.draft, ink, _ROUGH)) < sum(misfit(model.draft, ink, _ROUGH)) + 0.05:
            model = fewer
    return model


def _carried(form: Form, old: Lens, new: Lens) -> Form:
    """Moved so as to stay where it is in the drawing, now that fitting has changed the lens."""
    if isinstance(form, Sweep):
        return replace(form, controls=new.unproject(old.project(form.controls)))
    middle = form.vertices(form.values, 8).mean(0, keepdims=True)
    return form.moved((new.unproject(old.project(middle)) - middle)[0])


def _tidied(model: Model, shortest: float) -> Model:
    def tidy(form: Form) -> Form:
        if isinstance(form, Profiled):
            return replace(form, profile=tidied(form.profile, shortest))
        if isinstance(form, Sweep):  # One that nearly lies in a plane across an axis is meant to.
            flat = np.ptp(form.controls, axis=0) < np.minimum(8 * shortest, 0.2 * np.ptp(form.controls, axis=0).max())
            return replace(form, controls=np.where(flat, np.median(form.controls, 0), form.controls))
        return form

    return Model(tuple(map(tidy, model.forms)), model.lens)


def _rounded(model: Model, ink: Ink) -> Model:
    """A thin square rod is drawn with three lines along it. Rods that have fewer are round."""
    solid, forms = model.draft, list(model.forms)
    edges = solid.edges
    distances, nearest = edges.nearest(ink)
    rods = {number: rod for number, form in enumerate(forms) if (rod := _as_round(form))}
    for number, rod in rods.items():
        alike = [other for other in rods if rods[other].axis == rod.axis]
        lengthwise = np.isin(solid.owners[edges.sides], alike) & (np.abs(solid.normals[edges.sides, rod.axis]) < 0.1)
        lengthwise = lengthwise.all(1)
        if (lengthwise[nearest] & (distances < _ROUGH)).sum() < 0.82 * lengthwise.sum():
            forms[number] = rod
    return model if all(a is b for a, b in zip(forms, model.forms)) else Model(tuple(forms), model.lens)


def _as_round(form: Form) -> Extrusion | None:
    if not isinstance(form, Extrusion) or not form.profile.is_rectangle:
        return None
    corners = form.profile.edges[:, :2]
    sides = np.ptp(corners, axis=0)
    if sides.max() > min(SMALL, 2 * sides.min(), np.ptp(form.place)):
        return None
    return replace(form, profile=circle(corners.mean(0), 0.58 * sides.mean()))
