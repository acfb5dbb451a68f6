"""Cut: a closed path drills a hole, and a path across the mesh slices off the smaller side."""

import contextlib
from dataclasses import dataclass

import cv2
import numpy as np
from manifold3d import CrossSection, Manifold, OpType

from ..geometry.topology import pieces_of
from ..geometry.vectors import dots, face_crosses
from ..sketch.lines import Lines
from ..wire.edited import NEW
from ..wire.errors import InputError
from .paths import Path
from .shell import Shell, solid_of
from .view import Sight, View

_FILL, _SIZE = 0.45, 192
_KERF = 1e-4  # Half the width of a slice's blade, on the canvas.
_WOBBLE = 0.012  # A slice that strays less from a straight line, as a share of its length, is straight.
_TOLERANCE = 0.002  # On the canvas.
_CRUMB = 0.002  # A loose piece with less than this share of the volume that was removed is removed too.


@dataclass(frozen=True)
class _Tool:
    """A prism in the mesh's frame. For a blade, each face's `sides` is 1 or -1, to the left or right of its path."""

    vertices: np.ndarray
    faces: np.ndarray
    sides: np.ndarray


def cut(shell: Shell, paths: list[Path], views: list[View]) -> Shell:
    """The later `views` are mirror images of the first, and may miss."""
    solid, tools, lost, alone = shell.solid(), list[_Tool](), list[np.ndarray](), None
    for path in paths:
        make = _drill if path.closed else _blade
        own = [make(shell, path, views[0])]
        with contextlib.suppress(InputError):
            own += [make(shell, path, view) for view in views[1:]]
        # Each blade has its own smaller side, whatever the others take away.
        alone = None if path.closed else _less(shell, solid, own[:1])
        side = 2 if alone is None else _smaller_side(alone, own[0])
        tools, lost = tools + own, lost + [tool.sides == side for tool in own]
    result = alone if alone and len(tools) == 1 else _less(shell, solid, tools)
    if not (result.kinds == NEW).any():
        raise InputError("The stroke misses the mesh: draw a loop on it for a hole, or a line right across it.")
    return _without_offcuts(result, np.concatenate(lost), shell)


def _less(shell: Shell, solid: Manifold, tools: list[_Tool]) -> Shell:
    firsts = len(shell.faces) + np.cumsum([0, *(len(tool.faces) for tool in tools)])
    solids = [solid_of(tool.vertices, tool.faces, first) for tool, first in zip(tools, firsts)]
    if (rest := Manifold.batch_boolean([solid, *solids], OpType.Subtract)).is_empty():
        raise InputError("That cut would leave nothing of the mesh.")
    return shell.after(rest)


def _drill(shell: Shell, path: Path, view: View) -> _Tool:
    view, zoom = view.framing(path.points, _FILL, shell.vertices)
    section = CrossSection.non_zero(_simplified(path.moved(zoom).points, True))
    points, faces = _prism(section, view, view.seen(shell.vertices))
    return _Tool(*view.back(points, faces), np.zeros(len(faces)))


def _blade(shell: Shell, path: Path, view: View) -> _Tool:
    view, zoom = view.framing(path.points, _FILL, shell.vertices)
    sight, line = Sight(view, shell.vertices, shell.faces, _SIZE), path.moved(zoom).points
    middle, along = line.mean(0), np.linalg.svd(line - line.mean(0), full_matrices=False)[2][0]
    straight = middle + np.outer((line - middle) @ along, along)
    line = straight if np.hypot(*(line - straight).T).max() < _WOBBLE * 2 * _FILL else line
    line = _simplified(_run_out(_run_out(line, sight)[::-1], sight), False)

    steps = np.diff(line, axis=0)
    lefts = steps[:, ::-1] * [-1, 1] / np.hypot(*steps.T)[:, None]
    bisectors = np.vstack([lefts[:1], lefts]) + np.vstack([lefts, lefts[-1:]])
    offsets = _KERF * bisectors / np.hypot(*bisectors.T)[:, None].clip(1e-9)
    section = CrossSection.non_zero(np.vstack([line - offsets, (line + offsets)[::-1]]))
    points, faces = _prism(section, view, sight.seen)
    # A wall's side is how it faces against the segment that it runs along.
    centres, normals = points[faces].mean(1)[:, None, :2], face_crosses(points, faces)[:, :2]
    reach = (((centres - line[:-1]) * steps).sum(2) / (steps**2).sum(1)).clip(0, 1)
    nearest = ((centres - line[:-1] - reach[..., None] * steps) ** 2).sum(2).argmin(1)
    return _Tool(*view.back(points, faces), np.where(dots(normals, lefts[nearest]) > 0, 1, -1))


