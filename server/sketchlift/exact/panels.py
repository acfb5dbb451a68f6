"""Closed marks on flat faces, as recesses: doors, windows and panels. A mark within one stands out again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from manifold3d import CrossSection, JoinType
from scipy.spatial import cKDTree
from skimage.measure import points_in_poly

from ..geometry.topology import pieces_of
from .candidates import EDGE_PRICE
from .copies import copy_of
from .evidence import Evidence
from .fitting import fitted
from .forms import Extrusion, Form, Lathe, plane_of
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
_BORE = 15  # Unless it would be this many times as long as it is wide.
_MEETING = 0.04  # A line that ends this near to an edge runs into it.
_PAST = 0.03  # How far a mark that runs to the edge of its face goes on past it.


def with_panels(model: Model, evidence: Evidence, ink: Ink) -> Model:
    plain = model
    marks: list[Extrusion] = []
    for _ in range(2):
        found = _marks(model, evidence, ink, marks)[:_MOST_MARKS]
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
        if not marks:
            break
    copies = _all_round(plain, marks, evidence)
    if not copies and evidence.has_like_sides:
        copies = [mark.mirrored(0) for mark in marks if mark.axis == 0]
    return model.plus(copies)


@dataclass(frozen=True)
class _Face:
    """All of the solid that lies across an `axis` at a `level` and faces one `way`; and the spare `ink` on it."""

    axis: int
    way: int
    level: float
    shape: CrossSection
    ink: np.ndarray
    turned: bool


def _marks(model: Model, evidence: Evidence, ink: Ink, hosts: list[Extrusion]) -> list[tuple[Extrusion, np.ndarray]]:
    """Each mark as deep as it is drawn, and the levels that it is to have. With `hosts`, only those on their floors."""
    found = []
    for face in _inked_faces(model, ink, len(hosts)):
        for rim in _rims(face, model, ink):
            middle = np.roll([*rim.mean(0), face.level], face.axis + 1)
            through = False
            if hosts:  # It rises most of the way back to the face.
                rise = 0.7 * min(np.ptp(host.place) - OVERSHOOT for host in hosts)
                drawn, meant = [-0.01, 0.002], [-0.01, min(rise, _SHALLOW)]
            else:
                thickness = _thickness(model, middle, face)
                floor = drawn_depth(rim, face.axis, face.level, model.lens, ink)
                depths = _sunk(evidence, model.lens.project(middle[None]), thickness, floor, np.ptp(rim, axis=0).min())
                (drawn, meant), through = ([-depth, OVERSHOOT] for depth in depths), depths[1] > thickness
            # One that runs off its face would bite into a round edge, or else cut its part in two.
            bites = (face.turned or through) and not (CrossSection([rim]) - face.shape).is_empty()
            profile = profile_of([(rim, np.ones(len(rim)))], EDGE_PRICE / 2, small=0)
            if not bites and profile.is_simple(FINEST):
                drawn_at, meant_at = (np.sort(face.level + face.way * np.array(each)) for each in (drawn, meant))
                found.append((Extrusion(profile, face.axis, drawn_at, cut=not hosts), meant_at))
    return found


def _inked_faces(model: Model, ink: Ink, last: int) -> Iterator[_Face]:
    """Those that have room for a mark; of only the `last` so many forms, if that is not 0."""
    solid = model.draft
    spare = np.flatnonzero(spare_ink(model, ink, PLAINLY if last else 1))
    hits, axes = solid.first_hits(ink.points[spare])[0], np.abs(solid.normals).argmax(1)
    ways, levels = (each[np.arange(len(axes)), axes] for each in (solid.normals, solid.vertices[solid.faces[:, 0]]))
    flat = (np.abs(ways) > 1 - 1e-9) & (solid.owners >= (len(model.forms) - last if last else 0))
    planes = np.column_stack([axes, np.sign(ways), levels.round(9)])
    for axis, way, level in np.unique(planes[hits[(hits >= 0) & flat[hits]]], axis=0):
        own = flat & (planes == [axis, way, level]).all(1)
        shape = CrossSection(list(solid.vertices[solid.faces[own]][:, :: int(way), plane_of(int(axis))]))
        turned = any(isinstance(model.forms[k], Lathe) for k in np.unique(solid.owners[own]))
        if not shape.offset(-1.5 * _NARROWEST).is_empty():
            yield _Face(int(axis), int(way), level, shape, spare[(hits >= 0) & own[hits]], turned)


def _rims(face: _Face, model: Model, ink: Ink) -> Iterator[np.ndarray]:
    pieces = _clusters(face.ink, ink, 0.05)  # Without specks.
    groups = [np.concatenate(pieces)] if pieces else []
    for link in _LINKS:
        clusters, groups = [each for group in groups for each in _clusters(group, ink, link)], []
        for cluster in clusters:
            if (rim := _rim(cluster, face.shape, face.axis, face.level, model, ink)) is None:
                groups.append(cluster)
            else:
                yield rim


def _clusters(points: np.ndarray, ink: Ink, link: float) -> list[np.ndarray]:
    pairs = cKDTree(ink.points[points]).query_pairs(link, output_type="ndarray")
    labels = pieces_of(pairs, len(points))
    return [points[labels == k] for k in np.flatnonzero(np.bincount(labels) >= 6)]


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


def _sunk(evidence: Evidence, seen: np.ndarray, thickness: float, drawn: float, width: float) -> list[float]:
    """How deep a recess looks, and how deep it is made. It goes through if its floor is drawn at the far side."""
    soft = evidence.front_at(seen[:, :2])[0]
    if drawn > 0.8 * thickness or (not drawn and soft < seen[0, 2] - _HOLE and thickness < _BORE * width):
        return 2 * [thickness + 0.005]
    return [drawn, drawn] if drawn else [0.002, min(_SHALLOW, 0.3 * thickness)]


def _thickness(model: Model, point: np.ndarray, face: _Face) -> float:
    inward = -face.way * np.eye(3)[face.axis]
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
