"""Bringing what release 0.1.0 stored in a .blend file up to date."""

import re

import bpy
import numpy as np

from .. import hints
from ..arrays import read_or, write
from ..reading.sources import source_if_any
from . import edits
from .layout import REST
from .links import FORMAT, enlist

# The names that it gave to vertex groups. Any other is the artist's.
_PART = re.compile(
    r"unit \d+|arm|armrest|back|body|content|cross|ear|eye|handle|head|leg|mouth|nose|saucer|seat|siren|steam|tail"
    r"|torso|wheel|window|wing"
)


def upgrade() -> None:
    """It is quick when there is nothing to do, and old objects can be appended at any time."""
    for scene in bpy.data.scenes:
        things = [each for each in scene.objects if each.is_editable and each.type in ("MESH", "GREASEPENCIL")]
        old = [each for each in things if each.sketchlift.role != "NONE" and each.sketchlift.format < FORMAT]
        if not (old and scene.is_editable):
            continue
        for thing in _originals(old):
            enlist(thing, scene)
        # The scene's settings were those of every drawing in it.
        current = source_if_any(bpy.context) if scene == bpy.context.scene else None
        for source in filter(None, {current, *(thing.sketchlift.source for thing in old)}):
            hints.pin(scene.sketchlift, source)
        for thing in old:
            thing.sketchlift.format = FORMAT
            if thing.type == "MESH" and thing.data.is_editable:
                _upgrade_mesh(thing)


def _originals(things: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """A copy has its original's link. Where the two cannot be told apart, both are the artist's."""
    alike: dict[object, list[bpy.types.Object]] = {}
    parents = {thing.parent for thing in things if thing.sketchlift.role == "POINTS"}
    for thing in sorted(things, key=lambda thing: thing.session_uid):
        link = thing.sketchlift
        # A drawing's mesh was made with hidden points, which duplicating leaves behind.
        rebuilt = isinstance(link.source, bpy.types.Object) and link.source.type == "MESH"
        if link.role in ("POINTS", "SIDE") or rebuilt or thing in parents:
            owner = thing.parent if link.role == "POINTS" else link.source
            alike.setdefault((link.role, owner, link.serial), []).append(thing)
    # A side sketch is only read, so the one that was read before still is.
    return [first for first, *others in alike.values() if not others or first.sketchlift.role == "SIDE"]


def _upgrade_mesh(thing: bpy.types.Object) -> None:
    mesh = thing.data
    if len(mesh.sketchlift_fingerprint.split()) == 2 and all(map(_PART.fullmatch, thing.vertex_groups.keys())):
        mesh.sketchlift_fingerprint += f" {edits.of_group_names(thing)}"
    if thing.sketchlift.role == "POINTS" and REST not in mesh.attributes and thing.mode != "EDIT":
        write(mesh, REST, "FLOAT_VECTOR", read_or(mesh, "position", np.zeros((0, 3))))
