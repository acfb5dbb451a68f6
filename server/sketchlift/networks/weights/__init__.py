"""The trained weights that ship with the package, and the file format that holds them."""

import json
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch.overrides import TorchFunctionMode

from ...wire.errors import InputError
from ...wire.files import write_atomically
from ..blocks import Network
from ..device import best_device

SHIPPED = Path(__file__).parent
FORMAT = 2

Kind = TypeVar("Kind", bound=Network)


class _WithoutRandomStart(TorchFunctionMode):
    """Drawing a network's first weights takes longer than reading its trained ones."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return None if func is torch.nn.init.kaiming_uniform_ else func(*args, **kwargs or {})


def weights_file(kind: type[Network], folder: Path) -> Path:
    return folder / f"{kind.stage}.safetensors"


def save_network(network: Network, folder: Path, samples: int) -> None:
    """Write fp16 weights, with the network's size and the number of samples that it has seen."""
    state = {k: (v.half() if v.is_floating_point() else v).cpu().contiguous() for k, v in network.state_dict().items()}
    about = {"format": FORMAT, "network": network.config, "samples": samples}
    write_atomically(weights_file(type(network), folder), save(state, {"sketchlift": json.dumps(about)}))


def load_network(kind: type[Kind], folder: Path) -> tuple[Kind, int]:
    """The network in fp32 on the CPU, and the number of samples that it has seen."""
    path = weights_file(kind, folder)
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {})["sketchlift"])
            if about["format"] > FORMAT:
                raise InputError(f"{path} was written by a newer Sketchlift, so update this one.")
            if about["format"] == 1 and kind.stage == "views":
                about["network"]["mixing"] = 0
            with _WithoutRandomStart():
                network = kind(**about["network"])
            network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} is missing, or does not hold Sketchlift's {kind.stage} weights.") from error
    return network, about["samples"]


def folder_with(kind: type[Network], folder: Path | None) -> Path:
    """Stages that `folder` lacks use the shipped weights."""
    if folder and not any(folder.glob("*.safetensors")):
        raise InputError(f"{folder} is not a folder of weights.")
    return folder if folder and weights_file(kind, folder).exists() else SHIPPED


def ready(kind: type[Kind], folder: Path | None) -> Kind:
    """The network for inference, loaded once in a process."""
    # Of the networks, only the view network is large and always sees the same shapes.
    return _loaded(kind, folder_with(kind, folder), best_device(fixed_shapes=kind.stage == "views"))  # type: ignore[arg-type]


@cache
def _loaded(kind: Any, folder: Path, device: torch.device) -> Any:
    return load_network(kind, folder)[0].for_inference().to(device, memory_format=torch.channels_last)
