"""Where the tensors live."""

import torch


def best_device() -> torch.device:
    """CUDA or Apple's MPS when present, and the CPU otherwise."""
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, bfloat16 is dozens of times slower than float32."""
    return device.type == "cuda" or (device.type == "cpu" and torch.cpu._is_avx512_bf16_supported())


def fast_arithmetic(device: torch.device) -> torch.autocast:
    """bfloat16 on a CPU that has instructions for it, where it is twice as fast. The networks were trained in it."""
    return torch.autocast("cpu", enabled=device.type == "cpu" and has_bfloat16(device))
