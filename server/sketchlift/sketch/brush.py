"""Strokes and fills painted as Grease Pencil shows them."""

from collections.abc import Callable

import cv2
import numpy as np

from ..geometry.frames import to_pixels
from ..geometry.planes import spread
from ..geometry.raster import mark
from ..wire.colours import to_linear, to_srgb
from ..wire.errors import InputError
from ..wire.strokes import BLENDS, GRADIENTS, Paint, Strokes
from .lines import Lines

_USUAL_PEN = 0.006  # A radius on the canvas.
_GREY = 0.04  # A colour whose channels differ by less is that of a pencil, and not of the thing.
_FRACTION = 4  # Bits of a pixel in OpenCV's coordinates.
_SPACING = 3  # Pixels.
_WASH_SIZE = 128
_BLENDED: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "regular": lambda under, over: over,
    "hardlight": lambda under, over: np.where(over < 0.5, 2 * under * over, 1 - 2 * (1 - under) * (1 - over)),
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": lambda under, over: under / np.maximum(over, 1e-3),
}


def check_paint(paint: Paint, counts: np.ndarray) -> None:
    for name, plain in vars(Paint.plain(counts)).items():
        given = getattr(paint, name)
        if given.shape != plain.shape or not (np.abs(given) < 1e30).all():
            raise InputError(f"The strokes' {name} do not match them, or are not finite numbers.")
    for given, known in ((paint.gradients, GRADIENTS), (paint.blends, BLENDS)):
        if given.dtype.kind == "f" or ((given < 0) | (given >= len(known))).any():
            raise InputError(f"A stroke's kind of paint must be the number of one of {', '.join(known)}.")


