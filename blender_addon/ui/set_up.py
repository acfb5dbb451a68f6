"""Set Up's buttons, which the sidebar shows only while there is no server to start."""

import time

import bpy

from ..link import errors
from ..provisioning.builds import obstacle
from ..settings import preferences
from ..status import status
from ..work import background, server, setting_up
from ..work.setting_up import state
from .text import paragraph


def _start_server() -> None:
    server.stop()
    background.warm_up()


class SetUp(bpy.types.Operator):
    """Download the libraries that the server needs into the extension's own folder. It says how much first"""

    bl_idname, bl_label = "sketchlift.set_up", "Set Up"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event | None) -> set[str]:
        try:
            setting_up.begin(preferences().device, _start_server)
        except errors.SketchliftError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        server.stop()  # Windows cannot replace the files that it has open.
        status.of_server("Server not started")
        return {"FINISHED"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        """A script has no one to ask, so it is told the size, and runs to the end."""
        if "CANCELLED" in self.invoke(context, None):
            return {"CANCELLED"}
        try:
            while pause := setting_up.look():
                if state.shown.download:
                    print(f"Sketchlift downloads {state.shown.download}.", flush=True)
                    setting_up.agree()
                time.sleep(pause)
        finally:
            setting_up.cancel()
        if state.shown.error:
            self.report({"ERROR"}, state.shown.error)
        return {"CANCELLED" if state.shown.error else "FINISHED"}


class Download(bpy.types.Operator):
    """Go ahead. You can work meanwhile, and stop and go on later"""

    bl_idname, bl_label, bl_options = "sketchlift.download", "Download", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        setting_up.agree()
        return {"FINISHED"}


class WithoutGpu(bpy.types.Operator):
    """Take the much smaller build of torch that leaves the graphics card alone. Meshes take somewhat longer"""

    bl_idname, bl_label, bl_options = "sketchlift.set_up_for_cpu", "Smaller, for the CPU Only", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        preferences().device = "cpu"
        context.preferences.is_dirty = True
        return bpy.ops.sketchlift.set_up("INVOKE_DEFAULT")


class StopSetUp(bpy.types.Operator):
    """Stop setting up. What has been downloaded is kept"""

    bl_idname, bl_label, bl_options = "sketchlift.stop_set_up", "Stop", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        setting_up.cancel()
        return {"FINISHED"}


def is_needed() -> bool:
    chosen = preferences()
    has_server = status.device or chosen.program or chosen.key or server.can_start()
    return bool(state.job or (state.shown.error and not status.device) or not has_server)


def draw(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    """For the sidebar and the preferences."""
    shown = state.shown
    if problem := obstacle():
        paragraph(layout, context, problem, failed=False)
        return
    row = layout.row(align=True)
    row.scale_y = 1.7
    if state.job:
        if shown.download:
            row.operator(Download.bl_idname, text=f"Download {shown.download}", icon="IMPORT")
        else:
            row.progress(text=shown.message, factor=shown.share)
        row.operator(StopSetUp.bl_idname, text="", icon="X")
        if shown.build.startswith("cu"):
            layout.operator(WithoutGpu.bl_idname)
        return
    if bpy.app.online_access:
        row.operator(SetUp.bl_idname, icon="IMPORT")
    else:
        row.operator("extensions.userpref_allow_online", text="Allow Online Access", icon="INTERNET")
    usual = "Sketchlift works on this computer, after one download."
    if setting_up.is_current():
        usual = "It is set up. Press again to repair it, or after changing the device."
    paragraph(layout, context, shown.error or shown.message or usual, failed=bool(shown.error))


CLASSES = (SetUp, Download, WithoutGpu, StopSetUp)
