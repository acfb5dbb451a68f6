"""Several subjects' results as one."""

import io
import itertools
from dataclasses import replace
from math import ceil, sqrt
from typing import Any

import numpy as np
from PIL import Image

from ..geometry.frames import similarity
from ..wire.data import FEWEST_FACES, TEXTURE_SIZES, Mesh, Options, PointCloud, Result
from ..wire.errors import InputError
from ..wire.skeleton import Rig, Skeleton
from .png import png_of

_FLAT_NORMAL = (128, 128, 255)
_CLEARANCE = 1.1  # Between the middles of two subjects that stand side by side, against what would make them touch.


def shared_out(options: Options, count: int) -> Options:
    """For each of `count` subjects, so that together they keep to the face budget and fit the texture."""
    if options.faces and options.faces < count * FEWEST_FACES:
        raise InputError(f"The page has {count} subjects, which need at least {count * FEWEST_FACES} faces in all.")
    texture = options.texture and max(options.texture // ceil(sqrt(count)), TEXTURE_SIZES[0])
    return replace(options, faces=options.faces and options.faces // count, texture=texture)


def stood(results: list[Result]) -> list[Result]:
    """Each in its upright frame, and moved to where it would be if the page lay on the ground."""
    middles = np.array([(each.mesh.vertices.min(0) + each.mesh.vertices.max(0))[:2] / 2 for each in results]) * [1, -1]
    results = [each.moved(each.to_upright) for each in results]
    reach = np.array([np.abs(each.mesh.vertices[:, [0, 2]]).max(0) for each in results])
    first, second = np.triu_indices(len(results), 1)
    # A thing that is turned to face forward may take more room than its drawing, so the page is stretched to suit.
    crowding = ((reach[first] + reach[second]) / (np.abs(middles[first] - middles[second]) + 1e-30)).min(1)
    places = np.insert((middles - middles.mean(0)) * np.clip(_CLEARANCE * crowding.max(), 1, 10), 1, 0, axis=1)
    return [each.moved(similarity(np.eye(3), place)) for each, place in zip(results, places)]


def merged(results: list[Result], texture: int) -> Result:
    """They share a frame, in which the upright frame is only a move. `texture` is the side of their one texture."""
    names = tuple(dict.fromkeys(name for each in results for name in each.part_names))
    parts = [np.array([names.index(name) for name in each.part_names]) for each in results]
    mesh = _mesh([each.mesh for each in results], texture)
    cloud = PointCloud(*(_joined([each.cloud for each in results], name) for name in ("points", "normals", "colours")))
    low, high = mesh.vertices.min(0), mesh.vertices.max(0)
    foot = (low + high) / 2 - [0, (high - low)[1] / 2, 0]
    return Result(
        mesh,
        cloud,
        max(results, key=lambda each: np.ptp(each.mesh.vertices, axis=0).max()).category,
        similarity(np.eye(3), -foot),
        names,
        np.concatenate([own[each.vertex_parts] for own, each in zip(parts, results)]),
        np.concatenate([own[each.point_parts] for own, each in zip(parts, results)]),
        rig=_rig([each.rig for each in results if each.rig], foot, high[1] - low[1]) if results[0].rig else None,
        categories=tuple(each.category for each in results),
    )


def _joined(things: list[Any], name: str) -> Any:
    return None if getattr(things[0], name) is None else np.concatenate([getattr(each, name) for each in things])


def _mesh(meshes: list[Mesh], side: int) -> Mesh:
    firsts = np.cumsum([0, *(len(each.vertices) for each in meshes)])
    faces = np.concatenate([each.faces + first for each, first in zip(meshes, firsts)])
    mesh = Mesh(_joined(meshes, "vertices"), faces, colours=_joined(meshes, "colours"))
    if any(each.polygons is not None for each in meshes):
        polygons = [np.arange(len(each.faces)) if each.polygons is None else each.polygons for each in meshes]
        firsts = np.cumsum([0, *(own.max() + 1 for own in polygons)])
        sharp = [np.zeros(each.faces.shape, bool) if each.sharp is None else each.sharp for each in meshes]
        numbers = np.concatenate([own + first for own, first in zip(polygons, firsts)])
        mesh = replace(mesh, polygons=numbers, sharp=np.concatenate(sharp))
    if not side:
        return mesh
    across = ceil(sqrt(len(meshes)))
    tile = max(side // across, TEXTURE_SIZES[0])
    side = max(side, tile * across)
    corners = tile * np.array([divmod(number, across)[::-1] for number in range(len(meshes))])

    def tiled(pictures: list[bytes | None], bare: tuple[int, int, int]) -> bytes:
        sheet = Image.new("RGB", (side, side), bare)
        for picture, (left, bottom) in zip(pictures, corners.tolist()):
            if picture:
                sheet.paste(Image.open(io.BytesIO(picture)), (left, side - bottom - tile))
        return png_of(np.asarray(sheet))

    uvs = np.concatenate([(corner + tile * np.asarray(each.uvs)) / side for each, corner in zip(meshes, corners)])
    normal_maps = [each.normal_map for each in meshes]
    normal_map = tiled(normal_maps, _FLAT_NORMAL) if any(normal_maps) else None
    return replace(mesh, uvs=uvs, texture=tiled([each.texture for each in meshes], (255,) * 3), normal_map=normal_map)


def _rig(rigs: list[Rig], foot: np.ndarray, height: float) -> Rig:
    """Under one root, as glTF wants. Bones after the first subject's are numbered, as Blender would do."""
    firsts = np.cumsum([1, *(len(each.skeleton.names) for each in rigs)])
    root = Skeleton(("page",), np.array([-1]), foot[None], foot[None] + [0, height / 10, 0], np.array([[0.0, 0, 1]]))
    names: list[str] = []
    for k, name in [(k, name) for k, each in enumerate(rigs) for name in each.skeleton.names]:
        numbered = (f"{name}.{number:03}" for number in itertools.count(k))  # A tail has numbered bones of its own.
        names.append(next(each for each in numbered if each not in names) if k else name)
    parents = [np.where(each.skeleton.parents < 0, 0, each.skeleton.parents + k) for each, k in zip(rigs, firsts)]

    def together(skeletons: list[Skeleton]) -> Skeleton:
        ends = (_joined([root, *skeletons], name) for name in ("heads", "tails", "bends"))
        return Skeleton((*root.names, *names), np.concatenate([root.parents, *parents]), *ends)

    pose = together([each.pose or each.skeleton for each in rigs]) if any(each.pose for each in rigs) else None
    bones = np.concatenate([np.where(each.weights > 0, each.bones + first, 0) for each, first in zip(rigs, firsts)])
    return Rig(together([each.skeleton for each in rigs]), bones, _joined(rigs, "weights"), pose)