def painted(strokes: Strokes, centre: np.ndarray, scale: float, size: int) -> np.ndarray:
    """(size, size, 3) sRGB on the canvas, whose middle is at `centre` in the sketch frame and whose unit is `scale`."""
    paint = strokes.paint or Paint.plain(strokes.counts)
    points = ((strokes.points * [1, -1] - centre) / scale).clip(-8, 8)
    pixels = to_pixels(points, size)
    radii = (np.where(paint.radii > 0, paint.radii / scale, _USUAL_PEN) * size / 2).clip(0.5, size / 4)
    # A pixel's (column, row, 1) in the strokes' own frame.
    step, corner = 2 * scale / size, centre + scale * (1 / size - 1)
    to_own = np.array([[step, 0, corner[0]], [0, -step, -corner[1]], [0, 0, 1]])

    # A tablet gives many points to a pixel, and each is slow to draw. A corner is moved by less than the spacing.
    counts = strokes.counts[strokes.counts > 0]
    kept = np.diff(Lines(pixels, counts).travelled()[0] // _SPACING, prepend=-1) > 0
    ends = np.cumsum(counts)
    kept[ends - 1] = kept[ends - counts] = True
    fixed, radii, lines = np.round(pixels[kept] * 2**_FRACTION).astype(np.int32), radii[kept], paint.lines[kept]

    picture, ends = _wash(points, strokes.counts, paint, size), np.cumsum(kept)[ends - 1].tolist()
    for stroke, start, stop in zip(np.flatnonzero(strokes.counts), [0, *ends], ends):
        span, blend = slice(start, stop), BLENDS[paint.blends[stroke]]
        if paint.fills[stroke, :, 3].any() and stop - start > 2:
            gradient = GRADIENTS[paint.gradients[stroke]]
            _fill(picture, fixed[span], paint.fills[stroke], gradient, paint.ramps[stroke] @ to_own, blend)
        if lines[span, 3].any():
            _line(picture, fixed[span], radii[span], lines[span], blend)
    return picture


def _wash(points: np.ndarray, counts: np.ndarray, paint: Paint, size: int) -> np.ndarray:
    """What has no fill is white, or in a drawing of coloured lines has the colour of the nearest."""
    red, green, blue, alpha = paint.lines.T
    coloured = (np.maximum(np.abs(red - green), np.abs(green - blue)) > _GREY) & (alpha > 0)
    if coloured.sum() <= 0.5 * (alpha > 0).sum() or paint.fills[..., 3].any():
        return np.full((size, size, 3), 255, np.uint8)
    dense = Lines(points, counts[counts > 0]).subdivided(2 / _WASH_SIZE)
    owners = np.flatnonzero(counts)[dense.owner]
    starts = np.cumsum(counts) - counts
    wanted = coloured[starts[owners]]
    column, row = np.round(to_pixels(dense.points[wanted], _WASH_SIZE)).clip(0, _WASH_SIZE - 1).astype(int).T
    colours = np.full((3, _WASH_SIZE, _WASH_SIZE), 255, np.uint8)
    colours[:, row, column] = to_srgb(paint.lines[starts[owners[wanted]], :3]).T
    colours = spread(colours, mark(dense.points[wanted], _WASH_SIZE))
    return cv2.resize(cv2.medianBlur(cv2.merge(list(colours)), 5), (size, size))


def _fill(
    picture: np.ndarray, outline: np.ndarray, colours: np.ndarray, gradient: str, ramp: np.ndarray, blend: str
) -> None:
    if gradient == "solid" and blend == "regular" and colours[0, 3] >= 1:
        cv2.fillPoly(picture, [outline], to_srgb(colours[0, :3]).tolist(), cv2.LINE_8, _FRACTION)
        return
    patch, corner = _patch(picture, outline, 1)
    if not patch.size:
        return
    inside = cv2.fillPoly(np.zeros(patch.shape[:2], np.uint8), [outline - (corner << _FRACTION)], [1], shift=_FRACTION)
    rows, columns = np.nonzero(inside)
    over = colours[:1]
    if gradient != "solid":
        u, v = ramp[:, :1] * (columns + corner[0]) + ramp[:, 1:2] * (rows + corner[1]) + ramp[:, 2:]
        share = (u if gradient == "linear" else np.hypot(2 * u - 1, 2 * v - 1)).clip(0, 1)
        over = colours[0] + share[:, None] * (colours[1] - colours[0])
    patch[rows, columns] = _mixed(patch[rows, columns], over, blend)


def _line(picture: np.ndarray, path: np.ndarray, radii: np.ndarray, colours: np.ndarray, blend: str) -> None:
    """A stroke does not darken where it crosses itself."""
    widths = np.round(2 * radii - 0.5).clip(1).astype(int)
    if blend == "regular" and colours[0, 3] >= 1 and (colours == colours[0]).all():
        colour = to_srgb(colours[0, :3]).tolist()
        for start, stop in _runs(widths):
            _draw(picture, path[start : stop + 1], colour, widths[start], cv2.LINE_AA)
        return
    patch, corner = _patch(picture, path, widths.max())
    if not patch.size:
        return
    if len(path) < 200:  # Colours run evenly from point to point.
        between = np.linspace(0, len(path) - 1, 8 * len(path) - 7)
        path, colours, widths = (_interpolated(each, between) for each in (path, colours, widths[:, None]))
        path, widths = path.astype(np.int32), widths[:, 0].round().astype(int)
    owner, path = np.full(patch.shape[:2], -1, np.int32), path - (corner << _FRACTION)
    for start, stop in _runs(np.column_stack([widths, np.round(np.sqrt(colours.clip(0)) * 100)])):
        _draw(owner, path[start : stop + 1], [start], widths[start], cv2.LINE_8)
    covered = owner >= 0
    patch[covered] = _mixed(patch[covered], colours[owner[covered]], blend)


def _interpolated(rows: np.ndarray, at: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(at, np.arange(len(rows)), column) for column in rows.T])


def _runs(rows: np.ndarray) -> list[tuple[int, int]]:
    """The start and the end of each stretch of equal rows."""
    changes = (np.flatnonzero((rows[1:] != rows[:-1]).reshape(len(rows) - 1, rows[0].size).any(1)) + 1).tolist()
    return list(zip([0, *changes], [*changes, len(rows)]))


def _draw(picture: np.ndarray, path: np.ndarray, colour: list[int], width: int, kind: int) -> None:
    cv2.polylines(picture, [path if len(path) > 1 else path.repeat(2, 0)], False, colour, int(width), kind, _FRACTION)


def _patch(picture: np.ndarray, path: np.ndarray, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """The part of the picture around a path, and its first column and row."""
    low, high = ((path.min(0) >> _FRACTION) - margin).clip(0), ((path.max(0) >> _FRACTION) + margin + 1).clip(0)
    return picture[low[1] : high[1], low[0] : high[0]], low.astype(np.int32)


def _mixed(under: np.ndarray, over: np.ndarray, blend: str) -> np.ndarray:
    """(N, 3) sRGB with (N or 1, 4) linear paint over it."""
    light, over = to_linear(under), over.astype(np.float32)
    return to_srgb(light + over[:, 3:].clip(0, 1) * (_BLENDED[blend](light, over[:, :3]) - light))
