"""Where a server may be. Without keys, messages are neither encrypted nor authenticated, and stay on this machine."""

import ipaddress
import re

from .errors import InputError

DEFAULT_ADDRESS = "tcp://127.0.0.1:5879"


def checked(address: str, keyed: bool) -> str:
    """The address in ZeroMQ's full form. `tcp://` may be left out, and port 0 or * asks for a free one."""
    match = re.fullmatch(r"(?:tcp://)?([A-Za-z0-9_.-]+|\*):([0-9]{1,5}|\*)", address.strip())
    if not match or int(match[2].replace("*", "0")) > 65535:
        raise InputError(f"{address!r} is not an address such as {DEFAULT_ADDRESS}.")
    full = f"tcp://{'127.0.0.1' if match[1].lower() == 'localhost' else match[1]}:{match[2]}"
    if not keyed and not is_loopback(full):
        raise InputError(f"{address} reaches beyond this machine, so it needs keys: make them with 'sketchlift keys'.")
    return full


def is_loopback(address: str) -> bool:
    """For an address in the full form."""
    try:
        return ipaddress.IPv4Address(address.removeprefix("tcp://").rpartition(":")[0]).is_loopback
    except ValueError:
        return False
