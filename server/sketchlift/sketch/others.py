"""Drawings of the same thing from other sides, brought to the main drawing's measures."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..geometry.frames import FILL, VIEWPOINTS, camera, pixel_centres, to_pixels
from ..geometry.raster import mark
from ..wire.errors import InputError
from .artwork import Artwork
from .lining import marks_along, warp_onto

# In this order, the first that shows an axis is what the later ones are lined up with.
CAMERAS = {name: (VIEWPOINTS | {"left": camera(-90, 0)})[name].round() for name in ("side", "left", "back", "top")}
_MOST_RATIO, _NO_MATTER = 1.45, 0.12  # Two measures of one side may differ by this factor, or this share of the size.
_MEASURES = ("wide", "tall", "deep")


@dataclass(frozen=True)
class Other:
    """The drawing called `name`. The (3, 3) `camera` turns the main drawing's canvas frame into its own.

    `warps` has for its x and its y a (2, N) table: places on the `artwork`'s canvas, and where they are in the `ink`.
    """

    name: str
    camera: np.ndarray
    ink: np.ndarray
    artwork: Artwork
    warps: tuple[np.ndarray, np.ndarray]

    @property
    def pixel(self) -> float:
        return self.artwork.pixel

    def picture(self, size: int, subject: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As the artwork's, in line with the ink."""
        picture, background = self.artwork.picture(size, subject)
        x, y = np.meshgrid(*(to_pixels(np.interp(pixel_centres(size), to, at), size) for at, to in self.warps))
        where = np.dstack([x, y]).astype(np.float32)
        return cv2.remap(picture, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), background  # type: ignore[call-overload]


def lined_up(main: np.ndarray, drawn: dict[str, tuple[np.ndarray, Artwork]]) -> tuple[float, tuple[Other, ...]]:
    """The unit of a canvas that holds them all, and the drawings on it.

    Each has (N, 2) points along its ink, in its own units and about its own middle, where its artwork lies.
    """
    halves = {name: np.abs(drawn[name][0]).max(0) for name in CAMERAS if name in drawn}
    size = _size(np.abs(main).max(0), halves)
    scale, others = size.max() / FILL, []
    marks = {axis: marks_along(main / size[:2], axis) for axis in (0, 1)}
    for name, half in halves.items():
        points, artwork = drawn[name]
        half = half.clip(1e-3 * half.max())
        axes, ways = axes_of(CAMERAS[name])
        wanted = size[axes] / scale
        unit = max(half.max() / FILL, (half / wanted).min())  # Of the artwork's canvas.
        warps = []
        for k in (0, 1):
            own = marks_along(points * ways[:2] / half, k)
            at, to = warp_onto(marks.setdefault(axes[k], own), own)[:, :: ways[k]] * ways[k]
            warps.append(np.stack([at * half[k] / unit, to * wanted[k]]))
        ink = mark(np.column_stack([np.interp(along / unit, *warp) for along, warp in zip(points.T, warps)]))
        others.append(Other(name, CAMERAS[name], ink, replace(artwork, scale=unit), (warps[0], warps[1])))
    return scale, tuple(others)


def axes_of(turn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a camera that looks along an axis: the axes that run right and up, and whether each runs that way or not."""
    return np.abs(turn[:2]).argmax(1), turn[:2].sum(1).astype(int)


def _size(main: np.ndarray, halves: dict[str, np.ndarray]) -> np.ndarray:
    """(3,) half the thing's width, height and depth. The main drawing gives the first two, and the others the last."""
    said: list[dict[str, float]] = [{"main": main[0]}, {"main": main[1]}, {}]
    for name, half in halves.items():
        axes, by = axes_of(CAMERAS[name])[0], int(name != "top")
        if main[by] < 0.02 * main.max() or half[by] < 0.02 * half.max():
            raise InputError(
                f"A {name} drawing is matched by {('width', 'height')[by]}, and one of the two drawings has none."
            )
        said[axes[1 - by]][name] = half[1 - by] * main[by] / half[by]
    for measure, lengths in zip(_MEASURES, said):
        least, most = (pick(lengths, key=lengths.__getitem__, default="") for pick in (min, max))
        if least and lengths[most] > max(_MOST_RATIO * lengths[least], lengths[least] + _NO_MATTER * main.max()):
            raise InputError(
                f"These drawings cannot be of one thing: the {most} drawing makes it "
                f"{lengths[most] / max(lengths[least], 0.01 * lengths[most]):.1f} times as {measure} as the {least} "
                "drawing does." + " A top drawing has the nearest side at the bottom." * ("top" in (least, most))
            )
    size = np.append(main, np.mean(list(said[2].values()) or 0))
    return size.clip(1e-3 * size.max())


def turned(ink: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A raster that the camera `old` saw, as seen by one that looks along the same axis either way."""
    axes, ways = axes_of(new @ old.T)
    return np.ascontiguousarray((ink.T if axes[0] else ink)[:: ways[1], :: ways[0]])


def profile_of(others: tuple[Other, ...]) -> np.ndarray | None:
    """The ink of a drawing from either side, facing as a side drawing does."""
    return next((turned(each.ink, each.camera, CAMERAS["side"]) for each in others if each.camera[2, 0]), None)
