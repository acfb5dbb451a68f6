"""What the panel reports. It is kept out of Blender's data, so that it is neither saved nor undone."""

from dataclasses import dataclass

import bpy


@dataclass
class Status:
    """`progress` is from 0 to 1 while there is work, and None otherwise. `device` is the server's, once it answers."""

    message: str = ""
    failed: bool = False
    progress: float | None = None
    server: str = "Server not started"
    device: str | None = None

    def say(self, message: str, progress: float | None = None, failed: bool = False) -> None:
        if (message, progress, failed) != (self.message, self.progress, self.failed):
            self.message, self.progress, self.failed = message, progress, failed
            redraw()

    def of_server(self, server: str, device: str | None = None) -> None:
        if (server, device) != (self.server, self.device):
            self.server, self.device = server, device
            redraw()


status = Status()


def redraw() -> None:
    """Only the sidebars, since drawing a whole viewport again can be slow."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()
