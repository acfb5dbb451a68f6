"""A captured drawing as a capture for each of its subjects, after the artist's word on what is taken."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ..link import data, errors
from ..reading.capture import Capture, checksum
from ..scene import slots
from ..scene.links import find
from ..steps import Routine
from .asking import Report, ask
from .building import Recipe

_SAME_PIECE = 0.5  # Intersection over union.


@dataclass(frozen=True)
class Page:
    """What the server found in a `capture`, when it was given these `options`."""

    capture: Capture
    contents: data.Contents
    options: data.Options

    @property
    def to_own(self) -> np.ndarray:
        """(4, 4) from the sketch frame to the source's own space."""
        return np.linalg.inv(self.capture.base) @ self.capture.to_world


_latest: list[Page] = []


def latest(source: bpy.types.ID | None) -> Page | None:
    """The page that was read last, if it is this source's. It is the one that the panel shows."""
    return next((page for page in _latest if source and page.capture.source == source.session_uid), None)


def of_page(options: data.Options) -> data.Options:
    return data.Options(**{name: getattr(options, name) for name in ("sensitivity", "crop", "subjects")})


def read(capture: Capture, options: data.Options, report: Report = lambda step, share: None) -> Routine[Page]:
    """The artist's word is kept by place, since a piece's number changes when another is drawn."""
    options = replace(of_page(options), device=options.device)
    page = Page(capture, (yield from ask(data.Request("page", capture.drawing, options=options), report)), options)
    words = {number + 1: taken for taken, number in _matched(page, capture.overruled) if number is not None}
    take, leave = (tuple(number for number in words if words[number] == taken) for taken in (True, False))
    if take or (leave and np.delete(page.contents.owners, np.array(leave) - 1).max(initial=-1) >= 0):
        options = replace(options, take=take, leave=leave)
        page = Page(capture, (yield from ask(data.Request("page", capture.drawing, options=options), report)), options)
    _latest[:] = [page]
    return page


def _matched(page: Page, overruled: str) -> list[tuple[bool, int | None]]:
    """Each of the artist's words, and the piece that lies there now."""
    found = []
    for taken, corners in json.loads(overruled or "[]"):
        shares = [slots.overlap(slots.box_of(corners, page.to_own), box) for box in page.contents.boxes]
        found.append((taken, int(np.argmax(shares)) if max(shares) > _SAME_PIECE else None))
    return found


def overrule(source: bpy.types.ID, number: int) -> None:
    """Take the piece with this number if it is left out, and leave it out if it is taken."""
    page, hints = latest(source), source.sketchlift_hints
    if not (page and 0 < number <= len(page.contents.owners)):
        raise errors.InputError(f"The page has no piece {number}: press Sketch→Mesh to read it first.")
    matched = _matched(page, hints.overruled)
    taken = page.contents.owners >= 0
    for word, piece in matched:
        if piece is not None:
            taken[piece] = word
    taken[number - 1] = not taken[number - 1]
    if not taken.any():
        raise errors.InputError("That would leave out everything on the page.")
    words = [word for word, (_, piece) in zip(json.loads(hints.overruled or "[]"), matched) if piece != number - 1]
    corners = slots.corners_of(page.contents.boxes[number - 1], page.to_own)
    hints.overruled = json.dumps([*words, (bool(taken[number - 1]), corners.tolist())])


def separated(page: Page, recipe: Recipe) -> list[Capture]:
    capture, contents = page.capture, page.contents
    pieces = [contents.owners == subject for subject in range(contents.count)]
    boxes = [np.array([contents.boxes[own, 0].min(0), contents.boxes[own, 1].max(0)]) for own in pieces]
    meshes = slots.filled(find(capture.source))
    old = {slot: slots.box_of(mesh.sketchlift.corners, page.to_own) for slot, mesh in meshes.items()}
    found = []
    for subject, (own, box, number) in enumerate(zip(pieces, boxes, slots.numbers_for(boxes, old))):
        corners = slots.corners_of(box, page.to_own)
        if isinstance(capture.drawing, data.Strokes):
            assert contents.stroke_pieces is not None and capture.marks is not None
            picks = np.r_[own, False][contents.stroke_pieces]
            strokes = capture.drawing.only(picks)
            one = replace(capture, drawing=strokes, chosen=data.Options(subjects="all"))
            content = _stroke_digest(strokes, capture.marks[picks], corners)
        else:
            assert contents.digests is not None
            one = replace(capture, chosen=contents.only(subject, page.options))
            content = contents.digests[own].tobytes()
        slot = slots.Slot(number, corners, f"{_digest(content)} {_digest(repr(recipe).encode())}")
        found.append(replace(one, slot=slot, name=f"{capture.name} {number + 1}" if number else capture.name))
    return found


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _stroke_digest(strokes: data.Strokes, marks: np.ndarray, corners: np.ndarray) -> bytes:
    """Of nothing that is in the sketch frame, since that moves whenever another subject is drawn on."""
    shape = (strokes.points - strokes.points.min(0)) / (np.ptp(corners, axis=0).max() or 1)
    paint = strokes.paint and replace(strokes.paint, ramps=_coarse(strokes.paint.ramps[..., :2]))
    own = replace(strokes, points=_coarse(np.r_[shape.mean(0), shape.std(0)]), paint=paint, eye=None)
    return marks.tobytes() + _coarse(corners).tobytes() + checksum(own).to_bytes(4, "big")


def _coarse(values: np.ndarray) -> np.ndarray:
    return np.round(values * 4099 + 0.37).astype(np.int64)  # Odd numbers, so that round values are not at a step.


def changed(captures: Sequence[Capture], settled: Recipe) -> list[Capture]:
    """Those whose slot has no mesh of the same subject, made with the same recipe or with the `settled` one."""
    meshes = slots.filled(find(captures[0].source))

    def is_current(slot: slots.Slot | None) -> bool:
        stored = slot and slot.number in meshes and meshes[slot.number].sketchlift.digest
        return bool(slot and stored in (slot.digest, f"{slot.digest.split()[0]} {_digest(repr(settled).encode())}"))

    return [each for each in captures if not is_current(each.slot)]
