"""One request of each kind for the soak test. Each bears its number, in its place on the page or in its size."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sketchlift.wire.client import Remote
from sketchlift.wire.data import Contents, Drawings, Mesh, Options, Request, Result, Segmentation, Strokes
from sketchlift.wire.edit import Edit
from sketchlift.wire.skeleton import Figure, Rigged, Skeleton

EXAMPLES = Path(__file__).parents[1] / "examples"
_APART = 2000
# How often each is asked for.
SHARES = {"reconstruct": 14, "segment": 18, "vary": 6, "page": 4, "pose": 3}
SHARES |= dict.fromkeys(("textured", "sides", "subjects", "image", "rigged", "redraw", "rebuild", "rig"), 3)
SHARES |= dict.fromkeys(("add", "cut", "reshape"), 2)


def _strokes(path: Path) -> Strokes:
    return Strokes.from_lists(json.loads(path.read_text())["strokes"])


class Requests:
    def __init__(self, remote: Remote) -> None:
        """Some requests are about an earlier answer, so it first has the server make a bear."""
        self.drawings = [_strokes(path) for path in sorted(EXAMPLES.glob("*.json"))]
        self.images = [path.read_bytes() for path in sorted(EXAMPLES.glob("*.png"))]
        self.front, self.side = _strokes(EXAMPLES / "bear.json"), _strokes(EXAMPLES / "side" / "bear.json")
        bear: Any = remote.ask(Request("reconstruct", self.front, options=Options(faces=6000, rig=True)))
        self.bear, self.upright = bear, bear.moved(bear.to_upright)

    def numbered(self, act: str, number: int) -> Request:
        options, away = Options(quality="standard" if number % 5 == 0 else "preview"), _APART * float(number)

        def placed(strokes: Strokes) -> Strokes:
            return Strokes(strokes.points + [away, 0], strokes.counts)

        def moved(points: np.ndarray) -> np.ndarray:
            return points + [away, 0, 0]

        drawing, other = (placed(self.drawings[(number + k) % len(self.drawings)]) for k in (0, 1))
        pair = Strokes(np.r_[drawing.points, other.points + [0, 700]], np.r_[drawing.counts, other.counts])
        bear, mesh = self.bear, Mesh(moved(self.bear.mesh.vertices), self.bear.mesh.faces)
        match act:
            case "textured":
                return Request("reconstruct", drawing, options=replace(options, faces=2000, texture=1024))
            case "sides":
                return Request("reconstruct", placed(self.front), self.side, options, back=self.front)
            case "subjects" | "page":
                return Request("page" if act == "page" else "reconstruct", pair, options=options)
            case "image":
                image = self.images[number % len(self.images)]
                return Request("reconstruct", image, options=replace(options, size=number + 1))
            case "rigged":
                return Request("reconstruct", drawing, options=replace(options, faces=4000, rig=True))
            case "rebuild":
                return Request(act, replace(bear.cloud, points=moved(bear.cloud.points)), options=options)
            case "rig":
                standing = self.upright.mesh
                return Request(
                    act, Figure(moved(standing.vertices), standing.faces, bear.part_names, bear.vertex_parts)
                )
            case "pose":
                bones = bear.rig.skeleton.moved(moved)
                along = np.linspace(bones.heads[-1], bones.tails[-1] + [20, 20, 0], 10)[:, :2] * [1, -1]
                return Request(act, Strokes.from_lists([along]), skeleton=bones)
            case "add" | "cut" | "reshape":
                return Request("edit", _edit_stroke(act, mesh), options=options, onto=mesh, edit=Edit(act))
        return Request(act, drawing, options=options)


def _edit_stroke(mode: str, mesh: Mesh) -> Strokes:
    """A hole through the middle, or an arch over the highest point."""
    points, angles = mesh.vertices[:, :2] * [1, -1], np.linspace(0, np.pi, 30)
    if mode == "cut":
        return Strokes.from_lists([points.mean(0) + 20 * np.c_[np.cos(2 * angles), np.sin(2 * angles)]])
    arch = np.c_[18 * np.cos(angles), 8 - (70 if mode == "add" else 20) * np.sin(angles)]
    return Strokes.from_lists([points[points[:, 1].argmin()] + arch])


def number_of(act: str, answer: object) -> int:
    """That of the request which this answers."""
    match answer:
        case Result() if act == "image":
            return round(np.ptp(answer.moved(answer.to_upright).mesh.vertices, axis=0).max() - 1)
        case Result(mesh=Mesh(vertices=points)) | Mesh(vertices=points) | Segmentation(lines=Strokes(points=points)):
            pass
        case Drawings():
            points = answer.each[0].points
        case Contents():
            points = answer.boxes[:, 0]
        case Rigged():
            points = answer.rig.skeleton.heads
        case Skeleton():
            points = answer.heads
    return round(points[:, 0].mean() / _APART)
