"""Makes docs/images/walking.gif: two doodles, each beside its rigged GLB as Blender imports it and walks it.

The walk knows only the bones' names and turns each about its own x axis. Needs bpy, as in .venv-test.
"""

import argparse
import importlib
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from props_sheet import drawing
from scipy.interpolate import CubicSpline

import sketchlift
from sketchlift.geometry.frames import Z_UP, camera

bpy: Any = importlib.import_module("bpy")

_FRAMES, _SIZE, _PAPER = 16, 200, (255, 255, 255)
_SKIN, _SHIRT, _JEANS, _FUR, _DARK = (
    [0.95, 0.6, 0.4],
    [0.85, 0.1, 0.08],
    [0.08, 0.2, 0.6],
    [0.8, 0.45, 0.12],
    [0.03] * 3,
)
# Each outline is a fill and the points that the pen goes through.
DOODLES: dict[str, list[tuple[list[float] | None, str]]] = {
    "child": [
        (_JEANS, "208,305 203,380 200,445 178,462 186,478 232,476 240,400 256,345 272,400 "
                 "280,476 326,478 334,462 312,445 309,380 304,305 256,302"),
        (_SKIN, "208,180 160,222 118,278 106,304 128,310 146,284 184,240 214,215"),
        (_SKIN, "304,180 352,222 394,278 406,304 384,310 366,284 328,240 298,215"),
        (_SHIRT, "256,160 214,168 196,192 210,225 206,302 256,312 306,302 302,225 316,192 298,168"),
        (_SKIN, "256,28 204,48 188,100 210,150 256,166 302,150 324,100 308,48"),
        (_DARK, "232,86 225,95 232,104 239,95"),
        (_DARK, "280,86 273,95 280,104 287,95"),
        (None, "228,124 242,137 258,140 272,136 285,123"),
    ],
    "dog": [
        (_FUR, "150,190 148,262 140,340 128,384 158,386 172,335 188,282 204,335 "
               "204,386 234,384 232,330 232,282 300,282 304,335 292,384 322,386 338,335 350,290 376,335 "
               "380,386 410,384 406,325 392,260 396,215 440,170 452,120 434,122 416,162 368,186 280,190 200,182"),
        (_FUR, "130,100 88,120 68,150 30,160 30,192 80,204 140,212 184,184 182,126"),
        ([0.25, 0.1, 0.03], "150,108 140,150 160,184 182,160 178,118"),
        (_DARK, "104,134 97,143 104,152 111,143"),
        (_DARK, "32,158 24,168 32,178 42,168"),
    ],
}  # fmt: skip


def strokes_file(outlines: list[tuple[list[float] | None, str]]) -> str:
    strokes = []
    for fill, text in outlines:
        points = np.array([pair.split(",") for pair in text.split()], float)
        points = np.vstack([points, points[:1]]) if fill else points
        way = np.r_[0, np.sqrt(np.linalg.norm(np.diff(points, axis=0), axis=1)).cumsum()]
        curve = CubicSpline(way, points, bc_type="periodic" if fill else "natural")
        strokes.append(curve(np.linspace(0, way[-1], 10 * len(points))).tolist())
    return json.dumps({"strokes": strokes, "fills": [fill for fill, _ in outlines]})


def angles(phase: float) -> dict[str, float]:
    """Radians for each bone. A leg bends while it swings forward, and its diagonal partner goes with it."""
    found = {"tail": 0.2 * np.sin(2 * phase), "neck": 0.04 * np.sin(2 * phase)}
    for side, at in (("L", phase), ("R", phase + np.pi)):
        swing, lift = np.sin(at), max(np.cos(at + 0.5), 0)
        found |= {f"thigh.{side}": -0.45 * swing - 0.15 * lift, f"shin.{side}": 0.8 * lift}
        found |= {f"front_thigh.{side}": -0.45 * swing, f"front_shin.{side}": -0.8 * max(-np.cos(at + 0.5), 0)}
        found |= {f"upper_arm.{side}": -0.6 * swing, f"forearm.{side}": 0.4 - 0.3 * swing}
    return found


def walked(mesh: Path, azimuth: float) -> list[Image.Image]:
    """The mesh is 1 long."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(mesh))
    scene, armature = bpy.context.scene, next(each for each in bpy.data.objects if each.type == "ARMATURE")
    scene.render.engine, scene.render.film_transparent = "BLENDER_WORKBENCH", True
    scene.display.shading.color_type, scene.view_settings.view_transform = "TEXTURE", "Standard"
    scene.view_settings.exposure, scene.display.render_aa = 0.8, "FXAA"
    scene.render.resolution_x = scene.render.resolution_y = 2 * _SIZE
    scene.render.filepath = str(mesh.with_suffix(".png"))
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 1.12
    axes, middle = camera(azimuth, 10) @ Z_UP[:3, :3].T, np.mean(armature.children[0].bound_box, 0)
    scene.camera.matrix_world = np.column_stack([[*axes, middle + 4 * axes[2]], [0, 0, 0, 1]]).tolist()
    frames = []
    for phase in np.arange(_FRAMES) * 2 * np.pi / _FRAMES:
        for name, angle in angles(phase).items():
            if bone := armature.pose.bones.get(name):
                bone.rotation_quaternion = (np.cos(angle / 2), np.sin(angle / 2), 0, 0)
        armature.location.z = 0.012 * np.cos(2 * phase)
        bpy.ops.render.render(write_still=True)
        frames.append(Image.open(scene.render.filepath).reduce(2))
    return frames


def main(output: Path) -> None:
    frames = [Image.new("RGB", (2 * len(DOODLES) * _SIZE, _SIZE), _PAPER) for _ in range(_FRAMES)]
    with tempfile.TemporaryDirectory() as folder:
        for number, ((name, outlines), azimuth) in enumerate(zip(DOODLES.items(), (45, 55))):
            (path := Path(folder, f"{name}.json")).write_text(strokes_file(outlines))
            sketchlift.reconstruct(path, path.with_suffix(".glb"), rig=True, faces=4000, size=1)
            drawn = drawing(path, _SIZE)
            for frame, tile in zip(frames, walked(path.with_suffix(".glb"), azimuth)):
                frame.paste(drawn, (2 * number * _SIZE, 0))
                frame.paste(tile, ((2 * number + 1) * _SIZE, 0), tile)
    palette = frames[0].quantize(128, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(output, save_all=True, append_images=rest, duration=60, loop=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path("docs/images/walking.gif"))
    main(parser.parse_args().output)
