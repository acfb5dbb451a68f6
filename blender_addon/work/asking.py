"""One press of the button, from finding a server to its answer. It touches no Blender data and never blocks."""

from pathlib import Path

from . import server
from .link import address, client, data, errors

_SECONDS_TO_ANSWER = 0.6
_SECONDS_TO_REACH = 8
_SECONDS_TO_START = 120
_STEPS = {
    "sketch": "Reading the drawing…",
    "parts": "Finding its parts…",
    "variants": "Drawing variants…",
    "views": "Working out depth…",
    "points": "Fusing points…",
    "mesh": "Building the mesh…",
}


class Job:
    """With a `key`, the server at `chosen` is the only one to use. Without, one is started if none answers there."""

    def __init__(self, request: data.Request, chosen: str, key: Path | None, program: str, online: bool) -> None:
        if not online and not address.is_loopback(address.checked(chosen, keyed=key is not None)):
            raise errors.InputError(
                "The server is on another machine, so allow online access in Blender's preferences."
            )
        self._request, self._program = request, program
        self._own = None if key else server.running()
        self._call = self._ask(client.Remote(chosen, key, _SECONDS_TO_REACH if key else _SECONDS_TO_ANSWER))

    @property
    def stage(self) -> str:
        if self._call.server:
            return _STEPS.get(self._call.progress, "Waiting for the server…")
        return "Starting the server…" if self._own else "Looking for a server…"

    def poll(self, wait: float = 0) -> data.Result | None:
        if self._own and not self._own.is_running():
            raise errors.NoServerError(self._own.cause_of_end())
        try:
            answer = self._call.poll(wait)
            return answer if isinstance(answer, data.Result) else None
        except errors.NoServerError:
            if self._own:
                server.stop()
            if self._own or self._call.server or self._call.remote.key:
                raise
        self._call.close()
        self._own = server.start(self._program)
        self._call = self._ask(self._call.remote)
        return None

    def close(self) -> None:
        self._call.close()

    def _ask(self, chosen: client.Remote) -> client.Call:
        remote = client.Remote(self._own.address, patience=_SECONDS_TO_START) if self._own else chosen
        return client.Call(remote, self._request)
