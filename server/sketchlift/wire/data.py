"""What goes into a request and what comes out, the same in one process as across a socket."""

from dataclasses import KW_ONLY, dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from .edit import Edit
from .errors import InputError
from .skeleton import Figure, Rig, Rigged, Skeleton
from .strokes import Strokes
from .turnaround import names_in
from .vocabulary import CHOICES

MOST_FUSED = 16
MOST_SUBJECTS = 64
MOST_POINTS = 2_000_000
KINDS = ("reconstruct", "segment", "vary", "redraw", "rebuild", "ink", "page", "rig", "pose", "edit")
OTHER_SIDES = ("side", "top", "back")
FEWEST_FACES = 100
THICKNESSES = (0.1, 4)
TEXTURE_SIZES = (16, 4096)
USUAL_TEXTURE = 1024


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
    texture: int = 0
    colours: bool = False
    size: float | None = None
    device: str = "auto"
    rig: bool = False
    rest_pose: bool = False
    page: int = 1
    subjects: str = "auto"
    take: tuple[int, ...] = ()
    leave: tuple[int, ...] = ()
    turnaround: tuple[str, ...] = ()
    remember: bool = False

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            check_choice(name, getattr(self, name), allowed)
        check_choice("flip_depth", self.flip_depth, (False, True))
        if self.variants is not None:
            check_number("number of variants", self.variants, int, 0, MOST_FUSED)
        if self.faces is not None:
            check_number("number of faces", self.faces, int, FEWEST_FACES, 10_000_000)
        if not (isinstance(self.texture, Integral) and self.texture == 0):
            check_number("texture's side, if not 0,", self.texture, int, *TEXTURE_SIZES)
        for name in ("colours", "rig", "rest_pose", "remember"):
            check_choice(name, getattr(self, name), (False, True))
        if self.size is not None:
            check_number("size", self.size, float, 1e-6, 1_000_000)
        check_number("thickness", self.thickness, float, *THICKNESSES)
        check_number("sensitivity", self.sensitivity, float, 0, 1)
        object.__setattr__(self, "turnaround", names_in(self.turnaround))
        check_number("page", self.page, int, 1, 1_000_000)
        for name, numbers in (("take", self.take), ("leave", self.leave)):
            if not isinstance(numbers, tuple | list):
                raise InputError(f"The pieces to {name} must be a list of their numbers.")
            for number in numbers:
                check_number(f"piece to {name}", number, int, 1, 1000)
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
    `sharp` (F, 3) bool then tells which edges, each from a corner to the next, are shaded as creases.
    `colours` (V, 3) are uint8 sRGB. `uvs` (F, 3, 2), with v up, are for the PNG files `texture` and `normal_map`.
    """

    vertices: np.ndarray
    faces: np.ndarray
    _: KW_ONLY
    polygons: np.ndarray | None = None
    sharp: np.ndarray | None = None
    colours: np.ndarray | None = None
    uvs: np.ndarray | None = None
    texture: bytes | None = field(default=None, repr=False)
    normal_map: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Rebuilt(Mesh):
    """A mesh through a cloud. `nearest` (V,) names a point by each vertex, whose part and colour it can take."""

    nearest: np.ndarray


@dataclass(frozen=True)
class Picture:
    """(rows, columns, 4) uint8 `pixels`, rows from the top."""

    pixels: np.ndarray


@dataclass(frozen=True)
class Contents:
    """A page's pieces, in the order of their numbers. `owners` (P,) is each one's subject, or -1 if it is left out.

    `boxes` (P, 2, 2) are in the sketch frame. For strokes, `stroke_pieces` (S,) is each one's piece, or -1 if it is
    empty. For an image, `digests` (P,) change when a piece's pixels do.
    """

    boxes: np.ndarray
    owners: np.ndarray
    stroke_pieces: np.ndarray | None = None
    digests: np.ndarray | None = None

    @property
    def count(self) -> int:
        """Of subjects."""
        return int(self.owners.max()) + 1

    def only(self, subject: int, options: Options) -> Options:
        """Options by which the same page gives this subject alone."""
        take, leave = ((np.flatnonzero(each) + 1).tolist() for each in (self.owners == subject, self.owners != subject))
        return replace(options, subjects="one", take=tuple(take), leave=tuple(leave)) if self.count > 1 else options


@dataclass(frozen=True)
class PointCloud:
    """`points` (N, 3) and their outward unit `normals` (N, 3), and perhaps uint8 sRGB `colours` (N, 3)."""

    points: np.ndarray
    normals: np.ndarray
    colours: np.ndarray | None = None


def transformed(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """(N, 3) points under a (4, 4) matrix, which may be projective."""
    moved = matrix[:, :3] @ points.T + matrix[:, 3:]  # NumPy is slow along rows of three.
    return np.stack(moved[:3] / moved[3], 1)


@dataclass(frozen=True)
class Result:
    """`to_upright` is the (4, 4) matrix that takes the mesh and the cloud, as they are, to the upright frame.
    It is projective where it undoes perspective.

    `vertex_parts` (V,) and `point_parts` (N,) index `part_names`. A `mirrored` mesh is its own reflection in the
    upright frame's x = 0. A result of several subjects has their `categories` in reading order.
    The `memory`, if it was asked to remember, lets the next version hold what is not redrawn.
    """

    mesh: Mesh
    cloud: PointCloud
    category: str
    to_upright: np.ndarray
    part_names: tuple[str, ...]
    vertex_parts: np.ndarray
    point_parts: np.ndarray
    mirrored: bool = False
    rig: Rig | None = None
    categories: tuple[str, ...] = ()
    memory: bytes | None = field(default=None, repr=False)

    def moved(self, matrix: np.ndarray) -> "Result":
        """The result under a (4, 4) matrix, which may be projective."""
        # A normal moves as the plane through its point does.
        planes = np.vstack([self.cloud.normals.T, -np.einsum("ij,ij->i", self.cloud.normals, self.cloud.points)])
        normals = np.linalg.inv(matrix).T[:3] @ planes
        normals = np.stack(normals / (np.sqrt(np.einsum("ij,ij->j", normals, normals)) + 1e-300), 1)
        return replace(
            self,
            mesh=replace(self.mesh, vertices=transformed(self.mesh.vertices, matrix)),
            cloud=replace(self.cloud, points=transformed(self.cloud.points, matrix), normals=normals),
            to_upright=self.to_upright @ np.linalg.inv(matrix),
            rig=self.rig and self.rig.moved(lambda points: transformed(points, matrix)),
        )

    def sized(self, size: float | None) -> "Result":
        """With an upright frame in which the mesh's longest side is `size`, if that is given."""
        if size is None:
            return self
        scale = size / np.ptp(transformed(self.mesh.vertices, self.to_upright), axis=0).max()
        return replace(self, to_upright=np.diag([scale, scale, scale, 1]) @ self.to_upright)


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
    `onto` is a remeshed result, which takes the place of the mesh that is made and gets its parts and colours.
    With `stand`, a result of several subjects comes in the upright frame, with each stood up by itself.
    `rig` takes a figure, and binds it to the `skeleton` if one is given. `pose` bends the `skeleton` onto strokes.
    `edit` changes the mesh `onto` by the drawing, in the way that its own `edit` says.
    """

    kind: str
    source: Drawing | PointCloud | Figure
    side: Drawing | None = None
    options: Options = Options()
    count: int = 4
    strength: float = 1
    seed: int = 0
    live: str | None = None
    onto: Mesh | None = None
    skeleton: Skeleton | None = None
    edit: Edit | None = None
    stand: bool = False
    back: Drawing | None = None
    top: Drawing | None = None
    previous: bytes | None = None  # A result's memory.

    @property
    def others(self) -> dict[str, Drawing]:
        """The drawings from other sides that it has."""
        return {name: getattr(self, name) for name in OTHER_SIDES if getattr(self, name) is not None}

    def __post_init__(self) -> None:
        check_choice("kind of request", self.kind, KINDS)
        check_number("number of variants", self.count, int, 1, 256)
        check_choice("stand", self.stand, (False, True))
        check_number("strength", self.strength, float, 0, 3)
        check_number("seed", self.seed, int, 0, 2**63)
        if not all(isinstance(each, Drawing) for each in self.others.values()):
            raise InputError("A side, back or top view must be a drawing.")
        if isinstance(self.source, PointCloud) != (self.kind == "rebuild"):
            raise InputError("A mesh is rebuilt from a point cloud, and everything else is made from a drawing.")
        if isinstance(self.source, Mesh) or not isinstance(self.onto, Mesh | None):
            raise InputError("A mesh can be given only as `onto`, and nothing else can.")
        if isinstance(self.source, Figure) != (self.kind == "rig"):
            raise InputError("A rig is made for a figure, and nothing else is.")
        if (self.kind == "edit") != bool(self.edit) or (self.edit and not self.onto):
            raise InputError("An edit needs a mode and a mesh, and no other request has a mode.")
        if self.kind == "pose" and not (isinstance(self.source, Strokes) and isinstance(self.skeleton, Skeleton)):
            raise InputError("A pose needs strokes and a skeleton.")


Answer = Result | Segmentation | Drawings | Mesh | Picture | Contents | Rigged | Skeleton
