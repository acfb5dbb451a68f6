"""A rendered shape in paint, and the lines that a page's reading would find in it."""

from functools import cache

import numpy as np

from sketchlift.geometry.planes import blurred, blurred_within, grown, resized
from sketchlift.geometry.raster import INK_SIZE
from sketchlift.networks.weights import SHIPPED, load_network
from sketchlift.sketch.covering import with_outline
from sketchlift.sketch.ink import ridges
from sketchlift.sketch.tracer import Tracer, lines_in
from sketchlift.views.network import MAP_SIZE, shades_of

from ..dice import Rng, axes, between, clouds, colour, one_of
from .subject import Subject


def in_paint(
    subject: Subject, face: np.ndarray, normals: np.ndarray, ink: np.ndarray, inked: bool, rng: Rng
) -> np.ndarray:
    """(S, S, 3) colours from 0 to 1, for a raster of each pixel's `face`. A pen will go over what is `inked`."""
    solid, normal = face >= 0, normals[face]
    if rng.random() < 0.5:  # Smooth shading, which keeps the folds that are drawn.
        apart = solid & ~grown(ink, 3)
        smooth = np.dstack(blurred_within(apart, rng.uniform(1, 3), *normal.transpose(2, 0, 1)))
        normal = np.where(apart[..., None], smooth, normal)
    base = _base(subject.piece, rng)[face]
    for _ in range(rng.choice(4, p=[0.48, 0.27, 0.16, 0.09])):
        where = _pattern(rng, normal)
        if rng.random() < 0.5 and solid.any():
            where &= subject.piece[face] == subject.piece[rng.choice(face[solid])]
        base[where] = colour(rng) if rng.random() < 0.5 else base[where] * rng.uniform(0, 1.6) + one_of(rng, [0, 0.4])
    lit = _lit(base, normal, rng).clip(0, 1)
    if inked and rng.random() < 0.3:  # Parts and markings that are as white as paper, and so look like holes.
        pieces = rng.random(subject.piece.max() + 1) < 0.3
        lit[pieces[subject.piece[face]] if rng.random() < 0.6 else _pattern(rng, normal)] = 1
    return lit


def as_read(
    subject: Subject, face: np.ndarray, normals: np.ndarray, ink: np.ndarray, rng: Rng
) -> tuple[np.ndarray, np.ndarray]:
    """The ink that is traced from a painting of the shape whose true lines are `ink`, and the painting's shades."""
    solid, inked = face >= 0, rng.random() < 0.3
    colours = in_paint(subject, face, normals, ink, inked, rng)
    colours[~solid] = 1 if rng.random() < 0.8 else colour(rng)
    if inked:
        colours *= 1 - (blurred(ink, rng.uniform(0.4, 0.9)) * rng.uniform(1, 3)).clip(max=1)[..., None]
    colours = blurred(colours, 0.45)
    shades = shades_of(resized(colours, MAP_SIZE), solid | (ink & inked))
    return ink if inked else _traced(colours, solid), shades


def _traced(colours: np.ndarray, solid: np.ndarray) -> np.ndarray:
    """As a page's paint is. The tracer misses some folds, and takes some shadows and patterns for lines."""
    likely = lines_in((255 * colours[::-1]).astype(np.uint8), _tracer())[::-1]
    likely, cover = (resized(plane, 2 * INK_SIZE) for plane in (likely, solid))
    return resized(with_outline(ridges(likely), cover.round()), INK_SIZE) > 0


@cache
def _tracer() -> Tracer:
    """Not by `ready`, which would put it on the GPU: samples are made on the CPU, in forked workers."""
    return load_network(Tracer, SHIPPED)[0].for_inference()


