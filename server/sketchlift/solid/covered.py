"""An outline held to what its image says is solid and empty."""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from ..geometry.planes import blurred, grown, labelled, resized, shrunk, signed_distance
from ..geometry.raster import INK_SIZE
from ..sketch.covering import Cover
from ..sketch.normalise import Sketch
from ..sketch.regions import means_by

# For logits. The view network is too sure that what is enclosed is solid; the page network doubts an eye's white.
_PAGE_SHARE, _PAINT = 0.5, 4.4


def settled(sketch: Sketch, mask: np.ndarray) -> Sketch:
    """With each doubtful area of its cover made paint or a hole, by both networks. `mask` is the view network's."""
    if not (cover := sketch.cover) or not cover.doubts.any():
        return sketch
    areas = labelled((cover.doubts > 0) & ~sketch.ink)[0]
    page, view = (logit(means_by(areas, each).clip(1e-3, 1 - 1e-3)) for each in (cover.doubts, mask))
    is_sliver = means_by(areas, shrunk(areas > 0, 3)) == 0  # As a hole it would be a row of pinholes.
    paint = (_PAGE_SHARE * page + view > _PAINT) | is_sliver
    filled, emptied = (grown((areas > 0) & kind.take(areas), 3) for kind in (paint, ~paint))
    plane = np.where(emptied, (2 * cover.plane - 1).clip(0), cover.plane)
    plane[filled & (cover.plane > 0.45)] = 1
    return replace(sketch, cover=Cover(plane, np.zeros_like(plane), cover.painted))


def held_to(outline: np.ndarray, cover: Cover | None, thinnest: float) -> np.ndarray:
    """`outline` is a signed distance. Where a part or a slit has a radius below `thinnest`, it keeps its widening."""
    if cover is None:
        return outline
    reach, (least, most) = 2 * int(thinnest * len(outline) / 2 + 2) + 1, _bounds(cover, len(outline))
    held = np.maximum(outline, least - (thinnest + shrunk(least, reach)).clip(0))
    return np.minimum(held, most + (thinnest - grown(most, reach)).clip(0))


def as_painted(outline: np.ndarray, cover: Cover | None, slack: float) -> np.ndarray:
    """With up to `slack` of that widening taken back, since a mesh can be thinner than its grid."""
    if cover is None:
        return outline
    return outline.clip(*_bounds(cover, len(outline))).clip(outline - slack, outline + slack)


def _bounds(cover: Cover, size: int) -> list[np.ndarray]:
    """The signed distances to what is surely solid, and to what may be."""
    return [resized(blurred(signed_distance(cover.plane > level), 1), size) * (2 / INK_SIZE) for level in (0.7, 0.3)]
