"""A larger view network that starts by giving just what a trained one gives."""

import torch
from torch import nn

from sketchlift.views.network import Attention, ViewNet
from sketchlift.wire.errors import InputError


@torch.no_grad()
def grown(old: ViewNet, **sizes: int) -> ViewNet:
    """New channels and layers are random, but nothing that was there listens to them yet."""
    if any(size < old.config[name] for name, size in sizes.items()):
        raise InputError(f"A trained network can only grow, and this one has {old.config}.")
    new = ViewNet(**old.config | sizes)
    depth = old.config["depth"]
    for layer in list(new.attention)[depth:]:
        if isinstance(layer, Attention):
            for last in (layer.out, layer.mlp[-1]):
                nn.init.zeros_(last.get_parameter("weight"))
                nn.init.zeros_(last.get_parameter("bias"))
    state = new.state_dict()
    for name, values in old.state_dict().items():
        name = name.replace(f"attention.{depth}.", f"attention.{new.config['depth']}.")  # The norm stays last.
        target = state[name]
        if values.ndim > 1:
            outputs = int(isinstance(new.get_submodule(name.rpartition(".")[0]), nn.ConvTranspose2d))  # Their axis.
            target.narrow(outputs, 0, values.shape[outputs]).zero_()
        target[tuple(map(slice, values.shape))] = values
    return new
