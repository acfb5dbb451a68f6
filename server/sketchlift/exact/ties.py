"""Making what is nearly equal, level, centred or mirrored exactly so."""

from dataclasses import dataclass

import numpy as np

from .forms import Form

_NEAR = 0.009  # Numbers this close are meant to be the same, however well the ink fixes them.
_FARTHEST = 0.12  # Numbers further apart are not, however little it does.
_SURPRISE = 2.2**2  # The most squared standard deviations that a tie may cost.


@dataclass(frozen=True)
class Ties:
    """Each of the forms' (P,) numbers is `signs` times the free number `groups`. A sign of 0 fixes it."""

    groups: np.ndarray
    signs: np.ndarray

    @property
    def matrix(self) -> np.ndarray:
        """(P, free numbers)."""
        return (self.groups[:, None] == np.unique(self.groups[self.signs != 0])) * self.signs[:, None]

    def joined(self, i: int, j: int, sign: int) -> "Ties":
        """With the number i held to `sign` times the number j. One that is held to its own negative is zero."""
        members, factor = self.groups == self.groups[i], sign * self.signs[i] * self.signs[j]
        if factor == 0 or (self.groups[i] == self.groups[j] and factor < 0):
            return Ties(self.groups, self.signs * ~(members | (self.groups == self.groups[j])))
        return Ties(np.where(members, self.groups[j], self.groups), np.where(members, factor, 1) * self.signs)

    def enforced(self, values: np.ndarray) -> np.ndarray:
        """To the last bit, so that faces which should lie in one plane do."""
        means = np.bincount(self.groups, values * self.signs) / np.bincount(self.groups).clip(1)
        return np.where(self.signs == 0, values * (np.abs(values) > 1e-7), means[self.groups] * self.signs)


def starts_of(forms: tuple[Form, ...]) -> np.ndarray:
    """Where each form's numbers start among those of all, and where the last one's end."""
    return np.cumsum([0, *(len(form.values) for form in forms)])


def pairs_apart(forms: tuple[Form, ...]) -> np.ndarray:
    """(2, N) the numbers that must not meet, among those of all."""
    pairs = [np.reshape(form.apart(), (-1, 2)) + start for form, start in zip(forms, starts_of(forms))]
    for host, cut, start, middle in zip(forms, forms[1:], starts_of(forms), starts_of(forms)[1:]):
        if cut.cut and not host.cut:  # The walls and the floor round a pocket.
            gaps = np.abs(host.values[:, None] - cut.values)
            near = (host.measures[:, None] == cut.measures) & (gaps > _NEAR) & (gaps < 2 * _FARTHEST)
            pairs.append(np.argwhere(near) + [start, middle])
    return np.concatenate(pairs).astype(int).T


def own_ties(forms: tuple[Form, ...], settled: int, unseen: int | None) -> Ties:
    """Those that hold by construction. The first `settled` forms are fixed, and so is all along the axis `unseen`."""
    starts = starts_of(forms)
    fixed = np.concatenate([form.fixed() | (form.measures == unseen) for form in forms])
    fixed[: starts[settled]] = True
    ties = Ties(np.arange(starts[-1]), 1 - fixed)
    for form, start in zip(forms[settled:], starts[settled:]):
        for i, j in form.equal():
            ties = ties.joined(start + i, start + j, 1)
    return ties


def likely_ties(
    forms: tuple[Form, ...], ties: Ties, state: np.ndarray, covariance: np.ndarray
) -> tuple[Ties, np.ndarray]:
    """Ties are added, least surprising first, and the Gaussian estimate is conditioned on each in turn.

    So a hidden leg, of which the ink says nothing, follows the legs that are drawn. `state` starts with the forms'
    numbers; it is returned as the ties leave it.
    """
    measures = np.concatenate([form.measures for form in forms])
    leaders = np.unique(ties.groups, return_index=True)[1]
    leaders = leaders[ties.signs[leaders] != 0]
    i, j = (leaders[k] for k in np.triu_indices(len(leaders)))
    i, j, sign = np.tile(i, 2), np.tile(j, 2), np.repeat([1, -1], len(i))
    mirrorable = (measures[i] == 0) | (measures[i] == 2)
    possible = (measures[i] == measures[j]) & np.where(sign > 0, i != j, mirrorable)
    possible &= np.abs(state[i] - sign * state[j]) < _FARTHEST
    i, j, sign = i[possible], j[possible], sign[possible]
    one, other = pairs_apart(forms)
    widths = state[one] - state[other]

    while len(i):
        gaps = state[i] - sign * state[j]
        variances = covariance[i, i] + covariance[j, j] - 2 * sign * covariance[i, j]
        # Of two ties that the ink allows, the nearer is the likelier.
        surprise = gaps**2 / (variances + _NEAR**2)
        open_ = variances > 1e-12
        best = np.where(open_ & (surprise < _SURPRISE), np.abs(gaps), np.inf).argmin()
        if not open_[best] or surprise[best] >= _SURPRISE:
            break
        gain = covariance[i[best]] - sign[best] * covariance[j[best]]
        tied = state - gain * (gaps[best] / variances[best])
        if ((tied[one] - tied[other]) * widths >= 0.4 * widths**2).all():
            state, covariance = tied, covariance - np.outer(gain, gain / variances[best])
            ties = ties.joined(i[best], j[best], sign[best])
        open_[best] = False
        i, j, sign = i[open_], j[open_], sign[open_]
    return ties, state
