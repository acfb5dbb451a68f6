"""Which colour each point of a solid's surface has.

What a drawing shows has its paint. What is hidden has its mirror twin's if that is shown, and else the base coat.
Points and normals are (3, N) float32 on the canvas.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial import cKDTree

from ..geometry.frames import camera_at, pixel_centres
from ..geometry.planes import closed, depth_in, grown, shrunk
from ..sketch.normalise import Sketch
from ..solid.first_pass import FirstPass
from ..wire.data import Mesh
from .coats import Coats
from .sight import FACING, GRAZING, SKIN, VIEW_SIZE, View, cells, ramp, read

_INWARD = 0.025  # The base coat is read this far under the surface, so that a wall takes it from its own side.
_STEEPEST_CAMERA = np.sin(np.radians(55))
_REACH = 0.14
_LINE = 0.05  # The widest.
_HOLLOW = 0.05  # The share of what is drawn that faces inward.
_TOP = 0.6  # The cosine from upright within which a surface is a top, whose paint is not for walls.
_CELL = 0.06
_BY_HEIGHT = np.array([1, 4, 1], np.float32)  # Paint goes round a thing more often than over it.
_OBLIQUE, _IN_PROFILE = 0.5, 0.975  # Cosines between the view and the mirror plane's normal.
_ALIVE = ("bird", "creature", "fish", "human", "quadruped")
_CONTAINERS = ("prop", "vessel")
_ROUND = ("food", "lamp", "plant", "vessel")  # Any upright plane would mirror these, so no side is a twin.
_TWO_SIDED = (*_ALIVE, "airplane", "gun", "tool", "vehicle")


@dataclass(frozen=True)
class Decal:
    """A `picture` of the canvas, the (2, N) `places` in it of some points, and (N,) how much of it each gets."""

    picture: np.ndarray
    places: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class _Other:
    """A drawing from another side, its `view` of the mesh, and any view from opposite it that takes the same paint."""

    view: View
    coats: Coats
    alike: tuple[View, ...]

    def facing(self, normals: np.ndarray) -> np.ndarray:
        return np.maximum.reduce([view.camera[2] @ normals for view in (self.view, *self.alike)])

    def leads(self, normals: np.ndarray, others: "list[_Other]") -> np.ndarray | int:
        """(N,) 1 where it faces the surface more squarely than the painted drawings under it do, and otherwise 0."""
        under = [each.facing(normals) for each in others[: others.index(self)] if not each.coats.bare]
        return ramp(self.facing(normals) - np.maximum.reduce(under), -0.25, -0.05) if under else 1


class Painter:
    def __init__(self, mesh: Mesh, sketch: Sketch, first: FirstPass, size: int) -> None:
        """`size` is that of the pictures that it paints from."""
        self._drawn = self._level = View(mesh, np.eye(3))
        self._coats, camera = self._drawn.coats(sketch.artwork, size), first.camera
        # Only a thing that is seen well from one side has much to give the other. One that looks at us has not.
        sideways = abs(camera[2, 0]) * (
            first.category in _TWO_SIDED or (first.mirror is not None and first.category not in _ROUND)
        )
        if sideways > _OBLIQUE and first.category in _ALIVE and self._coats.shows_a_face():
            sideways = 0
        self._mirror, self._in_profile = first.mirror if sideways > _OBLIQUE else None, sideways > _IN_PROFILE
        self._category = first.category
        up = camera[:, 1]
        self._up = (up if abs(up[2]) < _STEEPEST_CAMERA else np.array([0, 1, 0])).astype(np.float32)
        back = np.array([0, 0, 1]) - self._up * self._up[2]
        back /= np.linalg.norm(back)
        self._upright = np.stack([np.cross(self._up, back), self._up, back]).astype(np.float32)
        rows, columns = np.nonzero(self._drawn.inside)
        ticks, depth = pixel_centres(VIEW_SIZE), np.ptp(mesh.vertices[:, 2]) / 2 + mesh.vertices[:, 2].min()
        self._middle = np.array([ticks[columns].sum(), ticks[rows].sum(), depth * len(rows)]) / max(len(rows), 1)
        if abs(self._up[2]) > 0.08:
            self._level = View(mesh, self._upright)
        self._others = _others(mesh, sketch, size, facing_us=abs(camera[0, 0]) > 0.8)

    def colours(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """(N, 3) uint8, for points and normals that are (N, 3)."""
        base, decals = self.layers(*(np.ascontiguousarray(each.T, np.float32) for each in (points, normals)))
        colours = base.astype(np.float32)
        for decal in decals:
            colours += (read(decal.picture, decal.places) - colours) * decal.weights[:, None]
        return (colours + 0.5).astype(np.uint8)

    def layers(self, points: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, list[Decal]]:
        """The (N, 3) base coat, and what goes over it, lowest first."""
        within = points - _INWARD * normals
        base, decals = self._base(within, normals), []
        if self._in_profile:  # Straight through is more exact than any mirror plane.
            nearest = ramp(shrunk(self._drawn.exit, 3).take(cells(points)) - points[2], 2 * SKIN, SKIN)
            weights = ramp(-normals[2], GRAZING, FACING) * (1 if self._mirror else nearest)
            decals.append(Decal(self._coats.drawn, points[:2], weights))
        elif self._mirror:
            across = self._mirror.normal.astype(np.float32)
            twins, outward = self._mirror.reflect(points.T).T, across @ normals
            places, weights = self._drawn.shown(twins, normals - 2 * across[:, None] * outward)
            # Toward the front and the back, a twin would only repeat what is drawn beside it.
            decals.append(Decal(self._coats.drawn, places, weights * ramp(np.abs(outward), 0.35, 0.6)))
        for other in self._others:
            base = self._with_other(other, base, within, normals)
            places = (other.view.camera[:2] @ points).astype(np.float32)
            weights = np.maximum.reduce([_clearly_shown(view, points, normals) for view in (other.view, *other.alike)])
            if other.coats.bare and not self._coats.bare:  # It brings its lines, and no white.
                weights *= 1 - read(other.coats.drawn, places).min(1) / np.float32(255)
            decals.append(Decal(other.coats.drawn, places, weights * other.leads(normals, self._others)))
        decals.append(Decal(self._coats.drawn, *self._drawn.shown(points, normals)))
        return base, [decal for decal in decals if decal.weights.max(initial=0) > 0.1]

    def _base(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """A small patch colours only what is near it or straight behind it, or a foot would paint the body's back."""
        anchors = self._anchors(points, normals)
        beyond = self._drawn.exit.take(cells(anchors)) - points[2]
        far = np.hypot(*(anchors - points[:2])) + beyond.clip(0) > _REACH
        return np.where(far[:, None], read(self._coats.broad, anchors), read(self._coats.base, anchors))

    def _anchors(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """(2, N) where in the drawing each point finds its base coat.

        That is on the surface level with it in front, so that bands go right round; or else on the nearest shown.
        """
        level, drawn = self._level, self._drawn
        seen = level.camera @ points
        at = cells(seen)
        fronts = level.camera.T @ np.stack([seen[0], seen[1], np.maximum(read(level.smooth, seen[:2])[:, 0], seen[2])])
        lost = seen[2] < shrunk(level.exit, 3).take(at) - SKIN
        if level is not drawn:
            lost |= fronts[2] < shrunk(drawn.front, 3).take(cells(fronts)) - 2 * SKIN
        donors, outward = drawn.samples()
        if not donors.size:
            return fronts[:2]
        # The inside of a hollow thing and its outside each keep to their own paint.
        inner, wanted = self._faces_inward(donors, outward), self._faces_inward(points, normals)
        if inner.mean() < _HOLLOW or self._category not in _CONTAINERS:
            inner[:], wanted[:] = False, False
        inside = np.zeros((VIEW_SIZE, VIEW_SIZE), bool)
        inside.ravel()[cells(donors[:, inner])] = True
        if (lost := lost | (wanted != grown(inside, 11).take(cells(fronts)))).any():
            own, known = (
                np.vstack(
                    [(self._upright @ places) * _BY_HEIGHT[:, None], np.maximum(2 * side, self._up @ way > _TOP)]
                ).T
                for places, way, side in ((points[:, lost], normals[:, lost], wanted[lost]), (donors, outward, inner))
            )
            keys = (np.round(own / _CELL).astype(np.int64) + 1024) @ [1 << 33, 1 << 22, 1 << 11, 1]
            _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
            found = donors[
                :, cKDTree(known, balanced_tree=False, compact_nodes=False).query(own[first], eps=0.3)[1][cell]
            ]
            rise = (self._up @ (points[:, lost] - found)).clip(-_CELL / 2, _CELL / 2)
            fronts[:, lost] = found + self._up[:, None] * rise
        return fronts[:2]

    def _faces_inward(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """(N,) bool: toward the upright axis through the thing's middle."""
        (x, z), (nx, nz) = self._upright[::2] @ (points - self._middle[:, None]), self._upright[::2] @ normals
        return x * nx + z * nz < -0.5 * np.hypot(x, z)

    def _with_other(self, other: _Other, base: np.ndarray, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """What is on the back edge of a side or top drawing, such as a pack, colours the back."""
        if other.coats.bare:
            return base
        seen, share = other.view.camera @ points, ramp(normals[2], FACING, GRAZING)
        if self._coats.bare and other is next(each for each in self._others if not each.coats.bare):
            share = np.ones_like(share)
        elif other.view.camera[2, 2]:
            share = ramp(-normals[2], 0, GRAZING)
        else:
            share *= ramp(depth_in(other.view.inside).take(cells(seen)) * (2 / VIEW_SIZE), 3 * SKIN, 2 * SKIN)
        return (base + (read(other.coats.base, seen[:2]) - base.astype(np.float32)) * share[:, None]).astype(np.uint8)


def _clearly_shown(view: View, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """A second drawing seldom has an arm just where the solid has, so it paints nothing close behind one."""
    behind = grown(view.front, 13).take(cells(view.camera @ points)) - view.camera[2] @ points
    return view.shown(points, normals)[1] * ramp(behind, 5 * SKIN, 3 * SKIN)


def _without_contours(coats: Coats, view: View) -> Coats:
    """Near a step in the view, a line is the outline of the nearer part, and would be smeared along it."""
    steps = shrunk(view.inside, 7) & (grown(view.front, 3) - shrunk(view.front, 3) > 2 * SKIN)
    size = len(coats.drawn)
    near = cv2.resize(grown(steps, 15).view(np.uint8), (size, size))[..., None] > 0
    return replace(coats, drawn=np.where(near, closed(coats.drawn, int(_LINE * size / 2) | 1), coats.drawn))


def _others(mesh: Mesh, sketch: Sketch, size: int, facing_us: bool) -> list[_Other]:
    """The back comes last. Seen from the front, a thing's two sides are alike, unless both were drawn."""
    found, ways = [], [other.camera[2, 0] for other in sketch.others]
    for other in sorted(sketch.others, key=lambda each: ("top", "left", "side", "back").index(each.name)):
        view, way = View(mesh, other.camera), other.camera[2]
        alike = (View(mesh, camera_at(-way)),) if facing_us and way[0] and -way[0] not in ways else ()
        found.append(_Other(view, _without_contours(view.coats(other, size), view), alike))
    return found
