"""A real Blender window under Xvfb, with the extension installed and a server running, worked by xdotool."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

WIDTH, HEIGHT = 1500, 1000
PROGRAM = [sys.executable, "-m", "sketchlift"]


@dataclass(frozen=True)
class Window:
    folder: Path
    pictures: Path
    server: "subprocess.Popen[str]"

    def ask(self, expression: str) -> Any:
        """Its value inside Blender, where the names of scripts/window_agent.py are known."""
        (self.folder / "asking.txt").write_text(expression)
        (self.folder / "asking.txt").rename(self.folder / "ask.txt")
        answer, deadline = self.folder / "answer.json", time.monotonic() + 60
        while not answer.exists():
            assert time.monotonic() < deadline, f"Blender does not answer: {expression}"
            time.sleep(0.02)
        content = json.loads(answer.read_text())
        answer.unlink()
        assert "value" in content, f"{expression}: {content}"
        return content["value"]

    def expect(self, expression: str, seconds: float = 40) -> None:
        deadline = time.monotonic() + seconds
        while not self.ask(expression):
            if time.monotonic() > deadline:
                self.shoot("failure")
                raise AssertionError(f"Never true: {expression}. {self.ask('(status, faces(), bpy.context.mode)')}")
            time.sleep(0.1)

    def xdotool(self, *words: object) -> None:
        subprocess.run(["xdotool", *map(str, words)], check=True)

    def point(self, region: str, x: float, y: float) -> None:
        """Move to pixels from the top left corner of one of the 3D view's regions."""
        left, top = self.ask(f"(r := region({region!r})).x, r.y + r.height")
        self.xdotool("mousemove", round(left + x - 2), round(HEIGHT - top + y), "sleep", 0.15)
        self.xdotool("mousemove", round(left + x), round(HEIGHT - top + y), "sleep", 0.15)

    def click(self, region: str, x: float, y: float) -> None:
        self.point(region, x, y)
        for action in ("mousedown", "mouseup"):
            self.ask("0"), self.ask("0")  # A busy Blender must have seen the last event, or it loses the click.
            self.xdotool(action, 1, "sleep", 0.15)

    def key(self, name: str) -> None:
        self.point("WINDOW", 150, 700)
        self.xdotool("key", name, "sleep", 0.3)

    def draw(self, stroke: np.ndarray, is_down: str = "addon.work.pen.is_drawing()") -> None:
        """(N, 2) pixels in the 3D view. `is_down` is true while Blender is taking the stroke."""
        self.point("WINDOW", *stroke[0])
        steps = np.diff(stroke.round().astype(int), axis=0)
        moves = [word for x, y in steps for word in ("mousemove_relative", "--", x, y, "sleep", 0.02)]
        self.xdotool("mousedown", 1, "sleep", 0.1)
        # A busy Blender would begin the stroke wherever the pointer has got to.
        self.expect(is_down)
        self.xdotool(*moves, "mouseup", 1, "sleep", 0.2)
        self.expect(f"not {is_down}")

    def shoot(self, name: str) -> None:
        self.point("WINDOW", 150, 750)
        time.sleep(1)
        x, y, width, height = self.ask("(a := viewport()).x, a.y, a.width, a.height")
        crop = ["-crop", f"{width}x{height}+{x}+{HEIGHT - y - height}", "+repage"]
        subprocess.run(["import", "-window", "root", *crop, self.pictures / f"{name}.png"], check=True)


@contextlib.contextmanager
def opened(blender: Path, pictures: Path) -> Iterator[Window]:
    """Blender gets a folder of its own for preferences, so the user's are not touched."""
    pictures.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:

        def start(*command: object) -> "subprocess.Popen[str]":
            pipe = subprocess.PIPE
            process = stack.enter_context(subprocess.Popen(list(map(str, command)), stdin=pipe, stdout=pipe, text=True))
            stack.callback(process.terminate)
            return process

        def first_line(process: "subprocess.Popen[str]") -> str:
            assert process.stdout
            return process.stdout.readline().strip()

        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        screen = start("Xvfb", "-displayfd", 1, "-nolisten", "tcp", "-screen", 0, f"{WIDTH}x{HEIGHT}x24")
        os.environ.update(DISPLAY=f":{first_line(screen)}", BLENDER_USER_RESOURCES=str(folder))
        server = start(*PROGRAM, "serve", "--bind", "127.0.0.1:0", "--until-stdin-closes")
        subprocess.run(
            [*PROGRAM, "install", "--blender", blender, "--server", first_line(server).split()[2]], check=True
        )
        agent = shutil.copy(Path(__file__).with_name("window_agent.py"), folder)
        start(blender, "--window-geometry", 0, 0, WIDTH, HEIGHT, "--python", agent, "--", folder)
        yield Window(folder, pictures, server)
