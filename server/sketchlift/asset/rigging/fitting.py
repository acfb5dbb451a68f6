"""A rig for a mesh: the skeleton that suits its kind, the weights, and perhaps the rest pose."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from ...geometry.frames import similarity
from ...geometry.vectors import corners
from ...parts.names import PARTS_OF
from ...wire.data import Mesh, Options, Result, transformed
from ...wire.skeleton import Figure, Rig, Rigged, Skeleton
from .animals import quadruped
from .body import Body
from .chains import Chain, pinches, skeleton_of
from .creatures import anatomy_of, creature
from .parting import parted
from .people import person
from .posing import at_rest
from .rigid import rigid
from .skin import owners_of, skinned, strongest

_LIVING = ("human", "quadruped", "bird", "fish", "creature", "plant")
_LONG = 0.2  # A shorter limb may be a horn, a bag or a fault of the mesh.
_SMALL_PARTS = ("ear", "eye", "nose", "mouth")  # The drawing knows these better than the skeleton does.


def with_rig(result: Result, options: Options) -> Result:
    """Its parts then follow its bones. It stays in its own frame."""
    upright, back = result.moved(result.to_upright), np.linalg.inv(result.to_upright)
    mesh, cloud = upright.mesh, upright.cloud
    figure = Figure(mesh.vertices, mesh.faces, result.part_names, result.vertex_parts, mesh.polygons)
    rigged = rig_for(figure, replace(options, category=result.category))
    nearest = cKDTree(mesh.vertices, balanced_tree=False, compact_nodes=False).query(cloud.points, eps=1)[1]
    if rigged.parts:
        result = _parts_from_bones(result, np.array(rigged.parts)[rigged.rig.bones[:, 0]], nearest)
    if rigged.faces is not None:
        mesh = replace(mesh, faces=rigged.faces, uvs=None if mesh.uvs is None else mesh.uvs[rigged.sources])
        result = replace(result, mesh=replace(mesh, vertices=result.mesh.vertices), mirrored=False)
    if rigged.vertices is None:
        return replace(result, rig=rigged.rig.moved(lambda points: transformed(points, back)))

    assert rigged.rig.pose
    on_points = Rig(rigged.rig.pose, rigged.rig.bones[nearest], rigged.rig.weights[nearest])
    points, tips = (on_points.deformed(cloud.points + cloud.normals * k, rigged.rig.skeleton) for k in (0, 1))
    cloud = replace(
        cloud, points=points, normals=(tips - points) / np.linalg.norm(tips - points, axis=1, keepdims=True)
    )
    low, high = corners(rigged.vertices)
    standing = similarity(np.eye(3), -np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2]))
    rested = replace(result, mesh=replace(mesh, vertices=rigged.vertices), cloud=cloud, mirrored=False)
    return replace(rested, rig=replace(rigged.rig, pose=None), to_upright=standing).moved(back)


def rig_for(figure: Figure, options: Options, given: Skeleton | None = None) -> Rigged:
    """In the upright frame, at any scale. A `given` skeleton only gets weights."""
    low, high = corners(figure.vertices)
    middle, size = (low + high) / 2, (high - low).max()
    mesh = Mesh((figure.vertices - middle) / size, figure.faces, polygons=figure.polygons)
    given = given and given.moved(lambda points: (points - middle) / size)
    category, rested, sources = _category(figure, options.category), None, np.arange(len(figure.faces))
    parts: tuple[str, ...] = ()

    def bound(skeleton: Skeleton, body: Body) -> Rig:
        nonlocal mesh, sources
        may_cut = figure.polygons is None and not figure.keep_faces
        mesh, owners, older = parted(mesh, body, skeleton, owners_of(mesh, body, skeleton), may_cut)
        sources = sources[older]
        return skinned(mesh, body, skeleton, owners)

    if category not in _LIVING:
        skeleton, bones = rigid(mesh, figure.part_names, figure.vertex_parts)
        if given and set(given.names) == set(skeleton.names):  # Its joints have only been moved.
            skeleton, bones, given = given, np.array([given.names.index(name) for name in skeleton.names])[bones], None
        rig = strongest(skeleton, np.eye(len(skeleton.names))[bones])
    elif options.rest_pose or not given:
        body = Body.of(mesh, figure.part_names, figure.vertex_parts)
        chains = _chains(body, category)
        rig, parts = bound(skeleton_of(chains), body), tuple(part for each in chains for part in each.parts)
        if options.rest_pose and (rest := at_rest(rig.skeleton)) is not rig.skeleton:
            rested = rig.deformed(mesh.vertices, rest)
            mesh, rig = replace(mesh, vertices=rested), replace(rig, skeleton=rest, pose=rig.skeleton)
    if given:
        rig, parts = bound(given, Body.of(mesh, (), figure.vertex_parts)), ()
    rig, rested = rig.moved(lambda points: points * size + middle), None if rested is None else rested * size + middle
    return Rigged(rig, parts, rested, *(() if mesh.faces is figure.faces else (mesh.faces, sources)))


def _category(figure: Figure, category: str) -> str:
    """If none is given, the one kind that has all these parts, or else any creature."""
    kinds = [kind for kind, parts in PARTS_OF.items() if figure.part_names and set(figure.part_names) <= set(parts)]
    return category if category != "auto" else kinds[0] if len(kinds) == 1 else "creature"


def _chains(body: Body, category: str) -> list[Chain]:
    if category in ("human", "quadruped"):
        return person(body) if category == "human" else quadruped(body)
    anatomy = anatomy_of(body, category)
    if category == "creature":  # One that is built like a person or a dog can take their motions.
        legs, others = anatomy.count("leg"), anatomy.count("arm", "limb", longer=_LONG)
        has_neck = pinches(body, anatomy.spine).min() < 0.7
        has_arms = others <= 2 and (has_neck or anatomy.count("arm") == 2)
        if anatomy.is_upright and legs == 2 and has_arms and not anatomy.count("tail", longer=_LONG):
            return person(body)
        if not anatomy.is_upright and (legs, others) == (4, 0):
            return quadruped(body)
    return creature(body, anatomy)


def _parts_from_bones(result: Result, of_vertices: np.ndarray, nearest: np.ndarray) -> Result:
    """`of_vertices` (V,) names each vertex's part, and `nearest` (N,) is each point's vertex."""
    drawn = np.array(result.part_names)[result.vertex_parts]
    names, parts = np.unique(
        np.where(np.isin(drawn, _SMALL_PARTS) & (of_vertices == "head"), drawn, of_vertices), return_inverse=True
    )
    parts = parts.astype(np.uint8)
    return replace(result, part_names=tuple(names.tolist()), vertex_parts=parts, point_parts=parts[nearest])
