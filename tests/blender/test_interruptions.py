"""Whatever happens in the middle of a request, the scene stays whole and no process is left."""

import bpy
import psutil
import pytest
from helpers import dead_address, example
from scenes import contents, meshes, pencil, settings, settle, tick_until


@pytest.fixture
def own(addon, preferences):
    """A drawing, with a server of the add-on's own. Gives that server's processes."""
    with dead_address() as preferences.address:
        pencil(example("bear"))
        settings().quality = "high"
        bpy.ops.sketchlift.connect()
        settle(addon)
        server = psutil.Process(addon.work.server.running()._process.pid)
        yield [server, *server.children()]


def half_way(addon, progress=0.05):
    """The button's routine, as a click runs it."""
    runner = addon.steps.Runner(addon.work.commands.generate(bpy.context.active_object, None))
    addon.status.status.say("")
    while (addon.status.status.progress or 0) < progress:
        assert not runner.advance()
    return runner


def finish(runner):
    while not runner.advance():
        pass


def all_end(processes):
    alive = psutil.wait_procs(processes, timeout=20)[1]
    return all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_a_killed_server_is_explained_and_the_next_press_starts_another(addon, own):
    """With its engine paused, the server cannot answer before it is killed."""
    server, engine = own
    engine.suspend()
    try:
        before, runner = contents(), addon.steps.Runner(addon.work.commands.generate(bpy.context.active_object, None))
        while addon.status.status.message != "Waiting for the server…":
            assert not runner.advance()
        server.kill()
    finally:
        engine.resume()
    with pytest.raises(addon.link.errors.NoServerError, match="press the button again"):
        finish(runner)
    assert contents() == before and all_end(own) and not addon.status.status.device
    assert bpy.ops.sketchlift.generate() == {"FINISHED"}


def test_a_sketch_that_is_deleted_meanwhile_gives_nothing(addon):
    sketch = pencil(example("bear"))
    runner = half_way(addon)
    bpy.data.objects.remove(sketch)
    with pytest.raises(addon.link.errors.InputError, match="has been deleted"):
        finish(runner)
    assert contents() == []


def test_a_mesh_that_is_edited_meanwhile_is_not_overwritten(addon):
    pencil(example("bear"))
    bpy.ops.sketchlift.generate()
    runner = half_way(addon)
    bpy.data.objects["Sketch Mesh"].data.vertices[0].co.x = 9
    finish(runner)
    assert bpy.data.objects["Sketch Mesh"].data.vertices[0].co.x == 9 and len(meshes()) == 2


def test_an_edit_in_the_moment_between_a_surface_and_its_groups_is_kept(addon):
    routine = addon.work.commands.generate(pencil(example("bear")), None)
    while not meshes():
        next(routine)
    bpy.data.objects["Sketch Mesh"].data.vertices[0].co.x = 9
    finish(addon.steps.Runner(routine))
    bpy.ops.sketchlift.generate()
    assert bpy.data.objects["Sketch Mesh"].data.vertices[0].co.x == 9 and len(meshes()) == 2


def test_opening_another_file_ends_live_mode_and_nothing_reaches_that_file(addon, tmp_path):
    pencil(example("bear"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "other.blend"))
    bpy.context.window_manager.sketchlift_live = True
    tick_until(addon, lambda: addon.status.status.progress is not None)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "other.blend"))
    settle(addon)
    assert contents() == ["Sketch"] and not bpy.context.window_manager.sketchlift_live


def test_cancelling_ends_the_second_blender(addon):
    pencil(example("bear"))
    settings().quads, before = True, set(psutil.Process().children())
    runner = half_way(addon, 0.85)
    (helper,) = set(psutil.Process().children()) - before
    runner.close()
    assert not helper.is_running() and contents() == ["Sketch"]


def test_disabling_the_addon_mid_request_leaves_no_process_timer_or_handler(addon, own):
    bpy.context.window_manager.sketchlift_live = True
    tick_until(addon, lambda: addon.status.status.progress is not None)
    bpy.ops.preferences.addon_disable(module=addon.__name__)
    try:
        assert all_end(own) and contents() == ["Sketch"]
        assert not bpy.app.timers.is_registered(addon.work.background.tick)
        assert not [h for h in bpy.app.handlers.depsgraph_update_post if h.__module__.startswith(addon.__name__)]
    finally:
        bpy.ops.preferences.addon_enable(module=addon.__name__)


def test_a_long_step_starts_a_turn_of_its_own_and_the_work_stays_committed(addon):
    def routine():
        yield addon.steps.Pause.COMMITTING
        yield addon.steps.Pause.BRACING
        return "done"

    runner = addon.steps.Runner(routine())
    assert not runner.advance() and runner.committed
    while not runner.advance():
        assert runner.committed
    assert runner.value == "done"
