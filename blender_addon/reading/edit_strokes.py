"""The strokes that the artist means as an edit, the mesh that they are for, and the view that they were drawn in."""

import zlib
from dataclasses import dataclass

import bpy
import numpy as np

from ..arrays import bounds, moved, placed, read
from ..link import data, edit, errors
from ..scene.links import made_from
from .page import Page, View, page_of, remembered_view
from .sources import is_pencil
from .strokes import Ink, joined, marks_of, pencil_layers, spans_of


@dataclass(frozen=True)
class Gesture:
    """`mesh` and `pen` are session_uids. `view` (4, 4) takes the mesh's own space to the `drawing`'s sketch frame."""

    mesh: int
    pen: int
    marks: np.ndarray
    drawing: data.Strokes
    view: np.ndarray


def is_pad(thing: bpy.types.Object | None) -> bool:
    return bool(thing and is_pencil(thing) and thing.sketchlift_editing.is_pad)


def pad_in(scene: bpy.types.Scene) -> bpy.types.Object | None:
    return next((thing for thing in scene.objects if is_pad(thing) and thing.is_editable), None)


def meshes_meant(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The active or selected ones, or those of the active drawing, or else all that can be seen."""
    objects, active = context.view_layer.objects, context.view_layer.objects.active
    own = []
    if is_pad(active):
        source = active.sketchlift.source
        own = [objects.get(active.sketchlift_editing.target), *(made_from(source, "MESH") if source else ())]
    elif is_pencil(active):
        own = made_from(active, "MESH")
    for things in ([active], objects.selected, own, context.scene.objects):
        meshes = [thing for thing in things if thing and thing.type == "MESH" and len(thing.data.polygons)]
        if meshes := [thing for thing in meshes if thing.visible_get()]:
            return meshes
    return []


def pending(context: bpy.types.Context) -> tuple[bpy.types.Object, Ink] | None:
    """The strokes that are not yet part of any mesh, on the active or selected Grease Pencil object, or on the pad."""
    meshes, objects = meshes_meant(context), context.view_layer.objects
    sources = [mesh.sketchlift.source for mesh in meshes]
    pens = [objects.active] if is_pencil(objects.active) else [*objects.selected, pad_in(context.scene), *sources]
    for pen in (each for each in pens if each and is_pencil(each)):
        if layers := pencil_layers(pen):
            ink = joined(list(layers.values()))
            fresh = ~np.isin(ink.marks, _used(pen))
            if pen.mode == "EDIT" and ink.selected.any() and not ink.selected.all():
                fresh = ink.selected
            elif pen not in sources and not fresh.any():
                fresh[:] = True
            elif pen in sources and fresh.all():  # It is not known what the mesh was made from.
                continue
            if fresh.any():
                return pen, ink.taken(fresh)
    return None


def gesture_in(context: bpy.types.Context, view: View | None, last: tuple[int, View] | None) -> Gesture:
    """`view` is the current one, and `last` the object and the view of the latest stroke."""
    context.view_layer.update()
    if not (meshes := meshes_meant(context)):
        raise errors.InputError("There is no mesh to edit: select one, or press Sketch→Mesh first.")
    if not (found := pending(context)):
        raise errors.InputError("Draw the edit first: press Draw Edit, or select a Grease Pencil object with the mesh.")
    pen, ink = found
    if not np.isfinite(ink.points).all():
        raise errors.InputError(f"{pen.name} has points that are not finite numbers.")
    seen = last[1] if last and last[0] == pen.session_uid else None if made_from(pen, "MESH") else remembered_view(pen)
    drawing, to_world = _page(pen, ink, seen, view).flattened(ink)
    to_page = np.linalg.inv(to_world)
    if drawing.eye is not None and np.isfinite(drawing.eye[2]):
        to_page = edit.perspective(drawing.eye * [1, -1, 1]) @ to_page
    points = drawing.points[:: len(drawing.points) // 60 + 1] * [1, -1]
    mesh = min(meshes, key=lambda mesh: _distance(mesh, to_page, points)) if len(meshes) > 1 else meshes[0]
    to_page = to_page @ np.array(mesh.matrix_world)
    return Gesture(mesh.session_uid, pen.session_uid, ink.marks, drawing, to_page @ _pose(mesh, to_page, points))


def mark_used(pen: bpy.types.Object) -> None:
    if pen.is_editable and (layers := pencil_layers(pen)):
        pen.sketchlift_editing.used = (
            np.concatenate([ink.marks for ink in layers.values()]).astype("<u4").tobytes().hex()
        )


def use_up(pen: bpy.types.Object, marks: np.ndarray, mesh: bpy.types.Object) -> None:
    """They leave the pad, and the mesh's own drawing, where they would be read again. On any other object they stay."""
    if not (pen.data.is_editable and (is_pad(pen) or pen == mesh.sketchlift.source)):
        mark_used(pen)
        return
    for layer in pen.data.layers:
        if (frame := layer.current_frame()) and len(frame.drawing.strokes):
            own = marks_of(frame.drawing, spans_of(frame.drawing)[0]) ^ np.uint32(zlib.crc32(layer.name.encode()))
            if (taken := np.isin(own, marks)).any():
                frame.drawing.remove_strokes(indices=np.flatnonzero(taken).tolist())
    pen.data.update_tag()
    if is_pad(pen):
        pen.sketchlift.property_unset("viewer")


def _used(pen: bpy.types.Object) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(pen.sketchlift_editing.used), "<u4")


def _page(pen: bpy.types.Object, ink: Ink, seen: View | None, view: View | None) -> Page:
    """Strokes that nobody saw being drawn are read in their own plane, unless that faces the current view."""
    if not seen:
        page = page_of(ink, np.array(pen.matrix_world.to_quaternion().to_matrix()), view)
        if not (view and page.axes[:, 2] @ view.to_world[:3, 2] > 0.97):
            return page
        seen = view
    return Page(seen.to_world[:3, :3], seen.to_world[:3, 3] if seen.perspective else None)


def _gaps(points: np.ndarray, to_page: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """(N,) how far each point seems from the nearest that is drawn."""
    seen = data.transformed(points.astype(float), to_page)
    return np.hypot(*(seen[:, k, None] - drawn[:, k] for k in (0, 1))).min(1)


def _distance(mesh: bpy.types.Object, to_page: np.ndarray, drawn: np.ndarray) -> float:
    low, high = bounds(data.transformed(np.array(mesh.bound_box), to_page @ np.array(mesh.matrix_world))[:, :2])
    outside = np.maximum(low - drawn, drawn - high).max(1).clip(0)
    return outside.min() + 0.1 * outside.mean()


def _pose(mesh: bpy.types.Object, to_page: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """(4, 4) the rigid move that a pose or a shape key gives the surface near the strokes, by Kabsch's fit."""
    if not (mesh.data.shape_keys or any(modifier.type == "ARMATURE" for modifier in mesh.modifiers)):
        return np.eye(4)
    evaluated = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    rest, posed = read(mesh.data, "position"), read(evaluated, "position")
    if rest is None or posed is None or len(posed) < len(rest):
        return np.eye(4)
    some = np.arange(0, len(rest), len(rest) // 3000 + 1)
    near = some[np.argsort(_gaps(posed[some], to_page, drawn))[: max(len(some) // 40, 8)]]
    before, after = rest[near].astype(float), posed[near].astype(float)
    left, _, right = np.linalg.svd((after - after.mean(0)).T @ (before - before.mean(0)))
    turn = left * [1, 1, np.linalg.det(left @ right)] @ right
    return placed(turn, after.mean(0) - moved(before, placed(turn, np.zeros(3))).mean(0))
