"""Where the tensors live."""

import torch


def best_device() -> torch.device:
    """CUDA or Apple's MPS when present, and the CPU otherwise."""
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
