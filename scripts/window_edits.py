"""Edit by drawing in a real Blender window, check each step, and make the animation of it.

Usage: window_edits.py BLENDER FOLDER. It needs what scripts/window.py does.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.interpolate import CubicSpline
from window import begin, example, look_from, press
from window_driver import HEIGHT, Window, opened

# Pixels from the top left of the sidebar.
BUTTONS = {"add": (55, 245), "cut": (133, 245), "reshape": (212, 245), "mirror": (23, 272), "first edit": (25, 325)}
SHOWN = (370, 60, 840, 690)  # Of the viewport: left, top, width and height.
WIDTH, COLOURS = 600, 48
MESH = "bpy.data.objects['Sketch Mesh']"
EDITS = "bpy.data.objects['Sketch'].sketchlift_edits"


class Film:
    def __init__(self, window: Window) -> None:
        self.window, self.frames = window, list[tuple[Image.Image, int]]()

    def frame(self, milliseconds: int) -> None:
        self.window.ask("bpy.ops.wm.redraw_timer(type='DRAW_WIN_SWAP', iterations=1)")
        x, top = self.window.ask("(a := viewport()).x, a.y + a.height")
        left, down, width, height = SHOWN
        path, crop = self.window.folder / "frame.bmp", f"{width}x{height}+{x + left}+{HEIGHT - top + down}"
        subprocess.run(["import", "-silent", "-window", "root", "-crop", crop, "+repage", path], check=True)
        with Image.open(path) as image:
            small = image.convert("RGB").resize((WIDTH, WIDTH * height // width), Image.Resampling.LANCZOS)
        self.frames.append((small, milliseconds))

    def orbit(self, *turns: float, tilt: float = 90) -> None:
        for turn in turns:
            look_from(self.window, np.radians(tilt), np.radians(turn))
            self.frame(220)

    def draw(self, *through: tuple[float, float]) -> None:
        """A smooth stroke through pixels of the 3D view."""
        self.window.draw(CubicSpline(np.arange(len(through)), through)(np.linspace(0, len(through) - 1, 30)))
        self.frame(700)

    def press(self, button: str, outcome: str) -> None:
        self.window.click("UI", *BUTTONS[button])
        self.settled(outcome)

    def settled(self, outcome: str) -> None:
        self.window.expect(f"status.progress is None and {outcome}", seconds=120)
        self.frame(900)

    def save(self, path: Path) -> None:
        images, times = zip(*self.frames)
        every = Image.fromarray(np.vstack([np.asarray(image) for image in images]))
        palette = every.quantize(COLOURS, Image.Quantize.MEDIANCUT, kmeans=2)
        first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
        first.save(path, save_all=True, append_images=rest, duration=list(times), loop=0, optimize=True)


def make_a_bear(film: Film) -> None:
    window = film.window
    begin(window)
    for name in ("floor", "ortho_grid", "axis_x", "axis_y", "axis_z", "cursor"):
        window.ask(f"setattr(view.overlay, 'show_{name}', False)")
    window.ask("setattr(view, 'show_gizmo', False)")
    for stroke in example("bear", 330, 170, 1.1):
        window.draw(stroke)
    film.frame(900)
    press(window, "generate")
    film.settled("faces()")


def add_a_nose_and_undo_it(film: Film) -> None:
    window = film.window
    before = window.ask("faces()")
    window.click("UI", *BUTTONS["add"])
    window.expect("bpy.context.object.name == 'Edit Strokes' and bpy.context.mode == 'PAINT_GREASE_PENCIL'")
    film.orbit(45, 90)
    film.draw((535, 305), (470, 305), (425, 318), (470, 338), (545, 355))
    film.press("add", f"len({EDITS}) == 1 and 'Part 1' in {MESH}.vertex_groups and not strokes('Edit Strokes')")
    window.key("ctrl+z")
    window.expect(f"faces() == {before} and not len({EDITS}) and strokes('Edit Strokes') == 1")
    window.key("ctrl+shift+z")
    window.expect(f"faces() != {before} and len({EDITS}) == 1")


def reshape_the_belly(film: Film) -> None:
    film.draw((571, 440), (535, 490), (525, 545), (552, 598), (597, 622))
    film.press("reshape", f"len({EDITS}) == 2")


def draw_a_tail_in_live(film: Film) -> None:
    window = film.window
    press(window, "live")
    window.click("UI", *BUTTONS["add"])
    window.expect("not addon.work.background.state.live.busy", seconds=120)
    film.draw((706, 580), (770, 590), (815, 540), (800, 470), (835, 430))
    film.settled(f"len({EDITS}) == 3 and not addon.work.background.state.editing.busy")
    window.key("ctrl+z")
    window.expect(f"len({EDITS}) == 2")
    window.key("ctrl+shift+z")
    window.expect(f"len({EDITS}) == 3 and not addon.work.background.state.live.busy", seconds=120)
    press(window, "live")


def cut_both_ears_in_perspective(film: Film) -> None:
    window = film.window
    window.ask("setattr(view.region_3d, 'view_perspective', 'PERSP')")
    film.orbit(50, 10)
    window.click("UI", *BUTTONS["mirror"])
    ear = f"max(({MESH}.matrix_world @ v.co for v in {MESH}.data.vertices), key=lambda at: at.z + 0.6 * at.x)"
    x, y, _, w = window.ask(f"(view.region_3d.perspective_matrix @ {ear}.to_4d())[:]")
    width, height = window.ask("(r := region('WINDOW')).width, r.height")
    middle = np.array([(1 + x / w) * width / 2 - 14, (1 - y / w) * height / 2 + 24])
    film.draw(*(middle + 14 * np.array([np.cos(a), np.sin(a)]) for a in np.linspace(0, 6.4, 9)))
    film.press("cut", f"len({EDITS}) == 4")
    film.orbit(-25, -55, tilt=82)


def switch_off_and_make_again(film: Film) -> None:
    window = film.window
    film.press("first edit", f"'Part 1' not in {MESH}.vertex_groups")
    film.press("first edit", f"'Part 1' in {MESH}.vertex_groups")
    window.ask("setattr(bpy.context.scene.sketchlift, 'thickness', 1.1)")
    press(window, "generate")
    film.settled("status.message.startswith('Read as')")
    window.expect(f"len(faces()) == 1 and 'Part 2' in {MESH}.vertex_groups and 'could not' not in status.message")


STEPS = (
    make_a_bear,
    add_a_nose_and_undo_it,
    reshape_the_belly,
    draw_a_tail_in_live,
    cut_both_ears_in_perspective,
    switch_off_and_make_again,
)


def main() -> None:
    with opened(Path(sys.argv[1]), Path(sys.argv[2])) as window:
        film = Film(window)
        for step in STEPS:
            step(film)
            print("passed:", step.__name__.replace("_", " "), flush=True)
        film.save(window.pictures / "edits.gif")


if __name__ == "__main__":
    main()
