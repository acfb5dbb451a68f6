"""The outline of the result: the network's mask, held to the ink."""

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.morphology import skeletonize

from ..sketch.raster import INK_SIZE
from ..sketch.regions import enclosed, signed_distance

_PIXEL = 2 / INK_SIZE
_APART = 9  # Pixels. A narrower gap is a slip of the pen.
_EIGHT_WAYS = np.ones((3, 3))


def silhouette(mask: np.ndarray, ink: np.ndarray, thinnest: float) -> np.ndarray:
    """(INK_SIZE, INK_SIZE) signed distance to the outline in canvas units, positive inside.

    `mask` is the network's probability. Every long line is covered, and no part's radius is below `thinnest`.
    """
    likely = resized(mask, INK_SIZE)
    inside = _settled_by_region(likely, ink) & ~_between_pieces(ink)
    # Lines that the mask misses become rods, unless they are short enough to be a slip of the pen.
    stray = ink & ~ndimage.maximum_filter(inside, 5)
    groups = ndimage.label(ndimage.maximum_filter(stray, 3), _EIGHT_WAYS)[0] * stray
    long = np.bincount(groups.ravel())[groups] >= (7 if inside.any() else 1)
    rods = ink & ndimage.maximum_filter(stray & long, 7)
    inside |= ndimage.maximum_filter(rods, 3) | (ink & (likely > 0.35))

    distance = ndimage.gaussian_filter(signed_distance(inside), 1.8) * _PIXEL
    spine = skeletonize(inside) & (ndimage.maximum_filter(distance, 3) < thinnest)
    if spine.any():
        from_spine = ndimage.distance_transform_edt(~spine) * _PIXEL
        distance = np.maximum(distance, ndimage.gaussian_filter(thinnest + 0.25 * _PIXEL - from_spine, 0.7))
    return distance.astype(np.float32)


def _settled_by_region(likely: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """An area that ink encloses is solid or a hole as a whole, so doubt within it is settled by its mean."""
    walls = ndimage.maximum_filter(ink, 3)
    regions, count = ndimage.label(~np.pad(walls, 1))
    outside, regions = regions[0, 0], regions[1:-1, 1:-1]
    sizes = np.bincount(regions.ravel(), minlength=count + 1)
    means = np.bincount(regions.ravel(), likely.ravel(), count + 1) / np.maximum(sizes, 1)
    push = np.where(means > 0.45, 0.45, -0.3)
    push[[0, outside]] = 0
    filled = ndimage.maximum_filter((push > 0)[regions], 3)
    inside = likely + np.where(filled, 0.45, push[regions]) > 0.5

    # Islands and pinholes that touch no ink were not drawn.
    for wanted in (True, False):
        pieces, count = ndimage.label(inside == wanted)
        drawn = np.bincount(pieces[walls], minlength=count + 1) > 0
        if not wanted:
            drawn &= np.bincount(pieces.ravel()) > 12
        drawn[[0, pieces[0, 0]]] = True
        inside ^= ~drawn[pieces]
    return inside


def _between_pieces(ink: np.ndarray) -> np.ndarray:
    """The space between a closed shape that was drawn apart, such as a hat, and the rest. The network would fill it."""
    between, shapes = np.zeros_like(ink), enclosed(ink, _APART, _APART)
    labels, count = ndimage.label(shapes, _EIGHT_WAYS)
    areas = np.bincount(labels.ravel())[1:]
    for k in np.argsort(-areas)[1:4] if count > 1 else ():
        piece = labels == k + 1
        rest = shapes & ~piece
        # An eye in a head whose outline has a gap is closed and apart too, but it has ink on every side.
        within = all(np.maximum.accumulate(np.rot90(rest, n))[np.rot90(piece, n)].mean() > 0.5 for n in (0, 2)) or all(
            np.maximum.accumulate(np.rot90(rest, n))[np.rot90(piece, n)].mean() > 0.9 for n in (1, 3)
        )
        if areas[k] > 3 * ink[piece].sum() and not within:
            between |= enclosed(shapes, 45, 41) & ~enclosed(rest, 15, 13) & ndimage.maximum_filter(piece, 61) & ~piece
    return between


def resized(plane: np.ndarray, size: int) -> np.ndarray:
    """A square map at another resolution."""
    return np.asarray(Image.fromarray(plane.astype(np.float32)).resize((size, size), Image.Resampling.BILINEAR))
