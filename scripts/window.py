"""Use the extension in a real Blender window as an artist does, check each step, and take screenshots.

Usage: window.py BLENDER FOLDER. It needs Linux, with Xvfb, xdotool and ImageMagick.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import psutil
from window_driver import Window, opened

EXAMPLES = Path(__file__).parents[1] / "examples"
# Pixels from the top left of the sidebar.
BUTTONS = {"new": (133, 46), "generate": (100, 79), "live": (205, 79)}


def press(window: Window, button: str) -> None:
    window.click("UI", *BUTTONS[button])


def example(name: str, left: float, top: float, scale: float) -> list[np.ndarray]:
    strokes = json.loads((EXAMPLES / f"{name}.json").read_text())["strokes"]
    return [np.array(stroke) * scale + [left, top] for stroke in strokes]


def begin(window: Window) -> None:
    window.ask("[bpy.data.objects.remove(thing) for thing in bpy.data.objects[:]]")
    window.key("KP_1")
    window.key("n")
    window.expect("region('UI').width > 100")
    window.ask("setattr(region('UI'), 'active_panel_category', 'Sketchlift'), viewport().tag_redraw()")
    press(window, "new")
    window.expect("bpy.context.mode == 'PAINT_GREASE_PENCIL' and status.device")


def look_from(window: Window, tilt: float, turn: float) -> None:
    window.ask(f"setattr(view.region_3d, 'view_rotation', Euler(({tilt}, 0, {turn})).to_quaternion())")


def draw_press_undo_and_cancel(window: Window) -> None:
    bear = example("bear", 330, 150, 1.1)
    for stroke in bear:
        window.draw(stroke)
    window.expect(f"strokes('Sketch') == {len(bear)}")
    look_from(window, 1.4, 0.7)
    press(window, "generate")
    window.expect("list(faces()) == ['Sketch Mesh'] and bpy.context.mode == 'PAINT_GREASE_PENCIL'")
    window.shoot("button")
    window.key("ctrl+z")
    window.expect(f"not faces() and strokes('Sketch') == {len(bear)}")

    # With its engine paused, the server holds a request for as long as it takes to cancel.
    (engine,) = psutil.Process(window.server.pid).children()
    engine.suspend()
    try:
        press(window, "generate")
        window.expect("status.progress is not None")
        window.key("Escape")
        window.expect("status.message == 'Cancelled.' and not faces()")
    finally:
        engine.resume()
    window.key("KP_1")


def draw_edge_on(window: Window) -> None:
    """In a perspective view, a nose that crosses the page's horizon."""
    press(window, "generate")
    window.expect("faces() and status.progress is None")
    before, count = window.ask("faces()"), window.ask("strokes('Sketch')")
    window.ask("setattr(view.region_3d, 'view_perspective', 'PERSP')")
    look_from(window, np.pi / 2, np.radians(83))
    window.draw(np.array([[620.0, 350], [420, 400], [620, 430]]))
    window.expect(f"strokes('Sketch') == {count + 1}")
    window.expect("'sketchlift_edge_on' in bpy.context.object.data.layers[0].frames[0].drawing.attributes")
    press(window, "generate")
    window.expect(f"'Left out 1 stroke' in status.message and faces() == {before}")
    for _ in range(2):
        window.key("ctrl+z")
    window.expect(f"strokes('Sketch') == {count}")
    window.ask("setattr(view.region_3d, 'view_perspective', 'ORTHO')")
    window.key("KP_1")


def correct_and_vary(window: Window) -> None:
    press(window, "generate")
    window.expect("faces()")
    window.ask("bpy.ops.sketchlift.side_sketch('INVOKE_DEFAULT', True)")
    window.expect("bpy.context.object.name == 'Sketch Side'")
    window.ask("setattr(view.region_3d, 'view_location', (0.5, 0, 0))")
    window.shoot("side")
    window.ask("bpy.ops.object.mode_set(mode='OBJECT'), bpy.ops.object.delete()")

    window.ask("setattr(bpy.context.view_layer.objects, 'active', bpy.data.objects['Sketch'])")
    window.ask("bpy.ops.sketchlift.variations('INVOKE_DEFAULT', True)")
    window.expect("len(faces()) == 5 and status.progress is None")
    window.key("Home")
    window.ask("setattr(view.region_3d, 'view_location', view.region_3d.view_location * 1.3)")
    window.shoot("variations")
    window.ask("setattr(bpy.context.view_layer.objects, 'active', bpy.data.objects['Sketch Variation'])")
    window.ask("bpy.ops.sketchlift.keep('INVOKE_DEFAULT', True)")
    window.expect("len(faces()) == 1 and status.progress is None")

    window.ask("bpy.ops.view3d.view_selected(), bpy.ops.sketchlift.edit_points('INVOKE_DEFAULT', True)")
    window.expect("bpy.context.mode == 'EDIT_MESH'")
    window.shoot("points")
    window.ask("bpy.ops.sketchlift.rebuild('INVOKE_DEFAULT', True)")
    window.expect("status.message.startswith('Rebuilt')")


