"""Moving the forms and the camera until the solid's lines lie on the ink: ICP, by Gauss-Newton steps."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_matrix

from ..geometry.vectors import dots
from .forms import ANGLE, Form
from .ink import Ink, Marks
from .lens import STRONGEST, Lens
from .model import DRAFT, Model, Solid
from .ties import Ties, likely_ties, own_ties, pairs_apart, starts_of

_NOISE = 0.025  # Of one point of ink. A hand errs by less, but neighbouring points err together.
_STRAIN = 0.03  # In radians: the kink that is allowed where an arc runs into its neighbour.
# How far the soft solid is expected to be off: over a whole region, for one form, for one number, and in an arc's bend.
_WARP, _SHIFT, _JITTER, _BEND = 0.04, 0.025, 0.02, 0.15
_REGION = 0.3
_LENS_DOUBTS = np.array([0.08, 0.08, 0.02, 0.14, 0.05, 0.05])  # In the order of `Lens.nudged`.
_THINNEST, _FIRM = 0.035, 1e7
_STEP = 1e-5


def fitted(model: Model, ink: Ink, loose: tuple[float, ...], tied: tuple[float, ...] = (), settled: int = 0) -> Model:
    """A round for each reach in `loose`; then what is nearly equal is tied, and a round for each reach in `tied`.

    A line and ink that are further apart than the reach hardly pull on each other. The first `settled` forms stay
    as they are, and if there are any, so does the lens.
    """
    lens, ties = model.lens, own_ties(model.forms, settled, model.lens.facing)
    steady = bool(settled) or lens.held or lens.facing is not None
    prior = np.r_[np.concatenate([form.values for form in model.forms]), np.zeros(6)]
    firmness, state = _firmness(model, steady), prior.copy()
    for number, reach in enumerate(loose + tied):
        state, covariance = _round(model, ink, reach, ties, state, prior, firmness, steady)
        if tied and number == len(loose) - 1:
            ties, state = likely_ties(model.forms, ties, state, covariance)
        state[:-6] = ties.enforced(state[:-6])
        state[-3] = np.clip(state[-3], -lens.strength, STRONGEST - lens.strength)
        shares = np.split(state[:-6].copy(), starts_of(model.forms)[1:-1])
        forms = tuple(form.shaped(values) for form, values in zip(model.forms, shares))
        model = Model(forms, lens if steady else lens.nudged(state[-6:]))
    return model


def _firmness(model: Model, steady: bool) -> np.ndarray:
    """The inverse covariance of the prior. Numbers that are close err together, which keeps a wall's thickness."""
    values, measures = (
        np.concatenate([getattr(form, name) for form in model.forms]) for name in ("values", "measures")
    )
    owners = np.repeat(np.arange(len(model.forms)), np.diff(starts_of(model.forms)))
    shared = _WARP**2 * np.exp(-(((values[:, None] - values) / _REGION) ** 2)) + _SHIFT**2 * (owners[:, None] == owners)
    shared *= (measures[:, None] == measures) & (measures != ANGLE)
    doubts = _LENS_DOUBTS * (1e-4 if steady else 0.25 if model.lens.ruled else 1)
    own = np.r_[np.where(measures == ANGLE, _BEND, _JITTER), doubts]
    return np.linalg.inv(np.pad(shared, (0, 6)) + np.diag(own**2))


