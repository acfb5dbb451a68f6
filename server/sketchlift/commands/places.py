"""Where requests are carried out: in this process, on a server, or on a Ray cluster.

Each place's imports wait until it is chosen, because a call to a server must not wait for torch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..service.maker import maker
from ..wire.data import Request, check_choice
from ..wire.errors import InputError
from ..wire.files import explained
from ..wire.vocabulary import CHOICES
from .paths import PathLike
from .shrinking import sendable


@dataclass(frozen=True)
class Place:
    """`ask` gives a request's answer, and may be called by `lanes` threads at once.

    `maker` names the version and the weights that answer.
    """

    ask: Callable[[Request], Any]
    maker: Callable[[], str]
    lanes: int = 1


def place_for(settings: dict[str, Any]) -> Place:
    """Takes `server`, `key`, `ray` and `weights` out of the settings."""
    server, key, ray, weights = (settings.pop(name, None) for name in ("server", "key", "ray", "weights"))
    if server and (weights or ray):
        raise InputError("A server has its own weights and does its own work, so it goes with neither those nor Ray.")
    if key and not server:
        raise InputError("A key is for a server, so give the server's address too.")
    if server:
        from ..wire.address import checked
        from ..wire.client import Remote

        remote = Remote(checked(server, keyed=bool(key)), _path(key))
        return Place(lambda request: remote.ask(sendable(request)), cache(lambda: str(remote.about().get("maker"))))
    folder, device = _path(weights), settings.get("device", "auto")
    check_choice("device", device, CHOICES["device"])
    if ray:
        from .cluster import on_ray

        ask, lanes = on_ray(ray, folder, device)
        return Place(ask, partial(maker, folder), lanes)
    from ..networks.device import chosen
    from ..operations import load_all, perform

    chosen(device)  # A fault that all drawings would share is raised once, now.
    if folder:
        with explained("read", folder):
            load_all(folder, device)
    return Place(partial(perform, weights=folder), partial(maker, folder))


def _path(path: PathLike | None) -> Path | None:
    return Path(path) if path else None
