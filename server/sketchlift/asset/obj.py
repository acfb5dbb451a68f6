"""A mesh as OBJ and its material as MTL. They are written here because trimesh knows only triangles."""

import numpy as np

from ..wire.data import Mesh
from ..wire.polygons import outlines

_MATERIAL = "Sketch"


def obj(mesh: Mesh, note: str, materials: str = "") -> bytes:
    """`materials` is the name of its MTL file, if it has one."""
    # These bring SciPy, which --help and a server's client should not wait for.
    from .edges import shading
    from .tangents import distinct_corners

    normals, shaded = shading(mesh)
    text = [f"# {note}\n"] * bool(note) + [f"mtllib {materials}\n"] * bool(materials)
    vertices = mesh.vertices if mesh.colours is None else np.hstack([mesh.vertices, mesh.colours / 255])
    text += [_rows("v", "%.9g", vertices), _rows("vn", "%.5f", normals)]
    columns, corner = [mesh.faces, shaded], " %d//%d"
    if mesh.uvs is not None:
        first, mapped = distinct_corners(mesh.faces, mesh.uvs)
        text.append(_rows("vt", "%.6f", mesh.uvs.reshape(-1, 2)[first]))
        columns, corner = [mesh.faces, mapped, shaded], " %d/%d/%d"
    text += [f"usemtl {_MATERIAL}\n"] * bool(materials)
    corners, sizes = outlines(mesh)
    lines = {size: f"f{corner * size}\n" for size in np.unique(sizes).tolist()}
    numbers = np.column_stack([column.ravel()[corners] for column in columns]) + 1
    text.append("".join(map(lines.__getitem__, sizes.tolist())) % tuple(numbers.ravel().tolist()))
    return "".join(text).encode()


def mtl(note: str, texture: str, normal_map: str | None) -> bytes:
    """With the names of its pictures. Blender reads a normal map from `map_Bump`, and most others from `norm`."""
    lines = [f"# {note}"] * bool(note) + [f"newmtl {_MATERIAL}", "Kd 1 1 1", "Ks 0 0 0", "Ns 40", "illum 1"]
    lines += [f"map_Kd {texture}"] + [f"map_Bump {normal_map}", f"norm {normal_map}"] * bool(normal_map)
    return "\n".join([*lines, ""]).encode()


def _rows(word: str, style: str, values: np.ndarray) -> str:
    return (f"{word}{f' {style}' * values.shape[1]}\n" * len(values)) % tuple(values.ravel().tolist())