def _round(
    model: Model,
    ink: Ink,
    reach: float,
    ties: Ties,
    state: np.ndarray,
    prior: np.ndarray,
    firmness: np.ndarray,
    steady: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """The solid is built once, and its lines are paired with the ink a few times. Gives the state's covariance too."""
    solid = model.draft
    edges, starts = solid.edges, starts_of(model.forms)
    if not len(edges.points):
        return state, np.zeros_like(firmness)
    own = ties.matrix
    free = np.block([[own, np.zeros((len(own), 6))], [np.zeros((6, own.shape[1])), np.eye(6)]])
    slopes = _slopes(model, solid, steady) @ free
    stiffness, pull = firmness.copy(), firmness @ (prior - state)
    for form, start, stop in zip(model.forms, starts, starts[1:]):
        strains = form.strains(_probes(form)) / _STRAIN
        rates = (strains[1:] - strains[0]) / _STEP
        stiffness[start:stop, start:stop] += rates @ rates.T
        pull[start:stop] -= rates @ strains[0]
    stiffness, pull, step = free.T @ stiffness @ free, free.T @ pull, np.zeros(free.shape[1])
    one, other = pairs_apart(model.forms)
    widths = np.abs(state[one] - state[other])
    widening, least = (free[one] - free[other]) * np.sign(state[one] - state[other])[:, None], widths.clip(0, _THINNEST)

    for narrowing in (1, 0.8):
        moved = Marks(edges.points + edges.normals * (slopes @ step)[:, None], edges.normals, edges.outer)
        (out, to_ink), (back, to_edge) = ink.sided.query(moved.sided.data), moved.sided.query(ink.sided.data)
        edge, mark = np.r_[np.arange(len(out)), to_edge], np.r_[to_ink, np.arange(len(back))]
        weights = 0.5 / _NOISE**2 / (1 + (np.r_[out, back] / (reach * narrowing)) ** 2) ** 2
        gaps = dots(ink.points[mark] - edges.points[edge], edges.normals[edge])
        hessian = stiffness + (slopes.T * np.bincount(edge, weights)) @ slopes
        force = pull + slopes.T @ np.bincount(edge, weights * gaps)
        step = np.linalg.solve(hessian, force)
        # A wall that is drawn as one line would have both its sides pulled onto it.
        if (thin := widths + widening @ step < least).any():
            held = _FIRM * widening[thin].T
            hessian += held @ widening[thin]
            step = np.linalg.solve(hessian, force + held @ (least - widths)[thin])
    return state + free @ step, free @ np.linalg.solve(hessian, free.T)


def _probes(form: Form) -> np.ndarray:
    """(1 + P, P) its numbers as they are, and with each changed a little."""
    return form.values + _STEP * np.eye(len(form.values) + 1, len(form.values), -1)


def _slopes(model: Model, solid: Solid, steady: bool) -> np.ndarray:
    """(N, P + 6) how fast each point of the solid's lines moves across its line, by each number and by the lens.

    A line is where two faces meet, so it moves as their two planes do, even if they are of different forms.
    """
    edges, starts = solid.edges, starts_of(model.forms)

    def across(lens: Lens, points: np.ndarray) -> np.ndarray:
        return dots(lens.project(points)[:, :2] - edges.points, edges.normals) / _STEP

    slopes = np.zeros((len(edges.points), starts[-1] + 6))
    if not steady:
        slopes[:, -6:] = np.column_stack([across(model.lens.nudged(way), edges.at) for way in _STEP * np.eye(6)])
    gradient = np.column_stack([across(model.lens, edges.at + way) for way in _STEP * np.eye(3)])
    normals = solid.normals[edges.sides]
    along, cosines = np.einsum("nsi,ni->ns", normals, gradient), dots(normals[:, 0], normals[:, 1])[:, None]
    shares = ((along - cosines * along[:, ::-1]) / (1 - cosines**2 + 1e-6)).clip(-3, 3)

    # Each face's plane moves as a mix of three of its form's vertices does.
    probes = [form.vertices(_probes(form), DRAFT) for form in model.forms]
    firsts = np.cumsum([0] + [each.shape[1] for each in probes])
    corners = solid.sources[edges.sides] + firsts[solid.owners[edges.sides], None]
    spokes = np.concatenate([each[0] for each in probes])[corners] - edges.at[:, None, None]
    areas = np.einsum("nsci,nsi->nsc", np.cross(spokes[:, :, [1, 2, 0]], spokes[:, :, [2, 0, 1]]), normals)
    weights = (areas / (areas.sum(2, keepdims=True) + 1e-20)).clip(-4, 4) * shares[..., None] / _STEP
    entries, columns = weights[..., None] * normals[:, :, None], 3 * corners[..., None] + np.arange(3)
    mixes = csr_matrix(
        (entries.ravel(), columns.ravel(), 18 * np.arange(len(slopes) + 1)), (len(slopes), 3 * firsts[-1])
    )
    moves = np.zeros((3 * firsts[-1], starts[-1]))
    for each, rows, numbers in zip(probes, pairwise(3 * firsts), pairwise(starts)):
        moves[slice(*rows), slice(*numbers)] = (each[1:] - each[0]).reshape(len(each) - 1, -1).T
    slopes[:, :-6] = mixes @ moves
    return slopes
