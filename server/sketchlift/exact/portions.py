"""A drawing and its soft solid, taken apart: by the surface that each layer is to have, and into bodies and sticks."""

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.planes import depth_in, grown, resized, shrunk, signed_distance, spread
from ..geometry.raster import INK_SIZE, cells_of
from ..geometry.volume import BAND
from ..sketch.intent import marks_of
from ..sketch.lines import Lines
from ..sketch.meanings import HOLE
from ..sketch.normalise import Sketch
from ..sketch.regions import enclosed
from ..solid.first_pass import FirstPass
from ..wire.data import PointCloud
from .ink import Ink, ink_of
from .sticks import bodies_in, stick_points

_STICK_REACH = 8  # In pixels: how far from its line a stick's soft solid lies.
_GAP = 11  # In pixels: the widest in an outline that still closes it.


@dataclass(frozen=True)
class Portion:
    """What lies in the bool raster `region`: its `ink`, its soft solid in `first`, and the `cloud` on that.

    It `is_boxy` if its lines had to be squared. It is then taken for a box, however round that solid is.
    """

    ink: Ink
    first: FirstPass
    cloud: PointCloud
    region: np.ndarray
    is_boxy: bool = False

    def within(self, region: np.ndarray, inked: np.ndarray) -> "Portion":
        """With the ink that (N,) `inked` picks."""
        solid, layer, inward = self.first.solid, self.first.visible, signed_distance(region) * (2 / INK_SIZE)
        columns = solid.positions(np.s_[: solid.values.shape[0], : solid.values.shape[1], :1])
        limit = (inward[cells_of(columns, INK_SIZE)] / solid.voxel).clip(-BAND).astype(np.float32)
        layer = replace(layer, outline=np.minimum(layer.outline, resized(inward, len(layer.outline))))
        first = replace(self.first, solid=replace(solid, values=np.minimum(solid.values, limit)), visible=layer)
        kept = region[cells_of(self.cloud.points, INK_SIZE)]
        cloud = PointCloud(self.cloud.points[kept], self.cloud.normals[kept])
        return Portion(self.ink.only(inked), first, cloud, region & self.region, self.is_boxy)

    def less(self, sticks: list[Lines]) -> "Portion":
        if not sticks:
            return self
        away = depth_in(~np.logical_or.reduce([lines.raster() for lines in sticks]))
        inked = away[cells_of(self.ink.points, INK_SIZE)] > 0
        rest = depth_in(~self.ink.only(inked).lines.raster()) if inked.any() else np.inf
        bodies = resized(bodies_in(self.first.visible.outline), INK_SIZE) > 0.5
        return self.within((away > np.minimum(rest, _STICK_REACH)) | bodies, inked)


def whole_of(sketch: Sketch, cloud: PointCloud, first: FirstPass) -> Portion:
    """A marked hole that the network did not see is cut afterwards, so no form is to account for its rim."""
    lines, solid = sketch.lines, resized(first.visible.outline, INK_SIZE) > 0
    if unseen := [mark.area for mark in marks_of(sketch) if mark.meaning == HOLE and solid[mark.area].mean() > 0.75]:
        within = grown(np.logical_or.reduce(unseen), 5)[cells_of(lines.points, INK_SIZE)]
        lines = lines.only(~np.logical_and.reduceat(within, lines.first))
    return Portion(ink_of(lines, first.visible.outline), first, cloud, np.ones_like(solid))


def by_layer(whole: Portion, layers: list[tuple[str, Lines]]) -> list[tuple[str, Portion]]:
    """Largest first. Each has what its own lines enclose. The rest goes to the nearest whose lines are open."""
    if len(layers) == 1:
        return [(layers[0][0], whole)]
    rasters = np.array([lines.raster() for _, lines in layers])
    areas = [enclosed(each, _GAP, _GAP - 4) for each in rasters]
    is_open = np.array([grown(shrunk(area, 7), 13)[each].mean() < 0.98 for area, each in zip(areas, rasters)])
    nearest, claimant = (
        spread(each.argmax(0), each.any(0)) for each in (rasters, rasters & (is_open | ~is_open.any())[:, None, None])
    )
    unclaimed, found = ~np.logical_or.reduce(areas), []
    for number, (surface, _) in enumerate(layers):
        # An outline that is broken off at another layer's is behind it, and may enclose some of that.
        others = np.delete(areas, number, 0).any(0)
        own = areas[number] & ~(others & (nearest != number))
        own |= unclaimed & (claimant == number)
        # An outline that is to be turned or pushed back is closed by the lines that it ends on.
        is_outline = surface in ("lathe", "extrude")
        lines = rasters[number] | (grown(own, 7) & is_open[number] & is_outline)
        inked = grown(lines, 3)[cells_of(whole.ink.points, INK_SIZE)]
        portion = whole.within(own, inked)
        ink = ink_of(portion.ink.lines, portion.first.visible.outline) if inked.any() else portion.ink
        hidden = None if is_outline else others & ~portion.region
        found.append((surface, replace(portion, ink=replace(ink, hidden=hidden))))
    return sorted(found, key=lambda each: -len(each[1].cloud.points))


def without_sticks(portion: Portion) -> tuple[Portion, Lines | None]:
    """And those sticks."""
    if not len(portion.ink.points) or not (found := stick_points(portion.ink, portion.first)).any():
        return portion, None
    sticks = portion.ink.only(found).lines
    return portion.less([sticks]), sticks
