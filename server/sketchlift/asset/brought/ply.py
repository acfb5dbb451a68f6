"""A PLY file, as text or binary, with its polygons and every property of its vertices and faces."""

import re
import struct
from pathlib import Path

import numpy as np

from ...geometry.triangles import counted
from ...wire.data import Mesh
from ...wire.edited import NEW, Edited
from .corners import Polygons, normals_after

_NAMES = "char uchar short ushort int uint float double int8 uint8 int16 uint16 int32 uint32 float32 float64"
_TYPES = dict(zip(_NAMES.split(), "bBhHiIfd" * 2))
_NORMAL, _COLOUR = ("nx", "ny", "nz"), ("red", "green", "blue")
_PART = re.compile(r"comment part (\d+) ")

# A property's name, its type, and for a list the type of its length. Its values, and for a list each row's length.
Property = tuple[str, str, str | None]
Column = tuple[np.ndarray, np.ndarray | None]


class Ply:
    def __init__(self, content: bytes, path: Path) -> None:
        head, _, body = content.partition(b"end_header")
        lines, body = head.decode("latin-1").splitlines(), body.partition(b"\n")[2]
        self._comments = [line for line in lines if line.startswith(("comment", "obj_info"))]
        elements: list[tuple[str, int, list[Property]]] = []
        for words in map(str.split, lines):
            if words[:1] == ["element"]:
                elements.append((words[1], int(words[2]), []))
            elif words[:1] == ["property"]:
                elements[-1][2].append((words[-1], _TYPES[words[-2]], _TYPES[words[2]] if words[1] == "list" else None))
        form = next(line.split()[1] for line in lines if line.startswith("format"))
        # Text is read as a row of doubles.
        data = np.array(body.split(), "<f8").tobytes() if form == "ascii" else body
        tables, at = {}, 0
        for name, count, properties in elements:
            tables[name], at = _read(data, at, count, properties, form)
        self._vertex = {name: values for name, (values, sizes) in tables["vertex"].items() if sizes is None}
        self._face = tables.get("face", {})
        self._index = "vertex_index" if "vertex_index" in self._face else "vertex_indices"
        corners, sizes = self._face.get(self._index, (np.zeros(0), np.zeros(0)))
        assert sizes is not None
        vertices = np.column_stack([self._vertex[axis] for axis in "xyz"])
        self._polygons = polygons = Polygons(vertices.astype(float), corners.astype(int), sizes)
        colours, uvs = self._columns(_COLOUR), self._columns(("s", "t"))
        colours = colours if colours is None or colours.dtype == np.uint8 else None
        uvs = None if uvs is None else uvs[polygons.faces]
        self.mesh = Mesh(vertices, polygons.faces, polygons=polygons.polygons, colours=colours, uvs=uvs)

    def texture(self) -> None:
        return None

    def rewritten(self, edited: Edited, path: Path, group: str) -> bytes:
        """As binary. If the file names its parts, new vertices are in one more, the `group`."""
        listed, triangles = self._polygons.after(edited), self._polygons.triangles
        vertex = {name: edited.at_vertices(values) for name, values in self._vertex.items()}
        given = dict(zip("xyz", edited.vertices.T))
        if edited.colours is not None:
            given |= zip(_COLOUR, edited.colours.T)
        if (normals := self._columns(_NORMAL)) is not None:
            turned = edited.at_vertices(normals)
            order = np.argsort(edited.kinds != NEW, kind="stable")  # On a seam, the old surface has the last word.
            turned[edited.faces[order]] = normals_after(self.mesh, normals[self.mesh.faces], edited)[order]
            given |= zip(_NORMAL, turned.T)
        comments = list(self._comments)
        parts = [int(found[1]) for line in comments if (found := _PART.match(line))]
        if "part" in vertex:
            vertex["part"] = self._vertex["part"][edited.nearest]
        if group and (parts or "part" not in vertex) and max(parts, default=0) < 255:
            number = max(parts, default=0) + 1
            comments += ["comment part 0 rest"] * (not parts) + [f"comment part {number} {group}"]
            vertex.setdefault("part", np.zeros(len(edited.vertices), np.uint8))[edited.new_vertices] = number
        vertex |= {name: values.astype(vertex[name].dtype) for name, values in given.items()}

        face: dict[str, Column] = {}
        for name, (values, sizes) in self._face.items():
            if name == self._index:
                face[name] = listed.numbers.astype("<i4"), listed.sizes
            elif sizes is None:
                face[name] = values[listed.origins], None
            elif (width := sizes[0] // self._polygons.sizes[0]) and (sizes == width * self._polygons.sizes).all():
                at_corners = edited.at_corners(values.reshape(-1, width)[triangles]).reshape(-1, width)
                face[name] = at_corners[listed.corners].ravel(), width * listed.sizes
        tables = [
            _written("vertex", {name: (values[listed.used], None) for name, values in vertex.items()}),
            _written("face", face),
        ]
        header = ["ply", "format binary_little_endian 1.0", *comments, *tables[0][0], *tables[1][0], "end_header\n"]
        return "\n".join(header).encode("latin-1") + tables[0][1] + tables[1][1]

    def _columns(self, names: tuple[str, ...]) -> np.ndarray | None:
        return np.column_stack([self._vertex[name] for name in names]) if set(names) <= set(self._vertex) else None


def _read(data: bytes, at: int, count: int, properties: list[Property], form: str) -> tuple[dict[str, Column], int]:
    """An element's columns, and where it ends."""

    def stored(kind: str) -> str:
        return "<d" if form == "ascii" else "<>"[form == "binary_big_endian"] + kind

    def row_lengths(start: int) -> tuple[list[int], int]:
        found = []
        for _, kind, counter in properties:
            found.append(int(struct.unpack_from(stored(counter), data, start)[0]) if counter else 1)
            start += (struct.calcsize(stored(counter)) if counter else 0) + max(found[-1], 0) * struct.calcsize(
                stored(kind)
            )
        return found, start

    if not count or not properties:
        return {}, at
    if not 0 < count <= len(data):
        raise ValueError("it has fewer rows than it says")
    bytes_in, widths = np.frombuffer(data, np.uint8), [struct.calcsize(stored(kind)) for _, kind, _ in properties]
    heads = [struct.calcsize(stored(counter)) if counter else 0 for _, _, counter in properties]

    def gathered(starts: np.ndarray, kind: str) -> np.ndarray:
        return (
            bytes_in[starts[:, None] + np.arange(struct.calcsize(stored(kind)))].view(stored(kind))[:, 0].astype(kind)
        )

    def starts_of(lengths: np.ndarray) -> np.ndarray:
        spans = lengths * widths + heads
        return at + np.cumsum(spans).reshape(spans.shape) - spans

    # Mostly all rows are like the first, and need not be walked one by one.
    first, end = row_lengths(at)
    lengths = np.tile(first, (count, 1))
    lists = [(k, counter) for k, (_, _, counter) in enumerate(properties) if counter]
    if at + (end - at) * count > len(data) or any(
        (gathered(starts_of(lengths)[:, k], counter) != first[k]).any() for k, counter in lists
    ):
        for number in range(1, count):
            lengths[number], end = row_lengths(end)
    starts, columns = starts_of(lengths), {}
    if starts[-1, -1] > len(data) or lengths.max() > len(data):
        raise ValueError("it is cut short")
    for k, (name, kind, counter) in enumerate(properties):
        row, place = counted(lengths[:, k])
        columns[name] = (
            gathered(starts[row, k] + heads[k] + place * widths[k], kind),
            lengths[:, k] if counter else None,
        )
    return columns, int(starts[-1, -1] + heads[-1] + lengths[-1, -1] * widths[-1])


def _written(element: str, columns: dict[str, Column]) -> tuple[list[str], bytes]:
    """An element's lines of the header, and its rows."""
    names, lines, pieces = {np.dtype(kind): name for name, kind in reversed(_TYPES.items())}, [], []
    for name, (values, sizes) in columns.items():
        counter = None if sizes is None else np.dtype("B" if sizes.max() < 256 else "I")
        lines.append(f"property {'' if counter is None else f'list {names[counter]} '}{names[values.dtype]} {name}")
        if sizes is not None:
            pieces.append((sizes.astype(counter), np.ones(len(sizes), int)))
        pieces.append((values, np.ones(len(values), int) if sizes is None else sizes))
    rows = np.concatenate([np.arange(len(sizes)).repeat(sizes * values.itemsize) for values, sizes in pieces])
    content = np.concatenate([np.ascontiguousarray(values).view(np.uint8) for values, _ in pieces])
    return [f"element {element} {len(pieces[0][1])}", *lines], content[np.argsort(rows, kind="stable")].tobytes()
