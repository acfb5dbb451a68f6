"""Asking the server, and starting one if none answers."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ..link import address, client, data, errors
from ..settings import preferences
from ..status import status
from ..steps import Pause, Routine
from . import server, setting_up

_SECONDS_TO_ANSWER = 0.6
_SECONDS_TO_REACH = 8
_SECONDS_TO_START = 120
_SECONDS_PER_POLL = 0.002
_STEPS = {
    "waiting": ("Waiting for the server…", 0.0),
    "sketch": ("Reading the drawing…", 0.05),
    "parts": ("Finding its parts…", 0.1),
    "variants": ("Drawing variants…", 0.2),
    "views": ("Working out depth…", 0.3),
    "points": ("Fusing points…", 0.6),
    "mesh": ("Building the mesh…", 0.7),
    "rig": ("Fitting bones…", 0.85),
}

Report = Callable[[str, float], None]


def ask(request: data.Request | None, report: Report = lambda step, share: None) -> Routine[Any]:
    """The answer; or with no request, None once a server is ready.

    With a key, the server in the preferences is the only one to use. Without, one is started if none answers there.
    """
    chosen = preferences()
    key, program = Path(bpy.path.abspath(chosen.key)) if chosen.key else None, bpy.path.abspath(chosen.program)
    request = request and replace(request, options=replace(request.options, device=chosen.device))
    try:
        if key or not server.running():
            if not bpy.app.online_access and not address.is_loopback(address.checked(chosen.address, bool(key))):
                raise errors.InputError(
                    "The server is on another machine, so allow online access in Blender's preferences."
                )
            # One that has answered before is given longer, since a busy machine can be slow.
            patience = _SECONDS_TO_REACH if key else _SECONDS_TO_ANSWER * (4 if status.device else 1)
            remote = client.Remote(chosen.address, key, patience)
            with contextlib.closing(client.Call(remote, request)) as call:
                try:
                    return (yield from _answer(call, None, request, report))
                except errors.NoServerError:
                    if key or call.server:
                        raise
        if not (program or server.running()):
            yield from setting_up.awaited(report)
        if not server.running():
            status.of_server("Starting the server…")
        own = server.running() or server.start(program, preferences().device)
        with contextlib.closing(client.Call(client.Remote(own.address, patience=_SECONDS_TO_START), request)) as call:
            try:
                return (yield from _answer(call, own, request, report))
            except errors.NoServerError:
                own.stop()
                raise
    except errors.NoServerError:
        status.of_server("No server")
        raise


def _answer(
    call: client.Call, own: server.OwnServer | None, request: data.Request | None, report: Report
) -> Routine[Any]:
    while True:
        if own and not own.is_running():
            raise errors.NoServerError(own.cause_of_end())
        answer = call.poll(_SECONDS_PER_POLL)
        if call.server:
            status.of_server("Server ready", str(call.server.get("device")), str(call.server.get("notice", "")))
            if answer or not request:
                return answer
            report(*_STEPS.get(call.progress, _STEPS["waiting"]))
        elif not status.device:
            status.of_server("Starting the server…" if own else "Looking for a server…")
            report(status.server, 0)
        yield Pause.WAITING
