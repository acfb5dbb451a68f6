"""What is drawn on a made page: a shape in lines or in paint, a person's doodle, or a picture with transparency."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from sketchlift.geometry.frames import to_pixels
from sketchlift.geometry.planes import blurred, grown, labelled, shrunk
from sketchlift.geometry.raster import INK_SIZE
from sketchlift.sketch.lines import Lines
from sketchlift.sketch.regions import enclosed

from ..dice import Rng, one_of
from ..drawing.hand import Hand, draw, pick_hand
from ..drawing.painting import in_paint
from ..drawing.people import Doodle, jostled
from ..drawing.sample import STYLES, pose
from ..drawing.subject import Subject
from ..render import face_normals, render

SIZE = INK_SIZE


@dataclass(frozen=True)
class Figure:
    """Rasters are uint8 and SIZE wide, with rows running down, and `strokes` are in their pixels.

    `strokes` is None where the true lines are unknown, and is `inked` if a pen goes over them. `paint` is RGBA,
    premultiplied. `truth` has three planes: what is solid, the subject with its holes, and where solid is unknown.
    """

    strokes: list[np.ndarray] | None
    inked: bool
    paint: np.ndarray | None
    truth: np.ndarray

    @property
    def box(self) -> np.ndarray:
        """(2, 2) corners."""
        left, top, width, height = cv2.boundingRect(np.ascontiguousarray(self.truth[..., 1]))
        return np.array([[left, top], [left + max(width, 1), top + max(height, 1)]], float)


def outlined(subject: Subject, rng: Rng) -> Figure:
    style = "doodle" if subject.shape.only_doodled else one_of(rng, STYLES, [0.45, 0.3, 0.25])
    hand = pick_hand(rng, style)
    posed = pose(subject, style, hand, rng, 2).vertices
    fragments = render(posed, subject.faces, SIZE)
    strokes = _downward(draw(subject, posed, fragments, face_normals(posed, subject.faces), hand, rng))
    solid, line = np.ascontiguousarray(fragments.hits[::-1] > 0), _raster(strokes)
    if style == "doodle":
        return _doodled(strokes, solid & enclosed(line, 25, 25))
    return Figure(strokes, True, None, _truth(solid, enclosed(solid | line, 3, 3), np.zeros_like(solid)))


def by_hand(doodle: Doodle, rng: Rng) -> Figure:
    strokes = _downward([to_pixels(stroke, SIZE) for stroke in jostled(doodle, rng)])
    return _doodled(strokes, enclosed(_raster(strokes), 7, 7))


def _doodled(strokes: list[np.ndarray], solid: np.ndarray) -> Figure:
    line = _raster(strokes)
    return Figure(strokes, True, None, _truth(solid, enclosed(solid | line, 3, 3), enclosed(line, 31, 25)))


def painted(subject: Subject, rng: Rng, inked_share: float = 0.42) -> Figure:
    """Its lines are those of its shape, and not the edges of its patterns, shades or highlights."""
    inked = rng.random() < inked_share
    marks = int(rng.integers(4)) if inked and rng.random() < 0.4 else 0
    hand = Hand(crease=rng.uniform(42, 52), pen=1.2, marks=marks)
    posed = pose(subject, "clean", hand, rng, 2).vertices
    fragments, normals = render(posed, subject.faces, SIZE), face_normals(posed, subject.faces)
    strokes = _downward(draw(subject, posed, fragments, normals, hand, rng))
    face = np.ascontiguousarray(fragments.face[0, ::-1])
    solid, lit = face >= 0, in_paint(subject, face, normals, _raster(strokes), inked, rng)
    paint = np.dstack([lit, np.ones((SIZE, SIZE), np.float32)]) * solid[..., None]
    truth = _truth(solid, enclosed(solid, 3, 3), np.zeros_like(solid))
    return Figure(strokes, inked, (255 * blurred(paint, 0.45)).astype(np.uint8), truth)


def pictured(path: Path) -> Figure | None:
    """None if the picture's alpha is not the mask of one thing."""
    with Image.open(path) as file:
        image = file.convert("RGBA")
    image = image.crop(image.getchannel("A").getbbox()).convert("RGBa")
    size = np.maximum(np.array(image.size) * 0.92 * SIZE / max(image.size), 1).astype(int)
    square = Image.new("RGBa", (SIZE, SIZE))
    square.paste(image.resize(tuple(size), Image.Resampling.BILINEAR), tuple((SIZE - size) // 2))
    paint = np.asarray(square)
    alpha = paint[..., 3]
    solid, whole = alpha > 127, enclosed(alpha > 60, 3, 3)
    pieces = np.bincount(labelled(grown(whole, 5))[0][whole])
    veiled = shrunk((alpha > 10) & (alpha < 235), 3).sum() > 0.03 * solid.sum()
    if solid.sum() < 500 or solid.sum() > 0.9 * size.prod() or pieces.max() < 0.9 * pieces.sum() or veiled:
        return None
    hollow = solid.sum() < 0.7 * whole.sum() or shrunk(solid, 7).sum() < 0.3 * solid.sum()  # Lines with no fill.
    truth = _truth(solid, whole, enclosed(solid, 21, 21) & ~solid & hollow)
    truth[..., 0] = alpha
    return Figure(None, False, paint, truth)


def _truth(*planes: np.ndarray) -> np.ndarray:
    return np.dstack(planes).astype(np.uint8) * 255


def _downward(strokes: list[np.ndarray]) -> list[np.ndarray]:
    return [stroke * [1, -1] + [0, SIZE - 1] for stroke in strokes if len(stroke)]


def _raster(strokes: list[np.ndarray]) -> np.ndarray:
    if not strokes:
        return np.zeros((SIZE, SIZE), bool)
    points = (np.concatenate(strokes) + 0.5) * (2 / SIZE) - 1
    return Lines(points, np.array([len(stroke) for stroke in strokes])).raster(SIZE)
