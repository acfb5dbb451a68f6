"""Real shapes: a shape pack, or any folder of meshes."""

import csv
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from sketchlift.wire.errors import InputError
from sketchlift.wire.vocabulary import CATEGORIES

from .shape import Shape

MESH_SUFFIXES = (".obj", ".ply", ".glb", ".off")
_BRICKS, _MOST_BRICKS = "ldraw", 0.2  # More toy bricks than this share of a pack would teach that things have studs.
_SHAPENET = {
    "02691156": "airplane",
    "02828884": "chair",
    "02933112": "furniture",
    "02958343": "vehicle",
    "03001627": "chair",
    "03636649": "lamp",
    "03797390": "vessel",
    "04090263": "gun",
    "04256520": "chair",
    "04379243": "table",
}


@dataclass(frozen=True)
class Entry:
    """A shape that is read when wanted. Near twins share a `group`. `source` says who made a pack's row."""

    name: str
    category: str | None
    group: str
    load: Callable[[], Shape]
    pack: Path | None = None
    source: str | None = None


def list_shapes(folder: Path, split: str) -> list[Entry]:
    """The rows of a pack that are in `split`, or else every mesh below the folder."""
    entries = _pack(folder, split) if (folder / "shapes.npz").is_file() else _meshes(folder)
    if not entries:
        raise InputError(f"{folder} holds no {split} rows of a shape pack, and no OBJ, PLY, GLB or OFF files.")
    return entries


def sampling_odds(entries: list[Entry]) -> np.ndarray:
    """How often to draw each shape, damping large groups and large categories."""
    in_group = Counter(entry.group for entry in entries)
    odds = np.array([in_group[entry.group] ** -0.7 for entry in entries])
    categories = np.array([entry.category or "" for entry in entries])
    for category in set(categories):
        odds[categories == category] *= odds[categories == category].sum() ** -0.4
    # The subjects that are drawn most, and that packs are thin in.
    odds[np.isin(categories, ["human", "chair", "airplane", "quadruped"])] *= 2.5
    for pack in {entry.pack for entry in entries}:
        own = np.array([entry.pack == pack for entry in entries])
        bricks = own & [entry.source == _BRICKS for entry in entries]
        if 0 < bricks.sum() < own.sum():
            odds[bricks] *= min(1, _MOST_BRICKS / (1 - _MOST_BRICKS) * odds[own & ~bricks].sum() / odds[bricks].sum())
    return odds / odds.sum()


def read_mesh(path: Path, category: str | None = None) -> Shape:
    import trimesh

    try:
        mesh = trimesh.load_mesh(path, process=False, skip_materials=True)
        vertices, merged = np.unique(np.asarray(mesh.vertices, float), axis=0, return_inverse=True)
        faces = merged.ravel()[mesh.faces]
    except Exception as error:  # Each of trimesh's parsers fails in its own way.
        raise InputError(f"{path} cannot be read as a mesh.") from error
    if not len(faces) or not np.isfinite(vertices).all() or not np.ptp(vertices, axis=0).any():
        raise InputError(f"{path} holds no surface.")
    return Shape(vertices, faces, np.zeros(len(faces), np.uint8), category)


def _meshes(folder: Path) -> list[Entry]:
    entries = []
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in MESH_SUFFIXES and path.is_file():
            names = [_SHAPENET.get(name, name.lower()) for name in (folder.name, *path.relative_to(folder).parts)]
            category = next((name for name in reversed(names) if name in CATEGORIES), None)
            name = "-".join(path.relative_to(folder).parts).replace(".", "_")
            entries.append(Entry(name, category, name, partial(read_mesh, path, category)))
    return entries


def _pack(folder: Path, split: str) -> list[Entry]:
    entries = []
    with np.load(folder / "shapes.npz") as file, (folder / "shapes.csv").open(encoding="utf-8-sig") as table:
        pack = dict(file)
        for i, row in enumerate(csv.DictReader(table)):
            if row["split"] == split:
                vertices, faces = slice(*pack["vertex_start"][i : i + 2]), slice(*pack["face_start"][i : i + 2])
                category = row["category"] if row["category"] in CATEGORIES else None
                load = partial(Shape, pack["vertices"][vertices], pack["faces"][faces], pack["parts"][faces], category)
                entries.append(Entry(row["id"], category, row["group"], load, folder, row.get("source")))
    return entries
