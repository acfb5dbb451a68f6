"""The server process that the add-on starts when none answers. It ends when Blender does, however that happens."""

import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from ..link import errors
from ..provisioning.environment import variables
from . import setting_up


class OwnServer:
    def __init__(self, program: str, device: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
        command, libraries = _command(program)
        command += ["serve", "--bind", self.address, "--until-stdin-closes", *["--device", device] * (device != "auto")]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=self._log,
                stderr=self._log,
                env=variables(libraries),
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            self._log.close()
            raise errors.NoServerError(f"The server program {command[0]} cannot be run: {error.strerror}.") from error

    def is_running(self) -> bool:
        return self._process.poll() is None

    def cause_of_end(self) -> str:
        if self._process.returncode < 0 or self._log.closed:
            return "The server was killed, so press the button again to start another."
        self._log.seek(0)
        last = self._log.read().decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
        return f"The server stopped ({last or f'status {self._process.returncode}'})."

    def stop(self) -> None:
        if not self._log.closed:
            with self._process, self._log:
                self._process.kill()


_own: OwnServer | None = None


def running() -> OwnServer | None:
    return _own if _own and _own.is_running() else None


def has_died() -> bool:
    return _own is not None and not _own.is_running()


def can_start() -> bool:
    """Without a Server Program."""
    return setting_up.was_set_up() or bool(shutil.which("sketchlift"))


def start(program: str, device: str) -> OwnServer:
    global _own
    stop()
    _own = OwnServer(program, device)
    return _own


def stop() -> None:
    global _own
    if _own:
        _own.stop()
    _own = None


def _command(program: str) -> tuple[list[str], Path | None]:
    """Its first words, and the folder of Set Up's environment if that is what runs."""
    if not program and setting_up.is_current():
        return [sys.executable, "-P", "-m", "sketchlift"], setting_up.environment().folder
    path = program or shutil.which("sketchlift")
    if not path:
        raise errors.NoServerError("No server answers and 'sketchlift' is not on PATH, so press Set Up.")
    return [path, "-P", "-m", "sketchlift"] if Path(path).name.lower().startswith("python") else [path], None
