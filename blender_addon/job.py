"""One press of the button, from finding a server to its answer. It touches no Blender data and never blocks."""

from . import server
from .link import client, data, errors

_SECONDS_TO_ANSWER = 0.6
_SECONDS_TO_START = 120


class Job:
    def __init__(self, drawing: data.Drawing, options: data.Options, address: str, program: str) -> None:
        self._drawing, self._options, self._program = drawing, options, program
        self._own = server.running()
        self._call = self._ask(address)

    @property
    def stage(self) -> str:
        if self._call.server:
            return "Building the mesh…"
        return "Starting the server…" if self._own else "Looking for a server…"

    def poll(self, wait: float = 0) -> data.Result | None:
        if self._own and not self._own.is_running():
            raise errors.NoServerError(self._own.cause_of_end())
        try:
            return self._call.poll(wait)
        except errors.NoServerError:
            if self._own:
                server.stop()
            if self._own or self._call.server:
                raise
        self._call.close()
        self._own = server.start(self._program)
        self._call = self._ask(self._own.address)
        return None

    def close(self) -> None:
        self._call.close()

    def _ask(self, address: str) -> client.Call:
        address, patience = (self._own.address, _SECONDS_TO_START) if self._own else (address, _SECONDS_TO_ANSWER)
        return client.Call(address, self._drawing, None, self._options, patience)