def _run_out(line: np.ndarray, sight: Sight) -> np.ndarray:
    """A line that stops a little short of the outline goes straight on until it is clear of the mesh."""
    way = line[-1] - line[-len(line) // 8]
    onward = line[-1] + np.outer(np.linspace(0, _FILL, 60), way / max(np.hypot(*way), 1e-12))
    clear = np.flatnonzero(sight.inside_at(onward) < -2 / sight.size)
    if not len(clear) and sight.covers(onward[-1:])[0]:
        raise InputError("The stroke ends on the mesh: draw it right across to slice, or close it to drill a hole.")
    return np.vstack([line, onward[clear[0] if len(clear) else sight.inside_at(onward).argmin()]])


def _simplified(points: np.ndarray, closed: bool) -> np.ndarray:
    """Douglas and Peucker's corners, of a line from which the hand's tremor is taken."""
    smooth = Lines(points, np.array([len(points)])).smoothed(1).points
    return cv2.approxPolyDP(smooth.astype(np.float32), _TOLERANCE, closed)[:, 0].astype(float)


def _prism(section: CrossSection, view: View, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    low, high = view.depth_range(seen)
    prism = section.extrude(high - low).to_mesh64()
    return np.asarray(prism.vert_properties) + [0, 0, low], np.asarray(prism.tri_verts, int).reshape(-1, 3)


def _smaller_side(trial: Shell, blade: _Tool) -> int:
    piece, walls = pieces_of(trial.faces, len(trial.vertices))[trial.faces[:, 0]], trial.kinds == NEW
    left, right = (np.unique(piece[walls][blade.sides[trial.origins[walls]] == side]) for side in (1, -1))
    if np.intersect1d(left, right).size:
        raise InputError(
            "The two sides of the stroke are joined elsewhere, so nothing comes off: cut across all of it."
        )
    volumes = np.bincount(piece, trial.volumes())
    return 1 if volumes[left].sum() < volumes[right].sum() else -1


def _without_offcuts(result: Shell, lost: np.ndarray, before: Shell) -> Shell:
    """Pieces go that have a wall from a `lost` face of the tools, with any shell in them, such as an eye."""
    piece, walls = pieces_of(result.faces, len(result.vertices))[result.faces[:, 0]], result.kinds == NEW
    volumes, touched = np.bincount(piece, result.volumes()), np.bincount(piece, walls) > 0
    gone = np.bincount(piece[walls], lost[result.origins[walls]], len(volumes)) > 0
    gone |= touched & (np.abs(volumes) < _CRUMB * (before.volumes().sum() - volumes[~gone].sum()))
    if gone.any() and len(others := np.setdiff1d(piece, np.flatnonzero(touched))):
        offcuts = solid_of(result.vertices, result.faces[gone[piece]], 0)
        rest = solid_of(result.vertices, result.faces[(touched & ~gone)[piece]], 0)
        for other in others:
            corners = result.faces[piece == other, 0]
            points = result.vertices[corners[:: len(corners) // 24 + 1]]
            gone[other] = any(offcuts.winding_number(points)) and not any(rest.winding_number(points))
    if not (touched & ~gone).any():
        raise InputError("That cut would leave nothing of what it crosses.")
    return result.only(~gone[piece])
