"""What the panel reports. It is kept out of Blender's data, so that it is neither saved nor undone."""

from dataclasses import dataclass

import bpy


@dataclass
class Status:
    """`progress` is from 0 to 1 while there is work, and None otherwise. `device` is the server's, once it answers.

    `notice` says why that is not its GPU.
    """

    message: str = ""
    failed: bool = False
    progress: float | None = None
    server: str = "Server not started"
    device: str | None = None
    notice: str = ""

    def say(self, message: str, progress: float | None = None, failed: bool = False) -> None:
        if (message, progress, failed) != (self.message, self.progress, self.failed):
            self.message, self.progress, self.failed = message, progress, failed
            redraw()

    def of_server(self, server: str, device: str | None = None, notice: str = "") -> None:
        if (server, device, notice) != (self.server, self.device, self.notice):
            self.server, self.device, self.notice = server, device, notice
            redraw()


status = Status()


def redraw() -> None:
    """Only the sidebars and the preferences, since drawing a whole viewport again can be slow."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if (area.type, region.type) in (("VIEW_3D", "UI"), ("PREFERENCES", "WINDOW")):
                    region.tag_redraw()
