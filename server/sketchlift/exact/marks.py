"""Holes, recesses and bumps where the artist has marked them. Each is square to the face that it is drawn on."""

import numpy as np
from manifold3d import CrossSection, Manifold

from ..geometry.frames import camera_at, pixel_centres
from ..geometry.planes import blurred, depth_in
from ..geometry.raster import INK_SIZE
from ..geometry.vectors import unit
from ..sketch.intent import Mark
from ..sketch.meanings import BUMP, HOLE
from ..solid.marking import relief_of
from .candidates import EDGE_PRICE
from .model import Solid, triangles_of
from .regions import area_of, contours_of, profile_of

_PIXEL = 2 / INK_SIZE
_FLAT = 0.7  # The share of a mark that must lie on one plane for it to take that plane's normal.
_FAR = 8  # Longer than any solid.


def with_marks(solid: Solid, marks: list[Mark], segments: int) -> Manifold:
    whole = solid.manifold
    for mark in marks:
        points = pixel_centres(INK_SIZE)[np.argwhere(mark.area)[:, ::-1]].astype(float)
        points = points[:: len(points) // 200 + 1]
        faces, depths = solid.first_hits(points)
        if not (hit := faces >= 0).any():
            continue
        at, normals = solid.lens.unproject(np.column_stack([points, depths])[hit]), solid.normals[faces[hit]]
        alike = normals @ normals.T > 1 - 1e-6
        on_plane = alike[alike.sum(1).argmax()]
        at, normals = (at[on_plane], normals[on_plane]) if on_plane.mean() > _FLAT else (at, normals)
        # A bite out of the edge, or a mark on what is seen square on, runs as it is seen.
        as_seen = solid.lens.facing is not None or (mark.meaning == HOLE and hit.mean() < _FLAT)
        normal = solid.lens.turn[2] if as_seen else unit(normals.mean(0, keepdims=True))[0]
        frame = camera_at(normal.round(9)).round(12)
        section, levels = _section(mark.area, solid, frame, float(at.mean(0) @ normal), segments), at @ normal
        if mark.meaning == HOLE:
            whole -= _prism(section, frame, -_FAR, _FAR)
            continue
        height = relief_of(depth_in(mark.area).max() * _PIXEL)
        # Moving the solid along the normal makes the top or the floor follow a curved wall.
        thickness = _thickness(whole, at[len(at) // 2], normal)
        height = min(height, thickness * (0.9 if mark.meaning == BUMP else 0.6))
        if mark.meaning == BUMP:
            moved = whole.translate(height * normal)
            whole += moved ^ _prism(section, frame, levels.min() - height / 2, levels.max() + 2 * height)
        else:
            moved = whole.translate(-height * normal)
            whole -= _prism(section, frame, levels.min() - 1.2 * height, levels.max() + height) - moved
    return whole


def _section(area: np.ndarray, solid: Solid, frame: np.ndarray, level: float, segments: int) -> CrossSection:
    """The area as lines and arcs, in the plane across the last row of `frame` at that level."""
    loops: list[np.ndarray] = []
    for contour, weights in contours_of(blurred(area.T, 0.7) - 0.5, np.full(2, _PIXEL / 2 - 1), _PIXEL):
        near, far = (
            solid.lens.unproject(np.pad(contour, ((0, 0), (0, 1)), constant_values=z)) @ frame.T for z in (1, 0)
        )
        flat = (near + (far - near) * (level - near[:, 2:]) / (far - near)[:, 2:])[:, :2]
        if abs(area_of(flat)) > _PIXEL**2:
            flat = flat if area_of(flat) > 0 else flat[::-1]
            profile = profile_of([(flat, np.ones_like(weights))], EDGE_PRICE / 8, small=0)
            loops += profile.loops(segments) if profile.is_simple(segments) else [flat]
    return CrossSection.even_odd(loops)


def _prism(section: CrossSection, frame: np.ndarray, low: float, high: float) -> Manifold:
    prism = section.extrude(high - low).transform(np.column_stack([frame.T, low * frame[2]])).to_mesh64()
    return triangles_of(prism.vert_properties, prism.tri_verts)


def _thickness(solid: Manifold, point: np.ndarray, normal: np.ndarray) -> float:
    hits = solid.ray_cast(point - 1e-3 * normal, point - _FAR * normal)
    return min((float(np.linalg.norm(np.array(hit.position) - point)) for hit in hits), default=_FAR)
