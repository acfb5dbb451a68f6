"""An OBJ file, with its polygons, objects, groups and materials."""

import os
import re
from pathlib import Path

import numpy as np

from ...wire.data import Mesh
from ...wire.edited import Edited
from ...wire.files import read_bytes
from .corners import Polygons, distinct, normals_after

_SETTINGS = ("o", "g", "s", "usemtl")


class Obj:
    def __init__(self, content: bytes, path: Path) -> None:
        rows: dict[str, list[str]] = {word: [] for word in ("v", "vt", "vn", "f", "mtllib")}
        setting = dict.fromkeys(_SETTINGS, "")
        self._folder, self._settings, starts = path.parent, [setting], [0]
        for line in (
            content.decode("utf-8-sig", "surrogateescape").replace("\\\r\n", " ").replace("\\\n", " ").splitlines()
        ):
            word, rest = [*line.split(None, 1), "", ""][:2]
            if word in rows:
                rest = rest.strip() if word == "mtllib" else rest.partition("#")[0]
                if word == "f" and "-" in rest:  # A negative number counts back from the latest.
                    rest = " ".join(_forward(corner, rows) for corner in rest.split())
                rows[word].append(rest)
            elif word in setting:
                self._settings.append(setting := setting | {word: rest.strip()})
                starts.append(len(rows["f"]))
        self._libraries, self._points = rows["mtllib"], _table(rows["v"], 3)
        self._setting = np.searchsorted(starts, np.arange(len(rows["f"])), "right") - 1
        faces = [face.split() for face in rows["f"]]
        numbers = [[number or 0 for number in f"{corner}//".split("/")[:3]] for face in faces for corner in face]
        vertex, uv, normal = np.array(numbers, int).reshape(-1, 3).T
        vertices = self._points[:, :3]
        self._polygons = polygons = Polygons(vertices, vertex - 1, np.array(list(map(len, faces)), int))
        self._uvs, self._normals = (
            np.vstack([np.zeros(width), _table(rows[word], width)[:, :width]])[index[polygons.triangles]]
            if index.any()
            else None
            for word, width, index in (("vt", 2, uv), ("vn", 3, normal))
        )
        colours = (self._points[:, 3:6].clip(0, 1) * 255).round().astype(np.uint8) if len(self._points.T) > 5 else None
        self.mesh = Mesh(vertices, polygons.faces, polygons=polygons.polygons, colours=colours, uvs=self._uvs)

    def texture(self) -> bytes | None:
        """The picture's file, if its materials have just one between them and it is there."""
        libraries = [self._folder / name for name in self._libraries if (self._folder / name).is_file()]
        texts = {path: read_bytes(path).decode(errors="surrogateescape") for path in libraries}
        named = re.compile(r"^\s*map_Kd\s+(.*\S)", re.MULTILINE)
        found = {path.parent / name.replace("\\", "/") for path, text in texts.items() for name in named.findall(text)}
        return read_bytes(picture) if len(found) == 1 and (picture := found.pop()).is_file() else None

    def rewritten(self, edited: Edited, path: Path, group: str) -> bytes:
        """It names the material files where they are. New faces are in the `group`, if there is one."""
        points, listed = edited.at_vertices(self._points), self._polygons.after(edited)
        points[:, :3] = edited.vertices
        if edited.colour is not None and edited.colours is not None:
            points[edited.new_vertices, 3:6] = edited.colours[edited.new_vertices] / 255
        text = [f"mtllib {_relative(self._folder / name, path.parent)}\n" for name in self._libraries]
        text.append(_lines("v", points[listed.used]))
        columns = [listed.numbers]
        normals = None if self._normals is None else normals_after(self.mesh, self._normals, edited)
        for word, values in (("vt", None if self._uvs is None else edited.at_corners(self._uvs)), ("vn", normals)):
            if values is not None:
                first, index = distinct(values := values.reshape(-1, values.shape[2])[listed.corners])
                text.append(_lines(word, values[first]))
                columns.append(index)
        corner = (
            " %d" + ("/%d" if self._uvs is not None else "/" * (normals is not None)) + "/%d" * (normals is not None)
        )
        numbers, run = np.column_stack(columns) + 1, 2 * self._setting[listed.origins] + listed.new
        shown = dict.fromkeys(_SETTINGS, "")
        for number in np.unique(run):
            setting = self._settings[number // 2] | ({"g": group} if number % 2 and group else {})
            text += [f"{word} {name}".strip() + "\n" for word, name in setting.items() if name != shown[word]]
            lines = "".join(f"f{corner * size}\n" for size in listed.sizes[run == number].tolist())
            text.append(lines % tuple(numbers[(run == number).repeat(listed.sizes)].ravel().tolist()))
            shown = setting
        return "".join(text).encode(errors="surrogateescape")


def _forward(corner: str, rows: dict[str, list[str]]) -> str:
    numbers = zip(corner.split("/"), ("v", "vt", "vn"))
    return "/".join(str(len(rows[word]) + 1 + int(each)) if each.startswith("-") else each for each, word in numbers)


def _table(rows: list[str], least: int) -> np.ndarray:
    """Short rows are filled with ones, which is white where only some vertices have a colour."""
    cells = [row.split() for row in rows]
    width = max([least, *map(len, cells)])
    return np.array([row + ["1"] * (width - len(row)) for row in cells], float).reshape(-1, width)


def _lines(word: str, values: np.ndarray) -> str:
    """With as many digits as give each number back exactly."""
    return (f"{word}{' %r' * values.shape[1]}\n" * len(values)) % tuple(values.ravel().tolist())


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # On another drive.
        return path.absolute().as_posix()
