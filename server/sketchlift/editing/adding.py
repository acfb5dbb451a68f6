"""Add: the drawn figure is inflated, given a fillet where it meets the mesh, and united with it."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold, Mesh64, OpType
from scipy import ndimage
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ..geometry.planes import sampled
from ..geometry.topology import pieces_of
from ..geometry.vectors import dots, face_crosses, unit
from ..geometry.volume import Volume
from ..surface.meshing import mesh_from
from ..wire.data import Mesh
from ..wire.edited import NEW
from ..wire.errors import InputError
from .figure import FILL, Figure, figure_of
from .paths import Path
from .refining import refined
from .shell import Shell, solid_of
from .view import Sight, View, overlapping

_SIZE = 160
_VOXELS = (38, 90)  # Across the drawing, for the fattest and the thinnest figure.
_FILLET = 0.9  # Its reach, as a share of the part's radius.
_FEWEST_FACES = 500
_SAME = 0.7  # A mirror image that has this share of its volume in the part is the part itself.


def add(shell: Shell, paths: list[Path], views: list[View], thickness: float, tubes: bool) -> Shell:
    parts, first = [], len(shell.faces)
    for group in _groups(paths):
        twins: list[Manifold] = []
        for view in views:
            try:
                vertices, faces = _part(shell, group, view, thickness, tubes)
            except InputError as error:
                if not twins:
                    raise
                raise InputError(
                    "The stroke's mirror image does not touch the mesh, so turn the mirror off."
                ) from error
            part, first = solid_of(vertices, faces, first), first + len(faces)
            if not twins or (part ^ twins[0]).volume() < _SAME * part.volume():
                twins.append(part)
        parts += twins
    result = shell.after(Manifold.batch_boolean([shell.solid(), *parts], OpType.Add))
    # A part that encloses a pocket with the mesh leaves a bubble, and one that stops short leaves a crumb.
    piece = pieces_of(result.faces, len(result.vertices))[result.faces[:, 0]]
    made, total = np.bincount(piece, result.kinds == NEW), np.bincount(piece)
    loose = (made == total) | ((made > 0) & (np.bincount(piece, result.volumes()) <= 0))
    if not made[~loose].any():
        raise InputError("The stroke adds nothing that touches the mesh: draw it standing out from the surface.")
    return result.only(~loose[piece])


def _groups(paths: list[Path]) -> list[list[Path]]:
    """Paths that touch, or lie one in the other, make one part."""

    def together(a: Path, b: Path) -> bool:
        boxed = (b.points.mean(0) > a.points.min(0)).all() and (b.points.mean(0) < a.points.max(0)).all()
        return bool(boxed or cdist(a.points[::4], b.points[::4]).min() < 0.06 * a.size)

    pairs = [(j, k) for j, a in enumerate(paths) for k, b in enumerate(paths) if j == k or together(a, b)]
    group = pieces_of(np.array(pairs), len(paths))
    return [[path for path, own in zip(paths, group) if own == number] for number in np.unique(group)]


def _part(shell: Shell, paths: list[Path], view: View, thickness: float, tubes: bool) -> tuple[np.ndarray, np.ndarray]:
    """A closed solid in the mesh's frame, whose foot spreads out and dips under the mesh's surface."""
    view, zoom = view.framing(np.vstack([path.points for path in paths]), FILL, shell.vertices)
    sight = Sight(view, shell.vertices, shell.faces, _SIZE)
    figure = figure_of([path.moved(zoom) for path in paths], sight, tubes)
    radius = figure.radii.max() * min(thickness, 1)
    voxel = float(np.clip(radius / 5, 2 * FILL / _VOXELS[1], 2 * FILL / _VOXELS[0]))
    reach = float(np.clip(_FILLET * radius / voxel, 2.5, 6))
    volume = _inflated(figure, voxel, reach + 2, thickness)
    low, high = volume.origin, volume.origin + voxel * np.array(volume.values.shape)
    near = overlapping(sight.seen, sight.faces, low, high)
    if not len(near):
        raise InputError("The stroke does not touch the mesh: begin or end it there, so that it has somewhere to grow.")
    part = mesh_from(_filleted(volume, sight, near, reach).sealed(-1), "quick")
    host_area = np.linalg.norm(face_crosses(sight.seen, near), axis=1).mean()
    return view.back(*_lighter(part, host_area, voxel))


def _inflated(figure: Figure, voxel: float, margin: float, thickness: float) -> Volume:
    """The union of the figure's balls: about the distance to it in voxels, positive inside."""
    radii = figure.radii.clip(1.15 * voxel) / voxel
    centres = np.column_stack([figure.centres, sampled(figure.depth, figure.centres)]) / voxel
    squash = np.maximum(thickness, 1.15 / radii)
    halves = np.column_stack([radii, radii, radii * squash]) + margin
    origin = (centres - halves).min(0)
    lows, highs = (centres - halves - origin).astype(int), (centres + halves - origin).astype(int) + 1
    values = np.full(highs.max(0), -2 * margin, np.float32)
    for centre, radius, flat, low, high in zip(centres - origin, radii.tolist(), squash.tolist(), lows, highs):
        x, y, z = (np.arange(a, b, dtype=np.float32) - float(middle) for a, b, middle in zip(low, high, centre))
        box = values[low[0] : high[0], low[1] : high[1], low[2] : high[2]]
        np.maximum(box, radius - np.sqrt((x[:, None] ** 2 + y**2)[..., None] + (z / flat) ** 2), out=box)
    return Volume(ndimage.gaussian_filter(values, 0.7, radius=1) + 0.1, origin * voxel, voxel)


