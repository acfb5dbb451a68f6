"""Set Up, from Blender's side. Another process does the work, and a timer reads how far it has come."""

import contextlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bpy

from ..link import errors
from ..provisioning.builds import obstacle
from ..provisioning.environment import Environment, variables
from ..status import redraw, status
from ..steps import Pause, Routine

_EXTENSION = Path(__file__).parents[1]
_SECONDS_PER_LOOK = 0.1


@dataclass
class Shown:
    """While it waits for the artist's word, `download` is an amount, and `build` is torch's."""

    message: str = ""
    share: float = 0
    download: str = ""
    build: str = ""
    error: str = ""


class Job:
    def __init__(self, device: str | None, when_done: Callable[[], None]) -> None:
        self.online, self.when_done, self.cancelled = bpy.app.online_access, when_done, False
        order = {"wheel": str(_carried("sketchlift")), "pip": str(_carried("pip")), "online": self.online}
        order |= {"home": str(_home(create=True)), "device": device}
        # A file, since Windows cannot read a pipe without waiting.
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        log = Path(self._folder.name, "log")
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "provisioning", json.dumps(order)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=variables(_EXTENSION),
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        self._log, self._unfinished = log.open("rb"), b""

    def new_lines(self) -> list[bytes]:
        *lines, self._unfinished = (self._unfinished + self._log.read()).split(b"\n")
        return lines

    def close(self) -> None:
        with self.process, self._log:
            pass
        self._folder.cleanup()


@dataclass
class State:
    shown: Shown
    job: Job | None = None


state = State(Shown())


def environment() -> Environment:
    return Environment(_home(create=False))


def was_set_up() -> bool:
    """Perhaps for an earlier version."""
    return "needs" in environment().stamp()


def is_current() -> bool:
    return environment().stamp().get("wheel") == _carried("sketchlift").name


def begin(device: str | None, when_done: Callable[[], None] = lambda: None) -> None:
    """With no device, it only renews what is there, which needs the network only if the libraries have changed."""
    if problem := obstacle():
        raise errors.InputError(problem)
    if device and not bpy.app.online_access:
        raise errors.InputError("Set Up downloads the server, so allow online access in Blender's preferences.")
    stop()
    try:
        state.job = Job(device, when_done)
    except OSError as error:
        raise errors.InputError(f"Set Up cannot start: {error.strerror} ({error.filename}).") from error
    _show(Shown("Setting up…" if device else "Updating the server…"))
    bpy.app.timers.register(look, persistent=True)


def agree() -> None:
    if state.job and state.job.process.stdin and state.shown.download:
        with contextlib.suppress(OSError):  # It has died, which the next look will tell.
            state.job.process.stdin.write(b"y")
        _show(Shown("Downloading…"))


def cancel() -> None:
    if state.job and state.job.process.stdin:
        state.job.cancelled = True
        state.job.process.stdin.close()
        _show(Shown("Stopping…"))


def stop() -> None:
    if state.job:
        state.job.close()
    state.job, state.shown = None, Shown()
    if bpy.app.timers.is_registered(look):
        bpy.app.timers.unregister(look)


def look() -> float | None:
    """Returns the seconds until it should run again, or None when the job has ended."""
    if not (job := state.job):
        return None
    if job.online and not bpy.app.online_access:
        cancel()
    ending, lines = job.process.poll(), job.new_lines()
    if not job.cancelled and (said := [line for line in lines if line.startswith(b'{"')]):
        _show(Shown(**json.loads(said[-1])))
    if ending is None:
        return _SECONDS_PER_LOOK
    job.close()
    state.job = None
    if ending == 0:
        _show(Shown())
        status.say("The server is set up.")
        job.when_done()
    elif job.cancelled:
        _show(Shown("Stopped. What was downloaded is kept."))
    elif not state.shown.error:
        cause = lines[-1].decode(errors="replace").strip() if lines else f"status {ending}"
        _show(Shown(error=f"Set Up failed ({cause})."))
    return None


def awaited(report: Callable[[str, float], None]) -> Routine[None]:
    """Lets a Set Up end, and after an update renews the environment. A download is left for the artist to agree to."""
    if not state.job and was_set_up() and not is_current():
        begin(None)
    if not state.job:
        return
    while look() and not state.shown.download:
        report(state.shown.message, state.shown.share)
        yield Pause.WAITING
    if state.shown.download:
        raise errors.NoServerError(f"The server needs a download of {state.shown.download}, so press Download.")
    if not is_current():
        raise errors.NoServerError(state.shown.error or "Set Up was stopped, so press it again.")


def _home(create: bool) -> Path:
    """Blender keeps this folder through updates, and deletes it with the extension."""
    assert __package__
    return Path(bpy.utils.extension_path_user(__package__.rpartition(".")[0], create=create))


def _carried(name: str) -> Path:
    """The name of Sketchlift's wheel changes with its content."""
    return next((_EXTENSION / "server").glob(f"{name}-*.whl"))


def _show(shown: Shown) -> None:
    if shown != state.shown:
        state.shown = shown
        redraw()
