"""Random sizes, colours and textures."""

import colorsys
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

Rng = np.random.Generator
Item = TypeVar("Item")


def one_of(rng: Rng, items: Sequence[Item], odds: Sequence[float] | None = None) -> Item:
    return items[int(rng.choice(len(items), p=odds))]


def between(rng: Rng, low: float, high: float) -> float:
    """Log-uniform."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def colour(rng: Rng, light: tuple[float, float] = (0.1, 1), strong: tuple[float, float] = (0, 1)) -> np.ndarray:
    """(3,) float32 from 0 to 1, with its value and its saturation in those ranges."""
    return np.array(colorsys.hsv_to_rgb(rng.random(), rng.uniform(*strong), rng.uniform(*light)), np.float32)


def clouds(rng: Rng, size: int, cells: float, stretch: float = 1) -> np.ndarray:
    """(size, size) smooth noise of about unit variance, with so many `cells` across."""
    coarse = rng.standard_normal((int(cells * stretch) + 2, int(cells) + 2), np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def turn(angle: float) -> np.ndarray:
    """(2, 2), for points in rows."""
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def axes(size: int, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's two coordinates about the middle, along turned axes."""
    ticks, (cos, sin) = np.arange(size, dtype=np.float32) - size / 2, turn(angle)[0].astype(np.float32)
    return ticks * cos + ticks[:, None] * sin, ticks[:, None] * cos - ticks * sin


def ring(count: int = 24) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, count)
    return np.stack([np.cos(angles), np.sin(angles)], 1)
