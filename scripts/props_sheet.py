"""Each drawing beside its 2,000-face GLB, as Blender renders that: as drawn, from the side and from behind.

Needs bpy, as in .venv-test.
"""

import argparse
import importlib
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import sketchlift
from sketchlift.asset.export import mesh_file
from sketchlift.geometry.frames import Z_UP, camera, camera_at
from sketchlift.sketch.normalise import normalise
from sketchlift.wire.data import USUAL_TEXTURE

bpy: Any = importlib.import_module("bpy")

_VIEWPOINTS = ((80, 15), (200, 15))  # Azimuths are from the drawing's.
_BACKGROUND = (214, 223, 235)
_COLUMNS = 2


def drawing(path: Path, size: int) -> Image.Image:
    picture = normalise(path.read_bytes()).artwork.picture(3 * size, np.zeros((1, 1), bool))[0]
    return Image.fromarray(picture[::-1]).reduce(3).convert("RGBA")


def rendered(mesh: Path, drawn: np.ndarray, size: int) -> list[Image.Image]:
    """The mesh is 1 long, and was `drawn` from that direction."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(mesh))
    scene, middle = bpy.context.scene, np.mean(bpy.context.scene.objects[0].bound_box, 0)
    radius = np.linalg.norm([vertex.co for vertex in scene.objects[0].data.vertices] - middle, axis=1).max()
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 24, False
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.render.film_transparent, scene.view_settings.view_transform = True, "Standard"
    scene.render.filepath, scene.world = str(mesh.with_suffix(".png")), bpy.data.worlds.new("Sky")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.45, 0.45, 0.45, 1)
    scene.cycles.max_bounces = 1
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    scene.camera.data.type, scene.camera.data.ortho_scale, sun.data.energy = "ORTHO", 2.1 * radius, 1.6
    sun.parent, sun.rotation_euler = scene.camera, (-0.5, -0.5, 0)
    for thing in (scene.camera, sun):
        scene.collection.objects.link(thing)
    views, azimuth = [], np.degrees(np.arctan2(drawn[0], drawn[2]))
    for view in [camera_at(drawn), *(camera(azimuth + turn, elevation) for turn, elevation in _VIEWPOINTS)]:
        axes = view @ Z_UP[:3, :3].T
        scene.camera.matrix_world = np.column_stack([[*axes, middle + 4 * axes[2]], [0, 0, 0, 1]]).tolist()
        bpy.ops.render.render(write_still=True)
        views.append(Image.open(scene.render.filepath).copy())
    return views


def main(drawings: list[Path], output: Path, size: int) -> None:
    across = len(_VIEWPOINTS) + 2
    sheet = Image.new("RGB", (_COLUMNS * across * size, -(-len(drawings) // _COLUMNS) * size), _BACKGROUND)
    with tempfile.TemporaryDirectory() as folder:
        for number, path in enumerate(drawings):
            result = sketchlift.reconstruct(path, frame="sketch", texture=USUAL_TEXTURE, faces=2000).sized(1)
            (mesh := Path(folder, "prop.glb")).write_bytes(mesh_file(result.moved(result.to_upright), "glb"))
            for k, tile in enumerate([drawing(path, size), *rendered(mesh, result.to_upright[:3, 2], size)]):
                sheet.paste(tile, ((number % _COLUMNS * across + k) * size, number // _COLUMNS * size), tile)
    sheet.save(output, quality=88)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drawings", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, default=Path("docs/images/props.jpg"))
    parser.add_argument("--size", type=int, default=170, help="of each view, in pixels")
    main(**vars(parser.parse_args()))
