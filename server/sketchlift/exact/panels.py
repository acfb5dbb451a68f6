"""Closed marks on flat faces, as recesses: doors, windows and panels. A mark within one stands out again."""

from dataclasses import replace

import numpy as np
from manifold3d import CrossSection, JoinType
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from skimage.measure import points_in_poly

from .candidates import EDGE_PRICE
from .copies import copy_of
from .evidence import Evidence
from .fitting import fitted
from .forms import Extrusion, Form, plane_of
from .ink import Ink, around
from .judging import PLAINLY, spare_ink
from .model import Model
from .pockets import OVERSHOOT, drawn_depth
from .profile import FINEST
from .regions import area_of, profile_of

_SHALLOW = 0.05  # The depth of a recess whose floor is not drawn.
_LINKS = (0.35, 0.08, 0.035)  # Ink this near together is one mark. What then has no shape is tried again in pieces.
_INKED = 0.86  # The share of a mark's rim that must be drawn.
_NARROWEST = 0.035
_MOST_MARKS = 16
_HOLE = 0.2  # Where the soft surface is this far behind a mark that has no floor drawn, the mark is a hole.
_MEETING = 0.04  # A line that ends this near to an edge runs into it.
_PAST = 0.03  # How far a mark that runs to the edge of its face goes on past it.


def with_panels(model: Model, evidence: Evidence, ink: Ink) -> Model:
    plain = model
    marks: list[Extrusion] = []
    for nested in (False, True):
        found = _marks(model, evidence, ink, marks if nested else None)[:_MOST_MARKS]
        if not found:
            break
        # A floor that is not drawn would be pulled to the ink of the rim, so each is fitted as it is drawn.
        flat = fitted(model.plus(drawn for drawn, _ in found), ink, (0.025,), (0.02,), settled=len(model.forms))
        shaped = zip(flat.forms[len(model.forms) :], found)
        made = [replace(drawn.shaped(form.values), place=place) for form, (drawn, place) in shaped]
        edges = flat.draft.edges
        inked, owners = ink.nearest(edges)[0] < 0.035, flat.draft.owners[edges.sides].max(1)
        for number, form in enumerate(made, len(model.forms)):
            if form.is_sound() and (owners == number).sum() > 8 and inked[owners == number].mean() > _INKED - 0.1:
                marks.append(form)
        model = plain.plus(marks)
    copies = _all_round(plain, marks, evidence)
    if not copies and evidence.has_like_sides:
        copies = [mark.mirrored(0) for mark in marks if mark.axis == 0]
    return model.plus(copies)


def _marks(
    model: Model, evidence: Evidence, ink: Ink, hosts: list[Extrusion] | None
) -> list[tuple[Extrusion, np.ndarray]]:
    """Each mark as deep as it is drawn, and the levels that it is to have. With `hosts`, only those on their floors."""
    solid = model.draft
    spare = np.flatnonzero(spare_ink(model, ink, 1 if hosts is None else PLAINLY))
    faces = solid.first_hits(ink.points[spare])[0]
    normals, corners = solid.normals, solid.vertices[solid.faces[:, 0]]
    axes = np.abs(normals).argmax(1)
    rows = np.arange(len(axes))
    planes = np.column_stack([axes, np.sign(normals[rows, axes]), corners[rows, axes].round(9)])
    flat = np.abs(normals).max(1) > 1 - 1e-9
    if hosts is not None:
        flat &= solid.owners >= len(model.forms) - len(hosts)
    on_flat = (faces >= 0) & flat[faces]
    spare, faces, found = spare[on_flat], faces[on_flat], []
    for plane in np.unique(planes[faces], axis=0):
        axis, way, level = int(plane[0]), plane[1], plane[2]
        triangles = solid.vertices[solid.faces[flat & (planes == plane).all(1)]][:, :: int(way), plane_of(axis)]
        face, groups = CrossSection(list(triangles)), _clusters(spare[(planes[faces] == plane).all(1)], ink, 0.05)
        roomy = not face.offset(-_NARROWEST * 1.5).is_empty()
        groups = [np.concatenate(groups)] if groups and roomy else []  # Without specks.
        for link in _LINKS:
            clusters, groups = [each for group in groups for each in _clusters(group, ink, link)], []
            for cluster in clusters:
                if (rim := _rim(cluster, face, axis, level, model, ink)) is None:
                    groups.append(cluster)
                    continue
                profile = profile_of([(rim, np.ones(len(rim)))], EDGE_PRICE / 2, small=0)
                middle = np.insert(np.roll(rim.mean(0), axis == 1), axis, level)
                depth = drawn_depth(rim, axis, level, model.lens, ink)
                if hosts is not None:  # It rises most of the way back to the face.
                    rise = 0.7 * min(np.ptp(host.place) - OVERSHOOT for host in hosts if host.cut)
                    drawn, meant = [-0.01, 0.002], [-0.01, min(rise, _SHALLOW)]
                else:
                    drawn, meant = ([-each, OVERSHOOT] for each in _sunk(model, evidence, middle, axis, way, depth))
                    if -meant[0] > _thickness(model, middle, axis, way) and not (CrossSection([rim]) - face).is_empty():
                        continue  # It would cut its part in two.
                drawn_at, meant_at = (np.sort(level + way * np.array(each)) for each in (drawn, meant))
                if profile.is_simple(FINEST):
                    found.append((Extrusion(profile, axis, drawn_at, cut=hosts is None), meant_at))
    return found