def _base(piece: np.ndarray, rng: Rng) -> np.ndarray:
    """(F, 3) colours."""
    kind = one_of(rng, ["any", "pale", "dark", "black and white"], [0.76, 0.1, 0.06, 0.08])
    light, strong = {"pale": ((0.85, 1), (0, 0.15)), "dark": ((0, 0.3), (0, 0.6))}.get(kind, ((0.35, 1), (0, 1)))
    palette = np.array([colour(rng, light, strong) for _ in range(rng.integers(1, 6))])
    if kind == "black and white":
        palette = np.array([[1] * 3] * 3 + [[0] * 3], np.float32)
    return palette[rng.integers(len(palette), size=piece.max() + 1)][piece]


def _pattern(rng: Rng, normal: np.ndarray) -> np.ndarray:
    """Stripes, checks, spots, patches, streaks, or a band that may have a zigzag, a little bent by the surface."""
    u, v = axes(INK_SIZE, one_of(rng, [0, np.pi / 2, rng.uniform(0, np.pi)]))
    u = u + one_of(rng, [0, 3, 8]) * normal[..., 2] + one_of(rng, [0, 0, 3]) * clouds(rng, INK_SIZE, 12)
    period = between(rng, 7, 64)
    match rng.integers(9):
        case 0:
            return u / period % 1 < rng.uniform(0.2, 0.5)
        case 1:
            return (u / period % 1 < 0.5) ^ (v / period % 1 < 0.5)
        case 2:
            return np.hypot(u / period % 1 - 0.5, v / period % 1 - 0.5) < rng.uniform(0.12, 0.35)
        case 3:
            return clouds(rng, INK_SIZE, between(rng, 5, 30)) > rng.uniform(0.3, 1.3)
        case 4 | 6 | 7 as kind:
            u, width = u - rng.normal(0, 30), between(rng, 3, 25)
            zigzag = np.abs(u - width * 2.4 * (np.abs(v / (2 * width + period / 2) % 1 - 0.5) - 0.25))
            return (np.abs(u) < width) & ((zigzag > rng.uniform(0.1, 0.35) * width + 0.5) | (kind == 4))
        case 5:
            return ((u / period % 1 < 0.2) | (v / period % 1 < 0.2)) & (clouds(rng, INK_SIZE, 3) > 0)
    return np.rot90(clouds(rng, INK_SIZE, between(rng, 4, 12), 5) > rng.uniform(0.9, 1.6), rng.integers(2)).copy()


def _lit(base: np.ndarray, normal: np.ndarray, rng: Rng) -> np.ndarray:
    """Flat, shaded or in cel bands, perhaps with highlights."""
    lamps = rng.normal([0, 0.4, 0.9], 0.5, (2, 3))
    facing, mirroring = (normal @ (lamp / np.linalg.norm(lamp)).astype(np.float32) for lamp in lamps)
    shade = facing.clip(0)
    if rng.random() < 0.45:
        shade = shade + 0.1 * clouds(rng, INK_SIZE, 10) if rng.random() < 0.3 else shade
        bands = int(rng.integers(1, 4))
        shade = np.floor(shade.clip(0, 0.999) * bands + rng.uniform(0.2, 0.7)) / np.float32(bands)
    lit = base * (1 - one_of(rng, [0, 0.25, 0.45, 0.6, 0.75], [0.1, 0.15, 0.3, 0.3, 0.15]) * (1 - shade))[..., None]
    if rng.random() < 0.35:
        shine = mirroring.clip(0) ** between(rng, 8, 60)
        shine = (shine > 0.6).astype(np.float32) if rng.random() < 0.5 else shine
        lit += (1 - lit) * (shine * min(rng.uniform(0.4, 1.3), 1))[..., None]
    if rng.random() < 0.2:  # Glints, put on with a brush along the form.
        glint = np.abs(mirroring - rng.uniform(0.75, 0.97)) < 0.03 * (clouds(rng, INK_SIZE, 6) + 0.3)
        lit[glint] += (1 - lit[glint]) * rng.uniform(0.5, 1)
    if rng.random() < 0.2:  # Crayon, watercolour or fur.
        lit *= (1 + rng.uniform(0.03, 0.15) * clouds(rng, INK_SIZE, between(rng, 6, 90), one_of(rng, [1, 3])))[
            ..., None
        ]
    return lit.astype(np.float32)
