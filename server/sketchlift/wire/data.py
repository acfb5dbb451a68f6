"""What goes into a request and what comes out, the same in one process as across a socket."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError
from .vocabulary import CHOICES

MOST_FUSED = 16
MOST_POINTS = 2_000_000
KINDS = ("reconstruct", "segment", "vary", "redraw", "rebuild", "ink")
FEWEST_FACES = 100
THICKNESSES = (0.1, 4)
_LONGEST_POINT = 8  # A tablet may add pressure, tilt, time and the like.


@dataclass(frozen=True)
class Strokes:
    """Polylines end to end: `points` (N, 2) with y down, of which each stroke takes its share in `counts` (S,)."""

    points: np.ndarray
    counts: np.ndarray

    @classmethod
    def from_lists(cls, strokes: Iterable[ArrayLike], xs_and_ys: bool = False) -> "Strokes":
        """Each stroke is a list of points, or as in Quick, Draw! a list of xs and a list of ys.

        The strokes' shapes tell which, if `xs_and_ys` does not. Further values, such as pressure, are passed over.
        """
        try:
            given: list[Any] = list(strokes)
            if xs_and_ys or _are_xs_and_ys(given):
                given = [np.column_stack([stroke[0], stroke[1]]) if len(stroke) else () for stroke in given]
            lines = [_line(stroke) for stroke in given]
        except (TypeError, ValueError, LookupError, OverflowError) as error:
            raise InputError("Each stroke must be a list of [x, y] points.") from error
        return cls(np.concatenate([np.empty((0, 2)), *lines]), np.array([len(line) for line in lines], np.int64))

    def by_stroke(self, values: np.ndarray) -> list[np.ndarray]:
        """Values for each point, as an array for each stroke."""
        return np.split(values, np.cumsum(self.counts)[:-1])

    def to_lists(self) -> list[list[list[float]]]:
        return [stroke.tolist() for stroke in self.by_stroke(self.points)]


def _are_xs_and_ys(strokes: list[Any]) -> bool:
    """Such strokes all have two or three rows, which are as long as the stroke. A drawing's points are all one size."""
    if any(len(stroke) not in (0, 2, 3) or len(set(map(len, stroke))) > 1 for stroke in strokes):
        return False
    lengths = {len(stroke[0]) for stroke in strokes if len(stroke)}
    if lengths <= {2} or lengths == {3} or lengths == {1}:
        return False
    if max(lengths) > _LONGEST_POINT or (len(lengths) > 1 and lengths != {2, 3}):
        return True
    raise InputError(
        "The strokes could be lists of points or lists of xs and ys, "
        'so give each point just [x, y], or put xs and ys under the key "drawing".'
    )


def _line(stroke: Any) -> np.ndarray:
    plain = isinstance(stroke, np.ndarray) or set(map(len, stroke)) == {2}
    points = np.asarray(stroke)[:, :2] if plain else np.asarray([point[:2] for point in stroke])
    if isinstance(stroke, str | dict) or points.dtype.kind not in "iuf":
        raise ValueError
    return points.reshape(len(points), 2)


# Strokes, an image's pixels (rows from the top), or the content of an image file or a strokes file.
Drawing = Strokes | np.ndarray | bytes


@dataclass(frozen=True)
class Options:
    """docs/command-line.md says what each does."""

    quality: str = "standard"
    solver: str = "grid"
    symmetry: str = "auto"
    category: str = "auto"
    view: str = "auto"
    flip_depth: bool = False
    variants: int | None = None
    thickness: float = 1
    faces: int | None = None
    sensitivity: float = 0.5
    crop: tuple[float, ...] = (0, 0, 0, 0)
    surface: str = "auto"

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            check_choice(name, getattr(self, name), allowed)
        check_choice("flip_depth", self.flip_depth, (False, True))
        if self.variants is not None:
            check_number("number of variants", self.variants, int, 0, MOST_FUSED)
        if self.faces is not None:
            check_number("number of faces", self.faces, int, FEWEST_FACES, 10_000_000)
        check_number("thickness", self.thickness, float, *THICKNESSES)
        check_number("sensitivity", self.sensitivity, float, 0, 1)
        if not isinstance(self.crop, tuple | list) or len(self.crop) != 4:
            raise InputError("A crop is four shares of the image: what to cut from its left, top, right and bottom.")
        for share in self.crop:
            check_number("crop", share, float, 0, 1)
        if self.crop[0] + self.crop[2] >= 1 or self.crop[1] + self.crop[3] >= 1:
            raise InputError("The crop leaves nothing of the image, so cut less.")

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Options":
        for name in values:
            check_choice("option", name, tuple(each.name for each in fields(cls)))
        return cls(**values)