def _clusters(points: np.ndarray, ink: Ink, link: float) -> list[np.ndarray]:
    pairs = cKDTree(ink.points[points]).query_pairs(link, output_type="ndarray")
    count, labels = connected_components(coo_matrix((np.ones(len(pairs)), pairs.T), (len(points),) * 2), False)
    return [points[labels == k] for k in range(count) if (labels == k).sum() >= 6]


def _rim(cluster: np.ndarray, face: CrossSection, axis: int, level: float, model: Model, ink: Ink) -> np.ndarray | None:
    """(N, 2) in the face's plane, round a cluster's box or else its convex hull; if ink or an edge runs all along."""
    points, edges = ink.points[cluster], model.draft.edges
    here, ahead = (
        model.lens.onto(each, axis, level)[:, plane_of(axis)]
        for each in (points, points + 0.01 * ink.normals[cluster, ::-1] * [1, -1])
    )
    along = (ahead - here) / np.linalg.norm(ahead - here, axis=1, keepdims=True)
    # A line that runs into an edge is carried on past it, so that a door reaches the ground.
    loops, carried = face.to_polygons(), [here]
    for way in (along, -along):
        meets = ~np.logical_xor.reduce([points_in_poly(here + _MEETING * way, loop) for loop in loops])
        carried.append((here + 0.3 * way)[meets])
    low, high = np.quantile(here, [0.04, 0.96], axis=0)
    bounds = np.reshape(face.bounds(), (2, 2))
    low, high = low - 0.3 * (low < bounds[0] + 2 * _MEETING), high + 0.3 * (high > bounds[1] - 2 * _MEETING)
    box = np.array([low, [high[0], low[1]], high, [low[0], high[1]]])
    drawn, best, found = cKDTree(np.vstack([ink.points, edges.points])), np.inf, None
    for corners in (box, here, np.vstack(carried))[:: 1 if len(carried[1]) + len(carried[2]) < 2 else 2]:
        within = (hull := CrossSection.hull_points(corners)) ^ face
        if not within.offset(-_NARROWEST / 2).is_empty() and within.area() < 0.92 * face.area():
            gaps = drawn.query(model.lens.seen_at(_outline(within), axis, level))[0]
            if np.mean(gaps < 0.025) > _INKED and gaps.mean() < 0.6 * best:
                best, found = gaps.mean(), hull
    return None if found is None else _outline(found ^ face.offset(_PAST, JoinType.Miter))


def _outline(section: CrossSection) -> np.ndarray:
    return around(max(section.to_polygons(), key=len))


def _sunk(model: Model, evidence: Evidence, middle: np.ndarray, axis: int, way: float, drawn: float) -> list[float]:
    """How deep a recess looks, and how deep it is made. It goes through if its floor is drawn at the far side."""
    thickness, seen = _thickness(model, middle, axis, way), model.lens.project(middle[None])
    soft = evidence.front_at(seen[:, :2])[0]
    if drawn > 0.8 * thickness or (not drawn and soft < seen[0, 2] - _HOLE):
        return 2 * [thickness + 0.005]
    return [drawn, drawn] if drawn else [0.002, min(_SHALLOW, 0.3 * thickness)]


def _thickness(model: Model, point: np.ndarray, axis: int, way: float) -> float:
    inward = -way * np.eye(3)[axis]
    hits = model.draft.manifold.ray_cast(point + 1e-3 * inward, point + 4 * inward)
    return min((float(np.linalg.norm(np.array(hit.position) - point)) for hit in hits), default=1)


def _all_round(plain: Model, marks: list[Extrusion], evidence: Evidence) -> list[Form]:
    """A box that is panelled wherever it shows is panelled on its hidden sides too."""
    box, axes = plain.forms[0], {mark.axis for mark in marks}
    if len(plain.forms) > 1 or not isinstance(box, Extrusion) or not box.profile.is_rectangle:
        return []
    low, high = plain.draft.vertices.min(0), plain.draft.vertices.max(0)
    size, facing = high - low, plain.lens.facing
    covered = [sum(area_of(m.profile.points(16)) for m in marks if m.cut and m.axis == axis) for axis in axes]
    if not axes or min(area * size[axis] for area, axis in zip(covered, axes)) < 0.45 * size.prod():
        return []
    if len(axes) == 1 and (facing is None or evidence.first.category != "prop"):
        return []
    copies = [(mark, np.diag(np.where(np.arange(3) == mark.axis, -1.0, 1))) for mark in marks]
    if facing is not None and size.max() < 1.6 * size.min():
        for other in plane_of(facing):
            swap = np.eye(3)[[{facing: other, other: facing}.get(k, k) for k in range(3)]]
            for sign in (1, -1):
                linear = swap * np.where(np.arange(3) == other, sign, 1)[:, None] * size[:, None] / size
                copies += [(mark, linear) for mark in marks]
    return [copy_of(mark, linear, (low + high) / 2) for mark, linear in copies]
