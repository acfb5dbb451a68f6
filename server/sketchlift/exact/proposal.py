"""Covering the evidence with forms, greedily: the largest piece that is left gets the forms that best describe it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from .candidates import extrusions_along, rods_through
from .evidence import Evidence, grown_cells
from .forms import Form, Lathe
from .profile import HALF
from .turning import lathes_about

_SMALLEST = 1e-4  # The volume of sure solid that is worth a form.
_OVERLAP = -0.02  # A form is slightly better for not overlapping others.
_MARGIN = 5
_FAVOUR = 0.2  # For a rod or a ring, since a thin piece's cells are too ragged for one to fill.
_VESSEL = 0.75  # A thin wall that is round over this share of it is a lathe.
_GOOD = 0.88  # A form that gathers this share of its piece needs no rival of another kind.
_RIVAL = 0.78  # One that gathers this share of what the best does is left for the ink to judge.


@dataclass(frozen=True)
class Candidate:
    """A form, and the share of its piece's evidence that it `gathers`."""

    form: Form
    gathers: float


@dataclass
class Cover:
    """Cells are `taken` by forms, and `spent` once there is no more to be made of them."""

    evidence: Evidence
    taken: np.ndarray
    spent: np.ndarray

    @classmethod
    def of(cls, evidence: Evidence) -> "Cover":
        return cls(evidence, np.zeros(evidence.values.shape, bool), evidence.values <= 0)

    def share(self, cells: np.ndarray) -> float:
        """Of all the evidence for solid, less that against it."""
        return float(self.evidence.values[cells].sum() / self.evidence.values.clip(0).sum())

    def proposals(self, only: type[Form] | None = None) -> list[Candidate] | None:
        """For the largest piece that is left, best first; or None if there is none."""
        evidence, left = self.evidence, ~self.spent
        labels, count = ndimage.label(left)
        masses = np.bincount(labels[left], evidence.values[left], count + 1) * evidence.cell**3
        if masses.max() < _SMALLEST:
            return None
        core = labels == masses.argmax()
        spans = (np.flatnonzero(core.any(tuple({0, 1, 2} - {axis}))) for axis in range(3))
        box = tuple(slice(max(span[0] - _MARGIN, 0), span[-1] + 1 + _MARGIN) for span in spans)
        piece, core, taken = evidence.within(box), core[box], self.taken[box]
        values = np.where(grown_cells(core), piece.values, np.minimum(piece.values, _OVERLAP))
        found = _ranked(replace(piece, values=np.where(taken, np.float32(_OVERLAP), values)), taken, only)
        if not found:
            self.spent[box] |= core
        return found

    def with_twins(self, form: Form, moved: Form | None = None) -> tuple[list[Form], np.ndarray]:
        """The form and its reflections, wherever the evidence is not against them; and the cells in them.

        One that has been `moved` takes its place, but not in the evidence.
        """
        evidence, found = self.evidence, [(moved or form, self.evidence.inside(form))]
        for axis in evidence.mirrors:
            across = np.round((-evidence.ticks(axis) - evidence.origin[axis]) / evidence.cell).astype(int)
            for each, cells in list(found):
                twin, own = cells.take(across, axis, mode="clip"), cells & ~self.taken
                new = twin & ~cells & ~self.taken
                if new.sum() > 0.75 * own.sum() and evidence.values[new].mean() > -0.4:
                    found.append((each.mirrored(axis), twin))
        return [each for each, _ in found], np.logical_or.reduce([cells for _, cells in found])

    def spend(self, cells: np.ndarray, taken: bool) -> None:
        """What lies just outside a form is only the soft surface's error, so it is spent too."""
        self.spent |= grown_cells(cells)
        if taken:
            self.taken |= cells


def _ranked(piece: Evidence, taken: np.ndarray, only: type[Form] | None) -> list[Candidate]:
    mass, found = piece.values.clip(0).sum(), []

    def enter(forms: list[Form], favour: float = 0) -> float:
        for form in forms:
            if isinstance(form, only or Form) and form.is_sound():
                ring = _FAVOUR * (isinstance(form, Lathe) and HALF in form.profile.types)
                found.append(Candidate(form, piece.values[piece.inside(form)].sum() / mass + max(favour, ring)))
        return max((each.gathers for each in found), default=0)

    lathes, roundness = lathes_about(1, piece, forced=only is Lathe)
    if roundness and roundness > _VESSEL and only in (None, Lathe):
        found = [Candidate(form, 1) for form in lathes if form.is_sound()]
    if enter([] if found else lathes) < _GOOD and only is not Lathe:
        best = enter([form for axis in range(3) for form in extrusions_along(axis, piece, taken)])
        if taken.any() and mass * piece.cell**3 < 0.05:
            enter(rods_through(piece, taken), _FAVOUR)
        elif best < _GOOD or not taken.any():
            enter(lathes_about(1, piece, sides=4)[0])
            if not (lathes or taken.any()):  # The normals of thin discs do not show their axis.
                enter(lathes_about(1, piece, forced=True)[0])
            if best < _GOOD:
                enter([form for axis in (0, 2) for form in lathes_about(axis, piece)[0]])
    least = max(0.1, _RIVAL * min(enter([]), 1))
    return sorted((each for each in found if each.gathers > least), key=lambda each: -each.gathers)
