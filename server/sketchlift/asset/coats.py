"""A picture made ready to go on a solid: without its outline, and with a plain base coat for what it does not show."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.planes import depth_in, grown, labelled, shrunk, spread
from ..sketch.artwork import Artwork
from ..sketch.others import Other
from .marks import has_eyes, hosts

# On the canvas.
_WIDEST_LINE = 0.06
_SHORTEST_LIMB = 0.14  # Less is only where two outlines meet, as at a blade's point.
_RIM = 0.05  # How far the solid's edge may stray from the drawing's.
# Of 255.
_LINE_CONTRAST, _EDGE_CONTRAST, _LIKE_PAPER = 20, 30, 14
_PAINTED = 0.25
_BASE_CELLS = 48
_MOST_PATCHES = 300


@dataclass(frozen=True)
class Coats:
    """Square sRGB pictures of the canvas, with a colour at every pixel. A `bare` drawing is only lines.

    `base` has no marks, and `broad` has no small patches either, such as hands and feet.
    """

    drawn: np.ndarray
    base: np.ndarray
    broad: np.ndarray
    bare: bool

    def shows_a_face(self) -> bool:
        drawn = cv2.resize(self.drawn, self.base.shape[:2], interpolation=cv2.INTER_NEAREST)
        return has_eyes(_largest(cv2.absdiff(drawn, self.base)) > 3 * _LINE_CONTRAST)


def coats_of(artwork: Artwork | Other, silhouette: np.ndarray, turning: np.ndarray, size: int) -> Coats:
    """`drawn` has the given `size`, and `base` that of two bool rasters: the solid, and where it turns away."""
    picture, background = artwork.picture(size, silhouette)
    small, pixel = cv2.resize(picture, silhouette.shape, interpolation=cv2.INTER_AREA), 2 / len(silhouette)
    outside = _outside(small, background, silhouette, pixel)
    inward = depth_in(~outside)
    reach = int(_WIDEST_LINE / pixel) | 1
    square = np.ones((reach, reach), np.uint8)
    lines = (_largest(cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, square)) > _LINE_CONTRAST) & ~outside
    edges = _largest(cv2.morphologyEx(cv2.medianBlur(small, 3), cv2.MORPH_GRADIENT, np.ones((3, 3)))) > _EDGE_CONTRAST
    halo = max(artwork.pixel / pixel, 1.5)  # Where the picture's edge is mixed with its background.
    flat = grown(shrunk(~(lines | edges) & (inward > halo), 3), 3)
    # Crayon and hatching are nowhere flat, and stand for their usual colour.
    grainy = grown(shrunk(~flat & ~outside, 2 * reach + 1), reach)
    if grainy.any():
        small, flat = np.where(grainy[..., None], cv2.medianBlur(small, reach), small), flat | grainy

    # A limb that is no wider than a line has no colour but that of its middle.
    thin = silhouette & ~grown(shrunk(silhouette, 2 * reach - 1), 3 * reach | 1)
    middles = (inward >= grown(inward, 3)) & ~outside & thin & (depth_in(~flat) > inward + _RIM / 2 / pixel)
    limbs = labelled(grown(middles, 5))[0]
    middles &= (np.bincount(limbs.ravel()) > 5 * _SHORTEST_LIMB / pixel).take(limbs)
    known = flat | middles
    if not known.any():
        known = silhouette | ~silhouette.any()
    nearest = _nearest(known)

    # The outline is ink that is no deeper in than it is thick.
    thickness = 2 * grown(depth_in(lines), reach // 2 | 1)
    rim = outside | (inward <= halo) | (grown(lines, 3) & (inward <= thickness + 1.5))
    rim &= ~known
    filled = small.reshape(-1, 3).take(nearest, 0)
    drawn = cv2.resize(filled, (size, size))
    cv2.copyTo(picture, cv2.resize((~rim).view(np.uint8) * 255, (size, size)) // 255, drawn)

    base, broad = _base(small, known, middles, nearest, silhouette, turning)
    return Coats(drawn, base, broad, bool(np.mean(base[::4, ::4] > 240) > 0.9))


def _largest(colours: np.ndarray) -> np.ndarray:
    return np.maximum.reduce(cv2.split(colours))


def _nearest(known: np.ndarray) -> np.ndarray:
    """For each pixel, the flat index of the nearest that is `known`."""
    return spread(np.arange(known.size).reshape(known.shape), known)


def _outside(picture: np.ndarray, background: np.ndarray, silhouette: np.ndarray, pixel: float) -> np.ndarray:
    """The background, which may reach a little way into the silhouette, and whatever lies well outside that."""
    level = background.astype(int)
    paper = cv2.inRange(picture, level - _LIKE_PAPER, level + _LIKE_PAPER) > 0
    pieces, count = labelled(paper)
    beyond = np.bincount(pieces[~silhouette], minlength=count + 1) > 0.3 * np.bincount(pieces.ravel())
    beyond[0] = False
    reach = 2 * int(_RIM / pixel) + 1
    open_paper = beyond.take(pieces)
    # It may also have come in through a gap in the outline, unless the thing is mostly painted.
    if shrunk(silhouette & ~paper, reach // 2 | 1).sum() < _PAINTED * silhouette.sum():
        open_paper &= ~shrunk(silhouette, reach)
    return open_paper | ~grown(silhouette, reach // 2 | 1)


def _base(
    picture: np.ndarray,
    known: np.ndarray,
    limbs: np.ndarray,
    nearest: np.ndarray,
    silhouette: np.ndarray,
    turning: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each patch of paint keeps only its broad shading, and a mark takes the colour of the patch that it is on."""
    size = len(picture)
    patches, count = labelled(known & ~limbs)
    patches[limbs] = count + labelled(grown(limbs, 5))[0][limbs]
    areas = np.bincount(patches[known])
    kept = np.zeros(len(areas), bool)
    kept[np.argsort(-areas)[:_MOST_PATCHES]] = True
    kept &= areas > 0
    if not kept.take(patches[known]).all():
        known = known & kept.take(patches)
        nearest = _nearest(known)
    patches = (np.cumsum(kept) - 1).take(patches.take(nearest))

    at = np.flatnonzero(known)
    own, colours = patches.take(at), picture.reshape(-1, 3).take(at, 0).T
    means = np.column_stack([np.bincount(own, channel) for channel in colours]) / np.bincount(own)[:, None]
    host, is_mark, is_small = hosts(np.where(silhouette, patches, -1), means, turning)

    # Each host's colours are blurred by themselves, in a stack of small pictures.
    cell, count = np.arange(size) * _BASE_CELLS // size, host.max() + 1
    plain = ~is_mark.take(own)
    index = ((host.take(own) * _BASE_CELLS + cell.take(at // size)) * _BASE_CELLS + cell.take(at % size))[plain]
    sums = [np.bincount(index, each, count * _BASE_CELLS**2) for each in (*colours[:, plain], None)]
    stack = np.stack(sums, 1).astype(np.float32).reshape(count, _BASE_CELLS, _BASE_CELLS, 4)
    stack = np.concatenate([cv2.GaussianBlur(each, (0, 0), 2.5) + 0.02 * each.mean((0, 1)) for each in stack])
    stack = (stack[..., :3] / (stack[..., 3:] + 1e-12) + 0.5).astype(np.uint8)
    ticks = ((np.arange(size, dtype=np.float32) + 0.5) * (_BASE_CELLS / size) - 0.5).clip(0, _BASE_CELLS - 1)
    rows = ticks[:, None] + (host * _BASE_CELLS).astype(np.float32).take(patches)
    base = cv2.medianBlur(cv2.remap(stack, np.tile(ticks, (size, 1)), rows, cv2.INTER_LINEAR), 5)
    large = shrunk(~is_small.take(patches), 7)[::2, ::2] & silhouette[::2, ::2]
    if not large.any():
        return base, base
    broad = cv2.resize(base[::2, ::2].reshape(-1, 3).take(_nearest(large), 0), (size, size))
    return base, np.where(grown(is_small.take(patches), 5)[..., None], broad, base)
