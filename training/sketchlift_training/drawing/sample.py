"""One training sample: a shape, posed before a camera, drawn by a hand, with its target maps."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from sketchlift.geometry.frames import FILL, SIDE, camera, pixel_centres, to_pixels
from sketchlift.geometry.planes import shrunk
from sketchlift.geometry.raster import INK_SIZE
from sketchlift.sketch.lines import Lines
from sketchlift.views.maps import Maps
from sketchlift.views.network import MAP_SIZE, NO_SHADES
from sketchlift.wire.vocabulary import CATEGORIES, VIEWS

from ..render import face_normals, render
from ..shapes.shape import centred
from .hand import Hand, draw, pick_hand
from .painting import as_read
from .subject import Subject
from .targets import fine_normals, target_maps

_WAVE_NUMBERS = np.geomspace(0.012, 0.06, 6)[:, None]
HINTED = 0.35  # The share of samples that are told their category.
_IN_PERSPECTIVE = 0.18
STYLES = ("clean", "rough", "doodle")
# Nobody doodles an intricate model, so those are more often traced.
_STYLE_ODDS = {"simple": [0.36, 0.22, 0.42], "intricate": [0.52, 0.31, 0.17]}

# The odds of VIEWS. People favour the profile of a long thing, the more so in a doodle.
_LONG = ("quadruped", "bird", "fish", "vehicle", "gun", "vessel")
_ANY_ANGLE = ("airplane", "fish", "food", "gun", "tool")
_VIEW_ODDS: dict[str | None, tuple[list[float], list[float]]] = {
    "long": ([0.03, 0.27, 0.01, 0.69], [0.03, 0.7, 0.0, 0.27]),
    "airplane": ([0.01, 0.13, 0.13, 0.73], [0.0, 0.17, 0.2, 0.63]),
    "human": ([0.33, 0.06, 0.0, 0.61], [0.7, 0.05, 0.0, 0.25]),
    "chair": ([0.13, 0.1, 0.01, 0.76], [0.2, 0.08, 0.0, 0.72]),
    "prop": ([0.33, 0.05, 0.01, 0.61], [0.6, 0.05, 0.0, 0.35]),
    "building": ([0.33, 0.04, 0.0, 0.63], [0.7, 0.03, 0.0, 0.27]),
    None: ([0.4, 0.05, 0.0, 0.55], [0.65, 0.05, 0.0, 0.3]),
    "other": ([0.16, 0.1, 0.02, 0.72], [0.55, 0.1, 0.01, 0.34]),
}


class Sample(NamedTuple):
    """Rasters are bool. Indices are -1, and angles and `symmetric` NaN, where they are unknown or withheld."""

    ink: np.ndarray
    side: np.ndarray
    shades: np.ndarray
    category_hint: int
    view_hint: int
    maps: np.ndarray
    mask_weight: np.ndarray
    category: int
    azimuth: float
    elevation: float
    symmetric: float


class Pose(NamedTuple):
    vertices: np.ndarray
    view: int
    azimuth: float
    elevation: float


def pick_view(rng: np.random.Generator, category: str | None, doodle: bool) -> tuple[int, float, float]:
    """An index into VIEWS, an azimuth and an elevation."""
    odds = _VIEW_ODDS["long"] if category in _LONG else _VIEW_ODDS.get(category, _VIEW_ODDS["other"])
    view, way = int(rng.choice(len(VIEWS), p=odds[doodle])), rng.choice([-1, 1])
    loose = rng.random() < (0.75 if doodle else 0.25)
    turn, tilt = loose * rng.normal(0, 7), loose * abs(rng.normal(0, 20 if category in ("chair", "vessel") else 8))
    match VIEWS[view]:
        case "front":
            return view, turn, min(tilt, 40)
        case "side":
            return view, 90 * way + turn, min(tilt, 40)
        case "top" if category == "airplane" and doodle:
            return view, 180 + rng.normal(0, 20), 90 - min(tilt, 30)
        case "three-quarter" if category == "airplane" and doodle and rng.random() < 0.8:
            # A body drawn across the page, with a wing above and a wing below, is seen from the side and from above.
            return view, 90 * way + rng.normal(0, 14), rng.uniform(38, 56)
        case "top" if category == "airplane":
            return view, rng.choice([90, 90, 90, 90, 180, 0]) * way + 2 * turn, 90 - loose * rng.uniform(0, 50)
        case "top":
            return view, turn, 90 - min(tilt, 30)
    azimuth = rng.uniform(17, 68) + 90 * (rng.random() < 0.05)
    return (
        view,
        way * azimuth,
        rng.uniform(3, 33) + (13 if category == "chair" else 8) * doodle
        if rng.random() < 0.88
        else rng.uniform(-5, 50),
    )


def pose(subject: Subject, style: str, hand: Hand, rng: np.random.Generator, dimensions: int) -> Pose:
    """The subject as this hand sees it, scaled so that its first `dimensions` axes fit the canvas."""
    view, azimuth, elevation = pick_view(rng, subject.category, style == "doodle")
    lens = camera(azimuth, elevation)
    if style == "doodle" and rng.random() < 0.5:
        lens = _oblique(lens, VIEWS[view], rng)
    if subject.category in _ANY_ANGLE and style != "clean" and rng.random() < 0.2:
        lens = Rotation.from_rotvec([0, 0, rng.normal(0, 0.45)]).as_matrix() @ lens
    seen = subject.vertices @ lens.T
    if VIEWS[view] == "three-quarter" and rng.random() < _IN_PERSPECTIVE:
        # Depth is divided too, so that flat faces stay flat.
        seen = seen / (1 - seen[:, 2:] * rng.uniform(0.1, 0.35))
    posed = centred(_skewed(seen, hand.skew, rng))
    posed *= FILL * rng.uniform(0.975, 1.005) / max(np.abs(posed[:, :dimensions]).max(), 0.15)
    return Pose(posed, view, azimuth, elevation)


def synthesise(subject: Subject, rng: np.random.Generator, style: str | None = None) -> Sample:
    return with_fine_normals(subject, rng, style)[0]


def with_fine_normals(
    subject: Subject, rng: np.random.Generator, style: str | None = None, faithful: bool = False
) -> tuple[Sample, Callable[[], np.ndarray]]:
    """A sample, and a way to get its (3, INK_SIZE, INK_SIZE) normals, which are zero off the shape.

    The `style` is one of STYLES, or "painted". A `faithful` hand keeps its lines on the shape's, and adds no
    marks that the shape lacks.
    """
    style = style or rng.choice(STYLES, p=_STYLE_ODDS["simple" if subject.simple else "intricate"])
    painted, style = style == "painted" and not subject.shape.only_doodled, style.replace("painted", "clean")
    hand = pick_hand(rng, style)
    if subject.shape.only_doodled:
        style, hand = "doodle", replace(pick_hand(rng, "doodle"), sticks=True, step=0.05, crease=60, seams=True)
    # Those who build a drawing from closed shapes leave their overlaps in, however steady their hand.
    overlaps = subject.shape.procedural and rng.random() < 0.1
    hand = replace(hand, see_through=max(hand.see_through, overlaps))
    if faithful:
        hand = replace(hand, slip=min(hand.slip, 0.4), marks=0, straight=1)
    if painted:
        hand = replace(hand, wobble=0, slip=0, see_through=0, hatches=0, sticks=False, gap=0)
    with_side = rng.random() < (0.1 if style == "doodle" else 0.22)
    posed, view, azimuth, elevation = pose(subject, style, hand, rng, dimensions=2 + with_side)
    fragments, normals = render(posed, subject.faces, INK_SIZE), face_normals(posed, subject.faces)
    wobble = Wobble(rng, hand.wobble)
    ink = wobble.ink(draw(subject, posed, fragments, normals, hand, rng))
    ink, shades = as_read(subject, fragments.face[0], normals, ink, rng) if painted else (ink, NO_SHADES)
    side = draw_view(subject, posed @ SIDE.T, hand, rng) if with_side else np.zeros_like(ink)
    category = CATEGORIES.index(subject.category) if subject.category else -1
    maps = target_maps(subject, posed, fragments, normals, wobble.source(), from_above=elevation > 3)
    # Unless it is told otherwise, the network should take a circle for a ball, and not for a table from above.
    misleading = category >= 0 and (
        _bare(ink, Maps.split(maps).mask[0]) or (VIEWS[view] == "top" and subject.category != "airplane")
    )
    sample = Sample(
        ink,
        side,
        shades,
        category if misleading or rng.random() < HINTED else -1,
        view if misleading or rng.random() < 0.2 else -1,
        maps,
        np.ones((MAP_SIZE, MAP_SIZE), np.float32),
        category,
        float(azimuth),
        float(elevation),
        float(subject.symmetric),
    )
    return sample, lambda: fine_normals(fragments, normals, wobble.source(INK_SIZE))


def _bare(ink: np.ndarray, mask: np.ndarray) -> bool:
    """Whether the drawing is only the outline of a round or a square thing."""
    box = mask.any(0).sum() * mask.any(1).sum()
    return bool(mask.sum() > 0.75 * box and (ink[::2, ::2] & shrunk(mask > 0, 9)).sum() < 6)


def draw_view(subject: Subject, posed: np.ndarray, hand: Hand, rng: np.random.Generator) -> np.ndarray:
    """The ink for a subject whose vertices are at `posed` in the canvas frame."""
    fragments, normals = render(posed, subject.faces, INK_SIZE), face_normals(posed, subject.faces)
    return Wobble(rng, hand.wobble).ink(draw(subject, posed, fragments, normals, hand, rng))


def _oblique(lens: np.ndarray, view: str, rng: np.random.Generator) -> np.ndarray:
    """People keep the nearest face square to the page and slant the rest, and slant wings that they see from above."""
    shear = np.eye(3)
    if view == "top":
        shear[0, 1] = rng.normal(0, 0.45)
    else:
        widest = 0 if abs(lens[0, 0]) > abs(lens[0, 2]) else 2
        shear[1, 0] = -lens[1, widest] / lens[0, widest]
    return shear @ lens


def _skewed(v: np.ndarray, amount: float, rng: np.random.Generator) -> np.ndarray:
    """Perspective, a lean, and proportions that drift across the page."""
    if not amount:
        return v
    x, y, z = v.T
    terms = np.stack([x, y, x * y, x * x, y * y, z], 1)
    flat = v[:, :2] + terms @ (rng.normal(0, 0.055, (6, 2)) * amount)
    return np.column_stack([flat * (1 + amount * rng.uniform(-0.08, 0.25) * z[:, None]), z])


class Wobble:
    """A smooth, small displacement of the page, in ink pixels, shared by the ink and the targets."""

    def __init__(self, rng: np.random.Generator, amount: float) -> None:
        self.waves = (rng.normal(size=(6, 2)) * _WAVE_NUMBERS).astype(np.float32)
        self.phases = rng.uniform(0, 2 * np.pi, 6).astype(np.float32)
        self.sizes = (rng.normal(size=(6, 2)) * amount * 0.018 / _WAVE_NUMBERS).astype(np.float32)

    def shift(self, points: np.ndarray) -> np.ndarray:
        return np.sin(points.astype(np.float32) @ self.waves.T + self.phases) @ self.sizes

    def ink(self, strokes: list[np.ndarray]) -> np.ndarray:
        if not strokes:
            return np.zeros((INK_SIZE, INK_SIZE), bool)
        points = np.concatenate(strokes)
        moved = (points + self.shift(points + self.shift(points)) + 0.5) * (2 / INK_SIZE) - 1
        return Lines(moved, np.array([len(stroke) for stroke in strokes])).raster()

    def source(self, size: int = MAP_SIZE) -> np.ndarray:
        """(2, size, size): where each pixel of a map was before the displacement."""
        # On a grid, each wave is a product of one along the rows and one along the columns.
        ticks = to_pixels(pixel_centres(size), INK_SIZE)
        across, upward = np.outer(self.waves[:, 0], ticks), np.outer(ticks, self.waves[:, 1]) + self.phases
        by_row = np.hstack([np.sin(upward), np.cos(upward)]) * np.tile(self.sizes.T, 2)[:, None]
        return np.stack(np.meshgrid(ticks, ticks)) - by_row @ np.vstack([np.cos(across), np.sin(across)])
