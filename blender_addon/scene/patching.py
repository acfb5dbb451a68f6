"""Edits worked into a copy of a mesh, face by face. Whatever Blender holds on the other faces is never touched."""

import contextlib
from collections.abc import Iterator

import bmesh
import bpy
import numpy as np

from ..arrays import read, read_or
from ..link import colours, data, edited
from ..steps import Routine
from . import materials
from .layout import SHARP, TEXTURE, UVS

_PER_STEP = 400
_MOST_BONES = 4


class Patchwork:
    """It holds no Blender data, so it may wait for the server. `groups` name the deform layer's indices."""

    def __init__(self, thing: bpy.types.Object, start: bpy.types.Mesh) -> None:
        self.bmesh = bmesh.new()
        self.bmesh.from_mesh(start)
        self.groups: list[str] = thing.vertex_groups.keys()
        armatures = [each.object for each in thing.modifiers if each.type == "ARMATURE" and each.object]
        self._bones = {bone.name for armature in armatures for bone in armature.data.bones}
        # An added part is in no other part of a drawn subject.
        used = self._bones | {getattr(modifier, "vertex_group", "") for modifier in thing.modifiers}
        self._parts = set(self.groups) - used if thing.sketchlift.role == "MESH" else set()
        self._colours = thing.data.color_attributes.active_color_name
        self._texture, self._repainted = materials.textures_of(thing).get(TEXTURE), False

    def mesh(self) -> Routine[data.Mesh]:
        """As it is now, for the server."""
        yield None
        with _as_mesh(self.bmesh) as mesh:
            vertices, corners = (read_or(mesh, name, np.zeros(0, int)) for name in ("position", ".corner_vert"))
            loops, self._polygons = (np.empty(k * len(mesh.loop_triangles), np.int32) for k in (3, 1))
            mesh.loop_triangles.foreach_get("loops", loops)
            mesh.loop_triangle_polygons.foreach_get("value", self._polygons)
            uvs = {name: read_or(mesh, name, np.zeros((0, 2))) for name in mesh.uv_layers.keys()}  # noqa: SIM118
            creases, edges = read(mesh, SHARP), read_or(mesh, ".corner_edge", corners)
        yield None
        self._triangles = triangles = loops.reshape(-1, 3)
        self._uvs = {name: values.take(triangles, 0) for name, values in uvs.items()}
        self._vertices, self._faces, sharp = vertices.reshape(-1, 3), corners.take(triangles), None
        if creases is not None:  # A diagonal may pass for a crease here: the old edges' own marks are what is copied.
            sharp = creases[edges[triangles]]
        textured = self._texture and UVS in uvs
        dress = {"uvs": self._uvs[UVS], "texture": self._texture} if textured else {}
        polygons = self._polygons if 3 * len(triangles) > len(corners) else None
        return data.Mesh(self._vertices, self._faces, polygons=polygons, sharp=sharp, **dress)  # type: ignore[arg-type]

    def take(self, answer: edited.Edited, group: str) -> Routine[None]:
        """The server's `answer` to the last `mesh`. Its new surface goes into the `group`, if that is not empty."""
        whole, corners, sizes = answer.regrouped(self._polygons)
        yield None
        mesh, count = self.bmesh, len(answer.kept)
        if group:
            mesh.verts.layers.deform.verify()
            self.groups += [group] * (group not in self.groups)
        # Looking up by number stops working once anything is added.
        mesh.verts.ensure_lookup_table()
        mesh.faces.ensure_lookup_table()
        firsts = corners[np.cumsum(sizes) - sizes] // 3
        numbers, origins = answer.faces.ravel()[corners], self._polygons[answer.origins[firsts]]
        moved = np.flatnonzero(answer.moved(self._vertices)[:count])
        needed = np.r_[numbers[numbers < count], moved]
        vertices = {k: mesh.verts[old] for k, old in zip(needed.tolist(), answer.kept[needed].tolist())}
        along = answer.edge_origins().ravel()[corners]
        ends = np.column_stack([self._faces.ravel()[along], self._faces[:, [1, 2, 0]].ravel()[along]])
        yield None
        old = {k: mesh.verts[k] for k in np.unique(np.r_[answer.links[:, 1], ends[along >= 0].ravel()]).tolist()}
        gone, sources = ([mesh.faces[k] for k in each.tolist()] for each in (np.flatnonzero(~whole), origins))
        yield None
        vertices |= yield from self._add_vertices(answer, old)

        new = answer.kinds[firsts] == edited.NEW
        uvs = self._new_uvs(answer, corners)
        sharp = np.zeros(len(corners), bool) if answer.sharp is None else answer.sharp.ravel()[corners]
        made, starts = [], (np.cumsum(sizes) - sizes).tolist()
        numbers, ends, along, sharp = (each.tolist() for each in (numbers, ends, along, sharp))
        for number, (start, size, source) in enumerate(zip(starts, sizes.tolist(), sources)):
            if number % _PER_STEP == 0:
                yield None
            try:
                face = mesh.faces.new([vertices[k] for k in numbers[start : start + size]], source)
            except ValueError:  # Where a surface touches itself, two faces can have the same vertices.
                continue
            if new[number]:
                made.append((face, source))
                for corner, loop in enumerate(face.loops, start):
                    loop.edge.smooth &= not sharp[corner]
                    for layer, values in uvs:
                        loop[layer].uv = values[corner]
                continue
            face.copy_from_face_interp(source, False)
            for corner, edge in enumerate(face.edges, start):
                if along[corner] >= 0 and (given := mesh.edges.get([old[k] for k in ends[corner]])) and given != edge:
                    edge.copy_from(given)
        yield from self._colour(made, answer)
        yield from self._move(answer, vertices, np.r_[moved, count : len(answer.vertices)])
        if group:
            layer, index = mesh.verts.layers.deform.active, self.groups.index(group)
            parts = {number for number, name in enumerate(self.groups) if name in self._parts}
            seam = set(answer.faces[answer.kinds == edited.SPLIT].ravel().tolist())
            for number in answer.new_vertices.tolist():
                own = vertices[number][layer]
                for part in parts.intersection(own.keys()) if number not in seam else ():
                    del own[part]
                own[index] = 1
            self._parts |= {group} if self._parts else set()
        yield None
        bmesh.ops.delete(mesh, geom=gone, context="FACES")
        for number in range(count, len(answer.vertices)):
            if not vertices[number].link_faces:
                mesh.verts.remove(vertices[number])
        if answer.texture:
            self._texture, self._repainted = answer.texture, True

    def put(self, thing: bpy.types.Object) -> None:
        """Into the object's own mesh, in one step. A linked duplicate keeps the old one."""
        if thing.data.users - thing.data.use_fake_user > 1:
            thing.data = thing.data.copy()
        for name in self.groups[len(thing.vertex_groups) :]:
            thing.vertex_groups.new(name=name)
        self.bmesh.to_mesh(thing.data)
        thing.data.update()
        if self._repainted and self._texture:
            materials.dress(thing, materials.textures_of(thing) | {TEXTURE: self._texture}, True)

    def _add_vertices(
        self, answer: edited.Edited, old: dict[int, bmesh.types.BMVert]
    ) -> Routine[dict[int, bmesh.types.BMVert]]:
        """Each begins as its mix of the old ones, so that those on old faces still lie on them."""
        mesh, count = self.bmesh, len(answer.kept)
        linked, link = np.unique(answer.links[:, 1], return_inverse=True)
        if not len(linked):
            return {}
        sources, layer = [old[k] for k in linked.tolist()], mesh.verts.layers.deform.active
        places = answer.mixed(self._vertices[linked][link]).tolist()
        shapes = [
            (shape, answer.mixed(np.array([source[shape] for source in sources])[link]).tolist())
            for shape in mesh.verts.layers.shape.values()
        ]
        members = [source[layer].items() for source in sources] if layer else []
        columns = sorted({group for each in members for group, _ in each})
        table = np.zeros((len(linked), len(columns)))
        for row, each in enumerate(members):
            for group, weight in each:
                table[row, columns.index(group)] = weight
        yield None
        weights, added = self._few_bones(answer.mixed(table[link]), columns).tolist(), {}
        for number, nearest in enumerate(answer.nearest[count:].tolist()):
            if number % _PER_STEP == 0:
                yield None
            added[count + number] = vertex = mesh.verts.new(places[number], old[nearest])
            for shape, values in shapes:
                vertex[shape] = values[number]
            if layer:
                (own := vertex[layer]).clear()
                for group, weight in zip(columns, weights[number]):
                    if weight:
                        own[group] = weight
        return added

    def _few_bones(self, weights: np.ndarray, columns: list[int]) -> np.ndarray:
        """A mix follows no more bones than a game engine takes, by the same weight in all."""
        bones = [k for k, group in enumerate(columns) if group < len(self.groups) and self.groups[group] in self._bones]
        if len(bones) > _MOST_BONES:
            given = weights[:, bones]
            strong = given * (np.argsort(np.argsort(-given, axis=1), axis=1) < _MOST_BONES)
            weights[:, bones] = strong * (given.sum(1) / strong.sum(1).clip(1e-30))[:, None]
        return weights

    def _new_uvs(self, answer: edited.Edited, corners: np.ndarray) -> list[tuple[bmesh.types.BMLayerItem, list]]:
        """The server has mapped the one layer that it was given, perhaps onto new paint."""
        found = []
        for name, values in self._uvs.items():
            mapped = answer.uvs if name == UVS and answer.uvs is not None else answer.at_corners(values)
            found.append((self.bmesh.loops.layers.uv[name], mapped.reshape(-1, 2)[corners].tolist()))
        return found

    def _colour(
        self, made: list[tuple[bmesh.types.BMFace, bmesh.types.BMFace]], answer: edited.Edited
    ) -> Routine[None]:
        """New faces have the colours of the face that they take after, or in the active attribute the drawn one."""
        srgb = None if answer.colour is None else np.array([*answer.colour, 255])
        for domain in (self.bmesh.verts, self.bmesh.loops):
            for layers in ("color", "float_color"):
                for layer in getattr(domain.layers, layers).values():
                    yield None
                    drawn = None
                    if srgb is not None and layer.name == self._colours:
                        drawn = (srgb / 255 if layers == "color" else colours.to_linear(srgb)).tolist()
                    for face, source in made:
                        if isinstance(domain, bmesh.types.BMLoopSeq):
                            for loop in face.loops:
                                loop[layer] = drawn or source.loops[0][layer]
                        elif drawn:
                            for vertex in face.verts:
                                vertex[layer] = drawn

    def _move(
        self, answer: edited.Edited, vertices: dict[int, bmesh.types.BMVert], numbers: np.ndarray
    ) -> Routine[None]:
        """Shape keys go along."""
        shapes = self.bmesh.verts.layers.shape.values()
        for count, (number, place) in enumerate(zip(numbers.tolist(), answer.vertices[numbers].tolist())):
            if count % (4 * _PER_STEP) == 0:
                yield None
            vertex = vertices[number]
            before, vertex.co = vertex.co.copy(), place
            for shape in shapes:
                vertex[shape] = vertex.co + (vertex[shape] - before)


@contextlib.contextmanager
def _as_mesh(source: bmesh.types.BMesh) -> Iterator[bpy.types.Mesh]:
    mesh = bpy.data.meshes.new("")
    try:
        source.to_mesh(mesh)
        yield mesh
    finally:
        bpy.data.meshes.remove(mesh)
