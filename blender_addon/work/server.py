"""The server process that the add-on starts when none answers. It ends when Blender does, however that happens."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from ..link import errors


class OwnServer:
    def __init__(self, program: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
        command = [*_command(program), "serve", "--bind", self.address, "--until-stdin-closes"]
        # Blender's own Python settings would break another Python.
        environment = {key: value for key, value in os.environ.items() if key not in ("PYTHONHOME", "PYTHONPATH")}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=self._log,
                stderr=self._log,
                env=environment,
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


def start(program: str) -> OwnServer:
    global _own
    stop()
    _own = OwnServer(program)
    return _own


def stop() -> None:
    global _own
    if _own:
        _own.stop()
    _own = None


def _command(program: str) -> list[str]:
    path = program or shutil.which("sketchlift")
    if not path:
        raise errors.NoServerError(
            "No server answers and 'sketchlift' is not on PATH, so set Server Program in the extension's preferences."
        )
    return [path, "-P", "-m", "sketchlift"] if Path(path).name.lower().startswith("python") else [path]
