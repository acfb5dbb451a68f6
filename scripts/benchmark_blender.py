"""The Blender part of scripts/benchmark.py: how long each button takes, and how long it holds the main thread at once.

Its arguments are that benchmark's folder of drawings and a server's address.
"""

import importlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from benchmark_inputs import edits_on

FOLDER, ADDRESS, MODULE = Path(sys.argv[1]), sys.argv[2], "bl_ext.user_default.sketchlift"
os.environ["BLENDER_USER_RESOURCES"] = str(FOLDER)  # Blender reads this as it is imported.
bpy: Any = importlib.import_module("bpy")

Times = tuple[float, float]  # In all, and the longest turn.


def install() -> Any:
    archive = FOLDER / "sketchlift.zip"
    subprocess.run([sys.executable, "-m", "sketchlift", "addon", "-o", archive], check=True, capture_output=True)
    bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)
    bpy.context.preferences.addons[MODULE].preferences.address = ADDRESS
    return importlib.import_module(MODULE)


def load(addon: Any, path: Path) -> Any:
    """The drawing as the source in an empty scene. Strokes are coloured, so that they are painted too."""
    bpy.ops.wm.read_homefile(use_empty=True)
    settings = bpy.context.scene.sketchlift
    if path.suffix == ".jpg":
        settings.source, settings.image = "IMAGE", bpy.data.images.load(str(path))
        assert all(settings.image.size)  # Blender loads an image when it first shows it.
        return settings.image
    sketch = addon.scene.sketches.add_sketch("Sketch", addon.arrays.FRONT, np.zeros(3))
    strokes = addon.link.data.Strokes.from_lists(json.loads(path.read_text())["strokes"])
    addon.scene.sketches.draw_on(sketch, addon.link.data.Strokes(strokes.points / 1000, strokes.counts), 0.01)
    sketch.data.materials[0].grease_pencil.color = (0, 0.2, 1, 1)
    bpy.context.view_layer.objects.active = sketch
    bpy.context.view_layer.update()
    return sketch


def timed(turn: Callable[[], bool]) -> Times:
    """Each turn is followed by the update of the scene that Blender would make, and that counts too."""
    began, longest, done = time.perf_counter(), 0.0, False
    while not done:
        start = time.perf_counter()
        done = turn()
        bpy.context.view_layer.update()
        longest = max(longest, time.perf_counter() - start)
        time.sleep(0.002)
    return 1000 * (time.perf_counter() - began), 1000 * longest


def every_button(addon: Any, source: Any, **chosen: object) -> dict[str, Times]:
    commands, settings = addon.work.commands, bpy.context.scene.sketchlift
    for name, value in chosen.items():
        setattr(settings, name, value)

    def press(routine: Any) -> Times:
        return timed(addon.steps.Runner(routine).advance)

    times = {name: press(commands.generate(source, None)) for name in ("Sketch→Mesh", "Sketch→Mesh again")}
    mesh = addon.scene.links.mesh_of(source, "")
    assert not chosen or len(mesh.data.polygons) == chosen["faces"]
    times["Rebuild Mesh"] = press(commands.rebuild(mesh.children[0]))
    if len(mesh.vertex_groups) > 1:
        times["Split into Parts"] = press(commands.split(mesh))

    live, quality, settings.quality = addon.work.live.Live(source.session_uid, True), settings.quality, "preview"
    times["Live preview"] = timed(lambda: live.advance(None) or not live.busy)
    settings.quality = quality
    times["Variations, four"] = press(commands.variations(source, None))
    times["Side Sketch"] = press(addon.work.other_sides.side_sketch(source, None, "side"))
    settings.category, mesh = "human", addon.scene.links.mesh_of(source, "")
    times["Rig"] = press(addon.work.rigging.rig(mesh))
    times["Rest Pose"] = press(addon.work.rigging.rest_pose(mesh))
    times["Sketch→Mesh, rigged"] = press(commands.generate(source, None))
    return times


def every_edit(addon: Any) -> dict[str, Times]:
    """On the standard mesh of a bear. Each is switched off again."""
    source = load(addon, Path(__file__).parents[1] / "examples" / "bear.json")
    timed(addon.steps.Runner(addon.work.commands.generate(source, None)).advance)
    mesh, times = addon.scene.links.mesh_of(source, ""), {}
    view = addon.arrays.placed(addon.arrays.FRONT.T, np.zeros(3))
    for name, (mode, stroke) in edits_on(addon.arrays.read(mesh.data, "position") @ addon.arrays.FRONT).items():
        drawing, marks = addon.link.data.Strokes.from_lists([stroke]), np.zeros(0)
        gesture = addon.reading.edit_strokes.Gesture(mesh.session_uid, source.session_uid, marks, drawing, view)
        times[name] = timed(addon.steps.Runner(addon.work.editing.edit(gesture, mode)).advance)
        switch = addon.work.editing.switch(mesh.session_uid, source.sketchlift_edits[-1].serial, False, None)
        times["switch off"] = timed(addon.steps.Runner(switch).advance)
    return times


def main() -> None:
    addon, columns = install(), {}
    for size in ("5 strokes", "100k points", "256 px", "24 MP"):
        runs = [every_button(addon, load(addon, path)) for path in sorted((FOLDER / size).iterdir())[::8]]
        columns[size] = runs
    largest = {"quality": "high", "surface": "soft", "limit_faces": True, "faces": 100_000}
    runs = [every_button(addon, load(addon, FOLDER / "100k points" / "bird.json"), **largest) for _ in range(2)]
    columns["100k points, 100k faces"] = runs

    print(f"\n| Blender {bpy.app.version_string}, ms (longest turn) |", " | ".join(columns), "|")
    print("|---" + "|--:" * len(columns) + "|")
    for name in dict.fromkeys(name for runs in columns.values() for run in runs for name in run):
        each = [[run[name] for run in runs if name in run] for runs in columns.values()]
        cells = [f"{median(t[0] for t in ts):.0f} ({max(t[1] for t in ts):.0f})" if ts else "" for ts in each]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    print("\n| Edits in Blender | ms (longest turn) |\n|---|--:|")
    for name, (whole, longest) in every_edit(addon).items():
        print(f"| {name} | {whole:.0f} ({longest:.0f}) |")
    bpy.ops.preferences.addon_disable(module=MODULE)


if __name__ == "__main__":
    main()