def check_choice(name: str, value: object, allowed: tuple[object, ...]) -> None:
    if not isinstance(value, str | int) or value not in allowed:
        raise InputError(f"Unknown {name} {value!r:.60}: choose from {', '.join(map(str, allowed))}.")


def check_number(name: str, value: Any, kind: type, low: float, high: float) -> None:
    is_number = isinstance(value, Integral if kind is int else Real)
    if not (is_number and low <= value <= high):
        raise InputError(f"The {name} must be a {'whole ' * (kind is int)}number from {low} to {high}.")


@dataclass(frozen=True)
class Mesh:
    """`vertices` (V, 3) and triangles `faces` (F, 3), anticlockwise from outside.

    An exact mesh numbers each triangle's polygon in `polygons` (F,). A polygon is a disc of triangles.
    """

    vertices: np.ndarray
    faces: np.ndarray
    polygons: np.ndarray | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Rebuilt(Mesh):
    """A mesh through a cloud. `nearest` (V,) names a point by each vertex, whose part and colour it can take."""

    nearest: np.ndarray


@dataclass(frozen=True)
class Picture:
    """(rows, columns, 4) uint8 `pixels`, rows from the top."""

    pixels: np.ndarray


@dataclass(frozen=True)
class PointCloud:
    """`points` (N, 3) and their outward unit `normals` (N, 3)."""

    points: np.ndarray
    normals: np.ndarray


@dataclass(frozen=True)
class Result:
    """`to_upright` is the (4, 4) matrix that takes the mesh and the cloud, as they are, to the upright frame.

    `vertex_parts` (V,) and `point_parts` (N,) index `part_names`.
    """

    mesh: Mesh
    cloud: PointCloud
    category: str
    to_upright: np.ndarray
    part_names: tuple[str, ...]
    vertex_parts: np.ndarray
    point_parts: np.ndarray

    def moved(self, matrix: np.ndarray) -> "Result":
        """The result under a (4, 4) rotation, uniform scale and translation."""
        linear, offset = matrix[:3, :3].T, matrix[:3, 3]
        return replace(
            self,
            mesh=replace(self.mesh, vertices=self.mesh.vertices @ linear + offset),
            cloud=PointCloud(
                self.cloud.points @ linear + offset, self.cloud.normals @ (linear / np.linalg.norm(linear[0]))
            ),
            to_upright=self.to_upright @ np.linalg.inv(matrix),
        )


@dataclass(frozen=True)
class Segmentation:
    """`point_units` (N,) is the unit of each point of the `lines`. `names` and `parents` have a row for each unit.

    `knot_points` (K, 2) are in the lines' own frame, and `knot_units` (K, 2) are the units that meet at each.
    """

    category: str | None
    names: tuple[str | None, ...]
    parents: tuple[int | None, ...]
    lines: Strokes
    point_units: np.ndarray
    knot_points: np.ndarray
    knot_units: np.ndarray

    @property
    def units(self) -> list[list[int]]:
        return [each.tolist() for each in self.lines.by_stroke(self.point_units)]

    @property
    def parts(self) -> list[list[str | None]]:
        return [[self.names[unit] for unit in stroke] for stroke in self.units]

    @property
    def template(self) -> list[dict[str, Any]]:
        return [{"name": name, "parent": parent} for name, parent in zip(self.names, self.parents)]

    @property
    def knots(self) -> list[dict[str, Any]]:
        return [{"at": at, "units": pair} for at, pair in zip(self.knot_points.tolist(), self.knot_units.tolist())]

    @property
    def strokes(self) -> list[list[list[float]]]:
        return self.lines.to_lists()


@dataclass(frozen=True)
class Drawings:
    """New drawings, and whether the one that they came from was strokes and not an image."""

    each: tuple[Strokes, ...]
    from_strokes: bool


@dataclass(frozen=True)
class Request:
    """A piece of work, wherever it is done. `rebuild` takes a cloud, and the other kinds a drawing.

    `count`, `strength` and `seed` are for `vary`. A request replaces any earlier one with the same `live` key.
    """

    kind: str
    source: Drawing | PointCloud
    side: Drawing | None = None
    options: Options = Options()
    count: int = 4
    strength: float = 1
    seed: int = 0
    live: str | None = None

    def __post_init__(self) -> None:
        check_choice("kind of request", self.kind, KINDS)
        check_number("number of variants", self.count, int, 1, 256)
        check_number("strength", self.strength, float, 0, 3)
        check_number("seed", self.seed, int, 0, 2**63)
        if isinstance(self.source, PointCloud) != (self.kind == "rebuild") or isinstance(self.side, PointCloud):
            raise InputError("A mesh is rebuilt from a point cloud, and everything else is made from a drawing.")


Answer = Result | Segmentation | Drawings | Rebuilt | Picture
