"""Rigs the people and four-legged animals of a folder of cases, and scores each GLB as Blender's importer reads it.

A case is named for its row in the shape pack, whose part labels are for the faces of its true mesh. Needs bpy.
"""

import argparse
import csv
import importlib
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy.spatial import cKDTree

import sketchlift
from sketchlift.geometry.frames import Z_UP, camera
from sketchlift_training.shapes.shape import PARTS

bpy: Any = importlib.import_module("bpy")

_LEG, _ARM = ("thigh", "shin", "foot"), ("upper_arm", "forearm", "hand")
_LIMBS = {"human": (_LEG, _ARM), "quadruped": (_LEG, tuple(f"front_{name}" for name in _LEG))}
_PART_OF = {"hips": "torso", "spine": "torso", "chest": "torso", "neck": "head", "head": "head", "tail": "tail"}
_PART_OF |= dict.fromkeys(_ARM, "arm") | dict.fromkeys([*_LEG, *_LIMBS["quadruped"][1]], "leg")


def imported(path: Path) -> tuple[trimesh.Trimesh, np.ndarray, dict[str, np.ndarray]]:
    """The mesh in the file's own frame, the name of each vertex's leading bone, and each bone's joint."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path), loglevel=40)
    armature = next(each for each in bpy.data.objects if each.type == "ARMATURE")
    thing, back = armature.children[0], Z_UP[:3, :3]
    vertices, faces = [each.co for each in thing.data.vertices], [each.vertices for each in thing.data.polygons]
    leading = [max(each.groups, key=lambda member: member.weight).group for each in thing.data.vertices]
    joints = {bone.name: np.array(bone.head_local) @ back for bone in armature.data.bones}
    return trimesh.Trimesh(vertices @ back, faces, process=False), np.array(thing.vertex_groups.keys())[leading], joints


def is_inside(mesh: trimesh.Trimesh, point: np.ndarray) -> bool:
    """By the winding number."""
    a, b, c = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (mesh.triangles - point).swapaxes(0, 1))
    return bool(np.arctan2((a * np.cross(b, c)).sum(1), 1 + (a * b + b * c + c * a).sum(1)).sum() > np.pi)


def faults(
    mesh: trimesh.Trimesh, leading: np.ndarray, joints: dict[str, np.ndarray], case: dict[str, str]
) -> list[str]:
    limbs, left = _LIMBS[case["category"]], camera(float(case["azimuth"]), float(case["elevation"]))[:, 0]
    names = [f"{name}.{side}" for limb in limbs for name in limb for side in "LR"]
    if not set(names) <= set(joints):
        return ["bones are missing"]
    found = [f"{name} is outside" for name in joints if not is_inside(mesh, joints[name])]
    found += [f"{name} leads nothing" for name in names if name not in leading]
    return found + [
        f"{root}s are swapped" for root, *_ in limbs if (joints[f"{root}.L"] - joints[f"{root}.R"]) @ left <= 0
    ]


def shares_right(mesh: trimesh.Trimesh, leading: np.ndarray, truth: trimesh.Trimesh, labels: np.ndarray) -> list[float]:
    """Of the result's surface, and of the true one with its inner faces. An offset in depth is forgiven."""
    points, faces = trimesh.sample.sample_surface(truth, 40_000, seed=0)[:2]
    own, own_faces = trimesh.sample.sample_surface(mesh, 5000, seed=0)[:2]
    tree, start = cKDTree(points), truth.bounds[:, 2].mean() - mesh.bounds[:, 2].mean()
    shifts = np.outer(start + np.arange(-0.1, 0.1, 0.01), [0, 0, 1])
    shift = min(shifts, key=lambda each: tree.query(own[::20] + each)[0].mean())
    parts = np.array([PARTS.index(_PART_OF.get(name.split(".")[0], "unlabelled")) for name in leading])
    there = parts[mesh.faces[own_faces, 0]], labels[faces[tree.query(own + shift)[1]]]
    back = parts[cKDTree(mesh.vertices + shift).query(points[::8])[1]], labels[faces[::8]]
    return [float((found == true)[true > 0].mean()) for found, true in (there, back)]


def main(cases: Path, shapes: Path, faces: int | None) -> None:
    pack, sound, shares = dict(np.load(shapes / "shapes.npz")), [], []
    with (cases / "cases.csv").open() as table, tempfile.TemporaryDirectory() as folder:
        for case in (row for row in csv.DictReader(table) if row["category"] in _LIMBS):
            name, path = case["id"], Path(folder, "case.glb")
            sketchlift.reconstruct(
                cases / "clean" / f"{name}.png", path, rig=True, frame="sketch", faces=faces, texture=0
            )
            mesh, leading, joints = imported(path)
            found, row = faults(mesh, leading, joints, case), int(name.rpartition("-")[2])
            sound.append(not found)
            if (labels := pack["parts"][slice(*pack["face_start"][row : row + 2])]).any():
                truth = trimesh.load_mesh(cases / "truth" / f"{name}.ply", process=False)
                shares.append(shares_right(mesh, leading, truth, labels))
                found.insert(0, f"{shares[-1][0]:.2f}")
            print(name, *found, sep="  ", flush=True)
    print(f"Sound skeletons: {sum(sound)} of {len(sound)}")
    print("Led by a bone of the true part: {:.3f} of the result, {:.3f} of the truth".format(*np.mean(shares, 0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("shapes", type=Path)
    parser.add_argument("--faces", type=int)
    main(**vars(parser.parse_args()))
