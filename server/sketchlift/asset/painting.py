"""Which colour each point of a solid's surface has.

What a drawing shows has its paint. What is hidden has its mirror twin's if that is shown, and else the base coat.
Points and normals are (3, N) float32 on the canvas.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..geometry.frames import SIDE, camera_at, pixel_centres
from ..geometry.planes import depth_in, grown, shrunk
from ..sketch.normalise import Sketch
from ..solid.first_pass import FirstPass
from ..wire.data import Mesh
from .sight import FACING, GRAZING, SKIN, VIEW_SIZE, View, cells, ramp, read

_INWARD = 0.025  # The base coat is read this far under the surface, so that a wall takes it from its own side.
_STEEPEST_CAMERA = np.sin(np.radians(55))
_REACH = 0.14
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
        self._sides = []
        if sketch.side_artwork:
            self._sides = [View(mesh, SIDE)]
            self._side_coats = self._sides[0].coats(sketch.side_artwork, size)
            if abs(camera[0, 0]) > 0.8:  # Seen from the front, a thing's other side is like this one.
                self._sides.append(View(mesh, camera_at(np.array([-1, 0, 0]))))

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
        if self._sides:
            base = self._with_side(base, within, normals)
        for view in self._sides:
            places, weights = (SIDE[:2] @ points).astype(np.float32), view.shown(points, normals)[1]
            if self._side_coats.bare and not self._coats.bare:  # It brings its lines, and no white.
                weights *= 1 - read(self._side_coats.drawn, places).min(1) / np.float32(255)
            decals.append(Decal(self._side_coats.drawn, places, weights))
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

    def _with_side(self, base: np.ndarray, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """What is on the back edge of the side drawing, such as a pack, colours the back."""
        if self._side_coats.bare:
            return base
        view = self._sides[0]
        seen = view.camera @ points
        inward = depth_in(view.inside).take(cells(seen)) * (2 / VIEW_SIZE)
        share = ramp(inward, 3 * SKIN, 2 * SKIN) * ramp(-normals[2], 0, GRAZING)
        share = np.ones_like(share) if self._coats.bare else share
        return (base + (read(self._side_coats.base, seen[:2]) - base.astype(np.float32)) * share[:, None]).astype(
            np.uint8
        )
