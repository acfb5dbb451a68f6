"""Using the mirror plane on the solid: to complete what is hidden, or to make the two halves equal."""

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..geometry.planes import sampled
from ..geometry.volume import BAND, Volume
from .layers import Layer
from .mirror import Mirror

_MISSING = 0.09  # A reflection this far from the solid is a part that it lacks, and not the same part misplaced.
_SPUR = 0.22  # One that reaches less far is as often a misread bump, and would give a spur.
_STRIDE = 0.4  # How far a limb may be from the reflection of its twin.
_CELL = 0.045
_SLACK = 0.03  # How far past the outline a twin may show, since the plane is never exact.


def completed(solid: Volume, visible: Layer, mirror: Mirror) -> Volume:
    """Add the reflections of parts whose twins the drawing hides. The drawn view hardly changes."""
    surface = solid.crossings()
    twins = mirror.reflect(surface[::3])
    tree = cKDTree(surface[::5], balanced_tree=False, compact_nodes=False)
    twins = twins[np.abs(solid.values[solid.cells(twins)]) >= BAND]  # The rest lie on the surface.
    twins = twins[np.isinf(tree.query(twins, distance_upper_bound=_MISSING)[0])]
    if not len(twins):
        return solid

    margin = round(_MISSING / _CELL) + 1
    corner = twins.min(0) - (margin + 1) * _CELL
    cells = tuple(np.round((twins - corner) / _CELL).astype(int).T)
    occupied = np.zeros(np.max(cells, 1) + margin + 2, bool)
    occupied[cells] = True
    labels = ndimage.label(occupied, np.ones((3, 3, 3)))[0]
    counts = np.bincount(labels[cells])
    hidden = np.bincount(labels[cells], _hidden_by(visible, twins) > -_SLACK / 2)
    # A limb reaches far out for its size. A broad, shallow patch is only the same side at another depth.
    reach = np.zeros(len(counts))
    np.maximum.at(reach, labels[cells], tree.query(twins, eps=0.3)[0])
    limbs = reach > np.maximum(1.6 * _MISSING, 0.85 * np.sqrt(counts * 2) * solid.voxel)
    # A reflection that would show in the drawing was not drawn, so it is not there.
    unseen = hidden > 0.85 * counts
    accepted = limbs & unseen & (reach > _SPUR)
    # Its limb is then the twin of one beside it, in another pose, as the legs of a walking animal are.
    posed = cKDTree(mirror.reflect(twins[(limbs & ~unseen)[labels[cells]]]))
    accepted[labels[cells][posed.query(twins, distance_upper_bound=_STRIDE)[0] < _STRIDE]] = False
    if not accepted.any():
        return solid
    near = ndimage.maximum_filter(accepted[labels], 2 * margin + 1).astype(np.float32)
    region = Volume(near - 0.5, corner, _CELL)

    added = twins[accepted[labels[cells]]]
    grown = solid.covering(added, -BAND)
    box = grown.box(added.min(0) - (margin + 1) * _CELL, added.max(0) + (margin + 1) * _CELL)
    points = grown.positions(box)
    twin = solid.at(mirror.reflect(points))
    more = twin > grown.values[box]
    limit = np.minimum(region.at(points[more]) * _CELL, _hidden_by(visible, points[more])) / solid.voxel
    grown.values[box][more] = np.maximum(grown.values[box][more], np.minimum(twin[more], limit))
    return grown.sealed(-BAND)


def mirrored(solid: Volume, mirror: Mirror) -> Volume:
    """The half that is turned toward the viewer, and its reflection in place of the other."""
    surface = solid.crossings()
    toward = np.sign(mirror.normal @ [0.2, 0.02, 1]) or 1
    half = surface[mirror.height(surface) * toward > -solid.voxel]
    if not len(half):
        return solid
    grown = solid.covering(mirror.reflect(half), -BAND)
    points = grown.positions(grown.box(-np.inf, np.inf))
    other = mirror.height(points) * toward < 0
    grown.values[other] = solid.at(mirror.reflect(points[other]))
    return grown.sealed(-BAND)


def _hidden_by(visible: Layer, points: np.ndarray) -> np.ndarray:
    """How far (N, 3) points are inside the outline, give or take _SLACK, and behind the visible surface."""
    outline, front = sampled(np.stack([visible.outline, visible.front]), points)
    return np.minimum(outline + _SLACK, front - points[:, 2])
