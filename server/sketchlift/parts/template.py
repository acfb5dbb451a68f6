"""Units, the knots between them, and the tree that they form: the transformation template."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..geometry.topology import pieces_of
from ..sketch.lines import Lines
from .geometric import geometric_groups
from .names import MARKS, PARTS_OF

TOUCHING = 0.06  # Ink this close counts as connected.
MOST_UNITS = 24
_SPACING = 0.025
_TRUNKS = ("body", "torso", "seat")


@dataclass(frozen=True)
class Template:
    """A unit is connected ink of one part, and a knot is where two units meet. All is in the canvas frame.

    `unit` (N,) is the unit of each of the `points` (N, 2). Unit 0 is the root, and each other unit comes after its
    parent. `names`, `parent` and `anchors` have a row for each unit: a name is None where the `category` is, and
    `anchors` (U, 2) are the closest two points of a unit and its parent. `knots` (K, 2) are pairs of points too.
    """

    category: str | None
    points: np.ndarray
    unit: np.ndarray
    names: tuple[str | None, ...]
    parent: np.ndarray
    anchors: np.ndarray
    knots: np.ndarray

    def joint(self, unit: int) -> np.ndarray:
        """(J, 2) points at which a unit is held: its knots with all but the units that hang from it."""
        sides = self.unit[self.knots]
        ours = (sides == unit).any(1) & (self.parent[sides] != unit).all(1)
        return self.points[self.knots[ours] if ours.any() else self.anchors[[unit]]].mean(1)


def template_of(samples: Lines, category: str | None, labels: np.ndarray | None) -> tuple[Template, np.ndarray]:
    """The template, and the (N,) unit of each sample. `labels` index the category's parts."""
    groups = geometric_groups(samples) if labels is None else labels
    dense = samples.resampled(max(_SPACING, samples.travelled()[1].sum() / 2000))
    spaces = [np.column_stack([lines.points, 9.0 * lines.owner]) for lines in (samples, dense)]
    points, groups = dense.points, groups[cKDTree(spaces[0]).query(spaces[1])[1]]
    near = cKDTree(points).query_pairs(TOUCHING, output_type="ndarray")
    names = np.array(PARTS_OF[category])[groups] if category else np.full(len(points), "")
    # A trunk is one unit, though limbs may keep the ink of its two sides apart. So are a head and a geometric group.
    whole = np.flatnonzero(np.isin(names, ("", "head", *_TRUNKS)))
    ties = np.column_stack([whole, (groups[whole, None] == groups).argmax(1)])
    unit = pieces_of(np.concatenate([near[groups[near[:, 0]] == groups[near[:, 1]]], ties]), len(points))

    # A sliver of one part along the ink of another is a slip of the labels. A mark may be as small as it likes.
    sizes = np.bincount(unit)
    touches = np.isin(np.arange(len(sizes)), unit[near[unit[near[:, 0]] != unit[near[:, 1]]]])
    keep = (sizes >= 5) | ~touches | np.isin(np.arange(len(sizes)), unit[np.isin(names, MARKS)])
    keep[sizes.argmax()] = True
    keep &= np.argsort(np.argsort(-sizes * keep, kind="stable")) < MOST_UNITS
    kept = np.flatnonzero(keep[unit])
    source = np.arange(len(points))
    source[~keep[unit]] = kept[cKDTree(points[kept]).query(points[~keep[unit]])[1]]
    unit, names = np.unique(unit[source], return_inverse=True)[1], names[source]

    rank, parent, anchors = _tree(points, unit, names)
    unit = rank[unit]
    unit_names = tuple(str(names[np.argmax(unit == u)]) or None for u in range(len(rank)))
    template = Template(category, points, unit, unit_names, parent, anchors, _knots(points, unit, near))
    return template, unit[cKDTree(spaces[1]).query(spaces[0])[1]]


def _tree(points: np.ndarray, unit: np.ndarray, names: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Grow from the trunk, always by the nearest unit. Returns each unit's new number, then parents and anchors."""
    members = [np.flatnonzero(unit == u) for u in range(unit.max() + 1)]
    bulk = [np.prod(np.ptp(points[m], axis=0) + 0.05) * (20 if names[m[0]] in _TRUNKS else 1) for m in members]
    order, parent, anchors = [int(np.argmax(bulk))], [-1], [(0, 0)]
    cost, source = np.full(len(points), np.inf), np.zeros(len(points), int)
    while len(order) < len(members):
        own = members[order[-1]]
        distance, nearest = cKDTree(points[own]).query(points)
        if len(order) > 1:
            # The trunk comes first. A limb carries only more of itself, and marks; a mark carries nothing.
            name = names[own[0]]
            carries = np.isin(names, (name, *MARKS, "ear" if name == "head" else name)) & (name not in MARKS)
            distance = distance + TOUCHING * (1 + 0.1 * len(order)) + 9 * ~carries
        source, cost = np.where(distance < cost, own[nearest], source), np.minimum(distance, cost)
        point = int(np.where(np.isin(unit, order), np.inf, cost).argmin())
        parent.append(order.index(unit[source[point]]))
        order.append(unit[point])
        anchors.append((point, source[point]))
    return np.argsort(order), np.array(parent), np.array(anchors)


def _knots(points: np.ndarray, unit: np.ndarray, near: np.ndarray) -> np.ndarray:
    """The closest pair of points at each place where two units touch."""
    across = near[unit[near[:, 0]] != unit[near[:, 1]]]
    across = across[np.argsort(np.hypot(*(points[across[:, 0]] - points[across[:, 1]]).T), kind="stable")]
    places = np.column_stack([points[across].mean(1), 9 * np.sort(unit[across], axis=1)])
    free, chosen = np.ones(len(across), bool), []
    while free.any():
        chosen.append(free.argmax())
        free &= np.linalg.norm(places - places[chosen[-1]], axis=1) > 3 * TOUCHING
    return across[np.array(chosen, int)]
