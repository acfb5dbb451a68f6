"""The circles among a drawing's lines, and the wheels that they are."""

import numpy as np

from .evidence import Evidence
from .forms import Extrusion, Form, plane_of
from .ink import Ink, normals_of
from .model import Model
from .profile import circle

_SECTORS = 24
_DRAWN = 0.8  # The share of a circle's sectors that must have ink.
_RADII = (0.045, 0.6)
_MOST_TRIED = 60
TREAD = 0.35  # A wheel's width for its radius, where the drawing does not show it.


def circles_in(points: np.ndarray, ink: Ink) -> list[tuple[np.ndarray, float]]:
    """Centres and radii, largest first and none inside another. `points` are the ink's, in any plane.

    Each short run of a line proposes the circle that it bends along, which is refitted to all the ink near it.
    """
    owner = ink.lines.owner
    at = np.flatnonzero(owner[:-6] == owner[6:])
    a, b, c = (points[at + k] @ [1, 1j] for k in (0, 3, 6))
    ratio = (c - a) / (b - a + 1e-12)
    centres = a + (b - a) * (ratio - np.abs(ratio) ** 2) / (2j * ratio.imag + 1e-12)
    radii = np.abs(a - centres)
    likely = np.flatnonzero((radii > _RADII[0]) & (radii < _RADII[1]))
    likely = likely[:: len(likely) // _MOST_TRIED + 1]
    centres, radii, z = centres[likely, None], radii[likely, None], points @ [1, 1j]
    normals, terms = normals_of(np.gradient(points, axis=0)) @ [1, 1j], np.column_stack([points, np.ones(len(z))])
    products = (terms[:, :, None] * np.column_stack([terms, np.abs(z) ** 2])[:, None]).reshape(len(z), -1)
    for slack in (0.2, 0.12, 0.06):
        spokes = z - centres
        lengths = np.abs(spokes)
        near = (np.abs(lengths - radii) < 0.006 + slack * radii) & (
            np.abs((spokes * normals.conj()).real) > 0.92 * lengths
        )
        sums = (near @ products).reshape(-1, 3, 4)
        x, y, rest = np.linalg.solve(sums[..., :3] + 1e-9 * np.eye(3), sums[..., 3:]).transpose(1, 0, 2)
        centres = (x + 1j * y) / 2
        radii = np.sqrt((rest + np.abs(centres) ** 2).clip(0))

    found: list[tuple[np.ndarray, float]] = []
    for k in np.argsort(-radii[:, 0]):
        centre, radius = np.array([centres[k, 0].real, centres[k, 0].imag]), float(radii[k, 0])
        sectors = min(_SECTORS, int(200 * radius) + 1)
        drawn = np.unique((np.angle(spokes[k, near[k]]) / (2 * np.pi) * sectors) // 1)
        apart = all(np.linalg.norm(centre - other) > size for other, size in found)
        if _RADII[0] < radius < _RADII[1] and len(drawn) >= _DRAWN * sectors and apart:
            found.append((centre, radius))
    return found


def wheels_on(model: Model, evidence: Evidence, ink: Ink) -> list[Form]:
    """Discs for the circles that are drawn on a side of the model and reach past its edge, with their twins."""
    solid, lens, wheels = model.draft, model.lens, []
    for axis in evidence.mirrors if lens.ruled else ():
        if abs(toward := lens.turn[2, axis]) < 0.3:
            continue
        way, plane = np.sign(toward), plane_of(axis)
        side = (solid.vertices[:, axis] * way).max()
        body = solid.vertices[:, plane]
        for centre, radius in circles_in(lens.onto(ink.points, axis, way * (side + 0.04))[:, plane], ink):
            beyond = np.maximum(body.min(0) - centre, centre - body.max(0)).max() + radius
            if 0.25 * radius < beyond < 1.7 * radius:
                place = np.sort(way * (side + np.array([0.04 - max(TREAD * radius, 0.08), 0.04])))
                wheels += [wheel := Extrusion(circle(centre, radius), axis, place), wheel.mirrored(axis)]
    return list(wheels)
