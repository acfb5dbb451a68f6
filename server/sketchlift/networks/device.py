"""Where the tensors live, and going on with the CPU when a GPU fails."""

import contextlib
import logging
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import torch
import torch.nn.functional as F

from ..wire.errors import InputError, SketchliftError

Value = TypeVar("Value")

_wanted = ContextVar("device", default="auto")
_given_up: list[str] = []  # Why this process no longer uses its GPU.


def best_device(fixed_shapes: bool = False) -> torch.device:
    """MPS compiles anew for each shape of array, which takes longer than it saves, so it gets only `fixed_shapes`."""
    name = chosen(_wanted.get())
    if name == "cuda":
        return torch.device(name, torch.cuda.current_device())
    return torch.device(name if fixed_shapes else "cpu")


def chosen(name: str) -> str:
    """The kind of device that a name stands for. Only "auto" ever becomes another, and only it never raises."""
    if name == "auto":
        name = _present()
        if not _given_up and (fault := _fault(name)):
            _give_up(fault)
        return "cpu" if _given_up else name
    if fault := _fault(name):
        raise InputError(f"The device {name} cannot be used ({fault}), so choose auto or cpu.")
    return name


def notice() -> str:
    """What to tell the user if a GPU has been given up, and otherwise empty."""
    return "".join(f"The GPU failed ({cause}), so the CPU is used." for cause in _given_up[:1])


def on_device(name: str, work: Callable[[], Value]) -> Value:
    """Does the work there. Under "auto", work that fails on a GPU and succeeds on the CPU gives that GPU up."""
    device = chosen(name)
    try:
        return _with_wanted(device, work)
    except RuntimeError as error:
        if device == "cpu":
            raise
        cause = _first_words(error)
    # Here, and not in the handler, whose traceback still holds the tensors.
    with contextlib.suppress(RuntimeError):
        torch.cuda.empty_cache()
    if name != "auto":
        raise SketchliftError(f"The device {name} failed ({cause}), so choose auto or cpu.")
    value = _with_wanted("cpu", work)
    _give_up(cause)
    return value


def has_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, bfloat16 is dozens of times slower than float32."""
    return device.type == "cuda" or (device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False))


def fast_arithmetic(device: torch.device) -> torch.autocast:
    """bfloat16 on a CPU that has instructions for it, where it is twice as fast. The networks were trained in it."""
    return torch.autocast("cpu", enabled=device.type == "cpu" and has_bfloat16(device))


def _with_wanted(name: str, work: Callable[[], Value]) -> Value:
    token = _wanted.set(name)
    try:
        return work()
    finally:
        _wanted.reset(token)


@cache
def _present() -> str:
    """A card whose driver is too old counts, though torch only warns of it, so that the user is told why it idles."""
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        if torch.cuda.is_available() or said:
            return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@cache
def _fault(name: str) -> str:
    """Torch calls a card available even if it has no code for it, so only running some will tell."""
    if name == "cpu":
        return ""
    if name != _present():
        return "this build of torch finds none"
    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(1, 1, 4, 4, device=name)
            F.conv2d(ones, ones).item()
    except Exception as error:  # Its kind differs with the driver, the card and the build.
        return _first_words(error)
    return ""


def _give_up(cause: str) -> None:
    _given_up.append(cause)
    logging.getLogger("sketchlift").warning(notice())


def _first_words(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")[:160] or type(error).__name__
