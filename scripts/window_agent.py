"""Runs inside Blender for scripts/window.py: evaluates the expression in ask.txt, and puts its value in answer.json."""

import json
import sys
from pathlib import Path

import bpy
from mathutils import Euler

FOLDER = Path(sys.argv[-1])


def viewport() -> bpy.types.Area:
    return next(area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D")


def region(kind: str) -> bpy.types.Region:
    return next(each for each in viewport().regions if each.type == kind)


def faces() -> dict[str, int]:
    meshes = [thing for thing in bpy.context.scene.objects if thing.type == "MESH"]
    return {thing.name: len(thing.data.polygons) for thing in meshes if thing.data.polygons}


def strokes(name: str) -> int:
    return len(bpy.data.objects[name].data.layers[0].frames[0].drawing.strokes)


def serve() -> float:
    if (FOLDER / "ask.txt").exists():
        addon = sys.modules["bl_ext.user_default.sketchlift"]
        names = globals() | {
            "Euler": Euler,
            "addon": addon,
            "status": addon.status.status,
            "view": viewport().spaces.active,
        }
        question, window = (FOLDER / "ask.txt").read_text(), bpy.context.window_manager.windows[0]
        (FOLDER / "ask.txt").unlink()
        try:
            with bpy.context.temp_override(window=window, area=viewport(), region=region("WINDOW")):
                answer = {"value": eval(question, names)}
        except Exception as error:
            answer = {"error": repr(error)}
        (FOLDER / "partial.json").write_text(json.dumps(answer, default=str))
        (FOLDER / "partial.json").rename(FOLDER / "answer.json")
    return 0.03


bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(serve, persistent=True)
