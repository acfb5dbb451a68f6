"""Colours as light, which is linear, and as files hold them, in sRGB bytes."""

import numpy as np

_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92).astype(np.float32)
_STEPS = 8191
_BYTES = np.searchsorted((_LINEAR[1:] + _LINEAR[:-1]) / 2, np.arange(_STEPS + 1) / _STEPS).astype(np.uint8)


def to_linear(srgb: np.ndarray) -> np.ndarray:
    return _LINEAR.take(srgb)


def to_srgb(linear: np.ndarray) -> np.ndarray:
    return _BYTES.take((linear.clip(0, 1) * _STEPS + 0.5).astype(np.int32))
