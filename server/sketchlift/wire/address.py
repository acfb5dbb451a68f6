"""Where a server may be. Messages are neither encrypted nor authenticated, so they stay on this machine."""

import ipaddress
import re

from .errors import InputError

DEFAULT_ADDRESS = "tcp://127.0.0.1:5879"


def loopback(address: str) -> str:
    """The address in ZeroMQ's full form. `tcp://` may be left out, and port 0 or * asks for a free one."""
    match = re.fullmatch(r"(?:tcp://)?(.+):([0-9]{1,5}|\*)", address.strip())
    if not match or int(match[2].replace("*", "0")) > 65535:
        raise InputError(f"{address!r} is not an address such as {DEFAULT_ADDRESS}.")
    try:
        host = ipaddress.IPv4Address("127.0.0.1" if match[1].lower() == "localhost" else match[1])
    except ValueError:
        host = None
    if host is None or not host.is_loopback:
        raise InputError(f"{address} is not on this machine: use 127.0.0.1, with an SSH tunnel to reach another.")
    return f"tcp://{host}:{match[2]}"
