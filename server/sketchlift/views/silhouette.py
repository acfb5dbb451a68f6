"""The outline of the result: the network's mask, held to the ink."""

import numpy as np

from ..geometry.planes import averaged, blurred, depth_in, grown, labelled, signed_distance
from ..geometry.raster import INK_SIZE
from ..geometry.thinning import skeleton_of
from ..sketch.regions import enclosed, means_by, rooms

_CORNER = 5  # Pixels at INK_SIZE. So much of the end of a gap is not widened, or each corner would get a round notch.
_APART = 9  # Likewise. A narrower gap is a slip of the pen.


def silhouette(mask: np.ndarray, ink: np.ndarray, pen: float, thinnest: float) -> np.ndarray:
    """The signed distance to the outline in canvas units, positive inside.

    `mask` is the network's probability, at the size of the `ink`. The outline lies `pen` outside the middle of its
    line. Every long line is covered, and neither a part nor a gap is too narrow for a grid, which holds no radius
    below `thinnest`.
    """
    pixel, share = 2 / len(ink), len(ink) / INK_SIZE
    inside = _settled_by_region(mask, ink) & ~_between_pieces(ink)
    # Lines that the mask misses become rods, unless they are short enough to be a slip of the pen.
    missed = ink & ~grown(inside, 5)
    groups = labelled(grown(missed, 3), 8)[0][missed]
    missed[missed] = np.bincount(groups)[groups] >= (7 * share if inside.any() else 1)
    inside |= grown(ink & grown(missed, 7), 3) | (ink & grown(inside, 3))

    distance = (blurred(signed_distance(inside), 1.8 * share) - 0.5) * pixel + pen
    gaps = _spine(-distance, ~inside, thinnest, round(_CORNER * share))
    least = thinnest + 0.3 * pixel
    return np.maximum(np.minimum(distance, -_band(gaps, thinnest)), _band(_spine(distance, inside, least), least))


def _spine(distance: np.ndarray, region: np.ndarray, least: float, trim: int = 0) -> np.ndarray:
    """The region's middle line, wherever its radius is below `least`, less about `trim` pixels at each loose end."""
    # Only the rim of a thick part is thinned, since the work grows with the thickness.
    spine, window = skeleton_of(region & (distance < least + 6 / len(region))), 2 * trim + 1
    return spine & (averaged(spine.astype(np.float32), window) * window > 0.9) & (grown(distance, 5) < least)


def _band(spine: np.ndarray, radius: float) -> np.ndarray:
    """The signed distance to a band along the spine."""
    # A blur hides the spine's pixels, and adds about 0.8 of its width to the distance on the spine itself.
    return radius - np.sqrt((blurred(depth_in(~spine), 1.5) ** 2 - 1.2**2).clip(0)) * (2 / len(spine))


def _settled_by_region(likely: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """An area that ink encloses is solid or a hole as a whole, so doubt within it is settled by its mean."""
    walls = grown(ink, 3)
    regions, sizes = rooms(walls)
    push = np.where(means_by(regions, likely, len(sizes)) > 0.45, 0.45, -0.3)
    push[0] = 0
    push = push.astype(np.float32).take(regions)
    inside = likely + np.where(grown(push > 0, 3), np.float32(0.45), push) > 0.5

    # A slit between two lines is too narrow to be such an area, and is settled likewise.
    slits, sizes = rooms(ink)
    narrow = np.bincount(slits[~walls], minlength=len(sizes)) < 0.4 * sizes
    narrow[0] = False
    slit = narrow.take(slits)
    inside[slit] = means_by(slits[slit], likely[slit])[slits[slit]] > 0.35

    # Islands that touch no ink were not drawn, and nor were pinholes in what is solid.
    for wanted in (True, False):
        pieces, count = labelled(inside == wanted)
        drawn = np.bincount(pieces[walls | (push < 0) & (not wanted)], minlength=count + 1) > 0
        if not wanted:
            drawn &= np.bincount(pieces.ravel()) > 12
        drawn[[0, pieces[0, 0]]] = True
        inside ^= ~drawn.take(pieces)
    return inside


def _between_pieces(ink: np.ndarray) -> np.ndarray:
    """The space between a closed shape that was drawn apart, such as a hat, and the rest. The network would fill it."""

    def odd(*sizes: int) -> list[int]:
        return [size * len(ink) // INK_SIZE | 1 for size in sizes]

    between, shapes = np.zeros_like(ink), enclosed(ink, *odd(_APART, _APART))
    labels, count = labelled(shapes, 8)
    areas = np.bincount(labels.ravel())[1:]
    for k in np.argsort(-areas)[1:4] if count > 1 else ():
        piece = labels == k + 1
        rest = shapes & ~piece
        # An eye in a head whose outline has a gap is closed and apart too, but it has ink on every side.
        within = all(np.maximum.accumulate(np.rot90(rest, n))[np.rot90(piece, n)].mean() > 0.5 for n in (0, 2)) or all(
            np.maximum.accumulate(np.rot90(rest, n))[np.rot90(piece, n)].mean() > 0.9 for n in (1, 3)
        )
        if areas[k] > 3 * ink[piece].sum() and not within:
            between |= enclosed(shapes, *odd(45, 41)) & ~enclosed(rest, *odd(15, 13)) & grown(piece, *odd(61)) & ~piece
    return between