def _filleted(volume: Volume, sight: Sight, near: np.ndarray, reach: float) -> Volume:
    """The smooth maximum of the part and the mesh, less what would come out where the viewer did not draw it."""
    part = volume.values
    cells = np.argwhere(part > -reach - 1)
    places, at = volume.origin + volume.voxel * cells, tuple(cells.T)
    host = np.full(part.shape, -np.inf, np.float32)
    host[at] = _depth_in_mesh(places, sight.seen, near, volume.voxel, reach + 1)
    # The mesh counts as a little smaller, so that the fillet crosses its surface cleanly and does not lie along it.
    sunk = host - 0.02 * reach - 0.35 * (-part - 0.68 * reach).clip(0) ** 2
    blend = (reach - np.abs(part - sunk)).clip(0) / reach
    values = np.maximum(part, sunk) + blend**2 * (reach / 4)

    # A root may go through a thin wall, as a handle's does into a mug. Only what is joined to the visible part stays.
    drawn = np.zeros(part.shape, bool)
    column = tuple(np.clip(((places[:, 1::-1] + 1) * sight.size / 2).astype(int), 0, sight.size - 1).T)
    drawn[at] = ~sight.covered[column] | (places[:, 2] > sight.front[column])
    pieces, count = ndimage.label((values > -0.5) & (host < -0.6), ndimage.generate_binary_structure(3, 2))
    wanted = np.bincount(pieces[drawn & (part > 0)], minlength=count + 1) > 0
    wanted[0] = False
    shown = wanted[pieces]
    stubs = ndimage.maximum_filter((pieces > 0) & ~shown & (part > -0.45 * reach - 0.5) & ~drawn, 5) & ~shown
    values = np.where(stubs, np.minimum(values, (host - 0.7).clip(-1)), values)
    buried = ((host > 3) | ((pieces > 0) & (host < -2))) & ~shown
    values = np.where(buried, np.minimum(values, -0.5), values)
    return replace(volume, values=values.clip(-2, 2).astype(np.float32))


def _depth_in_mesh(places: np.ndarray, seen: np.ndarray, faces: np.ndarray, voxel: float, most: float) -> np.ndarray:
    """(N,) signed distances in voxels, positive inside, by the planes of the nearest faces; -inf beyond `most`."""
    low, high = places.min(0) - most * voxel, places.max(0) + most * voxel

    def excess(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        length = np.linalg.norm(a - b, axis=1)
        away = np.maximum(low - (a + b) / 2, (a + b) / 2 - high).max(1)
        return length / (3.5 * voxel) * (away < length)

    blank = np.zeros(len(faces), int)
    fine = refined(Shell(seen, faces, blank, blank, np.zeros((len(faces), 3, 3), np.float32)), excess, blank == 0)
    crosses, centres = face_crosses(fine.vertices, fine.faces), fine.vertices[fine.faces].mean(1)
    areas, normals = np.linalg.norm(crosses, axis=1), unit(crosses)
    tree = cKDTree(centres, balanced_tree=False, compact_nodes=False)
    gaps, nearest = tree.query(places, 3, eps=0.3, distance_upper_bound=(most + 1) * voxel)
    found, depth = np.flatnonzero(gaps[:, 0] < np.inf), np.full(len(places), -np.inf)
    gaps, nearest = gaps[found], np.where(gaps[found] < np.inf, nearest[found], nearest[found, :1])
    weights = areas[nearest] / (gaps + 0.3 * voxel) ** 2 + 1e-30
    heights = (dots(centres, normals)[nearest] - np.einsum("nkj,nj->nk", normals[nearest], places[found])) * weights
    planar = heights.sum(1) / weights.sum(1)
    # Past a sharp edge, a face's plane runs on where the face does not.
    depth[found] = np.sign(planar) * np.maximum(np.abs(planar), gaps[:, 0] - 1.5 * voxel) / voxel
    return depth


def _lighter(part: Mesh, host_area: float, voxel: float) -> tuple[np.ndarray, np.ndarray]:
    """With fewer faces where the mesh's own are large, so that a light mesh stays light."""
    area = np.linalg.norm(face_crosses(part.vertices, part.faces), axis=1).sum()
    if (excess := len(part.faces) / max(2 * area / host_area, _FEWEST_FACES)) < 1.5:
        return part.vertices.astype(float), part.faces
    solid = Manifold(Mesh64(part.vertices.astype(float), part.faces.astype(np.uint64)))
    light = solid.simplify(voxel * min(0.02 * excess, 0.3)).to_mesh64()
    return np.asarray(light.vert_properties), np.asarray(light.tri_verts, int)
