"""Cases to score: read from a folder of cases, or made from shapes."""

import csv
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from sketchlift.geometry.frames import FILL, VIEWPOINTS, camera
from sketchlift.sketch.decode import decode
from sketchlift.wire.data import Mesh
from sketchlift.wire.errors import InputError
from sketchlift.wire.files import read_bytes

from ..drawing.hand import Hand, pick_hand
from ..drawing.sample import draw_view, pick_view
from ..drawing.subject import Subject, prepare
from ..shapes.library import Entry, list_shapes, read_mesh
from ..shapes.shape import centred


@dataclass(frozen=True)
class Case:
    """Images are uint8 grey with rows from the top. `truth` is in the drawing's sketch frame.

    `parts` has an index into PARTS for each of its faces.
    """

    category: str
    drawing: np.ndarray
    others: dict[str, np.ndarray]
    truth: Mesh | None
    parts: np.ndarray


def list_cases(folder: Path, style: str, sides: Sequence[str]) -> list[Callable[[], Case]]:
    """A way to get each case. From a shape pack, only the `dev` rows are used."""
    if not (folder / "cases.csv").is_file():
        return [partial(case_from, entry, style, sides) for entry in list_shapes(folder, "dev")]
    with (folder / "cases.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    if not rows or not all(row.get("id") for row in rows):
        raise InputError(f"{folder / 'cases.csv'} needs at least one row, and an id in each.")
    return [partial(_read, folder, row, style, sides) for row in rows]


def case_from(entry: Entry, style: str, sides: Sequence[str]) -> Case:
    """The shape's name seeds its view and its hand, so a case is the same in every run."""
    rng = np.random.default_rng(zlib.crc32(entry.name.encode(errors="replace")))
    return case_of(prepare(entry.load()), style, sides, rng)


def case_of(subject: Subject, style: str, sides: Sequence[str], rng: np.random.Generator) -> Case:
    posed = centred(subject.vertices @ camera(*pick_view(rng, subject.category, doodle=False)[1:]).T)
    hand = Hand() if style == "clean" else pick_hand(rng, style)

    def drawn(vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        vertices = vertices * FILL / np.abs(vertices[:, :2]).max()
        return np.where(draw_view(subject, vertices, hand, rng)[::-1], 0, 255).astype(np.uint8), vertices / 2

    drawing, truth = drawn(posed)
    others = {name: drawn(posed @ VIEWPOINTS[name].T)[0] for name in sides}
    return Case(subject.category or "other", drawing, others, Mesh(truth, subject.faces), subject.shape.parts)


def _read(folder: Path, row: dict[str, str], style: str, sides: Sequence[str]) -> Case:
    name, truth = row["id"], None
    if (folder / "truth").is_dir():
        shape = read_mesh(folder / "truth" / f"{name}.ply")
        truth = Mesh(shape.vertices, shape.faces)
    drawing = _square_image((folder / style if truth else folder) / f"{name}.png")
    others = {side: _square_image(folder / side / f"{name}.png") for side in sides}
    return Case(row.get("category") or "other", drawing, others, truth, np.zeros(0, int))


def _square_image(path: Path) -> np.ndarray:
    image = decode(read_bytes(path))
    if not isinstance(image, Image.Image) or image.width != image.height or image.mode == "RGBA":
        raise InputError(f"{path} must be a square image of dark lines on opaque white.")
    return np.asarray(image.convert("L"))
