"""The relief that the drawing's inner lines call for, where it is too fine for the networks to have given it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.frames import pixel_centres
from ..geometry.planes import blurred, depth_in, grown, labelled, sampled, spread
from ..geometry.raster import INK_SIZE, cells_of
from ..geometry.vectors import dots, unit
from ..sketch.lines import Lines, trace
from ..solid.first_pass import FirstPass

_PIXEL = 2 / INK_SIZE
_SHARP = 1.1  # About the angle, in radians, of a fold that needs no help.
_STEP = 3.5  # In pixels.
_RIDGE = 0.35  # A line that already bulges by this much is raised, and any other is sunk.
_WIDEST_MARK = 0.15 * INK_SIZE  # Its radius.
_ROUND = 14.5  # Perimeter squared over area: a circle has 12.6 and a square 16.


@dataclass(frozen=True)
class Creases:
    """Points along the lines and unit vectors `across` them, both (N, 2); `inner` ones are on no outline or step.

    `lacking` (N,) is the share of a sharp fold that the surface still needs there: positive for a ridge, negative for
    a valley. `nearest` (INK_SIZE, INK_SIZE) numbers a point by each pixel.
    """

    points: np.ndarray
    across: np.ndarray
    inner: np.ndarray
    lacking: np.ndarray
    nearest: np.ndarray


def creases_of(ink: np.ndarray, first: FirstPass) -> Creases:
    lines = trace(ink).resampled(0.7 * _PIXEL).smoothed(8)
    across = unit(lines.headings(2)[:, ::-1] * [1, -1])
    sides = [lines.points + way * _PIXEL * across for way in (2, -2)]
    ahead, behind = (unit(sampled(first.normal, side).T) for side in sides)
    turn, mean = ahead - behind, unit(ahead + behind)
    drop = np.subtract(*(sampled(first.visible.front, side) for side in sides)) / _PIXEL
    step = np.abs(drop * mean[:, 2] + 4 * dots(mean[:, :2], across))
    facts = [np.sqrt(dots(turn, turn)), dots(turn[:, :2], across), step, sampled(first.edge, lines.points)]
    fold, bulge, step, edge = Lines(np.column_stack(facts), lines.counts).smoothed(12).points.T
    # Beside the outline or a step, the surface has turned away, and needs no more.
    inner = np.minimum(sampled(first.visible.outline, lines.points) / _PIXEL - 2, (_STEP - step) / 1.5).clip(0, 1)
    # Hatching and hidden lines are no edges, and get nothing.
    lacking = (1.3 * (1 - fold / _SHARP)).clip(0, 1) * (5 * edge - 2).clip(0, 1) * inner
    nearest = np.full(ink.shape, -1)
    nearest[cells_of(lines.points, INK_SIZE)] = np.arange(len(lines.points))
    sense = (10 * (bulge - _RIDGE)).clip(-1, 1)
    return Creases(lines.points, across, inner > 0, sense * lacking, spread(nearest, nearest >= 0))


def marks_of(ink: np.ndarray, first: FirstPass, creases: Creases) -> np.ndarray:
    """Heights at the ink's size. Of closed marks clear of the outline, round ones swell and the others are let in."""
    heights = np.zeros(ink.shape, np.float32)
    islands, count = labelled(grown(ink, 3), 8)
    spots = pixel_centres(INK_SIZE)[np.argwhere(ink)[:, ::-1]]
    at_outline = np.bincount(islands[ink], sampled(first.visible.outline, spots) < 3 * _PIXEL, count + 1) > 0
    marks = ink & ~at_outline[islands]
    for contour in cv2.findContours(marks.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        # Only the contour of a hole has a positive area.
        area = cv2.contourArea(contour, oriented=True)
        if area < 6 or cv2.minEnclosingCircle(contour)[1] > _WIDEST_MARK:
            continue
        column, row = contour[:, 0].T
        box = np.s_[row.min() - 1 : row.max() + 2, column.min() - 1 : column.max() + 2]
        corner = (1 - int(column.min()), 1 - int(row.min()))
        filled = cv2.fillPoly(np.zeros(heights[box].shape, np.uint8), [contour], [1], offset=corner)
        inward = blurred(depth_in(filled > 0) - 1, 0.6).clip(0)
        share, deepest = np.abs(creases.lacking[creases.nearest[row, column]]).mean(), max(inward.max(), 0.5)
        if cv2.arcLength(cv2.approxPolyDP(contour, 1, True), True) ** 2 < _ROUND * area:
            heights[box] += share * inward * (1 - inward / deepest / 2) * min(0.9, 7 / deepest)
        else:
            heights[box] -= share * inward.clip(max=2) / 2
    return heights * _PIXEL
