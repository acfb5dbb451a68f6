"""The trained weights that ship with the package, and the file format that holds them."""

import json
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ..files import write_atomically
from ..views.network import SketchNet
from ..wire.errors import InputError

SHIPPED = Path(__file__).with_name("views.safetensors")
FORMAT = 1


def save_network(network: SketchNet, path: Path, samples: int) -> None:
    """Write fp16 weights, with the network's size and the number of samples that it has seen."""
    state = {k: (v.half() if v.is_floating_point() else v).cpu().contiguous() for k, v in network.state_dict().items()}
    about = {"format": FORMAT, "network": network.config, "samples": samples}
    write_atomically(path, save(state, {"sketchlift": json.dumps(about)}))


def load_network(path: Path) -> tuple[SketchNet, int]:
    """The network in fp32 on the CPU, and the number of samples that it has seen."""
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {})["sketchlift"])
            state = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{path} is not a Sketchlift weights file.") from error
    if about["format"] > FORMAT:
        raise InputError(f"{path} was written by a newer Sketchlift, so update this one.")
    network = SketchNet(**about["network"])
    network.load_state_dict(state)
    return network, about["samples"]