def rig_and_pose(window: Window) -> None:
    window.ask("bpy.context.object and bpy.ops.object.mode_set(mode='OBJECT')")
    window.ask("[bpy.data.objects.remove(thing) for thing in bpy.data.objects[:]], bpy.ops.ed.undo_push()")
    window.key("KP_1")
    press(window, "new")
    for stroke in example("bear", 330, 150, 1.1):
        window.draw(stroke)
    press(window, "generate")
    window.expect("faces() and status.progress is None")
    window.ask("bpy.ops.sketchlift.rig('INVOKE_DEFAULT', True)")
    window.expect("status.message.startswith('Rigged') and bpy.context.mode == 'PAINT_GREASE_PENCIL'")

    hand, strokes = "bpy.data.objects['Sketch Rig'].pose.bones['hand.L'].tail.z", window.ask("strokes('Sketch')")
    low = window.ask(hand)
    window.ask("bpy.ops.sketchlift.draw_pose('INVOKE_DEFAULT', True)")
    is_posing = "any('draw_pose' in each.bl_idname for each in bpy.context.window_manager.windows[0].modal_operators)"
    window.draw(np.linspace([670, 385], [770, 290], 12), is_posing)
    window.expect(f"status.message.startswith('Bent upper_arm.L') and strokes('Sketch') == {strokes}")
    high = window.ask(hand)
    assert high > low
    window.key("ctrl+z")
    window.expect(f"{hand} < {(low + high) / 2}")
    window.key("ctrl+shift+z")
    press(window, "live")
    window.draw(np.linspace([560, 420], [660, 420], 5))
    window.expect("not addon.work.background.state.live.busy", seconds=120)
    window.expect("bpy.data.objects['Sketch Mesh'].sketchlift.bound")
    window.expect(f"{hand} > {(low + high) / 2} and len(faces()) == 1 and bpy.context.mode == 'PAINT_GREASE_PENCIL'")
    window.shoot("rig")
    window.key("ctrl+z")
    window.expect(f"strokes('Sketch') == {strokes} and not addon.work.background.state.live.busy", seconds=120)
    press(window, "live")


def draw_live(window: Window) -> None:
    window.ask("[bpy.data.objects.remove(thing) for thing in bpy.data.objects[:]], bpy.ops.ed.undo_push()")
    window.ask("setattr(view.region_3d, 'view_location', (0, 0, 0))")
    press(window, "new")
    press(window, "live")
    before, plane = None, example("airplane", 200, 100, 1.3)
    for stroke in plane:
        window.draw(stroke)
        window.expect(f"faces() and faces() != {before}")
        window.expect("not addon.work.background.state.live.busy")
        before = window.ask("faces()")
    window.shoot("live")
    for left in range(len(plane) - 1, 0, -1):
        window.key("ctrl+z")
        window.expect(f"strokes('Sketch') == {left} and not addon.work.background.state.live.busy")
        window.expect("len(faces()) == 1 and bpy.context.mode == 'PAINT_GREASE_PENCIL'")
    press(window, "live")


def use_an_image(window: Window) -> None:
    window.ask("bpy.ops.object.mode_set(mode='OBJECT'), [bpy.data.objects.remove(t) for t in bpy.data.objects[:]]")
    image = shutil.copy(EXAMPLES / "chair.png", window.folder)
    for name, value in [
        ("source", "'IMAGE'"),
        ("image", f"bpy.data.images.load({str(image)!r})"),
        ("limit_faces", True),
        ("quads", True),
        ("uvs", True),
        ("placement", "'UPRIGHT'"),
    ]:
        window.ask(f"setattr(bpy.context.scene.sketchlift, {name!r}, {value})")
    press(window, "generate")
    window.expect("faces() and bpy.data.meshes['chair Mesh'].uv_layers", seconds=120)
    window.key("Home")
    look_from(window, 1.25, -0.6)
    window.ask("setattr(view.overlay, 'show_wireframes', True)")
    window.shoot("image")


def open_a_file_mid_request(window: Window) -> None:
    press(window, "generate")
    window.expect("status.progress is not None")
    window.ask("bpy.app.timers.register(lambda: bpy.ops.wm.read_homefile(use_empty=True) and None)")
    window.expect("not bpy.data.objects and not addon.ui.waiting.current.runner and status.progress is None")


def main() -> None:
    with opened(Path(sys.argv[1]), Path(sys.argv[2])) as window:
        for step in (
            begin,
            draw_press_undo_and_cancel,
            draw_edge_on,
            correct_and_vary,
            draw_live,
            rig_and_pose,
            use_an_image,
            open_a_file_mid_request,
        ):
            step(window)
            print("passed:", step.__name__.replace("_", " "), flush=True)


if __name__ == "__main__":
    main()
